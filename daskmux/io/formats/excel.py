"""Excel workbooks: one sheet of edges or one sheet for each layer, and maybe a sheet `nodes`."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
lazy import openpyxl

from daskmux.errors import InputError
from daskmux.io import limits, table_writers
from daskmux.io.assembly import Found
from daskmux.io.edge_rows import labelled_parts, table_columns
from daskmux.io.format import Format, Writer
from daskmux.io.formats.matrix import is_matrix
from daskmux.io.formats.table import read_sheet
from daskmux.io.frames import typed_column
from daskmux.io.headers import find_header, names_columns, plain
from daskmux.io.raw_tables import RawTable, Sheet
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing, unzipped_size
from daskmux.io.stacking import stacked
from daskmux.network import Multiplex
from daskmux.network.labels import counted, listed

Grid = list[tuple[Any, ...]]
_NODE_SHEET = "nodes"


def _read(source: Source, request: Request) -> Found:
    grids = _grids(source)
    way_out = f"It has the sheets {listed(grids, 30)}. Choose one with sheet= (--sheet)."
    if (wanted := request.option("sheet")) is not None and wanted not in grids:
        raise InputError(f"{source} has no sheet {wanted!r}. {way_out}")
    quiet = Request(request.options)
    tables = {title: _table(source, title, grid, quiet) for title, grid in grids.items()}
    filled = [title for title, table in tables.items() if len(table) or table.header]
    if node_sheets := [title for title in filled if plain(title) == _NODE_SHEET != wanted]:
        title = node_sheets[0]
        filled.remove(title)
        request.node_tables.append(_table(source, title, grids[title], request, headed=True))
    headed = [
        t for t in filled if names_columns(tables[t].header, quiet) or is_matrix(tables[t], quiet)
    ]
    wide = [title for title in filled if len(tables[title].columns) > 1]
    titles = [wanted] if wanted is not None else headed or wide or list(grids)[:1]
    if others := [title for title in filled if title not in titles]:
        request.note(f"Read {listed(titles)}, and ignored the sheets {listed(others)}.")
    request.layer_files |= len(titles) > 1
    sheets = [Sheet.of(_table(source, title, grids[title], request)) for title in titles]
    parts = [read_sheet(sheet, request) for sheet in sheets]
    return parts[0] if len(parts) == 1 else stacked(parts, titles, request, way_out)


def first_sheet(source: Source, request: Request) -> Sheet:
    """The first sheet, as a table with a header."""
    (title, grid), *others = _grids(source).items()
    if ignored := [name for name, cells in others if cells]:
        request.note(f"Read the sheet {title!r}, and ignored {listed(ignored)}.")
    return Sheet.of(_table(source, title, grid, request, headed=True))


def _grids(source: Source) -> dict[str, Grid]:
    grids = {}
    with source.open(limits.WHOLE_BYTES) as stream, parsing(source, "an Excel workbook"):
        limits.within(unzipped_size(stream), limits.WHOLE_BYTES, "bytes", source.where)
        with warnings.catch_warnings(action="ignore"):  # about styles and such, which we skip
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs write wrong ones, which cut rows off.
                grids[sheet.title] = list(sheet.iter_rows(values_only=True))
    return grids or {"": []}


def _table(
    source: Source, title: str, grid: Grid, request: Request, headed: bool = False
) -> RawTable:
    width = max(map(len, grid), default=0)
    rows = {
        n: (*row, *[None] * (width - len(row))) for n, row in enumerate(grid, 1) if any(_texts(row))
    }
    if comments := [number for number, row in rows.items() if _is_comment(row, request)]:
        request.note(f"Skipped {counted(len(comments), 'comment row')}.")
        rows = {number: row for number, row in rows.items() if number not in comments}
    where, cells = f"{source}, sheet {title!r}", list(rows.values())
    if not cells:
        return RawTable(where, (), (), range(0))
    # A title may stand in a column that the table below leaves empty.
    fullest = max(cells[:200], key=lambda row: sum(map(bool, _texts(row))))
    body = cells[cells.index(fullest) :]
    used = [k for k in range(width) if any(row[k] is not None for row in body)]
    top = [_texts([row[k] for k in used]) for row in cells[:200]]
    header, start = find_header(top, len(used), request, headed)
    if titles := start - bool(header):
        request.note(f"Skipped {counted(titles, 'row')} above the table.")
    columns = [typed_column([row[k] for row in cells[start:]]) for k in used]
    return RawTable(where, header, columns, np.array(list(rows)[start:], int)).without_blank_rows()


def _texts(row: Sequence[Any]) -> list[str]:
    return ["" if cell is None else str(cell).strip() for cell in row]


def _is_comment(row: Sequence[Any], request: Request) -> bool:
    starts = isinstance(row[0], str) and row[0].startswith("#")
    return starts and request.option("comments", not any(_texts(row[1:]))) is True


def _write(net: Multiplex, paths: Sequence[Path]) -> None:
    columns = table_columns(net)
    table_writers.refuse_long_sheet("The edge table", len(columns["source"]))
    sheets: dict[str, Any] = {"edges": labelled_parts(columns, net.layers, net.nodes)}
    if net.node_columns:
        table_writers.refuse_long_sheet("The table of nodes", len(net.nodes))
        data = [pa.array(values) for values in (net.nodes, *net.node_columns.values())]
        sheets[_NODE_SHEET] = [pa.table(data, ["node", *net.node_columns])]
    table_writers.write_workbook(paths[0], sheets)


FORMAT = Format(
    "excel",
    _read,
    suffixes=(".xlsx", ".xlsm"),
    recognises=lambda source, request: source.starts_with(
        rb"PK\x03\x04.{26}(\[Content_Types|_rels/|docProps/|xl/)"
    ),
    options=("sheet",),
    writer=Writer((".xlsx",), _write, holds_node_data=True, compressible=False),
)
