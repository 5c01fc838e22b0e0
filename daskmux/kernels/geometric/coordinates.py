"""Draw a layer's hidden coordinates, and calibrate its density on them.

Hidden degrees are Pareto, tied by a Gumbel copula, and the out-angle is the in-angle plus a
truncated normal (Wu, Di and Fan, Front. Phys. 9, 755567, 2021). The same two laws can tie a layer's
in-coordinates to the first layer's (Kleineberg et al., Nat. Phys. 12, 1076, 2016). The density μ is
found by Newton's method, on a histogram of ln(κ_out κ_in) over all pairs.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Floats
from daskmux.kernels.draws import State, first_state, uniform
from daskmux.kernels.jit import lean_kernel, subroutine

OUT, IN = 0, 1
LOG_KAPPA_STEP = 1 / 16
LEAST_LOG_SPAN, MOST_LOG_SPAN, LOG_SPAN_STEP = -24, 64, 1 / 128


class LayerLaw(NamedTuple):
    """The model's parameters for one layer."""

    mean_degree: float
    gamma_out: float
    gamma_in: float
    beta: float
    g: float
    v: float

    def kappa_min(self, side: int) -> float:
        """The least hidden degree. Long before the product could overflow, it is the mean."""
        gamma = min(self.gamma_out if side == OUT else self.gamma_in, 1e100)
        return self.mean_degree * (gamma - 2) / (gamma - 1)


class Coordinates(NamedTuple):
    """Row `OUT` holds the nodes' out-copies and row `IN` their in-copies."""

    turn: Floats
    """The angle as a fraction of the circle, in [0, 1)."""
    kappa: Floats
    mu: float


class Places(NamedTuple):
    """A layer's random numbers, in rows `OUT` and `IN`, from which its coordinates follow."""

    turn: Floats
    tail: Floats
    """The chance that a hidden degree is larger than the copy's."""


def draw_places(key: int, run: int, n: int, law: LayerLaw) -> Places:
    """The places of a layer that depends on no other, for a key from `draws.key_of`."""
    places = Places(np.empty((2, n)), np.empty((2, n)))
    _draw(key, run, _spread(law.g, n), law.v, places.turn, places.tail)
    return places


def draw_tied_places(
    key: int, run: int, first: Places, law: LayerLaw, cross_g: float, cross_v: float
) -> Places:
    """The places of a layer whose in-copies are tied to those of the `first`."""
    n = first.turn.shape[1]
    turn, tail = np.empty((2, n)), np.empty((2, n))
    across = first.turn[IN], first.tail[IN], _spread(cross_g, n), cross_v
    state = _draw_like(State(first_state(key, run)), *across, turn[IN], tail[IN])
    _draw_like(State(state), turn[IN], tail[IN], _spread(law.g, n), law.v, turn[OUT], tail[OUT])
    return Places(turn, tail)


def undirected(places: Places) -> Places:
    """Each node's two copies in one place, which is the in-copy's."""
    return Places(places.turn[[IN, IN]], places.tail[[IN, IN]])


def coordinates_at(places: Places, law: LayerLaw) -> Coordinates:
    """The hidden degrees at these places, and the density that gives the law's mean degree."""
    n = places.turn.shape[1]
    least, gamma = (law.kappa_min(OUT), law.kappa_min(IN)), (law.gamma_out, law.gamma_in)
    kappa, position = np.empty((2, n)), np.empty((2, n))
    _hidden_degrees(places.tail, least, gamma, kappa, position)
    grid_points = int(position.max()) + 2
    pairs = np.zeros(2 * grid_points)
    _count_pairs(position, np.zeros((2, grid_points)), pairs)
    widest_span = math.log(n / (2 * least[OUT] * least[IN]))
    mu = _calibrate(pairs, widest_span, n, law.mean_degree, _mean_chance_table(law.beta))
    return Coordinates(places.turn, kappa, mu)


def radii(
    kappa_out: Floats, kappa_in: Floats, least_out: float, least_in: float, mu: float, n: int
) -> tuple[Floats, Floats]:
    """Radial coordinates in the hyperbolic disc of `n` nodes, whose rim holds the least κ."""
    rim = 2 * np.log(n / (np.pi * mu * least_out * least_in))
    return rim - 2 * np.log(kappa_out / least_out), rim - 2 * np.log(kappa_in / least_in)


def _spread(g: float, n: int) -> float:
    """The standard deviation of the difference of two tied angles, in turns."""
    return min(100 / n, 1 / (4 * np.pi)) * (1 / g - 1) if g else np.inf


@lean_kernel
def _draw(key: int, run: int, spread: float, tau: float, turn: Floats, tail: Floats) -> None:
    state = first_state(key, run)
    for node in range(turn.shape[1]):
        state, turn[IN, node] = uniform(state)
        state, turn[OUT, node] = _turn_near(state, turn[IN, node], spread)
        state, (tail[OUT, node], tail[IN, node]) = _gumbel_tails(state, tau)


@lean_kernel
def _draw_like(
    state: State,
    given_turn: Floats,
    given_tail: Floats,
    spread: float,
    tau: float,
    turn: Floats,
    tail: Floats,
) -> State:
    """Fill the last two with copies that are tied to the given ones."""
    for node in range(len(turn)):
        state, turn[node] = _turn_near(state, given_turn[node], spread)
        state, tail[node] = _gumbel_tail_given(state, given_tail[node], tau)
    return state


