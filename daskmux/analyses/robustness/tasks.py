"""The cut of a job's runs into tasks. It depends on the job alone, never on the machine."""

from collections.abc import Iterator
from typing import NamedTuple

from daskmux.analyses.models import NetworkSize
from daskmux.analyses.robustness.centralities import CENTRALITIES
from daskmux.analyses.robustness.model import MOST_COPIES
from daskmux.analyses.robustness.orders import WORST
from daskmux.analyses.robustness.rules import AttackRule
from daskmux.analyses.robustness.runs import AttackJob
from daskmux.analyses.robustness.worst import n_changes
from daskmux.analyses.sweeps import Sweep
from daskmux.errors import InputError
from daskmux.runtime.plan import RUN, Task

SHORTEST_TASK, LONGEST_TASK = 0.1, 3.0
NANOSECONDS_PER_EDGE = {
    "weak": 15,
    "strong": 40,
    "mutual": 120,
    "giant": 200,
    "union": 80,
    "draw": 40,
    "function": 1000,
}
NANOSECONDS_TO_RANK = {
    "influence": 1000,
    "local": 200,
    "core": 200,
    "pagerank": 200,
    "betweenness": 10_000,
}
"""For each edge. On a fixed network, the centralities are worked out once for all runs."""
MOST_CHUNKS = 2_000_000
CELLS_PER_CHUNK = 2**15
CELLS_PER_TASK = 2**22


class RunCost(NamedTuple):
    """Of one run, roughly."""

    seconds: float
    memory: int


def attack_tasks(job: AttackJob, sweep: Sweep, runs: int, cells: int) -> tuple[int, list[Task]]:
    """The runs in a chunk, and the tasks that fill the chunks. A run gives a curve of `cells`."""
    points, sizes, costs = list(sweep.points()), {}, []
    for point in points:
        model = job.model(point)
        # A user's model must draw a network to tell its size, which other parameters do not change.
        key = repr([model.kind, *(point.get(name) for name in model._sweepable())])
        if key not in sizes:
            sizes[key] = model._size()
        costs.append(_cost(job, job.rule(point), model.kind, sizes[key], cells))
    chunk = _runs_per_chunk(max(cost.seconds for cost in costs), cells)
    if len(points) * -(-runs // chunk) > MOST_CHUNKS:
        raise InputError(
            f"{len(points) * runs:,} runs of this size need more than {MOST_CHUNKS:,} chunks. "
            "Ask for fewer runs, or split the sweep."
        )
    most_chunks = max(1, min(256, CELLS_PER_TASK // (chunk * cells)))
    return chunk, [
        Task({**at, RUN: span}, args=(point,), seconds=cost.seconds * len(span), memory=cost.memory)
        for at, point, cost in zip(sweep.regions(sweep.tile(1)), points, costs, strict=True)
        for span in _run_spans(runs, chunk, cost.seconds, most_chunks)
    ]


def require_size(size: NetworkSize) -> None:
    """Refuse a network whose copies or edges cannot be numbered with 32 bits."""
    if size.nodes * size.layers > MOST_COPIES or size.edges >= 2**31:
        raise InputError(
            f"{size.layers:,} layers of {size.nodes:,} nodes are too many to attack at once. "
            "Select fewer, or keep the nodes that they share with select(nodes='shared') "
            "(--nodes shared)."
        )


def _cost(job: AttackJob, rule: AttackRule, kind: str, size: NetworkSize, cells: int) -> RunCost:
    require_size(size)
    n, layers, edges = size
    work = [rule.connectivity if rule.cascade == "isolation" else rule.cascade]
    if kind not in ("original", "reshuffled"):
        work.append("draw")
    if kind == "function" or rule.attack in job.functions:
        work.append("function")
    each = sum(NANOSECONDS_PER_EDGE[part] for part in work)
    if rule.remove == "edges":
        each *= {"giant": 40, "mutual": 4 * layers}.get(rule.cascade, 2)
    elif rule.attack == WORST:
        each = each * n_changes(n, layers, edges) + 30_000
    elif kind != "original" or rule.attack not in CENTRALITIES:
        each += NANOSECONDS_TO_RANK.get(rule.attack, 0)
    if not rule.accumulates:
        each *= max(1, min(len(job.p), n) // 100)
    cache_misses = 1 + (n >= 50_000) + 2 * (n >= 500_000)
    seconds = 1e-4 + 1e-9 * each * cache_misses * (edges + n * layers) + 1e-8 * cells
    if rule.attack == WORST:
        seconds += 3e-4 * n_changes(n, layers, edges)
    memory = 20 * edges + 50 * edges // max(layers, 1) + 80 * n * (layers + 1)
    if rule.remove == "edges":
        memory += edges * (60 + layers * (100 if rule.cascade == "mutual" else 20))
    return RunCost(seconds, memory)


def _runs_per_chunk(longest_run: float, cells: int) -> int:
    """Enough to be worth a stored object, and few enough that 100 runs keep some cores busy."""
    runs = max(min(25, 1 / longest_run), SHORTEST_TASK / 2 / longest_run)
    return max(1, min(int(runs), CELLS_PER_CHUNK // cells))


def _run_spans(runs: int, chunk: int, seconds: float, most_chunks: int) -> Iterator[range]:
    """Whole chunks, with borders that do not depend on `runs`, so that more can be added.

    Tasks start short, to spread a small job, and grow, to spare the scheduler in a large one.
    """
    fewest, most = (max(1, int(task / seconds / chunk)) for task in (SHORTEST_TASK, LONGEST_TASK))
    start = 0
    while start < runs:
        length = chunk * min(max(start // chunk // 16, fewest), most, most_chunks)
        yield range(start, min(start + length, runs))
        start += length
