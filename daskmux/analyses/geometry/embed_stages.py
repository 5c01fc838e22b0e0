"""The tasks of an embedding: run the chains, choose the best, and lay it out by node."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daskmux.kernels.embedding.alignment import offsets_from, spread_of
from daskmux.kernels.embedding.chain import first_kappa, run_chain
from daskmux.kernels.embedding.degrees import fit_prior
from daskmux.kernels.embedding.graph import SplitGraph, split_graph
from daskmux.kernels.geometric.coordinates import radii
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.network.reciprocity import reciprocity
from daskmux.runtime.plan import Arrays, Region

Shared = tuple[Multiplex, Mapping[str, Any]]


def run_chains(shared: Shared, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    (net, parameters), (chain,) = shared, region["chain"]
    shape = len(region["layer"]), 1
    theta, kappa = np.full((2, *shape, len(region["copy"])), np.nan)
    beta, mu, score, log_likelihood = np.full((4, *shape), np.nan)
    for row, layer in enumerate(region["layer"]):
        whole = _split(net, layer)
        component = whole.take(whole.largest_component())
        if component.obstacle():
            continue
        prior = fit_prior(whole, parameters["gamma"])
        # Keyed by label: equal layers must not share their noise, nor depend on the selection.
        rng = stream(parameters["seed"], "embed", net.layers[layer], chain)
        found = run_chain(component, prior, parameters["beta"], parameters["sweeps"], rng)
        theta[row, 0, : len(found.theta)] = found.theta
        kappa[row, 0, : len(found.kappa)] = found.kappa
        score[row], log_likelihood[row] = found.mean_log_likelihood, found.log_likelihood
        beta[row] = found.beta
        mu[row] = found.scale * len(net.nodes) / (2 * np.pi)
    return {
        "chain_theta": theta,
        "chain_kappa": kappa,
        "chain_beta": beta,
        "chain_mu": mu,
        "chain_log_likelihood": score,
        "chain_result": log_likelihood,
    }


def best_chains(shared: Shared, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    scores = inputs["chain_log_likelihood"]
    return {"best_chain": np.where(np.isnan(scores[:, 0]), -1, scores.argmax(axis=1))}


def coordinates(shared: Shared, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    net, parameters = shared
    layers = [
        _describe(net, layer, parameters["gamma"], {name: v[row] for name, v in inputs.items()})
        for row, layer in enumerate(region["layer"])
    ]
    values: dict[str, ArrayLike] = {name: [layer[name] for layer in layers] for name in layers[0]}
    selected = net.select(layers=[net.layers[layer] for layer in region["layer"]])
    return values | {"reciprocity": reciprocity(selected)}


def _split(net: Multiplex, layer: int) -> SplitGraph:
    span = net.span(layer)
    return split_graph(net.source[span], net.target[span], bool(net.directed[layer]))


def _describe(net: Multiplex, layer: int, gamma: float | None, chains: Arrays) -> dict[str, Any]:
    """One layer's value of each variable."""
    whole, n = _split(net, layer), len(net.nodes)
    copies = whole.largest_component()
    component, best = whole.take(copies), int(chains["best_chain"])
    beta, mu = chains["chain_beta"][best], chains["chain_mu"][best]
    theta, spread, kappa, r = np.full((4, 2, n), np.nan)
    exponents, distance = np.full(2, np.nan), np.full(len(chains["chain_beta"]), np.nan)
    if best >= 0:
        prior, angles = fit_prior(whole, gamma), chains["chain_theta"][:, : len(copies)]
        offsets = np.array([offsets_from(angles[best], other) for other in angles])
        hidden = first_kappa(whole, prior, beta)
        hidden[copies] = chains["chain_kappa"][best, : len(copies)]
        theta = _by_node(component, angles[best], n)
        spread = _by_node(component, spread_of(offsets), n)
        kappa = _by_node(whole, hidden, n)
        r = radii(kappa[0], kappa[1], prior.least_kappa[0], prior.least_kappa[-1], mu, n)
        exponents, distance = prior.gamma[[0, -1]], np.abs(offsets).mean(axis=1)
    by_side = {"theta": theta, "spread": spread, "kappa": kappa, "r": r, "gamma": exponents}
    by_side["n_without_angle"] = np.isnan(theta).sum(axis=1)
    return {
        **{f"{name}_out": both[0] for name, both in by_side.items()},
        **{f"{name}_in": both[1] for name, both in by_side.items()},
        "beta": beta,
        "mu": mu,
        "log_likelihood": chains["chain_result"][best],
        "chain_distance": distance,
        "disagreement": np.median(np.delete(distance, best)) if len(distance) > 1 else np.nan,
        "n_edges": whole.n_edges,
        "edge_share": component.n_edges / whole.n_edges if whole.n_edges else np.nan,
        "density": component.n_edges / component.n_pairs if whole.n_edges else np.nan,
        "directed": whole.n_sides - 1,
        "obstacle": component.obstacle(),
    }


def _by_node(graph: SplitGraph, values: NDArray[np.float64], n: int) -> NDArray[np.float64]:
    """The copies' values as a row for sources and a row for targets."""
    rows = np.full((graph.n_sides, n), np.nan)
    rows[graph.side, graph.node] = values
    return rows[[0, -1]]
