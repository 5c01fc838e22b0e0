"""From curves to thresholds, and from runs to means and intervals, a bounded block at a time."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.robustness.runs import Ensemble
from daskmux.kernels.arrays import Floats
from daskmux.runtime.plan import Arrays, Region

CURVES = {
    "largest": "size of the largest component, as a fraction of the nodes",
    "second": "size of the second component, as a fraction of the nodes",
}
SCALARS = {
    "pc": "smallest p at which the largest component exceeds √N nodes, or else 1",
    "pc_peak": "largest p at which the second component peaks",
    "area": "integral of the largest component over p",
}


def n_measures(n_p: int) -> int:
    """A run's row holds both curves, the scalars, and whether it never had a giant component."""
    return len(CURVES) * n_p + len(SCALARS) + 1


def measure_block(ensemble: Ensemble, region: Region, inputs: Arrays, sizes: Any) -> Arrays:
    """Each run's scalars, and the block's moments. `sizes` holds each point's number of nodes."""
    scalars = np.empty((len(SCALARS), *inputs["largest"].shape[:-1]))
    moments = np.empty((*sizes.shape, 1, 3, n_measures(len(ensemble.p))))
    # Point by point, so that not even the last bit depends on the rest of the sweep.
    for at in np.ndindex(sizes.shape):
        largest, second = inputs["largest"][at], inputs["second"][at]
        *measured, no_giant = _scalars(largest, second, ensemble.p, sizes[at])
        scalars[:, *at] = measured
        rows = np.column_stack([largest, second, *measured, no_giant])
        moments[*at, 0] = _pooled(~np.isnan(rows), np.nan_to_num(rows), 0.0)
    return {**dict(zip(SCALARS, scalars, strict=True)), "moments": moments}


def merge_blocks(ensemble: Ensemble, region: Region, inputs: Arrays, runs: int) -> Arrays:
    from scipy.special import stdtrit

    count, mean, squares = _pooled(*np.moveaxis(inputs["moments"], -2, 0))
    mean = np.where(count > 0, mean, np.nan)
    freedom = np.where(count > 1, count - 1, np.nan)
    margin = stdtrit(freedom, 0.975) * np.sqrt(squares / freedom / count)
    bounds = {"mean": mean, "low": (mean - margin).clip(0, 1), "high": (mean + margin).clip(0, 1)}

    n_p = len(ensemble.p)
    columns: dict[str, Any] = {name: slice(k * n_p, (k + 1) * n_p) for k, name in enumerate(CURVES)}
    columns |= {name: len(CURVES) * n_p + k for k, name in enumerate(SCALARS)}
    return {
        **{
            f"{name}_{kind}": bounds[kind][..., columns[name]]
            for name in columns
            for kind in bounds
        },
        "pc_peak_skipped": runs - count[..., columns["pc_peak"]],
        "n_no_giant": np.rint(runs * mean[..., -1]),
    }


def _scalars(largest: Floats, second: Floats, p: Floats, n: int) -> tuple[NDArray[Any], ...]:
    # Sizes are means of whole numbers; the margins only absorb the division by n.
    is_giant = largest * n > np.sqrt(n) + 1e-7
    pc = np.where(is_giant, p, 1).min(axis=1)
    peak = second.max(axis=1)
    pc_peak = np.where(second == peak[:, None], p, 0).max(axis=1)
    rising = np.argsort(p)
    area = np.asarray(np.trapezoid(largest.take(rising, axis=1), p[rising]))
    return pc, np.where(peak * n > 2 + 1e-7, pc_peak, np.nan), area, ~is_giant.any(axis=1)


def _pooled(count: NDArray[Any], mean: Floats, squares: Any) -> tuple[Floats, Floats, Floats]:
    """Merge groups, along the last axis but one, by their counts, means and squared deviations."""
    total = count.sum(axis=-2)
    # Counting from one group's mean keeps the mean of equal values exact.
    origin = mean[..., 0, :]
    pooled = origin + (count * (mean - origin[..., None, :])).sum(axis=-2) / np.maximum(total, 1)
    return total, pooled, (squares + count * (mean - pooled[..., None, :]) ** 2).sum(axis=-2)
