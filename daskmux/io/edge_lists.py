"""Edge lists and tables: one row for each edge."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges, Names, assemble, within_layers
from daskmux.io.biogrid import biogrid_layout, is_biogrid, read_biogrid
from daskmux.io.codes import encode
from daskmux.io.delimited import text_sheet
from daskmux.io.faostat import is_faostat, read_faostat
from daskmux.io.headers import find_columns
from daskmux.io.label_files import direction, labels_beside
from daskmux.io.layouts import find_layout
from daskmux.io.positions import EXTENDED, MULTIPLEX, SINGLE_LAYER, columns_by_position
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import (
    Column,
    Sheet,
    Table,
    flags,
    is_empty,
    is_text,
    letters_at,
    numbers,
    require_cells,
    text_column,
)
from daskmux.network import Multiplex
from daskmux.network.labels import counted

_ORDERS = {"edges": MULTIPLEX, "extended": EXTENDED, "layer": SINGLE_LAYER}


def read_sheet(sheet: Sheet, request: Request, source: Source | None = None) -> Multiplex:
    """Read a table of edges, with the label files that lie beside a text file."""
    if is_faostat(sheet.header):
        return read_faostat(sheet, request)
    if is_biogrid(sheet.header):
        return read_biogrid(sheet, request)
    table = whole_table(sheet, request)
    nodes = layers = None
    # A spreadsheet's table names its own nodes, even where it was converted from a list beside it.
    if source and table.delimiter and not (table.header and source.suffix in (".csv", ".tsv")):
        nodes, layers = (labels_beside(source, kind, request) for kind in ("node", "layer"))
    order = _ORDERS.get(request.option("format"))
    name = source.stem if source else request.name
    if order is None and len(table.columns) in (3, 4) and (layers or "multiplex" in name):
        order = MULTIPLEX
    request.format = request.format or ("table" if table.header else "edges")
    return from_table(table, request, name, order, nodes, layers)


def file_sheet(source: Source, request: Request) -> Sheet:
    head = text.head(source)
    layout = biogrid_layout(head) or find_layout(source, head, request)
    if layout is None:
        return Sheet.of(Table(source.where, (), (), range(0)))
    return text_sheet(source, layout, request)


def whole_table(sheet: Sheet, request: Request) -> Table:
    """All rows, but for repeats of the header and the empty column that a last delimiter makes."""
    table = Table.joined(list(sheet.batches(None)))
    if (
        table.header
        and table.delimiter
        and all(map(_holds, table.columns[::-1], table.header[::-1]))
    ):
        pairs = zip(table.columns, table.header, strict=True)
        again = np.all([flags(pc.equal(column, name)) for column, name in pairs], axis=0)
        if again.any():
            request.note(f"Skipped {counted(int(again.sum()), 'repeat')} of the header.")
            table = table.filter(~again)
    while not table.header and len(table) and is_empty(table.columns[-1][:1]).all():
        if not is_empty(table.columns[-1]).all():
            break
        table = replace(table, columns=table.columns[:-1])
    return table


def _holds(column: Column, name: str) -> bool:
    """Whether the name is among the cells. Its first letter rules most columns out at once."""
    if not is_text(column) or (name and name.encode()[0] not in letters_at(column, 0)):
        return False
    return bool(pc.any(pc.equal(column, name)).as_py())


def from_table(
    table: Table,
    request: Request,
    name: str,
    order: tuple[str, ...] | None = None,
    nodes: Names | None = None,
    layers: Names | None = None,
) -> Multiplex:
    """Read a table's rows as edges. With no column of layers, they are one layer, `name`."""
    edges, stated = table_edges(table, request, name, order)
    if len(table) and "layer" not in request.columns:
        layers = None
    if stated is not None:
        layers = _with_directions(edges, stated, layers)
    return assemble(edges, request, nodes, layers)


def table_edges(
    table: Table, request: Request, name: str, order: tuple[str, ...] | None
) -> tuple[Edges, Column | None]:
    """A table's edges, and its column that says which of them are directed."""
    if not len(table):
        nothing = text_column([])
        return Edges(nothing, nothing, nothing, np.ones(0), table.place), None
    if table.header and not request.option("columns"):
        found = find_columns(table, request)
    else:
        found = columns_by_position(table, request, order)
    if "target_layer" in found and "layer" in found:
        sides = [require_cells(table, found[side], "layer") for side in ("layer", "target_layer")]
        crossing = flags(pc.not_equal(*(side.cast(pa.string()) for side in sides)))
        table = table.filter(within_layers(crossing, table.place, request))
    if "layer" in found:
        layer = _labels(table, found["layer"], "layer")
    else:
        layer = pa.chunked_array([pa.repeat(name, len(table))])
    source, target = (_labels(table, found[role], role) for role in ("source", "target"))
    weight = numbers(table, found["weight"], request) if "weight" in found else None
    place = replace(table, columns=()).place
    edges = Edges(layer, source, target, weight, place, keep_text=not table.delimiter)
    return edges, table.columns[found["directed"]] if "directed" in found else None


def _labels(table: Table, position: int, role: str) -> Column:
    """A column as text or int64. Floats that are all whole are ids that a blank cell retyped."""
    column = require_cells(table, position, role)
    if is_text(column) or pa.types.is_boolean(column.type):
        return column.cast(pa.string())
    try:
        return column if pa.types.is_signed_integer(column.type) else column.cast(pa.int64())
    except pa.ArrowInvalid:
        return column.cast(pa.string())


def _with_directions(edges: Edges, stated: Column, layers: Names | None) -> Names:
    ids, (layer,) = encode([edges.layer], edges.keep_text)
    words, (word,) = encode([pc.fill_null(stated.cast(pa.string()), "")])
    meanings = [direction(w, edges.place(int((word == k).argmax()))) for k, w in enumerate(words)]
    codes = np.array([(None, False, True).index(meaning) for meaning in meanings], np.int8)[word]
    of_layer = np.zeros(len(ids), np.int8)
    of_layer[layer[::-1]] = codes[::-1]
    if (mixed := of_layer[layer] != codes).any():
        row = int(mixed.argmax())
        raise InputError(
            f"{edges.place(row)}: the layer {ids[layer[row]]!r} mixes directed and undirected "
            "edges. Put them in layers of their own."
        )
    directed = {
        str(id_): (None, False, True)[code] for id_, code in zip(ids, of_layer, strict=True)
    }
    labels = {str(id_): id_ if edges.keep_text else str(id_) for id_ in ids}
    return replace(layers or Names(labels, "the table"), directed=directed)
