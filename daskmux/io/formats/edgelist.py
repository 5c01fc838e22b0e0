"""NetworkX's edge list: `source target {'weight': 2}` on each line."""

import ast
import re
from functools import cache
from typing import Any

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges
from daskmux.io.format import Format
from daskmux.io.graphs import attribute_edges
from daskmux.io.raw_tables import RawTable
from daskmux.io.request import Request
from daskmux.io.sources import Source

_LINE = re.compile(r"\s*([^\s,;]+)[\s,;]+([^\s,;]+)[\s,;]+(\{.*\})\s*")
_LINE_WITH_MARK = re.compile(r"(.+?)([\t,;])(.+?)\2(\{.*\})\s*")


def _lines(content: str) -> list[tuple[int, str]]:
    numbered = enumerate(text.lines_of(content), 1)
    return [(number, line) for number, line in numbered if line.strip()[:1] not in "#"]


def _recognises(source: Source, request: Request) -> bool:
    lines = _lines(text.head(source, request))
    return bool(lines and re.search(r"[^\s{][\s,;]+\{('.*)?\}\s*$", lines[0][1]))


def _read(source: Source, request: Request) -> Edges:
    @cache
    def attributes(cell: str) -> dict[Any, Any]:
        return dict(ast.literal_eval(re.sub(r"np\.\w+\(([^()]*)\)", r"\1", cell)))

    rows, data = [], []
    for number, line in _lines(text.whole_text(source, request)):
        try:
            found = _LINE.fullmatch(line) or _LINE_WITH_MARK.fullmatch(line)
            cells = found.groups() if found else ()
            data.append(attributes(cells[-1]))
        except IndexError, ValueError, TypeError, SyntaxError, RecursionError, MemoryError:
            raise InputError(
                f"{source}, line {number}: two nodes and a dictionary of attributes are expected."
            ) from None
        rows.append((number, cells[0], cells[-2]))
    ends = RawTable.of_lines(source.where, ("source", "target"), rows)
    return attribute_edges(ends, data, request, source.stem)


FORMAT = Format("edgelist", _read, recognises=_recognises)
