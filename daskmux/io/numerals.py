"""Cells as numbers, however a spreadsheet has spelled them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.io.raw_tables import (
    RawTable,
    as_labels,
    compact,
    flags,
    is_dated,
    is_empty,
    is_text,
    mapped,
    require_cells,
    text_column,
)
from daskmux.io.request import Request

Floats = NDArray[np.float64]

MISSING = ("", "NA", "N/A", "NaN", "nan")
_GROUPED = r"^[+-]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"
_GAPS = "[ '’\u00a0\u202f]"


def numbers(table: RawTable, position: int, request: Request, role: str = "weight") -> Floats:
    """A column of numbers, with decimal points or commas and with or without thousands marks."""
    column = require_cells(table, position, role)
    if is_dated(column) or pa.types.is_dictionary(column.type):
        column = as_labels(column)
    if not is_text(column):
        return mapped(column, np.asarray, np.float64)
    if request.option("decimal") is None and table.delimiter != ";":
        try:
            return mapped(column, lambda chunk: chunk.cast(pa.float64()), np.float64)
        except pa.ArrowInvalid:
            pass
    encoded = column.combine_chunks().dictionary_encode()
    rows = np.asarray(encoded.indices)
    cells = pc.replace_substring(pc.utf8_trim_whitespace(encoded.dictionary), "−", "-")

    def complaint(cell: int) -> str:
        row = int((rows == cell).argmax())
        return f"{table.place(row)}: the {role} {column[row].as_py()[:40]!r}"

    mark = request.option("decimal") or _decimal_mark(cells, table.delimiter, complaint)
    grouping = f"(?:[{'.' if mark == ',' else ','}]|{_GAPS})"
    if pc.any(pc.match_substring_regex(cells, grouping)).as_py():
        grouped = pc.match_substring_regex(cells, _GROUPED % (grouping, f"[{mark}]"))
        cells = pc.if_else(grouped, pc.replace_substring_regex(cells, grouping, ""), cells)
    number = rf"(?i)^[+-]?((\d+[{mark}]?\d*|[{mark}]\d+)(e[+-]?\d+)?|nan|inf|infinity)$"
    if not (valid := flags(pc.match_substring_regex(cells, number))).all():
        raise InputError(f"{complaint(int(valid.argmin()))} is not a number.")
    values: Floats = np.asarray(pc.replace_substring(cells, ",", ".").cast("float64"))
    return values.take(rows)


def _decimal_mark(cells: Any, delimiter: str, complaint: Callable[[int], str]) -> str:
    """Tell the decimal mark by the cells that can be read in only one way."""
    for mark, other in [(".", ","), (",", ".")]:
        marked = pc.match_substring(cells, mark)
        if not pc.any(marked).as_py():
            continue
        thousands = pc.match_substring_regex(cells, _GROUPED % (f"[{mark}]", f"[{other}]"))
        if pc.any(pc.and_not(marked, thousands)).as_py():
            return mark
    if pc.any(pc.match_substring_regex(cells, r",.*,")).as_py():
        return "."
    if pc.any(pc.match_substring_regex(cells, r"\..*\.")).as_py():
        return ","
    # Files with semicolons come from where the comma is the decimal mark.
    usual = "," if delimiter == ";" else "."
    unusual = "." if delimiter == ";" else ","
    if (doubtful := flags(pc.match_substring(cells, unusual))).any():
        raise InputError(
            f"{complaint(int(doubtful.argmax()))} may hold a decimal mark or a thousands mark. "
            "Name the decimal mark with decimal='.' or decimal=',' (--decimal)."
        )
    return usual


def typed_values(cells: Sequence[str], request: Request) -> list[Any]:
    """Node data as numbers or truth values if all cells are such, and else as text."""
    known = [cell for cell in cells if cell not in MISSING]
    column = compact(text_column(known))
    if not is_text(column):
        values = column.to_pylist()
    elif known and set(known) <= {"True", "False"}:
        values = [cell == "True" for cell in known]
    elif any(re.match(r"0\d", cell) for cell in known):  # such as postal codes
        return list(cells)
    else:
        try:
            values = numbers(RawTable("", (), [column], range(len(known))), 0, request).tolist()
        except InputError:
            return list(cells)
    rest = iter(values)
    return [None if cell in MISSING else next(rest) for cell in cells]


def numbers_or_nan(table: RawTable, position: int, request: Request) -> Floats:
    """Like `numbers`, with NaN for a cell that is empty or says that its value is missing."""
    column = table.columns[position]
    missing = is_empty(column)
    if is_text(column):
        missing |= flags(pc.is_in(column, pa.array(MISSING)))
    values = np.full(len(table), np.nan)
    alone = replace(table, columns=[column]).filter(~missing)
    values[~missing] = numbers(alone, 0, request)
    return values
