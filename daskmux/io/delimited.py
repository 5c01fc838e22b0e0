"""The rows of delimited text. pyarrow parses tables; the csv module takes short or ragged text.

Neither library knows comments or padded cells, so text that has them is tidied first.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.raw_tables import RawTable, Sheet, compact, is_empty
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import counted
from daskmux.network.threads import in_threads

FORMULA_START = r"'*[=+\-@\t\r]"
"""A spreadsheet runs such a cell, unless it has one more apostrophe in front."""
BLOCK_BYTES = 2**21
_UNTIDY_CELL = r'^[\s"#%]|\s$|[\r\n\x00\x{feff}]|\\.*"'


class Dialect(NamedTuple):
    delimiter: str
    """A space stands for any run of spaces and tabs."""
    width: int
    skip: int = 0
    """Lines before the first row."""
    header: Sequence[str] = ()
    quoted: bool = True
    numeric: bool = False
    """The first cell of a row is a number, so a line that starts with # is a comment."""


class Row(NamedTuple):
    line: int
    cells: list[str]


def split_rows(content: str, delimiter: str, where: object, comments: bool = False) -> list[Row]:
    """The rows that are not blank. Published files hold lone quotes, which are just letters."""
    tidy = _tidied(content, delimiter, lambda found: comments, lambda found: None)
    return list(_rows(io.StringIO(tidy, newline=""), Dialect(delimiter, 0), where))


def text_sheet(source: Source, dialect: Dialect, request: Request) -> Sheet:
    def batches(keep: Sequence[int] | None) -> Iterator[RawTable]:
        header = dialect.header if keep is None else [dialect.header[k] for k in keep]
        done, tidy = 0, ""

        def locate(row: int) -> str:
            with text.open_text(source, request) as stream:
                rows = _rows(io.StringIO(tidy, newline="") if tidy else stream, dialect, source)
                return f"line {next(islice(rows, row, None)).line}"

        def table(columns: Sequence[Any]) -> RawTable:
            nonlocal done
            rows = range(done, done := done + len(columns[0]))
            limits.within(done, limits.ROWS, "rows", source.where)
            return RawTable(source.where, header, columns, rows, locate, dialect.delimiter)

        encoding = text.encoding_of(source, request)
        with suppress(pa.ArrowInvalid, UnicodeError), source.open(limits.STREAMED_BYTES) as stream:
            yield from map(table, _parsed(stream, encoding, dialect, keep, tidy=False))
            return
        tidy = _tidy_table(source, dialect, request)
        try:
            parts = list(_parsed(pa.BufferReader(tidy.encode()), "utf8", dialect, keep, tidy=True))
        except pa.ArrowInvalid:
            parts = []
            _refuse_bad_row(tidy, dialect, source)
        given = done
        for columns in parts:
            yield table([column[given:] for column in columns])
            given = max(given - len(columns[0]), 0)

    return Sheet(source.where, dialect.header, batches)


def _parsed(
    stream: IO[bytes], encoding: str, dialect: Dialect, keep: Sequence[int] | None, tidy: bool
) -> Iterator[list[Any]]:
    """The columns, a batch of rows at a time. Raises ArrowInvalid if the text needs tidying."""
    names = [str(position) for position in range(dialect.width)]

    def finished(batch: Any) -> list[Any]:
        table = RawTable("", (), pa.table(batch).columns, range(len(batch))).without_blank_rows()
        return [compact(cleaned(column)) for column in table.columns]

    def cleaned(column: Any) -> Any:
        if not tidy and dialect.delimiter == " " and is_empty(column).any():
            raise pa.ArrowInvalid("Two spaces stand in a row.")
        if _has_only_plain_letters(column):
            return column
        if keep is not None:  # The databases' files are too large to be tidied for a stray space.
            column = pc.ascii_trim_whitespace(column)
        cells = column.unique()
        untidy = _UNTIDY_CELL + r"|\t" * (dialect.delimiter == " ")
        if not tidy and pc.any(pc.match_substring_regex(cells, untidy)).as_py():
            raise pa.ArrowInvalid("A cell may be padded, a comment or wrongly quoted.")
        if pc.any(pc.starts_with(cells, "'")).as_py():
            return pc.replace_substring_regex(column, f"^'({FORMULA_START})", r"\1")
        return column

    reader = arrow_csv.open_csv(
        stream,
        arrow_csv.ReadOptions(
            column_names=names, skip_rows=dialect.skip, encoding=encoding, block_size=BLOCK_BYTES
        ),
        arrow_csv.ParseOptions(
            delimiter=dialect.delimiter, quote_char=dialect.quoted and '"', newlines_in_values=tidy
        ),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            include_columns=names if keep is None else [names[k] for k in keep],
        ),
    )
    return in_threads(finished, reader)


def _has_only_plain_letters(column: Any) -> bool:
    """No space, quote, #, % or byte order mark is in any cell. The bytes tell that at a glance."""
    buffers = [np.frombuffer(chunk.buffers()[2], np.uint8) for chunk in column.chunks]
    return all(b.min(initial=255) > ord("'") and b.max(initial=0) < 0xEF for b in buffers)


