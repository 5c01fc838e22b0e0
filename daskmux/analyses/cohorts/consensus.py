"""The tree of layers that a cohort shares, and how firmly its subjects fix it."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import xarray as xr
from scipy.spatial.distance import squareform
from scipy.special import stdtrit

from daskmux.analyses.calls import Call, Needed
from daskmux.analyses.cohorts import CONSENSUS, RESAMPLES, SEED
from daskmux.analyses.cohorts.cohort import Cohort
from daskmux.analyses.cohorts.consensus_summary import summarize as summarize
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.reduction.cut_rules import check_cut, cut_keywords, cut_parameters
from daskmux.analyses.reduction.pipeline import Reduction, build_tree
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.variables import (
    COHORT_VARIABLES,
    VARIABLES,
    cut_variables,
    tree_dims,
)
from daskmux.analyses.results import ResultOrStore, parameters_of
from daskmux.errors import InputError, whole_number
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.streams import stream
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

SECONDS_PER_TASK = 0.3
_INHERITED = ("weighted", "linkage", "ordered")


@with_run_options
def consensus(
    cohort: ResultOrStore,
    *,
    n_groups: int | None = None,
    by: str | None = None,
    runs: int = RESAMPLES.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Average the subjects' distances between layers, and build the tree of that mean.

    No entropy is computed again. The result is a reduction like any other, to cut, draw or export.

    Parameters
    ----------
    cohort : xarray.Dataset, str or path
        A `batch` of `reduce` or `redundancy`, a selection of its subjects, or its store. All
        subjects have the same layers. The tree is built with the batch's linkage.
    n_groups : int, optional
        Cut into this many groups.
    by : {"silhouette", "q"}, optional
        Cut where this score is largest. The default is the silhouette, or q for two layers. A
        batch of `redundancy` is cut at its threshold.
    runs : int, default 1000
        How often the subjects are drawn with replacement, for the support of the branches.
    seed : int, default 0
        The seed of those draws.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``distance(layer, other_layer)``, ``entropy(layer)``: the means over the subjects.
        - ``linkage``, ``silhouette(step)``: the tree of the mean distances, and its scores.
        - ``branch_support(merge)``: the share of resampled cohorts whose tree has this branch.
        - ``q(step)``, ``q_max``: the mean of each subject's own q after so many merges of its own
          tree. ``q_low(step)`` and ``q_high(step)`` are the 95% interval of that mean.
        - ``subject_agreement(step)``: the share of subjects whose own tree has the same groups.
        - ``group(layer)``, ``n_groups``, ``reducibility``, and if the batch is ordered
          ``change_point(layer)``: the cut.

        A batch of `redundancy` gives no entropy and no q.

    Examples
    --------
    >>> import daskmux as dm
    >>> subjects = dm.planted_cohort(subjects=4, n=30, families=2, bands=3)
    >>> dm.consensus(dm.batch(dm.reduce, subjects, dim="subject"), runs=100).group.values
    array([0, 0, 0, 1, 1, 1])
    """
    subjects = Cohort("consensus", cohort)
    parameters = {name: one for name, one in subjects.parameters.items() if name in _INHERITED}
    if parameters["linkage"] == "recompute":
        raise InputError(
            "The linkage recompute measures merged layers, and mean distances have none. Run the "
            "batch with another linkage."
        )
    parameters["reduction"] = subjects.attrs | {"n_subjects": len(subjects.subjects)}
    parameters |= _cut_rule(subjects, n_groups, by)
    parameters |= {"runs": whole_number("runs", runs, 1), "seed": whole_number("seed", seed)}
    inputs = {"layer": subjects.layers, "distances": subjects.distances, "trees": subjects.trees()}
    if "q" in subjects.batch:
        inputs["entropy"] = subjects.by_layer("entropy")
        inputs["q"] = subjects.values("q")[:, : len(subjects.layers)]
    return execute(plan(CONSENSUS.spec(parameters, inputs)), **run)


def _cut_rule(cohort: Cohort, n_groups: object, by: object) -> dict[str, Any]:
    own = cohort.parameters
    if n_groups is None and by is None:
        if own.get("by") == "threshold":
            return {"by": "threshold", "threshold": own["threshold"]}
        by = "silhouette" if len(cohort.layers) > 2 else "q"
    rule = cut_parameters(n_groups, by)
    check_cut(rule, len(cohort.layers))
    if rule["by"] == "q" and "q" not in cohort.batch:
        raise InputError(f"This batch of {cohort.batch.attrs['of']} has no q to cut by.")
    return rule


