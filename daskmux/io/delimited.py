"""The rows of a delimited text file, parsed block by block by pyarrow."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import Lines, Sheet, Table, compact, is_empty, is_text, letters_at, shifted
from daskmux.network.labels import counted
from daskmux.network.threads import in_threads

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
    whole: Sequence[int] = ()
    """The columns that hold whole numbers in the first rows."""


def text_sheet(source: Source, layout: Layout, request: Request) -> Sheet:
    return Sheet(source.where, layout.header, lambda keep: _batches(source, layout, request, keep))


class _BadLine(Exception):
    """Holds the number of lines before it in its block, and what is wrong with it."""


def _batches(
    source: Source, layout: Layout, request: Request, keep: Sequence[int] | None
) -> Iterator[Table]:
    """Yield the rows without comments and blank rows. `keep` picks columns."""
    header = layout.header if keep is None else [layout.header[k] for k in keep]
    rule = request.option("comments")

    def parsed(block: bytes) -> tuple[list[Any], Lines, int, int]:
        block, comments = _blank_comments(block, layout, rule)
        columns = _parse(block, layout, keep)
        lines = _line_numbers(block, len(columns[0]), layout)
        n_lines = len(lines) if isinstance(lines, range) else text.count(block, b"\n")
        if b"'" in block:
            columns = [_unescaped(column) for column in columns]
        table = Table("", (), columns, lines).without_blank_rows()
        return list(map(compact, table.columns)), table.lines, n_lines, comments

    line, comments = layout.skip + 1, 0
    try:
        for columns, lines, n_lines, count in in_threads(parsed, _body(source, layout.skip)):
            yield Table(source.where, header, columns, shifted(lines, line), layout.delimiter)
            line, comments = line + n_lines, comments + count
            limits.within(line, limits.ROWS, "rows", source.where)
    except _BadLine as bad:
        raise InputError(f"{source}, line {line + bad.args[0]}: {bad.args[1]}") from None
    if comments:
        request.note(f"Skipped {counted(comments, 'comment line')} in {source.file_name}.")


def _body(source: Source, skip: int) -> Iterator[bytes]:
    for block in text.blocks(source, limits.STREAMED_BYTES):
        if skip:
            *skipped, block = block.split(b"\n", skip)
            skip -= len(skipped)
        yield block


def _parse(block: bytes, layout: Layout, keep: Sequence[int] | None) -> list[Any]:
    """Most blocks parse as they are; only one with stray spaces pays for being tidied."""
    spaced = layout.delimiter == " "
    if not (spaced and b"\t" in block):
        try:
            whole = layout.whole if layout.whole and _has_plain_numbers(block, layout) else ()
            columns = _columns(block, layout, keep, lambda row: "error", whole)
            padded = b" " in block or (layout.delimiter != "\t" and b"\t" in block)
            if not (padded and any(_is_untidy(column, spaced) for column in columns)):
                return columns
        except pa.ArrowInvalid:
            pass
    bad_rows: list[Any] = []

    def refuse(row: Any) -> str:
        bad_rows.append(row)
        return "error"

    block = _tidied(block, layout)
    try:
        return _columns(block, layout, keep, refuse)
    except pa.ArrowInvalid:
        _refuse_open_quote(block, layout)
        if not bad_rows:
            raise _BadLine(0, "the rows from here on cannot be parsed.") from None
    row = bad_rows[0]
    found = f"{row.text[:60]!r} has {counted(row.actual_columns, 'field')}"
    lines_before = int(_row_starts(block, layout)[: row.number][-1])
    raise _BadLine(lines_before, f"{found}, where {layout.width} are expected.")


def _columns(
    block: bytes,
    layout: Layout,
    keep: Sequence[int] | None,
    on_bad_row: Callable[[Any], str],
    whole: Sequence[int] = (),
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
            column_types={
                name: pa.int32() if int(name) in whole else pa.string() for name in wanted
            },
            null_values=[],
            include_columns=wanted,
            check_utf8=False,
        ),
    )
    return list((table if block else table.slice(0, 0)).columns)


def _has_plain_numbers(block: bytes, layout: Layout) -> bool:
    """Whether no cell could be a number in a spelling of its own, such as 007, 0x7 or -0."""
    spaces = {b" ", b"\t"} - {layout.delimiter.encode()}
    if any(mark in block for mark in (b'"', b"-", b"+", *spaces)) or re.match(rb"0\w", block):
        return False
    letters = np.frombuffer(block, np.uint8)
    before, first, second = letters[:-2], letters[1:-1], letters[2:]
    starts = (before == ord(layout.delimiter)) | (before < ord(" "))
    zeros = np.flatnonzero(starts & (first == ord("0")))
    return not re.search(rb"\w", second[zeros].tobytes())


def _is_untidy(column: Any, spaced: bool) -> bool:
    if not is_text(column):
        return False
    if spaced:
        return bool(is_empty(column).any())
    ends = np.concatenate([letters_at(column, end) for end in (0, -1)])
    return bool(((ends == ord(" ")) | (ends == ord("\t"))).any())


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


def _blank_comments(block: bytes, layout: Layout, rule: bool | None) -> tuple[bytes, int]:
    count = 0
    if rule is False or b"#" not in block or not re.search(rb"\n[ \t]*#", b"\n" + block):
        return block, count

    def blank(found: re.Match[bytes]) -> bytes:
        nonlocal count
        if (line := found[1]) is None:
            return found[0]
        cells = re.sub(_quoted_cell(layout), b"x", line).split(
            layout.delimiter.strip().encode() or None
        )
        commented_out = layout.numeric and not re.match(rb"#[A-Z/0]+[!?A]", line)  # as in #REF!
        prose = commented_out or line[1:2] in b" #" or len(cells) != layout.width
        if rule is None and not prose:
            raise _BadLine(
                block.count(b"\n", 0, found.start()),
                f"{line.decode().strip()[:60]!r} may be a comment, or a row whose first label "
                "starts with #. Say which with comments=True or comments=False (--comments or "
                "--no-comments).",
            )
        count += 1
        return b""

    return re.sub(rb"(?m)^[ \t]*(#.*)|%s" % _quoted_cell(layout), blank, block), count


def _line_numbers(block: bytes, n_rows: int, layout: Layout) -> Lines:
    """The lines before each row. They outnumber the rows where a cell holds a line break."""
    if layout.quoted and b'"' in block:
        last_line = block[block.rfind(b"\n", 0, -1) + 1 :]
        if n_rows < text.count(block, b"\n") or last_line.count(b'"') % 2:
            _refuse_open_quote(block, layout)
            if len(starts := _row_starts(block, layout)) == n_rows:
                return starts
    return range(n_rows)


def _row_starts(block: bytes, layout: Layout) -> NDArray[np.uint32]:
    marked = re.sub(_quoted_cell(layout), lambda cell: cell[0].replace(b"\n", b"\0"), block)
    ends = np.flatnonzero(np.frombuffer(re.sub(rb"[^\0\n]+", b"", marked), np.uint8))
    return np.concatenate([[0], ends[:-1] + 1]).astype(np.uint32)


def _refuse_open_quote(block: bytes, layout: Layout) -> None:
    """A quote that is never closed would swallow the rows after it."""
    edge = re.escape(layout.delimiter.encode())
    closed = rb"%s(?=[\s%s])" % (_quoted_cell(layout), edge)
    for found in re.finditer(rb'%s|(?<![^\n%s])(")' % (closed, edge), block):
        if found[1] and layout.quoted:
            lines_before = block.count(b"\n", 0, found.start())
            raise _BadLine(lines_before, "a quotation mark opens a cell and does not close it.")


def _unescaped(column: Any) -> Any:
    if not is_text(column) or not pc.any(pc.starts_with(column, "'")).as_py():
        return column
    return pc.replace_substring_regex(column, f"^'({FORMULA_START})", r"\1")
