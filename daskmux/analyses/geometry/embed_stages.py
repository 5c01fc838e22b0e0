"""The tasks of an embedding: run the chains, test on hidden edges, and lay out the best chain."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from daskmux.analyses.geometry.hidden_edges import score_hidden_edges
from daskmux.analyses.geometry.layer import LayerEdges, by_node
from daskmux.kernels.draws import key_of
from daskmux.kernels.embedding.alignment import offsets_from, spread_of
from daskmux.kernels.embedding.chain import Chain, ChainState, count_steps, first_kappa
from daskmux.kernels.embedding.degrees import fit_prior
from daskmux.kernels.geometric.coordinates import radii
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.network.reciprocity import reciprocity
from daskmux.runtime.plan import Arrays, Region

TRIAL_SWEEPS = 16
"""Of the chains that embed a layer with edges hidden. More hardly change how well they do."""

Shared = tuple[Multiplex, Mapping[str, Any]]


def state_name(steps_taken: int) -> str:
    return f"state_{steps_taken}"


def advance_chains(
    shared: Shared, region: Region, inputs: Arrays, start: int, stop: int
) -> dict[str, ArrayLike]:
    """A leg that is not the last: it hands on the chains' states."""
    states = np.full((len(region["layer"]), 1, len(region["state"])), np.nan)
    for row, _, state in _advanced(shared, region, inputs, range(start, stop)):
        packed = state.packed()
        states[row, 0, : len(packed)] = packed
    return {state_name(stop): states}


def finish_chains(
    shared: Shared, region: Region, inputs: Arrays, start: int, stop: int
) -> dict[str, ArrayLike]:
    """The last leg, which is the only one of a short chain."""
    shape, n = (len(region["layer"]), 1), len(shared[0].nodes)
    theta, kappa = np.full((2, *shape, len(region["copy"])), np.nan)
    beta, mu, score, log_likelihood = np.full((4, *shape), np.nan)
    for row, chain, state in _advanced(shared, region, inputs, range(start, stop)):
        found = chain.finish(state)
        theta[row, 0, : len(found.theta)] = found.theta
        kappa[row, 0, : len(found.kappa)] = found.kappa
        score[row], log_likelihood[row] = found.mean_log_likelihood, found.log_likelihood
        beta[row], mu[row] = found.beta, found.scale * n / (2 * np.pi)
    return {
        "chain_theta": theta,
        "chain_kappa": kappa,
        "chain_beta": beta,
        "chain_mu": mu,
        "chain_log_likelihood": score,
        "chain_result": log_likelihood,
    }


def _advanced(
    shared: Shared, region: Region, inputs: Arrays, steps: range
) -> Iterator[tuple[int, Chain, ChainState]]:
    """For each layer of the region that can be embedded: its row, its chain, and the new state."""
    (net, parameters), (index,) = shared, region["chain"]
    for row, layer in enumerate(region["layer"]):
        whole = LayerEdges.of(net, layer).split()
        graph = whole.take(whole.largest_component())
        if graph.obstacle():
            continue
        # Keyed by label: equal layers must not share their noise, nor depend on the selection.
        key = key_of(parameters["seed"], "embed", net.layers[layer], index)
        prior, n_steps = fit_prior(whole, parameters["gamma"]), count_steps(parameters["sweeps"])
        chain = Chain(graph, prior, parameters["beta"], n_steps, key)
        if steps.start:
            state = ChainState.unpacked(inputs[state_name(steps.start)][row, 0], len(graph.node))
        else:
            state = chain.start()
        yield row, chain, chain.advance(state, steps)


def hide_edges(shared: Shared, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    net, parameters = shared
    scores = []
    for layer in region["layer"]:
        rng = stream(parameters["seed"], "hide", net.layers[layer])
        scores.append(score_hidden_edges(LayerEdges.of(net, layer), TRIAL_SWEEPS, rng))
    return {
        "angle_auc": [score.angle_auc for score in scores],
        "angle_auc_error": [score.angle_auc_error for score in scores],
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


def _describe(net: Multiplex, layer: int, gamma: float | None, chains: Arrays) -> dict[str, Any]:
    """One layer's value of each variable."""
    whole, n = LayerEdges.of(net, layer).split(), len(net.nodes)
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
        theta = by_node(component, angles[best], n)
        spread = by_node(component, spread_of(offsets), n)
        kappa = by_node(whole, hidden, n)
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
