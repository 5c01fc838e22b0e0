"""A plan's tasks, resolved: the chunks that each fills, and the tasks that it waits for."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from daskmux.garbage import no_collecting
from daskmux.runtime.plan import Plan, Region, Stage, Task
from daskmux.store.arrays import Block, Blocks, chunks_of
from daskmux.store.arrays import slices as slices

Owners = dict[str, dict[tuple[int, ...], "Step"]]
HANDOVER_SECONDS = 0.25
"""About what it takes to write a result to object storage, and to read it in the next task."""


@dataclass(frozen=True, eq=False)
class Read:
    """The inputs of one or more tasks, and the steps that fill them."""

    blocks: Blocks
    producers: tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Step:
    """A task with its place in the plan."""

    stage: Stage
    task: Task
    region: Region
    blocks: Blocks
    read: Read | None


@no_collecting()
def resolve(plan: Plan) -> list[Step]:
    """List the steps in an order that can be run. Every chunk must have exactly one."""
    owners: Owners = {name: {} for name in plan.variables}
    steps = []
    for stage in plan.stages:
        reads: dict[tuple[Block, ...], Read] = {}
        dims = (dim for name in stage.writes for dim in plan.variables[name].dims)
        whole = {dim: range(plan.sizes[dim]) for dim in dims}
        for task in stage.tasks:
            read = None
            if stage.reads:
                blocks = _blocks(plan, stage.reads, task.read_region)
                key = tuple(blocks.values())
                read = reads[key] = reads.get(key) or _read(plan, blocks, owners)
            region = {**whole, **task.region}
            steps.append(Step(stage, task, region, _blocks(plan, stage.writes, region), read))
            _assign_chunks(plan, steps[-1], owners)
    for name, owned in owners.items():
        grid = zip(plan.shapes[name], plan.chunk_shapes[name], strict=True)
        if len(owned) != math.prod(-(-size // length) for size, length in grid):
            raise ValueError(f"No task fills some chunks of {name}.")
    return steps


def urgencies(steps: Sequence[Step]) -> dict[Step, float]:
    """From 0 to 1, for steps in an order that can be run.

    Tasks that use earlier results go first, so that those need not be kept. Otherwise the longest
    way to the job's end goes first, which leaves short tasks to fill the last gaps.
    """
    after: dict[Step | Read, float] = defaultdict(float)
    urgency = {}
    for step in reversed(steps):
        seconds = step.task.seconds + after[step]
        urgency[step] = (bool(step.read) + seconds / (1 + seconds)) / 2
        if step.read and seconds + HANDOVER_SECONDS > after[step.read]:
            after[step.read] = seconds + HANDOVER_SECONDS
            for producer in step.read.producers:
                after[producer] = max(after[producer], after[step.read])
    return urgency


def _blocks(plan: Plan, names: tuple[str, ...], region: Region) -> Blocks:
    return {
        name: tuple(region.get(dim, range(plan.sizes[dim])) for dim in plan.variables[name].dims)
        for name in names
    }


def _read(plan: Plan, blocks: Blocks, owners: Owners) -> Read:
    producers: dict[Step, None] = {}
    for name, block in blocks.items():
        for chunk in chunks_of(block, plan.chunk_shapes[name]):
            if chunk not in owners[name]:
                raise ValueError(f"A task reads {name} {block}, which no earlier task fills.")
            producers[owners[name][chunk]] = None
    return Read(blocks, tuple(producers))


def _assign_chunks(plan: Plan, step: Step, owners: Owners) -> None:
    for name, block in step.blocks.items():
        chunk_shape = plan.chunk_shapes[name]
        for span, length, size in zip(block, chunk_shape, plan.shapes[name], strict=True):
            if span.start % length or span.stop > size or (span.stop % length and span.stop < size):
                raise ValueError(f"{step.stage.name} fills only part of a chunk of {name}: {block}")
        for chunk in chunks_of(block, chunk_shape):
            if owners[name].setdefault(chunk, step) is not step:
                raise ValueError(f"Two tasks fill chunk {chunk} of {name}.")
