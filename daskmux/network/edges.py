"""From rows as people list them to one sorted edge table without repeats."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daskmux.errors import InputError, one_of
from daskmux.network.threads import PIECE_ROWS, for_each, in_threads, pieces

AGREEMENT = 4 * float(np.finfo(np.float32).eps)
"""How far, relatively, the two listings of an undirected edge may differ: single precision."""
NEGATIVE_RULES = ("error", "drop", "abs")

Direction = bool | None
"""Whether edges are directed, or None where the input does not say."""
Place = Callable[[int], str]
"""Says where a row stands in the user's input, such as "trade.csv, line 7"."""


class Rows(NamedTuple):
    """Edges as positions among the layers and the nodes."""

    layer: NDArray[Any]
    source: NDArray[Any]
    target: NDArray[Any]
    weight: NDArray[np.float64]

    def take(self, which: NDArray[Any] | slice) -> Rows:
        return Rows(*(column[which] for column in self))

    @staticmethod
    def joined(parts: Sequence[Rows]) -> Rows:
        return Rows(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def is_undirected(directed: Sequence[Direction]) -> NDArray[np.bool_]:
    return np.array([direction is False for direction in directed], dtype=bool)


def checked_positions(values: ArrayLike, size: int, kind: str) -> NDArray[np.int32]:
    array = np.asarray(values)
    if array.ndim != 1:
        raise InputError(f"The positions of {kind}s must be a flat list, one for each edge.")
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= size):
        raise InputError(f"A {kind}'s position must be a whole number from 0 to {size - 1}.")
    return array.astype(np.int32, copy=False)


def checked_weights(weight: NDArray[Any], negative: str, place: Place) -> NDArray[np.float64]:
    """Refuse weights that are not finite, and treat negative ones by the rule given."""
    one_of("negative", negative, NEGATIVE_RULES)
    weight = np.asarray(weight, dtype=np.float64)
    least, most = weight.min(initial=0), weight.max(initial=0)
    if not (np.isfinite(least) and np.isfinite(most)):
        row = int(np.isfinite(weight).argmin())
        raise InputError(f"{place(row)}: the weight {weight[row]} is not a finite number.")
    if least >= 0:
        return weight
    if negative == "error":
        row = int((weight < 0).argmax())
        raise InputError(
            f"{place(row)}: the weight {weight[row]:.12g} is negative. Leave such edges out with "
            "negative='drop' (--negative drop), or take absolute values with negative='abs' "
            "(--negative abs)."
        )
    return np.where(weight < 0, -weight if negative == "abs" else 0.0, weight)


def edge_table(
    rows: Rows, n_nodes: int, undirected: NDArray[np.bool_], name: Place
) -> tuple[NDArray[Any], ...]:
    """Sort the rows, add up repeats, and keep each undirected edge once, as source <= target.

    Gives the layers' offsets, and source, target and weight. `name` describes a row, in case that
    the two listings of an undirected edge disagree.
    """
    n_rows, node_bits = len(rows.layer), max(n_nodes - 1, 1).bit_length()
    key_bits = 2 * node_bits + len(undirected).bit_length() + 1
    if key_bits > 63:
        raise InputError(f"{n_nodes:,} nodes in {len(undirected):,} layers are too many.")
    keys = _SortedKeys(
        lambda piece: _keys(rows.take(piece), node_bits, undirected), n_rows, key_bits
    )
    layer_starts = np.arange(len(undirected) + 1) << (2 * node_bits + 1)

    def merge(piece: slice) -> tuple[NDArray[Any], ...]:
        edges, order = keys.read(piece)
        edges, weight = _add_repeats(edges, rows.weight.take(order))
        if undirected.any():
            edges, weight = _join_directions(edges, weight, name_key)
        ends = _bits(edges, node_bits + 1, node_bits), _bits(edges, 1, node_bits)
        return np.searchsorted(edges, layer_starts), *ends, weight

    def name_key(key: int) -> str:
        return name(int((_keys(rows, node_bits, undirected) == key).argmax()))

    return _collected(in_threads(merge, keys.pieces()), keys.packed, len(undirected))


