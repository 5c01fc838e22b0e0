"""The functions that run inside a Dask graph, on a thread or a worker."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy from distributed import Reschedule

from daskmux.errors import InputError, JobError, describe
from daskmux.kernels.arrays import read_only
from daskmux.runtime import interrupts, resources
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Variable
from daskmux.runtime.processes import Processes
from daskmux.runtime.steps import Step
from daskmux.store.arrays import Block, Blocks
from daskmux.store.sink import Output
from daskmux.store.spools import Spool
from daskmux.version import VERSION

Piece = tuple[Blocks, Arrays]


@dataclass(frozen=True)
class Context:
    """What all tasks of a job have in common. It enters the graph once."""

    shared: Any
    variables: Mapping[str, Variable]
    spools: Mapping[str, Any]
    """The inputs that are too large to share. Each task is given them, to slice."""
    sink: Any = None
    """The `Sink`. None when workers cannot reach it, and hand their arrays to the client."""
    stopping: threading.Event | None = None
    """On this process's threads: set when nobody waits for the job any more."""
    processes: Processes | None = None
    """On this process's threads: where a user's function runs."""
    version: str = VERSION

    @classmethod
    def of(cls, plan: Plan) -> Context:
        spools = {name: one for name, one in plan.spec.inputs.items() if isinstance(one, Spool)}
        return cls(plan.shared, plan.variables, spools)


@dataclass(frozen=True)
class Call:
    """One task, without the rest of its stage."""

    stage: str
    function: Callable[..., Mapping[str, ArrayLike]]
    region: Region
    args: tuple[Any, ...]
    memory: int
    output: Output

    @classmethod
    def of(cls, step: Step, output: Output) -> Call:
        stage, task = step.stage, step.task
        region = {**step.region, RUN: output.runs} if output.kept else step.region
        return cls(stage.name, stage.function, region, task.args, task.memory, output)


def compute_and_write(context: Context, call: Call, inputs: Arrays | None = None) -> None:
    with _leaving_to_dask(context), context.sink.working():
        # Dask reruns the tasks of a dead worker, and another process may share the store.
        if context.sink.is_wanted(call.output):
            context.sink.write(call.output, _compute(context, call, inputs or {}))


def read_back(context: Context, blocks: Blocks, *producers: None) -> Arrays:
    with context.sink.working():
        return dict(zip(blocks, context.sink.read(list(blocks.items())), strict=True))


def finish(context: Context, *steps: None) -> None:
    with context.sink.working():
        context.sink.finish()


def compute(context: Context, call: Call, inputs: Arrays | None = None) -> Piece:
    with _leaving_to_dask(context):
        return call.output.blocks, _compute(context, call, inputs or {})


def call_on_worker(action: Callable[[], Any]) -> Any:
    """Run something that is no step of a plan as if it were one."""
    with resources.reserved(0):
        return interrupts.interruptibly(action)


def _compute(context: Context, call: Call, inputs: Arrays) -> Arrays:
    if context.version != VERSION:
        raise JobError(f"A worker has daskmux {VERSION}, and the job needs {context.version}.")
    action: Callable[[], Arrays] = partial(_call_function, context, call, inputs)
    if context.processes and not inputs:  # Later stages run only daskmux's own code.
        action = partial(context.processes.call, _call_in_process, call)
    with resources.reserved(call.memory):
        if interrupts.is_inside_task():
            return action()
        job_error = context.sink.job_error if context.sink else lambda: None
        return interrupts.interruptibly(action, context.stopping, job_error)


def _call_in_process(context: Context, call: Call) -> Arrays:
    with resources.reserved(0), interrupts.inside_task():
        return _call_function(context, call, {})


def _call_function(context: Context, call: Call, inputs: Arrays) -> Arrays:
    given = {name: read_only(values) for name, values in inputs.items()} | dict(context.spools)
    try:
        returned = call.function(context.shared, call.region, given, *call.args)
        arrays = {}
        for name, block in call.output.blocks.items():
            arrays[name] = np.asarray(returned[name], context.variables[name].dtype)
            if arrays[name].shape != _shape(block):
                raise ValueError(f"{name} has shape {arrays[name].shape}, not {_shape(block)}")
    except InputError, JobError:
        raise
    except Exception as error:
        raise JobError(f"A task of the stage {call.stage} failed: {describe(error)}") from error
    return arrays


@contextmanager
def _leaving_to_dask(context: Context) -> Iterator[None]:
    """A scheduler may come to want a task again that it had dropped, so that is no error."""
    is_on_worker = context.stopping is None and not interrupts.is_inside_task()
    try:
        yield
    except interrupts.Interrupted:
        if not is_on_worker:
            raise
        raise Reschedule from None


def assemble(context: Context, blocks: Blocks, stored: list[Piece], *returned: Piece) -> Arrays:
    """Build a task's inputs from what was in the sink and what other tasks returned."""
    inputs = {}
    for name, block in blocks.items():
        inputs[name] = np.empty(_shape(block), context.variables[name].dtype)
        for piece_blocks, arrays in (*stored, *returned):
            if name in arrays:
                piece = piece_blocks[name]
                shared = overlap(block, piece)
                inputs[name][_within(block, shared)] = arrays[name][_within(piece, shared)]
    return inputs


def overlap(block: Block, other: Block) -> Block:
    pairs = zip(block, other, strict=True)
    return tuple(range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs)


def _within(block: Block, part: Block) -> tuple[slice, ...]:
    """The cells of `part`, counted from the corner of `block`."""
    return tuple(
        slice(span.start - whole.start, span.start - whole.start + len(span))
        for whole, span in zip(block, part, strict=True)
    )


def _shape(block: Block) -> tuple[int, ...]:
    return tuple(map(len, block))
