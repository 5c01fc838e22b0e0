"""multinet's .mpx files: sections of comma-separated lines."""

import re
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges, Names, assemble, within_layers
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import numbers, require_cells, table_of
from daskmux.network import Multiplex
from daskmux.network_labels import listed

Lines = list[tuple[int, list[str]]]
Attributes = dict[str | None, list[tuple[str, bool]]]
"""Each edge attribute's name and whether it is a number, by layer. None stands for all layers."""

_SECTION = re.compile(
    r"(?i)#\s*(VERSION|TYPE|LAYERS|ACTORS|VERTICES|NODES|(?:INTRALAYER |INTERLAYER )?EDGES"
    r"|(?:ACTOR|NODE|VERTEX|EDGE) ATTRIBUTES)(?:[ \t]+([\w.]+))?[\s,]*"
)
UNSTATED = "direction_unstated_in_layer_{}"
"""The format knows two directions, and its Python reader no comments. So a layer of unstated
direction is written as DIRECTED, and an actor attribute of this name says that it is not known."""


def is_multinet(head: Sequence[str]) -> bool:
    return any(re.match(r"#(TYPE|LAYERS|ACTORS?|EDGES)\b(?!:)", line) for line in head)


def read_multinet(source: Source, request: Request) -> Multiplex:
    request.format = "multinet"
    sections = _sections(source)
    multilayer = any(cells[0].lower() == "multilayer" for _, cells in sections["TYPE"])
    directed = _directions(sections["LAYERS"], source)
    marks = {cells[0] for _, cells in sections["ACTOR ATTRIBUTES"]}
    directed |= {layer: None for k, layer in enumerate(directed, 1) if UNSTATED.format(k) in marks}
    attributes = _attributes(sections["EDGE ATTRIBUTES"], source)
    lines = sections["EDGES"]
    if multilayer:
        lines = _within_layers(lines, source, request)
    rows = _edge_rows(lines, attributes, source, request)
    table = table_of(source.where, rows, [number for number, _ in lines], 4)
    ends = [require_cells(table, k, role) for k, role in enumerate(("source", "target", "layer"))]
    actors = [
        cells[0] for _, cells in sections["ACTORS"] + sections["VERTICES"] + sections["NODES"]
    ]
    nodes = dict.fromkeys([*actors, *(actor for row in rows for actor in row[:2])])
    directed |= {layer: False for layer in ends[2].unique().to_pylist() if layer not in directed}
    declared = (
        cells for key in ("ACTOR", "NODE", "VERTEX") for _, cells in sections[f"{key} ATTRIBUTES"]
    )
    if ignored := [cells[-2:][0] for cells in declared if UNSTATED[:-2] not in cells[0]]:
        request.remarks.append(f"Ignored the actors' attributes {listed(ignored)}.")
    edges = Edges(ends[2], ends[0], ends[1], numbers(table, 3, request), table.place)
    layers = Names({layer: layer for layer in directed}, "#LAYERS", directed)
    return assemble(edges, request, Names({node: node for node in nodes}, "#ACTORS"), layers)


def _sections(source: Source) -> dict[str, Lines]:
    sections: dict[str, Lines] = defaultdict(list)
    current = sections["EDGES"]
    for number, line in text.lines(source):
        if line.startswith("#") and (found := _SECTION.fullmatch(line)):
            current = sections[re.sub("INT..LAYER ", "", found[1].upper())]
            if found[2]:
                current.append((number, [found[2]]))
        elif line.startswith("#") and "," not in line and current is not sections["ACTORS"]:
            raise InputError(f"{source}, line {number}: multinet has no section {line[:60]!r}.")
        elif line.strip(",") and not line.startswith("--"):
            current.append((number, text.cells_of(line, ",")))
    return sections


def _directions(lines: Lines, source: Source) -> dict[str, bool | None]:
    directed: dict[str, bool | None] = {}
    for number, cells in lines:
        words = [cell.upper() for cell in cells]
        at = next((k for k in (1, 2) if words[k : k + 1] in (["DIRECTED"], ["UNDIRECTED"])), None)
        if at is None:
            raise InputError(f"{source}, line {number}: a layer must be DIRECTED or UNDIRECTED.")
        if cells[0] == cells[at - 1]:
            directed[cells[0]] = words[at] == "DIRECTED"
    return directed


def _attributes(lines: Lines, source: Source) -> Attributes:
    attributes: Attributes = defaultdict(list)
    for number, cells in lines:
        if len(cells) < 2:
            raise InputError(f"{source}, line {number}: an attribute needs a name and a type.")
        *layers, name, type_ = cells
        if len(set(layers)) < 2:
            numeric = type_.upper() in ("NUMERIC", "DOUBLE", "INTEGER")
            attributes[layers[0] if layers else None].append((name, numeric))
    return attributes


def _within_layers(lines: Lines, source: Source, request: Request) -> Lines:
    """From `actor, layer, actor, layer` to `actor, actor, layer`."""
    if short := [number for number, cells in lines if len(cells) < 4]:
        raise InputError(f"{source}, line {short[0]}: 'actor, layer, actor, layer' is expected.")
    crossing = np.array([cells[1] != cells[3] for _, cells in lines], bool)
    keep = within_layers(crossing, lambda row: f"{source}, line {lines[row][0]}", request)
    kept = (lines[row] for row in np.flatnonzero(keep))
    return [(number, [cells[0], *cells[2:]]) for number, cells in kept]


def _edge_rows(
    lines: Lines, attributes: Attributes, source: Source, request: Request
) -> list[list[str]]:
    """Rows of source, target, layer and weight."""
    shapes: dict[str, tuple[int, int | None]] = {}
    rows = []
    for number, cells in lines:
        layer = cells[2] if len(cells) > 2 else ""
        if layer not in shapes:
            declared = attributes[layer] + attributes[None]
            shapes[layer] = 3 + len(declared), _weight_position(layer, declared, request)
        width, at = shapes[layer]
        if len(cells) != width and (len(cells) < width or any(cells[width:])):
            raise InputError(
                f"{source}, line {number} has {len(cells)} fields, where {width} are expected: two "
                "actors, a layer, and the values that #EDGE ATTRIBUTES declares."
            )
        rows.append([cells[0], cells[1], layer, "1" if at is None else cells[3 + at]])
    if isinstance(name := request.option("weight"), str) and "weight" not in request.columns:
        raise InputError(f"{source} has no numeric edge attribute {name!r}.")
    return rows


def _weight_position(layer: str, declared: list[tuple[str, bool]], request: Request) -> int | None:
    wanted = request.option("weight")
    numeric = [name for name, is_number in declared if is_number and wanted is not False]
    named = [name for name in numeric if name.lower() == str(wanted or "weight").lower()]
    choices = named if named or wanted else numeric
    if len(choices) > 1:
        raise InputError(
            f"{request.where}: the weight in layer {layer!r} may be any of {listed(choices)}. Name "
            "one with weight= (--weight-column), or go without by weight=False (--no-weight-column)."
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
