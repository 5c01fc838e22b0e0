"""Gephi's GEXF: one graph, whose edges may name their layer."""

import io
from functools import partial
from typing import Any
from xml.etree import ElementTree

lazy import networkx as nx

from daskmux.io.format import Format
from daskmux.io.graphs import read_graph_file


def _parse(xml: bytes) -> list[Any]:
    # Gephi 0.9 spells the namespace in a way that NetworkX does not know.
    xml = xml.replace(b"http://www.gexf.net/1.3", b"http://gexf.net/1.3")
    graph = nx.read_gexf(io.BytesIO(xml))
    # NetworkX drops an edge's kind, by which Gephi keeps parallel edges apart.
    edges = ElementTree.fromstring(xml).iterfind(".//{*}edge[@kind]")
    kinds = {edge.get("id"): edge.get("kind") for edge in edges}
    for *_, values in graph.edges(data=True):
        if values.get("id") in kinds:
            values["kind"] = kinds[values.get("id")]
    return [graph]


FORMAT = Format(
    "gexf",
    partial(read_graph_file, kind="GEXF", parse=_parse),
    suffixes=(".gexf",),
    recognises=lambda source, request: source.starts_with(b".*<gexf"),
)
