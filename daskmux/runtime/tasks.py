"""The functions that run inside a Dask graph, on a thread or a worker."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

import daskmux
from daskmux.errors import InputError, JobError, describe
from daskmux.kernels.arrays import read_only
from daskmux.runtime import resources
from daskmux.runtime.plan import Arrays, Region, Variable
from daskmux.store.arrays import Block, Blocks
from daskmux.store.sink import Output

Piece = tuple[Blocks, Arrays]


@dataclass(frozen=True)
class Context:
    """What all tasks of a job have in common. It enters the graph once."""

    shared: Any
    variables: Mapping[str, Variable]
    sink: Any
    """The `Sink`. None when workers cannot reach it, and hand their arrays to the client."""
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
    with context.sink.working():
        # Dask reruns the tasks of a dead worker, and another process may share the store.
        if context.sink.is_wanted(call.output):
            context.sink.write(call.output, compute(context, call, inputs)[1])


def read_back(context: Context, blocks: Blocks, *producers: None) -> Arrays:
    with context.sink.working():
        return dict(zip(blocks, context.sink.read(list(blocks.items())), strict=True))


def finish(context: Context, *steps: None) -> None:
    with context.sink.working():
        context.sink.finish()


def compute(context: Context, call: Call, inputs: Arrays | None = None) -> Piece:
    if context.version != daskmux.__version__:
        raise JobError(
            f"A worker has daskmux {daskmux.__version__}, and the job needs {context.version}."
        )
    given = {name: read_only(values) for name, values in (inputs or {}).items()}
    try:
        with resources.reserved(call.memory):
            returned = call.function(context.shared, call.region, given, *call.args)
        arrays = {}
        for name, block in call.output.blocks.items():
            arrays[name] = np.asarray(returned[name], context.variables[name].dtype)
            if arrays[name].shape != _shape(block):
                raise ValueError(f"{name} has shape {arrays[name].shape}, not {_shape(block)}")
    except InputError:
        raise
    except Exception as error:
        raise JobError(f"A task of the stage {call.stage} failed: {describe(error)}") from error
    return call.output.blocks, arrays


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
