"""One layer as the geometric analyses see it: its unweighted edges, and its coordinates."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from daskmux.kernels.arrays import Floats
from daskmux.kernels.embedding.arithmetic import CIRCLE
from daskmux.kernels.embedding.graph import SplitGraph, split_graph
from daskmux.network import Multiplex

OUT, IN = 0, 1
SIDES = ("out", "in")
LEAST_ARC = 2 * np.pi / CIRCLE
"""The chains cannot tell closer angles apart."""

Nodes = NDArray[Any]
"""Positions in a network's nodes."""


@dataclass(frozen=True)
class LayerEdges:
    """Edges among `n` nodes, with no repeat or self loop. An undirected edge stands once."""

    source: Nodes
    target: Nodes
    n: int
    directed: bool

    @classmethod
    def of(cls, net: Multiplex, layer: int) -> LayerEdges:
        """The layer at this position, in a network without self loops."""
        span = net.span(layer)
        return cls(net.source[span], net.target[span], len(net.nodes), bool(net.directed[layer]))

    def __len__(self) -> int:
        return len(self.source)

    def take(self, kept: NDArray[Any]) -> LayerEdges:
        return replace(self, source=self.source[kept], target=self.target[kept])

    def between_placed(self, theta: Floats) -> LayerEdges:
        """The edges of which both ends have an angle."""
        return self.take(np.isfinite(theta[OUT, self.source] + theta[IN, self.target]))

    def split(self) -> SplitGraph:
        return split_graph(self.source, self.target, self.directed)

    @cached_property
    def adjacency(self) -> csr_array:
        """Symmetric if the layer is undirected."""
        entries = np.ones(len(self)), (self.source, self.target)
        one_way = csr_array(entries, shape=(self.n, self.n))
        return one_way if self.directed else one_way + one_way.T

    def lacks(self, source: Nodes, target: Nodes) -> NDArray[np.bool_]:
        """Which of these pairs are neither edges nor self loops."""
        if not len(source):
            return np.zeros(0, bool)
        return np.asarray((source != target) & (self.adjacency[source, target] == 0))

    def non_edges(self, source: Nodes, target: Nodes) -> tuple[Nodes, Nodes]:
        kept = self.lacks(source, target)
        return source[kept], target[kept]


@dataclass(frozen=True)
class LayerCoordinates:
    """Arrays have a row for the nodes as sources and one for them as targets, NaN if unknown."""

    theta: Floats
    kappa: Floats
    beta: float
    scale: float
    """χ = Δθ / (scale · κ κ'), so it is 2πμ / N."""
    directed: bool

    def placed(self, side: int) -> Nodes:
        """The nodes that have an angle on this side."""
        return np.flatnonzero(np.isfinite(self.theta[side]))

    def arc(self, source: Nodes, target: Nodes) -> Floats:
        apart = np.abs(self.theta[OUT, source] - self.theta[IN, target])
        return np.asarray(np.maximum(np.minimum(apart, 2 * np.pi - apart), LEAST_ARC))

    def chi(self, source: Nodes, target: Nodes) -> Floats:
        """The distance that sets a pair's probability."""
        reach = self.scale * self.kappa[OUT, source] * self.kappa[IN, target]
        return np.asarray(self.arc(source, target) / reach)

    def probability(self, chi: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.asarray(1 / (1 + chi**self.beta))


def by_node(graph: SplitGraph, values: Floats, n: int) -> Floats:
    """The copies' values as a row for sources and a row for targets."""
    rows = np.full((graph.n_sides, n), np.nan)
    rows[graph.side, graph.node] = values
    return rows[[0, -1]]
