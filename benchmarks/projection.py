"""Plays a plan out on more workers than this machine has, from costs measured here."""

import heapq
from collections import defaultdict
from dataclasses import dataclass

from daskmux.runtime.steps import Read, Step


@dataclass(frozen=True)
class Costs:
    """In seconds."""

    before: float
    """From the call until the first task starts, during which all workers idle."""
    scheduler: float
    """The scheduler's time for each task. It does one thing at a time."""
    worker: float
    """A worker's time for each task, beside the kernel: Dask, encoding, and waits for the store."""
    kernel_scale: float
    """A kernel's measured time over the time that its plan expects."""


def efficiency(steps: list[Step], costs: Costs, workers: int) -> float:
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
        ended = began + costs.worker + step.task.seconds * costs.kernel_scale
        heapq.heappush(free, ended)
        for read in feeds[step]:
            waiting_for[read] -= 1
            inputs_at[read] = max(inputs_at[read], ended)
            if not waiting_for[read]:
                for reader in readers[read]:
                    heapq.heappush(ready, (inputs_at[read], reader))
    useful = sum(step.task.seconds for step in steps) * costs.kernel_scale
    return useful / (workers * (max(free) + costs.worker))