class _SortedKeys:
    """The rows' keys in order, by a sort of values, which is ten times as fast as an argsort.

    The row number is packed into the low bits of the sort key. If both do not fit in 63 bits, the
    key's last bits are kept in another array, and each piece is then sorted again with them.
    """

    def __init__(self, keys_of: Callable[[slice], NDArray[np.int64]], n_rows: int, key_bits: int):
        self._row_bits = n_rows.bit_length()
        self._aside_bits = max(key_bits + self._row_bits - 63, 0)
        mask = (1 << self._aside_bits) - 1
        self._aside = np.empty(n_rows if mask else 0, np.min_scalar_type(mask))
        self.packed = np.empty(n_rows, np.int64)

        def pack(piece: slice) -> None:
            keys = keys_of(piece)
            if mask:
                self._aside[piece] = keys & mask
            keys = keys >> self._aside_bits << self._row_bits
            np.bitwise_or(keys, np.arange(piece.start, piece.stop), out=self.packed[piece])

        for_each(pack, pieces(n_rows))
        if not (self.packed[1:] >= self.packed[:-1]).all():
            self.packed.partition(n_rows // 2)
            halves = np.split(self.packed, [n_rows // 2] if n_rows > PIECE_ROWS else [])
            for_each(np.ndarray.sort, halves)

    def pieces(self) -> list[slice]:
        """Keys that differ only in their last bit, or in those set aside, share a piece."""
        firsts = self.packed[PIECE_ROWS::PIECE_ROWS] & -(2 << self._row_bits)
        cuts = [0, *np.searchsorted(self.packed, firsts).tolist(), len(self.packed)]
        return [slice(start, stop) for start, stop in pairwise(cuts)]

    def read(self, piece: slice) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The sorted keys, and the row that each came from."""
        keys = self.packed[piece] >> self._row_bits
        order = self.packed[piece] & ((1 << self._row_bits) - 1)
        if not self._aside_bits:
            return keys, order
        keys = keys << self._aside_bits | self._aside.take(order)
        if (keys[1:] >= keys[:-1]).all():
            return keys, order
        again = np.argsort(keys, kind="stable")
        return keys[again], order[again]


def _collected(
    parts: Iterable[tuple[NDArray[Any], ...]], packed: NDArray[np.int64], n_layers: int
) -> tuple[NDArray[Any], ...]:
    offsets = np.zeros(n_layers + 1, np.int64)
    # The weights reuse the memory of the keys, which have been read by then.
    table = [*np.empty((2, len(packed)), np.int32), packed.view(np.float64)]
    for starts, *columns in parts:
        for whole, column in zip(table, columns, strict=True):
            whole[offsets[-1] : offsets[-1] + len(column)] = column
        offsets += starts
    return offsets, *(column[: offsets[-1]] for column in table)


def _join_directions(
    keys: NDArray[Any], weight: NDArray[Any], name: Callable[[int], str]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """Of an undirected edge that is listed both ways, drop the backward listing."""
    back = np.flatnonzero(keys[1:] >> 1 == keys[:-1] >> 1) + 1
    one, other = weight[back - 1], weight[back]
    if (differ := abs(one - other) > AGREEMENT * np.maximum(one, other)).any():
        first = differ.argmax()
        raise InputError(
            f"{name(keys[back[first]])} weighs {other[first]:.12g} one way and {one[first]:.12g} "
            "the other, so it is not one undirected edge. Make the weights agree, or use "
            "directed=True (--directed)."
        )
    return (np.delete(keys, back), np.delete(weight, back)) if len(back) else (keys, weight)


def _keys(rows: Rows, node_bits: int, undirected: NDArray[np.bool_]) -> NDArray[np.int64]:
    """One sortable number per row. Its last bit marks an undirected edge listed backwards."""
    source, target, backwards = rows.source, rows.target, None
    if undirected.any():
        backwards = (source > target) & undirected[rows.layer]
        source, target = np.where(backwards, target, source), np.where(backwards, source, target)
    keys = rows.layer.astype(np.int64)
    for column in (source, target):
        keys <<= node_bits
        keys |= column
    keys <<= 1
    if backwards is not None:
        keys |= backwards
    return keys


def _bits(keys: NDArray[np.int64], start: int, count: int) -> NDArray[np.int32]:
    field = (keys >> start).astype(np.int32)
    field &= (1 << count) - 1
    return field


def _add_repeats(keys: NDArray[Any], weight: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if not weight.all():
        keys, weight = keys[weight != 0], weight[weight != 0]
    repeat = keys[1:] == keys[:-1]
    if not repeat.any():
        return keys, weight
    # Sums of three or more depend on their order, which must not be the file's.
    if (triple := repeat[1:] & repeat[:-1]).any() and (weight != np.floor(weight)).any():
        many = np.flatnonzero(np.convolve(triple, [True] * 3))
        weight[many] = weight[many][np.lexsort((weight[many], keys[many]))]
    first, later = np.concatenate([[True], ~repeat]), np.flatnonzero(repeat) + 1
    total = weight[first]
    with np.errstate(over="ignore"):
        np.add.at(total, later - np.arange(1, len(later) + 1), weight[later])
    if np.isinf(total.max()):
        raise InputError("The weights of a repeated edge add up to infinity. Scale them down.")
    return keys[first], total


def both_ways(rows: Rows, undirected: NDArray[np.bool_]) -> Rows:
    """Add the reverse of each edge in the layers marked. A self loop is its own reverse."""
    back = rows.take(undirected[rows.layer] & (rows.source != rows.target))
    return Rows.joined([rows, Rows(back.layer, back.target, back.source, back.weight)])


def count_reciprocated(rows: Rows, n_nodes: int) -> int:
    """How many rows of a table without repeats have their reverse in the same layer."""
    pairs = rows.layer.astype(np.int64) * n_nodes + np.minimum(rows.source, rows.target)
    pairs = np.sort(pairs * n_nodes + np.maximum(rows.source, rows.target))
    return 2 * int((pairs[1:] == pairs[:-1]).sum())
