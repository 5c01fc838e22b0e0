"""How far two partitions of the same layers agree.

Both measures start from the table of the layers that each two groups share. The adjusted Rand index
counts pairs in it (Hubert and Arabie, Journal of Classification 2, 193, 1985), and the fewest moves
follow from its best assignment.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.optimize import linear_sum_assignment


def adjusted_rand(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Hubert and Arabie's index: 1 for equal partitions, and 0 on average for random ones."""
    overlap, _, _ = _overlap(first, second)
    in_both = _pairs(overlap)
    in_first, in_second = _pairs(overlap.sum(axis=1)), _pairs(overlap.sum(axis=0))
    if in_both == in_first == in_second:
        return 1.0
    by_chance = in_first * in_second / _pairs(overlap.sum())
    return (in_both - by_chance) / ((in_first + in_second) / 2 - by_chance)


def changed_group(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.bool_]:
    """The fewest layers that must move to turn one partition into the other."""
    overlap, row, column = _overlap(first, second)
    partner = np.full(len(overlap), -1)
    rows, columns = linear_sum_assignment(overlap, maximize=True)
    partner[rows] = columns
    return np.asarray(partner[row] != column)


def _overlap(first: NDArray[Any], second: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    """The layers that each two groups share, and each layer's row and column in that table."""
    row, column = (np.unique(groups, return_inverse=True)[1] for groups in (first, second))
    overlap = np.zeros((row.max() + 1, column.max() + 1), np.int64)
    np.add.at(overlap, (row, column), 1)
    return overlap, row, column


def _pairs(sizes: NDArray[Any]) -> int:
    return int(np.sum(sizes * (sizes - 1) // 2))
