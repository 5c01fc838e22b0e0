"""Infomap's multilayer .net files: *Vertices, then *Multilayer, or *Intra and *Inter."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.assembly import Edges, Names, assemble, within_layers
from daskmux.io.ragged import Cells, Lines
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import Table, flags, numbers
from daskmux.network import Multiplex

# Where each section has its layer, source, target, the target's layer, and weight. -1 is nowhere.
_SECTIONS = {
    "*multilayer": (0, 1, 3, 2, 4),
    "*multiplex": (0, 1, 3, 2, 4),
    "*intra": (0, 1, 2, 0, 3),
    "*inter": (0, 1, 1, 2, 3),
    **dict.fromkeys(("*links", "*edges", "*arcs"), (-1, 0, 1, -1, 2)),
}


def is_infomap(head: Sequence[str]) -> bool:
    return any(re.match(r"(?i)\s*\*(vertices|multilayer|multiplex|intra)\b", line) for line in head)


def read_infomap(source: Source, request: Request) -> Multiplex:
    request.format = "infomap"
    lines = Lines.of(source)
    lines = lines.filter(~lines.starting("#", "%"))
    starts = np.flatnonzero(lines.starting("*")).tolist()
    if starts[:1] != [0]:
        raise InputError(f"{source} does not begin with a section such as *Vertices.")
    names: dict[str, str] = {}
    tables, declared = [_links(lines[:0].split(" "), "*intra", request)], 0
    for start, stop in zip(starts, [*starts[1:], len(lines)], strict=True):
        title, cells = lines.texts[start].as_py().lower(), lines[start + 1 : stop].split(" ")
        if vertices := re.fullmatch(r"\*vertices\s*([0-9]{0,30})", title):
            declared = int(vertices[1] or 0)
            ids, labels = (cells.column(position).to_pylist() for position in (0, 1))
            wanted = request.option("labels", True)
            names |= cells.by_id(
                ids, [(wanted and label) or id_ for id_, label in zip(ids, labels, strict=True)]
            )
        elif title.split()[0] in _SECTIONS and ":" not in title:
            tables.append(_links(cells, title.split()[0], request))
        else:
            raise InputError(
                f"{source}, line {lines.numbers[start]}: daskmux reads no {title[:40]!r}."
            )
    table = Table.joined(tables)
    layer, source_ids, target_ids, other_layer, _ = table.columns
    crossing = flags(pc.not_equal(layer, other_layer))
    table = table.filter(within_layers(crossing, table.place, request))
    if not names:
        limits.within(declared, limits.DECLARED_NODES, "nodes", source.where)
        first = int(all(pc.index(ids, "0").as_py() < 0 for ids in (source_ids, target_ids)))
        names = {str(id_): str(id_) for id_ in range(first, first + declared)}
    weight = None if request.option("weight") is False else numbers(table, 4, request)
    edges = Edges(table.columns[0], table.columns[1], table.columns[2], weight, table.place)
    return assemble(edges, request, Names(names, "*Vertices") if names else None)


def _links(cells: Cells, section: str, request: Request) -> Table:
    *labels, weight = _SECTIONS[section]
    cells.refuse(
        (cells.widths < weight) | (cells.widths > weight + 1),
        f"a link under {section} has {weight} fields, and may have a weight",
    )
    columns = [cells.column(position, request.name) for position in labels]
    return cells.table(*columns, cells.column(weight, "1"))
