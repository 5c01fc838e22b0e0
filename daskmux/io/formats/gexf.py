"""Gephi's GEXF: one graph, whose edges may name their layer."""

import io
from functools import partial
from typing import Any

from daskmux.io.format import Format
from daskmux.io.graphs import read_graph_file


def _parse(xml: bytes) -> list[Any]:
    import networkx as nx

    return [nx.read_gexf(io.BytesIO(xml))]


FORMAT = Format(
    "gexf",
    partial(read_graph_file, kind="GEXF", parse=_parse),
    suffixes=(".gexf",),
    recognises=lambda source, request: source.starts_with(b".*<gexf"),
)
