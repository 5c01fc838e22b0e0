"""One chain: from a layer's edges to its angles, hidden degrees, β and μ.

A chain starts from a Laplacian eigenmap, and takes steps of two sweeps and a fit of β and μ. In the
first half it searches: whole arcs move too, and β is kept high. In the second half it samples, and
at the end the mean of the samples is refined. Each step has a random stream of its own, so a chain
can stop after any step and go on elsewhere with the same result.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.embedding.arcs import rearrange
from daskmux.kernels.embedding.arithmetic import CIRCLE, to_radians, to_ticks
from daskmux.kernels.embedding.degrees import Prior
from daskmux.kernels.embedding.fitting import (
    LEAST_BETA,
    MOST_BETA,
    fit_beta_and_scale,
    match_degrees,
)
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.likelihood import log_likelihood
from daskmux.kernels.embedding.partners import Position, sampling_resolution
from daskmux.kernels.embedding.refinement import refine
from daskmux.kernels.embedding.sampler import sweep
from daskmux.kernels.embedding.start import spectral_order

LEAST_SEARCH_BETA = 2.5
"""At a lower β the sweeps scatter the copies faster than the moves of arcs can order them."""
SWEEPS_PER_STEP = 2
ARC_ROUNDS = 3


class ChainState(NamedTuple):
    """A chain between two steps."""

    order: Indices
    """The copies as they stood at the start. The other fields hold them in this order."""
    position: Position
    copy_sums: Floats
    """Rows of cos θ, sin θ and ln κ, summed over the samples so far."""
    fit_sums: Floats
    """β, the log of the scale, and the log-likelihood, summed likewise."""

    @staticmethod
    def packed_size(n_copies: int) -> int:
        return 5 + 6 * n_copies

    def packed(self) -> Floats:
        """All of it as one vector, with no loss."""
        angle, log_kappa, beta, log_scale = self.position
        by_copy = self.order, angle, log_kappa, *self.copy_sums
        return np.concatenate([[beta, log_scale], self.fit_sums, *by_copy])

    @classmethod
    def unpacked(cls, packed: Floats, n_copies: int) -> ChainState:
        rows = packed[5 : cls.packed_size(n_copies)].reshape(6, n_copies)
        angle, log_kappa = rows[1].astype(np.int32), rows[2].astype(np.float32)
        position = Position(angle, log_kappa, float(packed[0]), float(packed[1]))
        return cls(rows[0].astype(np.int64), position, rows[3:].copy(), packed[2:5].copy())


class ChainResult(NamedTuple):
    """What a chain found, with one angle and one κ for each copy."""

    theta: Floats
    kappa: Floats
    beta: float
    scale: float
    """χ = Δθ / (scale · κ κ'), so it is 2πμ / N."""
    log_likelihood: float
    mean_log_likelihood: float
    """Over the samples. It ranks chains with less noise than the likelihood of their result."""


def count_steps(sweeps: int) -> int:
    """An even number, of which half search and half sample."""
    return 2 * max(1, sweeps // (2 * SWEEPS_PER_STEP))


def sweep_seconds(n_edges: Indices) -> Floats:
    """Roughly how long a sweep takes on one core, with its share of the rest of a chain."""
    return np.asarray((250 + n_edges) * 1e-6, np.float64)


class Chain(NamedTuple):
    """The settings of a chain on a connected graph."""

    graph: SplitGraph
    prior: Prior
    beta: float | None
    """None if it is to be fitted."""
    n_steps: int
    key: int
    """Of its random streams."""

    def run(self) -> ChainResult:
        return self.finish(self.advance(self.start(), range(self.n_steps)))

    def start(self) -> ChainState:
        order = spectral_order(self.graph, np.random.default_rng([self.key, 0]))
        least_beta, _ = self._beta_bounds(searching=True)
        position = _first_position(self.graph.take(order), self.prior, least_beta)
        return ChainState(order, position, np.zeros((3, len(order))), np.zeros(3))

    def advance(self, state: ChainState, steps: range) -> ChainState:
        """Take these steps. The arrays of `state` change in place."""
        order, position, copy_sums, fit_sums = state
        graph = self.graph.take(order)  # Neighbours on the circle are then neighbours in memory.
        resolution = sampling_resolution(graph)
        for step in steps:
            rng, searching = np.random.default_rng([self.key, 1, step]), 2 * step < self.n_steps
            if searching:
                _rearrange_evenly(graph, position, rng)
            for _ in range(SWEEPS_PER_STEP):
                sweep(graph, position, self.prior, resolution, rng)
            bounds = self._beta_bounds(searching)
            position, score = fit_beta_and_scale(graph, position, resolution, bounds)
            if step >= self.n_steps - self._n_samples:
                theta = to_radians(position.angle)
                copy_sums += [np.cos(theta), np.sin(theta), position.log_kappa]
                fit_sums += [position.beta, position.log_scale, score]
        return state._replace(position=position)

    def finish(self, state: ChainState) -> ChainResult:
        graph = self.graph.take(state.order)
        cosine, sine, log_kappa = state.copy_sums / self._n_samples
        beta, log_scale, mean_score = (state.fit_sums / self._n_samples).tolist()
        angle = to_ticks(np.arctan2(sine, cosine))
        position = Position(angle, log_kappa.astype(np.float32), self.beta or beta, log_scale)
        score = self._refine(graph, position)
        if score < mean_score:  # The samples of a tiny graph can turn so far that their mean fails.
            position = state.position
            score = self._refine(graph, position)
        back = np.argsort(state.order)
        return ChainResult(
            to_radians(position.angle[back]) % (2 * np.pi),
            np.exp(position.log_kappa[back], dtype=np.float64),
            position.beta,
            np.exp(position.log_scale) * 2 * np.pi / CIRCLE,
            score,
            mean_score,
        )

    @property
    def _n_samples(self) -> int:
        """The first quarter of the sampling steps is burn-in."""
        return self.n_steps // 2 - self.n_steps // 8

    def _beta_bounds(self, searching: bool) -> tuple[float, float]:
        least, most = self.beta or LEAST_BETA, self.beta or MOST_BETA
        if searching:
            return max(least, LEAST_SEARCH_BETA), max(most, LEAST_SEARCH_BETA)
        return least, most

    def _refine(self, graph: SplitGraph, position: Position) -> float:
        """Refine in place, and give the log-likelihood."""
        refine(graph, position, np.random.default_rng([self.key, 2]))
        match_degrees(graph, position, sampling_resolution(graph))
        return log_likelihood(graph, position)


def first_kappa(graph: SplitGraph, prior: Prior, beta: float) -> Floats:
    """A copy's hidden degree, as far as its degree alone tells."""
    kappa: Floats = graph.degree - prior.gamma[graph.side] / beta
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
