"""Turns the steps that are left into one Dask graph."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dask.task_spec import DataNode, Task, TaskRef
from dask.tokenize import normalize_token

from daskmux.garbage import no_collecting
from daskmux.runtime import tasks
from daskmux.runtime.sinks import Sink
from daskmux.runtime.steps import Read, Step
from daskmux.store.sink import Output

Key = tuple[str, int]


class _Nodes(dict[Key, Any]):
    """Dask hashes a plain dict whole, which takes most of the time of submitting it."""


@normalize_token.register(_Nodes)  # type: ignore[untyped-decorator]
def _first_key(nodes: _Nodes) -> Key:
    return next(iter(nodes))  # keys are unique to their graph


@dataclass(frozen=True)
class TaskGraph:
    nodes: Mapping[Key, Any]
    """Each stands after those that it needs."""
    steps: Mapping[Key, Step]
    outputs: Mapping[Step, Output]
    last: Key | None
    """The node that finishes the job. None if the client must write the outputs, and finish."""


@no_collecting()
def build(common: tasks.Context, pending: Mapping[Step, Output], sink: Sink) -> TaskGraph:
    """Tasks meet in the sink if their context has it. Otherwise arrays travel through Dask."""
    tasks_write = common.sink is not None
    token = uuid.uuid4().hex
    nodes = _Nodes()
    keys: dict[Step | Read, Key] = {}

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
        return add(prefix, tasks.assemble, read.blocks, _stored(read, pending, sink), *producers)

    context = (f"input-{token}", 0)
    # A task, unlike plain data, is kept by the scheduler and so outlives a worker.
    nodes[context] = Task(context, _identity, DataNode(None, common))
    for step, output in pending.items():
        if step.read and step.read not in keys:
            keys[step.read] = add_read(step.read, step.stage.name)
        inputs = [TaskRef(keys[step.read])] if step.read else []
        function = tasks.compute_and_write if tasks_write else tasks.compute
        keys[step] = add(step.stage.name, function, tasks.Call.of(step, output), *inputs)

    steps = {keys[step]: step for step in pending}
    last = add("finish", tasks.finish, *map(TaskRef, steps)) if tasks_write else None
    return TaskGraph(nodes, steps, pending, last)


def _stored(read: Read, pending: Mapping[Step, Output], sink: Sink) -> list[tasks.Piece]:
    """The part of some inputs that no task of this graph computes."""
    wanted = [
        (name, tasks.overlap(block, read.blocks[name]))
        for step in read.producers
        for name, block in (pending[step].kept if step in pending else step.blocks).items()
        if name in read.blocks
    ]
    wanted = [(name, block) for name, block in wanted if all(block)]
    arrays = sink.read(wanted) if wanted else []
    return [({name: at}, {name: values}) for (name, at), values in zip(wanted, arrays, strict=True)]


def _identity(value: Any) -> Any:
    return value
