"""The tasks of a validation. All but mutual routing take one layer each."""

from functools import reduce
from typing import Any

import numpy as np

from daskmux.analyses.geometry.embedded import draw_replica
from daskmux.analyses.geometry.fit import Structure, connection_curve, likelihood_of, structure_of
from daskmux.analyses.geometry.hidden_edges import judge_swaps, score_hidden_edges, swap_auc
from daskmux.analyses.geometry.inputs import layer_coordinates
from daskmux.analyses.geometry.layer import LayerEdges
from daskmux.analyses.geometry.routing import routable_nodes, route
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Region, Spec

MOST_SWAPPED = 10_000

Shared = tuple[Multiplex, Spec]


def route_layer(shared: Shared, region: Region, inputs: Arrays) -> dict[str, Any]:
    return _one_layer(_route(shared, list(region["layer"])))


def route_mutually(shared: Shared, region: Region, inputs: Arrays) -> dict[str, Any]:
    found = _route(shared, list(range(len(shared[0].layers))))
    return {f"mutual_{name}": value for name, value in found.items()}


def hide_edges(shared: Shared, region: Region, inputs: Arrays) -> dict[str, Any]:
    (net, spec), (layer,) = shared, region["layer"]
    rng = stream(spec.parameters["seed"], "hide", net.layers[layer])
    scores = score_hidden_edges(_placed_edges(shared, layer), spec.parameters["sweeps"], rng)
    return _one_layer(scores._asdict())


def measure_fit(shared: Shared, region: Region, inputs: Arrays) -> dict[str, Any]:
    (net, spec), (layer,) = shared, region["layer"]
    edges, found = _placed_edges(shared, layer), layer_coordinates(spec.inputs, layer)
    label, seed = net.layers[layer], spec.parameters["seed"]
    values: dict[str, Any] = {"edge_share": len(edges) / max(len(LayerEdges.of(net, layer)), 1)}
    if len(edges):
        rng = stream(seed, "fit", label)
        values["log_likelihood"], values["n_coincident"] = likelihood_of(found, edges)
        tested = edges.take(rng.permutation(len(edges))[:MOST_SWAPPED])
        values["seen_angle_auc"] = swap_auc(judge_swaps(found, edges, tested, rng))[0]
        names = "n_pairs", "observed_probability", "model_probability"
        values |= zip(names, connection_curve(found, edges, rng), strict=True)
    else:
        unknown = np.full(len(region["chi"]), np.nan)
        values |= {"log_likelihood": np.nan, "n_coincident": 0, "seen_angle_auc": np.nan}
        values |= {"observed_probability": unknown, "model_probability": unknown}
        values["n_pairs"] = np.zeros(len(unknown))
    values["n_pairs"] = values["n_pairs"].astype(np.int64)

    n_placed = max(int(np.isfinite(found.theta).any(axis=0).sum()), 1)
    values |= structure_of(edges, n_placed)._asdict()
    replicas = [
        structure_of(draw_replica(found, seed, label, run), n_placed) for run in region["replica"]
    ]
    for name in Structure._fields:
        values[f"replica_{name}"] = [getattr(replica, name) for replica in replicas]
    return _one_layer(values)


def _route(shared: Shared, layers: list[int]) -> dict[str, Any]:
    """Route over these layers, between the nodes that are routable in each that has some."""
    net, spec = shared
    edges = [_placed_edges(shared, layer) for layer in layers]
    routable = [nodes for nodes in map(routable_nodes, edges) if len(nodes)]
    ends = reduce(np.intersect1d, routable) if routable else np.empty(0, np.int64)
    rng = stream(spec.parameters["seed"], "route", [net.layers[layer] for layer in layers])
    theta, r = spec.inputs["theta"][:, layers], spec.inputs["r"][:, layers]
    success, stretch, n_nodes = route(edges, theta, r, ends, spec.parameters["pairs"], rng)
    return {"routing_success": success, "routing_stretch": stretch, "n_routed_nodes": n_nodes}


def _placed_edges(shared: Shared, layer: int) -> LayerEdges:
    net, spec = shared
    return LayerEdges.of(net, layer).between_placed(spec.inputs["theta"][:, layer])


def _one_layer(values: dict[str, Any]) -> dict[str, Any]:
    return {name: [value] for name, value in values.items()}