def recipe_call(result: xr.Dataset) -> Call:
    parameters = parameters_of(result)
    cut = {} if parameters["by"] == "threshold" else cut_keywords(parameters)
    cohort = Needed("cohort", "the batch with a reduction for each subject")
    return Call(cohort, **cut, runs=parameters["runs"], seed=parameters["seed"])


def plan(spec: Spec) -> Plan:
    parameters, labels = spec.parameters, spec.inputs["layer"]
    n_subjects, n_pairs = spec.inputs["distances"].shape
    scores = ["distance", "silhouette", "subject_agreement", *cut_variables(parameters)]
    if "q" in spec.inputs:
        scores += ["entropy", "q", "q_low", "q_high", "q_max"]
    known = VARIABLES | COHORT_VARIABLES
    variables = {name: known[name] for name in ("linkage", *scores, "branch_support")}

    run_seconds = 2e-4 + 2e-5 * len(labels) + (3e-8 + 1e-9 * n_subjects) * n_pairs
    chunk = max(1, int(SECONDS_PER_TASK / run_seconds))
    variables["held"] = Variable(
        (RUN, "merge"),
        "i1",
        "1 if the resample has this branch",
        chunks={RUN: chunk},
        internal=True,
    )
    resamples = [
        Task({RUN: runs}, seconds=len(runs) * run_seconds)
        for runs in spans(parameters["runs"], chunk)
    ]
    scoring = Task(args=(tuple(scores),), seconds=0.01 + 3e-7 * n_subjects * n_pairs)
    return Plan(
        spec,
        dims=tree_dims(labels, variables) | {RUN: parameters["runs"]},
        variables=variables,
        stages=[
            Stage("tree", _mean_tree, ("linkage",), decisive=True),
            Stage("cut", _score_tree, tuple(scores), ("linkage",), [scoring]),
            Stage("resample", _resample_subjects, ("held",), ("linkage",), resamples),
            Stage("support", _count_support, ("branch_support",), ("held",)),
        ],
        shared=spec,
        attrs=parameters["reduction"],
    )


def _mean_tree(job: Spec, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    return {"linkage": build_tree(job.parameters, job.inputs["distances"].mean(axis=0))}


def _score_tree(
    job: Spec, region: Region, inputs: Arrays, names: Sequence[str]
) -> Mapping[str, Any]:
    subjects, tree = job.inputs, inputs["linkage"]
    values = Reduction(
        job.parameters,
        linkage=tree,
        distance=squareform(subjects["distances"].mean(axis=0)),
        subject_agreement=_agreement(tree, subjects["trees"]),
    )
    if "q" in subjects:
        q, n_subjects = subjects["q"].mean(axis=0), len(subjects["q"])
        standard_error = subjects["q"].std(axis=0, ddof=1) / np.sqrt(n_subjects)
        margin = stdtrit(n_subjects - 1, 0.975) * standard_error
        values.update(q=q, q_low=q - margin, q_high=q + margin)
        values["entropy"] = subjects["entropy"].mean(axis=0)
    return values.pick(names)


def _agreement(tree: Floats, own_trees: Floats) -> list[float]:
    shares = []
    for step in range(len(tree) + 1):
        group = trees.groups_at(tree, step)
        same = sum(np.array_equal(trees.groups_at(own, step), group) for own in own_trees)
        shares.append(same / len(own_trees))
    return shares


def _resample_subjects(job: Spec, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    distances, observed = job.inputs["distances"], _branch_sets(inputs["linkage"])
    n_subjects, held = len(distances), []
    for run in region[RUN]:
        drawn = stream(job.parameters["seed"], "subjects", run).integers(
            n_subjects, size=n_subjects
        )
        mean = np.bincount(drawn, minlength=n_subjects) @ distances / n_subjects
        found = set(_branch_sets(build_tree(job.parameters, mean)))
        held.append([branch in found for branch in observed])
    return {"held": held}


def _branch_sets(tree: Floats) -> list[frozenset[int]]:
    return [frozenset(branch.tolist()) for branch in trees.branches(tree)]


def _count_support(job: Spec, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    return {"branch_support": inputs["held"].mean(axis=0)}
