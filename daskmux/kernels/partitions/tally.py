"""What is kept of any number of partitions, in a fixed space."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

STEPS = 1e9
"""q is rounded to whole steps of 1 / STEPS before it is binned or ranked."""


class Tally(NamedTuple):
    histogram: Integers
    """Counts by number of groups (from 1) and bin."""
    n_above: int
    top_steps: Integers
    """The rounded q of the best partitions, best first."""
    top_group: Integers


class Packing(NamedTuple):
    """A tally as one row of integers, so that a task writes one small chunk."""

    n_layers: int
    n_bins: int
    n_top: int

    @property
    def size(self) -> int:
        return 2 + self.n_layers * self.n_bins + self.n_top * (1 + self.n_layers)

    def pack(self, tally: Tally) -> Integers:
        top = np.column_stack([tally.top_steps, tally.top_group])
        row = np.concatenate([[tally.n_above, top.size], tally.histogram.ravel(), top.ravel()])
        return np.pad(row, (0, self.size - len(row)))

    def unpack(self, row: Integers) -> Tally:
        (n_above, top_size), histogram, rest = np.split(row, [2, 2 + self.n_layers * self.n_bins])
        top = rest[:top_size].reshape(-1, 1 + self.n_layers)
        return Tally(histogram.reshape(self.n_layers, -1), int(n_above), top[:, 0], top[:, 1:])


def combined(tallies: Sequence[Tally], n_top: int) -> Tally:
    """Add tallies up. The best have the highest q, then the fewest groups, then lower digits."""
    histograms, n_above, all_steps, all_groups = zip(*tallies, strict=True)
    steps, groups = np.concatenate(all_steps), np.concatenate(all_groups)
    best = np.lexsort((*groups.T[::-1], groups.max(axis=1), -steps))[:n_top]
    return Tally(np.sum(histograms, axis=0), sum(n_above), steps[best], groups[best])


def bin_edges(least_q: float, most_q: float, n_bins: int) -> NDArray[np.float64]:
    """Even bins, with edges on whole steps, that hold every q from `least_q` to `most_q`."""
    first = np.floor(least_q * STEPS) - 1
    width = np.ceil((np.ceil(most_q * STEPS) + 3 - first) / n_bins)
    return np.asarray((first + width * np.arange(n_bins + 1)) / STEPS)