@lean_kernel
def _hidden_degrees(
    tail: Floats,
    least: tuple[float, float],
    gamma: tuple[float, float],
    kappa: Floats,
    position: Floats,
) -> None:
    """Fill the last two. A position is that of ln κ on the histogram's grid."""
    for side in (OUT, IN):
        for node in range(tail.shape[1]):
            excess = -np.log(tail[side, node]) / (gamma[side] - 1)
            kappa[side, node] = least[side] * np.exp(excess)
            position[side, node] = excess / LOG_KAPPA_STEP


@subroutine
def _turn_near(state: State, turn: float, spread: float) -> tuple[State, float]:
    state, shift = _shift(state, spread)
    return state, turn + shift + 1 - np.floor(turn + shift + 1)


@subroutine
def _shift(state: State, spread: float) -> tuple[State, float]:
    """A normal with this spread, cut at half a turn, by rejection from the closer of two laws."""
    while True:
        state, first = uniform(state)
        state, second = uniform(state)
        if spread < 0.5:
            shift = spread * np.sqrt(-2 * np.log(first)) * np.cos(np.pi * second)
            if abs(shift) <= 0.5:
                return state, shift
        elif spread == np.inf or second < np.exp(-0.5 * ((first - 0.5) / spread) ** 2):
            return state, first - 0.5


@subroutine
def _gumbel_tails(state: State, tau: float) -> tuple[State, tuple[float, float]]:
    """1 − u for both members of a pair from the Gumbel copula with Kendall's `tau`."""
    state, first = uniform(state)
    state, second = uniform(state)
    if tau == 0:
        return state, (first, second)
    # A radius split at random stays finite as tau nears 1, unlike a stable variable.
    state, share = uniform(state)
    # It is one exponential, plus a second with chance 1 − tau.
    minus_radius = np.log(first * min(1.0, second / (1 - tau)))
    tail_out = -np.expm1(minus_radius * share ** (1 - tau))
    return state, (tail_out, -np.expm1(minus_radius * (1 - share) ** (1 - tau)))


@subroutine
def _gumbel_tail_given(state: State, given_tail: float, tau: float) -> tuple[State, float]:
    """1 − u for one member of such a pair, given that of the other.

    With x and y the members' −ln u, and η = 1/(1 − tau), the radius z = (x^η + y^η)^(1/η) passes a
    value with the chance e^(x − z) (x/z)^(η − 1). So it is the lesser of x plus an exponential,
    and x times a Pareto variable.
    """
    state, first = uniform(state)
    state, second = uniform(state)
    if tau == 0:
        return state, first
    eta, x = 1 / (1 - tau), -np.log1p(-min(given_tail, 1 - 1e-16))
    log_ratio = min(np.log1p(-np.log(first) / x), -np.log(second) / (eta - 1))
    y = x * np.exp(log_ratio) * (-np.expm1(-eta * log_ratio)) ** (1 - tau)
    return state, -np.expm1(-y)


@lean_kernel
def _count_pairs(position: Floats, counts: Floats, pairs: Floats) -> None:
    """Count the ordered pairs of distinct nodes at each grid point of ln(κ_out κ_in)."""
    size = counts.shape[1]
    for node in range(position.shape[1]):
        # Each copy is shared between the two grid points around it.
        low_out, low_in = int(position[OUT, node]), int(position[IN, node])
        up_out, up_in = position[OUT, node] - low_out, position[IN, node] - low_in
        counts[OUT, low_out] += 1 - up_out
        counts[OUT, low_out + 1] += up_out
        counts[IN, low_in] += 1 - up_in
        counts[IN, low_in + 1] += up_in
        pairs[low_out + low_in] -= (1 - up_out) * (1 - up_in)
        pairs[low_out + low_in + 1] -= up_out + up_in - 2 * up_out * up_in
        pairs[low_out + low_in + 2] -= up_out * up_in
    for point_out in range(size):
        for point_in in range(size):
            pairs[point_out + point_in] += counts[OUT, point_out] * counts[IN, point_in]


@lru_cache(maxsize=32)
def _mean_chance_table(beta: float) -> Floats:
    """On a grid of ln x, the mean of 1/(1 + χ^β) over χ uniform in [0, x]."""
    log_span = np.arange(LEAST_LOG_SPAN, MOST_LOG_SPAN, LOG_SPAN_STEP)
    middle = log_span - LOG_SPAN_STEP / 2
    pieces = np.exp(middle - np.logaddexp(0, beta * middle)) * 2 * np.sinh(LOG_SPAN_STEP / 2)
    pieces[0] = np.exp(log_span[0])
    table: Floats = np.cumsum(pieces) / np.exp(log_span)
    return table


@lean_kernel
def _calibrate(
    pairs: Floats, widest_span: float, n: int, mean_degree: float, mean_chance: Floats
) -> float:
    """The μ at which the pairs give `mean_degree`, on average over angles, by Newton's steps.

    Over all angles, a pair's χ spans 0 to N / (2μ κ_out κ_in).
    """
    log_mu = -np.log(2 * mean_degree)
    for _ in range(200):
        edges, slope = 0.0, 0.0
        for point in range(len(pairs)):
            place = (widest_span - point * LOG_KAPPA_STEP - log_mu - LEAST_LOG_SPAN) / LOG_SPAN_STEP
            place = min(max(place, 0.0), len(mean_chance) - 2.0)
            low = int(place)
            drop = mean_chance[low] - mean_chance[low + 1]
            edges += pairs[point] * (mean_chance[low] - drop * (place - low))
            slope += pairs[point] * drop / LOG_SPAN_STEP
        excess = np.log(edges / (n * mean_degree))
        if abs(excess) < 1e-7:
            break
        log_mu -= min(max(excess * edges / max(slope, 1e-300), -2.0), 2.0)
    return float(np.exp(log_mu))
