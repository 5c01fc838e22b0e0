"""Hide a tenth of a layer's edges, embed the rest, and see how well the hidden ones are found.

An AUC is the chance that a hidden edge outranks a non-edge, with ties counting half. Against
random non-edges it is high in any network with hubs, even a random one. So the angles are also
judged alone, against non-edges that join the source of one hidden edge to the target of another.
Those have the hidden edges' degrees, and without a geometry the AUC is then 0.5.
"""

import math
from typing import NamedTuple

import numpy as np

from daskmux.analyses.geometry.layer import IN, OUT, LayerCoordinates, LayerEdges, Nodes, by_node
from daskmux.kernels.arrays import Floats
from daskmux.kernels.embedding.chain import Chain, count_steps
from daskmux.kernels.embedding.degrees import fit_prior

FOLDS = 10
ENOUGH_HIDDEN = 1500
"""A small layer hides one tenth after another, until this many edges or all have been hidden."""
NON_EDGES = 20_000
"""Pairs drawn for each comparison."""

Pairs = tuple[Nodes, Nodes]


class HiddenEdgeScores(NamedTuple):
    """How well hidden edges were found."""

    link_auc: float
    baseline_auc: float
    angle_auc: float
    angle_auc_error: float
    n_hidden: int


def count_folds(n_edges: int) -> int:
    return min(FOLDS, math.ceil(FOLDS * ENOUGH_HIDDEN / max(n_edges, 1)))


def score_hidden_edges(
    edges: LayerEdges, sweeps: int, rng: np.random.Generator
) -> HiddenEdgeScores:
    """Hidden edges count only if both ends still get an angle without them."""
    fold_of_edge = rng.permutation(len(edges)) % FOLDS
    ranks = [np.empty((3, 0))]
    for fold in range(count_folds(len(edges))):
        seen = edges.take(fold_of_edge != fold)
        if found := _embedded(seen, sweeps, rng):
            hidden = edges.take(fold_of_edge == fold).between_placed(found.theta)
            ranks.append(_rank_hidden(found, edges, seen, hidden, rng))
    by_edge = np.concatenate(ranks, axis=1)
    by_edge = by_edge[:, np.isfinite(by_edge).all(axis=0)]
    count = by_edge.shape[1]
    if count < 2:
        return HiddenEdgeScores(np.nan, np.nan, np.nan, np.nan, count)
    link, baseline, angle = by_edge.mean(axis=1)
    return HiddenEdgeScores(link, baseline, angle, by_edge[2].std(ddof=1) / count**0.5, count)


def angle_ranks(
    found: LayerCoordinates, edges: LayerEdges, tested: LayerEdges, rng: np.random.Generator
) -> Floats:
    """For each tested edge, the share of non-edges of like degrees that span a wider arc."""
    if not len(tested):
        return np.empty(0)
    controls = _draw_non_edges(edges, tested.source, tested.target, rng)
    return share_outranked(-found.arc(tested.source, tested.target), -found.arc(*controls))


def share_outranked(scores: Floats, controls: Floats) -> Floats:
    """The share of the controls below each score, with ties counting half. Its mean is the AUC."""
    if not len(controls):
        return np.full(len(scores), np.nan)
    controls = np.sort(controls)
    below, not_above = controls.searchsorted(scores), controls.searchsorted(scores, "right")
    return np.asarray((below + not_above) / (2 * len(controls)))


def resource_allocation(edges: LayerEdges, source: Nodes, target: Nodes) -> Floats:
    """Σ 1 / out-degree over the nodes k with source → k → target (Zhou, Lü and Zhang, 2009)."""
    forward = edges.adjacency
    between = forward[source].multiply(forward.T.tocsr()[target])
    # Rounded, so that sums such as 1/2 and 1/3 + 1/6 tie.
    return np.asarray(between @ (1 / np.maximum(forward.sum(axis=1), 1))).round(12)


def _embedded(edges: LayerEdges, sweeps: int, rng: np.random.Generator) -> LayerCoordinates | None:
    whole = edges.split()
    graph = whole.take(whole.largest_component())
    if graph.obstacle():
        return None
    key = int(rng.integers(2**63))
    found = Chain(graph, fit_prior(whole, None), None, count_steps(sweeps), key).run()
    theta, kappa = by_node(graph, found.theta, edges.n), by_node(graph, found.kappa, edges.n)
    return LayerCoordinates(theta, kappa, found.beta, found.scale, edges.directed)


def _rank_hidden(
    found: LayerCoordinates,
    edges: LayerEdges,
    seen: LayerEdges,
    hidden: LayerEdges,
    rng: np.random.Generator,
) -> Floats:
    """Rows of each hidden edge's rank by probability, by the baseline, and by its arc alone."""
    pairs = hidden.source, hidden.target
    controls = _draw_non_edges(edges, found.placed(OUT), found.placed(IN), rng)
    link = share_outranked(-found.chi(*pairs), -found.chi(*controls))
    baseline = share_outranked(
        resource_allocation(seen, *pairs), resource_allocation(seen, *controls)
    )
    return np.array([link, baseline, angle_ranks(found, edges, hidden, rng)])


def _draw_non_edges(
    edges: LayerEdges, sources: Nodes, targets: Nodes, rng: np.random.Generator
) -> Pairs:
    count = min(NON_EDGES, 10 * len(edges))
    return edges.non_edges(rng.choice(sources, count), rng.choice(targets, count))
