"""Log-determinants of a shifted sparse Laplacian, for eight shifts at a time.

The determinant is the product of the pivots of a Cholesky factorization. The nodes before the dense
core are eliminated with one shift in each lane of a vector. The core is then built and factored
shift by shift, so that memory holds only one copy of it.

Source: Davis, Direct Methods for Sparse Linear Systems (2006), chapter 4.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.lanes import aligned_zeros, store, vector_makers
from daskmux.kernels.entropy.lapack import lapack
from daskmux.kernels.entropy.ordering import Elimination
from daskmux.kernels.jit import fast_kernel, kernel

LANES = 8
load, splat, splat_at = vector_makers(LANES)

# Unsigned indices spare kernels the test for counting from the end.
Positions = NDArray[np.uint64]


class _Pattern(NamedTuple):
    """A Laplacian's lower triangle by columns, and its factor's, in the order of elimination."""

    matrix_starts: Positions
    matrix_rows: NDArray[np.uint32]
    matrix_values: Floats
    starts: Positions
    rows: NDArray[np.uint32]
    row_starts: Positions
    """The factor again, by rows: each entry's column, and its place among the `rows`."""
    columns: NDArray[np.uint32]
    places: Positions


def sparse_log_determinants(
    graph: Any, degree: Floats, elimination: Elimination, shifts: Floats
) -> Floats:
    """ln det(1 + L/s) for each shift s, where L has these degrees and this CSR adjacency."""
    pattern = _pattern(graph, degree, elimination)
    core = np.empty((elimination.core_size,) * 2)
    n_columns = len(degree) - len(core)
    factor = aligned_zeros(len(pattern.rows) * LANES).reshape(-1, LANES)
    pivots = aligned_zeros(n_columns * LANES).reshape(-1, LANES)
    column = aligned_zeros(len(degree) * LANES)
    results = np.empty(len(shifts))
    for start in range(0, len(shifts), LANES):
        batch = results[start : start + LANES]
        scales = np.resize(1 / shifts[start : start + LANES], LANES)
        _factor_sparse_columns(pattern, scales, factor, pivots, column)
        # Contiguous rows get pairwise sums.
        batch[:] = np.log1p(pivots.T[: len(batch)], order="C").sum(axis=1)
        for lane in range(len(batch) if len(core) else 0):
            _fill_core(pattern, scales[lane], factor[:, lane].copy(), pivots[:, lane].copy(), core)
            lapack("dpotrf", "L", len(core), core.T)
            batch[lane] += 2 * np.log(core.diagonal()).sum()
    return results


def _pattern(graph: Any, degree: Floats, elimination: Elimination) -> _Pattern:
    order, starts, neighbours = elimination
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    laplacian = (sparse.diags_array(degree, format="csr") - graph)[order]
    column = np.repeat(np.arange(len(order), dtype=np.int32), np.diff(laplacian.indptr))
    row = rank[laplacian.indices]
    lower = np.flatnonzero(row >= column)

    shape = (len(starts) - 1, len(order))
    factor = sparse.csr_array((np.empty(len(neighbours), bool), rank[neighbours], starts), shape)
    factor = factor.tocsc().tocsr()  # Sorts each column's rows, by counting.
    factor.data = np.arange(factor.nnz, dtype=np.uint64)
    by_row = factor.tocsc()
    return _Pattern(
        np.searchsorted(lower, laplacian.indptr).astype(np.uint64),
        row[lower].astype(np.uint32),
        laplacian.data[lower],
        starts.astype(np.uint64),
        factor.indices.astype(np.uint32),
        by_row.indptr.astype(np.uint64),
        by_row.indices.astype(np.uint32),
        by_row.data,
    )


@kernel
def _factor_sparse_columns(
    pattern: _Pattern, scales: Floats, factor: Floats, pivots: Floats, column: Floats
) -> None:
    """Left-looking LDLᵀ of 1 + scale·L. Pivots are stored less their 1, to keep their digits."""
    scale, zero, one = load(scales, 0), splat(0.0), splat(1.0)
    rows = pattern.rows
    for node in range(len(pivots)):
        for entry in range(pattern.matrix_starts[node], pattern.matrix_starts[node + 1]):
            value = scale * splat_at(pattern.matrix_values, entry)
            store(column, pattern.matrix_rows[entry] * LANES, value)
        for entry in range(pattern.row_starts[node], pattern.row_starts[node + 1]):
            earlier, first = pattern.columns[entry], pattern.places[entry]
            multiple = load(factor, np.intp(first) * LANES) / (one + load(pivots, earlier * LANES))
            for place in range(first, pattern.starts[earlier + 1]):
                cell, value = rows[place] * LANES, load(factor, np.intp(place) * LANES)
                store(column, cell, load(column, cell) - multiple * value)
        store(pivots, node * LANES, load(column, node * LANES))
        store(column, node * LANES, zero)
        for place in range(pattern.starts[node], pattern.starts[node + 1]):
            store(factor, np.intp(place) * LANES, load(column, rows[place] * LANES))
            store(column, rows[place] * LANES, zero)


@fast_kernel
def _fill_core(
    pattern: _Pattern, scale: float, factor: Floats, pivots: Floats, core: Floats
) -> None:
    """What the sparse columns leave of 1 + scale·L: column by column, from the diagonal down."""
    rows, offset = pattern.rows, np.uint64(len(pivots))
    for index in range(len(core)):
        node, column = len(pivots) + index, core[index]
        column[index:] = 0.0
        for entry in range(pattern.matrix_starts[node], pattern.matrix_starts[node + 1]):
            column[pattern.matrix_rows[entry] - offset] = scale * pattern.matrix_values[entry]
        for entry in range(pattern.row_starts[node], pattern.row_starts[node + 1]):
            earlier, first = pattern.columns[entry], pattern.places[entry]
            multiple = factor[first] / (1.0 + pivots[earlier])
            for place in range(first, pattern.starts[earlier + 1]):
                column[rows[place] - offset] -= multiple * factor[place]
        column[index] += 1.0
