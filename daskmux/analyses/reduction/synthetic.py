"""Multiplexes whose similar layers are known, to try a reduction on."""

from collections.abc import Mapping
from string import ascii_uppercase

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.runtime.resources import SMALL_TASK, memory_limit

Edges = NDArray[np.int64]
EDGES_PER_NODE = 3
BYTES_PER_NODE, BYTES_PER_EDGE = 1500, 100
LEAST_NODES = 30
"""With fewer, an edge could have no free place to move to."""


def planted_multiplex(
    n: int = 200, *, groups: int = 3, copies: int = 4, noise: float = 0.1, seed: int = 0
) -> Multiplex:
    """Generate groups of similar layers: A1, A2, ... are alike, as are B1, B2, and so on.

    Parameters
    ----------
    n : int, default 200
        The number of nodes, at least 30.
    groups : int, default 3
        The number of groups, at most 26. Each has a Barabási-Albert graph of its own.
    copies : int, default 4
        The number of layers in a group.
    noise : float, default 0.1
        The share of each copy's edges that have one end moved to a random node.
    seed : int, default 0
        The seed of the graphs and of their noise.

    Returns
    -------
    Multiplex
        Undirected and unweighted.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.planted_multiplex(50, groups=2, copies=2).layers
    ('A1', 'A2', 'B1', 'B2')
    """
    n, seed = whole_number("n", n, LEAST_NODES), whole_number("seed", seed)
    copies, noise = whole_number("copies", copies, 1), real_number("noise", noise, 0, 1)
    groups = whole_number("groups", groups, 1, len(ascii_uppercase))
    _check_size(n, groups * copies)
    layers = {}
    for letter in ascii_uppercase[:groups]:
        random = stream(seed, "planted", letter)
        original = _scale_free(n, random)
        for copy in range(1, copies + 1):
            layers[f"{letter}{copy}"] = _rewired(original, n, noise, random)
    options = {"n": n, "groups": groups, "copies": copies, "noise": noise, "seed": seed}
    return _multiplex(layers, n).with_origin("planted_multiplex", options)


def rewired_multiplex(n: int = 5000, *, layers: int = 20, seed: int = 0) -> Multiplex:
    """Generate the benchmark of De Domenico et al. (2015): a graph, and ever more rewired copies.

    Parameters
    ----------
    n : int, default 5000
        The number of nodes of the Barabási-Albert graph, at least 30.
    layers : int, default 20
        The number of layers, at most 1,000. The share of the edges that have one end moved to a
        random node rises in even steps, and names each layer.
    seed : int, default 0
        The seed of the graph and of the rewiring.

    Returns
    -------
    Multiplex
        Undirected and unweighted.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.rewired_multiplex(50, layers=4).layers
    ('0%', '25%', '50%', '75%')
    """
    n, layers = whole_number("n", n, LEAST_NODES), whole_number("layers", layers, 2, 1000)
    seed = whole_number("seed", seed)
    _check_size(n, layers)
    random = stream(seed, "rewired")
    original = _scale_free(n, random)
    shares = np.arange(layers) / layers
    net = _multiplex({f"{100 * s:.4g}%": _rewired(original, n, s, random) for s in shares}, n)
    return net.with_origin("rewired_multiplex", {"n": n, "layers": layers, "seed": seed})


def _check_size(n: int, n_layers: int) -> None:
    needed = n * (BYTES_PER_NODE + BYTES_PER_EDGE * EDGES_PER_NODE * n_layers)
    if needed > SMALL_TASK and needed > (limit := memory_limit()):
        raise InputError(
            f"{n_layers:,} layers of {n:,} nodes need {needed // 2**30:,} GiB of memory to "
            f"generate, and this machine has {limit / 2**30:,.1f} GiB. Ask for a smaller one."
        )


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
