"""How central each node is in one layer, without weights."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.kernels.layers import structure
from daskmux.kernels.orders import centrality
from daskmux.kernels.orders.rows import Rows, rows_of

MOST_SOURCES = 2000


class Steps(NamedTuple):
    """The edges of a layer, without self loops. An undirected one is a step each way."""

    n: int
    source: NDArray[Any]
    target: NDArray[Any]

    def among(self, kept: NDArray[np.bool_]) -> Steps:
        """Those between the kept nodes."""
        inside = kept[self.source] & kept[self.target]
        return Steps(self.n, self.source[inside], self.target[inside])

    def both_ways(self) -> Steps:
        """Each step, and its reverse."""
        ends = np.append(self.source, self.target), np.append(self.target, self.source)
        return Steps(self.n, *ends)


def betweenness(layer: Steps, rng: np.random.Generator, most_sources: int = MOST_SOURCES) -> Floats:
    """Exact if few nodes have an edge out, and otherwise estimated from a sample of those."""
    rows = rows_of(*layer)
    sources = np.flatnonzero(np.diff(rows.begin))
    sample = sources
    if len(sources) > most_sources:
        sample = rng.choice(sources, most_sources, replace=False)
    paths = centrality.betweenness(rows, sample)
    if not np.isfinite(paths).all():
        raise InputError("This network has too many shortest paths to count its betweenness.")
    return paths * (len(sources) / max(1, len(sample)))


def core_number(layer: Steps, rng: np.random.Generator) -> Floats:
    """By the degree in plus out."""
    return centrality.core_numbers(rows_of(*layer.both_ways())).astype(float)


def pagerank(layer: Steps, rng: np.random.Generator) -> Floats:
    """A walker can jump to any of the network's nodes."""
    return structure.pagerank(*layer, np.ones(len(layer.source)))


CENTRALITIES: dict[str, Callable[[Steps, np.random.Generator], Floats]] = {
    "betweenness": betweenness,
    "core": core_number,
    "pagerank": pagerank,
}


def merged(layers: list[Steps]) -> Steps:
    """The steps of all layers as one."""
    source = np.concatenate([layer.source for layer in layers])
    return Steps(layers[0].n, source, np.concatenate([layer.target for layer in layers]))


def simple_graphs(layers: list[Steps]) -> Rows:
    """The layers one after another, with each linked pair listed once at both its ends."""
    n, copies = layers[0].n, layers[0].n * len(layers)
    shifted = [
        Steps(copies, at * n + layer.source, at * n + layer.target)
        for at, layer in enumerate(layers)
    ]
    matrix = matrix_of(merged(shifted).both_ways())
    return Rows(matrix.indptr.astype(np.int64), matrix.indices.astype(np.uint32))


def matrix_of(steps: Steps) -> Any:
    """As a sparse matrix."""
    ends = steps.source, steps.target
    return csr_array((np.ones(len(steps.source), bool), ends), shape=(steps.n, steps.n))
