"""Draw a layer's hidden coordinates, and calibrate its density on them."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daskmux.kernels.jit import kernel

Floats = NDArray[np.float64]

OUT, IN = 0, 1
LOG_KAPPA_STEP = 1 / 16


class LayerLaw(NamedTuple):
    """The model's parameters for one layer."""

    mean_degree: float
    gamma_out: float
    gamma_in: float
    beta: float
    g: float
    v: float

    def kappa_min(self, side: int) -> float:
        gamma = self.gamma_out if side == OUT else self.gamma_in
        return self.mean_degree * (gamma - 2) / (gamma - 1)


class Coordinates(NamedTuple):
    """Row `OUT` holds the nodes' out-copies and row `IN` their in-copies."""

    turn: Floats
    """The angle as a fraction of the circle, in [0, 1)."""
    kappa: Floats
    mu: float


def draw_coordinates(rng: np.random.Generator, n: int, law: LayerLaw) -> Coordinates:
    spread = min(100 / n, 1 / (4 * np.pi)) * (1 / law.g - 1) if law.g else np.inf
    turn, kappa = np.empty((2, n)), np.empty((2, n))
    _draw_turns(rng, spread, turn)
    tails = _gumbel_tails(rng, n, law.v)
    for side, gamma in ((OUT, law.gamma_out), (IN, law.gamma_in)):
        kappa[side] = law.kappa_min(side) * tails[side] ** (-1 / (gamma - 1))
    return Coordinates(turn, kappa, calibrate_mu(kappa, law.beta, law.mean_degree))


def radii(
    kappa_out: Floats, kappa_in: Floats, least_out: float, least_in: float, mu: float, n: int
) -> tuple[Floats, Floats]:
    """Radial coordinates in the hyperbolic disc of `n` nodes, whose rim holds the least κ."""
    rim = 2 * np.log(n / (np.pi * mu * least_out * least_in))
    return rim - 2 * np.log(kappa_out / least_out), rim - 2 * np.log(kappa_in / least_in)


def calibrate_mu(kappa: Floats, beta: float, mean_degree: float) -> float:
    """The μ at which these hidden degrees give `mean_degree`, on average over uniform angles."""
    n = kappa.shape[1]
    log_product, pairs = _pairs_by_product(kappa)
    log_span, chance = _mean_chance_table(beta)
    # The search starts from the limit for large N, which falls short by up to a tenth.
    log_mu = np.log(beta * np.sin(np.pi / beta) / (2 * np.pi * mean_degree))
    offset = np.log(n / 2) - log_product
    return float(np.exp(_solve(log_mu, offset, pairs / (n * mean_degree), log_span, chance)))


def _gumbel_tails(rng: np.random.Generator, n: int, tau: float) -> Floats:
    """1 − u for both members of `n` pairs from the Gumbel copula with Kendall's `tau`."""
    exponent = rng.standard_exponential((2, n))
    if tau:
        # A radius split at random stays finite as tau nears 1, unlike a stable variable.
        radius = exponent[0] + exponent[1] * (rng.random(n) < 1 - tau)
        share = rng.random(n)
        exponent = radius * np.stack([share, 1 - share]) ** (1 - tau)
    tails: Floats = np.maximum(-np.expm1(-exponent), 2.0**-60)
    return tails


@kernel
def _draw_turns(rng: np.random.Generator, spread: float, turn: Floats) -> None:
    """Uniform in-angles, and out-angles off them by a normal that is cut at half a turn."""
    for node in range(turn.shape[1]):
        if spread < 0.5:
            shift = spread * rng.standard_normal()
            while abs(shift) > 0.5:
                shift = spread * rng.standard_normal()
        else:
            shift = rng.random() - 0.5
            while rng.standard_exponential() < 0.5 * (shift / spread) ** 2:
                shift = rng.random() - 0.5
        turn[IN, node] = rng.random()
        shifted = turn[IN, node] + shift + 1
        turn[OUT, node] = shifted - np.floor(shifted)


def _pairs_by_product(kappa: Floats) -> tuple[Floats, Floats]:
    """A grid of ln(κ_out κ_in), and how many ordered pairs of distinct nodes lie at each point."""
    log_kappa = np.log(kappa)
    least = log_kappa.min(axis=1, keepdims=True)
    pairs = _count_pairs((log_kappa - least) / LOG_KAPPA_STEP)
    return least.sum() + LOG_KAPPA_STEP * np.arange(len(pairs)), pairs


@kernel
def _count_pairs(position: Floats) -> Floats:
    size = 2
    for node in range(position.shape[1]):
        size = max(size, int(position[OUT, node]) + 2, int(position[IN, node]) + 2)
    counts, pairs = np.zeros((2, size)), np.zeros(2 * size)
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
    return pairs


@lru_cache(maxsize=32)
def _mean_chance_table(beta: float) -> tuple[Floats, Floats]:
    """A grid of ln x, and the mean of 1/(1 + χ^β) over χ uniform in [0, x]."""
    log_span = np.arange(-24 * 128, 64 * 128) / 128
    middle = log_span - 1 / 256
    pieces = np.exp(middle - np.logaddexp(0, beta * middle)) * 2 * np.sinh(1 / 256)
    pieces[0] = np.exp(log_span[0])
    return log_span, np.cumsum(pieces) / np.exp(log_span)


@kernel
def _solve(log_mu: float, offset: Floats, weight: Floats, grid: Floats, chance: Floats) -> float:
    """Find the ln μ at which Σ weight · chance(offset − ln μ) is 1, by short Newton steps."""
    step = grid[1] - grid[0]
    for _ in range(200):
        total, slope = 0.0, 0.0
        for point in range(len(offset)):
            place = min(max((offset[point] - log_mu - grid[0]) / step, 0.0), len(grid) - 2.0)
            low = int(place)
            drop = chance[low] - chance[low + 1]
            total += weight[point] * (chance[low] - drop * (place - low))
            slope += weight[point] * drop / step
        if abs(total - 1) < 1e-7:
            break
        log_mu -= min(max(np.log(total) * total / max(slope, 1e-300), -2.0), 2.0)
    return log_mu


def angle_correlations(first: ArrayLike, second: ArrayLike) -> tuple[float, float]:
    """Fisher and Lee's circular correlation of two uniform angles, and Pearson's."""
    together = abs(np.exp(1j * np.subtract(first, second)).mean()) ** 2
    mirrored = abs(np.exp(1j * np.add(first, second)).mean()) ** 2
    return float(together - mirrored), float(np.corrcoef(first, second)[0, 1])
