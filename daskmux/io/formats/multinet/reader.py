"""Reads multinet's .mpx files."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any
from urllib.parse import unquote

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges, Names
from daskmux.io.delimited import Row, split_rows
from daskmux.io.numerals import numbers, typed_values
from daskmux.io.raw_tables import RawTable, require_cells
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import listed

Sections = dict[str, list[Row]]
Attribute = tuple[str, bool]
"""Its name, and whether it is a number."""

_TITLE = re.compile(
    r"(?i)#\s*(VERSION|TYPE|LAYERS|ACTORS|VERTICES|NODES|(?:INTRALAYER |INTERLAYER )?EDGES"
    r"|(?:ACTOR|NODE|VERTEX|EDGE) ATTRIBUTES)(?:[ \t]+([\w.]+))?[\s,;]*"
)
FLAGS = ("DIRECTED", "UNDIRECTED", "LOOPS", "NO LOOPS", "NOLOOPS")
UNSTATED = "direction_unstated_in_layer_"
ESCAPED = "labels_are_percent_encoded"


def is_multinet(source: Source, request: Request) -> bool:
    """PowerShell also starts a CSV file with #TYPE, before a name with dots."""
    titles = r"(?m)^#(TYPE(?! \w+\.)|LAYERS|ACTORS?|EDGES)\b(?!:)"
    return bool(re.search(titles, text.head(source, request)))


def read_multinet(source: Source, request: Request) -> Edges:
    """As in multinet, a repeated row is the same edge, and its last value counts."""
    sections = _sections(source, request)
    marks = {cells[0] for _, cells in sections["ACTOR ATTRIBUTES"]}
    decoded: Callable[[str], str] = unquote if ESCAPED in marks else str
    directed, between = _directions(sections["LAYERS"], source)
    directed |= {layer: None for k, layer in enumerate(directed, 1) if f"{UNSTATED}{k}" in marks}
    rows = list(_edge_rows(sections, source, request))
    crossing = [row for row in rows if row[1] != row[4]]
    ways = {between.get(frozenset((row[1], row[4])), False) for row in crossing}
    if len(ways) > 1:  # They share one direction here, so the undirected ones go both ways.
        undirected = [row for row in crossing if not between.get(frozenset((row[1], row[4])))]
        rows += [(n, other, end, start, layer, w) for n, layer, start, end, other, w in undirected]
    roles = ("layer", "source", "target", "layer", "weight")
    table = RawTable.of_lines(source.where, roles, rows)
    layer, ends, other_ends, target_layer = (require_cells(table, k, roles[k]) for k in range(4))
    directed |= {name: False for name in _first_seen(rows, 1, 4) if name not in directed}
    layers = {name: decoded(name) for name in directed}
    stated: dict[Any, bool | None] = dict(directed)
    stated[None] = None if f"{UNSTATED}0" in marks else any(ways)
    actors = [cells[0] for title in ("ACTORS", "VERTICES", "NODES") for _, cells in sections[title]]
    nodes = {name: decoded(name) for name in (*actors, *_first_seen(rows, 2, 3))}
    return Edges(
        layer,
        ends,
        other_ends,
        numbers(table, 4, request),
        table.place,
        target_layer=target_layer,
        nodes=Names(nodes, "#ACTORS", data=_actor_data(sections, decoded, request)),
        layers=Names(layers, "#LAYERS", stated),
        repeats="once",
    )


def _first_seen(rows: Sequence[Sequence[Any]], *positions: int) -> Iterable[str]:
    return dict.fromkeys(chain.from_iterable(map(itemgetter(*positions), rows)))


def _sections(source: Source, request: Request) -> Sections:
    """Lines before the first title are edges."""
    content = "\n" + text.whole_text(source, request)
    content = re.sub(r"(?m)\n[ \t]*(--.*|;+\r?$)", "\n", content)[1:]
    sections: Sections = defaultdict(list)
    title = "EDGES"
    for row in split_rows(content, ",", source):
        if not row.cells[0].startswith("#"):
            sections[title].append(row)
        elif found := _TITLE.fullmatch(",".join(row.cells)):
            title = re.sub("INT..LAYER ", "", found[1].upper())
            sections[title] += [Row(row.line, [found[2]])] if found[2] else []
        elif len(row.cells) > 1 or title == "ACTORS":
            sections[title].append(row)
        else:
            raise InputError(
                f"{source}, line {row.line}: no section is called {row.cells[0][:60]!r}."
            )
    for _, cells in chain.from_iterable(sections.values()):
        while not cells[-1]:
            cells.pop()
    return sections


