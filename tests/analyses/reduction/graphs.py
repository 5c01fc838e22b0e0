"""Graphs of awkward shapes, as sparse upper triangles."""

import numpy as np
from scipy import sparse

import daskmux as dm


def from_ends(source, target, n):
    ends = np.minimum(source, target), np.maximum(source, target)
    joined = sparse.csr_array((np.not_equal(source, target), ends), (n, n))
    joined.eliminate_zeros()
    return joined.astype(float)


def star(n):
    return from_ends(np.zeros(n - 1, int), np.arange(1, n), n)


def path(n):
    return from_ends(np.arange(n - 1), np.arange(1, n), n)


def clique(n):
    return from_ends(*np.triu_indices(n, 1), n)


def grid(side):
    return sparse.csr_array(sparse.kronsum(path(side), path(side)))


def random_graph(n, mean_degree, rng):
    return from_ends(*rng.integers(n, size=(2, max(3, round(n * mean_degree / 2)))), n)


def beside(*graphs):
    return sparse.csr_array(sparse.block_diag(graphs))


def reweighted(graph, decades, rng):
    graph = graph.copy()
    graph.data *= 10 ** rng.uniform(-decades / 2, decades / 2, graph.nnz)
    return graph


def shuffled(graph, n, rng):
    """The graph on random nodes out of n."""
    place, edges = rng.permutation(n), graph.tocoo()
    return sparse.csr_array((edges.data, (place[edges.row], place[edges.col])), (n, n))


def multiplex(*graphs):
    return dm.Multiplex.from_matrices(dict(enumerate(graphs)), directed=True)
