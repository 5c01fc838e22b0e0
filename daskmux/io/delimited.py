"""The rows of a delimited text file, parsed block by block by pyarrow."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.request import Request, counted
from daskmux.io.sources import Source
from daskmux.io.table import Sheet, Table

FORMULA_START = r"'*[=+\-@\t\r]"
"""A spreadsheet runs such a cell, unless it has one more apostrophe in front."""


@dataclass(frozen=True)
class Layout:
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    width: int
    skip: int = 0
    """Lines before the first row."""
    header: Sequence[str] = ()
    quoted: bool = True
    numeric: bool = False
    """The first cell of a row is a number, so none starts with #."""


def text_sheet(source: Source, layout: Layout, request: Request) -> Sheet:
    return Sheet(source.where, layout.header, lambda keep: _batches(source, layout, request, keep))


def _batches(
    source: Source, layout: Layout, request: Request, keep: Sequence[int] | None
) -> Iterator[Table]:
    """Yield the rows as text, without comments and blank rows. `keep` picks columns."""
    line, comments = 1, 0
    for block in text.blocks(source, limits.STREAMED_BYTES):
        if (skip := layout.skip + 1 - line) > 0:
            *skipped, block = block.split(b"\n", skip)
            line += len(skipped)
        if b"#" in block:
            block, count = _blank_comments(block, layout, request, _placer(source, line))
            comments += count
        columns = _parse(block, layout, keep, _placer(source, line))
        lines = _line_numbers(block, len(columns[0]), layout, _placer(source, line)) + line
        line += block.count(b"\n") if b'"' in block else len(lines)
        limits.within(line, limits.ROWS, "rows", source.where)
        if b"'" in block:
            columns = [_unescaped(column) for column in columns]
        header = layout.header if keep is None else [layout.header[k] for k in keep]
        yield Table(source.where, header, columns, lines, layout.delimiter).without_blank_rows()
    if comments:
        request.note(f"Skipped {counted(comments, 'comment line')} in {source.file_name}.")


def _placer(source: Source, first_line: int) -> Callable[[int], str]:
    return lambda lines_before: f"{source}, line {first_line + lines_before}"


def _parse(
    block: bytes, layout: Layout, keep: Sequence[int] | None, place: Callable[[int], str]
) -> list[Any]:
    """Most blocks parse as they are; only one with stray spaces pays for being tidied."""
    spaced = layout.delimiter == " "
    if not (spaced and b"\t" in block):
        try:
            columns = _columns(block, layout, keep, lambda row: "error")
            padded = b" " in block or (layout.delimiter != "\t" and b"\t" in block)
            if not (padded and any(_is_untidy(column, spaced) for column in columns)):
                return columns
        except pa.ArrowInvalid:
            pass
    bad_rows: list[Any] = []
    block = _tidied(block, layout)
    try:
        return _columns(block, layout, keep, lambda row: bad_rows.append(row) or "error")  # type: ignore[func-returns-value]
    except pa.ArrowInvalid:
        _refuse_open_quote(block, layout, place)
        if not bad_rows:
            raise InputError(f"{place(0)}: the rows from here on cannot be parsed.") from None
    row = bad_rows[0]
    raise InputError(
        f"{place(row.number - 1)}: {row.text[:60]!r} has {counted(row.actual_columns, 'field')}, "
        f"where {layout.width} are expected."
    )


def _columns(
    block: bytes, layout: Layout, keep: Sequence[int] | None, on_bad_row: Callable[[Any], str]
) -> list[Any]:
    names = [str(position) for position in range(layout.width)]
    wanted = names if keep is None else [names[position] for position in keep]
    table = csv.read_csv(
        pa.BufferReader(block or b"\n"),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=len(block) + 2),
        csv.ParseOptions(
            delimiter=layout.delimiter,
            quote_char='"' if layout.quoted else False,
            ignore_empty_lines=False,
            invalid_row_handler=on_bad_row,
        ),
        csv.ConvertOptions(
            column_types=dict.fromkeys(wanted, pa.string()),
            include_columns=wanted,
            check_utf8=False,
        ),
    )
    return list((table if block else table.slice(0, 0)).columns)


