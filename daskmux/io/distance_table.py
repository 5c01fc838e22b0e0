"""The distances between layers that `reduce --distance` takes from a text file."""

from contextlib import ExitStack
from typing import Any

lazy import pandas as pd

from daskmux.errors import InputError
lazy from daskmux.io.dialects import file_sheet
lazy from daskmux.io.formats.matrix import square_matrix
lazy from daskmux.io.numerals import numbers_or_nan
lazy from daskmux.io.request import Request
lazy from daskmux.io.sources import Source

ENDINGS = (".csv", ".tsv", ".txt")
_PAIR = ["layer", "other_layer"]


def read_distances(path: str) -> Any:
    """A square matrix, with or without labels, or the table of pairs that `export` writes."""
    request = Request({})
    with ExitStack() as resources:
        table = file_sheet(Source.at(path, resources), request).whole()
        if list(table.header[:2]) != _PAIR or "distance" not in table.header or not len(table):
            return square_matrix(table, request)
        distances = numbers_or_nan(table, table.header.index("distance"), request)
    pairs = pd.MultiIndex.from_arrays([c.cast("string").to_pylist() for c in table.columns[:2]])
    if pairs.has_duplicates:
        raise InputError(f"{path} lists the pair {pairs[pairs.duplicated()][0]} twice.")
    return pd.Series(distances, pairs).unstack()
