"""A description of a network in words and tables."""

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError
from daskmux.kernels.layers.structure import DAMPING

N_LISTED, MOST_REPORTED = 10, 5000
LAYER_COLUMNS = {
    "nodes": "n_nodes",
    "sources": "n_sources",
    "targets": "n_targets",
    "edges": "n_edges",
    "density": "density",
    "components": "n_components",
    "clustering": "clustering",
    "reciprocity": "reciprocity",
    "path length": "path_length",
}
LAYER_VARIABLES = (*LAYER_COLUMNS.values(), "path_sources")
DIRECTED_COLUMNS = ("sources", "targets", "reciprocity")
NODE_COLUMNS = ("versatility", "overlap", "activity", "participation")
TERMS = {
    "density": "The share of the pairs of a layer's own nodes that have an edge.",
    "clustering": "The share of the paths of two edges that a third edge closes.",
    "reciprocity": "The share of the edges whose reverse is there too.",
    "path length": "The mean number of edges in a shortest path, over the pairs that have one.",
    "versatility": "The share of its time that a random walker over all layers spends at a node.",
    "overlap": "The sum of a node's degrees in all layers.",
    "activity": "The number of layers in which a node has an edge.",
    "participation": "0 if all of a node's edges lie in one layer, and 1 if they spread evenly.",
}


def summarize(result: xr.Dataset) -> Summary:
    result = _with_both_dims(result)
    labels, edges, activity = (result[name].values for name in ("layer", "n_edges", "activity"))
    columns = {"layer": labels}
    for heading, name in LAYER_COLUMNS.items():
        if result.attrs["n_directed_layers"] or heading not in DIRECTED_COLUMNS:
            columns[heading] = result[name].values
    facts = {
        "n_layers": len(labels),
        "n_nodes": len(activity),
        "n_edges": int(edges.sum()),
        "n_interlayer_edges": int(result.attrs["n_interlayer_edges"]),
        "mean_activity": float(activity.mean()),
    }
    findings = [
        f"Layers have {edges.min():,} to {edges.max():,} edges; the largest is "
        f"{labels[edges.argmax()]}. A node has edges in {facts['mean_activity']:.3g} layers on "
        f"average, and in at most {activity.max():,}."
    ]
    if facts["n_interlayer_edges"]:
        between = counted(facts["n_interlayer_edges"], "edge")
        findings.append(f"The walker of versatility also follows the {between} between layers.")
    elif len(labels) > 1:
        findings.append(
            "No edge joins two layers, so the walker of versatility changes layer only when it "
            "jumps. net.couple() (--couple) joins each node's replicas."
        )
    if len(sampled := labels[result["path_sources"].values < result["n_nodes"].values]):
        findings.append(f"Path lengths are estimates from random nodes in: {fitting(sampled)}.")
    return Summary(
        headline=f"{counted(len(labels), 'layer')}, {counted(len(activity), 'node')} and "
        f"{counted(facts['n_edges'], 'edge')}",
        findings=findings,
        tables=[Table.of_columns("Layers", columns), _nodes(result, N_LISTED)],
        values=facts,
        method="Self loops were ignored. Density refers to the nodes that are present in a layer. "
        "Components and global clustering ignore direction, and shortest paths follow it and "
        "ignore weights. Versatility is the weighted PageRank on the supra-adjacency matrix, with "
        f"damping {DAMPING}, summed over a node's replicas.",
        citations=[citations.PARTICIPATION, citations.VERSATILITY],
        terms=TERMS,
    )


def tables(result: xr.Dataset) -> list[Table]:
    return [_nodes(result, MOST_REPORTED)] if result["node"].size > N_LISTED else []


def _with_both_dims(result: xr.Dataset) -> xr.Dataset:
    """A user may have selected a single layer or node, which xarray then keeps as a scalar."""
    if not (result["layer"].size and result["node"].size):
        raise InputError("Select at least one layer and one node of the description.")
    for dim, names in (("layer", LAYER_VARIABLES), ("node", NODE_COLUMNS)):
        if dim not in result.dims:
            listed = result[list(names)].expand_dims(dim)
            result = result.drop_vars([dim, *names]).assign(listed.data_vars)
    return result


def _nodes(result: xr.Dataset, count: int) -> Table:
    order = np.argsort(-result["versatility"].values, kind="stable")[:count]
    columns = {name: result[name].values[order] for name in ("node", *NODE_COLUMNS)}
    is_whole = count >= result.sizes["node"]
    return Table.of_columns("Nodes" if is_whole else f"The {count:,} most versatile nodes", columns)
