"""Writes .mpx files that multinet's own readers accept."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np

from daskmux.io.edge_rows import edge_columns
from daskmux.io.formats.multinet.reader import ESCAPED, FLAGS, UNSTATED
from daskmux.io.table_writers import write_lines
from daskmux.network import Multiplex


def write_multinet(net: Multiplex, paths: Sequence[Path]) -> None:
    texts = [v for values in net.node_columns.values() if values.dtype == object for v in values]
    labels = map(str, (*net.layers, *net.nodes, *net.node_columns, *texts))
    awkward = next((label for label in labels if _escaped(label) != label), None)
    if awkward is not None:
        logging.getLogger("daskmux").warning(
            "multinet cannot read labels such as %r, so it is written as %s, and read back.",
            *(awkward, _escaped(awkward)),
        )
    layers, nodes = ([_escaped(str(x)) for x in labels] for labels in (net.layers, net.nodes))
    between, weighted = net.interlayer_edges, np.any(edge_columns(net)["weight"] != 1)
    directions = dict(enumerate(net.directed, 1)) | (
        {0: between.directed} if between.n_edges else {}
    )
    marks = [f"{UNSTATED}{k}" for k, directed in directions.items() if directed is None]
    marks += [] if awkward is None else [ESCAPED]
    # multinet wants each actor in some layer, so one without edges goes into the first.
    home = np.zeros(len(nodes), np.int32)
    home[between.source], home[between.target] = between.source_layer, between.target_layer
    home[net.source] = home[net.target] = net.rows().layer
    sections = {
        "TYPE": ["multilayer" if between.n_edges else "multiplex"],
        "LAYERS": _layer_lines(net, layers),
        "ACTOR ATTRIBUTES": [
            *(f"{_escaped(name)},{_type(values)}" for name, values in net.node_columns.items()),
            *(f"{mark},STRING" for mark in marks),
        ],
        "EDGE ATTRIBUTES": [f"{layer},weight,NUMERIC" for layer in layers] if weighted else [],
        "ACTORS": _actor_lines(net, nodes, len(marks)),
        "VERTICES": [f"{node},{layers[k]}" for node, k in zip(nodes, home.tolist(), strict=True)],
        "EDGES": _edge_lines(net, layers, nodes, bool(weighted)),
    }
    if weighted and between.n_edges:
        sections["EDGE ATTRIBUTES"] = ["weight,NUMERIC"]
    lines = [line for name, rows in sections.items() if rows for line in (f"#{name}", *rows, "")]
    write_lines(paths[0], lines)


def _escaped(label: str) -> str:
    escaped = quote(label, safe="!$&'()*+/:<=>?@[]^`{|}")
    is_special = escaped.startswith("--") or escaped.upper() in ("NA", *FLAGS)
    return f"%{ord(escaped[0]):02X}{escaped[1:]}" if is_special else escaped


def _type(values: Any) -> str:
    return "STRING" if values.dtype == object else "NUMERIC"


def _layer_lines(net: Multiplex, layers: Sequence[str]) -> list[str]:
    def word(directed: bool | None) -> str:
        return "UNDIRECTED" if directed is False else "DIRECTED"

    between = net.interlayer_edges
    names = [f"{layer},{layer}" for layer in layers] if between.n_edges else layers
    lines = [f"{name},{word(way)},LOOPS" for name, way in zip(names, net.directed, strict=True)]
    pairs = np.unique(np.sort([between.source_layer, between.target_layer], axis=0), axis=1)
    return lines + [f"{layers[a]},{layers[b]},{word(between.directed)}" for a, b in pairs.T]


def _actor_lines(net: Multiplex, nodes: Sequence[str], n_marks: int) -> list[str]:
    columns = [
        [_escaped(v) or "NA" for v in values] if values.dtype == object else (values + 0).tolist()
        for values in net.node_columns.values()
    ]
    rows = zip(nodes, *columns, strict=True) if columns else ()
    return [",".join([*map(str, row), *["NA"] * n_marks]) for row in rows]


def _edge_lines(
    net: Multiplex, layers: Sequence[str], nodes: Sequence[str], weighted: bool
) -> list[str]:
    pattern = "{1},{0},{2},{4}" if net.interlayer_edges.n_edges else "{1},{2},{0}"
    line = (pattern + ",{3!r}" if weighted else pattern).format
    rows = zip(*(column.tolist() for column in edge_columns(net).values()), strict=True)
    return [line(layers[k], nodes[i], nodes[j], w, layers[other]) for k, i, j, w, other in rows]
