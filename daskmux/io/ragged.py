"""Files whose lines differ in their number of cells: label files, .mpx and .net."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.sources import Source
from daskmux.io.table import Column, Table, flags

_LINE = re.compile(r'(?:[^"\n]++|"(?<![^\s,;]")(?:[^"]++|"")*+"(?=[\s,;])|")*+\n')
"""A cell in quotes may span lines, but a lone quote is just a letter."""


@dataclass(frozen=True)
class Lines:
    """The lines of a file that are not blank, trimmed."""

    where: str
    numbers: NDArray[Any]
    texts: Any

    @classmethod
    def of(cls, source: Source) -> "Lines":
        whole = b"".join(text.blocks(source, limits.WHOLE_BYTES))
        texts = pc.split_pattern(pa.array([whole]).cast(pa.string()), "\n").flatten()
        numbers = np.arange(1, len(texts) + 1)
        if b'"' in whole and (np.asarray(pc.count_substring(texts, '"')) % 2).any():
            texts = pa.array(_LINE.findall(whole.decode()))
            breaks = np.asarray(pc.count_substring(texts, "\n"))
            numbers = np.cumsum(breaks) - breaks + 1
        lines = cls(source.where, numbers, pc.ascii_trim(texts, " \t\r\n"))
        return lines.filter(np.asarray(pc.binary_length(pc.ascii_trim(lines.texts, ",;"))) > 0)

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, span: slice) -> "Lines":
        return Lines(self.where, self.numbers[span], self.texts[span])

    def pairs(self) -> list[tuple[int, str]]:
        return list(zip(self.numbers.tolist(), self.texts.to_pylist(), strict=True))

    def starting(self, *prefixes: str) -> NDArray[np.bool_]:
        return np.logical_or.reduce([flags(pc.starts_with(self.texts, p)) for p in prefixes])  # type: ignore[no-any-return]

    def filter(self, keep: NDArray[np.bool_]) -> "Lines":
        return Lines(self.where, self.numbers[keep], self.texts.filter(keep))

    def split(self, delimiter: str) -> "Cells":
        """A space stands for any run of spaces and tabs."""
        quoted = flags(pc.match_substring(self.texts, '"'))
        if delimiter == " ":
            rows = pc.ascii_split_whitespace(self.texts.filter(~quoted))
        else:
            rows = pc.split_pattern(self.texts.filter(~quoted), delimiter)
        others = [text.cells_of(line, delimiter) for line in self.texts.filter(quoted).to_pylist()]
        more = pa.array([cell for cells in others for cell in cells], pa.string())
        cells = pa.concat_arrays([pc.ascii_trim(rows.flatten(), " \t"), more])
        widths = np.concatenate([pc.list_value_length(rows), list(map(len, others))]).astype(int)
        order = np.where(quoted, len(rows) + np.cumsum(quoted), np.cumsum(~quoted)) - 1
        return Cells(
            self.where, self.numbers, (np.cumsum(widths) - widths)[order], widths[order], cells
        )


@dataclass(frozen=True)
class Cells:
    """Rows of cells, all in one flat array."""

    where: str
    numbers: NDArray[Any]
    starts: NDArray[Any]
    widths: NDArray[Any]
    flat: Any

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, row: int) -> str:
        return f"{self.where}, line {self.numbers[row]}"

    def row(self, row: int) -> list[str]:
        cells: list[str] = self.flat[self.starts[row] :][: self.widths[row]].to_pylist()
        return cells

    def rows(self) -> list[list[str]]:
        return [self.row(row) for row in range(len(self))]

    def column(self, position: int | NDArray[Any], missing: str = "") -> Column:
        """Each row's cell at this position, or `missing` where the row has none."""
        absent = (position >= self.widths) | (np.asarray(position) < 0)
        cells = self.flat.take(pa.array(self.starts + position, mask=absent))
        return pa.chunked_array([cells.fill_null(missing)])

    def table(self, *columns: Column) -> Table:
        return Table(self.where, (), columns, self.numbers, delimiter=" ")

    def filter(self, keep: NDArray[np.bool_]) -> "Cells":
        kept = {name: getattr(self, name)[keep] for name in ("numbers", "starts", "widths")}
        return replace(self, **kept)

    def refuse(self, bad: NDArray[np.bool_], complaint: str) -> None:
        if bad.any():
            raise InputError(f"{self.place(int(bad.argmax()))}: {complaint}.")

    def by_id(self, ids: list[str], labels: list[str]) -> dict[str, str]:
        """The rows' labels by their ids. A row may stand twice, but an id has one label."""
        found = dict(zip(ids, labels, strict=True))
        if len(found) < len(ids):
            other = [found[id_] != label for id_, label in zip(ids, labels, strict=True)]
            self.refuse(np.array(other), "this id has another label further down")
        return found
