"""Mutual information by the first estimator of Kraskov, Stögbauer and Grassberger.

For each point it finds the distance to the K-th nearest neighbour in the plane, and counts the
points within that distance in x alone and in y alone (Phys. Rev. E 69, 066138, 2004). Neighbours
are searched in vertical strips. Both variables are put on circles of integer ticks, so that every
comparison is exact. One that is not an angle covers under half of its circle, and so never wraps.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats
from daskmux.kernels.jit import inline, lean_kernel

K = 3
"""The estimator looks at each point's K nearest neighbours."""
CIRCLE = 1 << 60
ROUNDING = 1 << 13
"""Distances that differ by fewer ticks are equal, but for the rounding of floats."""
JITTER = 1 << 32
"""Tied values are scattered over this many ticks, 4e-9 of the circle."""

Ints = NDArray[np.int64]


class Information(NamedTuple):
    """In nats, but for the normalised values, which lie in [0, 1]."""

    mi: float
    nmi: float
    p: float
    nmi_permuted: float
    """The mean over the permutations."""


def information(
    x: Floats, y: Floats, circular: bool, permutations: int, rng: np.random.Generator
) -> Information:
    """How much paired values say about each other, and how often shuffled pairs say as much."""
    both = np.array([x, y], np.float64)
    turns = both / (2 * np.pi) % 1 if circular else _standardised(both)
    ticks, jitter = (turns * CIRCLE).astype(np.int64), rng.integers(JITTER, size=both.shape)

    def estimates(first: Ints, second: Ints, shuffles: int) -> Floats:
        pair = _without_ties(first, jitter[0]), _without_ties(second, jitter[1])
        return _estimates(*pair, shuffles, rng)

    mi = estimates(ticks[0], ticks[1], permutations)
    # Ties lower a variable's information about itself, so that is estimated in the same way.
    own = [estimates(row, row, 0)[0] for row in ticks if np.ptp(row)]
    most = max(own, default=0)
    nmi = np.clip(mi / most, 0, 1) if most > 0 else np.full(len(mi), np.nan)
    p = np.mean(mi >= mi[0] - 1e-12)
    return Information(float(mi[0]), float(nmi[0]), float(p), float(nmi[1:].mean()))


def near_one(values: Floats) -> Floats:
    """Each row times the power of two that brings it within ±1, so that squares stay in range."""
    _, exponent = np.frexp(np.abs(values).max(axis=-1, keepdims=True))
    return np.asarray(np.ldexp(values, -exponent))


def _estimates(x: Ints, y: Ints, permutations: int, rng: np.random.Generator) -> Floats:
    """The information of the pairs as given, and then after each permutation."""
    n, by_x, by_y = len(x), np.argsort(x), np.argsort(y)
    x_rank = np.empty(n, np.int64)
    x_rank[by_x] = np.arange(n)
    x_sorted, y_sorted, pairing = x[by_x], y[by_y], x_rank[by_y]

    # harmonic[m] is ψ(m + 1) up to a constant, which cancels.
    harmonic = np.concatenate([[0], np.cumsum(1 / np.arange(1, n + 1))])
    buffers = np.empty((3, n), np.int64)
    mi = np.empty(1 + permutations)
    for draw in range(len(mi)):
        mi[draw] = -_sum_of_digammas(x_sorted, y_sorted, pairing, harmonic, buffers) / n
        rng.shuffle(pairing)
    return np.asarray(mi + harmonic[K - 1] + harmonic[n - 1])


def _without_ties(ticks: Ints, jitter: Ints) -> Ints:
    order = np.argsort(ticks, kind="stable")
    ties_next = np.diff(ticks[order], append=ticks[order[0]] + CIRCLE) < JITTER >> 8
    tied = order[ties_next | np.roll(ties_next, 1)]
    parted = ticks.copy()
    parted[tied] += jitter[tied]
    return parted % CIRCLE


