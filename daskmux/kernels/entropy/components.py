"""A graph's connected components.

A Laplacian's spectrum is the union of its components' spectra, so each component can take its own
route. The nodes are sorted by component, which makes each a block of the matrix. The small blocks
go to the dense kernel together, and the large ones are handed out one at a time.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse.csgraph import connected_components

from daskmux.kernels.entropy.dense import most_dense_nodes
from daskmux.kernels.entropy.layers import Layers, prepare_layers


class Components(NamedTuple):
    small: Layers
    """Those that suit the dense kernel, each as a layer whose trace is twice the component's."""
    large: Iterator[Any]
    """The CSR adjacency of each of the others."""


def split_components(graph: Any) -> Components:
    """Split a symmetric CSR adjacency."""
    # In a symmetric graph the strong components are the components, and need no transpose.
    count, label = connected_components(graph, connection="strong")
    sizes = np.bincount(label)
    edges = np.bincount(label, np.diff(graph.indptr)).astype(np.int64) // 2
    is_large = sizes > most_dense_nodes(edges)
    if count > 1:
        order = np.argsort(label + count * is_large[label], kind="stable")
        graph = graph[order][:, order]
    bounds = np.concatenate([[0], np.cumsum([*sizes[~is_large], *sizes[is_large]])])
    n_small = count - is_large.sum()

    offsets = graph.indptr[bounds[: n_small + 1]]
    source = np.repeat(np.arange(bounds[n_small]), np.diff(graph.indptr[: bounds[n_small] + 1]))
    target, weight = graph.indices[: len(source)], graph.data[: len(source)]
    small = prepare_layers(max(int(bounds[n_small]), 1), offsets, source, target, weight)
    large = (graph[a:b, a:b] if count > 1 else graph for a, b in pairwise(bounds[n_small:]))
    return Components(small, large)
