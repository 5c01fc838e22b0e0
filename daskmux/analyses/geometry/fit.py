"""How well coordinates reproduce their layer: its likelihood, its edges by χ, and its shape."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from daskmux.analyses.geometry.layer import IN, LEAST_ARC, OUT, LayerCoordinates, LayerEdges
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.embedding.arithmetic import to_ticks
from daskmux.kernels.embedding.likelihood import log_likelihood
from daskmux.kernels.embedding.partners import Position

BINS_PER_DECADE = 4
CHI = 10 ** (np.arange(-3 * BINS_PER_DECADE, 4 * BINS_PER_DECADE + 1) / BINS_PER_DECADE)
"""The centres of the bins. The first and the last also hold all that lies beyond them."""
MOST_PAIRS = 10**7
"""A layer with more is binned on all the pairs of some random sources."""
PAIRS_AT_ONCE = 2**18
MOST_COINCIDENT_PER_NODE = 10


def likelihood_of(found: LayerCoordinates, edges: LayerEdges) -> tuple[float, int]:
    """The log-likelihood over nodes with an edge, and the number of non-edges that it leaves out.

    Those are at equal angles, as rounding in a file leaves them, and so would be impossible. If
    they are many, the angles are too coarse to have a likelihood.
    """
    graph = edges.split()
    theta, kappa = found.theta[graph.side, graph.node], found.kappa[graph.side, graph.node]
    ticks, log_kappa = to_ticks(theta), np.log(kappa).astype(np.float32)
    _, place, sizes = np.unique(ticks, return_inverse=True, return_counts=True)
    if (n_coincident := int(sizes @ (sizes - 1)) // 2) > MOST_COINCIDENT_PER_NODE * len(ticks):
        return np.nan, n_coincident
    at_place = csr_array((np.ones(len(place)), (np.arange(len(place)), place)))
    one, other = (at_place @ at_place.T).nonzero()
    is_pair = graph.side[one] < graph.side[other] if edges.directed else one < other
    coincident = edges.non_edges(graph.node[one[is_pair]], graph.node[other[is_pair]])
    left_out = np.logaddexp(0, -found.beta * np.log(found.chi(*coincident)))
    position = Position(ticks, log_kappa, found.beta, float(np.log(found.scale / LEAST_ARC)))
    return log_likelihood(graph, position) + float(left_out.sum()), len(left_out)


def connection_curve(
    found: LayerCoordinates, edges: LayerEdges, rng: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """By bin of χ: the number of pairs, the share that are edges, and their mean probability."""
    targets = found.placed(IN)
    sources = rng.permutation(found.placed(OUT))[: max(1, MOST_PAIRS // len(targets))]
    totals = np.zeros((3, len(CHI)))
    for rows in np.array_split(sources, -(-len(sources) * len(targets) // PAIRS_AT_ONCE)):
        column = rows[:, None]
        is_pair = column != targets if edges.directed else column < targets
        chi = found.chi(column, targets)[is_pair]
        bins = np.rint(np.log10(chi / CHI[0]) * BINS_PER_DECADE).clip(0, len(CHI) - 1).astype(int)
        is_edge = edges.adjacency[rows][:, targets].toarray()[is_pair]
        for total, weights in zip(totals, (None, is_edge, found.probability(chi)), strict=True):
            total += np.bincount(bins, weights, len(CHI))
    return totals[0], _ratio(totals[1], totals[0]), _ratio(totals[2], totals[0])


class Structure(NamedTuple):
    """Degrees and clustering, with direction ignored."""

    mean_degree: float
    clustering: float
    """The mean over the nodes with two neighbours or more."""
    degree_share: Floats
    """The share of the nodes that have at least each bin's least degree."""
    clustering_by_degree: Floats


def degree_bins(n: int) -> Indices:
    """The least degree of each bin. They grow by about √2."""
    return np.unique(np.rint(2 ** np.arange(0, np.log2(n), 0.5))).astype(np.int64)


def structure_of(edges: LayerEdges, n_placed: int) -> Structure:
    """Means and shares are over `n_placed` nodes. A replica leaves some of them alone."""
    joined = ((edges.adjacency + edges.adjacency.T) > 0).astype(np.float64)
    order = np.argsort(joined.sum(axis=1), kind="stable")
    degree = joined.sum(axis=1)[order]
    # Edges lead towards the higher degree, so that no product pairs up the neighbours of a hub.
    up = triu(joined[order][:, order], format="csr")
    outer, upper = (up @ up).multiply(up), (up.T @ up).multiply(up)
    triangles = outer.sum(axis=1) + outer.sum(axis=0) + upper.sum(axis=1)
    has_pairs, least = degree > 1, degree_bins(edges.n)
    local = 2 * triangles[has_pairs] / (degree * (degree - 1))[has_pairs]
    bins = least.searchsorted(degree[has_pairs], "right") - 1
    return Structure(
        degree.sum() / n_placed,
        local.mean() if len(local) else np.nan,
        (edges.n - degree.searchsorted(least)) / n_placed,
        _ratio(np.bincount(bins, local, len(least)), np.bincount(bins, None, len(least))),
    )


def _ratio(total: NDArray[Any], count: NDArray[Any]) -> Floats:
    return np.asarray(np.divide(total, count, out=np.full(len(total), np.nan), where=count > 0))
