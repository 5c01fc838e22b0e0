"""Tables of text: CSV, TSV, and lists of edges with or without a header."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from daskmux.io.assembly import Found
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_rows import table_parts
from daskmux.io.edge_tables import table_edges, whole_table
from daskmux.io.format import Format, Writer
from daskmux.io.formats import biogrid, faostat
from daskmux.io.formats.matrix import is_matrix, matrix_in
from daskmux.io.label_files import labels_beside
from daskmux.io.positions import EXTENDED, MULTIPLEX, Order
from daskmux.io.raw_tables import Sheet
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table_writers import write_delimited
from daskmux.network import Multiplex

OPTIONS = ("layer", "source", "target", "weight", "columns", "time", "window", "step", "time_unit")


def read_sheet(
    sheet: Sheet, request: Request, source: Source | None = None, order: Order | None = None
) -> Found:
    """Read any kind of table. A text file, `source`, may have label files beside it."""
    if faostat.is_faostat(sheet.header):
        return faostat.read_faostat(sheet, request)
    if biogrid.is_biogrid(sheet.header):
        return biogrid.read_biogrid(sheet, request)
    table, name = whole_table(sheet, request), source.stem if source else request.name
    nodes = layers = None
    if source and takes_label_files(source, sheet) and not request.layer_files:
        nodes, layers = (labels_beside(source, kind, request) for kind in ("node", "layer"))
    if order is None and len(table.columns) > 2 and not request.layer_files:
        published = layers or "multiplex" in name
        order = (EXTENDED if len(table.columns) == 5 else MULTIPLEX) if published else None
    if order is None and is_matrix(table, request):
        return matrix_in(table, request, name)
    request.format = request.format or ("table" if table.header else "edges")
    edges = table_edges(table, request, name, order)._replace(nodes=nodes)
    if layers and ("layer" in request.columns or not len(table)):
        stated = edges.layers.directed if edges.layers else {}
        return edges._replace(layers=replace(layers, directed={**layers.directed, **stated}))
    return edges


def takes_label_files(source: Source, sheet: Sheet) -> bool:
    """A spreadsheet's table names its own nodes, even if it was converted from a list beside it."""
    return not (sheet.header and source.suffix in (".csv", ".tsv"))


def read_text_table(source: Source, request: Request, order: Order | None = None) -> Found:
    return read_sheet(file_sheet(source, request), request, source, order)


def _write(net: Multiplex, paths: Sequence[Path], delimiter: str) -> None:
    write_delimited(paths[0], table_parts(net), delimiter)


FORMATS = (
    Format("csv", read_text_table, writer=Writer((".csv",), partial(_write, delimiter=","))),
    Format("tsv", read_text_table, writer=Writer((".tsv",), partial(_write, delimiter="\t"))),
    Format("table", read_text_table, options=OPTIONS),
)
