"""Adjacency matrices, dense or sparse, as rows of edges."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from daskmux.errors import InputError, one_of
from daskmux.network.edges import AGREEMENT, Rows
from daskmux.network.labels import Label, checked_labels, positions_of


class Stack(NamedTuple):
    nodes: tuple[Label, ...]
    layers: tuple[Label, ...]
    rows: Rows
    """Of a symmetric matrix, only the upper triangle."""
    symmetric: np.typing.NDArray[np.bool_]


def read_stack(matrices: Any, nodes: Any, layers: Any, missing: str) -> Stack:
    """Take a mapping or sequence of matrices, or an array with one axis of layers."""
    one_of("missing", missing, ("error", "drop"))
    names, matrices = _by_layer(matrices)
    layers = checked_labels(names if layers is None else layers, "layer")
    if not matrices or len(layers) != len(matrices):
        raise InputError(f"There are {len(matrices)} matrices for {len(layers)} layers.")
    own_labels = [_axis_labels(matrix) for matrix in matrices]
    if nodes is None and all(own_labels):
        nodes = dict.fromkeys(label for axes in own_labels for axis in axes for label in axis)
    elif nodes is None:
        nodes = next((axes[0] for axes in own_labels if axes), None)
    nodes = None if nodes is None else checked_labels(nodes, "node")
    parts, symmetric = [], []
    for position, (matrix, axes) in enumerate(zip(matrices, own_labels, strict=True)):
        matrix = _square(matrix, layers[position])
        nodes = tuple(range(matrix.shape[0])) if nodes is None else nodes
        if axes:
            matrix = _aligned(matrix, axes, nodes)
        if matrix.shape[0] != len(nodes):
            raise InputError(
                f"The matrix of layer {layers[position]!r} has {matrix.shape[0]:,} rows, but "
                f"there are {len(nodes):,} nodes."
            )
        matrix = _without_missing(matrix, missing, nodes, layers[position])
        symmetric.append(_is_symmetric(matrix))
        parts.append(_entries(matrix, position, upper=symmetric[-1]))
    return Stack(nodes, layers, Rows.joined(parts), np.array(symmetric))


def _by_layer(matrices: Any) -> tuple[Sequence[Any], list[Any]]:
    if isinstance(matrices, Mapping):
        return list(matrices), list(matrices.values())
    shape = getattr(matrices, "shape", None)
    if shape is None:
        if not isinstance(matrices, Sequence) or isinstance(matrices, str | bytes):
            raise InputError(f"Expected matrices, one per layer; got {type(matrices).__name__}.")
        return range(len(matrices)), list(matrices)
    if len(shape) == 2:
        return [0], [matrices]
    axis = _layer_axis(matrices)
    stack = [matrices[(slice(None),) * axis + (layer,)] for layer in range(shape[axis])]
    return matrices[matrices.dims[axis]] if hasattr(matrices, "dims") else range(len(stack)), stack


def _layer_axis(stack: Any) -> int:
    shape = stack.shape
    axes = [axis for axis in range(3) if len(shape) == 3 and shape[axis - 1] == shape[axis - 2]]
    if not axes:
        raise InputError(f"An array of shape {shape} is not a stack of square matrices.")
    if "layer" in getattr(stack, "dims", ()):
        return int(stack.dims.index("layer"))
    # In a cube, symmetry is the one sign that the layers come last, as MATLAB keeps them.
    if len(axes) == 3 and isinstance(stack, np.ndarray) and stack.dtype.kind in "biuf":
        first, last = (np.allclose(stack, stack.swapaxes(k, k + 1), equal_nan=True) for k in (1, 0))
        return 2 if last and not first else 0
    return axes[0]


def _axis_labels(matrix: Any) -> list[tuple[Label, ...]]:
    """The labels of the rows and columns of a DataFrame or DataArray."""
    if hasattr(matrix, "columns"):
        axes = [matrix.index, matrix.columns]
    else:
        axes = [matrix[dim] for dim in getattr(matrix, "dims", ()) if dim in matrix.coords]
    labels = [checked_labels(axis, "node") for axis in axes]
    if labels and set(labels[0]) != set(labels[-1]):
        raise InputError("The rows and the columns of a matrix must be labelled by the same nodes.")
    return labels


def _square(matrix: Any, layer: Label) -> Any:
    try:
        matrix = np.ma.filled(matrix, 0) if np.ma.isMaskedArray(matrix) else matrix
        matrix = matrix.tocsr() if hasattr(matrix, "tocsr") else np.asarray(matrix)
    except ValueError:
        raise InputError(f"The rows of layer {layer!r} differ in length.") from None
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"Layer {layer!r} has shape {matrix.shape}; it must be a square matrix.")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"Layer {layer!r} must hold real numbers, not {matrix.dtype}.")
    return matrix if matrix.dtype.kind == "f" else matrix.astype(np.float64)


def _without_missing(matrix: Any, missing: str, nodes: tuple[Label, ...], layer: Label) -> Any:
    """Refuse NaN off the diagonal, or set it to 0 in a copy."""
    is_dense = isinstance(matrix, np.ndarray)
    gaps = np.isnan(matrix if is_dense else matrix.data)
    if not gaps.any():
        return matrix
    source, target = gaps.nonzero() if is_dense else (ends[gaps] for ends in matrix.tocoo().coords)
    if missing == "error" and (off_diagonal := source != target).any():
        first = off_diagonal.argmax()
        raise InputError(
            f"The edge from {nodes[source[first]]!r} to {nodes[target[first]]!r} in layer "
            f"{layer!r}: the weight nan is not a finite number. Read such entries as no edge with "
            "missing='drop' (--missing drop)."
        )
    matrix = matrix.copy()
    (matrix if is_dense else matrix.data)[gaps] = 0
    return matrix


def _aligned(matrix: Any, axes: list[tuple[Label, ...]], nodes: tuple[Label, ...]) -> Any:
    rows, columns = (positions_of(axis, nodes, "node") for axis in (axes[0], axes[-1]))
    aligned = np.zeros((len(nodes), len(nodes)), matrix.dtype)
    aligned[np.ix_(rows, columns)] = matrix
    return aligned


def _is_symmetric(matrix: Any) -> bool:
    if isinstance(matrix, np.ndarray) and np.array_equal(matrix, matrix.T):
        return True
    tolerance = max(AGREEMENT, 4 * float(np.finfo(matrix.dtype).eps))
    with np.errstate(invalid="ignore"):
        excess = abs(matrix - matrix.T) - tolerance * abs(matrix)
    if isinstance(excess, np.ndarray):
        np.fill_diagonal(excess, 0)
    return bool(not matrix.shape[0] or excess.max() <= 0)


def _entries(matrix: Any, layer: int, upper: bool) -> Rows:
    if isinstance(matrix, np.ndarray):
        present = np.triu(matrix != 0) if upper else matrix != 0
        # Correlation matrices often hold NaN or infinity on the diagonal, which nothing reads.
        np.fill_diagonal(present, present.diagonal() & np.isfinite(matrix.diagonal()))
        cells = np.flatnonzero(present)
        source, weight = cells // len(matrix), matrix.take(cells)
        target = cells - source * len(matrix)
    else:
        entries = matrix.tocoo()
        keep = entries.row <= entries.col if upper else slice(None)
        source, target, weight = entries.row[keep], entries.col[keep], entries.data[keep]
    layers = np.full(len(weight), layer, np.int32)
    return Rows(layers, source.astype(np.int32), target.astype(np.int32), weight.astype(np.float64))
