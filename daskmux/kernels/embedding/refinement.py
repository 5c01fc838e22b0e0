"""Move each copy to the likeliest of a few places, each with the κ that suits it.

The mean of samples leaves a copy with two distant neighbours near neither, and a leaf anywhere in
the wide reach of its hub. Such a copy is likelier close to one neighbour, with a smaller κ. The
sampler seldom finds that place, since it changes the angle and κ in turn. Here every candidate
angle gets Newton steps in κ before it is scored. The candidates lie near the copy's neighbours, as
in Mercator (García-Pérez et al., New J. Phys. 21, 123033, 2019).

A copy's own leaves would hold it where it is. So the copies of high degree are refined first, as a
graph of their own, and those of lower degree are added in stages.
"""

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Floats
from daskmux.kernels.embedding.arithmetic import CIRCLE
from daskmux.kernels.embedding.graph import SplitGraph
from daskmux.kernels.embedding.likelihood import copy_log_likelihood, copy_sums
from daskmux.kernels.embedding.partners import (
    PartnerBands,
    Position,
    Resolution,
    Terms,
    empty_terms,
    gather,
    move,
    sampling_resolution,
    sort_into_bands,
)
from daskmux.kernels.jit import lean_kernel

LEAST_DEGREES = (5, 3, 2, 1)
"""Of the copies in each stage."""
MOST_CANDIDATES = 8
NEWTON_STEPS = 2
CANDIDATE_CHI = 0.25
"""A candidate angle lies within this χ of its neighbour."""
LEAST_KAPPA_PER_DEGREE = 0.3
"""Without a bound, a leaf would fall onto its neighbour with κ = 0, and predict no other edge."""


def refine(graph: SplitGraph, position: Position, rng: np.random.Generator) -> None:
    """Move the copies in place."""
    is_refined = np.zeros(len(graph.node), bool)
    for least_degree in LEAST_DEGREES:
        copies = np.flatnonzero(graph.degree >= least_degree)
        copies = copies[graph.take(copies).degree > 0]
        if not len(copies):
            continue
        core = graph.take(copies)
        part = position._replace(angle=position.angle[copies], log_kappa=position.log_kappa[copies])
        hubs_first = np.argsort(-core.degree, kind="stable")
        added = hubs_first[~is_refined[copies[hubs_first]]]
        # The added copies follow the others first, or they would pull those back.
        for moving in (added, added, hubs_first, hubs_first):
            _move_each(core, part, moving, rng)
        position.angle[copies], position.log_kappa[copies] = part.angle, part.log_kappa
        is_refined[copies] = True


def _move_each(
    graph: SplitGraph, position: Position, order: NDArray[np.int64], rng: np.random.Generator
) -> None:
    degree = graph.degree
    # Consecutive neighbours from a random one on, so that a small degree has all of them tried.
    edges = (rng.integers(degree)[:, None] + np.arange(MOST_CANDIDATES)) % degree[:, None]
    _try_candidates(
        graph,
        position,
        sort_into_bands(graph, position),
        sampling_resolution(graph),
        order,
        graph.neighbours[graph.offsets[:-1, None] + edges],
        rng.uniform(-CANDIDATE_CHI, CANDIDATE_CHI, (len(degree), MOST_CANDIDATES)),
        position.log_scale + np.log(LEAST_KAPPA_PER_DEGREE * degree),
        empty_terms(graph),
    )


@lean_kernel
def _try_candidates(
    graph: SplitGraph,
    position: Position,
    bands: PartnerBands,
    resolution: Resolution,
    order: NDArray[np.int64],
    neighbours: NDArray[np.int64],
    signed_chi: Floats,
    least_log_range: Floats,
    terms: Terms,
) -> None:
    beta = position.beta
    for copy in order:
        degree = graph.offsets[copy + 1] - graph.offsets[copy]
        angle = best_angle = int(np.int64(position.angle[copy]))
        first_log_range = best_log_range = position.log_scale + position.log_kappa[copy]
        count = gather(graph, position, bands, resolution, copy, angle, terms)
        best = copy_log_likelihood(terms, count, degree, angle, first_log_range, beta)
        for candidate in range(-1, min(degree, MOST_CANDIDATES)):  # -1 is the present angle.
            if candidate >= 0:
                other = neighbours[copy, candidate]
                reach = min(np.exp(first_log_range + position.log_kappa[other]), CIRCLE / 4)
                ticks = int(reach * signed_chi[copy, candidate])
                angle = int(np.int64(np.int32(position.angle[other] + ticks)))
                count = gather(graph, position, bands, resolution, copy, angle, terms)
            log_range = first_log_range
            for _ in range(NEWTON_STEPS):
                _, _, f, _, v, _, _ = copy_sums(terms, count, degree, angle, log_range, beta)
                expected = max(float(f), 1e-3)
                step = np.log(degree / expected) / max(beta * float(v) / expected, 0.7)
                log_range = max(log_range + min(max(step, -1), 1), least_log_range[copy])
            score = copy_log_likelihood(terms, count, degree, angle, log_range, beta)
            if score > best:
                best, best_angle, best_log_range = score, angle, log_range
        move(position, bands, copy, best_angle, best_log_range - position.log_scale)
