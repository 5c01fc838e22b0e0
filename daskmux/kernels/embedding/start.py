"""A first order of the copies around the circle, from a multilevel Laplacian eigenmap.

A large graph is contracted along its heaviest edges until it is small. There the lowest
eigenvectors come from subspace iteration with a Chebyshev filter, and on the way back up they are
smoothed at each level. The eigenmap is that of Belkin and Niyogi (Neural Comput. 15, 1373, 2003).
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array, eye_array
from scipy.sparse.csgraph import connected_components

from daskmux.kernels.arrays import Floats
from daskmux.kernels.embedding.arcs import best_order
from daskmux.kernels.embedding.graph import SplitGraph

LARGEST_SOLVED = 3000
"""A graph with more vertices is contracted first, since its eigenvectors converge slowly."""
FEWEST_CLUSTERS = 100
VECTORS = 4
MOST_PRODUCTS = 2000
SMOOTHING_FLOOR = 1 / 128


def spectral_order(graph: SplitGraph, rng: np.random.Generator) -> NDArray[np.int64]:
    """Copies by their angle in the plane of two of the smoothest eigenvectors.

    Edges of hubs are long, so they weigh little. Weights are also jittered, so that chains start
    apart wherever the edges leave the order open.
    """
    mass = graph.degree.astype(np.float64) + 1
    weights = graph.adjacency()
    weights.data = 0.25 + rng.random(weights.nnz)
    weights = diags_array(1 / mass) @ (weights + weights.T) @ diags_array(1 / mass)
    # The first two mostly trace the circle, but a giant hub can dominate one of them.
    planes = combinations(_eigenmap(weights, mass, rng).T, 2)
    return best_order(graph, [np.argsort(np.arctan2(y, x)) for x, y in planes])


def _eigenmap(weights: csr_array, mass: Floats, rng: np.random.Generator) -> Floats:
    """The solutions of L x = λ · mass · x, for the least λ above 0.

    With the degrees as mass, not the weights, they do not localise on small, loose clusters.
    """
    laplacian = diags_array(weights.sum(axis=1)) - weights
    if len(mass) > LARGEST_SOLVED and (member := _clusters(weights)).shape[1] >= FEWEST_CLUSTERS:
        coarse = (member.T @ weights @ member).tocsr()
        vectors = member @ _eigenmap(coarse - diags_array(coarse.diagonal()), mass @ member, rng)
        walk = diags_array(1 / laplacian.diagonal()) @ laplacian
        return _damp(walk, vectors, SMOOTHING_FLOOR)[0]
    root = diags_array(mass**-0.5)
    guess = rng.standard_normal((len(mass), VECTORS))
    lowest = _lowest_eigenvectors(root @ laplacian @ root, np.sqrt(mass / mass.sum()), guess)
    return np.asarray(root @ lowest)


def _clusters(weights: csr_array) -> csr_array:
    """Which cluster each vertex is in, when each joins the neighbour along its heaviest edge."""
    size = weights.shape[0]
    rows = np.repeat(np.arange(size), np.diff(weights.indptr))
    heaviest = weights.data == np.maximum.reduceat(weights.data, weights.indptr[:-1])[rows]
    ends = rows[heaviest], weights.indices[heaviest]
    links = csr_array((weights.data[heaviest], ends), shape=(size, size))
    count, cluster = connected_components(links, directed=False)
    return csr_array((np.ones(size), (np.arange(size), cluster)), shape=(size, count))


def _lowest_eigenvectors(matrix: csr_array, null: Floats, vectors: Floats) -> Floats:
    """Subspace iteration, which needs no factorisation and ends with an answer on any graph."""
    floor, products = 1 / 16, 0
    while products < MOST_PRODUCTS:
        vectors, spent = _damp(matrix, vectors, floor)
        vectors, _ = np.linalg.qr(vectors - np.outer(null, null @ vectors))
        image = matrix @ vectors
        values, rotation = np.linalg.eigh(vectors.T @ image)
        vectors, products = vectors @ rotation, products + spent
        residual = np.linalg.norm(image @ rotation - vectors * values, axis=0)
        if (residual < 0.2 * values)[:3].all():
            break
        floor = np.clip(values[-1] / matrix.diagonal().max(), 2e-5, 0.5)
    return vectors


def _damp(laplacian: csr_array, vectors: Floats, floor: float) -> tuple[Floats, int]:
    """Damp the eigenvalues above `floor` times the largest, and count the products that it took.

    It applies a Chebyshev polynomial. No eigenvalue is above twice the largest diagonal entry.
    """
    scaled = laplacian / laplacian.diagonal().max()
    step = (((1 + floor) * eye_array(len(vectors)) - scaled) * (2 / (1 - floor))).tocsr()
    earlier, latest, degree = vectors, step @ vectors / 2, int(4 / np.sqrt(floor))
    for _ in range(degree):
        earlier, latest = latest, step @ latest - earlier
    return latest, degree
