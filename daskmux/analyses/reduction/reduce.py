"""Structural reduction: merge similar layers while the multiplex stays distinct from their sum."""

from collections.abc import Mapping
from functools import partial
from typing import Any, Unpack

import xarray as xr
from scipy.spatial.distance import squareform

from daskmux.analyses.calls import NETWORK, Call, Needed
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers.measures import checked_measure
from daskmux.analyses.reduction import LINKAGE, METHOD, ORDERED, PROBES, REDUCE, SEED, WEIGHTED
from daskmux.analyses.reduction.batches import Batches
from daskmux.analyses.reduction.given_distances import given_distances, is_measure
from daskmux.analyses.reduction.inputs import (
    LINKAGES,
    MEMORY_REMEDY,
    check_linkage_takes_distances,
    entropy_parameters,
    network_arrays,
    order_parameters,
)
from daskmux.analyses.reduction.pipeline import ReductionInput, build_tree
from daskmux.analyses.reduction.stages import PlanPart, TreePlanner
from daskmux.analyses.reduction.summary import summarize as summarize
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.variables import ERROR_VARIABLES, cut_variables
from daskmux.analyses.results import parameters_of
from daskmux.errors import one_of
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy import uncertainty
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage
from daskmux.runtime.runner import RunOptions, execute


@with_run_options
def reduce(
    net: Multiplex,
    *,
    linkage: str = LINKAGE.default,
    weighted: bool = WEIGHTED.default,
    distance: Any = None,
    ordered: bool = ORDERED.default,
    method: str = METHOD.default,
    probes: int = PROBES.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Build the tree of layers, cut it where the quality q is largest, and find redundant layers.

    `group` is the structural reduction of De Domenico et al. (2015), whose layers are most distinct
    from their sum. `redundant_group` joins the layers that repeat each other, as `redundancy` does.
    ``net.aggregate(result.group)`` is the reduced network or, with ``weighted=False``,
    ``net.binarize().aggregate(result.group)``.

    Parameters
    ----------
    net : Multiplex
        The network. Direction, self loops and edges between layers are left aside.
    linkage : str, default "ward"
        One of SciPy's, or "recompute" to measure the distances of each merged layer anew.
    weighted : bool, default True
        If False, every pair of joined nodes counts as 1 in its layer.
    distance : str, matrix, result or store, optional
        Replaces the Jensen-Shannon distances: a measure of `similarity`, a square matrix, a
        labelled DataFrame, DataArray or CSV file, or an earlier result or its store.
    ordered : bool, default False
        If True, only neighbouring layers merge, as suits layers in time.
    method : {"exact", "estimate"}, default "exact"
        An estimate is for networks past exact reach.
    probes : int, default 32
        The number of random samples that an estimate averages.
    seed : int, default 0
        The seed of those samples.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``entropy(layer)``, ``merged_entropy(merge)``: of each layer and each merged one, in bits.
        - ``distance(layer, other_layer)``, and ``linkage``, the tree as SciPy's linkage matrix.
        - ``q(step)``, ``q_max``, ``silhouette(step)``, ``information_kept(step)``: what the
          partition after each number of merges is worth.
        - ``group(layer)``, ``n_groups``, ``reducibility``: the cut with the largest q.
        - ``redundant_group(layer)``: the groups of layers that repeat each other.
        - ``change_point(layer)``: if ordered, 1 where a new group begins.
        - ``entropy_error``, ``distance_error``, ``q_error``, ``q_gap_error``, ``tree_agreement``:
          the uncertainty of an estimate.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.reduce(dm.planted_multiplex(groups=3, copies=2))
    >>> result.redundant_group.values
    array([0, 0, 1, 1, 2, 2])
    """
    parameters = entropy_parameters(weighted, method, probes, seed) | order_parameters(ordered)
    parameters["linkage"] = one_of("linkage", linkage, LINKAGES)
    if method == "estimate" or distance is not None:
        check_linkage_takes_distances(linkage)
    inputs = network_arrays(net)
    if is_measure(distance):
        parameters["distance"] = checked_measure("distance", distance, net)
    elif distance is not None:
        inputs["distance"] = given_distances(distance, net)
    return execute(plan(REDUCE.spec(parameters, inputs, net.history)), **run)


def recipe_call(result: xr.Dataset) -> Call:
    keywords = parameters_of(result)
    if result.attrs.get("distances") == "given":
        keywords["distance"] = Needed("distance", "the distances, which are `result.distance`")
    return Call(NETWORK, **keywords)


def plan(spec: Spec) -> Plan:
    planner = TreePlanner(spec)
    scores = ("silhouette", "information_kept", "q_max", *cut_variables(spec.parameters))
    if planner.probing:
        return planner.plan(scores, [planner.redundancy_part(), _errors_part(planner)])
    return planner.plan(scores, [planner.redundancy_part()], memory_remedy=MEMORY_REMEDY)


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
        build = partial(build_tree, shared.parameters)
        errors["tree_agreement"] = uncertainty.tree_agreement(tree, squares, build)
    return errors
