"""The distances between layers that `reduce --distance` takes from a text file."""

import re
from contextlib import ExitStack
from typing import Any

from daskmux.errors import InputError

ENDINGS = (".csv", ".tsv", ".txt")
_PAIR = ["layer", "other_layer"]


def read_distances(path: str) -> Any:
    """A square matrix, with or without labels, or the table of pairs that `export` writes."""
    import pandas as pd

    from daskmux.io.delimited import FORMULA_START

    delimiter, (top, *body) = _cells(path)

    def labels(cells: Any) -> list[str]:
        return [re.sub(f"^'({FORMULA_START})", r"\1", cell) for cell in cells]

    def numbers(cells: Any) -> list[str]:
        return [(cell.replace(",", ".") if delimiter == ";" else cell) or "nan" for cell in cells]

    if top[:2] == _PAIR and "distance" in top and len(top) == len(body[0]):
        columns = dict(zip(top, zip(*body, strict=True), strict=True))
        pairs = pd.MultiIndex.from_arrays([labels(columns[name]) for name in _PAIR])
        if pairs.has_duplicates:
            raise InputError(f"{path} lists the pair {pairs[pairs.duplicated()][0]} twice.")
        return pd.Series(numbers(columns["distance"]), pairs).unstack()
    width = len(body[0])
    if len(top) == width == len(body):  # labels above the columns only
        return pd.DataFrame(map(numbers, body), labels(top), labels(top))
    if len(top) == width and re.fullmatch(r"0([.,]0*)?([eE][+-]?\d+)?", top[0]):
        return [numbers(row) for row in (top, *body)]  # The corner is a layer's own distance.
    if len(top) not in (width, width - 1):  # R leaves the corner out.
        raise InputError(f"{path} has {len(top):,} cells in its first row, and {width:,} below.")
    rows = [numbers(row[1:]) for row in body]
    return pd.DataFrame(rows, labels(row[0] for row in body), labels(top[1 - width :]))


def _cells(path: str) -> tuple[str, list[list[str]]]:
    """The delimiter that makes the rows below the first equally long, and the rows."""
    from daskmux.io.layouts import split_rows
    from daskmux.io.limits import WHOLE_BYTES
    from daskmux.io.sources import Source
    from daskmux.io.text import blocks

    with ExitStack() as resources:
        text = b"".join(blocks(Source.at(path, resources), WHOLE_BYTES)).decode()
    for delimiter in "\t;, ":
        rows = [row.cells for row in split_rows(re.findall(r".*\n", text), delimiter, path)]
        widths = set(map(len, rows[1:]))
        if len(widths) == 1 and min(*widths, len(rows[0])) > 1:
            return delimiter, rows
    raise InputError(f"{path} is no matrix of distances: it needs rows of equal length.")