def _directions(
    rows: Sequence[Row], source: Source
) -> tuple[dict[str, bool | None], dict[frozenset[str], bool]]:
    """The direction of each layer, and of the edges between each two. Flags come in any order."""
    directed: dict[str, bool | None] = {}
    between = {}
    for line, (layer, *rest) in rows:
        other = rest.pop(0) if rest and rest[0].upper() not in FLAGS else layer
        flags = {flag.upper() for flag in rest}
        if not flags <= set(FLAGS) or (not flags and other != layer):
            raise InputError(f"{source}, line {line}: a layer must be DIRECTED or UNDIRECTED.")
        if other == layer:
            directed[layer] = "DIRECTED" in flags
        else:
            between[frozenset((layer, other))] = "DIRECTED" in flags
    return directed, between


def _attributes(rows: Sequence[Row], source: Source) -> dict[frozenset[str], list[Attribute]]:
    """The edge attributes of each layer or pair of layers. The empty set stands for all."""
    attributes = defaultdict(list)
    for line, cells in rows:
        if len(cells) < 2:
            raise InputError(f"{source}, line {line}: an attribute needs a name and a type.")
        attributes[frozenset(cells[:-2])].append((cells[-2], _is_numeric(cells[-1])))
    return attributes


def _is_numeric(type_: str) -> bool:
    return type_.upper() in ("NUMERIC", "DOUBLE", "INTEGER")


def _edge_rows(sections: Sections, source: Source, request: Request) -> Iterator[tuple[Any, ...]]:
    """Each edge's line, layer, source, target, target's layer and weight."""
    multilayer = any("multilayer" in cells[0].lower() for _, cells in sections["TYPE"])
    width, attributes = 3 + multilayer, _attributes(sections["EDGE ATTRIBUTES"], source)
    known: dict[tuple[str, str], tuple[int, int | None]] = {}
    roles = itemgetter(0, 1, 2, 3) if multilayer else itemgetter(0, 2, 1, 2)
    for line, cells in sections["EDGES"]:
        start, layer, end, other = roles([*cells, "", "", ""])
        if (layer, other) not in known:
            declared = attributes[frozenset((layer, other))] + attributes[frozenset()]
            known[layer, other] = len(declared), _weight_position(layer, declared, request)
        n_values, at = known[layer, other]
        if layer != other and len(cells) == width:  # multinet writes no values between layers.
            at = None
        elif len(cells) != width + n_values:
            raise InputError(
                f"{source}, line {line}: an edge has two actors, their layer, and just the values "
                "that #EDGE ATTRIBUTES declares."
            )
        yield line, layer, start, end, other, "1" if at is None else cells[width + at]
    if isinstance(name := request.option("weight"), str) and "weight" not in request.columns:
        raise InputError(f"{source} has no numeric edge attribute {name!r}.")


def _weight_position(layer: str, declared: list[Attribute], request: Request) -> int | None:
    wanted = request.option("weight")
    numeric = [name for name, is_number in declared if is_number and wanted is not False]
    named = [name for name in numeric if name.lower() == str(wanted or "weight").lower()]
    choices = named if named or wanted else numeric
    if len(choices) > 1:
        raise InputError(
            f"{request.where}: the weight in layer {layer!r} may be any of {listed(choices)}. Name "
            "one with weight= (--weight-column), or none with weight=False (--no-weight-column)."
        )
    names = [name for name, _ in declared]
    if ignored := [name for name in names if name not in choices]:
        request.note(f"Ignored the edge attributes {listed(ignored)}.")
    if not choices:
        return None
    if not named:
        request.note(f"Took {choices[0]!r} as the weight in layer {layer!r}.")
    request.columns["weight"] = choices[0]
    return names.index(choices[0])


def _actor_data(
    sections: Sections, decoded: Callable[[str], str], request: Request
) -> dict[str, dict[str, Any]]:
    per_layer = sections["NODE ATTRIBUTES"] + sections["VERTEX ATTRIBUTES"]
    if ignored := [cells[-2:][0] for _, cells in per_layer]:
        request.note(f"Ignored the attributes {listed(ignored)}, which differ from layer to layer.")
    data = {}
    for position, (_, (name, *types)) in enumerate(sections["ACTOR ATTRIBUTES"], 1):
        if name != ESCAPED and not name.startswith(UNSTATED):
            cells = {
                c[0]: c[position]
                for _, c in sections["ACTORS"]
                if c[position:][:1] not in ([], ["NA"])
            }
            values: list[Any] = list(map(decoded, cells.values()))
            if _is_numeric("".join(types[:1])):
                values = typed_values(values, request)
            data[decoded(name)] = dict(zip(cells, values, strict=True))
    return data
