"""multinet's .mpx files: sections of comma-separated lines."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io.assembly import Edges, Names, assemble, within_layers
from daskmux.io.codes import encode
from daskmux.io.ragged import Cells, Lines
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import Table, flags, is_empty, numbers, require_cells
from daskmux.network import Multiplex
from daskmux.network.labels import listed

Section = Callable[..., Cells]
"""Gives the rows under any of the titles named."""

_TITLE = re.compile(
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
    section = _sections(source)
    directed = _directions(section("LAYERS"), section("ACTOR ATTRIBUTES"))
    table = _edge_table(section, request)
    source_ids, target_ids, layer_ids = (
        require_cells(table, position, role)
        for position, role in enumerate(("source", "target", "layer"))
    )
    directed |= {layer: False for layer in layer_ids.unique().to_pylist() if layer not in directed}
    actors = section("ACTORS", "VERTICES", "NODES").column(0).to_pylist()
    nodes = {node: node for node in actors + encode([source_ids, target_ids], keep_text=True)[0]}
    declared = section("ACTOR ATTRIBUTES", "NODE ATTRIBUTES", "VERTEX ATTRIBUTES").rows()
    if ignored := [cells[-2:][0] for cells in declared if UNSTATED[:-2] not in cells[0]]:
        request.remarks.append(f"Ignored the actors' attributes {listed(ignored)}.")
    edges = Edges(layer_ids, source_ids, target_ids, numbers(table, 3, request), table.place)
    layers = Names({layer: layer for layer in directed}, "#LAYERS", directed)
    return assemble(edges, request, Names(nodes, "#ACTORS"), layers)


def _sections(source: Source) -> Section:
    """Lines before the first title are edges."""
    lines = Lines.of(source)
    lines = lines.filter(~lines.starting("--"))
    spans: dict[str, list[slice]] = defaultdict(list)
    title, start = "EDGES", 0
    for at in np.flatnonzero(lines.starting("#")).tolist():
        line = lines.texts[at].as_py()
        if found := _TITLE.fullmatch(line):
            spans[title].append(slice(start, at))
            title, start = re.sub("INT..LAYER ", "", found[1].upper()), at + (not found[2])
        elif "," not in line and title != "ACTORS":
            raise InputError(
                f"{source}, line {lines.numbers[at]}: no section is called {line[:60]!r}."
            )
    spans[title].append(slice(start, None))

    def section(*titles: str) -> Cells:
        keep = np.zeros(len(lines), bool)
        for span in (span for title in titles for span in spans[title]):
            keep[span] = True
        return lines.filter(keep).split(",")

    return section


def _directions(layers: Cells, marks: Cells) -> dict[str, bool | None]:
    directed: dict[str, bool | None] = {}
    for row, cells in enumerate(layers.rows()):
        words = [cell.upper() for cell in cells]
        at = next((k for k in (1, 2) if words[k : k + 1] in (["DIRECTED"], ["UNDIRECTED"])), None)
        if at is None:
            raise InputError(f"{layers.place(row)}: a layer must be DIRECTED or UNDIRECTED.")
        if cells[0] == cells[at - 1]:
            directed[cells[0]] = words[at] == "DIRECTED"
    names = set(marks.column(0).to_pylist())
    return directed | {
        layer: None for k, layer in enumerate(directed, 1) if UNSTATED.format(k) in names
    }


def _attributes(declared: Cells) -> dict[str | None, list[tuple[str, bool]]]:
    """Each edge attribute's name and whether it is a number, by layer. None stands for all."""
    declared.refuse(declared.widths < 2, "an attribute needs a name and a type")
    attributes = defaultdict(list)
    for *layers, name, type_ in declared.rows():
        if len(set(layers)) < 2:
            numeric = type_.upper() in ("NUMERIC", "DOUBLE", "INTEGER")
            attributes[layers[0] if layers else None].append((name, numeric))
    return attributes


def _edge_table(section: Section, request: Request) -> Table:
    """Source, target, layer and weight."""
    cells, target, layer = section("EDGES"), 1, 2
    if any("multilayer" in row[0].lower() for row in section("TYPE").rows()):
        target, layer = 2, 3
        cells.refuse(cells.widths < 4, "'actor, layer, actor, layer' is expected")
        crossing = flags(pc.not_equal(cells.column(1), cells.column(3)))
        cells = cells.filter(within_layers(crossing, cells.place, request))
    attributes = _attributes(section("EDGE ATTRIBUTES"))
    layers, (codes,) = encode([cells.column(layer)], keep_text=True)
    declared = [attributes[name] + attributes[None] for name in layers]
    width = np.array([layer + 1 + len(own) for own in declared], int)[codes]
    cells.refuse(
        (cells.widths < width) | ~is_empty(cells.column(width)),
        "an edge has two actors, a layer, and just the values that #EDGE ATTRIBUTES declares",
    )
    chosen = [_weight_position(*pair, request) for pair in zip(layers, declared, strict=True)]
    if isinstance(name := request.option("weight"), str) and "weight" not in request.columns:
        raise InputError(f"{request.where} has no numeric edge attribute {name!r}.")
    weight = np.array([-1 if at is None else layer + 1 + at for at in chosen], int)[codes]
    return cells.table(*map(cells.column, (0, target, layer)), cells.column(weight, "1"))


def _weight_position(layer: str, declared: list[tuple[str, bool]], request: Request) -> int | None:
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
