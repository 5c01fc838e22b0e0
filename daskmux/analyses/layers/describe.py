"""The figures for a paper's data section, by layer and by node."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers import DESCRIBE
from daskmux.analyses.layers.describe_summary import summarize as summarize
from daskmux.analyses.layers.describe_summary import tables as tables
from daskmux.analyses.layers.measures import degree_table
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.kernels.layers.structure import mean_path_length, pagerank, transitivity
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.network.supra import supra_edges
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

MOST_EXACT_NODES = 20_000
SAMPLED_SOURCES = 256
"""In a layer of more nodes, paths are measured from this many."""

BY_LAYER = {
    name: Variable(("layer",), dtype, meaning)
    for name, dtype, meaning in [
        ("n_nodes", "i8", "nodes that are present"),
        ("n_sources", "i8", "nodes with an outgoing edge"),
        ("n_targets", "i8", "nodes with an incoming edge"),
        ("n_edges", "i8", "edges, without self loops"),
        ("total_weight", "f8", "sum of the edges' weights"),
        ("density", "f8", "share of the pairs of present nodes that have an edge"),
        ("n_components", "i8", "components of the present nodes, whatever the direction"),
        ("largest_component", "i8", "nodes in the largest component"),
        ("clustering", "f8", "share of the paths of two edges that a third edge closes"),
        ("reciprocity", "f8", "share of the edges whose reverse is there too"),
        ("path_length", "f8", "mean number of edges in a shortest path, where there is one"),
        ("path_sources", "i8", "nodes from which paths were measured"),
    ]
}
BY_NODE = {
    "overlap": Variable(("node",), "i8", "sum of the node's degrees"),
    "activity": Variable(("node",), "i8", "layers in which the node has an edge"),
    "participation": Variable(("node",), "f8", "how evenly its edges spread over the layers"),
}
VERSATILITY = Variable(("node",), "f8", "PageRank on the supra-adjacency, summed over replicas")


@with_run_options
def describe(net: Multiplex, **run: Unpack[RunOptions]) -> xr.Dataset:
    """Describe each layer and each node. Only `total_weight` and `versatility` use the weights.

    Parameters
    ----------
    net : Multiplex
        The network. A self loop only makes its node present in a layer.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - By `layer`: ``n_nodes``, ``n_sources``, ``n_targets``, ``n_edges``, ``total_weight``,
          ``density``, ``n_components``, ``largest_component``, ``clustering``, ``reciprocity`` and
          ``path_length``. In a layer of over 20,000 nodes, paths start from ``path_sources``
          random nodes only.
        - ``degree(layer, node)``: in a directed layer, in-degree plus out-degree.
        - ``overlap(node)``: the sum of a node's degrees, and ``activity(node)``: its layers.
        - ``participation(node)``: from 0, with all edges in one layer, to 1, with as many in each.
        - ``versatility(node)``: PageRank over all layers and the edges between them.

    Examples
    --------
    >>> import numpy as np
    >>> import daskmux as dm
    >>> triangle, path = 1 - np.eye(3), np.eye(3, k=1) + np.eye(3, k=-1)
    >>> result = dm.describe(dm.Multiplex.from_matrices([triangle, path]))
    >>> result.clustering.values, result.overlap.values
    (array([1., 0.]), array([3, 4, 3]))
    """
    inputs = checked_network(net).with_known_direction().to_arrays()
    return execute(plan(DESCRIBE.spec({}, inputs, net.history)), **run)


def plan(spec: Spec) -> Plan:
    net = Multiplex.from_arrays(spec.inputs)
    n_nodes, n_layers, edges = len(net.nodes), len(net.layers), np.diff(net.offsets)
    if not n_nodes or not n_layers:
        raise InputError("This network has no nodes or no layers, so there is nothing to describe.")
    sources = np.minimum(2 * edges, n_nodes)
    sources[sources > MOST_EXACT_NODES] = SAMPLED_SOURCES
    seconds = 1e-3 + 1e-8 * n_nodes + edges * (3e-7 + 1e-9 * sources)
    chunks = {"layer": max(1, min(int(0.5 / seconds.mean()), 2**24 // n_nodes))}
    memory = 150 * int(edges.max()) + 8 * n_nodes * chunks["layer"]
    tasks = [
        Task({"layer": layers}, seconds=float(seconds[layers].sum()), memory=memory)
        for layers in spans(n_layers, chunks["layer"])
    ]
    measured = {
        "degree": Variable(("layer", "node"), "i4", "edges of the node in the layer", "", chunks),
        "layer_facts": Variable(("layer", "fact"), "f8", "the figures by layer", "", chunks, True),
    }
    n_edges = len(net.weight) + net.interlayer_edges.n_edges
    gathering = Task(seconds=0.002 + 1e-7 * n_edges, memory=60 * n_edges)
    ranking = Task(
        seconds=0.002 + 5e-7 * (n_edges + n_nodes * n_layers),
        memory=160 * n_edges + 48 * n_nodes * n_layers,
    )
    return Plan(
        spec,
        dims={
            "layer": label_array(net.layers),
            "node": label_array(net.nodes),
            "fact": len(BY_LAYER),
        },
        variables=BY_LAYER | measured | BY_NODE | {"versatility": VERSATILITY},
        stages=[
            Stage("layers", _measure_layers, tuple(measured), tasks=tasks),
            Stage("tables", _gather, (*BY_LAYER, *BY_NODE), ("layer_facts",), [gathering]),
            Stage("versatility", _versatility, ("versatility",), tasks=[ranking]),
        ],
        shared=net,
        attrs={
            "n_directed_layers": sum(map(bool, net.directed)),
            "n_interlayer_edges": net.interlayer_edges.n_edges,
        },
    )


def _measure_layers(net: Multiplex, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    degree, facts = np.zeros((len(region["layer"]), len(net.nodes)), np.int32), []
    for row, position in enumerate(region["layer"]):
        span = net.span(position)
        present, ends = np.unique([net.source[span], net.target[span]], return_inverse=True)
        ends = ends.reshape(2, -1)
        is_edge = ends[0] != ends[1]
        degree[row, present] = np.bincount(ends[:, is_edge].ravel(), minlength=len(present))
        figures = _figures(len(present), ends[:, is_edge], bool(net.directed[position]))
        with np.errstate(over="ignore"):
            figures["total_weight"] = net.weight[span][is_edge].sum()
        facts.append([figures[name] for name in BY_LAYER])
    return {"degree": degree, "layer_facts": facts}


def _figures(n: int, ends: Any, directed: bool) -> dict[str, Any]:
    """Of a layer whose `n` present nodes are numbered from 0."""
    n_edges = ends.shape[1]
    listed = sparse.csr_array((np.ones(n_edges, np.int8), tuple(ends)), shape=(n, n))
    symmetric = listed + listed.T
    graph = listed if directed else symmetric
    sizes = np.bincount(connected_components(listed, directed=False)[1])
    sources = np.arange(n)
    if n > MOST_EXACT_NODES:
        sources = stream(0, "path sources").choice(n, SAMPLED_SOURCES, replace=False)
    return {
        "n_nodes": n,
        "n_sources": np.count_nonzero(np.diff(graph.indptr)),
        "n_targets": np.count_nonzero(np.bincount(graph.indices)),
        "n_edges": n_edges,
        "density": graph.nnz / (n * (n - 1)) if n > 1 else np.nan,
        "n_components": len(sizes),
        "largest_component": sizes.max(initial=0),
        "clustering": transitivity(symmetric),
        "reciprocity": 2 - symmetric.nnz / graph.nnz if n_edges else np.nan,
        "path_length": mean_path_length(graph, sources),
        "path_sources": len(sources),
    }


def _gather(net: Multiplex, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    degree, n_layers = degree_table(net), len(net.layers)
    overlap, participation = degree.sum(axis=0), np.full(len(net.nodes), np.nan)
    if n_layers > 1:
        joined = overlap > 0
        concentration = degree.power(2).sum(axis=0)[joined] / overlap[joined] ** 2
        participation[joined] = (1 - concentration) * n_layers / (n_layers - 1)
    return {
        **dict(zip(BY_LAYER, inputs["layer_facts"].T, strict=True)),
        "overlap": overlap,
        "activity": degree.sign().sum(axis=0),
        "participation": participation,
    }


def _versatility(net: Multiplex, region: Region, inputs: Arrays) -> Mapping[str, Floats]:
    rank = pagerank(len(net.layers) * len(net.nodes), *supra_edges(net.without_loops()))
    return {"versatility": rank.reshape(len(net.layers), -1).sum(axis=0)}
