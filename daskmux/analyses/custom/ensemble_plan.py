"""The plan of an ensemble, and the cut of its calls into tasks."""

import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from daskmux.analyses.custom.calls import Calls, make_calls, run_pilot
from daskmux.analyses.custom.outputs import require_usable_names, shared_dims
from daskmux.analyses.means import STATISTICS, Means, Measure
from daskmux.errors import InputError
from daskmux.runtime.plan import RUN, Plan, Spec, Stage, Task, Variable, spans

SHORTEST_TASK_SECONDS, LONGEST_TASK_SECONDS = 0.1, 3.0
WANTED_TASKS = 64
MOST_TASKS = 2_000_000
MOST_CELLS_PER_TASK = 2**20


def pilot_and_cut(calls: Calls, runs: int) -> dict[str, Any]:
    """The pilot's findings, with the cut that follows from them. A store keeps both."""
    pilot = run_pilot(calls, runs)
    seconds = max(pilot["seconds"], 1e-6)
    total = seconds * runs * math.prod(calls.sweep.shape.values())
    task_seconds = min(max(total / WANTED_TASKS, SHORTEST_TASK_SECONDS), LONGEST_TASK_SECONDS)
    cells = sum(measure.cells for measure in _measures(pilot).values())
    per_task = max(1, min(int(task_seconds / seconds), MOST_CELLS_PER_TASK // max(cells, 1)))
    tile = calls.sweep.tile(per_task // runs)
    return pilot | {"chunks": tile | {RUN: per_task // math.prod(tile.values())}}


def piloted_plan(spec: Spec, calls: Calls, pilot: Mapping[str, Any]) -> Plan:
    sweep, runs, chunks = calls.sweep, spec.parameters["runs"], pilot["chunks"]
    own_dims = shared_dims(pilot["shape"])
    means = Means(sweep, runs, _measures(pilot))
    averages = [f"{name}_{kind}" for name in means.measures for kind in (*STATISTICS, "skipped")]
    require_usable_names(
        [RUN, "moments", *means.dims, *sweep.values, *own_dims, *means.measures, *averages]
    )
    variables = {
        name: Variable(
            (*sweep.values, RUN, *pilot["shape"][name]),
            float,
            meaning or f"{name}, as {calls.function.name} gave it",
            units,
            chunks,
        )
        for name, (meaning, units) in pilot["described"].items()
    }
    tiles = list(sweep.regions(chunks))
    if len(tiles) * math.ceil(runs / chunks[RUN]) > MOST_TASKS:
        raise InputError(
            f"So many calls of {calls.function.name} need more than {MOST_TASKS:,} tasks. "
            "Ask for fewer runs, or split the sweep."
        )
    tasks = [
        Task({**tile, RUN: span}, seconds=pilot["seconds"] * len(span) * _points_in(tile))
        for span in spans(runs, chunks[RUN])
        for tile in tiles
    ]
    dims = {dim: _coordinate(labels) for dim, labels in own_dims.items()}
    return Plan(
        spec,
        dims={**sweep.coords, RUN: np.arange(runs), **dims, **means.dims},
        variables=variables | means.variables,
        stages=[
            Stage("call", make_calls, tuple(variables), tasks=tasks),
            *means.stages(chunks[RUN]),
        ],
        shared=(calls, pilot["shape"]),
        attrs={"measures": json.dumps({name: list(dims) for name, dims in pilot["shape"].items()})},
        memory_remedy="Ask for fewer runs, or return smaller arrays.",
    )


def _measures(pilot: Mapping[str, Any]) -> dict[str, Measure]:
    return {
        name: Measure(
            {dim: own if isinstance(own, int) else len(own) for dim, own in dims.items()},
            counts_skipped=True,
        )
        for name, dims in pilot["shape"].items()
    }


def _points_in(tile: Mapping[str, range]) -> int:
    return math.prod(map(len, tile.values()))


def _coordinate(labels: int | list[Any]) -> Any:
    if isinstance(labels, int):
        return labels
    return np.array(labels, object if isinstance(labels[0], str) else None)
