"""Thresholds extrapolated to infinite size, from a sweep over the number of nodes.

The means over runs are fitted with pc(n) = pc∞ + a·n^(-b), by weighted least squares for each b of
a grid. The interval is that of the profile likelihood, so it includes the doubt about b.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from daskmux.analyses.sweeps import Sweep
from daskmux.kernels.arrays import Floats
from daskmux.runtime.plan import Arrays, Plan, Region, Stage, Task, Variable

EXTRAPOLATED = ("pc", "pc_jump")
FEWEST_SIZES = 3
EXPONENTS = np.linspace(0.2, 1, 81)
CHI_SQUARE_95 = 3.8415
MEANINGS = {
    "infinite": "{} extrapolated to infinitely many nodes",
    "infinite_low": "lower end of the 95% interval for {}_infinite",
    "infinite_high": "upper end of the 95% interval for {}_infinite",
    "amplitude": "a in the fit {0}(n) = {0}_infinite + a·n^(-b)",
    "exponent": "b in the fit {0}(n) = {0}_infinite + a·n^(-b)",
}


class SizeFit(NamedTuple):
    """`MEANINGS` explains the fields."""

    infinite: float = np.nan
    infinite_low: float = np.nan
    infinite_high: float = np.nan
    amplitude: float = np.nan
    exponent: float = np.nan


def with_extrapolation(plan: Plan, sweep: Sweep) -> Plan:
    """The plan with a stage for the fits, if it sweeps `n` over enough sizes."""
    sizes = sweep.coords.get("n", np.empty(0))
    if len(sizes) < FEWEST_SIZES or sizes.dtype.kind not in "iuf" or sizes.min() <= 0:
        return plan
    others = Sweep({name: values for name, values in sweep.values.items() if name != "n"})
    tile = others.tile(8)
    variables = {
        f"{name}_{part}": Variable(tuple(others.values), float, meaning.format(name), chunks=tile)
        for name in EXTRAPOLATED
        for part, meaning in MEANINGS.items()
    }
    arguments = sizes.astype(float), list(sweep.values).index("n")
    tasks = [Task(at, at, args=arguments) for at in others.regions(tile)]
    stage = Stage("extrapolate", _extrapolate, tuple(variables), EXTRAPOLATED, tasks)
    return replace(plan, variables={**plan.variables, **variables}, stages=[*plan.stages, stage])


def fit_sizes(sizes: Floats, thresholds: Floats) -> SizeFit:
    """From a row of runs for each size. A size needs two runs with a threshold."""
    counts = np.isfinite(thresholds).sum(axis=1)
    usable = counts > 1
    if usable.sum() < FEWEST_SIZES:
        return SizeFit()
    sizes, thresholds = sizes[usable], thresholds[usable]
    means = np.nanmean(thresholds, axis=1)
    # Runs that all agree are still only exact to one node.
    weight = counts[usable] / np.maximum(np.nanvar(thresholds, axis=1, ddof=1), sizes**-2 / 12)

    x = sizes ** -EXPONENTS[:, None]
    centre = np.average(x, axis=1, weights=weight)
    spread = (x - centre[:, None]) ** 2 @ weight
    slope = (x - centre[:, None]) @ (weight * means) / spread
    limit = np.average(means, weights=weight) - slope * centre
    misfit = (means - limit[:, None] - slope[:, None] * x) ** 2 @ weight

    best = int(misfit.argmin())
    # Means that stray from the law by more than their errors widen the interval.
    scale = max(1, misfit[best] / max(1, len(sizes) - 3))
    room = CHI_SQUARE_95 * scale - (misfit - misfit[best])
    fits = room >= 0
    margin = np.sqrt(room[fits] * (1 / weight.sum() + centre**2 / spread)[fits])
    ends = limit[best], (limit[fits] - margin).min(), (limit[fits] + margin).max()
    infinite, low, high = np.clip(ends, 0, 1)
    return SizeFit(infinite, low, high, slope[best], EXPONENTS[best])


def _extrapolate(job: object, region: Region, inputs: Arrays, sizes: Floats, axis: int) -> Arrays:
    found = {}
    for name in EXTRAPOLATED:
        thresholds = np.moveaxis(inputs[name], axis, -2)
        points = thresholds.shape[:-2]
        fits = np.array([fit_sizes(sizes, thresholds[at]) for at in np.ndindex(*points)])
        for part, values in zip(SizeFit._fields, fits.T, strict=True):
            found[f"{name}_{part}"] = values.reshape(points)
    return found
