"""NumPy's .npy and .npz files, and SciPy's sparse .npz."""

import math
from functools import partial
from typing import IO, Any

import numpy as np
lazy from scipy.sparse import load_npz

from daskmux.io import limits
from daskmux.io.array_files import checked_sparse, read_arrays
from daskmux.io.format import Format
from daskmux.io.sources import Source, unzipped_size


def _load_npy(stream: IO[bytes], source: Source) -> dict[str, Any]:
    npy = np.lib.format
    header = (
        npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
    )
    shape, _, dtype = header(stream)
    limits.within(math.prod(shape) * dtype.itemsize, limits.ARRAY_BYTES, "bytes", source.where)
    stream.seek(0)
    return {source.stem: np.load(stream, allow_pickle=False)}


def _load_npz(stream: IO[bytes], source: Source) -> dict[str, Any]:
    limits.within(unzipped_size(stream), limits.ARRAY_BYTES, "bytes", source.where)
    with np.load(stream, allow_pickle=False) as archive:
        if not {"format", "shape", "data"} <= set(archive):
            return dict(archive)
    stream.seek(0)
    return {source.stem: checked_sparse(load_npz(stream), source)}


FORMATS = (
    Format(
        "npy",
        partial(read_arrays, load=_load_npy, suffix=".npy"),
        suffixes=(".npy",),
        recognises=lambda source, request: source.starts_with(rb"\x93NUMPY"),
    ),
    Format(
        "npz", partial(read_arrays, load=_load_npz, suffix=".npz"), (".npz",), options=("variable",)
    ),
)
