"""Draw a layer's edges from its coordinates, exactly and in O(N + E).

The copies of each side are put in bands of κ, each twice as wide as the last, and sorted by angle.
Every pair is decided from its end in the higher band, so that the many light copies search few
bands. A search tries each copy near its angle, and passes over the far ones in geometric skips
under a bound on their chance, which rejection then corrects. The idea is that of Bringmann, Keusch
and Lengler, Theor. Comput. Sci. 760, 35 (2019).
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats
from daskmux.kernels.casts import as_id, as_int
from daskmux.kernels.draws import State, first_state, uniform
from daskmux.kernels.geometric.bands import BANDS, Bands, Ints, bits_of, sort_into_bands
from daskmux.kernels.geometric.coordinates import IN, OUT, Coordinates
from daskmux.kernels.jit import lean_kernel, subroutine

Keys = NDArray[np.int64]

# A level of χ is its float's exponent and first six binary digits, which needs no logarithm.
LEVEL_SHIFT = 46
FIRST_LEVEL = (1023 - 24) * 64
LEVELS = 64 * 64
SKIP_BELOW = 0.05


EdgeLaw = tuple[float, float, float, Floats, Floats]
"""χ over arc / (κ_out κ_in); β; the χ up to which every pair is tried; and `_chance_tables`."""


def draw_edges(key: int, run: int, drawn: Coordinates, beta: float, mean_degree: float) -> Keys:
    """One layer's edges as source · 2³² + target, in no useful order, with no loop or repeat."""
    n = drawn.turn.shape[1]
    law = (n / drawn.mu, beta, (1 / SKIP_BELOW - 1) ** (1 / beta), *_chance_tables(beta))
    outs, ins = (sort_into_bands(drawn.turn[side], drawn.kappa[side]) for side in (OUT, IN))
    room = int(1.05 * n * mean_degree) + 1000
    while True:
        keys, state, count = np.empty(room, np.int64), first_state(key, run), 0
        for seekers, shift, others in ((outs, 32, ins), (ins, 0, outs)):
            state, count = _search(State(state), seekers, shift, others, law, keys, count)
        if count < room:
            return keys[:count]
        room = count + 1


def ends_of(keys: Keys) -> tuple[Ints, Ints]:
    """The sources and the targets."""
    return (keys >> 32).astype(np.int32), keys.astype(np.int32)


@lru_cache(maxsize=32)
def _chance_tables(beta: float) -> tuple[Floats, Floats]:
    """By level of χ: the highest chance of an edge, and the mean skip under that bound."""
    least_chi = (np.arange(FIRST_LEVEL, FIRST_LEVEL + LEVELS + 1) << LEVEL_SHIFT).view(np.float64)
    chance = np.exp(-np.logaddexp(0, beta * np.log(least_chi)))
    chance[0], chance[-1] = 1, 0
    with np.errstate(divide="ignore", over="ignore"):
        return chance, -1 / np.log1p(-chance)


@subroutine
def _level(chi: float) -> int:
    return as_id(min(max((bits_of(chi) >> LEVEL_SHIFT) - FIRST_LEVEL, 0), LEVELS - 1))


@lean_kernel
def _search(
    state: State, seekers: Bands, shift: int, others: Bands, law: EdgeLaw, keys: Keys, count: int
) -> tuple[State, int]:
    """Decide the pairs whose seeker is in the higher band, or within one band is the source.

    `shift` is the seeker's place in a key. Edges past the room in `keys` are only counted.
    """
    scale, beta, near, chance, stride = law
    n_bands = BANDS
    while n_bands and seekers.start[n_bands - 1] == seekers.start[BANDS]:
        n_bands -= 1
    for pair in range(n_bands * n_bands):
        own_band, band = pair // n_bands, pair % n_bands
        if band >= own_band + (shift > 0):
            continue
        first, stop = others.start[band], others.start[band + 1]
        node, turn = others.node[first:stop], others.turn[first:stop]
        inverse, cell_start = others.inverse_kappa[first:stop], others.cell_start[first:stop]
        size = stop - first
        if size == 0:
            continue
        for own in range(seekers.start[own_band], seekers.start[own_band + 1]):
            seeker, here = as_int(seekers.node[own]), seekers.turn[own]
            reach = scale * seekers.inverse_kappa[own]
            least_reach = reach * others.least_inverse[band]
            left, right = _window(cell_start, first, here, near / least_reach)
            for place in range(left, right):
                other = _wrap(place, size)
                state, draw = uniform(state)
                chi = _arc(turn[other], here) * reach * inverse[other]
                linked = _is_below(draw, chi, beta, chance) & (node[other] != seeker)
                count = _note(keys, count, seeker, node[other], shift, linked)

            # The rest is taken from its two ends by turns, and no copy in it is nearer than both.
            rest, step = size - (right - left), 0
            while step < rest:
                ahead, behind = (
                    _wrap(right + (step + 1) // 2, size),
                    _wrap(left - 1 - step // 2, size),
                )
                level = _level(min(_arc(turn[ahead], here), _arc(turn[behind], here)) * least_reach)
                state, draw = uniform(state)
                skip = -np.log(draw) * stride[level]
                if not skip < rest - step:
                    break
                step += int(skip)
                other = _wrap(left - 1 - step // 2 if step & 1 else right + step // 2, size)
                state, draw = uniform(state)
                draw, arc, step = draw * chance[level], _arc(turn[other], here), step + 1
                if draw < chance[_level(arc * least_reach)] and node[other] != seeker:
                    linked = _is_below(draw, arc * reach * inverse[other], beta, chance)
                    count = _note(keys, count, seeker, node[other], shift, linked)
    return state, count


@subroutine
def _window(cell_start: Ints, first: int, here: float, arc: float) -> tuple[int, int]:
    """The places of all cells within `arc` of an angle. They may run over the band's ends."""
    size = len(cell_start)
    if 2 * arc * size + 3 > size:
        return 0, size
    low, high = int((here - arc + 1) * size) - size, int((here + arc) * size) + 1
    left = cell_start[_wrap(low, size)] - first - size * (low < 0)
    return left, cell_start[_wrap(high, size)] - first + size * (high >= size)


@subroutine
def _wrap(place: int, size: int) -> int:
    return as_id(place + size * (place < 0) - size * (place >= size))


@subroutine
def _arc(turn: float, other_turn: float) -> float:
    apart = abs(turn - other_turn)
    return min(apart, 1 - apart)


@subroutine
def _is_below(draw: float, chi: float, beta: float, chance: Floats) -> bool:
    """Whether `draw` < 1/(1 + χ^β). The table settles nearly every case without the power."""
    level = _level(chi)
    below = draw < chance[level + 1]
    if below != (draw < chance[level]):
        below = draw * (1 + chi**beta) < 1
    return below  # type: ignore[no-any-return]


@subroutine
def _note(keys: Keys, count: int, seeker: int, other: int, shift: int, linked: bool) -> int:
    keys[np.uint64(min(count, len(keys) - 1))] = seeker << shift | as_int(other) << 32 - shift
    return count + linked
