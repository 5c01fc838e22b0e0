"""Multiplexes whose similar layers are known, to try a reduction on."""

from collections.abc import Mapping
from string import ascii_uppercase

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from daskmux.errors import real_number, whole_number
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex

Edges = NDArray[np.int64]
EDGES_PER_NODE = 3
LEAST_NODES = 30
"""With fewer, an edge could have no free place to move to."""


def planted_multiplex(
    n: int = 200, *, groups: int = 3, copies: int = 4, noise: float = 0.1, seed: int = 0
) -> Multiplex:
    """Groups of similar layers over `n` nodes: A1, A2, ... are alike, as are B1, B2, ...

    Each group has a Barabási-Albert graph of its own. In each copy of it, the share `noise` of the
    edges has one end moved to a random node.
    """
    n, seed = whole_number("n", n, LEAST_NODES), whole_number("seed", seed)
    copies, noise = whole_number("copies", copies, 1), real_number("noise", noise, 0, 1)
    layers = {}
    for letter in ascii_uppercase[: whole_number("groups", groups, 1, len(ascii_uppercase))]:
        random = stream(seed, "planted", letter)
        original = _scale_free(n, random)
        for copy in range(1, copies + 1):
            layers[f"{letter}{copy}"] = _rewired(original, n, noise, random)
    return _multiplex(layers, n)


def rewired_multiplex(n: int = 5000, *, layers: int = 20, seed: int = 0) -> Multiplex:
    """The benchmark of De Domenico et al. (2015): a Barabási-Albert layer, and rewired copies.

    The share of the edges that have one end moved to a random node rises in even steps, and names
    each layer: with 20 layers, 0%, 5%, ..., 95%.
    """
    n, layers = whole_number("n", n, LEAST_NODES), whole_number("layers", layers, 2, 1000)
    random = stream(whole_number("seed", seed), "rewired")
    original = _scale_free(n, random)
    shares = np.arange(layers) / layers
    return _multiplex({f"{100 * s:.4g}%": _rewired(original, n, s, random) for s in shares}, n)


def _scale_free(n: int, random: np.random.Generator) -> Edges:
    graph = nx.barabasi_albert_graph(n, EDGES_PER_NODE, seed=int(random.integers(2**63)))
    # Its first nodes are its hubs, which would make any two such graphs alike.
    return np.take(random.permutation(n), np.array(graph.edges))


def _rewired(edges: Edges, n: int, share: float, random: np.random.Generator) -> Edges:
    """Move one end of each chosen edge, drawing again where that gives a loop or a known edge."""
    moved, taken = edges.copy(), _keys(edges, n)
    waiting = random.permutation(len(edges))[: round(share * len(edges))]
    while len(waiting):
        kept_end = edges[waiting, random.integers(2, size=len(waiting))]
        drawn = np.column_stack([kept_end, random.integers(n, size=len(waiting))])
        keys, first = np.unique(_keys(drawn, n), return_index=True)
        free = ~np.isin(keys, taken) & (drawn[first, 0] != drawn[first, 1])
        moved[waiting[first[free]]] = drawn[first[free]]
        taken, waiting = np.concatenate([taken, keys[free]]), np.delete(waiting, first[free])
    return moved


def _keys(edges: Edges, n: int) -> Edges:
    return np.asarray(edges.min(axis=1) * n + edges.max(axis=1))


def _multiplex(layers: Mapping[str, Edges], n: int) -> Multiplex:
    layer = np.repeat(np.arange(len(layers)), [len(edges) for edges in layers.values()])
    source, target = np.concatenate(list(layers.values())).T
    return Multiplex.from_edges(layer, source, target, nodes=n, layers=layers, directed=False)
