"""The plan of a batch.

Quick networks share a task, which runs their plans from start to end. A slow network keeps its own
tasks and variables, under other names, so that it spreads over the workers and resumes as it would
alone. One more task then puts its result in place.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np

from daskmux.analyses.custom.alignment import Alignment, batch_attrs, facts_of, place, position_name
from daskmux.analyses.custom.members import member_plan
from daskmux.analyses.functions import naming_point
from daskmux.errors import InputError
from daskmux.kernels.arrays import Indices
from daskmux.runtime.inline import run_inline
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Spec, Stage, Task, Variable, spans

SLOW_NETWORK_SECONDS = 2.0
SHARED_TASK_SECONDS = 0.5
PLANNING_SECONDS = 0.002
SHARED_TASK_BYTES = 2**24
FEWEST_TASKS = 8


@dataclass
class _Shared:
    spec: Spec
    """The batch's job, without its packed networks."""
    places: Mapping[str, Mapping[Any, int]]
    blank: Mapping[str, tuple[tuple[int, ...], Variable]]
    """The shape of one network's row in each variable."""
    known: Mapping[int, Plan] = field(default_factory=dict)
    """The plans that the call has made already, by their rows. They do not travel to workers."""
    latest: dict[int, Plan] = field(default_factory=dict)
    """The plan of the slow network that this process worked on last, by its row."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.spec, self.places, self.blank)

    def slow_plan(self, row: int, part: slice, inputs: Arrays) -> Plan:
        if (found := self.known.get(row) or self.latest.get(row)) is None:
            found = member_plan(self.spec, inputs["networks"][part])
            self.latest = {row: found}
        return found

    def blank_rows(self, rows: range) -> Arrays:
        arrays = {
            name: np.full((len(rows), *shape), variable.fill, variable.dtype)
            for name, (shape, variable) in self.blank.items()
        }
        return arrays | {position_name(self.spec.parameters["dim"]): np.array(rows)}


def plan(spec: Spec, known: Mapping[int, Plan] | None = None) -> Plan:
    dim, labels, starts = spec.parameters["dim"], spec.inputs["labels"], spec.inputs["starts"]
    shared = _Shared(replace(spec, inputs={"labels": labels}, history=()), {}, {}, known or {})
    parts = [slice(*ends) for ends in pairwise(starts.tolist())]

    alignment, facts, costs, slow = Alignment(), [], [], {}
    for row in range(len(labels)):
        with naming_point(_point(spec, row)):
            member = shared.known.get(row) or member_plan(spec, spec.inputs["networks"][parts[row]])
            alignment.add(member)
        facts.append(facts_of(member))
        costs.append(_whole_cost(member))
        if costs[-1].seconds > SLOW_NETWORK_SECONDS:
            slow[row] = _renamed(member, row, parts[row])
    if dim in {RUN, *alignment.dims, *alignment.variables}:
        raise InputError(f"The name {dim!r} has another use in this result. Choose another dim.")

    dims = {dim: labels, **alignment.dims}
    sizes = Plan(spec, dims, {}, ()).sizes
    shared.places = alignment.places
    shared.blank = {
        name: (tuple(sizes[own] for own in variable.dims[1:]), variable)
        for name, variable in alignment.batch_variables(dim, 1).items()
    }
    row_bytes = sum(8 * math.prod(shape) for shape, _ in shared.blank.values())
    chunk = 1 if slow else _networks_per_task(costs, row_bytes + int(np.diff(starts).max()))
    variables = alignment.batch_variables(dim, chunk)
    shown = tuple(variables)
    quick = [
        Task(
            {dim: rows},
            args=(starts[rows.start : rows.stop + 1],),
            seconds=sum(costs[row].seconds for row in rows),
            memory=max(costs[row].memory for row in rows) + len(rows) * row_bytes,
        )
        for rows in spans(len(labels), chunk)
        if rows.start not in slow
    ]
    stages = [Stage(spec.parameters["of"], _run_quick, shown, tasks=quick)] if quick else []
    for row, own in slow.items():
        dims |= own.dims
        variables |= own.variables
        reads = tuple(_prefix(row) + name for name in facts[row]["_variables"])
        last = Task({dim: range(row, row + 1)}, args=(row, parts[row]), memory=2 * row_bytes)
        stages += [*own.stages, Stage("gather", _gather_slow, shown, reads, [last])]
    remedy = member.memory_remedy
    return Plan(spec, dims, variables, stages, shared, batch_attrs(facts), memory_remedy=remedy)


def _whole_cost(member: Plan) -> Task:
    """The time and memory of running a plan in one task."""
    tasks = [task for stage in member.stages for task in stage.tasks]
    arrays = sum(8 * math.prod(shape) for shape in member.shapes.values())
    return Task(
        seconds=PLANNING_SECONDS + sum(task.seconds for task in tasks),
        memory=arrays + max(task.memory for task in tasks),
    )


def _networks_per_task(costs: list[Task], network_bytes: int) -> int:
    by_time = SHARED_TASK_SECONDS / max(cost.seconds for cost in costs)
    return max(1, int(min(by_time, SHARED_TASK_BYTES / network_bytes, len(costs) / FEWEST_TASKS)))


def _point(spec: Spec, row: int) -> str:
    return f"{spec.parameters['dim']} {spec.inputs['labels'].item(row)!r}"


def _run_quick(shared: _Shared, region: Region, inputs: Arrays, starts: Indices) -> Arrays:
    rows = region[shared.spec.parameters["dim"]]
    packed = inputs["networks"][starts[0] : starts[-1]]
    arrays = shared.blank_rows(rows)
    for index, own in enumerate(np.split(packed, starts[1:-1] - starts[0])):
        with naming_point(_point(shared.spec, rows[index])):
            member = shared.known.get(rows[index]) or member_plan(shared.spec, own)
            place(member, run_inline(member), shared.places, arrays, index)
    return arrays


@dataclass(frozen=True)
class _Renamed:
    """A slow network's share of the batch's plan."""

    dims: Mapping[str, int]
    variables: Mapping[str, Variable]
    stages: list[Stage]


def _prefix(row: int) -> str:
    return f"network_{row}_"


def _renamed(member: Plan, row: int, part: slice) -> _Renamed:
    def names(own: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(_prefix(row) + name for name in own)

    def keys(own: Mapping[str, Any]) -> dict[str, Any]:
        return {_prefix(row) + name: value for name, value in own.items()}

    def tasks(stage: Stage) -> Iterator[Task]:
        for task in stage.tasks:
            region, read_region = keys(task.region), keys(task.read_region)
            args = (row, part, stage.function, *task.args)
            yield replace(task, region=region, read_region=read_region, args=args)

    variables = {
        name: replace(one, dims=names(one.dims), chunks=keys(one.chunks), internal=True)
        for name, one in member.variables.items()
    }
    stages = [
        replace(
            stage,
            function=_run_slow,
            writes=names(stage.writes),
            reads=names(stage.reads),
            tasks=list(tasks(stage)),
        )
        for stage in member.stages
    ]
    return _Renamed(keys(member.sizes), keys(variables), stages)


def _own_names(renamed: Mapping[str, Any], row: int) -> dict[str, Any]:
    prefix = _prefix(row)
    return {name.removeprefix(prefix): v for name, v in renamed.items() if name.startswith(prefix)}


def _run_slow(
    shared: _Shared,
    region: Region,
    inputs: Arrays,
    row: int,
    part: slice,
    function: Callable[..., Mapping[str, Any]],
    *args: Any,
) -> Mapping[str, Any]:
    with naming_point(_point(shared.spec, row)):
        member = shared.slow_plan(row, part, inputs)
        returned = function(member.shared, _own_names(region, row), _own_names(inputs, row), *args)
    return {_prefix(row) + name: values for name, values in returned.items()}


def _gather_slow(shared: _Shared, region: Region, inputs: Arrays, row: int, part: slice) -> Arrays:
    arrays = shared.blank_rows(range(row, row + 1))
    place(shared.slow_plan(row, part, inputs), _own_names(inputs, row), shared.places, arrays, 0)
    return arrays
