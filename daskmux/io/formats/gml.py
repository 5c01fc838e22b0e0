"""GML: one graph, whose edges may name their layer."""

import re

lazy import networkx as nx

from daskmux.io import text
from daskmux.io.assembly import Edges
from daskmux.io.format import Format
from daskmux.io.graphs import read_graphs
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing

_GRAPH = re.compile(r"(?m)^\s*graph\s*\[")


def _read(source: Source, request: Request) -> Edges:
    content = text.whole_text(source, request)
    # Only NetworkX announces parallel edges, and it refuses those of other programs.
    if not re.search(r"\bmultigraph\s+1", content):
        content = _GRAPH.sub(r"\g<0> multigraph 1 ", content, count=1)
    with parsing(source, "GML"):
        graph = nx.parse_gml(text.lines_of(content), label=None)
    return read_graphs(graph, request, typed=False)


FORMAT = Format(
    "gml",
    _read,
    suffixes=(".gml",),
    recognises=lambda source, request: bool(_GRAPH.search(text.head(source, request)[:1000])),
)
