"""NetworkX graphs, and GraphML through NetworkX."""

import json
import warnings
from collections.abc import Mapping
from dataclasses import replace
from typing import IO, Any

import networkx as nx
import numpy as np

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.assembly import Edges, Names, assemble
from daskmux.io.frames import typed_column
from daskmux.io.headers import is_number, plain, role_of
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing
from daskmux.io.table import Table, compact, numbers, require_cells, text_column
from daskmux.network import Label, Multiplex, checked_network
from daskmux.network.labels import checked_labels, listed

LAYERS_KEY = "multiplex_layers"
"""A graph's attribute that keeps, as JSON, each layer's label and direction in order."""


def to_networkx(net: Multiplex) -> dict[Label, Any]:
    """Give each layer as a graph on all the nodes, with the edge attribute `weight`.

    A layer is a `Graph` if it is undirected, and else a `DiGraph` of the edges as listed.
    """
    labels = np.array(checked_network(net).nodes, dtype=object)
    graphs = {}
    for position, (layer, directed) in enumerate(zip(net.layers, net.directed, strict=True)):
        graph = graphs[layer] = (nx.Graph if directed is False else nx.DiGraph)(name=str(layer))
        span = net.span(position)
        graph.add_nodes_from(net.nodes)
        ends = labels[net.source[span]], labels[net.target[span]]
        graph.add_weighted_edges_from(zip(*ends, net.weight[span].tolist(), strict=True))
    return graphs


def write_graphml(net: Multiplex, stream: IO[bytes]) -> None:
    """One multigraph whose edges name their layer, since few programs read more than one graph."""
    graph = nx.MultiGraph() if set(net.directed) == {False} else nx.MultiDiGraph()
    graph.graph[LAYERS_KEY] = json.dumps(list(zip(net.layers, net.directed, strict=True)))
    graph.add_nodes_from(net.nodes)
    rows = zip(*(column.tolist() for column in net.rows()), strict=True)
    for key, (layer, source, target, weight) in enumerate(rows):
        graph.add_edge(
            net.nodes[source], net.nodes[target], key, layer=net.layers[layer], weight=weight
        )
    nx.write_graphml(graph, stream, named_key_ids=True)


def read_graphml(source: Source, request: Request) -> Multiplex:
    request.format = "graphml"
    with (
        source.open(limits.WHOLE_BYTES) as stream,
        parsing(source, "GraphML"),
        warnings.catch_warnings(action="ignore"),
    ):
        limits.within(
            len(xml := stream.read(limits.WHOLE_BYTES + 1)),
            limits.WHOLE_BYTES,
            "bytes",
            source.where,
        )
        if b"xmlns=" not in xml:
            xml = xml.replace(
                b"<graphml", b'<graphml xmlns="%s"' % nx.GraphMLReader.NS_GRAPHML.encode(), 1
            )
        graphs = list(nx.GraphMLReader(force_multigraph=True)(string=xml))
    if len(graphs) == 1:
        return read_graphs(graphs[0], request, typed=False)
    return read_graphs(dict(enumerate(graphs)), request, typed=False)


def read_graphs(graphs: Any, request: Request, typed: bool = True) -> Multiplex:
    """Read a mapping of graphs by layer, or one graph whose edges may name their layer."""
    by_attribute = not isinstance(graphs, Mapping)
    if by_attribute:
        graphs = {graphs.name or request.name: graphs}
    edges = [
        (layer, source, target, graph.graph.get("edge_default", {}) | data)
        for layer, graph in graphs.items()
        for source, target, data in graph.edges(data=True)
    ]
    chosen = _attributes([data for *_, data in edges], by_attribute, request)
    directed = {layer: graph.is_directed() for layer, graph in graphs.items()}
    layer_of = [layer for layer, *_ in edges]
    if by_attribute:
        (graph,) = graphs.values()
        layer_of = (
            [data.get(chosen["layer"]) for *_, data in edges] if "layer" in chosen else layer_of
        )
        used = dict.fromkeys(layer_of, graph.is_directed())
        declared = _declared_layers(graph, request)
        directed = {**declared, **used, **declared} or directed
    cells = [layer_of, [edge[1] for edge in edges], [edge[2] for edge in edges]]
    columns = [text_column([None if c is None else str(c) for c in column]) for column in cells]
    weights = typed_column([data.get(chosen.get("weight"), 1) for *_, data in edges])
    table = Table(request.where, (), [*columns, weights], np.arange(1, len(edges) + 1))
    found = Edges(
        require_cells(table, 0, "layer"),
        columns[1],
        columns[2],
        numbers(table, 3, request),
        table.place,
        True,
    )
    labels = checked_labels(directed, "layer")
    stated = {str(layer): direction for layer, direction in directed.items()}
    layers = Names(dict(zip(stated, labels, strict=True)), "the layers", stated)
    return assemble(found, request, _nodes(graphs, typed, request), layers)


def _attributes(data: list[dict[str, Any]], with_layer: bool, request: Request) -> dict[str, str]:
    """The edge attributes that hold the layer and the weight."""
    examples = {name: value for attributes in data for name, value in attributes.items()}
    examples.pop("id", None)
    chosen: dict[str, str] = {}
    for role in ("layer", "weight") if with_layer else ("weight",):
        if (wanted := request.option(role)) is False:
            continue
        spare = [name for name in examples if name not in chosen.values()]
        exact = [name for name in spare if plain(name) == plain(wanted or role)]
        usual = exact or [name for name in spare if not wanted and role_of(str(name)) == role]
        if len(usual) == 1:
            chosen[role] = usual[0]
            continue
        possible = [name for name in spare if is_number(str(examples[name])) == (role == "weight")]
        if usual or wanted or possible:
            raise InputError(
                f"{request.where}: it is not clear which edge attribute holds the {role}. The "
                f"choices are {listed(spare, 40)}. Name one with {role}= (--{role}-column), or go "
                f"without by {role}=False (--no-{role}-column)."
            )
    if ignored := [name for name in examples if name not in chosen.values()]:
        request.note(f"Ignored the edge attributes {listed(ignored)}.")
    request.columns = dict(chosen)
    return chosen


def _declared_layers(graph: Any, request: Request) -> dict[Any, Any]:
    if LAYERS_KEY not in graph.graph or request.options.get("layer") is not None:
        return {}
    try:
        return dict(json.loads(graph.graph[LAYERS_KEY]))
    except (ValueError, TypeError):
        raise InputError(f"{request.where}: its attribute {LAYERS_KEY} is damaged.") from None


def _nodes(graphs: Mapping[Any, Any], typed: bool, request: Request) -> Names:
    data = {node: values for graph in graphs.values() for node, values in graph.nodes(data=True)}
    labels = checked_labels(data, "node")
    names = Names(dict(zip(map(str, data), labels, strict=True)), "the nodes")
    if typed:
        return names
    # igraph and Gephi number the nodes in a file, and keep their names as an attribute.
    for key in ("name", "label") if request.option("labels", True) else ():
        if data and all(key in values for values in data.values()):
            return replace(names, labels={id_: values[key] for id_, values in data.items()})
    labels = compact(text_column(list(data))).to_pylist()
    return replace(names, labels=dict(zip(data, labels, strict=True)))
