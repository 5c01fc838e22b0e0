"""Score every partition of the layers.

A partition is a *head*, which groups all but the last few layers, and a *tail*, which places those.
All heads with the same number of groups share their tails. So a batch of heads is scored against
one tail at a time, in loops that the processor runs on many heads at once. Partitions are
written as restricted-growth strings (Knuth, The Art of Computer Programming, 7.2.1.5).
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, read_only
from daskmux.kernels.jit import kernel
from daskmux.kernels.partitions.counting import TAIL_LAYERS, Share, stirling, tail_length
from daskmux.kernels.partitions.tally import STEPS, Tally

Integers = NDArray[np.int64]

_BATCH = 256
_COPIES = 4
"""Neighbouring heads count into different copies of the histogram, so as not to wait on a cell."""


def score(entropies: Floats, shares: list[Share], edges: Floats, bar: float, n_top: int) -> Tally:
    """Bin the q of the partitions in `shares`, count those above `bar`, and keep the best."""
    n_layers = len(entropies).bit_length() - 1
    n_tail = tail_length(n_layers)
    first, second = np.rint(edges[:2] * STEPS)
    binning = (float(first), float(second - first))
    counts = np.zeros((n_layers, len(edges) - 1, _COPIES), np.int64)
    top_steps, top_group = np.full(n_top, -np.inf), np.zeros((n_top, n_layers + 1), np.int64)
    n_above = 0
    for n_groups, heads in shares:
        n_above += _score_heads(
            read_only(entropies),
            _stirling_table(n_layers - n_tail, n_groups),
            (heads.start, heads.stop),
            *_tails(n_groups, n_tail),
            binning,
            bar * STEPS,
            counts,
            top_steps,
            top_group,
        )
    found = np.isfinite(top_steps)
    return Tally(counts.sum(axis=2), n_above, top_steps[found].astype(int), top_group[found, 1:])


def _stirling_table(n_layers: int, n_groups: int) -> Integers:
    return np.array([[stirling(n, k) for k in range(n_groups + 1)] for n in range(n_layers + 1)])


@lru_cache(maxsize=4)
def _tails(n_groups: int, n_tail: int) -> tuple[Integers, Integers, Integers]:
    """Every tail: its layers' groups, the groups in all, and its rows in the table of gains."""
    digits, total = np.zeros((1, 0), np.int64), np.array([n_groups])
    for _ in range(n_tail):
        parent, digit = np.nonzero(np.arange(n_groups + n_tail) <= total[:, None])
        digits, total = np.c_[digits[parent], digit], np.maximum(total[parent], digit + 1)
    together = digits[:, :, None] == digits[:, None, :]
    members = together @ (1 << np.arange(n_tail)[::-1])
    # A group's gain is counted once, at its first layer; row 0 gains nothing.
    is_first = ~np.tril(together, -1).any(axis=2)
    rows = np.zeros((len(digits), TAIL_LAYERS), np.int64)
    rows[:, :n_tail] = is_first * ((np.minimum(digits, n_groups) << n_tail) + members)
    return np.ascontiguousarray(digits), total, rows


@kernel
def _score_heads(
    entropies: Floats,
    stirlings: Integers,
    heads: tuple[int, int],
    tail_digits: Integers,
    tail_groups: Integers,
    tail_rows: Integers,
    binning: tuple[float, float],
    bar: float,
    counts: Integers,
    top_steps: Floats,
    top_group: Integers,
) -> int:
    n_head, n_groups, n_tail = len(stirlings) - 1, stirlings.shape[1] - 1, tail_digits.shape[1]
    head_digits = np.empty((_BATCH, n_head), np.int64)
    head_totals = np.empty(_BATCH)
    gains = np.empty(((n_groups + 1) << n_tail, _BATCH))
    steps, cells = np.empty(_BATCH), np.empty(_BATCH, np.uint32)
    candidate = np.empty(1 + n_head + n_tail, np.int64)
    n_above = 0
    for start in range(heads[0], heads[1], _BATCH):
        size = min(_BATCH, heads[1] - start)
        for head in range(size):
            _nth_head(start + head, stirlings, head_digits[head])
        _fill_gains(entropies, head_digits[:size], n_tail, head_totals, gains)
        for tail in range(len(tail_groups)):
            k = tail_groups[tail]
            slope = STEPS / (k * entropies[-1])
            # A partition that only ties with the last of the best needs no more groups than it.
            entry = top_steps[-1] + (0.5 if k > top_group[-1, 0] else -0.5)
            above, contenders = _score_batch(
                head_totals[:size], gains, tail_rows[tail], slope, binning, counts.shape[1],
                bar, entry, steps, cells,
            )  # fmt: skip
            n_above += above
            row = counts[k - 1].reshape(-1)
            for head in range(size):
                row[cells[head]] += 1
            if contenders:
                candidate[0] = k
                for layer in range(n_tail):
                    candidate[1 + n_head + layer] = tail_digits[tail, layer]
                for head in range(size):
                    if steps[head] >= entry:
                        for layer in range(n_head):
                            candidate[1 + layer] = head_digits[head, layer]
                        _offer(np.rint(steps[head]), candidate, top_steps, top_group)
    return n_above


