"""Which nodes and edges carry the distance between two layers, or two groups of layers."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Unpack

import numpy as np
import xarray as xr
from scipy import sparse

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers import EXPLAIN
from daskmux.analyses.layers.explain_summary import summarize as summarize
from daskmux.analyses.layers.explain_summary import tables as tables
from daskmux.analyses.reduction import WEIGHTED
from daskmux.analyses.reduction.inputs import usable_layers
from daskmux.errors import InputError, true_or_false, unwrapped
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.distance import SAME_DENSITY
from daskmux.kernels.entropy.layers import merged_groups
from daskmux.kernels.layers.contributions import component_labels, entropy_parts
from daskmux.network import Label, Multiplex, checked_network, label_array
from daskmux.network.labels import listed, positions_of
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

SIDES = ("first", "second")
VARIABLES = {
    "distance": Variable((), "f8", "Jensen-Shannon distance of the two sides"),
    "contribution": Variable(("node",), "f8", "the node's part of the squared distance", "bit"),
    "edge_contribution": Variable(
        ("edge",), "f8", "the edge's part of the squared distance", "bit"
    ),
    "edge_share": Variable(("side", "edge"), "f8", "the edge's share of the side's weight"),
    "member_share": Variable(("side", "layer"), "f8", "the layer's share of the side's weight"),
    "edge_ends": Variable(("edge", "end"), "i8", "positions of the edge's two nodes"),
}
PARTS = {
    f"{dim}_entropy": Variable(
        ("density", dim), "f8", "part of an entropy", "bit", {"density": 1}, internal=True
    )
    for dim in ("node", "edge")
}


class _Sides(NamedTuple):
    """The two merged layers, on the pairs of nodes that either joins."""

    n_nodes: int
    low: Indices
    high: Indices
    edge_share: Floats
    member_share: Floats


@with_run_options
def explain(
    net: Multiplex,
    first: Label | Iterable[Label],
    second: Label | Iterable[Label] | None = None,
    *,
    weighted: bool = WEIGHTED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Split the squared distance of two layers or groups among the nodes, and among the edges.

    It needs all eigenvectors, so its time grows as the cube of the largest component's nodes.

    Parameters
    ----------
    net : Multiplex
        The network. Direction, self loops and edges between layers are left aside.
    first, second : label or iterable of labels
        A layer, or layers to merge. By default `second` is all layers that are not in `first`.
    weighted : bool, default True
        If False, every pair of joined nodes counts as 1 in its layer.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``distance``: the Jensen-Shannon distance, as in `reduce`.
        - ``contribution(node)``: never negative, and adds up to the squared distance.
        - ``edge_contribution(edge)``: adds up to the same. A few may be negative.
        - ``edge_share(side, edge)``, ``member_share(side, layer)``: how much of each side's weight
          one pair of nodes, or one layer, supplies.
        - ``edge_ends(edge, end)``: the positions in `node` of the two nodes that name an edge.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.explain(dm.planted_multiplex(50), ["A1", "A2"], "B1")
    >>> bool(abs(result.contribution.sum() - result.distance**2) < 1e-9)
    True
    >>> result.member_share.sel(side="first").values
    array([0.5, 0.5, 0. ])
    """
    one = _layers_of(checked_network(net), first)
    other = _layers_of(net, set(net.layers).difference(one) if second is None else second)
    parameters = {"first": one, "second": other, "weighted": true_or_false("weighted", weighted)}
    used = net.select(layers=_layers_of(net, {*one, *other}))
    return execute(plan(EXPLAIN.spec(parameters, used.to_arrays(), net.history)), **run)


def _layers_of(net: Multiplex, side: Any) -> list[Label]:
    """The labels of one side, in the network's order."""
    side = unwrapped(side)
    labels = side if np.iterable(side) and not isinstance(side, str) else [side]
    if not len(positions := positions_of(labels, net.layers, "layer")):
        raise InputError("Each side of an explanation needs at least one layer.")
    return [net.layers[position] for position in np.sort(positions)]


def plan(spec: Spec) -> Plan:
    net = Multiplex.from_arrays(spec.inputs)
    usable = usable_layers(net, spec.parameters["weighted"])
    layers = usable.layers
    member_share = np.zeros((2, layers.n_layers))
    for row, side in enumerate(SIDES):
        members = np.flatnonzero(np.isin(usable.labels, label_array(spec.parameters[side])))
        if not len(members):
            raise InputError(f"There is no edge in {listed(spec.parameters[side])} to compare.")
        member_share[row, members] = merged_groups(layers, [members]).shares
    keys = layers.low.astype(np.int64) * layers.n_nodes + layers.high
    pairs, pair_of_edge = np.unique(keys, return_inverse=True)
    table = sparse.csr_array((2 * layers.weight, pair_of_edge, layers.edge_starts))
    low, high = np.divmod(pairs, layers.n_nodes)
    sides = _Sides(layers.n_nodes, low, high, member_share @ table, member_share)

    sizes = np.bincount(component_labels(layers.n_nodes, low, high)).astype(float)
    seconds, memory = 0.002 + 3e-10 * (sizes**3).sum(), int(48 * sizes.max() ** 2)
    tasks = [Task({"density": range(k, k + 1)}, seconds=seconds, memory=memory) for k in range(3)]
    names = [f"{net.nodes[i]} – {net.nodes[j]}" for i, j in zip(low, high, strict=True)]
    labelled = {"side": SIDES, "node": net.nodes, "edge": names}
    return Plan(
        spec,
        dims={dim: label_array(labels) for dim, labels in labelled.items()}
        | {"layer": usable.labels, "density": 3, "end": 2},
        variables=VARIABLES | PARTS,
        stages=[
            Stage("entropies", _split_entropy, tuple(PARTS), tasks=tasks),
            Stage("contributions", _contributions, tuple(VARIABLES), tuple(PARTS)),
        ],
        shared=sides,
        attrs=usable.attrs,
    )


def _split_entropy(sides: _Sides, region: Region, inputs: Arrays) -> Mapping[str, Floats]:
    """The densities are the first side's, the second's, and their mixture."""
    share = [*sides.edge_share, sides.edge_share.mean(axis=0)][region["density"].start]
    by_node, by_edge = entropy_parts(sides.n_nodes, sides.low, sides.high, share / 2)
    return {"node_entropy": by_node[None], "edge_entropy": by_edge[None]}


def _contributions(sides: _Sides, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    by_node, by_edge = (inputs[name][2] - inputs[name][:2].mean(axis=0) for name in PARTS)
    by_node = np.maximum(by_node, 0)
    if np.allclose(sides.edge_share[0], sides.edge_share[1], rtol=SAME_DENSITY, atol=0):
        by_node[:], by_edge[:] = 0, 0
    return {
        "distance": min(by_node.sum(), 1) ** 0.5,
        "contribution": by_node,
        "edge_contribution": by_edge,
        "edge_share": sides.edge_share,
        "member_share": sides.member_share,
        "edge_ends": np.column_stack([sides.low, sides.high]),
    }
