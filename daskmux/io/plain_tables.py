"""Tables that are no list of edges, such as node data or dependencies."""

import os
from contextlib import ExitStack
from typing import Any

lazy import pandas as pd

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.delimited import split_rows
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_tables import whole_table
from daskmux.io.formats import excel, parquet
from daskmux.io.frames import frame_sheet
from daskmux.io.headers import plain
from daskmux.io.label_files import ID_COLUMN
from daskmux.io.numerals import typed_values
from daskmux.io.raw_tables import Column, RawTable, as_labels, is_dated, is_text
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network import Multiplex
from daskmux.network.labels import counted, listed


def read_table(data: Any) -> Any:
    """Read a table file or DataFrame with a header, as a DataFrame whose cells are all text.

    An empty cell is "". The index gives each row's line or row in the file.
    """
    request = Request({})
    with ExitStack() as resources:
        table = raw_table(data, request, resources)
        numbers = list(table.rows)
        if table.delimiter and len(table):
            content = text.whole_text(Source.at(data, resources), request)
            rows = split_rows(content, table.delimiter, table.where, comments=True)
            numbers = [row.line for row in rows[-len(table) :]]
    request.log_notes()
    cells = zip(*map(_texts, table.columns), strict=True)
    return pd.DataFrame(list(cells), numbers, list(table.header))


def node_table(data: Any, request: Request, resources: ExitStack) -> RawTable:
    """Like `raw_table`. A DataFrame's index may hold the nodes, even if it has no name."""
    index = data.index if hasattr(data, "iloc") else None
    if index is not None and index.names == [None] and index.tolist() != list(range(len(index))):
        data = data.rename_axis("")
    return raw_table(data, request, resources)


def raw_table(data: Any, request: Request, resources: ExitStack) -> RawTable:
    if hasattr(data, "columns"):
        sheet = frame_sheet(data)
    elif not isinstance(data, str | os.PathLike):
        raise InputError(f"Expected a table file or a DataFrame; got {type(data).__name__}.")
    elif (source := Source.at(data, resources)).suffix in parquet.FORMAT.suffixes:
        sheet = parquet.parquet_sheet(source)
    elif source.suffix in excel.FORMAT.suffixes:
        sheet = excel.first_sheet(source, request)
    else:
        sheet = file_sheet(source, request, headed=True)
    if not sheet.header:
        raise InputError(f"{sheet.where} needs a header that names its columns.")
    return whole_table(sheet, request)


def _texts(column: Column) -> list[str]:
    return ["" if cell is None else str(cell) for cell in as_labels(column).to_pylist()]


def with_node_table(net: Multiplex, table: RawTable, request: Request) -> Multiplex:
    """Add a table's columns as node data. One of them, found by its cells, names the nodes."""
    nodes = [str(node) for node in net.nodes]
    cells = [_texts(column) for column in table.columns]
    names = [plain(name) for name in table.header]
    named = [
        k for k, n in enumerate(names) if ID_COLUMN.fullmatch(n) or n.endswith(("label", "name"))
    ]
    # A first column without a name holds the nodes, or else R's or pandas' row numbers.
    first = range(min(1 if names[0] else 2, len(names)))
    matches = {k: len(set(cells[k]).intersection(nodes)) for k in [*named, *first] if len(table)}
    if not any(matches.values()):
        raise InputError(
            f"{table.where} names none of the nodes, such as {listed(nodes, 3)}. They belong in "
            "its first column, or in one called node, id, label or name."
        )
    key = max(matches, key=matches.__getitem__)
    if key not in named and any(
        matches[k] == matches[key] and cells[k] != cells[key] for k in first
    ):
        raise InputError(
            f"{table.where}: its row names and its column {table.header[1]!r} could both be the "
            "nodes. Call the right one node."
        )
    row_of: dict[str, int] = {}
    for row, node in enumerate(cells[key]):
        if row_of.setdefault(node, row) != row:
            raise InputError(f"{table.place(row)}: the node {node!r} has a row further up.")
    if unknown := len(table) - matches[key]:
        request.note(f"Ignored {counted(unknown, 'row')} of other nodes in {table.where}.")
    if lacking := [node for node in nodes if node not in row_of]:
        request.note(f"{table.where} has no row for {listed(lacking, 3)}.")
    data = {}
    for k, (name, column) in enumerate(zip(table.header, table.columns, strict=True)):
        if k != key and name and names[k] != "nodeid":
            if table.delimiter:
                values = typed_values(cells[k], request)
            else:
                values = cells[k] if is_text(column) or is_dated(column) else column.to_pylist()
            data[name] = [values[row_of[node]] if node in row_of else None for node in nodes]
    return net.with_node_data(data)
