"""How far a reduction can be trusted: its groups under resampling, and its tree against chance."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.reduction import LINKAGE, WEIGHTED
from daskmux.analyses.reduction.batches import SHORTEST_BATCH_SECONDS
from daskmux.analyses.reduction.cut_rules import SCORES, check_cut, cut_parameters
from daskmux.analyses.reduction.inputs import network_arrays, tree_parameters
from daskmux.analyses.reduction.pipeline import ReductionInput
from daskmux.analyses.reduction.stages import PlanPart, TreePlanner
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.variables import PAIR, VARIABLES
from daskmux.analyses.stability import NULL_RUNS, RESAMPLE, RESAMPLES, SEED, STABILITY, stages
from daskmux.analyses.stability.samples import null_of, resampling_parameters
from daskmux.analyses.stability.summary import summarize as summarize
from daskmux.errors import InputError, whole_number
from daskmux.kernels.entropy.layers import Layers
from daskmux.kernels.entropy.reduction import reduction_cost
from daskmux.network import Multiplex
from daskmux.runtime.plan import RUN, RUNS, Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

MOST_RUNS = 100_000
LEAST_NULL_RUNS = round(1 / stages.LEVEL) - 1

OBSERVED = {"group": VARIABLES["group"], "observed_n_groups": VARIABLES["n_groups"]}
COUNTED = {
    "support": Variable(("group_id",), "f8", "share of resamples with this group as a branch"),
    "branch_support": Variable(("merge",), "f8", "share of resamples with this branch"),
    "together": Variable(PAIR, "f8", "share of resamples with both layers in one group"),
}
JUDGED = {
    "silhouette_p": Variable((), "f8", "p-value of the best silhouette among the nulls"),
    "beats_chance": Variable((), "i1", "1 if the best silhouette stands clear of the nulls"),
}


def stability(
    net: Multiplex,
    *,
    runs: int = RESAMPLES.default,
    n_groups: int | None = None,
    by: str | None = None,
    resample: str = RESAMPLE.default,
    keep: float | None = None,
    noise: float | None = None,
    null_runs: int = NULL_RUNS.default,
    linkage: str = LINKAGE.default,
    weighted: bool = WEIGHTED.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Reduce `runs` resamples of the network, and count how often its groups hold.

    Trees are cut into `n_groups`, or `by` the best "q" (the default) or "silhouette". A resample
    keeps the share `keep` (0.9) of the node "pairs" or of the "nodes", or multiplies the "weights"
    by log-normal `noise` (0.1), alike in all layers. `null_runs` networks, with each layer's nodes
    shuffled on their own, test whether the tree has groups at all; 0 skips that test.
    """
    parameters = tree_parameters(linkage, weighted) | cut_parameters(n_groups, by)
    parameters |= resampling_parameters(resample, keep, noise, parameters["weighted"])
    parameters[RUNS] = whole_number("runs", runs, 1, MOST_RUNS)
    parameters["null_runs"] = whole_number("null_runs", null_runs, 0, MOST_RUNS)
    parameters["seed"] = whole_number("seed", seed)
    if 0 < null_runs < LEAST_NULL_RUNS:
        raise InputError(
            f"null_runs must be at least {LEAST_NULL_RUNS} for a p-value of {stages.LEVEL}, "
            f"or 0 to skip the test; got {null_runs}."
        )
    return execute(plan(STABILITY.spec(parameters, network_arrays(net))), **run)


def plan(spec: Spec) -> Plan:
    planner = TreePlanner(spec, shares_network=True)
    check_cut(spec.parameters, planner.layers.n_layers)
    parts = [_resamples(planner.source)]
    if spec.parameters["null_runs"] and planner.layers.n_layers > 2:
        parts.append(_nulls(planner.source))
    return planner.plan(("silhouette", "q_max"), parts, lengths={"group_id": "observed_n_groups"})


def _resamples(shared: ReductionInput) -> PlanPart:
    n_layers, n_runs = shared.layers.n_layers, shared.parameters[RUNS]
    chunks, tasks = _run_tasks(shared, shared.layers, RUN, n_runs)
    held = "whether a resample's tree has this branch"
    each = {
        "n_groups": Variable((RUN,), "i8", "number of groups in a resample", "", chunks),
        "run_group": Variable((RUN, "layer"), "i4", "group of the layer in a resample", "", chunks),
        "held": Variable((RUN, "merge"), "i1", held, "", chunks, internal=True),
    }
    counting = [Task(seconds=0.002 + 2e-9 * n_runs * n_layers**2, memory=24 * n_layers**2)]
    counted_from = ("linkage", "group", "held", "run_group")
    return PlanPart(
        {RUN: np.arange(n_runs), "group_id": np.arange(n_layers)},
        OBSERVED | each | COUNTED,
        [
            Stage("groups", stages.observed_cut, tuple(OBSERVED), ("linkage", *SCORES)),
            Stage("resamples", stages.reduce_resamples, tuple(each), ("linkage",), tasks),
            Stage("support", stages.count_support, tuple(COUNTED), counted_from, counting),
        ],
    )


def _nulls(shared: ReductionInput) -> PlanPart:
    n_runs, name = shared.parameters["null_runs"], "null_silhouette"
    # Shuffled layers share fewer nodes and edges, which makes their pairs cost more.
    chunks, tasks = _run_tasks(shared, null_of(shared, 0)["layers"], "null_run", n_runs)
    meaning = "mean silhouette with each layer's nodes shuffled"
    return PlanPart(
        {"null_run": n_runs},
        {name: Variable(("null_run", "step"), "f8", meaning, chunks=chunks), **JUDGED},
        [
            Stage("nulls", stages.score_nulls, (name,), tasks=tasks),
            Stage("chance", stages.judge_silhouette, tuple(JUDGED), ("silhouette", name)),
        ],
    )


def _run_tasks(shared: ReductionInput, like: Layers, dim: str, n_runs: int) -> tuple[Any, Any]:
    """The chunks and the tasks for reducing `n_runs` networks that cost as much as `like`."""
    cost, n_edges = reduction_cost(like), len(shared.network.weight)
    seconds = cost.seconds + 0.002 + 1e-7 * n_edges + 2e-7 * like.n_layers**2
    memory = cost.aggregate.memory + 150 * n_edges + 64 * like.n_layers**2
    length = int(np.clip(SHORTEST_BATCH_SECONDS / seconds, 1, 25))
    tasks = [
        Task({dim: runs}, seconds=seconds * len(runs), memory=memory)
        for runs in spans(n_runs, length)
    ]
    return {dim: length}, tasks
