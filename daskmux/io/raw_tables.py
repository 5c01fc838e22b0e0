"""Columns of cells that remember where each row came from."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike, NDArray

from daskmux.errors import InputError
from daskmux.network.threads import for_each

Column = Any
"""A pyarrow ChunkedArray."""

RowNumbers = NDArray[Any] | range


@dataclass(frozen=True)
class RawTable:
    where: str
    header: Sequence[str]
    """Empty if the columns have no names."""
    columns: Sequence[Column]
    rows: RowNumbers
    locate: Callable[[int], str] = "row {}".format
    """Says where in the file the row of this number stands."""
    delimiter: str = ""
    """Empty unless the cells come from a text file, where they have no type."""

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, row: int) -> str:
        return f"{self.where}, {self.locate(int(self.rows[row]))}"

    def filter(self, keep: NDArray[np.bool_]) -> RawTable:
        if keep.all():
            return self
        mask, rows = pa.array(keep), _as_array(self.rows)[keep]
        return replace(self, columns=[c.filter(mask) for c in self.columns], rows=rows)

    def without_blank_rows(self) -> RawTable:
        blank = np.ones(len(self), bool)
        for column in self.columns:
            if not (blank := blank & is_empty(column)).any():
                break
        return self.filter(~blank)

    @staticmethod
    def of_lines(where: str, header: Sequence[str], rows: Sequence[Sequence[Any]]) -> RawTable:
        """A table of text from rows that each hold their line's number, and then their cells."""
        lines, *columns = zip(*rows, strict=True) if rows else [()] * (len(header) + 1)
        cells = [text_column(column) for column in columns]
        return RawTable(where, header, cells, np.array(lines, int), "line {}".format, " ")

    @staticmethod
    def joined(parts: Sequence[RawTable]) -> RawTable:
        columns = [join(same) for same in zip(*(part.columns for part in parts), strict=True)]
        spans = [part.rows for part in parts if isinstance(part.rows, range)]
        if len(spans) == len(parts) and sum(map(len, spans)) == spans[-1].stop - spans[0].start:
            return replace(parts[0], columns=columns, rows=range(spans[0].start, spans[-1].stop))
        rows = np.concatenate([_as_array(part.rows) for part in parts])
        return replace(parts[0], columns=columns, rows=rows)


def _as_array(rows: RowNumbers) -> NDArray[Any]:
    return np.arange(rows.start, rows.stop, dtype=np.uint32) if isinstance(rows, range) else rows


class Sheet(NamedTuple):
    """A table that is yet to be read."""

    where: str
    header: Sequence[str]
    batches: Callable[[Sequence[int] | None], Iterable[RawTable]]
    """Gives the rows a part at a time, with the columns at these positions or with all."""

    def whole(self) -> RawTable:
        """All the rows."""
        parts = list(self.batches(None))
        return RawTable.joined(parts) if parts else RawTable(self.where, self.header, (), range(0))

    @staticmethod
    def of(table: RawTable) -> Sheet:
        def batches(keep: Sequence[int] | None) -> list[RawTable]:
            kept = table.columns if keep is None else [table.columns[k] for k in keep]
            return [replace(table, columns=kept)]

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
    if is_text(column):
        return flags(np.asarray(pc.fill_null(pc.binary_length(column), 0)) == 0)
    return flags(column.is_null()) if column.null_count else np.zeros(len(column), bool)


def require_cells(table: RawTable, position: int, role: str) -> Column:
    column = table.columns[position]
    if (empty := is_empty(column)).any():
        raise InputError(f"{table.place(int(empty.argmax()))}: the {role} is missing.")
    return column


def as_labels(column: Column) -> Column:
    """A column as text or whole numbers. Whole floats are ids that a blank cell has retyped."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    if is_dated(column):
        dates = column.combine_chunks().dictionary_encode()
        return text_column(date_labels(as_datetimes(dates.dictionary))).take(dates.indices)
    if is_text(column) or pa.types.is_signed_integer(column.type):
        return column
    if not pa.types.is_boolean(column.type):
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.int64())
    return column.cast(pa.string())


def is_dated(column: Column) -> bool:
    return bool(pa.types.is_timestamp(column.type) or pa.types.is_date(column.type))


def as_datetimes(column: Column) -> NDArray[np.datetime64]:
    """Dates or times in microseconds. Those with a time zone are given in UTC."""
    return np.asarray(column.cast(pa.timestamp("us"), safe=False))


def date_labels(dates: NDArray[np.datetime64]) -> list[str]:
    """ISO dates, with the time of day as precise as is needed."""
    exact = (dates.astype(f"M8[{unit}]") for unit in ("D", "m", "s", "ms"))
    return list(map(str, next((cut for cut in exact if (cut == dates).all()), dates)))
