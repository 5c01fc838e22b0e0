"""Means over the runs of a sweep, with 95% Student intervals, in memory that runs do not raise.

One stage reduces each block of runs to its count, mean and squared deviations, and a second pools
the blocks (Chan, Golub and LeVeque, 1979). The blocks' borders depend on the job alone, so the
rounding does too. After runs are added, only the blocks that hold new ones are computed again.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy from scipy.special import stdtrit

from daskmux.analyses.sweeps import Sweep
from daskmux.kernels.arrays import Floats
from daskmux.runtime.plan import RUN, Arrays, Region, Stage, Task, Variable, spans

BLOCK_DIMS = ("block", "moment", "measure")
"""The dimensions of the internal variable `moments`. No measure may use these names."""
STATISTICS = {
    "mean": "mean over runs of {}",
    "low": "lower end of the 95% interval for the mean of {}",
    "high": "upper end of the 95% interval for the mean of {}",
}
CELLS_PER_TASK = 2**20
CHUNKS_PER_TASK = 256
POINTS_PER_POOLING = 64
SECONDS_PER_CHUNK = 3e-4


@dataclass(frozen=True)
class Measure:
    """A variable with the dimensions (*swept, run, *shape), to be averaged. NaN is left out."""

    shape: Mapping[str, int] = field(default_factory=dict)
    limits: tuple[float, float] = (-np.inf, np.inf)
    """The interval is held to these."""
    counts_skipped: bool = False
    """Whether to store NAME_skipped, the number of runs in which it is NaN."""

    @property
    def cells(self) -> int:
        """How many values one run has."""
        return math.prod(self.shape.values())


@dataclass(frozen=True)
class Means:
    """The part of a plan that gives NAME_mean, NAME_low and NAME_high for each measure."""

    sweep: Sweep
    runs: int
    measures: Mapping[str, Measure]

    @property
    def runs_per_block(self) -> int:
        """It does not depend on `runs`, so it can be a chunk's length."""
        return max(16, min(2048, CELLS_PER_TASK // self._cells))

    @property
    def dims(self) -> dict[str, int]:
        """The plan's further dimensions."""
        n_blocks = -(-self.runs // self.runs_per_block)
        return dict(zip(BLOCK_DIMS, (n_blocks, 3, self._cells), strict=True))

    @property
    def variables(self) -> dict[str, Variable]:
        """The plan's further variables."""
        swept, tile = tuple(self.sweep.values), self.pooling_tile
        variables = {}
        for name, measure in self.measures.items():
            dims = (*swept, *measure.shape)
            for statistic, meaning in STATISTICS.items():
                variable = Variable(dims, float, meaning.format(name), chunks=tile)
                variables[f"{name}_{statistic}"] = variable
            if measure.counts_skipped:
                meaning = f"runs without a value of {name}, which its mean leaves out"
                variables[f"{name}_skipped"] = Variable(dims, np.int64, meaning, chunks=tile)
        variables["moments"] = Variable(
            (*swept, *BLOCK_DIMS),
            float,
            "count, mean and squared deviations over a block of runs",
            chunks=self.sweep.tile(1) | {"block": 1},
            internal=True,
        )
        return variables

    def stages(self, runs_per_chunk: int) -> list[Stage]:
        """The plan's further stages. `runs_per_chunk` is how the measures are stored."""
        blocks = spans(self.runs, self.runs_per_block)
        chunks = len(self.measures) * -(-len(blocks[0]) // runs_per_chunk) + 1
        cells = len(blocks[0]) * self._cells
        tile = self.sweep.tile(min(CHUNKS_PER_TASK // chunks, CELLS_PER_TASK // cells))
        block_tasks = [
            Task(
                region={**at, "block": range(index, index + 1)},
                read_region={**at, RUN: runs},
                args=(self.measures,),
                seconds=SECONDS_PER_CHUNK * chunks * math.prod(tile.values()),
                memory=40 * cells,
            )
            for at in self.sweep.regions(tile)
            for index, runs in enumerate(blocks)
        ]
        chunks = len(blocks) * math.prod(self.pooling_tile.values())
        pooling_tasks = [
            Task(
                region=at,
                read_region=at,
                args=(self.measures, self.runs),
                seconds=SECONDS_PER_CHUNK * (chunks + 20),
                memory=64 * chunks * self._cells,
            )
            for at in self.sweep.regions(self.pooling_tile)
        ]
        averages = tuple(name for name in self.variables if name != "moments")
        return [
            Stage("measure", _block_moments, ("moments",), tuple(self.measures), block_tasks),
            Stage("average", _pool_blocks, averages, ("moments",), pooling_tasks),
        ]

    @property
    def _cells(self) -> int:
        return max(1, sum(measure.cells for measure in self.measures.values()))

    @property
    def pooling_tile(self) -> dict[str, int]:
        """The points whose `moments` one task reads. With many runs, it would hold up the end."""
        by_cells = CELLS_PER_TASK // 64 // self._cells
        by_chunks = CHUNKS_PER_TASK // self.dims["block"]
        return self.sweep.tile(min(POINTS_PER_POOLING, by_cells, by_chunks))


def mean_and_variance(moments: Floats) -> tuple[Floats, Floats]:
    """Over all runs, from `moments`. The last axis has the measures' cells, one after another."""
    count, mean, squares = _pooled(*np.moveaxis(moments, -2, 0))
    count = np.where(count > 0, count, np.nan)
    return np.where(count > 0, mean, np.nan), squares / count


def interval_text(point: Mapping[str, Any], name: str, digits: str = ".3f") -> str:
    """A mean and its interval, from one of the points that `sweeps.by_point` gives."""
    mean, low, high = (point[f"{name}_{statistic}"] for statistic in STATISTICS)
    if np.isnan(mean):
        return "-"
    if np.isnan(low):
        return f"{mean:{digits}}"
    return f"{mean:{digits}} ({low:{digits}} to {high:{digits}})"


def _block_moments(
    shared: object, region: Region, inputs: Arrays, measures: Mapping[str, Measure]
) -> Arrays:
    name, measure = next(iter(measures.items()))
    *tile, runs = inputs[name].shape[: inputs[name].ndim - len(measure.shape)]
    moments = np.empty((*tile, 1, 3, len(region["measure"])))
    # Point by point, so that not even the last bit depends on the rest of the sweep.
    for at in np.ndindex(*tile):
        rows = np.hstack([inputs[name][at].reshape(runs, -1) for name in measures], dtype=float)
        is_known = ~np.isnan(rows)
        moments[*at, 0] = _pooled(is_known, np.where(is_known, rows, 0), 0.0)
    return {"moments": moments}


def _pool_blocks(
    shared: object, region: Region, inputs: Arrays, measures: Mapping[str, Measure], runs: int
) -> Arrays:
    count, mean, squares = _pooled(*np.moveaxis(inputs["moments"], -2, 0))
    mean = np.where(count > 0, mean, np.nan)
    freedom = np.where(count > 1, count - 1, np.nan)
    # The quantile is slow, and most cells share their count.
    distinct, position = np.unique(freedom, return_inverse=True)
    quantile = stdtrit(distinct, 0.975)[position].reshape(freedom.shape)
    margin = quantile * np.sqrt(squares / freedom / count)

    averages: dict[str, NDArray[Any]] = {}
    first = 0
    for name, measure in measures.items():
        own = (..., slice(first, first + measure.cells))
        found = {
            "mean": mean[own],
            "low": (mean[own] - margin[own]).clip(*measure.limits),
            "high": (mean[own] + margin[own]).clip(*measure.limits),
        }
        if measure.counts_skipped:
            found["skipped"] = runs - count[own]
        shape = (*mean.shape[:-1], *measure.shape.values())
        averages |= {f"{name}_{kind}": values.reshape(shape) for kind, values in found.items()}
        first += measure.cells
    return averages


def _pooled(count: NDArray[Any], mean: Floats, squares: Any) -> tuple[Floats, Floats, Floats]:
    """Merge groups, along the last axis but one, by their counts, means and squared deviations."""
    total = count.sum(axis=-2)
    with np.errstate(invalid="ignore"):
        # Counting from one group's mean keeps the mean of equal values exact.
        origin = np.nan_to_num(mean[..., 0, :], posinf=0, neginf=0)
        shift = (count * (mean - origin[..., None, :])).sum(axis=-2) / np.maximum(total, 1)
        pooled = origin + shift
        return total, pooled, (squares + count * (mean - pooled[..., None, :]) ** 2).sum(axis=-2)
