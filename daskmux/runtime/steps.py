"""A plan's tasks, resolved: the chunks that each fills, and the tasks that it waits for."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from daskmux.runtime.plan import RUN, Plan, Region, Stage, Task

Block = tuple[range, ...]
"""Cells of one array: a range per axis."""
Blocks = Mapping[str, Block]
Owners = dict[str, dict[tuple[int, ...], "Step"]]


@dataclass(frozen=True, eq=False)
class Read:
    """The inputs of one or more tasks, and the steps that fill them."""

    blocks: Blocks
    producers: tuple["Step", ...]
    digest: str


@dataclass(frozen=True, eq=False)
class Step:
    """A task with its place in the plan."""

    stage: Stage
    task: Task
    region: Region
    blocks: Blocks
    read: Read | None
    name: str
    """Names what it computes and from what. More runs rename just the steps that they change."""
    extendable: bool
    """Every cell that it fills belongs to one run, so earlier runs can be kept."""

    @property
    def mark(self) -> str:
        """The name of its done mark."""
        return f"{self.name}.{self.region[RUN].stop}" if self.extendable else self.name

    @property
    def urgency(self) -> float:
        """From 0 to 1. Short tasks go last, to fill the gaps at a job's end, and tasks that use
        earlier results go first, so that those need not be kept."""
        return (bool(self.read) + self.task.seconds / (1 + self.task.seconds)) / 2

    def over_runs(self, runs: range, plan: Plan) -> "Step":
        """A part of an extendable step."""
        region = {**self.region, RUN: runs}
        return replace(self, region=region, blocks=_blocks(plan, self.stage.writes, region))


def resolve(plan: Plan) -> list[Step]:
    """List the steps in an order that can be run. Every chunk must have exactly one."""
    owners: Owners = {name: {} for name in plan.variables}
    steps = []
    for stage in plan.stages:
        reads: dict[tuple[Block, ...], Read] = {}
        for task in stage.tasks:
            read = None
            if stage.reads:
                blocks = _blocks(plan, stage.reads, task.read_region)
                key = tuple(blocks.values())
                read = reads[key] = reads.get(key) or _read(plan, blocks, owners)
            step = _step(plan, stage, task, read)
            _claim_chunks(plan, step, owners)
            steps.append(step)
    for name, owned in owners.items():
        grid = zip(plan.shapes[name], plan.chunk_shapes[name], strict=True)
        if len(owned) != math.prod(-(-size // length) for size, length in grid):
            raise ValueError(f"No task fills some chunks of {name}.")
    return steps


def chunks_of(block: Block, chunk_shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The indices of the chunks that a block touches."""
    return itertools.product(
        *(
            range(span.start // length, -(-span.stop // length)) if span else ()
            for span, length in zip(block, chunk_shape, strict=True)
        )
    )


def slices(block: Block) -> tuple[slice, ...]:
    return tuple(slice(span.start, span.stop) for span in block)


def _blocks(plan: Plan, names: tuple[str, ...], region: Region) -> Blocks:
    return {
        name: tuple(region.get(dim, range(plan.sizes[dim])) for dim in plan.variables[name].dims)
        for name in names
    }


def _step(plan: Plan, stage: Stage, task: Task, read: Read | None) -> Step:
    written = [plan.variables[name] for name in stage.writes]
    whole = {dim: range(plan.sizes[dim]) for variable in written for dim in variable.dims}
    region = {**whole, **task.region}
    extendable = all(RUN in variable.dims and RUN in variable.chunks for variable in written)
    extendable &= not any(RUN in plan.variables[name].dims for name in stage.reads)
    bounds = [
        (dim, int(span.start), None if extendable and dim == RUN else int(span.stop))
        for dim, span in sorted(region.items())
    ]
    digest = _digest(plan.spec.job_id, stage.writes, bounds, read and read.digest)
    name = f"{re.sub(r'[^a-zA-Z0-9]+', '_', stage.name)}.{digest}"
    return Step(stage, task, region, _blocks(plan, stage.writes, region), read, name, extendable)


def _read(plan: Plan, blocks: Blocks, owners: Owners) -> Read:
    producers: dict[Step, None] = {}
    for name, block in blocks.items():
        for chunk in chunks_of(block, plan.chunk_shapes[name]):
            if chunk not in owners[name]:
                raise ValueError(f"A task reads {name} {block}, which no earlier task fills.")
            producers[owners[name][chunk]] = None
    return Read(blocks, tuple(producers), _digest(blocks, [step.mark for step in producers]))


def _claim_chunks(plan: Plan, step: Step, owners: Owners) -> None:
    for name, block in step.blocks.items():
        chunk_shape = plan.chunk_shapes[name]
        for span, length, size in zip(block, chunk_shape, plan.shapes[name], strict=True):
            if span.start % length or span.stop > size or (span.stop % length and span.stop < size):
                raise ValueError(f"{step.stage.name} fills only part of a chunk of {name}: {block}")
        for chunk in chunks_of(block, chunk_shape):
            if owners[name].setdefault(chunk, step) is not step:
                raise ValueError(f"Two tasks fill chunk {chunk} of {name}.")


def _digest(*parts: object) -> str:
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()
