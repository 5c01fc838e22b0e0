"""Greedy attacks on the largest component, from which the search for the worst one starts.

Each score is of one layer within that component, and the layers' scores are added.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.robustness.centralities import Steps, betweenness, core_number
from daskmux.analyses.robustness.fates import in_largest_after
from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.kernels.arrays import Floats
from daskmux.kernels.cascades.graph import Ids
from daskmux.kernels.cascades.rules import Scenario

Heuristic = Callable[[list[Steps], np.random.Generator], Floats]

MOST_BATCHES = 100
SOURCES_PER_BATCH = 48
SPREADING_STEPS = 8


def greedy_order(
    net: AttackedNetwork,
    scenario: Scenario,
    heuristic: Heuristic,
    batch: int,
    rng: np.random.Generator,
) -> Ids:
    """Remove the nodes of highest score, a batch at a time. The scenario's order breaks ties."""
    taken, rest = np.empty(0, np.uint32), scenario.attack.order
    for _ in range(MOST_BATCHES):
        inside = in_largest_after(net, scenario.with_order(taken))[net.edge_worth > 0]
        layers = [steps.among(inside[at]) for at, steps in enumerate(net.path_steps)]
        scores = heuristic(layers, rng)[rest]
        ranking = np.argsort(-scores, kind="stable")
        chosen = ranking[:batch][scores[ranking[:batch]] > 0]
        if not len(chosen):
            break
        taken, rest = np.append(taken, rest[chosen]), np.delete(rest, chosen)
    return np.append(taken, rest)


def through_degree(layers: list[Steps], rng: np.random.Generator) -> Floats:
    """The geometric mean of the degrees in and out, which is 0 where no path leads through."""
    return _summed([np.sqrt(_degree(layer) * _degree(layer, inward=True)) for layer in layers])


def degree_in_core(layers: list[Steps], rng: np.random.Generator) -> Floats:
    """The degree without the trees that hang on (Zdeborová et al., Sci. Rep. 6, 37954, 2016)."""
    # An undirected edge counts twice, so a tree has core number 2.
    cores = [layer.among(core_number(layer, rng) > 2) for layer in layers]
    return through_degree(cores, rng) + 1e-6 * through_degree(layers, rng)


def effective_degree(layers: list[Steps], rng: np.random.Generator) -> Floats:
    """Effective multiplex degree (Baxter, Timár and Mendes, Phys. Rev. E 98, 032307, 2018).

    Each node shares its weight among its layers, and within each among its neighbours.
    """
    layers = [layer.both_ways() for layer in layers]
    degrees = np.array([_degree(layer) for layer in layers])
    shares = 1 / np.maximum(degrees * np.count_nonzero(degrees, axis=0), 1)
    weight: Floats = degrees.sum(axis=0)
    for _ in range(SPREADING_STEPS):
        weight = _summed(
            [
                np.bincount(layer.target, (weight * share)[layer.source], layer.n)
                for layer, share in zip(layers, shares, strict=True)
            ]
        )
    return weight


def shortest_paths(layers: list[Steps], rng: np.random.Generator, sparsest: bool = False) -> Floats:
    """Betweenness from a few sources, in all layers or in the one with the fewest edges."""
    if sparsest:
        layers = [min(layers, key=lambda layer: len(layer.source) or np.inf)]
    paths = _summed([betweenness(layer, rng, SOURCES_PER_BATCH) for layer in layers])
    return paths + 1e-6 * through_degree(layers, rng)


HEURISTICS: list[Heuristic] = [
    through_degree,
    degree_in_core,
    effective_degree,
    shortest_paths,
    partial(shortest_paths, sparsest=True),
]


def _degree(layer: Steps, inward: bool = False) -> Floats:
    return np.bincount(layer.target if inward else layer.source, minlength=layer.n).astype(float)


def _summed(scores: list[NDArray[Any]]) -> Floats:
    total: Floats = np.sum(scores, axis=0)
    return total
