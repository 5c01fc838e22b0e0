"""How far a reduction can be trusted: its groups under resampling, and its tree against chance."""

from typing import Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.calls import NETWORK, Call
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers import THRESHOLD
from daskmux.analyses.layers.measures import checked_measure
from daskmux.analyses.reduction import LINKAGE, WEIGHTED
from daskmux.analyses.reduction.cut_rules import (
    SCORES,
    check_cut,
    cut_keywords,
    cut_parameters,
    redundancy_parameters,
)
from daskmux.analyses.reduction.inputs import (
    check_linkage_takes_distances,
    network_arrays,
    tree_parameters,
)
from daskmux.analyses.reduction.pipeline import ReductionInput
from daskmux.analyses.reduction.stages import PlanPart, TreePlanner
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.variables import PAIR, VARIABLES
from daskmux.analyses.results import parameters_of
from daskmux.analyses.stability import NULL_RUNS, RESAMPLE, RESAMPLES, SEED, STABILITY, stages
from daskmux.analyses.stability.chance import LEVEL, chance_part
from daskmux.analyses.stability.samples import null_of, resample_of, resampling_parameters
from daskmux.analyses.stability.summary import summarize as summarize
from daskmux.analyses.stability.tasks import Runs
from daskmux.errors import InputError, one_of, whole_number
from daskmux.network import Multiplex
from daskmux.runtime.plan import RUN, RUNS, Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

MOST_RUNS = 100_000
RUNS_PER_CHUNK = 50
LEAST_NULL_RUNS = round(1 / LEVEL) - 1

OBSERVED = {"group": VARIABLES["group"], "observed_n_groups": VARIABLES["n_groups"]}
COUNTED = {
    "support": Variable(("group_id",), "f8", "share of resamples with this group as a branch"),
    "branch_support": Variable(("merge",), "f8", "share of resamples with this branch"),
    "together": Variable(PAIR, "f8", "share of resamples with both layers in one group"),
}


