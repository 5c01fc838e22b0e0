"""Hide a tenth of a layer's edges, embed the rest, and see how well the hidden ones are found.

The link AUC is the chance that a hidden edge outranks a random non-edge, with ties counting half.
It is high in any network with hubs, even a random one. So the angles are also judged alone: two
hidden edges are set against the two non-edges that come of swapping their targets. The hidden
degrees cancel in that comparison. In a random graph with given degrees both ways of joining the
four nodes are equally likely, so the angles pick the true one in exactly half of the cases.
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
"""At most so many pairs are drawn to compare a fold's hidden edges with."""
SWAPS_PER_EDGE = 20
FEWEST_SWAPPED = 20
"""With fewer edges in trials, a standard error means too little."""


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
    ranks, swaps = [np.empty((2, 0))], [np.empty((2, 0))]
    for fold in range(count_folds(len(edges))):
        seen = edges.take(fold_of_edge != fold)
        if found := _embedded(seen, sweeps, rng):
            hidden = edges.take(fold_of_edge == fold).between_placed(found.theta)
            ranks.append(_rank_hidden(found, edges, seen, hidden, rng))
            swaps.append(judge_swaps(found, edges, hidden, rng))
    by_edge = np.concatenate(ranks, axis=1)
    by_edge = by_edge[:, np.isfinite(by_edge[0])]
    link, baseline = by_edge.mean(axis=1) if by_edge.size else (np.nan, np.nan)
    angle, error = swap_auc(np.concatenate(swaps, axis=1))
    return HiddenEdgeScores(link, baseline, angle, error, by_edge.shape[1])


def judge_swaps(
    found: LayerCoordinates, edges: LayerEdges, tested: LayerEdges, rng: np.random.Generator
) -> Floats:
    """Rows of each tested edge's wins and trials, when it swaps targets with random others.

    A trial needs both swapped pairs to be non-edges. It is won if the true edges are likelier.
    """
    one = np.repeat(np.arange(len(tested)), SWAPS_PER_EDGE)
    other = rng.permutation(one)
    a, b = tested.source[one], tested.target[one]
    c, d = tested.source[other], tested.target[other]
    if not edges.directed:
        c, d = np.where(rng.random(len(other)) < 0.5, (c, d), (d, c))
    is_trial = edges.lacks(a, d) & edges.lacks(c, b)
    # The odds of a pair are (scale · κ κ' / arc)^β, so only the products of the arcs differ.
    gain = found.arc(a, d) * found.arc(c, b) - found.arc(a, b) * found.arc(c, d)
    wins = is_trial * (np.sign(gain) + 1) / 2
    return np.array([row.reshape(-1, SWAPS_PER_EDGE).sum(axis=1) for row in (wins, is_trial)])


def swap_auc(swaps: Floats) -> tuple[float, float]:
    """The share of the trials that were won, and its standard error."""
    wins, trials = swaps
    if np.count_nonzero(trials) < FEWEST_SWAPPED:
        return np.nan, np.nan
    share = wins.sum() / trials.sum()
    # Doubled, since each edge also takes part in the trials of others.
    return share, 2 * float(np.linalg.norm(wins - share * trials)) / trials.sum()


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
    """Rows of each hidden edge's rank by its probability, and by the baseline."""
    pairs = hidden.source, hidden.target
    controls = _draw_non_edges(found, edges, rng)
    link = share_outranked(-found.chi(*pairs), -found.chi(*controls))
    baseline = share_outranked(
        resource_allocation(seen, *pairs), resource_allocation(seen, *controls)
    )
    return np.array([link, baseline])


def _draw_non_edges(
    found: LayerCoordinates, edges: LayerEdges, rng: np.random.Generator
) -> tuple[Nodes, Nodes]:
    count = min(NON_EDGES, 10 * len(edges))
    return edges.non_edges(*(rng.choice(found.placed(side), count) for side in (OUT, IN)))
