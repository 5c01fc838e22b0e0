"""A first order of the copies around the circle, from a Laplacian eigenmap."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

from daskmux.kernels.embedding.graph import SplitGraph

VECTORS = 4
MOST_PRODUCTS = 3000
NOISE = 1.0


def spectral_order(graph: SplitGraph, rng: np.random.Generator) -> NDArray[np.int64]:
    """Copies by their angle in the plane of the two smoothest eigenvectors.

    Edges of hubs are long, so they weigh little. Weights are also jittered, so that chains start
    apart wherever the edges leave the order open.
    """
    size, mass = len(graph.node), graph.degree + 1.0
    weights = graph.adjacency()
    weights.data = 0.25 + NOISE * rng.random(weights.nnz)
    weights = diags_array(1 / mass) @ (weights + weights.T) @ diags_array(1 / mass)
    # Dividing by the degrees rather than the weights keeps eigenvectors off small loose clusters.
    root = diags_array(mass**-0.5)
    laplacian = root @ (diags_array(weights.sum(axis=1)) - weights) @ root
    constant = np.sqrt(mass / mass.sum())
    vectors = _lowest_eigenvectors(laplacian, constant, rng.standard_normal((size, VECTORS)))
    return np.argsort(np.arctan2(vectors[:, 0], vectors[:, 1]))


def _lowest_eigenvectors(
    matrix: csr_array, null: NDArray[np.float64], vectors: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Subspace iteration with Chebyshev filters, which needs no factorisation and cannot fail."""
    top = 2 * matrix.diagonal().max()
    floor, products = top / 16, 0
    while True:
        degree = min(int(3 * np.sqrt(top / floor)), MOST_PRODUCTS // 4)
        vectors = _damp(matrix, vectors, floor, top, degree)
        vectors, _ = np.linalg.qr(vectors - np.outer(null, null @ vectors))
        image = matrix @ vectors
        values, rotation = np.linalg.eigh(vectors.T @ image)
        vectors, products = vectors @ rotation, products + degree
        residual = np.linalg.norm(image @ rotation - vectors * values, axis=0)
        if (residual < 0.2 * values)[:2].all() or products >= MOST_PRODUCTS:
            return vectors
        floor = np.clip(2 * values[-1], top * 1e-9, top / 2)


def _damp(
    matrix: csr_array, vectors: NDArray[np.float64], floor: float, top: float, degree: int
) -> NDArray[np.float64]:
    """Apply the polynomial that best damps the eigenvalues from `floor` to `top`."""
    identity = diags_array(np.ones(len(vectors)))
    step = (((top + floor) * identity - 2 * matrix) * (2 / (top - floor))).tocsr()
    earlier, latest = vectors, step @ vectors / 2
    for _ in range(degree):
        earlier, latest = latest, step @ latest - earlier
    return latest
