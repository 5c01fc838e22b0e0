"""Computes finished work again, to catch a change that a function's fingerprint cannot see."""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
lazy from distributed import Client

from daskmux.errors import InputError, JobError
from daskmux.runtime import executors, stored, tasks
from daskmux.runtime.plan import RUN, Arrays, Plan
from daskmux.runtime.steps import Step, resolve
from daskmux.store.holding import Holding
from daskmux.store.location import naming_store
from daskmux.store.manifest import DONE
from daskmux.store.sink import Output

MOST_SAMPLES = 8
ENOUGH_SECONDS = 2.0
TOLERANCE = 1e-9
"""Relative. Another machine may round differently."""

Sample = tuple[tasks.Call, Arrays]
"""A task, and what the store holds for it."""


def refuse_changed_functions(plan: Plan, held: Holding, client: Client | None) -> None:
    """Redo one finished run at a few points of the sweep, and compare it with the store."""
    with naming_store(held.location):
        samples = list(_samples(plan, held))
    compare = partial(_first_difference, tasks.Context.of(plan), samples)
    if samples and (variable := executors.call_once(compare, client)):
        names = " or ".join(sorted(function.name for function in plan.spec.functions.values()))
        raise InputError(
            f"{names} no longer gives the {variable} that {held.location} holds for a finished "
            "run. Either something that it uses has changed, or it draws random numbers from "
            "elsewhere than its rng. Choose another store, or replace it with overwrite=True."
        )


def _samples(plan: Plan, held: Holding) -> Iterator[Sample]:
    manifest = held.manifest
    marks = held.location.names_in(DONE)
    done = {mark.removeprefix(f"{manifest.generation}.").partition("@")[0] for mark in marks}
    by_place: dict[object, tuple[Step, range]] = {}
    for step, output in stored.outputs_of(plan, resolve(plan)).items():
        if output.name in done and not step.read:
            place = (step.stage.writes, *(at for dim, at in step.region.items() if dim != RUN))
            by_place.setdefault(place, (step, output.runs[:1]))
    finished = list(by_place.values())
    for position in np.linspace(0, len(finished) - 1, min(len(finished), MOST_SAMPLES), dtype=int):
        step, run = finished[position]
        blocks = {
            name: manifest.variable(name).over_runs(block, run) if run else block
            for name, block in step.blocks.items()
        }
        call = tasks.Call.of(step, Output(blocks))
        with suppress(JobError):  # A damaged chunk is computed again anyway.
            cells = [(manifest.variable(name), block) for name, block in blocks.items()]
            values = dict(zip(blocks, manifest.read(held.location, cells), strict=True))
            yield replace(call, region={**call.region, RUN: run}) if run else call, values


def _first_difference(context: tasks.Context, samples: list[Sample]) -> str | None:
    began = time.monotonic()
    for call, expected in samples:
        for name, values in tasks.compute(context, call)[1].items():
            if not np.allclose(values, expected[name], TOLERANCE, 0, equal_nan=True):
                return name
        if time.monotonic() - began > ENOUGH_SECONDS:
            break
    return None
