"""The dynamic programme as tasks: its first, large turns in pieces, and all others in one."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from daskmux.analyses.reduction.stages import PlanPart
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.partitions import optimum
from daskmux.runtime.plan import Arrays, Region, Stage, Task, Variable, spans

STEP_SECONDS = 7e-10
MOST_STEPS_AT_ONCE = 3e9
SETS_PER_TASK = 1 << 16
EQUAL_Q = 1e-9
"""Partitions into the same number of groups tie if their q is this close."""

VARIABLES = {
    "best_q": Variable(("k",), "f8", "highest quality of any partition into k groups"),
    "best_group": Variable(("k", "layer"), "i8", "group of the layer in that partition"),
    "group": Variable(("layer",), "i8", "group of the layer in the best partition of all"),
    "n_groups": Variable((), "i8", "number of groups in the best partition"),
    "q_max": Variable((), "f8", "highest quality of any partition"),
    "greedy_q": Variable(("k",), "f8", "quality of the tree's cut into k groups"),
    "greedy_group": Variable(("layer",), "i8", "group of the layer at the tree's best cut"),
    "greedy_q_max": Variable((), "f8", "highest quality of any cut of the tree"),
    "greedy_ratio": Variable((), "f8", "the tree's highest quality over the highest of all"),
}


def optimum_part(n_layers: int) -> PlanPart:
    dims: dict[str, Any] = {"k": np.arange(1, n_layers + 1)}
    variables, stages = dict(VARIABLES), []
    turn = 1
    while (left := sum(_steps(n_layers, t) for t in range(turn, n_layers))) > MOST_STEPS_AT_ONCE:
        name, n_sets = _frontier(turn), 1 << (n_layers - 1 - turn)
        shape = {f"{name}_group": turn + 1, "frontier_field": 3, f"{name}_set": n_sets}
        chunks = {f"{name}_set": SETS_PER_TASK}
        dims |= shape
        variables[name] = Variable(tuple(shape), "f8", "best partial partitions", "", chunks, True)
        reads, read_region, memory = _needs(n_layers, turn, n_sets)
        tasks = [
            Task({f"{name}_set": sets}, read_region, (turn,), _seconds(turn, sets), memory)
            for sets in spans(n_sets, SETS_PER_TASK)
        ]
        stages.append(Stage(name, _take_turn, (name,), reads, tasks))
        turn += 1
    reads, read_region, memory = _needs(n_layers, turn, 0)
    last = Task({}, read_region, (turn,), 0.003 + left * STEP_SECONDS, 3 * memory)
    stages.append(Stage("optimum", _finish, tuple(VARIABLES), (*reads, "linkage", "q"), [last]))
    return PlanPart(dims, variables, stages)


def _frontier(turn: int) -> str:
    return f"frontier_{turn}"


def _steps(n_layers: int, turn: int) -> int:
    return int(turn * 3 ** (n_layers - 1 - turn))


def _seconds(turn: int, sets: range) -> float:
    steps = turn * 2 ** sets.start.bit_count() * 3 ** (len(sets).bit_length() - 1)
    return float(steps * STEP_SECONDS)


def _needs(n_layers: int, turn: int, first_subset: int) -> tuple[tuple[str, ...], Region, int]:
    """What the tasks of a turn read, and its bytes. All read alike, so a worker holds one copy."""
    width = 1 << (n_layers - turn)
    subsets = range(first_subset, 2 * width if turn == 1 else width)
    earlier = () if turn == 1 else (_frontier(turn - 1),)
    memory = 8 * (len(subsets) + 3 * turn * width)
    return ("merged_entropy", "subset_entropy", *earlier), {"subset": subsets}, memory


def _frontier_before(turn: int, inputs: Arrays) -> Floats:
    if turn > 1:
        return inputs[_frontier(turn - 1)]
    with_first_layer = 1 << len(inputs["merged_entropy"])
    return optimum.first_frontier(inputs["subset_entropy"][-with_first_layer:])


def _take_turn(shared: Any, region: Region, inputs: Arrays, turn: int) -> Mapping[str, Floats]:
    name, before = _frontier(turn), _frontier_before(turn, inputs)
    founded = inputs["subset_entropy"][: before.shape[2] // 2]
    tie = EQUAL_Q * inputs["merged_entropy"][-1]
    return {name: optimum.take_turn(before, founded, region[f"{name}_set"], tie)}


def _finish(shared: Any, region: Region, inputs: Arrays, turn: int) -> Mapping[str, Any]:
    whole, before = inputs["merged_entropy"][-1], _frontier_before(turn, inputs)
    totals, groups = optimum.best_partitions(before, inputs["subset_entropy"], EQUAL_Q * whole)
    best_q = 1 - totals / np.arange(1, len(totals) + 1) / whole
    n_groups = len(best_q) - trees.best_step(best_q[::-1])
    best, greedy = best_q.max(), inputs["q"].max()
    return {
        "best_q": best_q,
        "best_group": groups,
        "group": groups[n_groups - 1],
        "n_groups": n_groups,
        "q_max": best,
        "greedy_q": inputs["q"][::-1],
        "greedy_group": trees.groups_at(inputs["linkage"], trees.best_step(inputs["q"])),
        "greedy_q_max": greedy,
        "greedy_ratio": 1.0 if best - greedy <= trees.TIE else greedy / best,
    }
