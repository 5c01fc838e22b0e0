"""The partition of least total entropy for every number of groups, by dynamic programming.

Layers take turns. At its turn a layer is either in a group already, or founds one with any of the
later layers that are still free. A *frontier* has the shape (groups, 3, sets): for each number of
groups founded so far (from 1) and each set of later layers that they took, the least total entropy
and the partition that reaches it. The sets halve at each turn while the groups grow by one, so all
turns together take 3^M / 4 steps.

A partition is kept as a numeral whose digits are the layers' groups, in two words that floats hold
exactly. Of partitions that tie, the lower numeral wins. The scheme is the usual one over subsets
(Jensen, Operations Research 17, 1034, 1969).
"""

import math

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, read_only
from daskmux.kernels.jit import kernel

_TOTAL, _HIGH_WORD, _LOW_WORD = range(3)
_LAYERS_IN_HIGH_WORD = 17
_BLOCK_BITS = 12
"""Sets are worked through in blocks of 2^12, which stay in the processor's cache."""


def first_frontier(with_first_layer: Floats) -> Floats:
    """The frontier after the first turn, from the entropies of the subsets with the first layer."""
    frontier = np.zeros((1, 3, len(with_first_layer)))
    frontier[0, _TOTAL] = with_first_layer
    return frontier


def take_turn(frontier: Floats, founded: Floats, sets: range, tie: float) -> Floats:
    """The part `sets` of the next frontier; its length is a power of two that divides its start.

    `founded` has the entropy of this turn's layer with each set of later layers. Totals that differ
    by no more than `tie` count as equal.
    """
    layer, n_sets = len(frontier), len(founded)
    places = _place_values(layer + n_sets.bit_length())
    by_bit, bits = places[:layer:-1], min(_BLOCK_BITS, len(sets).bit_length() - 1)
    within_block, of_block = (
        _subset_sums(by_bit[:bits]),
        places[layer] + _subset_sums(by_bit[bits:]),
    )
    following = np.full((layer + 1, 3, len(sets)), np.inf)
    following[:layer] = frontier[:, :, n_sets + sets.start : n_sets + sets.stop]
    for group in range(1, layer + 1):
        _found_group(
            read_only(frontier[group - 1]),
            read_only(founded),
            group * within_block,
            group * of_block,
            sets.start >> bits,
            tie,
            following[group],
        )
    return following


def best_partitions(
    frontier: Floats, entropies: Floats, tie: float
) -> tuple[Floats, NDArray[np.int64]]:
    """Take all remaining turns, for the least total and its partition with 1 to M groups.

    `entropies` is the start of the table, at least as long as the frontier has sets.
    """
    while n_sets := frontier.shape[2] // 2:
        frontier = take_turn(frontier, entropies[n_sets : 2 * n_sets], range(n_sets), tie)
    layers = np.arange(len(frontier))
    words = frontier[:, np.where(layers < _LAYERS_IN_HIGH_WORD, _HIGH_WORD, _LOW_WORD), 0]
    places = _place_values(len(layers)).sum(axis=1)
    groups = words.astype(np.int64) // places.astype(np.int64) % (layers + 1)
    return frontier[:, _TOTAL, 0], groups


def _place_values(n_layers: int) -> Floats:
    """What one unit of each layer's digit adds to the two words. Layer i has i + 1 digits."""
    places = np.zeros((n_layers, 2))
    for layer in range(n_layers):
        word = int(layer >= _LAYERS_IN_HIGH_WORD)
        end = n_layers if word else _LAYERS_IN_HIGH_WORD
        places[layer, word] = math.prod(range(layer + 2, end + 1))
    return places


def _subset_sums(rows: Floats) -> Floats:
    """The sum of each subset of `rows`, by bit mask, with the first row as the lowest bit."""
    sums = np.zeros((1, 2))
    for row in rows:
        sums = np.concatenate([sums, sums + row])
    return sums


@kernel
def _found_group(
    before: Floats,
    founded: Floats,
    within_block: Floats,
    of_block: Floats,
    first_block: int,
    tie: float,
    after: Floats,
) -> None:
    """Improve `after` by every split of each set into an old part and the new group's members."""
    size = len(within_block)
    least = after[_TOTAL].copy()
    for start in range(0, after.shape[1], size):
        block = first_block + start // size
        for new_block in range(block + 1):
            if new_block & ~block:
                continue
            old_start = (block ^ new_block) * size
            old_totals, new_totals = before[_TOTAL, old_start:], founded[new_block * size :]
            for offset in range(size):
                column = start + offset
                bound = least[column] + tie
                # Unsigned positions spare the test for a negative index.
                members = new = np.uint64(offset)
                for _ in range(_n_subsets(offset)):
                    total = old_totals[members ^ new] + new_totals[new]
                    if total <= bound:
                        least[column] = min(least[column], total)
                        bound = least[column] + tie
                        old = old_start + np.int64(members ^ new)
                        high = before[_HIGH_WORD, old] + of_block[new_block, 0]
                        low = before[_LOW_WORD, old] + of_block[new_block, 1]
                        numeral = (high + within_block[new, 0], low + within_block[new, 1])
                        held = (after[_HIGH_WORD, column], after[_LOW_WORD, column])
                        if after[_TOTAL, column] > bound or numeral < held:
                            after[_TOTAL, column] = total
                            after[_HIGH_WORD, column], after[_LOW_WORD, column] = numeral
                    new = (new - np.uint64(1)) & members


@kernel
def _n_subsets(mask: int) -> int:
    count = 1
    while mask:
        mask &= mask - 1
        count *= 2
    return count
