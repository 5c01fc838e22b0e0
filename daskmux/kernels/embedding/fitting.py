"""Fit β, μ and the hidden degrees to given angles, by Newton steps on the log-likelihood."""

import numpy as np

from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.likelihood import Sums, pair_sums
from daskmux.kernels.embedding.partners import Position, Resolution

LEAST_BETA, MOST_BETA = 1.01, 25.0
MOST_MATCHES = 20


def fit_beta_and_scale(
    graph: SplitGraph, position: Position, resolution: Resolution, beta_bounds: tuple[float, float]
) -> tuple[Position, float]:
    """One step towards the likeliest β and scale, and the log-likelihood before that step."""
    total = Sums(*np.sum(pair_sums(graph, position, resolution), axis=1))
    # The step turns every pair's log-odds x into (1 + stretch) · x + shift.
    missing_edges, weight = 2 * graph.n_edges - total.f, total.v + 1
    slope = total.x_of_edges - total.fx - missing_edges * total.vx / weight
    stretch = np.clip(slope / (total.vxx + 1 - total.vx**2 / weight), -0.3, 0.3)
    beta = float(np.clip(position.beta * (1 + stretch), *beta_bounds))
    shift = (missing_edges - total.vx * (beta / position.beta - 1)) / weight
    log_scale = position.log_scale + float(np.clip(shift / beta, -0.5, 0.5))
    return position._replace(beta=beta, log_scale=log_scale), float(total.log_likelihood / 2)


def match_degrees(graph: SplitGraph, position: Position, resolution: Resolution) -> None:
    """Adjust each κ in place, until the copy's expected degree, at these angles, is its degree."""
    for _ in range(MOST_MATCHES):
        sums = pair_sums(graph, position, resolution)
        expected = np.maximum(sums.f, 1e-3)
        mismatch = np.log(graph.degree / expected)
        if np.abs(mismatch).mean() < 0.01:
            break
        # A Newton step for each copy, shortened since its partners take theirs at the same time.
        elasticity = np.maximum(position.beta * sums.v / expected, 0.7)
        position.log_kappa[:] += 0.8 * np.clip(mismatch / elasticity, -1, 1)
