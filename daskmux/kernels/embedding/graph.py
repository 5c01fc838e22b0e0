"""The split graph of a layer: an out-copy and an in-copy of each node, joined by its edges."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import connected_components

FEWEST_COPIES = 10


class Obstacle(IntEnum):
    """What keeps a connected graph from saying anything about angles."""

    NONE = 0
    EMPTY = 1
    TINY = 2
    TREE = 3
    COMPLETE = 4


class SplitGraph(NamedTuple):
    """Copies and their neighbours. An undirected layer has one copy of each node, on side 0."""

    offsets: NDArray[np.int64]
    neighbours: NDArray[np.int64]
    node: NDArray[np.int64]
    side: NDArray[np.int64]
    """0 for an out-copy and 1 for an in-copy."""
    twin: NDArray[np.int64]
    """The copy that could only be joined by a self loop, or -1 if the graph lacks it."""
    n_sides: int

    @property
    def degree(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def n_edges(self) -> int:
        return len(self.neighbours) // 2

    @property
    def n_pairs(self) -> int:
        """The pairs of copies that an edge could join."""
        per_side = np.bincount(self.side, minlength=self.n_sides)
        both_ways = self.n_sides * per_side[0] * per_side[-1]
        return int(both_ways - np.count_nonzero(self.twin >= 0)) // 2

    def obstacle(self) -> Obstacle:
        """Why this graph, which is connected, cannot be embedded."""
        if not self.n_edges:
            return Obstacle.EMPTY
        if len(self.node) < FEWEST_COPIES:
            return Obstacle.TINY
        if self.n_edges < len(self.node):
            return Obstacle.TREE
        return Obstacle.COMPLETE if self.n_edges == self.n_pairs else Obstacle.NONE

    def adjacency(self) -> csr_array:
        size = len(self.node)
        entries = np.ones(len(self.neighbours), np.float32)
        return csr_array((entries, self.neighbours, self.offsets), shape=(size, size))

    def take(self, copies: NDArray[np.int64]) -> SplitGraph:
        """The graph among `copies`, numbered in that order."""
        position = np.full(len(self.node) + 1, -1)  # The spare last cell keeps a twin of -1.
        position[copies] = np.arange(len(copies))
        kept = self.adjacency()[copies][:, copies]
        twin = position[self.twin[copies]]
        return _assemble(kept, self.node[copies], self.side[copies], twin, self.n_sides)

    def largest_component(self) -> NDArray[np.int64]:
        """The copies of the largest connected component."""
        if not self.n_edges:
            return np.empty(0, np.int64)
        _, component = connected_components(self.adjacency(), directed=False)
        return np.flatnonzero(component == np.bincount(component).argmax())


def split_graph(source: NDArray[np.int32], target: NDArray[np.int32], directed: bool) -> SplitGraph:
    """The copies that have an edge, given a layer's edges without repeats or self loops."""
    n_sides = 2 if directed else 1
    ends = np.concatenate([source, target]).astype(np.int64) * n_sides
    ends[len(source) :] += n_sides - 1
    keys, copy = np.unique(ends, return_inverse=True)
    entries = (np.ones(len(copy), np.int8), (copy, np.roll(copy, len(source))))
    adjacency = coo_array(entries, shape=(len(keys), len(keys))).tocsr()
    twin_keys = keys ^ (n_sides - 1)
    twin = np.where(np.isin(twin_keys, keys), np.searchsorted(keys, twin_keys), -1)
    return _assemble(adjacency, keys // n_sides, keys % n_sides, twin, n_sides)


def _assemble(
    adjacency: csr_array,
    node: NDArray[np.int64],
    side: NDArray[np.int64],
    twin: NDArray[np.int64],
    n_sides: int,
) -> SplitGraph:
    offsets, neighbours = adjacency.indptr.astype(np.int64), adjacency.indices.astype(np.int64)
    return SplitGraph(offsets, neighbours, node, side, twin, n_sides)
