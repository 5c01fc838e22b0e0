"""From rows as people list them to one sorted edge table without repeats."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, one_of
from daskmux.threads import PIECE_ROWS, for_each, in_threads, pieces

AGREEMENT = 1e-8
"""How far, relatively, the two listings of an undirected edge may differ."""
NEGATIVE_RULES = ("error", "drop", "abs")

Place = Callable[[int], str]
"""Says where a row stands in the user's input, such as "trade.csv, line 7"."""


class Rows(NamedTuple):
    """Edges as positions among the layers and the nodes."""

    layer: NDArray[Any]
    source: NDArray[Any]
    target: NDArray[Any]
    weight: NDArray[np.float64]

    def take(self, which: NDArray[Any] | slice) -> "Rows":
        return Rows(*(column[which] for column in self))

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        return Rows(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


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
    return np.abs(weight) if negative == "abs" else np.maximum(weight, 0)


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
    # Sorting values is ten times as fast as argsort, so each row's number rides below its key.
    # Where that crowds out the key's last bits, each piece is sorted once more.
    row_bits = n_rows.bit_length()
    lost_bits = max(key_bits + row_bits - 63, 0)
    packed = np.empty(n_rows, np.int64)

    def pack(piece: slice) -> None:
        keys = _keys(rows.take(piece), node_bits, undirected) >> lost_bits
        np.bitwise_or(keys << row_bits, np.arange(piece.start, piece.stop), out=packed[piece])

    def merge(piece: NDArray[np.int64]) -> tuple[NDArray[Any], ...]:
        keys, order = piece >> row_bits, piece & ((1 << row_bits) - 1)
        if lost_bits:
            keys = _keys(rows.take(order), node_bits, undirected)
            again = np.argsort(keys, kind="stable")
            keys, order = keys[again], order[again]
        keys, weight = _add_repeats(keys, rows.weight[order])
        if undirected.any():
            keys, weight = _join_directions(keys, weight, lambda key: name(row_with(key)))
        starts = np.searchsorted(keys, np.arange(len(undirected) + 1) << (2 * node_bits + 1))
        return starts, _bits(keys, node_bits + 1, node_bits), _bits(keys, 1, node_bits), weight

    def row_with(key: int) -> int:
        return int((_keys(rows, node_bits, undirected) == key).argmax())

    for_each(pack, pieces(n_rows))
    if not (packed[1:] >= packed[:-1]).all():
        packed.sort()
    # All rows of one edge, in either direction, fall into one piece.
    cuts = np.searchsorted(packed, packed[PIECE_ROWS::PIECE_ROWS] & -(2 << row_bits))
    return _collected(in_threads(merge, np.split(packed, cuts)), packed, len(undirected))


def _collected(
    parts: Iterable[tuple[NDArray[Any], ...]], packed: NDArray[np.int64], n_layers: int
) -> tuple[NDArray[Any], ...]:
    offsets = np.zeros(n_layers + 1, np.int64)
    # The weights take the place of the keys that are done with.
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
    field = np.right_shift(keys, start, out=np.empty(len(keys), np.int32), casting="unsafe")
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
