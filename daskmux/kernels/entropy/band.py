"""Log-determinants of a large dense Laplacian, by way of a band matrix with the same spectrum.

Blocks of Householder reflections reduce the matrix to a band, with matrix products only. A banded
Cholesky factorization then gives the determinant at each shift. An eigensolver must go on to a
tridiagonal matrix, which is much slower per operation.

Source: Bischof, Lang and Sun, ACM Transactions on Mathematical Software 26, 581 (2000).
"""

from typing import Any

import numpy as np

from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.lapack import blas, lapack

BANDWIDTH = 96


def band_log_determinants(graph: Any, degree: Floats, shifts: Floats) -> Floats:
    """ln det(1 + L/s) for each shift s, where L has these degrees and this CSR adjacency."""
    matrix = graph.toarray().T
    np.negative(matrix, out=matrix)
    np.fill_diagonal(matrix, degree)
    size = len(matrix)
    for start in range(0, size - BANDWIDTH - 1, BANDWIDTH):
        end = start + BANDWIDTH
        _reflect(matrix[end:, start:end], matrix[end:, end:])

    band = np.zeros((BANDWIDTH + 1, size), order="F")
    for offset in range(min(BANDWIDTH + 1, size)):
        band[offset, : size - offset] = matrix.diagonal(-offset)
    return np.array([_log_determinant(band / shift) for shift in shifts])


def _reflect(panel: Floats, rest: Floats) -> None:
    """Make the panel upper triangular, and apply its reflections to both sides of the rest."""
    size, count = len(panel), min(panel.shape)
    factor = np.zeros((count, count), order="F")
    lapack("dgeqrt", size, BANDWIDTH, count, panel, factor, np.empty(count * BANDWIDTH))
    v = np.array(panel[:, :count], order="F")
    v[:count] = np.tril(v[:count], -1) + np.eye(count)
    scaled = (factor.T @ v.T).T
    w = np.empty_like(v)
    blas("dsymm", "L", "L", size, count, 1.0, rest, scaled, 0.0, w)
    w -= ((0.5 * (w.T @ scaled)) @ v.T).T
    blas("dsyr2k", "L", "N", size, count, -1.0, v, w, 1.0, rest)


def _log_determinant(band: Floats) -> float:
    band[0] += 1
    lapack("dpbtrf", "L", band.shape[1], BANDWIDTH, band)
    return float(2 * np.log(band[0]).sum())
