"""The cut of whole reductions into tasks: quick ones share a task, and slow ones are split.

Only the first runs are split, since their pairs' entropies must be kept. That is enough: a job with
few runs then fills a large cluster, and in one with many the pieces fill the gaps at the end.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from daskmux.analyses.layers.measures import measure_cost
from daskmux.analyses.reduction.batches import MOST_PARTS, SHORTEST_BATCH_SECONDS
from daskmux.analyses.reduction.pipeline import Reduction, ReductionInput
from daskmux.analyses.reduction.stages import PlanPart, choose_pairs
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers
from daskmux.kernels.entropy.reduction import reduction_cost
from daskmux.runtime.plan import Arrays, Region, Stage, Task, Variable, spans

PIECE_SECONDS = 1.0
MOST_SPLIT_RUNS = 128
MOST_KEPT_PAIRS = 2**23


@dataclass(frozen=True)
class Runs:
    """Reductions of random variants of a network, each kept as a row of the variable `name`."""

    name: str
    dim: str
    sample: Callable[[ReductionInput, int], Reduction]
    row: Callable[[ReductionInput, Reduction], Any]

    @property
    def pairs(self) -> str:
        """The variable that holds the pairs' entropies of the runs that are split."""
        return f"{self.name}_pairs"

    @property
    def pair_dims(self) -> tuple[str, ...]:
        return tuple(f"{self.pairs}_{dim}" for dim in ("run", "piece", "item"))

    def part(
        self, source: ReductionInput, like: Layers, count: int, variable: Variable
    ) -> PlanPart:
        """Fills `variable` for `count` runs that each cost as much as the layers `like`."""
        seconds, pair_seconds, memory = _cost(source, like)
        n_pairs = math.comb(source.layers.n_layers, 2)
        n_pieces = min(round(pair_seconds / PIECE_SECONDS), MOST_PARTS, n_pairs)
        n_split = min(count, MOST_SPLIT_RUNS, MOST_KEPT_PAIRS // n_pairs) if n_pieces > 1 else 0
        length = 1 if n_split else int(np.clip(SHORTEST_BATCH_SECONDS / seconds, 1, 25))

        def task(region: Region, seconds: float, read_region: Region | None = None) -> Task:
            return Task(region, read_region or {}, (self,), seconds, memory)

        whole = [task({self.dim: at}, seconds * len(at)) for at in spans(count, length)[n_split:]]
        variables = {self.name: replace(variable, chunks={self.dim: length})}
        stages = [Stage(self.name, _reduce_runs, (self.name,), tasks=whole)]
        if not n_split:
            return PlanPart({}, variables, stages)

        run, piece, item = self.pair_dims
        dims = {run: n_split, piece: n_pieces, item: math.ceil(n_pairs / n_pieces)}
        variables[self.pairs] = Variable(
            (run, piece, item), "f8", "entropies of pairs", "bit", {run: 1, piece: 1}, internal=True
        )
        pieces = [
            Task({run: one, piece: at}, {}, (self, n_pieces), pair_seconds / n_pieces, memory)
            for one in spans(n_split, 1)
            for at in spans(n_pieces, 1)
        ]
        rest = [
            task({self.dim: one}, seconds - pair_seconds, {run: one}) for one in spans(n_split, 1)
        ]
        stages += [
            Stage(self.pairs, _pair_entropies, (self.pairs,), tasks=pieces),
            Stage(self.name, _reduce_runs, (self.name,), (self.pairs,), rest),
        ]
        return PlanPart(dims, variables, stages)


def _cost(source: ReductionInput, like: Layers) -> tuple[float, float, int]:
    """The seconds of one run, the part of them in the entropies of pairs, and its bytes."""
    cost, n_edges = reduction_cost(like), len(source.network.weight)
    seconds, pair_seconds = cost.seconds, cost.pairs
    if source.parameters.get("distance"):
        seconds = cost.layers + cost.merges if source.parameters["by"] == "q" else 0
        seconds += measure_cost(n_edges, like.n_layers)["seconds"]
        pair_seconds = 0
    seconds += 0.002 + 1e-7 * n_edges + 2e-7 * like.n_layers**2
    return seconds, pair_seconds, cost.aggregate.memory + 150 * n_edges + 64 * like.n_layers**2


def _pair_entropies(
    source: ReductionInput, region: Region, inputs: Arrays, runs: Runs, n_pieces: int
) -> Arrays:
    """Pair k goes to piece k modulo their number, since costly pairs often follow each other."""
    run, piece, items = (region[dim] for dim in runs.pair_dims)
    layers = runs.sample(source, run.start)["layers"]
    positions = np.arange(piece.start, math.comb(layers.n_layers, 2), n_pieces)
    wanted, mixtures = choose_pairs(layers, positions, inputs)
    values = np.zeros((1, 1, len(items)))
    values[0, 0, np.flatnonzero(wanted)] = entropies(layers, mixtures)
    return {runs.pairs: values}


def _reduce_runs(
    source: ReductionInput, region: Region, inputs: Arrays, runs: Runs
) -> Mapping[str, Any]:
    rows = []
    for run in region[runs.dim]:
        sample = runs.sample(source, run)
        if runs.pairs in inputs:
            n_pairs = math.comb(sample["layers"].n_layers, 2)
            sample["pair_entropy"] = inputs[runs.pairs][0].T.ravel()[:n_pairs]
        rows.append(runs.row(source, sample))
    return {runs.name: rows}
