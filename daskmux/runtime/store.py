"""Takes a store for a job: creates, resumes, extends or refuses it, and finds the work left."""

import json
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from daskmux.errors import InputError
from daskmux.runtime import control
from daskmux.runtime.chunks import damaged_among, fetch
from daskmux.runtime.layout import ROOT, Layout, is_finished, lay_out, read_root, require_root
from daskmux.runtime.location import Location
from daskmux.runtime.plan import RUN, RUNS, Plan, Spec
from daskmux.runtime.sinks import MemorySink, StoreSink
from daskmux.runtime.steps import Step, slices

_OVERWRITE = "Choose another store, or replace it with overwrite=True (--overwrite)."


@dataclass(frozen=True)
class Opened:
    """A store that is ready for its job's tasks."""

    sink: StoreSink
    pending: Mapping[Step, Step]
    """Each step that is not done, and the part of it that is left."""
    finished_root: bytes


def held_runs(location: Location, spec: Spec, *, overwrite: bool) -> int:
    """Refuse a place that `spec` may not use, and give the runs that it already holds."""
    root = read_root(location)
    if root is None:
        # A process that claims the folder just now writes the root first.
        if location.names_in("") and read_root(location) is None:
            raise InputError(
                f"{location} is not a daskmux store and is not empty, so it is left as it is. "
                "Choose another place."
            )
        return 0
    if overwrite:
        return 0
    _refuse_other_job(location, root["attributes"], spec)
    return int(json.loads(root["attributes"]["parameters"]).get(RUNS, 0))


def open_for(
    location: Location, plan: Plan, steps: Sequence[Step], *, overwrite: bool
) -> Opened | None:
    """Make the store ready. None if it holds the whole result, and then nothing is written."""
    layout = lay_out(plan)
    state = control.State(plan.spec.job_id, plan.spec.parameters.get(RUNS), uuid.uuid4().hex)
    root = read_root(location)
    is_new = root is None or overwrite
    if root is None:
        location.put({ROOT: layout.root(finished=False)}, only_if_absent=True)
        claimed = read_root(location) or {"attributes": {}}
        _refuse_other_job(location, claimed["attributes"], plan.spec)
    elif overwrite:
        _clear(location, root)
    else:
        attrs = root["attributes"]
        is_same_size = json.loads(attrs["parameters"]).get(RUNS) == state.runs
        if attrs["daskmux_layout"] != layout.attrs["daskmux_layout"]:
            if is_finished(root) and is_same_size:
                return None
            made_by = json.loads(attrs["versions"])["daskmux"]
            raise InputError(f"Only daskmux {made_by} can go on with {location}. {_OVERWRITE}")
        layout = replace(layout, attrs={**layout.attrs, "versions": attrs["versions"]})

    fixed = layout.fixed_objects()
    if not is_new:
        stored = location.get_many(list(fixed))
        fixed = {k: v for (k, v), old in zip(fixed.items(), stored, strict=True) if v != old}
    pending, stale = _survey(location, layout, plan, steps)
    if root is not None and not is_new:
        if is_finished(root) and not pending and not fixed:
            return None
        if not is_same_size:
            # Means over fewer runs must not be read as part of the extended result.
            redone = [step for step, left in pending.items() if left is step]
            stale += [key for step in redone for key in _keys(layout, step)]

    # In this order, a process that is killed at any point leaves a store that resumes.
    state.write(location)
    location.put({ROOT: layout.root(finished=False)})
    location.delete(stale)
    location.put(fixed)
    seconds = {step.mark: step.task.seconds for step in pending}
    attempt = {"started": time.time(), "tasks": len(steps), "pending": seconds}
    location.put_json(f"{control.ATTEMPTS}/{state.attempt}.json", attempt)
    control.beat(location)
    return Opened(StoreSink(location, state, layout.variables), pending, layout.root(finished=True))


def copy_runs(location: Location, plan: Plan, steps: Sequence[Step], into: MemorySink) -> set[Step]:
    """Copy from a store with more runs those that `plan` asks for, and give the steps so done."""
    layout = lay_out(plan)
    if require_root(location)["attributes"]["daskmux_layout"] != layout.attrs["daskmux_layout"]:
        return set()
    runs_done = _runs_done(location.names_in(control.DONE))
    done = set()
    for step in steps:
        if step.extendable and max(runs_done.get(step.name, [0])) >= step.region[RUN].stop:
            chunks = fetch(location, _keys(layout, step))
            for name, block in step.blocks.items():
                into.arrays[name][slices(block)] = layout.variables[name].decode(block, chunks)
            done.add(step)
    return done


def _runs_done(marks: Iterable[str]) -> dict[str, list[int]]:
    """For each extendable step's name, the runs up to which it has been done."""
    runs_done: dict[str, list[int]] = {}
    for name, _, stop in (mark.rpartition(".") for mark in marks):
        if stop.isdecimal() and "." in name:
            runs_done.setdefault(name, []).append(int(stop))
    return runs_done


def _refuse_other_job(location: Location, attrs: Mapping[str, Any], spec: Spec) -> None:
    if attrs.get("job") == spec.job_id:
        return
    theirs = json.loads(attrs.get("parameters", "{}"))
    ours = json.loads(json.dumps(dict(spec.parameters)))
    differing = sorted(k for k in theirs | ours if k != RUNS and theirs.get(k) != ours.get(k))
    if attrs.get("analysis") != spec.analysis:
        reason = f"its analysis is {attrs.get('analysis')}"
    else:
        reason = f"it differs in {', '.join(differing)}" if differing else "its input differs"
    raise InputError(f"The store {location} holds another job: {reason}. {_OVERWRITE}")


def _clear(location: Location, root: Mapping[str, Any]) -> None:
    """Delete a store's arrays and groups. Files that a user put beside them stay."""
    location.put_json(ROOT, {k: v for k, v in root.items() if k != "consolidated_metadata"})
    location.delete_folder("job")
    for name in location.names_in(""):
        if location.get(f"{name}/{ROOT}") is not None:
            location.delete_folder(name)


def _survey(
    location: Location, layout: Layout, plan: Plan, steps: Sequence[Step]
) -> tuple[dict[Step, Step], list[str]]:
    """Check the chunks behind every done mark. Give what is left, and the objects to delete."""
    marks = set(location.names_in(control.DONE))
    runs_done = _runs_done(marks)

    def part_left(step: Step) -> Step | None:
        if step.mark in marks:
            return None
        if step.extendable and step.name in runs_done:
            return step.over_runs(range(max(runs_done[step.name]), step.region[RUN].stop), plan)
        return step

    def kept_keys(step: Step, left: Step | None) -> list[str]:
        if left is None:
            return _keys(layout, step)
        kept = range(step.region[RUN].start, left.region[RUN].start)
        return _keys(layout, step.over_runs(kept, plan))

    parts = {step: part_left(step) for step in steps}
    kept = {step: kept_keys(step, left) for step, left in parts.items() if left is not step}
    damaged = damaged_among(location, (key for keys in kept.values() for key in keys))
    stale = []
    for step, keys in kept.items():
        if damaged.intersection(keys):
            parts[step] = step
            earlier = [f"{step.name}.{stop}" for stop in runs_done.get(step.name, [])]
            stale += [f"{control.DONE}/{mark}" for mark in (step.mark, *earlier)]
    return {step: left for step, left in parts.items() if left}, stale + sorted(damaged)


def _keys(layout: Layout, step: Step) -> list[str]:
    return [key for name, at in step.blocks.items() for key in layout.variables[name].keys(at)]
