"""Plays a plan out on more workers than this machine has, from costs measured here."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass

from daskmux.runtime.location import AT_ONCE
from daskmux.runtime.plan import Plan
from daskmux.runtime.steps import Read, Step, chunks_of


@dataclass(frozen=True)
class Costs:
    """In seconds."""

    before: float
    """From the call until the first task starts, during which all workers idle."""
    scheduler: float
    """The scheduler's time for each task. It does one thing at a time."""
    per_operation: float
    """A worker's processor time beside the kernels, shared out over its store operations."""
    latency: float
    """Of one round trip to the store."""
    kernel_scale: float
    """A kernel's measured time over the time that its plan expects."""


def store_seconds(plan: Plan, step: Step, costs: Costs) -> float:
    """A task checks its mark, reads its inputs, checks the job, writes its chunks, and marks."""
    read, written = (
        sum(len(list(chunks_of(block, plan.chunk_shapes[name]))) for name, block in blocks.items())
        for blocks in (step.read.blocks if step.read else {}, step.blocks)
    )
    round_trips = 3 + bool(read) + math.ceil(read / AT_ONCE) + math.ceil(written / AT_ONCE)
    return round_trips * costs.latency + (4 + read + written) * costs.per_operation


def efficiency(plan: Plan, steps: list[Step], costs: Costs, workers: int) -> float:
    """The share of the workers' time, from the call to the last task's end, spent in kernels."""
    waiting_for = {step.read: len(step.read.producers) for step in steps if step.read}
    readers: dict[Read, list[int]] = defaultdict(list)
    feeds: dict[Step, list[Read]] = defaultdict(list)
    for read in waiting_for:
        for producer in read.producers:
            feeds[producer].append(read)
    for place, step in enumerate(steps):
        if step.read:
            readers[step.read].append(place)

    ready = [(costs.before, place) for place, step in enumerate(steps) if not step.read]
    free, inputs_at = [0.0] * workers, defaultdict(float)
    scheduler_at = costs.before
    while ready:
        ready_at, place = heapq.heappop(ready)
        step = steps[place]
        scheduler_at = max(scheduler_at, ready_at) + costs.scheduler
        began = max(scheduler_at, heapq.heappop(free))
        ended = began + store_seconds(plan, step, costs) + step.task.seconds * costs.kernel_scale
        heapq.heappush(free, ended)
        for read in feeds[step]:
            waiting_for[read] -= 1
            inputs_at[read] = max(inputs_at[read], ended)
            if not waiting_for[read]:
                for reader in readers[read]:
                    heapq.heappush(ready, (inputs_at[read], reader))
    useful = sum(step.task.seconds for step in steps) * costs.kernel_scale
    finishing = (2 + math.ceil(len(steps) / 1000)) * costs.latency  # marks are listed by pages
    return useful / (workers * (max(free) + finishing))
