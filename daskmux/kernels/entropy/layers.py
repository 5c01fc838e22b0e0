"""Layers as density matrices, and the weighted sums of them whose entropies are wanted.

A layer with adjacency A has W = A + Aᵀ, the Laplacian L = diag(W·1) − W, and the density L / tr L.
Merging layers adds their adjacencies, so the merged density is the mean of theirs, weighted by
their traces. Such a sum is kept as its members and shares, and is built only inside a kernel.

Source: De Domenico, Nicosia, Arenas and Latora, Nature Communications 6, 6864 (2015).
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from daskmux.kernels.arrays import Floats, Indices, read_only


class Layers(NamedTuple):
    """Laplacians of trace 1, each with at least one edge, as runs of two tables."""

    n_nodes: int
    kept: Indices
    """Each layer's position in the input, where layers without an edge count too."""
    log_trace: Floats
    """The logarithm of each trace before scaling, which weighs a layer when it is merged."""
    edge_starts: Indices
    low: NDArray[np.uint32]
    high: NDArray[np.uint32]
    weight: Floats
    node_starts: Indices
    nodes: NDArray[np.uint32]
    """The nodes that have an edge, ascending within a layer."""
    degree: Floats

    @property
    def n_layers(self) -> int:
        return len(self.kept)

    def read_only(self) -> Self:
        """The one form that kernels are compiled for, also after a trip to a worker."""
        views: list[Any] = [read_only(array) for array in self[1:]]
        return type(self)(self.n_nodes, *views)


class Mixtures(NamedTuple):
    """Sums of layers: sum k takes `shares` of the `members` from `starts[k]` to `starts[k + 1]`."""

    starts: Indices
    members: Indices
    shares: Floats
    """They add up to 1 in each sum."""

    @property
    def n_mixtures(self) -> int:
        return len(self.starts) - 1

    def terms(self, index: int | np.integer) -> tuple[Indices, Floats]:
        """The members of one sum, and their shares."""
        run = slice(self.starts[index], self.starts[index + 1])
        return self.members[run], self.shares[run]


def prepare_layers(
    n_nodes: int,
    offsets: NDArray[Any],
    source: NDArray[Any],
    target: NDArray[Any],
    weight: Floats,
    *,
    undirected: ArrayLike = False,
    weighted: bool = True,
) -> Layers:
    """Make each layer of an edge table symmetric and scale it. Loops and empty layers drop out.

    An edge of a layer that is marked `undirected` stands for both directions.
    """
    dropped = np.flatnonzero((source == target) | (weight <= 0))
    if len(dropped):
        source, target, weight = (np.delete(column, dropped) for column in (source, target, weight))
    counts = np.diff(offsets - np.searchsorted(dropped, offsets))
    kept = np.flatnonzero(counts)
    counts = counts[kept]
    starts = _starts(counts)

    # Scaling by the largest weight first keeps sums of huge or tiny weights in range.
    unit = np.maximum.reduceat(weight, starts[:-1])
    pair = np.minimum(source, target).astype(np.int64) * n_nodes + np.maximum(source, target)
    edges = sparse.csr_array(
        (weight / np.repeat(unit, counts), pair, starts), shape=(len(kept), n_nodes**2)
    )
    edges.sum_duplicates()
    if weighted:
        log_unit = np.log(unit) + np.log(2) * np.broadcast_to(undirected, len(offsets) - 1)[kept]
    else:
        edges.data[:], log_unit = 1, np.zeros(len(kept))

    trace = 2 * np.add.reduceat(edges.data, edges.indptr[:-1])
    edges.data /= np.repeat(trace, np.diff(edges.indptr))
    edges.eliminate_zeros()
    low, high = np.divmod(edges.indices, n_nodes)
    shape = (len(kept), n_nodes)
    degrees = sparse.csr_array((edges.data, low, edges.indptr), shape)
    degrees = degrees + sparse.csr_array((edges.data, high, edges.indptr), shape)
    degrees.sort_indices()
    return Layers(
        n_nodes,
        kept,
        log_unit + np.log(trace),
        edges.indptr.astype(np.int64),
        low.astype(np.uint32),
        high.astype(np.uint32),
        edges.data,
        degrees.indptr.astype(np.int64),
        degrees.indices.astype(np.uint32),
        degrees.data.copy(),
    )


def _starts(counts: ArrayLike) -> Indices:
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def single_layers(which: ArrayLike) -> Mixtures:
    """Each of these layers by itself."""
    members = np.array(which, dtype=np.int64)
    return Mixtures(np.arange(len(members) + 1), members, np.ones(len(members)))


def even_pairs(first: ArrayLike, second: ArrayLike) -> Mixtures:
    """The mean of two layers' densities, for each pair."""
    members = np.column_stack([first, second]).astype(np.int64).ravel()
    return Mixtures(np.arange(0, len(members) + 1, 2), members, np.full(len(members), 0.5))


def merged_runs(layers: Layers, starts: ArrayLike, members: ArrayLike) -> Mixtures:
    """The layers that result from adding the adjacencies in each run of `members`, none empty."""
    starts, members = np.array(starts, dtype=np.int64), np.array(members, dtype=np.int64)
    sizes, log_trace = np.diff(starts), layers.log_trace[members]
    trace = np.exp(log_trace - np.repeat(np.maximum.reduceat(log_trace, starts[:-1]), sizes))
    return Mixtures(starts, members, trace / np.repeat(np.add.reduceat(trace, starts[:-1]), sizes))


def merged_groups(layers: Layers, groups: Sequence[Indices]) -> Mixtures:
    """The layers that result from adding the adjacencies in each group."""
    members = np.concatenate([np.empty(0, np.int64), *groups])
    return merged_runs(layers, _starts([len(group) for group in groups]), members)


def merged_subsets(layers: Layers, included: NDArray[np.bool_]) -> Mixtures:
    """The same for each row of a matrix that has a column per layer."""
    return merged_runs(layers, _starts(included.sum(axis=1)), np.nonzero(included)[1])


def mixed_graph(layers: Layers, members: Indices, shares: Floats) -> tuple[Indices, Any]:
    """The nodes that have an edge in a sum, and its symmetric CSR adjacency over them."""
    runs = [slice(*layers.edge_starts[member : member + 2]) for member in members]
    low = np.concatenate([layers.low[run] for run in runs])
    high = np.concatenate([layers.high[run] for run in runs])
    weight = np.concatenate([layers.weight[run] * s for run, s in zip(runs, shares, strict=True)])
    active = np.zeros(layers.n_nodes, dtype=bool)
    active[low] = active[high] = True
    nodes, position = np.flatnonzero(active), np.cumsum(active, dtype=np.int32) - 1
    upper = sparse.csr_array((weight, (position[low], position[high])), shape=(len(nodes),) * 2)
    return nodes, upper + upper.T
