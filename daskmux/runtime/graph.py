"""Turns the steps that are left into one Dask graph."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dask.task_spec import DataNode, Task, TaskRef
from dask.tokenize import normalize_token

from daskmux.runtime import tasks
from daskmux.runtime.plan import Plan
from daskmux.runtime.sinks import Ending, Output, Sink
from daskmux.runtime.steps import Read, Step

Key = tuple[str, int]


class _Nodes(dict[Key, Any]):
    """Dask hashes a plain dict whole, which takes most of the time of submitting it."""


@normalize_token.register(_Nodes)  # type: ignore[untyped-decorator]
def _first_key(nodes: _Nodes) -> Key:
    return next(iter(nodes))  # keys are unique to their graph


@dataclass(frozen=True)
class Graph:
    nodes: Mapping[Key, Any]
    steps: Mapping[Key, Step]
    outputs: Mapping[Key, Output]
    last: Key | None
    """The node that finishes the job. None if the client must write the outputs, and finish."""


def build(
    plan: Plan, pending: Mapping[Step, Step], sink: Sink, ending: Ending, *, tasks_write: bool
) -> Graph:
    """If `tasks_write`, tasks meet in the sink. Otherwise their arrays travel through Dask."""
    token = uuid.uuid4().hex
    nodes = _Nodes()
    keys: dict[Step | Read, Key] = {}
    outputs = {}

    def add(prefix: str, function: Any, *args: Any) -> Key:
        key = (f"{prefix}-{token}", len(nodes))
        nodes[key] = Task(key, function, TaskRef(context), *args)
        return key

    def add_read(read: Read, stage: str) -> Key:
        # A name per stage lets Dask see that its tasks share few inputs, and so spread them.
        prefix = f"inputs_of_{stage}"
        producers = [TaskRef(keys[step]) for step in read.producers if step in pending]
        if tasks_write:
            return add(prefix, tasks.read_back, read.blocks, *producers)
        is_part_stored = any(pending.get(step) is not step for step in read.producers)
        stored = sink.read(read.blocks, strict=False) if is_part_stored else {}
        return add(prefix, tasks.assemble, read.blocks, stored, *producers)

    context = (f"input-{token}", 0)
    common = tasks.Context(plan.shared, plan.variables, sink if tasks_write else None)
    # A task, unlike plain data, is kept by the scheduler and so outlives a worker.
    nodes[context] = Task(context, _identity, DataNode(None, common))
    for step, left in pending.items():
        if step.read and step.read not in keys:
            keys[step.read] = add_read(step.read, step.stage.name)
        stage, task = step.stage, step.task
        output = Output(step.mark, left.blocks, stage.decisive, extends=left is not step)
        call = tasks.Call(stage.name, stage.function, left.region, task.args, task.memory, output)
        inputs = [TaskRef(keys[step.read])] if step.read else []
        function = tasks.compute_and_write if tasks_write else tasks.compute
        keys[step] = add(stage.name, function, call, *inputs)
        outputs[keys[step]] = output

    last = add("finish", tasks.finish, ending, *map(TaskRef, outputs)) if tasks_write else None
    return Graph(nodes, {keys[step]: step for step in pending}, outputs, last)


def _identity(value: Any) -> Any:
    return value
