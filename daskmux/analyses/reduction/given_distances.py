"""Distances that the user brings, checked and put in the order of the network's layers."""

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from daskmux.analyses.layers import MEASURES
from daskmux.analyses.reduction.wording import fitting
from daskmux.analyses.results import as_result
from daskmux.errors import InputError
from daskmux.io.distance_table import ENDINGS, read_distances
from daskmux.kernels.arrays import Floats
from daskmux.network import Multiplex

TOLERANCE = 1e-8
"""Asymmetry and diagonal entries up to this share of the largest distance are rounding."""
ZERO = 1e-7
"""A distance that is the root of a rounding error can be this far from 0."""


def is_measure(distance: Any) -> bool:
    """Whether it names a measure, or is a bare word that names no file either."""
    if not isinstance(distance, str):
        return False
    return distance in MEASURES or (distance.isidentifier() and not Path(distance).exists())


def given_distances(distance: Any, net: Multiplex) -> Floats:
    """A symmetric matrix over the layers that have an edge. Labels match as text, in any order."""
    every = [str(label) for label in net.layers]
    sizes = np.diff(net.without_loops().offsets)
    usable = [label for label, size in zip(every, sizes, strict=True) if size]
    values, axes = _unlabelled(_opened(distance))
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise InputError(
            f"distance must be a square matrix; its shape is {values.shape}. "
            "scipy.spatial.distance.squareform expands a condensed one."
        )
    if axes is None:
        if len(values) not in (len(every), len(usable)):
            raise InputError(
                f"distance is {len(values):,} × {len(values):,}, but the network has "
                f"{len(usable):,} layers with an edge."
            )
        axes = [every if len(values) == len(every) else usable] * 2
    rows, columns = (_positions(axis, usable, every) for axis in axes)
    return _checked(values[np.ix_(rows, columns)], usable)


def _opened(distance: Any) -> Any:
    if isinstance(distance, str | os.PathLike) and os.fspath(distance).lower().endswith(ENDINGS):
        return read_distances(os.fspath(distance))
    return as_result(distance)


def _unlabelled(distance: Any) -> tuple[Floats, list[Any] | None]:
    """The numbers, and the labels of the two axes if there are any."""
    if isinstance(distance, xr.Dataset):
        if "distance" not in distance:
            raise InputError("The result given as distance holds no distances: give a reduction.")
        distance = distance["distance"]
    axes = None
    if isinstance(distance, xr.DataArray) and distance.indexes:
        labelled = next(iter(distance.indexes.values()))
        axes = [distance.indexes.get(dim, labelled) for dim in distance.dims]
    elif isinstance(distance, pd.DataFrame):
        # An axis that pandas numbered by itself says nothing about layers.
        named = [axis for axis in distance.axes if not _is_unlabelled(axis)]
        axes = [named[0], named[-1]] if named else None
    try:
        if np.iscomplexobj(distance):
            raise TypeError("it is complex")
        return np.ma.filled(np.ma.asarray(distance, dtype=np.float64), np.nan), axes
    except (TypeError, ValueError) as error:
        raise InputError(
            f"distance must be a matrix of real numbers or an earlier result: {error}."
        ) from error


def _is_unlabelled(axis: Any) -> bool:
    return isinstance(axis, pd.RangeIndex) and axis.start == 0 and axis.step == 1


def _positions(axis: Sequence[Any], usable: list[str], every: list[str]) -> list[int]:
    labels = [str(label) for label in axis]
    position, known = {label: index for index, label in enumerate(labels)}, set(every)
    faults = {
        "repeats": [label for label, count in Counter(labels).items() if count > 1],
        "lacks": [label for label in usable if label not in position],
        "has the unknown": [label for label in labels if label not in known],
    }
    if found := [f"{fault} {fitting(which)}" for fault, which in faults.items() if which]:
        raise InputError(
            f"The labels of distance must be the network's layers, but it {', and '.join(found)}."
        )
    return [position[label] for label in usable]


def _checked(matrix: Floats, labels: list[str]) -> Floats:
    def refuse(wrong: Any, rule: str) -> None:
        if wrong.any():
            a, b = np.argwhere(wrong)[0]
            back = f", and back {matrix[b, a]:.10g}" if "symmetric" in rule else ""
            raise InputError(
                f"distance must {rule}; from {labels[a]!r} to {labels[b]!r} it is "
                f"{matrix[a, b]:.10g}{back}."
            )

    refuse(~np.isfinite(matrix), "hold no NaN or infinity")
    largest = np.abs(matrix).max(initial=0)
    refuse(matrix < -TOLERANCE * largest, "not be negative")
    refuse(np.diag(matrix.diagonal() > ZERO * largest), "be 0 on the diagonal, unlike a similarity")
    refuse(np.abs(matrix - matrix.T) > TOLERANCE * largest, "be symmetric")
    upper = np.triu(np.maximum(matrix, 0), 1)
    return upper + upper.T
