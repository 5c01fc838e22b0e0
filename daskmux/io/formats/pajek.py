"""Pajek's .net files, and Infomap's, which add sections for layers."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.assembly import Edges, Names
from daskmux.io.format import Format
from daskmux.io.headers import is_number
from daskmux.io.label_files import by_id, direction, direction_between
from daskmux.io.numerals import numbers, typed_values
from daskmux.io.raw_tables import RawTable
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import counted

# Where a link of Infomap has its layer, source, target and the target's layer. The weight follows.
_LAYERED = {
    "multilayer": (0, 1, 3, 2),
    "multiplex": (0, 1, 3, 2),
    "intra": (0, 1, 2, 0),
    "inter": (0, 1, 1, 2),
}
_DIRECTED = {"arcs": True, "arcslist": True, "matrix": True, "edges": False, "edgeslist": False}
_TITLE = re.compile(r'\*(\w+)\s*(?::\s*(\d+)\s*(?:"(.*)")?)?(.*)')
_VERTEX = re.compile(r'(\S+)\s*(?:"(.*)"|(\S*))(.*)')
_PAJEK_VERTEX = re.compile(r'(\S+)\s+"([^"]*)"()(\s.*|)')
_LAYER_COMMENT = re.compile(r'(?m)^# layer (\d+) (\w+) (-?\d+|".*")\s*$')
"""daskmux writes a layer's direction and label in such a comment, since Infomap has neither."""

Line = tuple[int, str]
Link = tuple[int, str, str, str, str, str]
"""The line, layer, source, target, target's layer and weight."""


class Section(NamedTuple):
    line: int
    title: str
    relation: str | None
    name: str | None
    rest: str
    lines: list[Line]


def read_net(source: Source, request: Request) -> Edges:
    content = text.whole_text(source, request)
    sections = _sections(content, source)
    layered = any(section.title in _LAYERED for section in sections)
    request.format = "infomap" if layered and request.format == "pajek" else request.format
    if layered:
        links = [link for section in sections for link in _layered_links(section, source)]
        layers = _commented_layers(content, source)
    else:
        links, layers = _relations(sections, source, request)
    table = RawTable.of_lines(source.where, ("layer", "source", "target", "layer", "weight"), links)
    layer, ends, other_ends, target_layer, _ = table.columns
    weight = None if request.option("weight") is False else numbers(table, 4, request)
    nodes = _vertices(sections, links, layered, source, request)
    return Edges(layer, ends, other_ends, weight, table.place, False, target_layer, nodes, layers)


def _sections(content: str, source: Source) -> list[Section]:
    sections: list[Section] = []
    for number, line in enumerate(map(str.strip, text.lines_of(content)), 1):
        if title := _TITLE.match(line):
            sections.append(Section(number, title[1].lower(), title[2], title[3], title[4], []))
            if sections[-1].title not in (*_LAYERED, *_DIRECTED, "links", "vertices", "network"):
                raise InputError(f"{source}, line {number}: daskmux reads no {line[:40]!r}.")
        elif line.strip(",;")[:1] not in "#%":
            if not sections or sections[-1].title == "network":
                raise InputError(
                    f"{source}, line {number}: a section such as *Vertices is expected."
                )
            sections[-1].lines.append((number, line))
    return [section for section in sections if section.title != "network"]


def _layered_links(section: Section, source: Source) -> Iterator[Link]:
    if section.title == "vertices":
        return
    if section.title not in _LAYERED:
        raise InputError(f"{source}, line {section.line}: the links of this section have no layer.")
    layer, start, end, other_layer = _LAYERED[section.title]
    width = max(end, other_layer) + 1
    for number, line in section.lines:
        cells = line.partition("#")[0].split()
        if not width <= len(cells) <= width + 1:
            raise InputError(
                f"{source}, line {number}: a link under *{section.title} has {width} fields, and "
                "may have a weight."
            )
        weight = "".join(cells[width:]) or "1"
        yield number, cells[layer], cells[start], cells[end], cells[other_layer], weight


def _commented_layers(content: str, source: Source) -> Names | None:
    if not (comments := _LAYER_COMMENT.findall(content)):
        return None
    try:
        labels = {id_: json.loads(label) for id_, _, label in comments}
    except ValueError:
        raise InputError(f"{source}: a comment that names a layer is damaged.") from None
    directed = {id_: direction(word, source.__str__) for id_, word, _ in comments}
    return Names(labels, "the comments", directed | {None: direction_between(content)})


