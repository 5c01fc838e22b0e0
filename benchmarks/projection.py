"""Plays a plan out on more workers than this machine has, from costs measured here."""

import heapq
import math
from collections import defaultdict
from dataclasses import dataclass

from daskmux.runtime.plan import Plan
from daskmux.runtime.steps import Read, Step, urgencies
from daskmux.store.arrays import Blocks, chunks_of
from daskmux.store.location import AT_ONCE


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


def store_seconds(plan: Plan, blocks: Blocks, others: int, costs: Costs) -> float:
    """The time to move the chunks of `blocks`, with so many single requests around them."""
    count = sum(len(list(chunks_of(at, plan.chunk_shapes[name]))) for name, at in blocks.items())
    round_trips = others + math.ceil(count / AT_ONCE)
    return round_trips * costs.latency + (others + count) * costs.per_operation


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

    coming = [(costs.before, place) for place, step in enumerate(steps) if not step.read]
    ready: list[tuple[float, float, int]] = []
    free, inputs_at = [0.0] * workers, defaultdict(float)
    scheduler_at, urgency = costs.before, urgencies(steps)
    while coming or ready:
        now = max(free[0], scheduler_at, 0 if ready else coming[0][0])
        while coming and coming[0][0] <= now:
            ready_at, place = heapq.heappop(coming)
            heapq.heappush(ready, (-urgency[steps[place]], ready_at, place))
        _, ready_at, place = heapq.heappop(ready)
        step = steps[place]
        scheduler_at = max(scheduler_at, ready_at) + costs.scheduler
        began = max(scheduler_at, heapq.heappop(free))
        # It looks for its mark, checks the job before it writes, and leaves its mark.
        ended = (
            began
            + store_seconds(plan, step.blocks, 3, costs)
            + step.task.seconds * costs.kernel_scale
        )
        heapq.heappush(free, ended)
        for read in feeds[step]:
            waiting_for[read] -= 1
            inputs_at[read] = max(inputs_at[read], ended)
            if not waiting_for[read]:
                # One task reads for all that share these inputs.
                reading = store_seconds(plan, read.blocks, 1, costs)
                heapq.heappush(free, heapq.heappop(free) + reading)
                for reader in readers[read]:
                    heapq.heappush(coming, (inputs_at[read] + reading, reader))
    useful = sum(step.task.seconds for step in steps) * costs.kernel_scale
    finishing = 12 * costs.latency  # it looks for added variables, and writes the root and the log
    return useful / (workers * (max(free) + finishing))
