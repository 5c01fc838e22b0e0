"""The variables and stages of an ensemble of attacks."""

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.robustness.means import (
    CURVES,
    SCALARS,
    measure_block,
    merge_blocks,
    n_measures,
)
from daskmux.analyses.robustness.runs import Ensemble, cost_of, run_spans, runs_per_chunk, simulate
from daskmux.analyses.robustness.settings import (
    Point,
    axes_of,
    points_of,
    sweep_labels,
)
from daskmux.errors import InputError
from daskmux.network import Multiplex
from daskmux.network.reciprocity import RECIPROCITY, reciprocity
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.steps import slices

MOST_CHUNKS = 2_000_000
CHUNKS_PER_MEASURE, POINTS_PER_MERGE = 256, 64
SECONDS_PER_CHUNK = 3e-4
KINDS = {
    "mean": "mean over runs of {}",
    "low": "lower end of the 95% interval for the mean of {}",
    "high": "upper end of the 95% interval for the mean of {}",
}
COUNTS = {
    "pc_peak_skipped": "runs without a peak, which the mean of pc_peak leaves out",
    "n_no_giant": "runs without a giant component at any p, which count with pc = 1",
}


def plan(spec: Spec) -> Plan:
    ensemble, axes, runs = Ensemble.of(spec), axes_of(spec.parameters), spec.parameters["runs"]
    points, n_p = list(points_of(spec.parameters)), len(ensemble.p)
    shape = {name: len(values) for name, values in axes.items()}
    chunk, attacks = _attack_tasks(ensemble, points, shape, runs)
    # The blocks' borders depend on nothing but the grid, so neither does the rounding of a mean.
    blocks = spans(runs, block := max(1, min(4096, 2**19 // n_p)))
    sizes = np.reshape([ensemble.size(point)[0] for point in points], tuple(shape.values()))
    measures = _measure_tasks(shape, sizes, blocks, chunk)
    merged = tile_of(shape, POINTS_PER_MERGE)
    seconds = SECONDS_PER_CHUNK * (len(blocks) * math.prod(merged.values()) + 20)
    merges = [Task(at, at, (runs,), seconds) for at in tiles(shape, merged)]

    averages = _averages(tuple(axes), merged)
    variables = _by_run(tuple(axes), chunk, block) | averages
    stages = [
        Stage("attack", simulate, (*CURVES,), tasks=attacks),
        Stage("measure", measure_block, (*SCALARS, "moments"), (*CURVES,), measures),
        Stage("average", merge_blocks, (*averages,), ("moments",), merges),
    ]
    dims: dict[str, Any] = {name: sweep_labels(values) for name, values in axes.items()}
    dims |= {RUN: np.arange(runs), "p": ensemble.p}
    dims |= {"block": len(blocks), "moment": 3, "measure": n_measures(n_p)}
    if any(point.reshuffled for point in points):
        dims["layer"] = spec.inputs["layers"]
        variables["reciprocity"] = Variable(("layer",), float, RECIPROCITY)
        shares = reciprocity(Multiplex.from_arrays(spec.inputs))
        stages.append(Stage("reciprocity", _keep, ("reciprocity",), tasks=[Task(args=(shares,))]))
    return Plan(spec, dims, variables, stages, ensemble, _attrs(spec))


def _attack_tasks(
    ensemble: Ensemble, points: list[Point], shape: Mapping[str, int], runs: int
) -> tuple[int, list[Task]]:
    """The runs in a chunk of curves, and the tasks that fill those chunks."""
    costs = [cost_of(ensemble, point) for point in points]
    chunk = runs_per_chunk(max(cost.seconds for cost in costs), len(ensemble.p))
    if len(points) * -(-runs // chunk) > MOST_CHUNKS:
        raise InputError(
            f"{len(points) * runs:,} runs of this size need more than {MOST_CHUNKS:,} chunks. "
            "Ask for fewer runs, or split the sweep."
        )
    return chunk, [
        Task({**at, RUN: span}, {}, (point,), cost.seconds * len(span), cost.memory)
        for at, point, cost in zip(tiles(shape, tile_of(shape, 1)), points, costs, strict=True)
        for span in run_spans(runs, chunk, cost.seconds)
    ]


def _measure_tasks(
    shape: Mapping[str, int], sizes: NDArray[Any], blocks: list[range], chunk: int
) -> list[Task]:
    """One block of runs each, at as many points as keep the task short."""
    chunks = len(CURVES) * -(-len(blocks[0]) // chunk) + len(SCALARS) + 1
    tile = tile_of(shape, max(1, CHUNKS_PER_MEASURE // chunks))
    seconds = SECONDS_PER_CHUNK * chunks * math.prod(tile.values())
    return [
        Task(
            {**at, RUN: runs, "block": range(k, k + 1)},
            {**at, RUN: runs},
            (_part(sizes, at),),
            seconds,
        )
        for at in tiles(shape, tile)
        for k, runs in enumerate(blocks)
    ]


def tile_of(shape: Mapping[str, int], most: int) -> dict[str, int]:
    """The lengths of a tile of at most so many points of a sweep."""
    tile = {}
    for name, size in reversed(list(shape.items())):
        tile[name] = min(size, most)
        most //= tile[name]
    return tile


def tiles(shape: Mapping[str, int], tile: Mapping[str, int]) -> Iterator[Region]:
    for ranges in itertools.product(*(spans(size, tile[name]) for name, size in shape.items())):
        yield dict(zip(shape, ranges, strict=True))


def _part(values: NDArray[Any], region: Region) -> NDArray[Any]:
    return np.asarray(values[slices(tuple(region.values()))])


def _by_run(swept: tuple[str, ...], chunk: int, block: int) -> dict[str, Variable]:
    point = dict.fromkeys(swept, 1)
    variables = {
        name: Variable((*swept, RUN, "p"), float, meaning, chunks=point | {RUN: chunk})
        for name, meaning in CURVES.items()
    }
    for name, meaning in SCALARS.items():
        variables[name] = Variable((*swept, RUN), float, meaning, chunks=point | {RUN: block})
    variables["moments"] = Variable(
        (*swept, "block", "moment", "measure"),
        float,
        "count, mean and squared deviations over a block of runs",
        chunks=point | {"block": 1},
        internal=True,
    )
    return variables


def _averages(swept: tuple[str, ...], chunks: Mapping[str, int]) -> dict[str, Variable]:
    variables = {}
    for name, (kind, meaning) in itertools.product(CURVES | SCALARS, KINDS.items()):
        dims = (*swept, "p") if name in CURVES else swept
        variables[f"{name}_{kind}"] = Variable(dims, float, meaning.format(name), chunks=chunks)
    for name, meaning in COUNTS.items():
        variables[name] = Variable(swept, np.int64, meaning, chunks=chunks)
    return variables


def _attrs(spec: Spec) -> dict[str, Any]:
    if "nodes" not in spec.inputs:
        return {}
    layers = spec.inputs["layers"]
    attrs: dict[str, Any] = {"n_nodes": len(spec.inputs["nodes"]), "n_layers": len(layers)}
    if empty := layers[np.diff(spec.inputs["offsets"]) == 0].tolist():
        attrs["empty_layers"] = empty
    return attrs


def _keep(ensemble: Ensemble, region: Region, inputs: Arrays, shares: NDArray[Any]) -> Arrays:
    return {"reciprocity": shares}
