"""Matrix Market's .mtx: one matrix. Its line of sizes would pass for an edge in a list."""

import io
from functools import partial
from typing import IO, Any

lazy from scipy.io import mminfo, mmread

from daskmux.io import limits
from daskmux.io.array_files import checked_sparse, read_arrays
from daskmux.io.format import Format
from daskmux.io.sources import Source


def _load(stream: IO[bytes], source: Source) -> dict[str, Any]:
    content = stream.read(limits.WHOLE_BYTES + 1)
    limits.within(len(content), limits.WHOLE_BYTES, "bytes", source.where)
    n_entries = mminfo(io.BytesIO(content))[2]
    limits.within(n_entries, limits.ROWS, "entries", source.where)
    return {source.stem: checked_sparse(mmread(io.BytesIO(content)), source)}


FORMAT = Format(
    "mtx",
    partial(read_arrays, load=_load, suffix=".mtx"),
    suffixes=(".mtx",),
    recognises=lambda source, request: source.starts_with(rb"%+MatrixMarket"),
)
