"""How a multiplex collapses under attack, over many runs and any sweep of parameters."""

import itertools
from collections.abc import Iterator, Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from daskmux.analyses import ensemble_means as means
from daskmux.analyses.ensemble import (
    Attack,
    Subject,
    Sweep,
    axes_of,
    ensemble_spec,
    points_of,
    sweep_labels,
)
from daskmux.analyses.ensemble_runs import Ensemble, cost_of, run_spans, runs_per_chunk, simulate
from daskmux.analyses.reciprocity import RECIPROCITY, reciprocity
from daskmux.analyses.robustness_summary import summarize
from daskmux.errors import InputError
from daskmux.network import Multiplex
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["plan", "robustness", "summarize"]

MOST_CHUNKS = 2_000_000
POINTS_PER_BLOCK, POINTS_PER_MERGE = 8, 64
KINDS = {
    "mean": "mean over runs of {}",
    "low": "lower end of the 95% interval for the mean of {}",
    "high": "upper end of the 95% interval for the mean of {}",
}
COUNTS = {
    "pc_peak_skipped": "runs without a peak, which the mean of pc_peak leaves out",
    "n_no_giant": "runs without a giant component at any p, which count with pc = 1",
}


def robustness(
    net: Subject,
    *,
    cascade: str = "isolation",
    connectivity: str = "strong",
    attack: Attack = "degree",
    coupling: float = 1,
    p: ArrayLike | None = None,
    runs: int = 100,
    seed: int = 0,
    sweep: Sweep | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Attack a network, a `GeometricModel` or a `Reshuffled` network, and measure what is left.

    `cascade` is "isolation", "mutual" or "giant", and `connectivity` "strong" or "weak". `attack`
    is "degree", "adaptive", "random" or a sequence of node labels. `coupling` is the fraction of
    nodes whose failure crosses layers. `p` holds the fractions of nodes kept, by default 101 from
    1 to 0. `sweep` maps any of those four parameters, or of a model's, to a list of values, and
    each becomes a dimension of the result.
    """
    spec = ensemble_spec(
        "robustness",
        net,
        cascade=cascade,
        connectivity=connectivity,
        attack=attack,
        coupling=coupling,
        p=p,
        runs=runs,
        seed=seed,
        sweep=sweep,
    )
    return execute(plan(spec), **run)


def plan(spec: Spec) -> Plan:
    ensemble, axes, runs = Ensemble.of(spec), axes_of(spec.parameters), spec.parameters["runs"]
    points, n_p = list(points_of(spec.parameters)), len(ensemble.p)
    costs = [cost_of(ensemble, point) for point in points]
    chunk = runs_per_chunk(max(cost.seconds for cost in costs), n_p)
    if len(points) * -(-runs // chunk) > MOST_CHUNKS:
        raise InputError(
            f"{len(points) * runs:,} runs of this size need more than {MOST_CHUNKS:,} chunks. "
            "Ask for fewer runs, or split the sweep."
        )
    shape = {name: len(values) for name, values in axes.items()}
    one_point = dict.fromkeys(axes, 1)
    attacks = [
        Task({**at, RUN: span}, {}, (point,), cost.seconds * len(span), cost.memory)
        for at, point, cost in zip(tiles(shape, one_point), points, costs, strict=True)
        for span in run_spans(runs, chunk, cost.seconds)
    ]

    # The blocks' borders depend on nothing but the grid, so neither does the rounding of a mean.
    block_runs = max(1, min(4096, 2**19 // n_p))
    block, merge = (tile_of(shape, most) for most in (POINTS_PER_BLOCK, POINTS_PER_MERGE))
    sizes = np.reshape([ensemble.size(point)[0] for point in points], tuple(shape.values()))
    blocks = [
        Task({**at, RUN: span, "block": range(k, k + 1)}, {**at, RUN: span}, (_part(sizes, at),))
        for at in tiles(shape, block)
        for k, span in enumerate(spans(runs, block_runs))
    ]
    merges = [Task(at, at, (runs,)) for at in tiles(shape, merge)]

    averages = _averages(tuple(axes), merge)
    variables = _by_run(tuple(axes), one_point | {RUN: chunk}, block | {RUN: block_runs}) | averages
    stages = [
        Stage("attack", simulate, tuple(means.CURVES), tasks=attacks),
        Stage(
            "measure", means.measure_block, (*means.SCALARS, "moments"), (*means.CURVES,), blocks
        ),
        Stage("average", means.merge_blocks, tuple(averages), ("moments",), merges),
    ]
    dims: dict[str, Any] = {name: sweep_labels(values) for name, values in axes.items()}
    dims |= {RUN: np.arange(runs), "p": ensemble.p, "block": len(spans(runs, block_runs))}
    dims |= {"moment": 3, "measure": means.n_measures(n_p)}
    if any(point.reshuffled for point in points):
        dims["layer"] = spec.inputs["layers"]
        variables["reciprocity"] = Variable(("layer",), float, RECIPROCITY)
        shares = reciprocity(Multiplex.from_arrays(spec.inputs))
        stages.append(Stage("reciprocity", _keep, ("reciprocity",), tasks=[Task(args=(shares,))]))
    return Plan(spec, dims, variables, stages, ensemble, _attrs(spec))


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
    return values[*(slice(span.start, span.stop) for span in region.values()), ...]


def _by_run(
    swept: tuple[str, ...], curve_chunks: Mapping[str, int], block_chunks: Mapping[str, int]
) -> dict[str, Variable]:
    variables = {
        name: Variable((*swept, RUN, "p"), float, meaning, chunks=curve_chunks)
        for name, meaning in means.CURVES.items()
    }
    for name, meaning in means.SCALARS.items():
        variables[name] = Variable((*swept, RUN), float, meaning, chunks=block_chunks)
    variables["moments"] = Variable(
        (*swept, "block", "moment", "measure"),
        float,
        "count, mean and squared deviations over a block of runs",
        chunks={name: block_chunks[name] for name in swept} | {"block": 1},
        internal=True,
    )
    return variables


def _averages(swept: tuple[str, ...], chunks: Mapping[str, int]) -> dict[str, Variable]:
    variables = {}
    for name, (kind, meaning) in itertools.product(means.CURVES | means.SCALARS, KINDS.items()):
        dims = (*swept, "p") if name in means.CURVES else swept
        variables[f"{name}_{kind}"] = Variable(dims, float, meaning.format(name), chunks=chunks)
    for name, meaning in COUNTS.items():
        variables[name] = Variable(swept, np.int64, meaning, chunks=chunks)
    return variables


def _attrs(spec: Spec) -> dict[str, int]:
    if "nodes" not in spec.inputs:
        return {}
    return {"n_nodes": len(spec.inputs["nodes"]), "n_layers": len(spec.inputs["layers"])}


def _keep(ensemble: Ensemble, region: Region, inputs: Arrays, shares: NDArray[Any]) -> Arrays:
    return {"reciprocity": shares}
