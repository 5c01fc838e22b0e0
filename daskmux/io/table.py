"""Columns of cells that remember where each row came from."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.io.request import Request

Column = Any
"""A pyarrow ChunkedArray."""

_GROUPED = r"^[+-]?[1-9]\d{0,2}(%s\d{3})+(%s\d*)?$"
_GAPS = "[ '’\u00a0\u202f]"


@dataclass(frozen=True)
class Table:
    where: str
    header: Sequence[str]
    """Empty if the columns have no names."""
    columns: Sequence[Column]
    lines: NDArray[Any]
    delimiter: str = ""
    """Empty unless the cells come from a text file, where they have no type."""

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.where}, {'line' if self.delimiter else 'row'} {self.lines[row]}"

    def filter(self, keep: NDArray[np.bool_]) -> "Table":
        if keep.all():
            return self
        mask = pa.array(keep)
        return replace(self, columns=[c.filter(mask) for c in self.columns], lines=self.lines[keep])

    def without_blank_rows(self) -> "Table":
        blank = np.ones(len(self), bool)
        for column in self.columns:
            if not (blank := blank & is_empty(column)).any():
                break
        return self.filter(~blank)

    @staticmethod
    def joined(parts: Sequence["Table"]) -> "Table":
        columns = [join(same) for same in zip(*(part.columns for part in parts), strict=True)]
        return replace(parts[0], columns=columns, lines=np.concatenate([p.lines for p in parts]))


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


def table_of(where: str, rows: Sequence[Sequence[str]], lines: Sequence[int], width: int) -> Table:
    """A table of text from rows that all have `width` cells."""
    columns = [text_column([row[k] for row in rows]) for k in range(width)]
    return Table(where, (), columns, np.array(lines, np.uint32), delimiter=" ")


def join(columns: Sequence[Column]) -> Column:
    return pa.chunked_array([c for column in columns for c in column.chunks], columns[0].type)


def text_column(cells: Sequence[str | None]) -> Column:
    return pa.chunked_array([pa.array(cells, pa.string())])


def flags(mask: Column) -> NDArray[np.bool_]:
    return np.asarray(mask, dtype=bool)


def is_text(column: Column) -> bool:
    return bool(column.type == pa.string())


def is_empty(column: Column) -> NDArray[np.bool_]:
    if is_text(column) and not column.null_count:
        return np.asarray(pc.binary_length(column)) == 0
    return flags(pc.fill_null(pc.equal(column, ""), True) if is_text(column) else column.is_null())


def require_cells(table: Table, position: int, role: str) -> Column:
    column = table.columns[position]
    if (empty := is_empty(column)).any():
        raise InputError(f"{table.place(int(empty.argmax()))}: the {role} is missing.")
    return column


def numbers(table: Table, position: int, request: Request) -> NDArray[np.float64]:
    """A column of weights, with decimal points or commas and with or without thousands marks."""
    column = require_cells(table, position, "weight")
    if not is_text(column):
        return np.asarray(column.cast(pa.float64(), safe=False))
    if request.option("decimal") is None and table.delimiter != ";":
        try:
            return np.asarray(column.cast(pa.float64()))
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
    return values[rows]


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
            f"{complaint(int(doubtful.argmax()))} may hold a decimal mark or a thousands mark. Name "
            "the decimal mark with decimal='.' or decimal=',' (--decimal)."
        )
    return usual
