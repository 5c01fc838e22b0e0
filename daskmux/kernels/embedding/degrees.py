"""The Pareto law of hidden degrees, fitted to the degrees observed.

A degree is taken as Poisson around κ. The likelihood is integrated over κ on a logarithmic grid,
for every κ_min at once, and γ is found by a grid search that narrows four times.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.embedding.graph import SplitGraph

LEAST_GAMMA, MOST_GAMMA = 2.01, 10.0
LEAST_KAPPA = 0.5
STEP = 1 / 32
"""Of the grid in ln κ."""


class Prior(NamedTuple):
    """The Pareto law of κ on each side."""

    gamma: NDArray[np.float64]
    least_kappa: NDArray[np.float64]


def fit_prior(graph: SplitGraph, gamma: float | None) -> Prior:
    fits = [fit_pareto(graph.degree[graph.side == side], gamma) for side in range(graph.n_sides)]
    return Prior(*map(np.array, zip(*fits, strict=True)))


def fit_pareto(degree: NDArray[np.int64], gamma: float | None = None) -> tuple[float, float]:
    """The likeliest γ and κ_min, if degrees are Poisson around κ and those of 0 go unseen."""
    values, counts = np.unique(degree, return_counts=True)
    log_kappa = np.arange(np.log(4 * values[-1] + 20), np.log(LEAST_KAPPA), -STEP)
    kappa = np.exp(log_kappa)
    log_poisson = values[:, None] * log_kappa - kappa
    poisson = np.exp(log_poisson - log_poisson.max(axis=1, keepdims=True))

    def profile(gamma: float) -> tuple[float, float]:
        # The grid descends, so a running sum is the integral from each possible κ_min upwards.
        density = kappa ** (1 - gamma)
        chance = np.cumsum(poisson * density, axis=1) + 1e-300
        seen = np.cumsum(-np.expm1(-kappa) * density) + density[0] / np.expm1((gamma - 1) * STEP)
        log_likelihood = counts @ np.log(chance / seen)
        return log_likelihood.max(), np.exp(log_kappa[log_likelihood.argmax()] - STEP / 2)

    if gamma is None:
        low, high = LEAST_GAMMA, MOST_GAMMA
        for _ in range(4):
            tried = np.linspace(low, high, 9)
            best = np.argmax([profile(value)[0] for value in tried])
            low, gamma, high = tried[np.clip([best - 1, best, best + 1], 0, len(tried) - 1)]
    assert gamma is not None
    return float(gamma), float(profile(gamma)[1])
