"""The calls of a user's function: the pilot that times them, and the tasks that make them."""

import itertools
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from daskmux.analyses.custom.outputs import Output, outputs_of, require_shape, shape_of
from daskmux.analyses.functions import UserFunction, naming_point
from daskmux.analyses.models import NetworkModel, model_at
from daskmux.analyses.sweeps import Sweep
from daskmux.errors import InputError, JobError
from daskmux.kernels.streams import stream
from daskmux.runtime.plan import RUN, Arrays, Region

NETWORK = "network"
"""The dimension of a mapping of networks."""
PILOT_SECONDS = 0.02
"""How long the pilot repeats a quick call, to time it well."""
SLOW_CALL_SECONDS = 2.0
LONGEST_WARM_UP_SECONDS = 30.0
FEW_CALLS = 16


@dataclass(frozen=True)
class Calls:
    """What the tasks of an ensemble share."""

    function: UserFunction
    keywords: tuple[str, ...]
    """The function's own keywords. It is given `rng`, and those that are swept."""
    models: Mapping[Any, NetworkModel]
    """By their label along `NETWORK`. A lone model has the label None."""
    sweep: Sweep
    seed: int

    def at(self, position: tuple[int, ...]) -> Callable[[int], dict[str, Output]]:
        """The function of a run's number, at one point of the sweep."""
        axes = zip(self.sweep.values.items(), position, strict=True)
        point = {name: values[index] for (name, values), index in axes}
        model = model_at(self.models[point.get(NETWORK)], point)
        swept = {name: point[name] for name in self.keywords if name in point}

        def call(run: int) -> dict[str, Output]:
            rng = {"rng": stream(self.seed, "measure", run)} if "rng" in self.keywords else {}
            return outputs_of(self.function(model.sample(self.seed, run), **swept, **rng))

        return call

    def name(self, position: tuple[int, ...], run: int) -> str:
        axes = zip(self.sweep.coords.items(), position, strict=True)
        return ", ".join(
            [*(f"{name}={labels.item(at)!r}" for (name, labels), at in axes), f"run {run}"]
        )


def make_calls(
    shared: tuple[Calls, Mapping[str, Any]], region: Region, inputs: Arrays
) -> Mapping[str, Any]:
    """A task. It is shared the calls, and the shape of what the pilot returned."""
    calls, shape = shared
    points, runs = [region[name] for name in calls.sweep.values], region[RUN]
    tile = tuple(map(len, points))
    arrays = {
        name: np.empty((*tile, len(runs), *(len(region[dim]) for dim in dims)))
        for name, dims in shape.items()
    }
    for cell, position in zip(np.ndindex(tile), itertools.product(*points), strict=True):
        run = runs.start
        try:
            call = calls.at(position)
            for row, run in enumerate(runs):
                outputs = call(run)
                require_shape(outputs, shape)
                for name, output in outputs.items():
                    arrays[name][*cell, row] = output.values
        except InputError, JobError:
            with naming_point(calls.name(position, run)):  # too slow to enter for every call
                raise
    return arrays


def run_pilot(calls: Calls, runs: int) -> dict[str, Any]:
    """Learn what the function returns, and how long a call takes at the sweep's slowest end."""
    first = (0,) * len(calls.sweep.values)
    began = time.perf_counter()
    with naming_point(calls.name(first, 0)):
        outputs = calls.at(first)(0)
    seconds = time.perf_counter() - began
    if not outputs:
        raise InputError(f"{calls.function.name} returned nothing to keep.")
    # The first call may import and compile, so its time counts only where another is not worth it.
    n_calls = runs * np.prod(list(calls.sweep.shape.values()))
    if seconds < SLOW_CALL_SECONDS or (n_calls > FEW_CALLS and seconds < LONGEST_WARM_UP_SECONDS):
        seconds = 0.0
        for position in _ends(calls.sweep):
            if seconds < SLOW_CALL_SECONDS:
                seconds = max(seconds, _seconds_per_call(calls, position))
    described = {name: [output.meaning, output.units] for name, output in outputs.items()}
    return {"shape": shape_of(outputs), "described": described, "seconds": seconds}


def _ends(sweep: Sweep) -> list[tuple[int, ...]]:
    """The first and last points, and the far end of each dimension."""
    last = tuple(size - 1 for size in sweep.shape.values())
    along_one = [tuple(row) for row in np.diag(last).tolist()] if last else []
    return list(dict.fromkeys([(0,) * len(last), last, *along_one]))


def _seconds_per_call(calls: Calls, position: tuple[int, ...]) -> float:
    began, count = time.perf_counter(), 0
    try:
        call = calls.at(position)
        while time.perf_counter() - began < PILOT_SECONDS:
            call(0)
            count += 1
    except InputError, JobError:
        pass  # The job will meet the error too, and keep the work that it did until then.
    return (time.perf_counter() - began) / max(count, 1)