@with_run_options
def stability(
    net: Multiplex,
    *,
    runs: int = RESAMPLES.default,
    n_groups: int | None = None,
    by: str | None = None,
    threshold: float | None = None,
    distance: str | None = None,
    resample: str = RESAMPLE.default,
    keep: float | None = None,
    noise: float | None = None,
    null_runs: int = NULL_RUNS.default,
    linkage: str | None = None,
    weighted: bool = WEIGHTED.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Count how often the groups of layers survive resampling, and test them against chance.

    Parameters
    ----------
    net : Multiplex
        The network. Direction, self loops and edges between layers are left aside.
    runs : int, default 100
        The number of resamples. More of them extend a store.
    n_groups : int, optional
        Cut every tree into this many groups.
    by : {"q", "silhouette", "redundancy"}, optional
        Or cut every tree at its best q, the default, or at its best silhouette. "redundancy" takes
        the tree and the cut of `redundancy`.
    threshold : float, optional
        For ``by="redundancy"``. The default is 0.5.
    distance : str, optional
        A measure of `similarity`, to replace the Jensen-Shannon distance.
    resample : {"pairs", "nodes", "weights"}, default "pairs"
        Drop pairs of nodes, drop nodes, or put noise on the weights, alike in all layers.
    keep : float, optional
        The chance that a pair or a node stays. The default is 0.9.
    noise : float, optional
        The standard deviation of the logarithm of a weight's factor. The default is 0.1.
    null_runs : int, default 19
        The number of networks from each of two null models: at least 19, or 0 for no test.
    linkage : str, optional
        As in `reduce`. The default is "ward".
    weighted : bool, default True
        If False, every pair of joined nodes counts as 1 in its layer.
    seed : int, default 0
        The seed of the resamples and of the null models.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``group(layer)``, ``observed_n_groups``: the cut of the network itself, whose tree and
          scores are there as in `reduce`.
        - ``support(group_id)``, ``branch_support(merge)``: the share of resamples whose tree has
          this group, or this branch.
        - ``together(layer, other_layer)``: the share whose cut joins the two layers.
        - ``n_groups(run)``, ``run_group(run, layer)``: each resample's cut.
        - ``nearest_share``, ``null_nearest_share(null, null_run)``, ``chance_p(null)``,
          ``beats_chance``: the test, which passes if both p-values are at most 0.05.
        - ``null_silhouette(null_run, step)``, ``silhouette_p``: the silhouettes with each layer's
          nodes permuted, and the rank of the best observed one among them.

    Examples
    --------
    >>> import daskmux as dm
    >>> tested = dm.stability(dm.planted_multiplex(60), by="redundancy", runs=10)
    >>> tested.support.values, bool(tested.beats_chance)
    (array([1., 1., 1.]), True)
    """
    inputs = network_arrays(net)
    parameters = tree_parameters(LINKAGE.default if linkage is None else linkage, weighted)
    if by is not None and one_of("by", by, (*SCORES, "redundancy")) == "redundancy":
        if (n_groups, distance, linkage) != (None, None, None):
            raise InputError(
                'by="redundancy" has its own distance, linkage and cut. For others, give '
                'distance="redundancy" (--distance redundancy) instead.'
            )
        parameters |= redundancy_parameters(THRESHOLD.default if threshold is None else threshold)
    elif threshold is not None:
        raise InputError('threshold needs by="redundancy" (--by redundancy).')
    else:
        parameters |= cut_parameters(n_groups, by)
    if distance is not None:
        parameters["distance"] = checked_measure("distance", distance, net)
        check_linkage_takes_distances(parameters["linkage"])
    parameters |= resampling_parameters(resample, keep, noise, parameters["weighted"])
    parameters[RUNS] = whole_number("runs", runs, 1, MOST_RUNS)
    parameters["null_runs"] = whole_number("null_runs", null_runs, 0, MOST_RUNS)
    parameters["seed"] = whole_number("seed", seed)
    if 0 < null_runs < LEAST_NULL_RUNS:
        raise InputError(
            f"null_runs must be at least {LEAST_NULL_RUNS} for a p-value of {LEVEL}, "
            f"or 0 to skip the test; got {null_runs}."
        )
    return execute(plan(STABILITY.spec(parameters, inputs, net.history)), **run)


def recipe_call(result: xr.Dataset) -> Call:
    parameters = parameters_of(result)
    implied = ["by", "at", *(["distance", "linkage"] if parameters["by"] == "threshold" else [])]
    keywords = {name: value for name, value in parameters.items() if name not in implied}
    return Call(NETWORK, **keywords | cut_keywords(parameters))


def plan(spec: Spec) -> Plan:
    planner, null_runs = TreePlanner(spec, shares_network=True), spec.parameters["null_runs"]
    check_cut(spec.parameters, planner.layers.n_layers)
    parts = [planner.redundancy_part(), _resamples(planner.source)]
    if null_runs and planner.layers.n_layers > 2:
        parts += [chance_part(planner.layers, null_runs), _null_silhouettes(planner.source)]
    scores = ("silhouette", "information_kept", "q_max")
    return planner.plan(scores, parts, lengths={"group_id": "observed_n_groups"})


def _resamples(shared: ReductionInput) -> PlanPart:
    """A run stores its cut and its tree in one object, and a later stage gathers them."""
    n_layers, n_runs = shared.layers.n_layers, shared.parameters[RUNS]
    tree = Variable(
        (RUN, "layer", "cut_and_merge"), "i4", "a resample's cut and tree", internal=True
    )
    runs = Runs("resamples", RUN, resample_of, stages.cut_and_tree)
    reducing = runs.part(shared, shared.layers, n_runs, tree)

    chunks, held = {RUN: RUNS_PER_CHUNK}, "whether a resample's tree has this branch"
    each = {
        "n_groups": Variable((RUN,), "i8", "number of groups in a resample", "", chunks),
        "run_group": Variable((RUN, "layer"), "i4", "group of the layer in a resample", "", chunks),
        "held": Variable((RUN, "merge"), "i1", held, "", chunks, internal=True),
    }
    comparing = [
        Task({RUN: at}, {RUN: at}, seconds=0.002 + 1e-6 * len(at) * n_layers)
        for at in spans(n_runs, RUNS_PER_CHUNK)
    ]
    counting = [Task(seconds=0.002 + 3e-10 * n_runs * n_layers**2, memory=24 * n_layers**2)]
    counted_from = ("linkage", "group", "held", "run_group")
    return PlanPart(
        {
            RUN: np.arange(n_runs),
            "group_id": np.arange(n_layers),
            "cut_and_merge": 3,
            **reducing.dims,
        },
        {**OBSERVED, **reducing.variables, **each, **COUNTED},
        [
            Stage("groups", stages.observed_cut, tuple(OBSERVED), ("linkage", *SCORES)),
            *reducing.stages,
            Stage("branches", stages.compare_trees, tuple(each), ("linkage", runs.name), comparing),
            Stage("support", stages.count_support, tuple(COUNTED), counted_from, counting),
        ],
    )


def _null_silhouettes(shared: ReductionInput) -> PlanPart:
    n_runs, name = shared.parameters["null_runs"], "null_silhouette"
    meaning = "mean silhouette with each layer's nodes shuffled"
    runs = Runs(name, "null_run", null_of, stages.silhouettes)
    # Shuffled layers share fewer nodes and edges, which makes their pairs cost more.
    like = null_of(shared, 0)["layers"]
    reducing = runs.part(shared, like, n_runs, Variable(("null_run", "step"), "f8", meaning))
    rank = Variable((), "f8", "p-value of the best silhouette among those")
    return PlanPart(
        {"null_run": n_runs, **reducing.dims},
        {**reducing.variables, "silhouette_p": rank},
        [
            *reducing.stages,
            Stage("silhouette", stages.rank_silhouette, ("silhouette_p",), ("silhouette", name)),
        ],
    )