def _tidy_table(source: Source, dialect: Dialect, request: Request) -> str:
    content = text.whole_text(source, request, "bytes, if it has comments, padding or a bad row")
    stream = io.StringIO(content, newline="")
    content = "\n" * len(list(islice(stream, dialect.skip))) + stream.read()
    rule, comments = request.option("comments"), []

    def place(found: re.Match[str]) -> str:
        return f"{source}, line {len(text.lines_of(content[: found.start()]))}"

    def is_comment(found: re.Match[str]) -> bool:
        line = found[0].strip()
        commented_out = dialect.numeric and not re.match(r"#[A-Z/0]+[!?A]", line)  # as in #REF!
        if rule is None and not commented_out and line[1:2] not in " #%":
            cells = split_rows(line, dialect.delimiter, source)[0].cells
            if len(cells) == dialect.width:
                raise InputError(
                    f"{place(found)}: {line[:60]!r} may be a comment, or a row whose first label "
                    f"starts with {line[0]}. Say which with comments=True or comments=False "
                    "(--comments or --no-comments)."
                )
        comments.append(rule is not False)
        return comments[-1]

    def refuse_lone_quote(found: re.Match[str]) -> None:
        raise InputError(
            f"{place(found)}: a quotation mark opens a cell and does not close it. One within a "
            "cell must be doubled, as R does with qmethod='double'."
        )

    tidy = _tidied(content, dialect.delimiter, is_comment, refuse_lone_quote, dialect.quoted)
    if any(comments):
        request.note(f"Skipped {counted(len(comments), 'comment line')} in {source.file_name}.")
    return tidy + "\n"


def _tidied(
    content: str,
    delimiter: str,
    is_comment: Callable[[re.Match[str]], bool],
    on_lone_quote: Callable[[re.Match[str]], None],
    quoted: bool = True,
) -> str:
    """Blank out comments and empty rows, and take the spaces around cells away. Lines stay put."""
    pad = "[ ]" if delimiter == "\t" else "[ \t]"
    ends = " \t\r\n" if delimiter == " " else f"{delimiter}\r\n"
    cell = rf'(?<![^{ends}]){pad}*+(?:("(?:[^"]++|"")*+")(?={pad}*(?![^{ends}]))|("[^{ends}]*))'
    cell = cell if quoted else "(?!)()()"
    in_quotes = []

    def set_aside(found: re.Match[str]) -> str:
        if found[2]:
            on_lone_quote(found)
        in_quotes.append(found[1] or '"{}"'.format(found[2].rstrip().replace('"', '""')))
        return "\0"

    def replaced(found: re.Match[str]) -> str:
        if found[1] or found[2]:
            return set_aside(found)
        return "" if is_comment(found) else re.sub(cell, set_aside, found[0])

    # This search is slow, so it ends with the last line that can hold a quote or a comment.
    end = content.find("\n", max(map(content.rfind, '"#%')) + 1) + 1 or len(content)
    pattern = rf"{cell}|(?<![^\r\n])[ \t]*+[#%][^\r\n]*"
    content = re.sub(pattern, replaced, content[:end]) + content[end:]
    bare = "\n".join(text.lines_of(content))
    edge = "\n" if delimiter == " " else f"{delimiter}\n"
    bare = re.sub(rf"{pad}(?:(?<![^{edge}].){pad}*|(?<!{pad}.){pad}*+(?![^{edge}]))", "", bare)
    if delimiter == " ":
        bare = re.sub(r"\t[ \t]*| [ \t]+", " ", bare)
    bare = re.sub(rf"\n[{delimiter}]+(?![^\n])", "\n", f"\n{bare}")[1:]
    return "".join(map(str.__add__, bare.split("\0"), [*in_quotes, ""], strict=False))


def _rows(lines: Iterable[str], dialect: Dialect, where: object) -> Iterator[Row]:
    quoting: Any = csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE
    reader = csv.reader(
        islice(lines, dialect.skip, None), delimiter=dialect.delimiter, quoting=quoting
    )
    line = dialect.skip + 1
    try:
        for cells in reader:
            if any(cells):
                yield Row(line, cells)
            line = dialect.skip + reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{where}, line {line} cannot be parsed: {error}.") from None


def _refuse_bad_row(tidy: str, dialect: Dialect, source: Source) -> None:
    """pyarrow does not say in which line it failed. It also fails on a table without rows."""
    line = 0
    for line, cells in _rows(io.StringIO(tidy, newline=""), dialect, source):
        if len(cells) != dialect.width:
            raise InputError(
                f"{source}, line {line}: {dialect.delimiter.join(cells)[:60]!r} has "
                f"{counted(len(cells), 'field')}, where {dialect.width} are expected."
            )
    if line:
        raise InputError(f"{source} cannot be parsed as a table.")
