"""Structural reduction: merge similar layers while the multiplex stays distinct from their sum."""

from collections.abc import Mapping
from typing import Any, Unpack

import xarray as xr
from scipy.spatial.distance import squareform

from daskmux.analyses.reduction import LINKAGE, METHOD, PROBES, REDUCE, SEED, WEIGHTED
from daskmux.analyses.reduction.batches import Batches
from daskmux.analyses.reduction.given_distances import given_distances
from daskmux.analyses.reduction.inputs import (
    LINKAGES,
    MEMORY_REMEDY,
    entropy_parameters,
    network_arrays,
)
from daskmux.analyses.reduction.pipeline import ReductionInput
from daskmux.analyses.reduction.stages import PlanPart, TreePlanner
from daskmux.analyses.reduction.summary import summarize as summarize
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.variables import CUT_VARIABLES, ERROR_VARIABLES
from daskmux.errors import InputError, one_of
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy import uncertainty
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage
from daskmux.runtime.runner import RunOptions, execute


def reduce(
    net: Multiplex,
    *,
    linkage: str = LINKAGE.default,
    weighted: bool = WEIGHTED.default,
    distance: Any = None,
    method: str = METHOD.default,
    probes: int = PROBES.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Build the tree of layers, score each of its cuts by the quality q, and choose the best.

    `linkage` is one of SciPy's, or "recompute" to measure each merged layer's true distances.
    With `weighted=False`, every pair of joined nodes counts as 1 in its layer. `distance` replaces
    the Jensen-Shannon distances: a square matrix, a labelled DataFrame or DataArray, or an earlier
    result or its store. `method="estimate"` is for networks past exact reach: it averages `probes`
    random samples, drawn from `seed`, and adds standard errors.

    `print(dm.summarize(result))` tells what was found, and `net.aggregate(result.group)` is the
    reduced network.
    """
    parameters = entropy_parameters(weighted, method, probes, seed)
    parameters["linkage"] = one_of("linkage", linkage, LINKAGES)
    if linkage == "recompute" and (method == "estimate" or distance is not None):
        raise InputError(
            "The linkage recompute measures exact distances as it goes, so it takes neither given "
            "distances nor an estimate. Choose another linkage."
        )
    inputs = network_arrays(net)
    if distance is not None:
        inputs["distance"] = given_distances(distance, net)
    return execute(plan(REDUCE.spec(parameters, inputs)), **run)


def plan(spec: Spec) -> Plan:
    planner = TreePlanner(spec)
    scores = ("silhouette", "q_max", *CUT_VARIABLES)
    if planner.probing:
        return planner.plan(scores, [_errors_part(planner)])
    return planner.plan(scores, memory_remedy=MEMORY_REMEDY)


def _errors_part(planner: TreePlanner) -> PlanPart:
    names = ["entropy_error", "q_error", "q_gap_error"]
    if "pair_entropy" in planner.batches:
        names += ["distance_error", "tree_agreement"]
    reads = ("linkage", "q", *(one.name for one in planner.batches.values()))
    stage = Stage("errors", _errors, tuple(names), reads, [planner.matrix_task(planner.batches)])
    return PlanPart({}, {name: ERROR_VARIABLES[name] for name in names}, [stage])


def _errors(
    shared: ReductionInput, region: Region, inputs: Arrays, batches: Mapping[str, Batches]
) -> Mapping[str, Floats]:
    tree, alone = inputs["linkage"], batches["entropy"].terms(inputs)
    q = uncertainty.quality_samples(tree, alone, batches["merged_entropy"].terms(inputs))
    errors = {
        "entropy_error": uncertainty.standard_error(alone),
        "q_error": uncertainty.standard_error(q),
        "q_gap_error": uncertainty.standard_error(q - q[:, [trees.best_step(inputs["q"])]]),
    }
    if "pair_entropy" in batches:
        mixed = batches["pair_entropy"].terms(inputs)
        squares = uncertainty.divergence_samples(shared.layers, alone, mixed)
        errors["distance_error"] = squareform(uncertainty.distance_errors(squares))
        linkage = shared.parameters["linkage"]
        errors["tree_agreement"] = uncertainty.tree_agreement(tree, squares, linkage)
    return errors
