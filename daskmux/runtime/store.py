"""Takes a store for a job: creates, resumes, extends or refuses it, and finds the work left."""

import json
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from daskmux.errors import InputError
from daskmux.runtime import control
from daskmux.runtime.chunks import damaged_among, keys_of, read_blocks
from daskmux.runtime.layout import (
    GROUPS,
    ROOT,
    Layout,
    is_finished,
    lay_out,
    read_root,
    require_root,
)
from daskmux.runtime.location import Location
from daskmux.runtime.plan import RUN, RUNS, Plan, Spec
from daskmux.runtime.sinks import Ending, MemorySink, StoreSink
from daskmux.runtime.steps import Step, slices

_OVERWRITE = "Choose another store, or replace it with overwrite=True (--overwrite)."


@dataclass(frozen=True)
class Opened:
    """A store that is ready for its job's tasks."""

    sink: StoreSink
    pending: Mapping[Step, Step]
    """Each step that is not done, and the part of it that is left."""
    ending: Ending


def held_runs(location: Location, spec: Spec, *, overwrite: bool) -> int:
    """Refuse a place that `spec` may not use, and give the runs that it already holds."""
    root = read_root(location)
    if root is None:
        # A process that claims the folder just now writes the root first.
        if (location.is_file() or location.names_in("")) and read_root(location) is None:
            raise InputError(
                f"{location} is not a daskmux store and is not empty, so it is left as it is. "
                "Choose another place."
            )
        return 0
    if overwrite:
        return 0
    _refuse_other_job(location, root["attributes"], spec)
    return _runs(root["attributes"])


def is_complete(location: Location, plan: Plan, steps: Sequence[Step], layout: Layout) -> bool:
    """Whether the store holds the job's whole result, intact. This writes nothing."""
    root = read_root(location)
    if root is None:
        return False
    attrs = root["attributes"]
    is_whole = is_finished(root) and _runs(attrs) == _runs(layout.attrs)
    if attrs["daskmux_layout"] != layout.attrs["daskmux_layout"]:
        if is_whole:
            return True
        made_by = json.loads(attrs["versions"])["daskmux"]
        raise InputError(f"Only daskmux {made_by} can go on with {location}. {_OVERWRITE}")
    return (
        is_whole
        and not _lacking(location, layout)
        and not _survey(location, layout, plan, steps)[0]
    )


def open_for(
    location: Location, plan: Plan, steps: Sequence[Step], layout: Layout, *, overwrite: bool
) -> Opened:
    """Make the store ready. Killed at any point, this leaves a store that resumes."""
    state = control.State(plan.spec.job_id, plan.spec.parameters.get(RUNS), uuid.uuid4().hex)
    root = read_root(location)
    is_extended = False
    if root is None:
        location.put({ROOT: layout.root(finished=False)}, only_if_absent=True)
        _refuse_other_job(location, require_root(location)["attributes"], plan.spec)
    else:
        is_extended = not overwrite and _runs(root["attributes"]) != _runs(layout.attrs)
        if (overwrite or is_extended) and not is_finished(root):
            control.stop_and_wait(location)
        if overwrite:
            _clear(location, root)
        else:
            layout = replace(
                layout, attrs={**layout.attrs, "versions": root["attributes"]["versions"]}
            )

    pending, stale = _survey(location, layout, plan, steps)
    if is_extended:
        # Means over fewer runs must not be read as part of the extended result.
        redone = [step for step, left in pending.items() if left is step]
        stale += [key for step in redone for key in keys_of(layout.variables, step.blocks)]
    state.write(location)
    control.beat(location)
    with control.beating(location, control.beat_seconds()):
        location.put({ROOT: layout.root(finished=False)})
        location.delete(stale)
        location.put(layout.fixed_objects() if root is None else _lacking(location, layout))
    seconds = {step.mark: step.task.seconds for step in pending}
    attempt = {"started": time.time(), "tasks": len(steps), "pending": seconds}
    location.put_json(f"{control.ATTEMPTS}/{state.attempt}.json", attempt)
    ending = Ending([step.mark for step in steps], layout.root(finished=True))
    return Opened(StoreSink(location, state, layout.variables), pending, ending)


def _runs(attrs: Mapping[str, Any]) -> int:
    return int(json.loads(attrs["parameters"]).get(RUNS, 0))


def _lacking(location: Location, layout: Layout) -> dict[str, bytes]:
    """The metadata, input and coordinates that the store does not hold as it should."""
    fixed = layout.fixed_objects()
    stored = location.get_many(list(fixed))
    return {key: new for (key, new), old in zip(fixed.items(), stored, strict=True) if new != old}


def copy_runs(location: Location, plan: Plan, steps: Sequence[Step], into: MemorySink) -> set[Step]:
    """Copy from a store with more runs those that `plan` asks for, and give the steps so done."""
    layout = lay_out(plan)
    if require_root(location)["attributes"]["daskmux_layout"] != layout.attrs["daskmux_layout"]:
        return set()
    runs_done = _runs_done(location.names_in(control.DONE))
    done = set()
    for step in steps:
        if step.extendable and max(runs_done.get(step.name, [0])) >= step.region[RUN].stop:
            for name, values in read_blocks(location, layout.variables, step.blocks).items():
                into.arrays[name][slices(step.blocks[name])] = values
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
    """Delete a store's arrays and groups. Files and stores that a user put inside it stay."""
    location.put_json(ROOT, {k: v for k, v in root.items() if k != "consolidated_metadata"})
    for name in GROUPS:
        location.delete_folder(name)
    for name in location.names_in(""):
        if (location.get_json(f"{name}/{ROOT}") or {}).get("node_type") == "array":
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
            return keys_of(layout.variables, step.blocks)
        kept = range(step.region[RUN].start, left.region[RUN].start)
        return keys_of(layout.variables, step.over_runs(kept, plan).blocks)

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
