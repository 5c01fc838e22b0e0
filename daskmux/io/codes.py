"""From columns of labels to positions: in ascending order for whole numbers, else as first seen."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from daskmux.io.table import Column, is_text, join

Codes = NDArray[np.int32]


def encode(columns: Sequence[Column], keep_text: bool = False) -> tuple[list[Any], list[Codes]]:
    """The labels that the columns share, and each cell's position among them."""
    if not (keep_text and any(map(is_text, columns))):
        wholes = [whole_numbers(column) for column in columns]
        if all(whole is not None for whole in wholes):
            return _encode_numbers(wholes)
    labels, codes = _dictionary([column.cast(pa.string()) for column in columns])
    if len(columns) == 1:
        return labels.to_pylist(), codes
    first_seen = np.full(len(labels), np.iinfo(np.int32).max, np.int32)
    for side, column in enumerate(codes):
        cells = np.arange(side, len(columns) * len(column), len(columns), dtype=np.int32)
        np.minimum.at(first_seen, column, cells)
    return _reordered(labels, codes, np.argsort(first_seen))


def whole_numbers(column: Column) -> Column | None:
    """The column as int64, if every cell is written as Python writes that number: 7, not 007."""
    if not is_text(column):
        return column
    try:
        column[:100].cast(pa.int64())
        values = column.cast(pa.int64())
    except pa.ArrowInvalid:
        return None
    # Only a cell that starts with a sign or a zero can be spelled in another way.
    doubtful = column.filter(pc.less(column, "1"))
    plain = doubtful.cast(pa.int64()).cast(pa.string()).equals(doubtful)
    return values if plain else None


def _encode_numbers(columns: Sequence[Column]) -> tuple[list[Any], list[Codes]]:
    span = pc.min_max(join(columns)).as_py()
    if span["min"] is None or span["min"] < 0 or span["max"] > 4 * len(columns[0]) + 1000:
        labels, codes = _dictionary(columns)
        return _reordered(labels, codes, np.argsort(np.asarray(labels)))
    # Small ids index a table directly, which beats hashing them.
    chunks = [[np.asarray(chunk) for chunk in column.chunks] for column in columns]
    used = np.zeros(span["max"] + 1, bool)
    for column in chunks:
        for ids in column:
            used[ids] = True
    position = np.cumsum(used, dtype=np.int32) - 1
    codes = [np.concatenate([position.take(ids) for ids in column]) for column in chunks]
    return np.flatnonzero(used).tolist(), codes


def _dictionary(columns: Sequence[Column]) -> tuple[Any, list[Codes]]:
    encoded = join(columns).dictionary_encode()
    if not len(encoded):
        return pa.array([], columns[0].type), [np.zeros(0, np.int32) for _ in columns]
    codes = np.concatenate([np.asarray(chunk.indices) for chunk in encoded.chunks])
    return encoded.chunks[-1].dictionary, np.split(codes, len(columns))


def _reordered(labels: Any, codes: list[Codes], order: Any) -> tuple[list[Any], list[Codes]]:
    position = np.empty(len(order), np.int32)
    position[order] = np.arange(len(order))
    return labels.take(order).to_pylist(), [position.take(column) for column in codes]
