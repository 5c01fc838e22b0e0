"""How large an input may be. The full FAOSTAT and BioGRID downloads lie well inside."""

from daskmux.errors import InputError

STREAMED_BYTES = 32 * 10**9
"""Unpacked size of an edge list or table, which is read block by block."""
ARRAY_BYTES = 8 * 10**9
"""Unpacked size of the matrices in a NumPy or MATLAB file."""
WHOLE_BYTES = 10**9
"""Unpacked size of any other file, which is read whole."""
LINE_BYTES = 10**6
ROWS = 200 * 10**6
DECLARED_NODES = 20 * 10**6
"""Nodes that a file asks for by their number alone, without listing them."""
LAYER_FILES = 20_000
WINDOWS = 10**6


def within(amount: int, limit: int, unit: str, where: str) -> None:
    if amount > limit:
        raise InputError(f"{where} is too large: the limit is {limit:,} {unit}.")
