"""An adjacency matrix as a table, with or without labels above and beside it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from daskmux.errors import InputError
from daskmux.io.assembly import Matrices
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_tables import whole_table
from daskmux.io.format import Format
from daskmux.io.headers import before_r, given_names, names_columns
from daskmux.io.numerals import numbers_or_nan
from daskmux.io.raw_tables import RawTable, as_labels, compact, is_text, text_column
from daskmux.io.request import Request
from daskmux.io.sources import Source

_WIDEST_EDGE_LIST = 5


def is_matrix(table: RawTable, request: Request) -> bool:
    """Whether the table is labelled as a matrix, or is square and cannot be a list of edges."""
    n_rows, width = len(table), len(table.columns)
    if given_names(request) or request.option("columns") or abs(n_rows - width) > 1 or width < 2:
        return False
    if table.header and n_rows == width - 1:
        # A matrix in which a few labels are misspelled is refused as one.
        rows = _texts(table.columns[0])
        return 2 * len(set(rows) & set(before_r(table.header[1:], rows))) > n_rows
    if names_columns(table.header, request) or n_rows < width:
        return False
    if width > _WIDEST_EDGE_LIST:
        return n_rows == width or not table.header
    if n_rows > width and (table.header or _top_row(table) != list(map(str, range(width)))):
        return False
    try:
        values = np.asarray(square_matrix(table, request))
    except InputError:
        return False
    symmetric, binary = np.array_equal(values, values.T), np.isin(values, (0, 1)).all()
    hollow = not values.diagonal().any()
    if width == 2:
        return bool(table.header) and hollow
    return bool(symmetric or binary or (hollow and (width > 3 or bool(table.header))))


def square_matrix(table: RawTable, request: Request) -> Any:
    """The numbers, as a DataFrame of text labels if they have any. An empty cell is NaN."""
    labels, rows = list(table.header), None
    if not labels and len(table) == len(table.columns) + 1:
        labels, table = _top_row(table), table.filter(np.arange(len(table)) > 0)
    if labels and len(table.columns) == len(table) + 1:
        rows = _texts(table.columns[0])
        labels = before_r(labels[1:], rows)
        table = replace(table, columns=table.columns[1:])
    if not len(table) or len(table.columns) != len(table):
        raise InputError(f"{table.where} is no square matrix.")
    # As one column, all cells share their decimal mark.
    kind = pa.string() if any(map(is_text, table.columns)) else pa.float64()
    cells = pa.chunked_array(
        [c for column in table.columns for c in column.cast(kind, False).chunks]
    )
    flat = replace(table, columns=[cells], rows=np.tile(table.rows, len(table)))
    values = numbers_or_nan(flat, 0, request).reshape(len(table), -1).T
    return pd.DataFrame(values, rows or labels, labels) if labels else values


def matrix_in(table: RawTable, request: Request, name: str) -> Matrices:
    request.format = request.format or "matrix"
    matrix = square_matrix(table, request)
    if hasattr(matrix, "columns"):
        axes = (compact(text_column(list(axis))).to_pylist() for axis in matrix.axes)
        matrix.index, matrix.columns = axes
    return Matrices({name: matrix})


def _texts(column: Any) -> list[str]:
    return list(map(str, as_labels(column).to_pylist()))


def _top_row(table: RawTable) -> list[str]:
    return [_texts(column[:1])[0] for column in table.columns]


def _read(source: Source, request: Request) -> Matrices:
    return matrix_in(whole_table(file_sheet(source, request), request), request, source.stem)


FORMAT = Format("matrix", _read, options=("supra",))
