"""Columns of cells that remember where each row came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from daskmux.errors import InputError
from daskmux.io.request import Request
from daskmux.network.threads import for_each

Column = Any
"""A pyarrow ChunkedArray."""

Lines = NDArray[Any] | range
"""The line or row of the file that each row came from."""

_GROUPED = r"^[+-]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"
_GAPS = "[ '’\u00a0\u202f]"


@dataclass(frozen=True)
class Table:
    where: str
    header: Sequence[str]
    """Empty if the columns have no names."""
    columns: Sequence[Column]
    lines: Lines
    delimiter: str = ""
    """Empty unless the cells come from a text file, where they have no type."""

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.where}, {'line' if self.delimiter else 'row'} {self.lines[row]}"

    def filter(self, keep: NDArray[np.bool_]) -> "Table":
        if keep.all():
            return self
        mask, lines = pa.array(keep), _listed(self.lines)[keep]
        return replace(self, columns=[c.filter(mask) for c in self.columns], lines=lines)

    def without_blank_rows(self) -> "Table":
        blank = np.ones(len(self), bool)
        for column in self.columns:
            if not (blank := blank & is_empty(column)).any():
                break
        return self.filter(~blank)

    @staticmethod
    def joined(parts: Sequence["Table"]) -> "Table":
        columns = [join(same) for same in zip(*(part.columns for part in parts), strict=True)]
        spans = [part.lines for part in parts if isinstance(part.lines, range)]
        if len(spans) == len(parts) and sum(map(len, spans)) == spans[-1].stop - spans[0].start:
            return replace(parts[0], columns=columns, lines=range(spans[0].start, spans[-1].stop))
        lines = np.concatenate([_listed(part.lines) for part in parts])
        return replace(parts[0], columns=columns, lines=lines)


def _listed(lines: Lines) -> NDArray[Any]:
    return (
        np.arange(lines.start, lines.stop, dtype=np.uint32) if isinstance(lines, range) else lines
    )


def shifted(lines: Lines, by: int) -> Lines:
    return range(lines.start + by, lines.stop + by) if isinstance(lines, range) else lines + by


class Sheet(NamedTuple):
    """A table that is yet to be read."""

    where: str
    header: Sequence[str]
    batches: Callable[[Sequence[int] | None], Iterable[Table]]
    """Gives the rows a part at a time, with the columns at these positions or with all."""

    @staticmethod
    def of(table: Table) -> "Sheet":
        def batches(keep: Sequence[int] | None) -> list[Table]:
            return [
                table if keep is None else replace(table, columns=[table.columns[k] for k in keep])
            ]

        return Sheet(table.where, table.header, batches)


def join(columns: Sequence[Column]) -> Column:
    """One column after the other. If some hold text and some whole numbers, all become text."""
    types = {column.type for column in columns if len(column)} or {pa.string()}
    common = types.pop() if len(types) == 1 else pa.string() if pa.string() in types else pa.int64()
    return pa.chunked_array([c for column in columns for c in column.cast(common).chunks], common)


def compact(column: Column) -> Column:
    """Text as whole numbers, if that loses nothing: 7 is a number, and 007 stays text."""
    if not is_text(column) or not len(column) or column.null_count:
        return column
    if not re.fullmatch("-?[0-9]+", column[0].as_py()):
        return column
    for whole in (pa.int32(), pa.int64()):
        try:
            values = column.cast(whole)
        except pa.ArrowInvalid:
            continue
        # Only a cell that starts with a sign or a zero can be spelled in another way.
        doubtful = np.flatnonzero(letters_at(column, 0) <= ord("0"))
        if not len(doubtful) or values.take(doubtful).cast(pa.string()).equals(
            column.take(doubtful)
        ):
            return values
    return column


def letters_at(column: Column, end: int) -> NDArray[np.uint8]:
    """The first (0) or last (-1) byte of each text cell. An empty cell gives a neighbour's."""

    def letters(chunk: Any) -> Any:
        _, offsets, data = chunk.buffers()
        if not (len(chunk) and data.size):
            return 0
        starts = np.frombuffer(offsets, np.int32)[chunk.offset - end :][: len(chunk)]
        return np.frombuffer(data, np.uint8).take(starts + end, mode="clip")

    return mapped(column, letters, np.uint8)


def mapped(column: Column, function: Callable[[Any], Any], dtype: DTypeLike) -> NDArray[Any]:
    """Apply a function to a column, piece by piece, and gather the results in one array."""
    result = np.empty(len(column), dtype)
    starts = accumulate(map(len, column.chunks), initial=0)

    def fill(item: tuple[int, Any]) -> None:
        start, chunk = item
        result[start : start + len(chunk)] = function(chunk)

    for_each(fill, zip(starts, column.chunks, strict=False))
    return result


def text_column(cells: Sequence[str | None]) -> Column:
    return pa.chunked_array([pa.array(cells, pa.string())])


def flags(mask: Column) -> NDArray[np.bool_]:
    return np.asarray(mask, dtype=bool)


def is_text(column: Column) -> bool:
    return bool(column.type == pa.string())


def is_empty(column: Column) -> NDArray[np.bool_]:
    if column.null_count:
        return flags(
            pc.fill_null(pc.equal(column, ""), True) if is_text(column) else column.is_null()
        )
    if not is_text(column):
        return np.zeros(len(column), bool)
    return flags(np.asarray(pc.binary_length(column)) == 0)


def require_cells(table: Table, position: int, role: str) -> Column:
    column = table.columns[position]
    if (column.null_count or is_text(column)) and (empty := is_empty(column)).any():
        raise InputError(f"{table.place(int(empty.argmax()))}: the {role} is missing.")
    return column


def numbers(table: Table, position: int, request: Request) -> NDArray[np.float64]:
    """A column of weights, with decimal points or commas and with or without thousands marks."""
    column = require_cells(table, position, "weight")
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
        return f"{table.place(row)}: the weight {column[row].as_py()[:40]!r}"

    mark = request.option("decimal") or _decimal_mark(cells, table.delimiter, complaint)
    grouping = f"(?:[{'.' if mark == ',' else ','}]|{_GAPS})"
    if pc.any(pc.match_substring_regex(cells, grouping)).as_py():
        grouped = pc.match_substring_regex(cells, _GROUPED % (grouping, f"[{mark}]"))
        cells = pc.if_else(grouped, pc.replace_substring_regex(cells, grouping, ""), cells)
    number = rf"(?i)^[+-]?((\d+[{mark}]?\d*|[{mark}]\d+)(e[+-]?\d+)?|nan|inf|infinity)$"
    if not (valid := flags(pc.match_substring_regex(cells, number))).all():
        raise InputError(f"{complaint(int(valid.argmin()))} is not a number.")
    values: NDArray[np.float64] = np.asarray(pc.replace_substring(cells, ",", ".").cast("float64"))
    return values.take(rows)


def _decimal_mark(cells: Any, delimiter: str, complaint: Any) -> str:
    """Tell the decimal mark by the cells that can be read in only one way."""
    for mark, other in (".,", ",."):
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
    usual, unusual = ",." if delimiter == ";" else ".,"
    if (doubtful := flags(pc.match_substring(cells, unusual))).any():
        raise InputError(
            f"{complaint(int(doubtful.argmax()))} may hold a decimal mark or a thousands mark. "
            "Name the decimal mark with decimal='.' or decimal=',' (--decimal)."
        )
    return usual
