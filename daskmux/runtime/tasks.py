"""The functions that run inside a Dask graph, on a thread or a worker."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import daskmux
from daskmux.errors import InputError, JobError, describe
from daskmux.kernels.arrays import read_only
from daskmux.runtime import resources
from daskmux.runtime.plan import Arrays, Region, Variable
from daskmux.runtime.sinks import Ending, Output, Sink
from daskmux.runtime.steps import Block, Blocks

Piece = tuple[Blocks, Arrays]


@dataclass(frozen=True)
class Context:
    """What all tasks of a job have in common. It enters the graph once."""

    shared: Any
    variables: Mapping[str, Variable]
    sink: Sink | None
    """None when workers cannot reach the sink, and hand their arrays to the client."""
    version: str = daskmux.__version__


@dataclass(frozen=True)
class Call:
    """One task, without the rest of its stage."""

    stage: str
    function: Callable[..., Mapping[str, ArrayLike]]
    region: Region
    args: tuple[Any, ...]
    memory: int
    output: Output


def compute_and_write(context: Context, call: Call, inputs: Arrays | None = None) -> None:
    assert context.sink is not None
    with context.sink.working():
        # Dask reruns the tasks of a dead worker, and another process may share the store.
        if context.sink.is_wanted(call.output):
            context.sink.write(call.output, compute(context, call, inputs)[1])


def read_back(context: Context, blocks: Blocks, *producers: None) -> Arrays:
    assert context.sink is not None
    with context.sink.working():
        return context.sink.read(blocks)


def finish(context: Context, ending: Ending, *steps: None) -> None:
    assert context.sink is not None
    with context.sink.working():
        context.sink.finish(ending)


def compute(context: Context, call: Call, inputs: Arrays | None = None) -> Piece:
    if context.version != daskmux.__version__:
        raise JobError(
            f"A worker has daskmux {daskmux.__version__}, and the job needs {context.version}."
        )
    given = {name: read_only(values) for name, values in (inputs or {}).items()}
    with _naming_stage(call.stage), resources.reserved(call.memory):
        returned = call.function(context.shared, call.region, given, *call.args)
        arrays = {}
        for name, block in call.output.blocks.items():
            arrays[name] = np.asarray(returned[name], context.variables[name].dtype)
            if arrays[name].shape != _shape(block):
                raise ValueError(f"{name} has shape {arrays[name].shape}, not {_shape(block)}")
    return call.output.blocks, arrays


def assemble(context: Context, blocks: Blocks, stored: Arrays, *pieces: Piece) -> Arrays:
    """Build a task's inputs from what was in the store and what other tasks returned."""
    inputs = {}
    for name, block in blocks.items():
        variable = context.variables[name]
        inputs[name] = np.full(_shape(block), stored.get(name, variable.fill), variable.dtype)
        for piece_blocks, arrays in pieces:
            if name in arrays:
                piece = piece_blocks[name]
                inputs[name][_overlap(block, piece)] = arrays[name][_overlap(piece, block)]
    return inputs


@contextmanager
def _naming_stage(stage: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise JobError(f"A task of the stage {stage} failed: {describe(error)}") from error


def _overlap(block: Block, other: Block) -> tuple[slice, ...]:
    """The cells that two blocks share, counted from the corner of the first."""
    return tuple(
        slice(max(theirs.start - own.start, 0), max(theirs.stop - own.start, 0))
        for own, theirs in zip(block, other, strict=True)
    )


def _shape(block: Block) -> tuple[int, ...]:
    return tuple(map(len, block))
