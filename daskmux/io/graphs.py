"""NetworkX graphs, through which GraphML, GML and GEXF are read too."""

import json
import logging
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
lazy import networkx as nx

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.assembly import Edges, Names
from daskmux.io.edge_tables import edges_in
from daskmux.io.frames import typed_column
from daskmux.io.headers import find_columns, role_of
from daskmux.io.raw_tables import RawTable, compact, is_text, text_column
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing
from daskmux.io.stacking import joined_layers
from daskmux.network import Label, Multiplex, checked_network
from daskmux.network.labels import checked_labels, counted, listed

LAYERS_KEY = "multiplex_layers"
"""A graph's attribute that keeps, as JSON, each layer's label and direction in order. A last
entry with the label null gives the direction of the edges between layers."""


def to_networkx(net: Multiplex) -> dict[Label, Any]:
    """Give each layer as a NetworkX graph on all the nodes.

    A graph of one layer has no place for edges between layers, so a warning counts them. They
    are in ``net.interlayer`` and ``net.supra_adjacency()``.

    Parameters
    ----------
    net : Multiplex
        The network.

    Returns
    -------
    dict
        A graph for each layer's label: a `Graph` if the layer is undirected, and else a `DiGraph`
        of the edges as listed. Edges have the attribute `weight`, and nodes have their data.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.Multiplex.from_matrices({"bus": [[0, 2], [2, 0]]}, nodes=["a", "b"])
    >>> list(dm.to_networkx(net)["bus"].edges(data=True))
    [('a', 'b', {'weight': 2.0})]
    """
    labels, nodes = np.array(checked_network(net).nodes, dtype=object), nodes_with_data(net)
    if count := net.interlayer_edges.n_edges:
        logging.getLogger("daskmux").warning(
            "The graphs of the layers leave out %s between layers.", counted(count, "edge")
        )
    graphs = {}
    for position, (layer, directed) in enumerate(zip(net.layers, net.directed, strict=True)):
        graph = graphs[layer] = (nx.Graph if directed is False else nx.DiGraph)(name=str(layer))
        span = net.span(position)
        graph.add_nodes_from(nodes)
        ends = labels[net.source[span]], labels[net.target[span]]
        graph.add_weighted_edges_from(zip(*ends, net.weight[span].tolist(), strict=True))
    return graphs


def nodes_with_data(net: Multiplex) -> list[tuple[Label, dict[str, Any]]]:
    """Each node with those of its values that are not missing."""
    columns = {name: values.tolist() for name, values in net.node_columns.items()}
    return [
        (node, {name: v[k] for name, v in columns.items() if v[k] == v[k] and v[k] != ""})
        for k, node in enumerate(net.nodes)
    ]


def read_graph_file(
    source: Source, request: Request, kind: str, parse: Callable[[bytes], list[Any]]
) -> Edges:
    with (
        source.open(limits.WHOLE_BYTES) as stream,
        parsing(source, kind),
        warnings.catch_warnings(action="ignore"),
    ):
        content = stream.read(limits.WHOLE_BYTES + 1)
        limits.within(len(content), limits.WHOLE_BYTES, "bytes", source.where)
        graphs = parse(content)
    if not graphs:
        raise InputError(f"{source} holds no edges.")
    return read_graphs(graphs[0] if len(graphs) == 1 else dict(enumerate(graphs)), request, False)


def read_graphs(graphs: Any, request: Request, typed: bool = True) -> Edges:
    """Read a mapping of graphs by layer, or one graph whose edges may name their layer.

    Graphs that are not `typed` come from a file, in which the ids of nodes and edges are text.
    """
    if not isinstance(graphs, Mapping):
        return _graph_edges(graphs, request, typed, layered=True)
    parts = [_graph_edges(graph, request, typed, layered=False) for graph in graphs.values()]
    return joined_layers(parts, checked_labels(graphs, "layer"), request)


def _graph_edges(graph: Any, request: Request, typed: bool, layered: bool) -> Edges:
    keyed = graph.is_multigraph()
    rows = list(graph.edges(data=True, keys=True) if keyed else graph.edges(data=True))
    data = [graph.graph.get("edge_default", {}) | row[-1] for row in rows]
    if keyed and layered and _keys_name_layers(rows, request, typed):
        data = [values | {"key": row[2]} for values, row in zip(data, rows, strict=True)]
    ends = [text_column([str(row[side]) for row in rows]) for side in (0, 1)]
    table = RawTable(
        request.where, ("source", "target"), ends, range(1, len(rows) + 1), "edge {}".format
    )
    edges = attribute_edges(table, data, request, str(graph.name or request.name), layered)
    edges = edges._replace(nodes=_nodes(graph, typed, request), directed=graph.is_directed())
    if keyed and not graph.is_directed():  # Parallel edges have no way in which they are listed.
        edges = edges._replace(repeats="sum")
    if LAYERS_KEY not in graph.graph or request.options.get("layer") is not None or not layered:
        return edges
    try:
        declared = dict(json.loads(graph.graph[LAYERS_KEY]))
    except ValueError, TypeError:
        raise InputError(f"{request.where}: its attribute {LAYERS_KEY} is damaged.") from None
    labels = {str(layer): layer for layer in declared if layer is not None}
    directed = {None if layer is None else str(layer): way for layer, way in declared.items()}
    return edges._replace(layers=Names(labels, "the layers", directed, complete=False))


