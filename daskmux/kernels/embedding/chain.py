"""One chain: from a layer's edges to its angles, hidden degrees, β and μ."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.embedding.arcs import rearrange
from daskmux.kernels.embedding.arithmetic import CIRCLE, to_radians, to_ticks
from daskmux.kernels.embedding.degrees import Prior
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.likelihood import Sums, pair_sums
from daskmux.kernels.embedding.partners import Position, Resolution
from daskmux.kernels.embedding.sampler import sweep
from daskmux.kernels.embedding.start import spectral_order

LEAST_BETA, MOST_BETA = 1.01, 25.0
FIRST_BETA = 2.5
SWEEPS_PER_FIT = 2
ARC_ROUNDS = 3
MOST_MATCHES = 20
FINE = Resolution(reach=16.0, margin=0.0, fineness=3)
"""For the likelihood that is reported."""


class Chain(NamedTuple):
    """What a chain found, with one angle and one κ for each copy."""

    theta: NDArray[np.float64]
    kappa: NDArray[np.float64]
    beta: float
    scale: float
    """χ = Δθ / (scale · κ κ'), so it is 2πμ / N."""
    log_likelihood: float
    mean_log_likelihood: float
    """Over the samples. It ranks chains with less noise than the likelihood of their mean."""


def run_chain(
    graph: SplitGraph, prior: Prior, beta: float | None, sweeps: int, rng: np.random.Generator
) -> Chain:
    """Embed a connected graph, fitting β unless it is given.

    The first half of the sweeps alternate with moves of whole arcs, and search. The second half
    sample, and the result is their mean.
    """
    order = spectral_order(graph, rng)
    graph = graph.take(order)  # Neighbours on the circle are then neighbours in memory.
    position = _first_position(graph, prior, beta or FIRST_BETA)
    steps = max(1, sweeps // (2 * SWEEPS_PER_FIT))
    for _ in range(steps):
        _rearrange_evenly(graph, position, rng)
        position, _ = _advance(graph, position, prior, beta is None, rng)
    position, score = _mean_of_samples(graph, position, prior, beta is None, steps, rng)
    position = _match_degrees(graph, position)
    back = np.argsort(order)
    return Chain(
        to_radians(position.angle[back]) % (2 * np.pi),
        np.exp(position.log_kappa[back], dtype=np.float64),
        position.beta,
        np.exp(position.log_scale) * 2 * np.pi / CIRCLE,
        pair_sums(graph, position, FINE).log_likelihood.sum() / 2,
        score,
    )


def sampling_resolution(graph: SplitGraph) -> Resolution:
    spacing = CIRCLE * graph.n_sides / len(graph.node)
    return Resolution(reach=3.0, margin=5 * spacing, fineness=0)


def first_kappa(graph: SplitGraph, prior: Prior, beta: float) -> NDArray[np.float64]:
    """A copy's hidden degree, as far as its degree alone tells."""
    kappa: NDArray[np.float64] = graph.degree - prior.gamma[graph.side] / beta
    return np.maximum(kappa, prior.least_kappa[graph.side])


def _even_angles(size: int) -> NDArray[np.int32]:
    return to_ticks(np.linspace(0, 2 * np.pi, size, endpoint=False))


def _first_position(graph: SplitGraph, prior: Prior, beta: float) -> Position:
    kappa = first_kappa(graph, prior, beta)
    totals = np.bincount(graph.side, kappa)
    # On a large circle a pair is joined with chance 2 · scale · κ κ' · (π/β) / sin(π/β).
    kappa_products = totals[0] * totals[-1] * graph.n_sides / 2
    scale = CIRCLE * graph.n_edges * np.sinc(1 / max(beta, 1.2)) / (2 * kappa_products)
    log_kappa = np.log(kappa).astype(np.float32)
    return Position(_even_angles(len(kappa)), log_kappa, beta, np.log(scale))


def _rearrange_evenly(graph: SplitGraph, position: Position, rng: np.random.Generator) -> None:
    order = rearrange(graph, np.argsort(position.angle), ARC_ROUNDS, rng)
    position.angle[order] = _even_angles(len(order))


def _advance(
    graph: SplitGraph, position: Position, prior: Prior, fit_beta: bool, rng: np.random.Generator
) -> tuple[Position, float]:
    """Sweep, take one Newton step towards the sample's likeliest μ and β, and score the sample."""
    resolution = sampling_resolution(graph)
    for _ in range(SWEEPS_PER_FIT):
        sweep(graph, position, prior, resolution, rng)
    total = Sums(*np.sum(pair_sums(graph, position, resolution), axis=1))
    # The step turns every pair's log-odds x into (1 + stretch) · x + shift.
    missing_edges, weight = 2 * graph.n_edges - total.f, total.v + 1
    beta = position.beta
    if fit_beta:
        slope = total.x_of_edges - total.fx - missing_edges * total.vx / weight
        stretch = np.clip(slope / (total.vxx + 1 - total.vx**2 / weight), -0.3, 0.3)
        beta = float(np.clip(beta * (1 + stretch), LEAST_BETA, MOST_BETA))
    shift = (missing_edges - total.vx * (beta / position.beta - 1)) / weight
    log_scale = position.log_scale + float(np.clip(shift / beta, -0.5, 0.5))
    return position._replace(beta=beta, log_scale=log_scale), float(total.log_likelihood / 2)


def _mean_of_samples(
    graph: SplitGraph,
    position: Position,
    prior: Prior,
    fit_beta: bool,
    steps: int,
    rng: np.random.Generator,
) -> tuple[Position, float]:
    for _ in range(steps // 4):  # Burn-in, since the search left the angles evenly spaced.
        position, _ = _advance(graph, position, prior, fit_beta, rng)
    samples = steps - steps // 4
    direction, log_kappa = np.zeros(len(graph.node), complex), np.zeros(len(graph.node))
    fits = []
    for _ in range(samples):
        position, score = _advance(graph, position, prior, fit_beta, rng)
        direction += np.exp(1j * to_radians(position.angle))
        log_kappa += position.log_kappa / samples
        fits.append((position.beta, position.log_scale, score))
    beta, log_scale, score = np.mean(fits, axis=0)
    angle, beta = to_ticks(np.angle(direction)), float(beta) if fit_beta else position.beta
    return Position(angle, log_kappa.astype(np.float32), beta, float(log_scale)), score


def _match_degrees(graph: SplitGraph, position: Position) -> Position:
    """Adjust each κ until the copy's expected degree, at these angles, is its degree."""
    resolution = sampling_resolution(graph)
    for _ in range(MOST_MATCHES):
        sums = pair_sums(graph, position, resolution)
        expected = np.maximum(sums.f, 1e-3)
        mismatch = np.log(graph.degree / expected)
        if np.abs(mismatch).mean() < 0.01:
            break
        # A Newton step for each copy, shortened since its partners take theirs at the same time.
        elasticity = np.maximum(position.beta * sums.v / expected, 0.7)
        position.log_kappa[:] += 0.8 * np.clip(mismatch / elasticity, -1, 1)
    return position
