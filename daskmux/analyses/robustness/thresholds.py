"""The numbers that describe one collapse, from the sizes after every single removal."""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Floats
from daskmux.kernels.cascades.graph import Flags

DELTA_N_START = 0.4
"""ΔN is counted from this share of the intact size (Kleineberg et al., PRL 118, 218301, 2017)."""


class Thresholds(NamedTuple):
    """Of one run. `plan.MEANINGS` explains them."""

    pc: float
    pc_peak: float
    pc_jump: float
    jump: float
    delta_n: float
    area: float
    no_giant: bool
    n_nodes: int


def last_giant(largest: Floats, giant_size: float, n_targets: int) -> float:
    """The smallest kept fraction with a giant component: 1 if none has, and NaN if the last has."""
    is_giant = largest > giant_size
    if not is_giant[0]:
        return 1.0
    return np.nan if is_giant[-1] else (n_targets - _last(is_giant)) / n_targets


def second_peak(second: Floats | None, least: float, n_targets: int) -> float:
    """The largest kept fraction at which the second component peaks, if it passes `least`."""
    if second is None or second[peak := int(second.argmax())] <= least + 1e-7:
        return np.nan
    return (n_targets - peak) / n_targets


def largest_jump(largest: Floats, n_targets: int) -> tuple[float, float]:
    """The kept fraction just before the removal that costs most nodes, and their number."""
    drops = largest[:-1] - largest[1:]
    if (most := float(drops.max(initial=0))) <= 0:
        return np.nan, 0.0
    first = int((drops > most - 1e-7).argmax())
    return (n_targets - first) / n_targets, most


def delta_n(largest: Floats) -> float:
    """The removals that take a component of intact size M from above 0.4·M to below √M."""
    start = _last(largest > DELTA_N_START * largest[0] + 1e-7)
    is_small = largest[start + 1 :] < np.sqrt(largest[0]) - 1e-7
    return int(is_small.argmax()) + 1 if is_small.any() else np.nan


def summed_size(largest: Floats) -> float:
    """A count of attacks holds for half a removal on either side, so trapezoids are exact."""
    return float(largest.sum() - (largest[0] + largest[-1]) / 2)


def _last(flags: Flags) -> int:
    return len(flags) - 1 - int(flags[::-1].argmax())
