"""Tables with one row for each edge, whatever file they come from."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io.assembly import Edges, Names, of_rows
from daskmux.io.codes import encode
from daskmux.io.headers import find_columns, named_column, weight_list
from daskmux.io.label_files import direction
from daskmux.io.numerals import numbers, numbers_or_nan
from daskmux.io.positions import Order, columns_by_position
from daskmux.io.raw_tables import (
    Column,
    RawTable,
    Sheet,
    as_labels,
    flags,
    is_empty,
    is_text,
    require_cells,
    text_column,
)
from daskmux.io.request import Request
from daskmux.io.windows import in_windows
from daskmux.network.labels import counted


def whole_table(sheet: Sheet, request: Request) -> RawTable:
    """All rows, but for repeats of the header and the empty column that a last delimiter makes."""
    table = sheet.whole()
    columns = table.columns
    may_repeat = len(table) and table.header and table.delimiter and all(map(is_text, columns))
    if may_repeat and pc.index(columns[0], table.header[0]).as_py() >= 0:
        pairs = zip(columns, table.header, strict=True)
        again = np.all([flags(pc.equal(column, name)) for column, name in pairs], axis=0)
        if again.any():
            request.note(f"Skipped {counted(again.sum(), 'repeat')} of the header.")
            table = table.filter(~again)
    while not any(table.header[-1:]) and len(table) and is_empty(table.columns[-1][:1]).all():
        if not is_empty(table.columns[-1]).all():
            break
        table = replace(table, header=table.header[:-1], columns=table.columns[:-1])
    return table


def table_edges(table: RawTable, request: Request, name: str, order: Order | None = None) -> Edges:
    """Read a table's rows as edges. With no column of layers, they are one layer, `name`."""
    if not len(table):
        nothing = text_column([])
        return Edges(nothing, nothing, nothing, np.ones(0), table.place)
    if table.header and not request.option("columns"):
        if request.option("layer") != table.header[0]:
            table = _with_groups_named(table)
        return edges_in(table, find_columns(table, request), request, name)
    return edges_in(table, columns_by_position(table, request, order), request, name)


def _with_groups_named(table: RawTable) -> RawTable:
    """A first column without a name holds row numbers, unless it repeats as a layer does."""
    cells = table.columns[0][:1000].to_pylist()
    repeats = sum(cell == above != "" for above, cell in pairwise(cells) if cell is not None)
    if re.fullmatch(r"(Unnamed: 0)?", table.header[0]) and 2 * repeats >= len(cells):
        return replace(table, header=["column 1", *table.header[1:]])
    return table


def edges_in(table: RawTable, found: Mapping[str, int], request: Request, name: str) -> Edges:
    """The edges of a table in which each role's column is known."""

    def labels(role: str) -> Column:
        return as_labels(require_cells(table, found[role], role.replace("_", " ")))

    weight = None
    if "weight" in found:
        read_weights = numbers_or_nan if request.option("missing") == "drop" else numbers
        weight = read_weights(table, found["weight"], request)
    layered = "layer" in found
    edges = Edges(
        labels("layer") if layered else pa.chunked_array([np.zeros(len(table), np.int32)]),
        labels("source"),
        labels("target"),
        weight,
        replace(table, columns=()).place,
        keep_text=not table.delimiter,
        target_layer=labels("target_layer") if layered and "target_layer" in found else None,
        layers=_category_order(table.columns[found["layer"]])
        if layered
        else Names({"0": name}, ""),
    )
    by_layer, timed = weight_list(request), request.option("window") is not None
    if layered + bool(by_layer) + timed > 1:
        raise InputError(
            f"{table.where}: the layers come from one of a layer column, a list of weight columns "
            "and time windows. Ignore a layer column with layer=False (--no-layer-column)."
        )
    if timed != ("time" in found):
        raise InputError(
            f"{table.where}: events need a column of times, named by time= (--time-column) or in "
            "columns= (--columns), and a window= (--window)."
        )
    if timed and len(table):
        edges = in_windows(edges, table, found["time"], request)
    if by_layer:
        edges = _column_for_each_layer(edges, table, by_layer, request)
    if "directed" in found:
        edges = _with_directions(edges, table.columns[found["directed"]], layered)
    return edges


def _category_order(column: Column) -> Names | None:
    if not pa.types.is_dictionary(column.type):
        return None
    categories = column.unify_dictionaries().chunk(0).dictionary
    labels = as_labels(pa.chunked_array([categories])).to_pylist()
    return Names({str(label): label for label in labels}, "the categories")


def _column_for_each_layer(
    edges: Edges, table: RawTable, names: list[str], request: Request
) -> Edges:
    """An empty cell or a 0 is no edge."""
    positions = [named_column(table, "weight", name) for name in names]
    weights = np.array([numbers_or_nan(table, position, request) for position in positions])
    weights[np.array([is_empty(table.columns[position]) for position in positions])] = 0
    layer, rows = np.nonzero(weights)
    labels = {str(k): table.header[position] for k, position in enumerate(positions)}
    return edges._replace(
        layer=pa.chunked_array([layer]),
        source=edges.source.take(rows),
        target=edges.target.take(rows),
        weight=weights[layer, rows],
        place=of_rows(edges.place, rows),
        layers=Names(labels, "the weight columns"),
    )


def _with_directions(edges: Edges, stated: Column, layered: bool) -> Edges:
    """Take each layer's direction from a column that says for each row whether it is directed."""
    words, (word,) = encode([pc.fill_null(stated.cast(pa.string()), "")])
    # Finding a row's line reads the file again, so the place is given only if it is needed.
    meanings = [
        direction(w, lambda k=k: edges.place(int((word == k).argmax())))  # type: ignore[misc]
        for k, w in enumerate(words)
    ]
    kind = np.array([meanings.index(meaning) for meaning in meanings], np.int8)[word]
    sides = [edges.layer, edges.layer if edges.target_layer is None else edges.target_layer]
    ids, (layer, other) = encode(sides, edges.keep_text)
    group = np.where(layer == other, layer, len(ids)) if layered else np.zeros_like(kind)
    of_group = np.zeros(len(ids) + 1, np.int8)
    of_group[group[::-1]] = kind[::-1]
    if (mixed := of_group[group] != kind).any():
        raise InputError(
            f"{edges.place(int(mixed.argmax()))}: this edge's layer mixes directed and undirected "
            "edges. Put them in layers of their own."
        )
    if not layered:
        return edges._replace(directed=meanings[kind[0]])
    keys = [*map(str, ids), None]
    directed = {keys[k]: meanings[of_group[k]] for k in np.flatnonzero(np.bincount(group))}
    names = edges.layers or Names({}, "the table", complete=False)
    return edges._replace(layers=replace(names, directed=directed))