def _keys_name_layers(rows: Sequence[Any], request: Request, typed: bool) -> bool:
    """Keys that NetworkX counted by itself, or that are the ids of a file's edges, name nothing."""
    if (wanted := request.option("layer")) is not None:
        return bool(wanted == "key" and not any("key" in row[3] for row in rows))
    if any(role_of(str(name)) == "layer" for row in rows for name in row[3]):
        return False
    keys = {row[2] for row in rows}
    counted_up = all(isinstance(key, int) for key in keys) and keys == set(range(len(keys)))
    if counted_up or (len(keys) == len(rows) and not typed):
        return False
    if len(keys) == len(rows):
        raise InputError(
            "The keys of this multigraph may be its layers, or the ids of its edges. Say which "
            "with layer='key' or layer=False."
        )
    return True


def attribute_edges(
    ends: RawTable,
    data: Sequence[Mapping[Any, Any]],
    request: Request,
    name: str,
    layered: bool = True,
) -> Edges:
    """Edges from their two ends and their attributes. A weight that is not given is 1."""
    keys = [key for key in dict.fromkeys(key for values in data for key in values) if key != "id"]
    columns = [*ends.columns, *(typed_column([values.get(key) for values in data]) for key in keys)]
    table = replace(ends, header=[*ends.header, *map(str, keys)], columns=columns)
    fixed = {"source": 0, "target": 1}
    if "key" in keys and layered and request.option("layer") is None:
        named = any(role_of(str(key)) == "layer" for key in keys)
        fixed |= {} if named else {"layer": table.header.index("key")}
    found = find_columns(table, request, fixed, layered) if data else fixed
    if "weight" in found:
        weights = columns[found["weight"]]
        numeric = pa.types.is_integer(weights.type) or pa.types.is_floating(weights.type)
        if is_text(weights) or numeric:
            given = np.array([keys[found["weight"] - 2] in values for values in data])
            columns[found["weight"]] = pc.if_else(given, weights, pa.scalar(1).cast(weights.type))
    for role in ("source", "target"):
        request.columns.pop(role, None)
    return edges_in(table, found, request, name)


def _nodes(graph: Any, typed: bool, request: Request) -> Names:
    nodes = {
        str(node): graph.graph.get("node_default", {}) | v for node, v in graph.nodes(data=True)
    }
    labels: Sequence[Any] = checked_labels(graph, "node")
    data: dict[str, dict[str, Any]] = {}
    for id_, values in nodes.items():
        for name, value in _flat(values).items():
            data.setdefault(str(name), {})[id_] = value
    if not typed:
        # igraph and Gephi number the nodes in a file, and keep their names as an attribute.
        by_name = request.option("labels", True) and LAYERS_KEY not in graph.graph
        keys = [
            key for key in ("name", "label") if by_name and len(data.get(key, ())) == len(nodes)
        ]
        texts = list(map(str, data.pop(keys[0]).values() if keys and nodes else nodes))
        labels = compact(text_column(texts)).to_pylist()
    plain = (str, int, float, np.generic, type(None))
    if nested := [n for n, v in data.items() if not all(isinstance(x, plain) for x in v.values())]:
        request.note(f"Ignored the node attributes {listed(nested)}, which hold no single value.")
    data = {name: values for name, values in data.items() if name not in nested}
    return Names(dict(zip(nodes, labels, strict=True)), "the nodes", data=data)


def _flat(values: dict[Any, Any]) -> dict[Any, Any]:
    """Give a position as x and y, however NetworkX, GML or GEXF keeps it."""
    for name in ("pos", "graphics", "viz"):
        place = values.get(name)
        place = place.get("position", place) if isinstance(place, Mapping) else place
        if isinstance(place, list | tuple | np.ndarray) and len(place) in (2, 3):
            place = dict(zip("xyz", place, strict=False))
        if isinstance(place, Mapping) and "x" in place and "x" not in values:
            rest = {key: value for key, value in values.items() if key != name}
            return rest | {axis: place[axis] for axis in "xyz" if axis in place}
    return values
