"""The pairs of layers whose distance differs between two groups of subjects."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import xarray as xr
from scipy.spatial.distance import squareform

from daskmux.analyses.calls import Call, Needed
from daskmux.analyses.cohorts import GROUP_TEST, PERMUTATIONS, SEED
from daskmux.analyses.cohorts.cohort import Cohort
from daskmux.analyses.cohorts.design import design_of
from daskmux.analyses.cohorts.group_test_summary import summarize as summarize
from daskmux.analyses.cohorts.group_test_summary import tables as tables
from daskmux.analyses.cohorts.statistics import PairedSamples, TwoSamples
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.reduction.variables import PAIR
from daskmux.analyses.results import ResultOrStore, parameters_of
from daskmux.errors import whole_number
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.streams import stream
from daskmux.network import label_array
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

CELLS_PER_TASK = 2**18
FEWEST_RUNS = 19
"""With fewer, no p-value could be as low as 0.05."""
RELATIVE_TIE = 1e-6
VARIABLES = {
    "p_value": Variable(PAIR, "f8", "two-sided p-value, corrected over all pairs of layers"),
    "difference": Variable(PAIR, "f8", "mean distance in the second group minus that in the first"),
    "t": Variable(PAIR, "f8", "difference over its standard error"),
    "mean_distance": Variable(("subject_group", *PAIR), "f8", "mean distance between two layers"),
    "group_size": Variable(("subject_group",), "i8", "number of subjects"),
}


@with_run_options
def group_test(
    cohort: ResultOrStore,
    groups: Any,
    *,
    column: str | None = None,
    paired_by: Any = None,
    between: Sequence[Any] | None = None,
    runs: int = PERMUTATIONS.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Find the pairs of layers whose distance differs between two groups of subjects.

    The subjects are permuted, and each pair's t is compared with the largest of every permutation.
    If the groups do not differ, the chance that any p-value is 0.05 or less is at most 5%.

    Parameters
    ----------
    cohort : xarray.Dataset, str or path
        A `batch` of `reduce` or `redundancy`, a selection from it, or its store.
    groups : mapping, sequence, DataFrame, str or path
        Each subject's group: by its label, as in a dict, Series or DataArray; in the cohort's
        order; or in a table or table file. A table has the subjects in its first column, or in
        one named like the batch's dimension.
    column : str, optional
        The table's column of groups, unless it is named "group" or is the only other one.
    paired_by : mapping, sequence or str, optional
        For a paired test, what two partners have in common, such as the person who was recorded
        twice. Give it like `groups`, or as the name of a column of that table.
    between : two names, optional
        The first and the second group. Subjects of other groups are left out. By default there
        must be two groups, which are taken in the order of their names.
    runs : int, default 9999
        The number of random permutations, at least 19.
    seed : int, default 0
        The seed of the permutations.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``p_value(layer, other_layer)``: two-sided, and corrected over all pairs of layers.
        - ``difference(layer, other_layer)``: the second group's mean distance minus the first's.
        - ``t(layer, other_layer)``: Welch's t, or the paired t.
        - ``mean_distance(subject_group, layer, other_layer)``, ``group_size(subject_group)``.
        - ``null_t(run)``: the largest absolute t of each permutation.

        On the diagonal the difference and t are 0, and the p-value is 1.

    Examples
    --------
    >>> import daskmux as dm
    >>> subjects = dm.planted_cohort(subjects=8, n=40, families=2, bands=2, effect=0.5)
    >>> cohort = dm.batch(dm.reduce, subjects, dim="subject")
    >>> tested = dm.group_test(cohort, subjects.diagnosis)
    >>> bool(tested.p_value.sel(layer="A1", other_layer="A2") < 0.05)
    True
    """
    subjects = Cohort("group_test", cohort)
    design = design_of(subjects, groups, column, paired_by, between)
    attrs = dict(subjects.attrs)
    if n_left_out := len(subjects.subjects) - len(design.first) - len(design.second):
        attrs["n_subjects_left_out"] = n_left_out
    parameters = {
        "between": design.names,
        "paired": paired_by is not None,
        "runs": whole_number("runs", runs, FEWEST_RUNS),
        "seed": whole_number("seed", seed),
        "weighted": subjects.parameters["weighted"],
        "reduction": attrs,
    }
    inputs = {
        "layer": subjects.layers,
        "first": subjects.distances[design.first],
        "second": subjects.distances[design.second],
    }
    return execute(plan(GROUP_TEST.spec(parameters, inputs)), **run)


