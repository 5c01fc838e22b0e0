"""Tables, given a part at a time, as CSV, TSV, Parquet or Excel. Labels stay text in each."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
from fsspec.compression import compr
from pyarrow import csv
lazy from openpyxl import Workbook
lazy from openpyxl.cell import WriteOnlyCell
lazy from pyarrow.parquet import ParquetWriter

from daskmux.errors import InputError
from daskmux.io.delimited import FORMULA_START
from daskmux.io.sources import COMPRESSIONS

Parts = Iterable[Any]
"""pyarrow tables with the same columns; at least one."""

EXCEL_ROWS = 2**20 - 1
PART_ROWS = 2**20
_NOT_IN_XML = "[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]"
"""A carriage return is allowed, but it is read back as a line feed."""


def labelled(labels: Any, positions: Any) -> Any:
    """A column of labels, without a copy of the text for each row."""
    if pa.types.is_string(labels.type):
        return pa.DictionaryArray.from_arrays(pa.array(positions), labels, safe=False)
    return labels.take(positions)


@contextmanager
def packed(path: Path) -> Iterator[IO[bytes]]:
    """Open for writing, compressed if the name says so."""
    with path.open("wb") as raw, compr[COMPRESSIONS.get(path.suffix)](raw, mode="w") as stream:
        yield stream


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with packed(path) as stream:
        stream.write("\n".join([*lines, ""]).encode())


def write_delimited(path: Path, parts: Parts, delimiter: str = ",", header: bool = True) -> None:
    with packed(path) as stream:
        for part in parts:
            part = pa.table([_defused(column) for column in part.columns], part.column_names)
            options = csv.WriteOptions(include_header=header, delimiter=delimiter, batch_size=2**14)
            csv.write_csv(part, stream, options)
            header = False


def _defused(column: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run."""
    if pa.types.is_dictionary(column.type):
        column = column.combine_chunks()
        return _defused(column.dictionary).take(column.indices)
    if pa.types.is_string(column.type):
        return pc.replace_substring_regex(column, f"^({FORMULA_START})", r"'\1")
    return column


def write_parquet(path: Path, parts: Parts) -> None:
    first, parts = _peeked(parts)
    with ParquetWriter(path, first.schema, store_schema=False) as writer:
        for part in parts:
            writer.write_table(part)


def refuse_long_sheet(what: str, n_rows: int, other_way: str = "") -> None:
    if n_rows > EXCEL_ROWS:
        raise InputError(
            f"{what} has {n_rows:,} rows, and an Excel sheet holds {EXCEL_ROWS:,}. Write CSV or "
            f"Parquet instead{other_way}."
        )


def refuse_outside_xml(texts: Iterable[object], kind: str) -> None:
    for text in texts:
        if isinstance(text, str) and re.search(_NOT_IN_XML, text):
            raise InputError(
                f"{kind} cannot hold the control character in {text!r}. Write Parquet."
            )


def write_workbook(path: Path, sheets: Mapping[str, Parts]) -> None:
    book = Workbook(write_only=True)
    try:
        for title, parts in sheets.items():
            sheet = book.create_sheet(title[:29])
            first, parts = _peeked(parts)
            sheet.append(list(_cells(sheet, pa.array(first.column_names))))
            for part in parts:
                for row in zip(*(_cells(sheet, column) for column in part.columns), strict=True):
                    sheet.append(row)
    finally:
        book.save(path)  # Also after an error: only this removes openpyxl's own drafts.


def _cells(sheet: Any, column: Any) -> Iterator[Any]:
    """Spell out the type of each cell that openpyxl would take for a formula, or would round."""
    values: Sequence[Any] = column.to_pylist()
    distinct = set(values)
    refuse_outside_xml(distinct, "Excel")
    if any(isinstance(value, str) and len(value) > 32_767 for value in distinct):
        raise InputError("An Excel cell holds 32,767 letters, and a label has more.")
    for value in values:
        if isinstance(value, str):
            spelled, kind = value, "s" if value[:1] in "=#" else ""
        elif value is None or not math.isfinite(value):
            value, kind = None if value is None or math.isnan(value) else str(value), ""
        else:
            spelled, kind = (
                repr(value),
                "n" if float(f"{value:.16g}") != value or value > 2**53 else "",
            )
        if kind:
            value = WriteOnlyCell(sheet, spelled)
            value.data_type = kind
        yield value


def _peeked(parts: Parts) -> tuple[Any, Parts]:
    rest = iter(parts)
    first = next(rest)
    return first, chain([first], rest)
