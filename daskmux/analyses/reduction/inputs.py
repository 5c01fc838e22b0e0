"""What the analyses of entropy share: their options, and a network's usable layers."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.reduction.batches import Probing
from daskmux.errors import InputError, one_of, true_or_false, whole_number
from daskmux.kernels import trees
from daskmux.kernels.entropy.estimate import PROBES_PER_BLOCK
from daskmux.kernels.entropy.layers import Layers, prepare_layers
from daskmux.network import Multiplex, checked_network, label_array

LINKAGES = (*trees.LINKAGES, "recompute")
METHODS = ("exact", "estimate")
MEMORY_REMEDY = (
    'The ways out: an estimate with standard errors (method="estimate", --method estimate), '
    "fewer layers or nodes (net.select, --layers, --nodes), or a machine with more memory."
)


@dataclass(frozen=True)
class UsableLayers:
    """The layers that have an edge, ready for the kernels."""

    layers: Layers
    labels: NDArray[Any]
    attrs: Mapping[str, Any]
    """What a summary should say about the input."""


def entropy_parameters(
    weighted: object, method: object, probes: object, seed: object
) -> dict[str, Any]:
    """The options, checked. Those of an estimate are no part of an exact job."""
    parameters = {
        "weighted": true_or_false("weighted", weighted),
        "method": one_of("method", method, METHODS),
    }
    blocks = math.ceil(whole_number("probes", probes, 16, 100_000) / PROBES_PER_BLOCK)
    sampling = {"probes": blocks * PROBES_PER_BLOCK, "seed": whole_number("seed", seed)}
    return parameters | sampling if method == "estimate" else parameters


def tree_parameters(linkage: object, weighted: object) -> dict[str, Any]:
    """The options that every tree of layers has, checked."""
    return {
        "linkage": one_of("linkage", linkage, LINKAGES),
        "weighted": true_or_false("weighted", weighted),
    }


def check_linkage_takes_distances(linkage: str) -> None:
    if linkage == "recompute":
        raise InputError(
            "The linkage recompute measures exact distances as it goes, so it takes neither other "
            "distances nor an estimate. Choose another linkage."
        )


def order_parameters(ordered: object) -> dict[str, Any]:
    return {"ordered": True} if true_or_false("ordered", ordered) else {}


def probing_of(parameters: Mapping[str, Any]) -> Probing | None:
    """The settings of an estimate, or None for an exact job."""
    if parameters.get("method") != "estimate":
        return None
    return Probing(parameters["probes"], parameters["seed"])


def network_arrays(net: object) -> dict[str, NDArray[Any]]:
    """A job's inputs, for what should be a network."""
    return dict(checked_network(net).to_arrays())


def usable_layers(net: Multiplex, weighted: bool) -> UsableLayers:
    """Leave out the layers without an edge, which have no density matrix, and name them."""
    undirected = np.array([directed is False for directed in net.directed], dtype=bool)
    table = (net.offsets, net.source, net.target, net.weight)
    layers = prepare_layers(len(net.nodes), *table, undirected=undirected, weighted=weighted)
    attrs = input_attrs(net, layers.kept)
    if not undirected[layers.kept].all():
        attrs["direction"] = "ignored"
    return UsableLayers(layers, label_array(net.layers)[layers.kept], attrs)


def input_attrs(net: Multiplex, kept: NDArray[Any]) -> dict[str, Any]:
    """What an analysis of the layers at these positions leaves aside."""
    attrs: dict[str, Any] = {"n_nodes": len(net.nodes)}
    if len(kept) < len(net.layers):
        attrs["empty_layers"] = np.delete(label_array(net.layers), kept).tolist()
    if net.interlayer_edges.n_edges:
        attrs["n_interlayer_edges"] = net.interlayer_edges.n_edges
    return attrs


def check_comparable(n_usable: int, net: Multiplex) -> None:
    if n_usable < 2:
        raise InputError(
            "This analysis needs at least two layers with an edge between two nodes; the network "
            f"has {n_usable} (of {len(net.layers):,} in all)."
        )


def reducible_layers(net: Multiplex, weighted: bool) -> UsableLayers:
    """The usable layers, if q is defined for them."""
    usable = usable_layers(net, weighted)
    layers = usable.layers
    check_comparable(layers.n_layers, net)
    if np.ptp(layers.low) == 0 and np.ptp(layers.high) == 0:
        raise InputError(
            "Every layer is the same single edge. The aggregate then has entropy 0, and the "
            "quality q, which divides by it, is undefined."
        )
    return usable