def _standardised(values: Floats) -> Floats:
    """Both rows with equal deviations, within the first quarter of a turn."""
    values = near_one(values)
    values -= values.min(axis=1, keepdims=True)
    deviation = values.std(axis=1, keepdims=True)
    values /= np.where(deviation > 0, deviation, 1)
    values /= 4 * max(values.max(), 1)
    return values


@inline
def _ahead(start: int, end: int) -> int:
    return (end - start) & (CIRCLE - 1)


@inline
def _count_below(ticks: Ints, start: int, stop: int, bound: int) -> int:
    """How many of the ascending `ticks[start:stop]` are below `bound`, by a branchless search."""
    low, size = start, stop - start
    while size > 1:
        half = size >> 1
        low += half * (ticks[np.uint64(low + half - 1)] < bound)
        size -= half
    return int(low - start + (ticks[np.uint64(low)] < bound))


@inline
def _others_within(ticks: Ints, centre: int, radius: int) -> int:
    """How many other points are strictly nearer to `centre` than `radius`."""
    n, low, high = len(ticks), centre - max(radius, 1) + 1, centre + max(radius, 1)
    count = _count_below(ticks, 0, n, high & (CIRCLE - 1))
    count -= _count_below(ticks, 0, n, low & (CIRCLE - 1))
    return count + n * ((low < 0) | (high >= CIRCLE)) - 1


@inline
def _scan_strip(
    xs: Ints, ys: Ints, start: int, stop: int, x: int, y: int, nearest: tuple[int, int, int, int]
) -> tuple[int, int, int, int]:
    """Walk up and down a strip from `y`, and keep the four least distances, the point's own too."""
    own, first, second, third = nearest
    size = left = stop - start
    place = _count_below(ys, start, stop, y)
    for step in (1, -1):
        at = place - (step < 0)
        while left:
            at += size * ((at < 0) - (at >= size))
            dy = _ahead(step * y, step * ys[np.uint64(start + at)])
            if dy > third:
                break
            dx = _ahead(x, xs[np.uint64(start + at)])
            distance = max(min(dx, CIRCLE - dx), dy)
            third = min(third, max(second, distance))
            second = min(second, max(first, distance))
            first = min(first, max(own, distance))
            own = min(own, distance)
            at, left = at + step, left - 1
    return own, first, second, third


@lean_kernel
def _sum_of_digammas(
    x_sorted: Ints, y_sorted: Ints, pairing: Ints, harmonic: Floats, buffers: Ints
) -> float:
    """Σ ψ(n_x + 1) + ψ(n_y + 1), where the y of rank i goes with the x of rank `pairing[i]`."""
    n = len(pairing)
    # Strips of equally many points by x, each sorted by y, are about two neighbourhoods wide.
    width = int(2 * np.sqrt(n))
    n_strips = (n + width - 1) // width
    xs, ys, filled = buffers[0], buffers[1], buffers[2]
    filled[:n_strips] = 0
    for rank in range(n):
        strip = pairing[rank] // width
        xs[strip * width + filled[strip]] = x_sorted[pairing[rank]]
        ys[strip * width + filled[strip]] = y_sorted[rank]
        filled[strip] += 1

    total, far = 0.0, CIRCLE // 2
    for point in range(n):
        x, y = xs[point], ys[point]
        nearest = (far, far, far, far)
        strip = right = left = point // width
        for _ in range(n_strips):
            start = strip * width
            nearest = _scan_strip(xs, ys, start, min(start + width, n), x, y, nearest)
            next_right = right + 1 if right + 1 < n_strips else 0
            next_left = left - 1 if left else n_strips - 1
            right_gap = _ahead(x, x_sorted[next_right * width])
            left_gap = _ahead(x_sorted[min(next_left * width + width, n) - 1], x)
            if min(right_gap, left_gap) >= nearest[K]:
                break
            if right_gap < left_gap:
                strip = right = next_right
            else:
                strip = left = next_left
        total += harmonic[_others_within(x_sorted, x, nearest[K] - ROUNDING)]
        total += harmonic[_others_within(y_sorted, y, nearest[K] - ROUNDING)]
    return total
