"""The stage that draws networks and attacks them, and the cut of its runs into tasks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.robustness.model import MOST_COPIES
from daskmux.analyses.robustness.settings import Point
from daskmux.errors import InputError
from daskmux.kernels.arrays import read_only
from daskmux.kernels.cascades.graph import Graph, Ids, build_graph
from daskmux.kernels.cascades.runs import Run, attacked_at, draw_reshuffle, run_attack
from daskmux.runtime.plan import RUN, Arrays, Region, Spec

SHORTEST_TASK, LONGEST_TASK = 0.1, 3.0
NANOSECONDS_PER_EDGE = {"weak": 15, "strong": 40, "mutual": 120, "giant": 200, "model": 40}


@dataclass(frozen=True)
class Ensemble:
    """What the tasks of a job share."""

    inputs: Arrays
    p: NDArray[np.float64]
    seed: int

    @classmethod
    def of(cls, spec: Spec) -> "Ensemble":
        inputs = {name: values for name, values in spec.inputs.items() if name != "weight"}
        if "nodes" in inputs:
            inputs["nodes"] = np.array(len(inputs["nodes"]))  # the labels need not travel
        return cls(inputs, np.array(spec.parameters["p"]), spec.parameters["seed"])

    def size(self, point: Point) -> tuple[int, int, int]:
        """The numbers of nodes, layers and edges."""
        if point.model:
            return point.model.n, point.model.layers, point.model.n_edges
        return int(self.inputs["nodes"]), len(self.inputs["layers"]), len(self.inputs["source"])

    def graph(self, point: Point, run: int) -> Graph:
        n, layers, _ = self.size(point)
        if point.model:
            _, offsets, source, target, _ = point.model._edges(self.seed, run)
            directed = np.ones(layers, bool)
        else:
            offsets, directed = self.inputs["offsets"].copy(), self.inputs["directed"] != 0
            source, target = self.inputs["source"], self.inputs["target"]
            if point.reshuffled:
                target = draw_reshuffle(self.seed, run, n).view(np.int32).take(target)
        strong = point.rule.connectivity == "strong"
        return build_graph(n, offsets, _ids(source), _ids(target), directed, strong)

    def attack(self, graph: Graph, point: Point, attacked: NDArray[np.int64], run: int) -> Run:
        given = self.inputs["order"].astype(np.uint32) if "order" in self.inputs else None
        return run_attack(graph, point.rule, attacked, self.seed, run, given)


def _ids(positions: NDArray[Any]) -> Ids:
    return read_only(positions.view(np.uint32))


def simulate(ensemble: Ensemble, region: Region, inputs: Arrays, point: Point) -> Arrays:
    n, runs = ensemble.size(point)[0], region[RUN]
    attacked, step_of_p = np.unique(attacked_at(n, ensemble.p), return_inverse=True)
    sizes = np.empty((2, len(runs), len(attacked)))
    for row, run in enumerate(runs):
        if row == 0 or point.model or point.reshuffled:
            graph = ensemble.graph(point, run)
        sizes[:, row] = ensemble.attack(graph, point, attacked, run).sizes
    swept = (1,) * (len(region) - 2)
    largest, second = (sizes[:, :, step_of_p] / n).reshape(2, *swept, len(runs), -1)
    return {"largest": largest, "second": second}


class Cost(NamedTuple):
    """Of one run, roughly. It depends on the job alone, never on the machine."""

    seconds: float
    memory: int


def cost_of(ensemble: Ensemble, point: Point) -> Cost:
    n, layers, edges = ensemble.size(point)
    if n * layers > MOST_COPIES or edges >= 2**31:
        raise InputError(
            f"{layers:,} layers of {n:,} nodes are too many to attack at once. Select fewer, or "
            "keep the nodes that they share with select(nodes='shared') (--nodes shared)."
        )
    rule = point.rule
    each = NANOSECONDS_PER_EDGE[rule.connectivity if rule.cascade == "isolation" else rule.cascade]
    if rule.cascade == "giant" and rule.attack != "adaptive":
        each *= max(1, min(len(ensemble.p), n) // 100)
    each += NANOSECONDS_PER_EDGE["model"] if point.model else 0
    cache_misses = 1 + (n >= 50_000) + 2 * (n >= 500_000)
    seconds = 5e-5 + 1e-9 * each * cache_misses * (edges + n * layers) + 1e-8 * len(ensemble.p)
    return Cost(seconds, 20 * edges + 50 * edges // layers + 60 * n * (layers + 1))


def runs_per_chunk(dearest: float, n_p: int) -> int:
    """Enough to be worth a stored object, and few enough that 100 runs keep some cores busy."""
    runs = max(min(25, 1 / dearest), SHORTEST_TASK / 2 / dearest)
    return max(1, min(int(runs), 2**15 // n_p))


def run_spans(runs: int, chunk: int, seconds: float) -> Iterator[range]:
    """Whole chunks, with borders that do not depend on `runs`, so that more can be added.

    Tasks start short, to spread a small job, and grow, to spare the scheduler in a large one.
    """
    fewest, most = (max(1, int(task / seconds / chunk)) for task in (SHORTEST_TASK, LONGEST_TASK))
    start = 0
    while start < runs:
        length = chunk * min(max(start // chunk // 8, fewest), most, 256)
        yield range(start, min(start + length, runs))
        start += length
