"""Entropies of small matrices, without their eigenvalues.

Householder reflections make the matrix tridiagonal. The pivots of that matrix at each shift then
give the trace of a resolvent, and the rule in `quadrature` turns the traces into the entropy.

The lower triangle is stored in strips of four rows. A strip is a run of tiles, one vector wide,
that ends with the tile on the diagonal, so one reflection reads and writes each cell once.

Source of the reduction: Golub and Van Loan, Matrix Computations, 4th edition, section 8.3.1.
"""

import math
from functools import cache

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.lanes import (
    aligned_zeros,
    fold,
    keep_first,
    store,
    total,
    vector_makers,
)
from daskmux.kernels.entropy.layers import Layers, Mixtures
from daskmux.kernels.entropy.quadrature import RESOLVENT_SHIFTS, resolvent_rule
from daskmux.kernels.jit import inline, kernel, target_features

LANES = 8 if "+avx512f" in target_features() else 4
"""A strip keeps 19 vectors at hand, which smaller registers cannot hold at eight lanes each."""
load, splat, splat_at = vector_makers(LANES)

ALWAYS_DENSE = 450
"""Up to this many nodes, the dense kernel is done before a sparse route has set itself up."""
NEVER_DENSE = 2400
"""Past this many, its matrix has left the caches and the band route is faster."""
TILE = 4 * LANES
NEGLIGIBLE = 1e-40
"""A squared norm this small, in a matrix of trace 1, needs no reflection and could underflow."""


