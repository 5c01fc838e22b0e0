"""From columns of labels to positions: in ascending order for whole numbers, else as first seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from daskmux.io.raw_tables import Column, compact, is_text, join, mapped
from daskmux.network.labels import KnownLabels
from daskmux.network.threads import for_each, in_threads

Codes = NDArray[np.int32]


def encode(columns: Sequence[Column], keep_text: bool = False) -> tuple[list[Any], list[Codes]]:
    """The labels that the columns share, and each cell's position among them."""
    if not len(columns[0]):
        return [], [np.zeros(0, np.int32) for _ in columns]
    if not any(map(is_text, columns)):
        spans = [span.as_py() for span in in_threads(pc.min_max, columns)]
        least, most = min(span["min"] for span in spans), max(span["max"] for span in spans)
        if least >= 0 and most <= 4 * len(columns[0]) + 1000:
            return _by_lookup(columns, least, most)
    encoded, first_rows = zip(*in_threads(_hashed, columns), strict=True)
    own_labels = [pa.chunked_array([column.chunks[-1].dictionary]) for column in encoded]
    shared = join(own_labels).combine_chunks().dictionary_encode()
    moves = np.split(np.asarray(shared.indices), np.cumsum(list(map(len, own_labels)))[:-1])
    labels = pa.chunked_array([shared.dictionary])
    labels = labels if keep_text else compact(labels)
    first_cell = np.full(len(labels), np.iinfo(np.int64).max)
    for side, (rows, move) in enumerate(zip(first_rows, moves, strict=True)):
        first_cell[move] = np.minimum(first_cell[move], rows * len(columns) + side)
    order = np.argsort(first_cell if is_text(labels) else np.asarray(labels))
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order))
    codes = [
        mapped(column, lambda chunk, to=position[move]: to.take(chunk.indices), np.int32)  # type: ignore[misc]
        for column, move in zip(encoded, moves, strict=True)
    ]
    return KnownLabels(labels.take(order).to_pylist()), codes


def _by_lookup(columns: Sequence[Column], least: int, most: int) -> tuple[list[Any], list[Codes]]:
    """Small ids index a table directly, which beats hashing them."""
    used = np.zeros(most + 1, bool)

    def mark(ids: Any) -> None:
        if not used[least:].all():
            used[np.asarray(ids).astype(np.intp)] = True

    for_each(mark, (chunk for column in columns for chunk in column.chunks))
    ids = np.flatnonzero(used)
    position = np.cumsum(used, dtype=np.int32) - 1

    def codes(chunk: Any) -> Any:
        gapless = len(ids) == most + 1 - least
        return np.asarray(chunk) - least if gapless else position.take(chunk)

    return KnownLabels(ids.tolist()), [mapped(column, codes, np.int32) for column in columns]


def _hashed(column: Column) -> tuple[Column, NDArray[Any]]:
    """The column as a dictionary, and the row in which each of its labels first stands."""
    encoded = pc.dictionary_encode(column)
    first = np.empty(len(encoded.chunks[-1].dictionary), np.int64)
    # A dictionary lists its labels as first seen, so a new label is a new largest index.
    row, seen = 0, 0
    for chunk in encoded.chunks:
        indices = np.asarray(chunk.indices)
        if seen < len(first) and len(fresh := np.flatnonzero(indices >= seen)):
            largest = np.maximum.accumulate(indices[fresh])
            new = row + fresh[np.diff(largest, prepend=-1) > 0]
            first[seen : seen + len(new)] = new
            seen += len(new)
        row += len(chunk)
    return encoded, first
