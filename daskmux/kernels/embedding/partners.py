"""The copies that one copy could be joined to: near ones singly, far ones in blocks.

Copies stand in bands of similar κ, each sorted by angle. Far from a copy, a run of a band's
members counts as that many typical members at one place. The runs grow with distance, so a
copy of degree k has O(k + log² N) terms in its likelihood.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import float32, int32
from numpy.typing import NDArray

from daskmux.kernels.embedding.arithmetic import CIRCLE
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.jit import inline, lean_kernel

BAND_WIDTH = float(np.log(4))
"""In ln κ."""
LANES = 16
"""Terms are padded to a multiple of this, since a vectorised loop is slow on a remainder."""


class Position(NamedTuple):
    """A layer's coordinates. An edge's log-odds are β (log_scale + ln κ + ln κ' − ln ticks)."""

    angle: NDArray[np.int32]
    log_kappa: NDArray[np.float32]
    beta: float
    log_scale: float


class Resolution(NamedTuple):
    """How finely partners are told apart."""

    reach: float
    """Every pair with χ below this is taken singly."""
    margin: float
    """So is every pair within this many more ticks, which lets a copy move that far."""
    fineness: int
    """Each doubling of the distance, counted in members, is cut into 2^fineness blocks."""


class PartnerBands(NamedTuple):
    """Coordinates sorted by side, band and angle. Band b of side s has the index n_sides·b + s."""

    offsets: NDArray[np.int64]
    angle: NDArray[np.int32]
    log_kappa: NDArray[np.float32]
    top_kappa: NDArray[np.float64]
    typical_log_kappa: NDArray[np.float32]
    of_copy: NDArray[np.int64]


class Terms(NamedTuple):
    """A buffer for the terms of one copy's log-likelihood."""

    angle: NDArray[np.int32]
    log_kappa: NDArray[np.float32]
    pairs: NDArray[np.float32]
    """How many pairs a term stands for. A neighbour's own term has 0: its pair is in a band."""


FINE = Resolution(reach=16.0, margin=0.0, fineness=3)
"""For the likelihood that is reported."""


def sampling_resolution(graph: SplitGraph) -> Resolution:
    """Coarser than `FINE`, and with a margin of a few places for a copy to move in."""
    spacing = CIRCLE * graph.n_sides / len(graph.node)
    return Resolution(reach=3.0, margin=5 * spacing, fineness=0)


def sort_into_bands(graph: SplitGraph, position: Position) -> PartnerBands:
    log_kappa = position.log_kappa
    level = ((log_kappa - log_kappa.min()) / BAND_WIDTH).astype(np.int64)
    band = level * graph.n_sides + graph.side
    n_bands = (level.max() + 1) * graph.n_sides
    order = np.argsort((band << 32) + position.angle)
    sizes = np.bincount(band, minlength=n_bands)
    top = np.zeros(n_bands)
    kappa = np.exp(log_kappa, dtype=np.float64)
    np.maximum.at(top, band, kappa)
    # A far pair's term is proportional to κ^β, so that is what a block must get right.
    mean_power = np.bincount(band, kappa**position.beta, n_bands) / np.maximum(sizes, 1)
    typical = np.log(mean_power, out=np.zeros(n_bands), where=sizes > 0) / position.beta
    offsets = np.concatenate([[0], np.cumsum(sizes)])
    return PartnerBands(
        offsets, position.angle[order], log_kappa[order], top, typical.astype(float32), band
    )


def empty_terms(graph: SplitGraph) -> Terms:
    size = 2 * len(graph.node) + LANES
    return Terms(np.zeros(size, int32), np.zeros(size, float32), np.zeros(size, float32))


@inline
def _first_not_below(angles: NDArray[np.int32], start: int, stop: int, angle: int) -> int:
    size = stop - start
    while size > 1:
        half = size >> 1
        start += half * (angles[np.uint64(start + half - 1)] < angle)
        size -= half
    return int(start + (angles[np.uint64(start)] < angle))


@inline
def _put(terms: Terms, count: int, angle: int, log_kappa: float, pairs: float) -> int:
    at = np.uint64(count)
    terms.angle[at], terms.log_kappa[at], terms.pairs[at] = angle, log_kappa, pairs
    return count + 1


@inline
def _wrapped(slot: int, start: int, stop: int) -> np.uint64:
    return np.uint64(slot + (stop - start) * ((slot < start) - (slot >= stop)))


@inline
def _gather_band(
    bands: PartnerBands, band: int, centre: int, width: int, fineness: int, terms: Terms, count: int
) -> int:
    """Add a band's terms: singly within `width` ticks of `centre`, and in blocks beyond."""
    start, stop = bands.offsets[band], bands.offsets[band + 1]
    size = stop - start
    here = _first_not_below(bands.angle, start, stop, centre)
    ahead = behind = 0
    while ahead < size:
        slot = _wrapped(here + ahead, start, stop)
        if np.uint32(bands.angle[slot] - centre) > width:
            break
        count = _put(terms, count, bands.angle[slot], bands.log_kappa[slot], 1)
        ahead += 1
    while ahead + behind < size:
        slot = _wrapped(here - 1 - behind, start, stop)
        if np.uint32(centre - bands.angle[slot]) > width:
            break
        count = _put(terms, count, bands.angle[slot], bands.log_kappa[slot], 1)
        behind += 1
    far_ahead = (size - ahead - behind) >> 1
    for step, near, far in ((1, ahead, far_ahead), (-1, behind, size - ahead - behind - far_ahead)):
        passed, end = near, near + far
        while passed < end:
            block = min(1 + (passed >> fineness), end - passed)
            # Just short of halfway, since the nearer members of a block weigh more.
            middle = passed + (block * ((8 << fineness) - 1) >> (4 + fineness))
            slot = _wrapped(here + middle if step > 0 else here - 1 - middle, start, stop)
            log_kappa = bands.log_kappa[slot] if block == 1 else bands.typical_log_kappa[band]
            count = _put(terms, count, bands.angle[slot], log_kappa, block)
            passed += block
    return count


@lean_kernel
def gather(
    graph: SplitGraph,
    position: Position,
    bands: PartnerBands,
    resolution: Resolution,
    copy: int,
    centre: int,
    terms: Terms,
) -> int:
    """Fill `terms` for `copy` at angles near `centre`, neighbours first, and count them."""
    count = 0
    for edge in range(graph.offsets[copy], graph.offsets[copy + 1]):
        other = np.uint64(graph.neighbours[np.uint64(edge)])
        count = _put(terms, count, position.angle[other], position.log_kappa[other], 0)
    twin = graph.twin[copy]
    if twin >= 0:  # The bands hold it, but it is no partner.
        count = _put(terms, count, position.angle[twin], position.log_kappa[twin], -1)
    reach = resolution.reach * np.exp(position.log_scale + position.log_kappa[copy])
    for band in range(graph.n_sides - 1 - graph.side[copy], len(bands.top_kappa), graph.n_sides):
        if bands.offsets[band] < bands.offsets[band + 1]:
            width = int(min(resolution.margin + reach * bands.top_kappa[band], CIRCLE / 2))
            count = _gather_band(bands, band, centre, width, resolution.fineness, terms, count)
    while count % LANES:
        count = _put(terms, count, 0, 0, 0)
    return count


@lean_kernel
def move(position: Position, bands: PartnerBands, copy: int, angle: int, log_kappa: float) -> None:
    """Give `copy` new coordinates, and keep its band sorted."""
    band = bands.of_copy[copy]
    start, stop = bands.offsets[band], bands.offsets[band + 1]
    slot = _first_not_below(bands.angle, start, stop, position.angle[copy])
    while bands.log_kappa[slot] != position.log_kappa[copy]:
        slot += 1
    target = _first_not_below(bands.angle, start, stop, angle)
    target -= target > slot
    _shift(bands.angle, slot, target)
    _shift(bands.log_kappa, slot, target)
    bands.angle[target] = position.angle[copy] = angle
    bands.log_kappa[target] = position.log_kappa[copy] = log_kappa
    bands.top_kappa[band] = max(bands.top_kappa[band], np.exp(log_kappa))


@inline
def _shift(values: NDArray[Any], hole: int, target: int) -> None:
    """Move the hole to `target`. Each loop compiles to one block move."""
    for slot in range(hole, target):
        values[np.uint64(slot)] = values[np.uint64(slot + 1)]
    for slot in range(hole, target, -1):
        values[np.uint64(slot)] = values[np.uint64(slot - 1)]
