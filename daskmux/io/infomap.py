"""Infomap's multilayer .net files: *Vertices, then *Multilayer, or *Intra and *Inter."""

import re
from collections.abc import Sequence

import numpy as np

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.assembly import Edges, Names, assemble, within_layers
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import numbers, table_of
from daskmux.network import Multiplex

_FIELDS = {
    "*multilayer": "layer node layer node",
    "*multiplex": "layer node layer node",
    "*intra": "layer node node",
    "*inter": "layer node layer",
    "*links": "node node",
    "*edges": "node node",
    "*arcs": "node node",
}


def is_infomap(head: Sequence[str]) -> bool:
    return any(re.match(r"(?i)\s*\*(vertices|multilayer|multiplex|intra)\b", line) for line in head)


def read_infomap(source: Source, request: Request) -> Multiplex:
    request.format = "infomap"
    section, declared = "", 0
    names: dict[str, str] = {}
    rows, lines, crossing = [], [], []
    for number, line in text.lines(source):
        cells = text.cells_of(line, " ")
        if not cells or cells[0].startswith(("#", "%")):
            continue
        if cells[0].startswith("*"):
            section = cells[0].lower()
            if section == "*vertices" and re.fullmatch(r"[0-9]{1,30}", "".join(cells[1:2])):
                declared = int(cells[1])
            elif section != "*vertices" and (section not in _FIELDS or ":" in line):
                raise InputError(
                    f"{source}, line {number}: daskmux reads no {line.strip()[:40]!r}."
                )
        elif section == "*vertices":
            if names.setdefault(cells[0], name := cells[:2][-1]) != name:
                raise InputError(f"{source}, line {number}: the id {cells[0]!r} has two names.")
        else:
            row, crosses = _link(cells, section, source, number, request)
            rows.append(row)
            lines.append(number)
            crossing.append(crosses)
    table = table_of(source.where, rows, lines, 4)
    table = table.filter(within_layers(np.array(crossing, bool), table.place, request))
    if not names:
        limits.within(declared, limits.DECLARED_NODES, "nodes", source.where)
        first = 0 if any("0" in row[1:3] for row in rows) else 1
        names = {str(id_): str(id_) for id_ in range(first, first + declared)}
    elif not request.option("labels", True):
        names = {id_: id_ for id_ in names}
    layer, source_ids, target_ids = table.columns[:3]
    edges = Edges(layer, source_ids, target_ids, numbers(table, 3, request), table.place)
    return assemble(edges, request, Names(names, "*Vertices") if names else None)


def _link(
    cells: list[str], section: str, source: Source, number: int, request: Request
) -> tuple[list[str], bool]:
    """A row of layer, source, target and weight, and whether the link leaves its layer."""
    fields = _FIELDS.get(section, "")
    width = fields.count(" ") + 1
    if not fields or len(cells) - width not in (0, 1):
        expected = f"'{fields} [weight]'" if fields else "a section such as *Vertices"
        raise InputError(f"{source}, line {number}: {expected} is expected.")
    weight = cells[width] if len(cells) > width and request.option("weight") is not False else "1"
    if width == 4:
        return [cells[0], cells[1], cells[3], weight], cells[0] != cells[2]
    if width == 3:
        return [*cells[:3], weight], section == "*inter"
    return [request.name, *cells[:2], weight], False