def recipe_call(result: xr.Dataset) -> Call:
    parameters = parameters_of(result)
    keywords = {name: parameters[name] for name in ("between", "runs", "seed")}
    if parameters["paired"]:
        keywords["paired_by"] = Needed("paired_by", "what each subject shares with its partner")
    cohort = Needed("cohort", "the batch with a reduction for each subject")
    return Call(cohort, Needed("groups", "each subject's group"), **keywords)


def plan(spec: Spec) -> Plan:
    parameters, labels = spec.parameters, spec.inputs["layer"]
    n_subjects = len(spec.inputs["first"]) + len(spec.inputs["second"])
    n_pairs = spec.inputs["first"].shape[1]
    chunk = max(1, CELLS_PER_TASK // (n_subjects + n_pairs))
    run_seconds = 3e-8 * (n_subjects + n_pairs) + 4e-10 * n_subjects * n_pairs
    memory = (
        64 * min(chunk, parameters["runs"]) * (n_subjects + n_pairs) + 32 * n_subjects * n_pairs
    )
    permutations = [
        Task({RUN: runs}, args=(chunk,), seconds=len(runs) * run_seconds, memory=memory)
        for runs in spans(parameters["runs"], chunk)
    ]
    null_t = Variable((RUN,), "f8", "largest absolute t of a permutation", chunks={RUN: chunk})
    return Plan(
        spec,
        dims={
            "layer": labels,
            "other_layer": labels,
            "subject_group": label_array(parameters["between"]),
            RUN: parameters["runs"],
        },
        variables=VARIABLES | {"null_t": null_t},
        stages=[
            Stage("permute", _permute, ("null_t",), tasks=permutations),
            Stage("compare", _compare, tuple(VARIABLES), ("null_t",)),
        ],
        shared=spec,
        attrs=parameters["reduction"],
    )


def _samples(job: Spec) -> TwoSamples | PairedSamples:
    # Rounding keeps the last bits of equal distances from passing for a difference.
    first, second = (trees.rounded(job.inputs[name]) for name in ("first", "second"))
    return PairedSamples(first, second) if job.parameters["paired"] else TwoSamples(first, second)


def _permute(job: Spec, region: Region, inputs: Arrays, chunk: int) -> Mapping[str, Any]:
    samples, runs = _samples(job), region[RUN]
    # A chunk's draws always start at its first run, so that added runs continue the same series.
    block, skipped = divmod(runs.start, chunk)
    random = stream(job.parameters["seed"], "permutations", block)
    arrangements = samples.random_arrangements(random, skipped + len(runs))[skipped:]
    return {"null_t": np.abs(samples.t(arrangements)).max(axis=1)}


def _compare(job: Spec, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    samples, groups = _samples(job), [job.inputs["first"], job.inputs["second"]]
    t = samples.t(samples.observed)
    first, second = (squareform(distances.mean(axis=0)) for distances in groups)
    return {
        "p_value": _p_values(squareform(t), inputs["null_t"]),
        "difference": second - first,
        "t": squareform(t),
        "mean_distance": [first, second],
        "group_size": [len(distances) for distances in groups],
    }


def _p_values(t: Floats, null_t: Floats) -> Floats:
    """The share of arrangements, the observed one included, whose largest |t| reaches each |t|."""
    n_below = np.searchsorted(np.sort(null_t), np.abs(t) * (1 - RELATIVE_TIE))
    return np.asarray((1 + len(null_t) - n_below) / (1 + len(null_t)))
