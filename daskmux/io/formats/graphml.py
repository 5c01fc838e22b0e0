"""GraphML: one graph whose edges name their layer, or a graph for each layer."""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

lazy import networkx as nx

from daskmux.io.edge_rows import edge_columns
from daskmux.io.format import Format, Writer
from daskmux.io.graphs import LAYERS_KEY, nodes_with_data, read_graph_file
from daskmux.io.table_writers import packed, refuse_outside_xml
from daskmux.network import Multiplex


def _parse(xml: bytes) -> list[Any]:
    if b"xmlns=" not in xml:
        namespace = nx.GraphMLReader.NS_GRAPHML.encode()
        xml = xml.replace(b"<graphml", b'<graphml xmlns="%s"' % namespace, 1)
    return list(nx.GraphMLReader(force_multigraph=True)(string=xml))


def _write(net: Multiplex, paths: Sequence[Path]) -> None:
    """One multigraph, since few programs read more than one graph from a file."""
    values = (value for column in net.node_columns.values() for value in column)
    refuse_outside_xml((*net.layers, *net.nodes, *net.node_columns, *values), "GraphML")
    directed: dict[Any, Any] = dict(zip(net.layers, net.directed, strict=True))
    if crossing := net.interlayer_edges.n_edges:
        directed[None] = net.interlayer_edges.directed
    graph = nx.MultiGraph() if set(directed.values()) == {False} else nx.MultiDiGraph()
    graph.graph[LAYERS_KEY] = json.dumps(list(directed.items()))
    graph.add_nodes_from(nodes_with_data(net))
    rows = zip(*(column.tolist() for column in edge_columns(net).values()), strict=True)
    for key, (layer, source, target, weight, target_layer) in enumerate(rows):
        if source > target and not graph.is_directed():  # NetworkX would turn only the nodes.
            layer, source, target, target_layer = target_layer, target, source, layer
        data = {"layer": net.layers[layer], "weight": weight}
        if crossing:
            data["target_layer"] = net.layers[target_layer]
        graph.add_edge(net.nodes[source], net.nodes[target], key, **data)
    with packed(paths[0]) as stream:
        nx.write_graphml(graph, stream, named_key_ids=not net.node_columns)


FORMAT = Format(
    "graphml",
    partial(read_graph_file, kind="GraphML", parse=_parse),
    suffixes=(".graphml",),
    recognises=lambda source, request: source.starts_with(b".*<graphml"),
    writer=Writer((".graphml",), _write, holds_node_data=True),
)