def most_dense_nodes(n_edges: Indices) -> Indices:
    """With this many edges, the most nodes at which the dense kernel is the best route."""
    return np.minimum(np.maximum(n_edges // 5, ALWAYS_DENSE), NEVER_DENSE)


def dense_entropies(layers: Layers, mixtures: Mixtures, most_nodes: Indices) -> Floats:
    """The entropy of each mixture, or NaN where it has more nodes than its `most_nodes`."""
    size = -(-min(layers.n_nodes, int(most_nodes.max(initial=0))) // LANES) * LANES
    row_starts, rule = _tables(size)
    entropy = np.empty(mixtures.n_mixtures)
    _each_entropy(
        layers.read_only(),
        mixtures,
        most_nodes,
        np.full(layers.n_nodes, -1, dtype=np.int32),
        row_starts,
        aligned_zeros(row_starts[-1]),
        aligned_zeros(6 * max(size, RESOLVENT_SHIFTS)).reshape(6, -1),
        rule,
        entropy,
    )
    return entropy


@cache
def _tables(size: int) -> tuple[Indices, Floats]:
    """Where each row starts in the matrix, and the quadrature's numbers in one array."""
    blocks, rows = np.divmod(np.arange(size + 1), LANES)
    row_starts = (blocks + 1) * (blocks * LANES + rows // 4 * 8) * TILE // 8 + rows % 4 * LANES
    rule = resolvent_rule()
    return row_starts, np.concatenate([1 / rule.shifts, rule.weights, [rule.linear, rule.square]])


@kernel
def _each_entropy(
    layers: Layers,
    mixtures: Mixtures,
    most_nodes: Indices,
    position: NDArray[np.int32],
    row_starts: Indices,
    matrix: Floats,
    vectors: Floats,
    rule: Floats,
    entropy: Floats,
) -> None:
    for index in range(len(entropy)):
        first, last = mixtures.starts[index], mixtures.starts[index + 1]
        size = 0
        for member in mixtures.members[first:last]:
            for entry in range(layers.node_starts[member], layers.node_starts[member + 1]):
                if position[layers.nodes[entry]] < 0:
                    position[layers.nodes[entry]] = size
                    size += 1
        if size > most_nodes[index]:
            entropy[index] = np.nan
        elif size == 2:
            entropy[index] = 0.0
        else:
            for cell in range(0, row_starts[(size + LANES - 1) & -LANES], LANES):
                store(matrix, cell, splat(0.0))
            for term in range(first, last):
                member, share = mixtures.members[term], mixtures.shares[term]
                _add_layer(matrix, row_starts, position, layers, member, share)
            _mirror_diagonal_tiles(matrix, row_starts, size)
            _tridiagonalize(matrix, row_starts, size, vectors)
            entropy[index] = max(_tridiagonal_entropy(vectors, size, rule), 0.0)
        for member in mixtures.members[first:last]:
            for entry in range(layers.node_starts[member], layers.node_starts[member + 1]):
                position[layers.nodes[entry]] = -1


@inline
def _cell(row_starts: Indices, row: int, column: int) -> np.uint64:
    # Unsigned indices spare the test for counting from the end.
    return np.uint64(row_starts[np.uint64(row)] + 4 * (column & -LANES) + (column & (LANES - 1)))


@kernel
def _add_layer(
    matrix: Floats,
    row_starts: Indices,
    position: NDArray[np.int32],
    layers: Layers,
    layer: int,
    share: float,
) -> None:
    for entry in range(layers.node_starts[layer], layers.node_starts[layer + 1]):
        node = position[layers.nodes[entry]]
        matrix[_cell(row_starts, node, node)] += share * layers.degree[entry]
    for edge in range(
        np.uint64(layers.edge_starts[layer]), np.uint64(layers.edge_starts[layer + 1])
    ):
        one, other = position[layers.low[edge]], position[layers.high[edge]]
        matrix[_cell(row_starts, max(one, other), min(one, other))] -= share * layers.weight[edge]


@kernel
def _mirror_diagonal_tiles(matrix: Floats, row_starts: Indices, size: int) -> None:
    for row in range(size):
        for column in range(row & -LANES, row):
            matrix[_cell(row_starts, column, row)] = matrix[_cell(row_starts, row, column)]


@kernel
def _tridiagonalize(matrix: Floats, row_starts: Indices, size: int, vectors: Floats) -> None:
    """Leave the diagonal in `vectors[4]` and the squares beside it in `vectors[5]`.

    Each step reflects the last row away: A ← A - v wᵀ - w vᵀ. That update is put off until the
    next step, which applies it while it multiplies the matrix by its own reflector: y = A u.
    """
    v, w, u, y = vectors[0], vectors[1], vectors[2], vectors[3]
    zero = splat(0.0)
    for column in range(0, size, LANES):
        store(v, column, zero)
        store(y, column, zero)
    scale = along = 0.0
    for row in range(size - 1, -1, -1):
        v_row = v[row]
        w_row = scale * y[row] - along * v_row
        vectors[4, row] = matrix[_cell(row_starts, row, row)] - 2 * v_row * w_row
        squares = zero
        for column in range(0, row, LANES):
            v_part = load(v, column)
            w_part = splat(scale) * load(y, column) - splat(along) * v_part
            part = load(matrix, row_starts[row] + 4 * column)
            part = keep_first(part - splat(w_row) * v_part - splat(v_row) * w_part, row - column)
            squares += part * part
            store(w, column, w_part)
            store(u, column, part)
            store(y, column, zero)
        square = total(squares)
        vectors[5, row] = square
        scale = 0.0
        if square > NEGLIGIBLE:
            norm = math.copysign(math.sqrt(square), u[row - 1])
            scale = 1 / (square + norm * u[row - 1])
            u[row - 1] += norm

        products = zero
        # From the last strip up, so that a strip's part of y is whole once it has been swept.
        for block in range((row - 1) & -LANES, -1, -LANES):
            mirrored = load(y, block)
            sums = _sweep_strip(matrix, row_starts[block], block, v, w, u, y)
            if LANES == 8:  # Two strips then share a vector of y.
                lower = zero
                if block + 4 < row:
                    lower = _sweep_strip(matrix, row_starts[block + 4], block + 4, v, w, u, y)
                sums = fold(sums, lower)
            store(y, block, mirrored + sums)
            products += load(u, block) * (mirrored + sums)
        along = 0.5 * scale * scale * total(products)
        v, u = u, v


@inline
def _sweep_strip(
    matrix: Floats, cell: int, row: int, v: Floats, w: Floats, u: Floats, y: Floats
) -> object:
    """Update four rows and add their mirror image's part to y. Return their own part, folded."""
    v0, v1, v2, v3 = _splat_four(v, row)
    w0, w1, w2, w3 = _splat_four(w, row)
    u0, u1, u2, u3 = _splat_four(u, row)
    y0 = y1 = y2 = y3 = splat(0.0)
    # What the diagonal tile adds to y is overwritten by the caller.
    for column in range(0, row + 1, LANES):
        v_part, w_part, u_part = load(v, column), load(w, column), load(u, column)
        a0 = load(matrix, cell) - v0 * w_part - w0 * v_part
        a1 = load(matrix, cell + LANES) - v1 * w_part - w1 * v_part
        a2 = load(matrix, cell + 2 * LANES) - v2 * w_part - w2 * v_part
        a3 = load(matrix, cell + 3 * LANES) - v3 * w_part - w3 * v_part
        store(matrix, cell, a0)
        store(matrix, cell + LANES, a1)
        store(matrix, cell + 2 * LANES, a2)
        store(matrix, cell + 3 * LANES, a3)
        y0, y1, y2, y3 = y0 + a0 * u_part, y1 + a1 * u_part, y2 + a2 * u_part, y3 + a3 * u_part
        store(y, column, load(y, column) + a0 * u0 + a1 * u1 + a2 * u2 + a3 * u3)
        cell += TILE
    return fold(fold(y0, y1), fold(y2, y3))


@inline
def _splat_four(x: Floats, at: int) -> tuple[object, object, object, object]:
    return splat_at(x, at), splat_at(x, at + 1), splat_at(x, at + 2), splat_at(x, at + 3)


@kernel
def _tridiagonal_entropy(vectors: Floats, size: int, rule: Floats) -> float:
    """Σ x/(x + s) is the derivative of ln det(1 + T/s) by ln(1/s), taken pivot by pivot."""
    reciprocals, slopes, diagonal, squares = vectors[0], vectors[1], vectors[4], vectors[5]
    one, two, entropy = splat(1.0), splat(2.0), splat(0.0)
    reciprocals[:RESOLVENT_SHIFTS] = slopes[:RESOLVENT_SHIFTS] = 0.0
    for row in range(size):
        # All shifts advance together, so that none waits for its division.
        terms = splat(0.0)
        for shift in range(0, RESOLVENT_SHIFTS, LANES):
            inverse = load(rule, shift)
            own = inverse * splat_at(diagonal, row)
            passed = inverse * inverse * splat_at(squares, row) * load(reciprocals, shift)
            reciprocal = one / (one + own - passed)
            slope = (own - passed * (two - load(slopes, shift))) * reciprocal
            store(reciprocals, shift, reciprocal)
            store(slopes, shift, slope)
            terms += slope * load(rule, RESOLVENT_SHIFTS + shift)
        entropy += terms
    purity = 0.0
    for row in range(size):
        purity += diagonal[row] * diagonal[row] + 2 * squares[row]
    return float(total(entropy) + rule[-2] + rule[-1] * purity)
