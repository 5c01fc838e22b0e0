"""MATLAB's .mat files, up to version 7."""

import math
from functools import partial
from typing import IO, Any

import numpy as np
lazy from scipy.io import matlab

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.array_files import checked_sparse, read_arrays
from daskmux.io.format import Format
from daskmux.io.sources import Source


def _load_mat(stream: IO[bytes], source: Source) -> dict[str, Any]:
    if matlab.matfile_version(stream)[0] == 2:
        raise InputError(f"{source} is in MATLAB's v7.3 format. Save it again with the option -v7.")
    dense = (shape for _, shape, kind in matlab.whosmat(stream) if kind != "sparse")
    limits.within(8 * sum(map(math.prod, dense)), limits.ARRAY_BYTES, "bytes", source.where)
    stream.seek(0)
    variables = {k: v for k, v in matlab.loadmat(stream).items() if not k.startswith("__")}
    if len(variables) == 1:
        (only,) = variables.values()
        if only.dtype.names and only.size == 1:  # A struct's fields stand for variables.
            variables = dict(zip(only.dtype.names, only.item(), strict=True))
    return {name: _from_matlab(value, source) for name, value in variables.items()}


def _from_matlab(value: Any, source: Source) -> Any:
    """A cell array becomes a list, and a stack's layers, which MATLAB keeps last, come first."""
    if not isinstance(value, np.ndarray):
        return checked_sparse(value, source)
    if value.dtype == object:
        return [checked_sparse(cell, source) for cell in value.ravel(order="F")]
    if value.ndim == 3 and value.shape[0] == value.shape[1]:
        return list(np.moveaxis(value, 2, 0))
    return value


FORMAT = Format(
    "mat",
    partial(read_arrays, load=_load_mat, suffix=".mat"),
    suffixes=(".mat",),
    recognises=lambda source, request: source.starts_with(rb"MATLAB \d"),
    options=("variable",),
)
