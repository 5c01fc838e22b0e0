"""How a text table is laid out: its delimiter, and where its header and its rows begin."""

import re
from collections import Counter
from collections.abc import Sequence

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.delimited import Dialect, Row, split_rows, text_sheet
from daskmux.io.headers import find_header, is_number, named_header, names_columns, role_of
from daskmux.io.raw_tables import RawTable, Sheet
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import counted

_DELIMITERS = "\t;,| "
_PLAIN_COMMENT = re.compile(r"\s*[#%](?![^\s#%])")


def file_sheet(source: Source, request: Request, headed: bool = False) -> Sheet:
    """A text file's table. If it is `headed`, its first full row is its header."""
    if dialect := _find_dialect(source, request, headed):
        return text_sheet(source, dialect, request)
    return Sheet.of(RawTable(source.where, (), (), range(0)))


def _find_dialect(source: Source, request: Request, headed: bool) -> Dialect | None:
    lines = text.lines_of(text.head(source, request))[:1000]
    delimiter, rows = _best_split(lines, source, request)
    if not rows:
        return None
    width = _usual_width(rows)
    uneven = 2 * sum(len(row.cells) == width for row in rows) < len(rows) - 6
    if uneven or (width < 2 and not headed):
        raise InputError(
            f"{source} is not a network in a format that daskmux reads: line {rows[0].line} is "
            f"{lines[rows[0].line - 1].strip()[:60]!r}, where a row such as "
            "'layer source target' is expected."
        )
    header, start = find_header([row.cells for row in rows], width, request, headed)
    if titles := rows[: start - bool(header)]:
        request.note(
            f"Skipped {counted(len(titles), 'line')} above the table in {source.file_name}, "
            f"starting with {lines[titles[0].line - 1].strip()[:60]!r}."
        )
    body, skip = rows[start:], 0
    if start:
        last = rows[start - 1]
        skip = last.line + len(text.lines_of("".join(last.cells))) - 1
    if not header:
        above = lines[: body[0].line - 1]
        header, skip = _commented_header(above, delimiter, width, request) or (header, skip)
    has_comments = request.option("comments", True)
    while has_comments and skip < len(lines) and _PLAIN_COMMENT.match(lines[skip]):
        skip += 1
    if comments := sum(bool(_PLAIN_COMMENT.match(line)) for line in lines[:skip]):
        request.note(f"Skipped {counted(comments, 'comment line')} atop {source.file_name}.")
    if header and body:
        header = _fitted(header, body, quoted=lines[skip - 1].startswith('"'))
    numeric = bool(body) and all(is_number(row.cells[0]) for row in body)
    return Dialect(delimiter, len(header) or width, skip, header, numeric=numeric)


def _best_split(lines: list[str], source: Source, request: Request) -> tuple[str, list[Row]]:
    """The delimiter that gives a header, or else the evenest rows."""
    filled = [k for k, line in enumerate(lines) if line.strip()[:1] not in "#%"]
    # If every line starts with a tag such as #a, they are hardly all comments.
    tags = not filled and sum(bool(re.match(r"\s*#[^\s#]", line)) for line in lines) > 1
    comments = request.option("comments", not tags)
    sample = "\n".join(lines[: filled[0] + 200 if filled else None])
    marks = [mark for mark in _DELIMITERS if mark in sample] or [" "]
    splits = {mark: split_rows(sample, mark, source, comments) for mark in [*marks, " "]}
    return max(splits.items(), key=lambda split: _merit(split[0], split[1], request))


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _merit(delimiter: str, rows: Sequence[Row], request: Request) -> tuple[float, ...]:
    width = _usual_width(rows)
    even = [row.cells for row in rows if len(row.cells) == width]
    decimal_commas = all(re.fullmatch(r"[^,]*\S\s\d+,\d+", ",".join(cells)) for cells in even)
    if width < 2 or (delimiter == "," and decimal_commas):
        return (0,)
    named = 0
    if (position := named_header([row.cells for row in rows], width, request)) is not None:
        cells = rows[position].cells
        # A title's words are no header, and nor is a header that was split at the wrong mark.
        is_title = abs(len(cells) - width) > 1 or re.search("[,;|]", "".join(cells))
        if delimiter != " " or not is_title:
            named = 1 + sum(bool(role_of(cell)) for cell in cells)
    return 1, named, len(even) / len(rows), all(is_number(cell) or not cell for cell in even[-1])


def _commented_header(
    above: Sequence[str], delimiter: str, width: int, request: Request
) -> tuple[list[str], int] | None:
    for position in reversed(range(len(above))):
        for _, cells in split_rows(above[position].lstrip("#% \t"), delimiter, "The header"):
            prose = delimiter == " " and not all(map(role_of, cells))
            if len(cells) == width and names_columns(cells, request) and not prose:
                return cells, position + 1
    return None


def _fitted(header: list[str], body: Sequence[Row], quoted: bool) -> list[str]:
    """Allow for a delimiter that ends each line, and for R's unnamed column of row names."""
    spare = _usual_width(body) - len(header)
    if spare < 0 and not any(header[spare:]):
        return header[:spare]
    if spare > 0 and not any(any(row.cells[len(header) :]) for row in body):
        return header + [""] * spare
    first = [row.cells[0] for row in body]
    counted_up = first == [str(k + 1) for k in range(len(body))]
    if spare == 1 and (counted_up or (quoted and len(set(first)) == len(first))):
        return ["", *header]
    return header
