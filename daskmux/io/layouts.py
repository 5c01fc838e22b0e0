"""How a text table is laid out: its delimiter, and where its header and its rows begin."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from daskmux.errors import InputError
from daskmux.io.delimited import Layout
from daskmux.io.headers import ROLES, header_position, is_number, names_columns, role_of
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import counted

_DELIMITERS = "\t;,| "


class Row(NamedTuple):
    start: int
    """The lines before it."""
    end: int
    cells: list[str]


def split_rows(lines: Sequence[str], delimiter: str, where: object) -> list[Row]:
    """The cells of each row that is not blank. For a file's first lines, and for small files."""
    if delimiter == " " and any("\t" in line for line in lines):
        lines = [re.sub(r'("[^"]*")|\t', lambda found: found[1] or " ", line) for line in lines]
    reader = csv.reader(_trimmed(lines, delimiter), delimiter=delimiter, skipinitialspace=True)
    rows, start = [], 0
    try:
        for cells in reader:
            if any(cells):
                rows.append(Row(start, reader.line_num, cells))
            start = reader.line_num
    except csv.Error as error:
        reason = str(error).partition(" - ")[0]
        raise InputError(f"{where}, line {start + 1} cannot be parsed: {reason}.") from None
    return rows


def _trimmed(lines: Sequence[str], delimiter: str) -> Sequence[str]:
    """Drop the spaces that follow a cell; the csv module drops only those before one."""
    whole = "".join(lines)
    ends = r"\r?\n" if delimiter == " " else rf"\r?\n|{re.escape(delimiter)}"
    if not re.search(f" (?:{ends})", whole):
        return lines
    whole = re.sub(rf'("[^"]*")|(?<! ) ++(?={ends})', lambda found: found[1] or "", whole)
    return re.findall(r".*\n", whole)


def find_layout(source: Source, head: Sequence[str], request: Request) -> Layout | None:
    """Choose the delimiter that gives a header, or else the evenest rows. None for no rows."""
    comments = request.option("comments") is not False
    lines = [
        "\n" if comments and line.lstrip().startswith("#") else re.sub(r"\r(?!\n)", "", line)
        for line in head[:200]
    ]
    if not "".join(lines).strip():
        tags = [line for line in head if re.match(r"\s*#[^\s#]", line)]
        if len(tags) < 2 or request.option("comments"):
            return None
        lines = list(head)
    marks = [mark for mark in _DELIMITERS if mark == " " or any(mark in line for line in lines)]
    splits = {mark: split_rows(lines, mark, source) for mark in marks}
    delimiter = max(splits, key=lambda mark: _merit(splits[mark], mark, request))
    if not (rows := splits[delimiter]):
        return None
    width = _usual_width(rows)
    if width < 2 or 2 * sum(len(row.cells) == width for row in rows) < len(rows) - 6:
        raise InputError(
            f"{source} is not a network in a format that daskmux reads: line {rows[0].start + 1} "
            f"is {head[rows[0].start].strip()[:60]!r}, where a row such as "
            "'layer source target' is expected."
        )
    header, skip = _header(rows, width, request)
    if titles := [row for row in rows if row.end <= skip and row.cells != header]:
        request.note(
            f"Skipped {counted(len(titles), 'line')} above the table in {source.file_name}, "
            f"starting with {head[titles[0].start].strip()[:60]!r}."
        )
    body = [row for row in rows if row.start >= skip]
    if not header:
        header, skip = _commented_header(head, body[0], delimiter, width, request) or ([], skip)
    header = _fitted(header, body) if header and body else header
    numeric = all(is_number(row.cells[0]) for row in body) and bool(body)
    columns = zip(*(row.cells for row in body), strict=False)
    whole = [
        k for k, cells in enumerate(columns) if all(c.isdigit() and len(c) < 10 for c in cells)
    ]
    return Layout(delimiter, len(header) or width, skip, header, numeric=numeric, whole=whole)


def _usual_width(rows: Sequence[Row]) -> int:
    widths = Counter(len(row.cells) for row in rows)
    return max(widths, key=lambda width: (widths[width], width), default=0)


def _merit(rows: Sequence[Row], delimiter: str, request: Request) -> tuple[float, ...]:
    width = _usual_width(rows)
    if width < 2:
        return (0,)
    even = [row.cells for row in rows if len(row.cells) == width]
    if delimiter == "," and all(re.fullmatch(r"[^,]*\S\s\d+,\d+", ",".join(c)) for c in even):
        return (0,)  # These commas are decimal marks.
    header = header_position([row.cells for row in rows], width, request)
    named = 0 if header is None else sum(bool(role_of(cell)) for cell in rows[header].cells) + 1
    if header is not None and delimiter == " ":
        # A title's words are no header, and nor is a header that was split at the wrong mark.
        cells = rows[header].cells
        named *= abs(len(cells) - width) <= 1 and not re.search("[,;|]", "".join(cells))
    numeric = all(is_number(cell) or not cell for cell in even[-1])
    return 1, named, len(even) / len(rows), numeric


def _header(rows: Sequence[Row], width: int, request: Request) -> tuple[list[str], int]:
    """The header, if there is one, and the number of lines before the first row."""
    position = header_position([row.cells for row in rows], width, request)
    if position is not None:
        return rows[position].cells, rows[position].end
    if request.option("columns"):
        return [], 0
    first = next(k for k, row in enumerate(rows) if len(row.cells) == width)
    top, rest = rows[first].cells, [row.cells for row in rows[first + 1 :]]
    numeric = [k for k in range(width) if all(is_number(c[k]) for c in rest if len(c) == width)]
    in_words = not any(is_number(cell) for cell in top)
    named = any(isinstance(request.options.get(role), str) for role in ROLES)
    if named or (rest and numeric and in_words and all(top)):
        return top, rows[first].end
    # Above rows of numbers, a line that starts with a word is a title and no cut-off row.
    titles = 0
    while 0 in numeric and titles < len(rows) - 1 and _is_title(rows[titles].cells, width):
        titles += 1
    return [], rows[titles - 1].end if titles else 0


def _is_title(cells: Sequence[str], width: int) -> bool:
    return bool(cells[0]) and not is_number(cells[0]) and sum(map(bool, cells)) != width


def _commented_header(
    head: Sequence[str], first: Row, delimiter: str, width: int, request: Request
) -> tuple[list[str], int] | None:
    for position in reversed(range(first.start)):
        for row in split_rows([head[position].lstrip("#% \t")], delimiter, "The header"):
            prose = delimiter == " " and not all(map(role_of, row.cells))
            if len(row.cells) == width and names_columns(row.cells, request) and not prose:
                return row.cells, position + 1
    return None


def _fitted(header: list[str], body: Sequence[Row]) -> list[str]:
    """Allow for a delimiter that ends each line, and for R's unnamed column of row numbers."""
    spare = _usual_width(body) - len(header)
    if spare < 0 and not any(header[spare:]):
        return header[:spare]
    if spare > 0 and not any(any(row.cells[len(header) :]) for row in body):
        return header + [""] * spare
    if spare == 1 and [row.cells[0] for row in body] == [str(k + 1) for k in range(len(body))]:
        return ["", *header]
    return header