def _is_untidy(column: Any, spaced: bool) -> bool:
    lengths = pc.binary_length(column)
    if spaced:
        return bool(pc.min(lengths).as_py() == 0)
    return bool(pc.sum(pc.binary_length(pc.ascii_trim(column, " \t"))) != pc.sum(lengths))


def _quoted_cell(layout: Layout) -> bytes:
    """A pattern for a cell in quotes. A quote in the middle of a cell is an ordinary letter."""
    before = re.escape(layout.delimiter.encode())
    return rb'"(?<![^\s%s]")[^"]*+(?:""[^"]*+)*+"' % before if layout.quoted else b"(?!)"


def _tidied(block: bytes, layout: Layout) -> bytes:
    """Take away the spaces around cells, but not those in quotes."""
    parts = re.split(b"(%s)" % _quoted_cell(layout), block) if b'"' in block else [block]
    bare = b"\n" + b"\0".join(parts[::2]).replace(b"\r\n", b"\n")
    delimiter = layout.delimiter.encode()
    if delimiter == b" ":
        bare = bare.replace(b"\t", b" ")
    for space in {b" ", b"\t"} - ({delimiter} & {b"\t"}):
        for edge in (delimiter, b"\n") if space in bare else ():
            for padded in {space + edge, edge + space}:
                while len(shorter := bare.replace(padded, edge)) < len(bare):
                    bare = shorter
    if b"\n" + delimiter in bare:
        bare = re.sub(rb"\n%s+(?=\n)" % re.escape(delimiter), b"\n", bare)
    parts[::2] = bare[1:].split(b"\0")
    return b"".join(parts)


def _blank_comments(
    block: bytes, layout: Layout, request: Request, place: Callable[[int], str]
) -> tuple[bytes, int]:
    rule, count = request.option("comments"), 0
    if rule is False or not re.search(rb"\n[ \t]*#", b"\n" + block):
        return block, count

    def blank(found: re.Match[bytes]) -> bytes:
        nonlocal count
        if (line := found[1]) is None:
            return found[0]
        cells = re.sub(_quoted_cell(layout), b"x", line).split(
            layout.delimiter.strip().encode() or None
        )
        prose = layout.numeric or line[1:2] in b" #" or len(cells) != layout.width
        if rule is None and not prose:
            where = place(block.count(b"\n", 0, found.start()))
            raise InputError(
                f"{where}: {line.decode().strip()[:60]!r} may be a "
                "comment, or a row whose first label starts with #. Say which with comments=True "
                "or comments=False (--comments or --no-comments)."
            )
        count += 1
        return b""

    return re.sub(rb"(?m)^[ \t]*(#.*)|%s" % _quoted_cell(layout), blank, block), count


def _line_numbers(block: bytes, n_rows: int, layout: Layout, place: Callable[[int], str]) -> Any:
    """The lines before each row. They outnumber the rows where a cell holds a line break."""
    if layout.quoted and b'"' in block:
        last_line = block[block.rfind(b"\n", 0, -1) + 1 :]
        if n_rows < block.count(b"\n") or last_line.count(b'"') % 2:
            _refuse_open_quote(block, layout, place)
            marked = re.sub(_quoted_cell(layout), lambda c: c[0].replace(b"\n", b"\0"), block)
            breaks = np.frombuffer(re.sub(rb"[^\0\n]+", b"", marked), np.uint8)
            ends = np.flatnonzero(breaks)
            if len(ends) == n_rows:
                return np.concatenate([[0], ends[:-1] + 1]).astype(np.uint32)
    return np.arange(n_rows, dtype=np.uint32)


def _refuse_open_quote(block: bytes, layout: Layout, place: Callable[[int], str]) -> None:
    """A quote that is never closed would swallow the rows after it."""
    edge = re.escape(layout.delimiter.encode())
    closed = rb"%s(?=[\s%s])" % (_quoted_cell(layout), edge)
    for found in re.finditer(rb'%s|(?<![^\n%s])(")' % (closed, edge), block):
        if found[1] and layout.quoted:
            where = place(block.count(b"\n", 0, found.start()))
            raise InputError(f"{where}: a quotation mark opens a cell and does not close it.")


def _unescaped(column: Any) -> Any:
    if not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({FORMULA_START})", r"\1")