def _relations(
    sections: Sequence[Section], source: Source, request: Request
) -> tuple[list[Link], Names]:
    """Pajek's relations as layers. In one that also has arcs, an edge is an arc each way."""
    labels: dict[str, Any] = {}
    kinds: dict[str, set[bool | None]] = {}
    found, attributes = [], 0
    for section in (section for section in sections if section.title != "vertices"):
        directed = _DIRECTED.get(section.title)
        if section.relation:
            labels[section.relation] = section.name or labels.get(
                section.relation, section.relation
            )
        for number, relation, (start, end, *rest) in _pairs(section, source):
            weight = rest.pop(0) if rest and (len(rest) == 1 or is_number(rest[0])) else "1"
            values = dict(zip(rest[::2], rest[1::2], strict=False))
            layer = (
                relation or values.pop("layer", "").strip('"') or section.relation or source.stem
            )
            labels.setdefault(layer, layer)
            kinds.setdefault(layer, set()).add(directed)
            attributes += bool(values)
            found.append((directed, (number, layer, start, end, layer, weight)))
    if attributes:
        request.note(f"Ignored the further attributes of {counted(attributes, 'edge')}.")
    links = [link for _, link in found]
    for directed, (number, layer, start, end, _, weight) in found:
        if directed is False and len(kinds[layer]) > 1 and start != end:
            links.append((number, layer, end, start, layer, weight))
    stated = {layer: len(ways) > 1 or next(iter(ways)) for layer, ways in kinds.items()}
    return links, Names(labels, "the relations", dict(stated.items()))


def _pairs(section: Section, source: Source) -> Iterator[tuple[int, str, list[str]]]:
    """Each link's line, its own relation, and its two ends with whatever follows them."""
    for row, (number, line) in enumerate(section.lines, 1):
        cells = re.findall(r'"[^"]*"|\S+', line.partition(" #")[0])
        relation = cells.pop(0)[:-1] if cells[0].endswith(":") else ""
        if section.title == "matrix":
            if len(cells) != len(section.lines):
                raise InputError(f"{source}, line {number}: the matrix is not square.")
            ends = (k for k, cell in enumerate(cells) if cell.strip("0."))
            yield from ((number, relation, [str(row), str(k + 1), cells[k]]) for k in ends)
        elif section.title.endswith("list"):
            yield from ((number, relation, [cells[0], end]) for end in cells[1:])
        elif len(cells) < 2:
            raise InputError(f"{source}, line {number}: the target is missing.")
        else:
            yield number, relation, cells


def _vertices(
    sections: Sequence[Section],
    links: Sequence[Link],
    layered: bool,
    source: Source,
    request: Request,
) -> Names | None:
    """The nodes that are listed or counted. As in Infomap, a link may bring further ones."""
    rows, values, declared = [], {}, 0
    for section in (section for section in sections if section.title == "vertices"):
        declared = int("0" + re.split(r"[^0-9]", section.rest)[0][:30])
        for number, line in section.lines:
            # Infomap's labels may hold quotes, and Pajek's may be followed by quoted attributes.
            found = (not layered and _PAJEK_VERTEX.fullmatch(line)) or _VERTEX.fullmatch(line)
            assert found
            label = (found[2] or found[3]) if request.option("labels", True) else ""
            rows.append((number, found[1], label))
            values[found[1]] = _leading_numbers(found[4])
    labels = by_id(rows, source)
    if declared > len(labels):
        limits.within(declared, limits.DECLARED_NODES, "nodes", source.where)
        first = 0 if "0" in labels or any("0" in link[2:4] for link in links) else 1
        labels = {str(id_): str(id_) for id_ in range(first, first + declared)} | labels
    if not labels:
        return None
    return Names(labels, "*Vertices", data=_node_data(values, request), complete=False)


def _leading_numbers(rest: str) -> list[str]:
    cells = rest.split()
    return cells[: next((k for k, cell in enumerate(cells) if not is_number(cell)), len(cells))]


def _node_data(values: dict[str, list[str]], request: Request) -> dict[str, dict[str, Any]]:
    """Pajek's coordinates, or Infomap's weight. NetworkX writes 0 0 where it knows no position."""
    if not any(cell.strip("0.") for cells in values.values() for cell in cells):
        return {}
    names = ["weight"] if max(map(len, values.values())) == 1 else ["x", "y", "z"]
    data = {}
    for position, name in enumerate(names):
        if known := {id_: cells[position] for id_, cells in values.items() if cells[position:]}:
            data[name] = dict(zip(known, typed_values(list(known.values()), request), strict=True))
    return data


def _recognises(source: Source, request: Request) -> bool:
    titles = r"(?im)^\s*\*(vertices|multilayer|multiplex|intra|arcs|edges|links)\b"
    return bool(re.search(titles, text.head(source, request)))


FORMAT = Format("pajek", read_net, recognises=_recognises)