@kernel
def _nth_head(rank: int, stirlings: Integers, digits: Integers) -> None:
    """From the last layer back: first the heads where it founds the last group, then the rest."""
    n_groups = stirlings.shape[1] - 1
    for layer in range(len(digits) - 1, -1, -1):
        founding = stirlings[layer, n_groups - 1]
        if rank < founding:
            n_groups -= 1
            digits[layer] = n_groups
        else:
            rank, digits[layer] = divmod(rank - founding, n_groups)


@kernel
def _fill_gains(
    entropies: Floats, head_digits: Integers, n_tail: int, head_totals: Floats, gains: Floats
) -> None:
    """What each group of each head, and then a new group, gains by each set of tail layers."""
    n_head = head_digits.shape[1]
    masks = np.empty(len(gains) >> n_tail, np.int64)
    for head in range(len(head_digits)):
        masks[:] = 0
        for layer in range(n_head):
            masks[head_digits[head, layer]] |= 1 << (n_head + n_tail - 1 - layer)
        head_totals[head] = 0.0
        for group, mask in enumerate(masks):
            head_totals[head] += entropies[mask]
            for added in range(1 << n_tail):
                gains[(group << n_tail) + added, head] = entropies[mask + added] - entropies[mask]


@kernel
def _score_batch(
    head_totals: Floats,
    gains: Floats,
    rows: Integers,
    slope: float,
    binning: tuple[float, float],
    n_bins: int,
    bar: float,
    entry: float,
    steps: Floats,
    cells: NDArray[np.uint32],
) -> tuple[int, int]:
    """Fill in each head's q and histogram cell; count those above `bar` and from `entry` up."""
    first, second, third, fourth = gains[rows[0]], gains[rows[1]], gains[rows[2]], gains[rows[3]]
    origin, per_step, last_bin = binning[0] - 0.5, 1 / binning[1], n_bins - 1.0
    n_above = n_contenders = 0
    for head in range(len(head_totals)):
        total = head_totals[head] + first[head] + second[head] + third[head] + fourth[head]
        value = STEPS - slope * total
        steps[head] = value
        position = min(max((value - origin) * per_step, 0.0), last_bin)
        cells[head] = np.int32(position) * _COPIES + head % _COPIES
        n_above += value > bar
        n_contenders += value >= entry
    return n_above, n_contenders


@kernel
def _offer(steps: float, candidate: Integers, top_steps: Floats, top_group: Integers) -> None:
    """Put `candidate`, which is its number of groups and then its digits, among the best."""
    place = len(top_steps)
    while place and _precedes(steps, candidate, top_steps[place - 1], top_group[place - 1]):
        place -= 1
        if place + 1 < len(top_steps):
            top_steps[place + 1] = top_steps[place]
            for column in range(len(candidate)):
                top_group[place + 1, column] = top_group[place, column]
        top_steps[place] = steps
        for column in range(len(candidate)):
            top_group[place, column] = candidate[column]


@kernel
def _precedes(steps: float, digits: Integers, other_steps: float, other_digits: Integers) -> bool:
    if steps != other_steps:
        return steps > other_steps
    for column in range(len(digits)):
        if digits[column] != other_digits[column]:
            return bool(digits[column] < other_digits[column])
    return False
