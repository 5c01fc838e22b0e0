"""From rows as people list them to one sorted edge table without repeats."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, one_of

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

    def take(self, which: NDArray[Any]) -> "Rows":
        return Rows(*(column[which] for column in self))

    @staticmethod
    def joined(parts: Sequence["Rows"]) -> "Rows":
        return Rows(*(np.concatenate(columns) for columns in zip(*parts, strict=True)))


def checked_weights(weight: NDArray[Any], negative: str, place: Place) -> NDArray[np.float64]:
    """Refuse weights that are not finite, and treat negative ones by the rule given."""
    one_of("negative", negative, NEGATIVE_RULES)
    weight = np.asarray(weight, dtype=np.float64)
    if not np.isfinite(weight).all():
        row = int(np.isfinite(weight).argmin())
        raise InputError(f"{place(row)}: the weight {weight[row]} is not a finite number.")
    if weight.min(initial=0) >= 0:
        return weight
    if negative == "error":
        row = int((weight < 0).argmax())
        raise InputError(
            f"{place(row)}: the weight {weight[row]:.12g} is negative. Leave such edges out with "
            "negative='drop' (--negative drop), or take absolute values with negative='abs' "
            "(--negative abs)."
        )
    return np.abs(weight) if negative == "abs" else np.maximum(weight, 0)


def edge_table(rows: Rows, n_nodes: int, undirected: NDArray[np.bool_], name: Place) -> Rows:
    """Sort the rows, add up repeats, and keep each undirected edge once, as source <= target.

    `name` describes a row, in case that the two listings of an undirected edge disagree.
    """
    node_bits = max(n_nodes - 1, 1).bit_length()
    if 2 * node_bits + len(undirected).bit_length() > 62:
        raise InputError(f"{n_nodes:,} nodes in {len(undirected):,} layers are too many.")
    listed_keys = _keys(rows, node_bits, undirected)
    keys, weight = listed_keys, rows.weight
    if not weight.all():
        keys, weight = keys[weight != 0], weight[weight != 0]
    keys, weight = _add_repeats(*_sorted(keys, weight))
    if undirected.any():
        twin = np.flatnonzero(keys[1:] >> 1 == keys[:-1] >> 1)
        forth, back = weight[twin], weight[twin + 1]
        if (differ := abs(forth - back) > AGREEMENT * np.maximum(forth, back)).any():
            first = differ.argmax()
            row = int((listed_keys == keys[twin[first] + 1]).argmax())
            raise InputError(
                f"{name(row)} weighs {back[first]:.12g} one way and {forth[first]:.12g} the other, "
                "so it is not one undirected edge. Make the weights agree, or use directed=True "
                "(--directed)."
            )
        keys, weight = np.delete(keys, twin + 1), np.delete(weight, twin + 1)
    return Rows(
        _bits(keys, 2 * node_bits + 1, 31),
        _bits(keys, node_bits + 1, node_bits),
        _bits(keys, 1, node_bits),
        weight,
    )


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


def _sorted(keys: NDArray[Any], weight: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    if (keys[1:] >= keys[:-1]).all():
        return keys, weight.copy()
    if weight.min() == weight.max():
        return np.sort(keys), weight.copy()
    row_bits = len(keys).bit_length()
    if int(keys.max()).bit_length() + row_bits > 63:
        order = np.argsort(keys)
        return keys[order], weight[order]
    # Sorting values is several times as fast as argsort, so the row number rides in spare bits.
    packed = keys << row_bits
    packed |= np.arange(len(keys), dtype=np.uint32)
    packed.sort()
    weight = weight[packed & ((1 << row_bits) - 1)]
    packed >>= row_bits
    return packed, weight


def _add_repeats(keys: NDArray[Any], weight: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    repeat = keys[1:] == keys[:-1]
    if not repeat.any():
        return keys, weight
    # Sums of three or more depend on their order, which must not be the file's.
    if (weight != np.floor(weight)).any() and (triple := repeat[1:] & repeat[:-1]).any():
        many = np.flatnonzero(np.convolve(triple, [True] * 3))
        weight[many] = weight[many][np.lexsort((weight[many], keys[many]))]
    starts = np.flatnonzero(np.concatenate([[True], ~repeat]))
    with np.errstate(over="ignore"):
        total = np.add.reduceat(weight, starts)
    if np.isinf(total.max()):
        raise InputError("The weights of a repeated edge add up to infinity. Scale them down.")
    return keys[starts], total


def both_ways(rows: Rows, undirected: NDArray[np.bool_]) -> Rows:
    """Add the reverse of each edge in the layers marked. A self loop is its own reverse."""
    back = rows.take(undirected[rows.layer] & (rows.source != rows.target))
    return Rows.joined([rows, Rows(back.layer, back.target, back.source, back.weight)])


def count_reciprocated(rows: Rows, n_nodes: int) -> int:
    """How many rows of a table without repeats have their reverse in the same layer."""
    pairs = rows.layer.astype(np.int64) * n_nodes + np.minimum(rows.source, rows.target)
    pairs = np.sort(pairs * n_nodes + np.maximum(rows.source, rows.target))
    return 2 * int((pairs[1:] == pairs[:-1]).sum())
