"""Structural reduction: merge similar layers while the multiplex stays distinct from their sum."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

import xarray as xr

from daskmux.analyses.reduction import LINKAGE, METHOD, PROBES, REDUCE, SEED, WEIGHTED, stages
from daskmux.analyses.reduction.batches import Batches
from daskmux.analyses.reduction.entropy import ENTROPY_ERROR, LAYER_ENTROPY
from daskmux.analyses.reduction.given_distances import given_distances
from daskmux.analyses.reduction.inputs import (
    MEMORY_REMEDY,
    entropy_parameters,
    network_arrays,
    probing_of,
    reducible_layers,
)
from daskmux.analyses.reduction.summary import summarize as summarize
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.errors import InputError, one_of
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.layers import Layers
from daskmux.kernels.entropy.reduction import reduction_cost
from daskmux.network import Multiplex, label_array
from daskmux.runtime.plan import Plan, Spec, Variable
from daskmux.runtime.runner import RunOptions, execute

LINKAGES = (*trees.LINKAGES, "recompute")
PAIR = ("layer", "other_layer")
VARIABLES = {
    "entropy": LAYER_ENTROPY,
    "distance": Variable(PAIR, "f8", "distance between two layers"),
    "linkage": Variable(("merge", "linkage_column"), "f8", "the tree, as SciPy's linkage matrix"),
    "merged_entropy": Variable(("merge",), "f8", "entropy of the layer that a merge makes", "bit"),
    "q": Variable(("step",), "f8", "quality of the partition after this many merges"),
    "silhouette": Variable(("step",), "f8", "mean silhouette of that partition"),
    "q_max": Variable((), "f8", "largest quality of any step"),
    "group": Variable(("layer",), "i8", "group of the layer at the chosen cut"),
    "n_groups": Variable((), "i8", "number of groups at the chosen cut"),
    "reducibility": Variable((), "f8", "share of all merges that the chosen cut makes"),
}
ERROR_VARIABLES = {
    "entropy_error": ENTROPY_ERROR,
    "distance_error": Variable(PAIR, "f8", "standard error of the estimated distance"),
    "q_error": Variable(("step",), "f8", "standard error of the estimated quality"),
    "q_gap_error": Variable(("step",), "f8", "standard error of q_max - q"),
    "tree_agreement": Variable(("step",), "f8", "share of resampled probes that give this step"),
}


@dataclass(frozen=True)
class _Shared:
    layers: Layers
    given: Floats | None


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
    """Other analyses extend this plan. Their `shared` needs this one's `layers`."""
    usable = reducible_layers(Multiplex.from_arrays(spec.inputs), spec.parameters["weighted"])
    given, probing = spec.inputs.get("distance"), probing_of(spec.parameters)
    n_layers = usable.layers.n_layers
    cost = reduction_cost(usable.layers, probing.probes if probing else None)

    def batches(name: str, count: int, seconds: float, longest: float) -> Batches:
        return Batches(name, count, seconds, longest, cost.aggregate.memory, probing)

    n_pairs = n_layers * (n_layers - 1) // 2
    work = stages.Work(
        batches("layer_terms", n_layers, cost.layers, cost.longest_layer),
        batches("pair_terms", n_pairs, cost.pairs, cost.longest_pair) if given is None else None,
        batches("merge_terms", n_layers - 1, cost.merges, cost.aggregate.seconds),
        spec.parameters["linkage"],
    )
    attrs: dict[str, Any] = dict(usable.attrs)
    attrs |= {"probes": probing.probes} if probing else {}
    attrs |= {} if given is None else {"distances": "given"}
    return Plan(
        spec,
        dims=tree_dims(usable.labels) | {k: n for one in work.batches for k, n in one.dims.items()},
        variables=_shown_variables(work) | {one.name: one.variable for one in work.batches},
        stages=stages.reduction_stages(work),
        shared=_Shared(usable.layers, given),
        attrs=attrs,
        memory_remedy=MEMORY_REMEDY if probing is None else Plan.memory_remedy,
    )


def tree_dims(labels: Any) -> dict[str, Any]:
    """The dimensions of a reduction of these layers."""
    n_layers = len(labels)
    return {
        "layer": labels,
        "other_layer": labels,
        "step": label_array(range(n_layers)),
        "merge": n_layers - 1,
        "linkage_column": 4,
    }


def _shown_variables(work: stages.Work) -> dict[str, Variable]:
    errors: Mapping[str, Variable] = {name: ERROR_VARIABLES[name] for name in work.errors}
    return {**VARIABLES, **errors}
