"""The groups of layers that repeat each other."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers import REDUNDANCY, THRESHOLD
from daskmux.analyses.layers.measures import measure_cost
from daskmux.analyses.reduction import ORDERED, WEIGHTED, groups, wording
from daskmux.analyses.reduction.cut_rules import redundancy_parameters
from daskmux.analyses.reduction.inputs import (
    check_comparable,
    network_arrays,
    order_parameters,
    usable_layers,
)
from daskmux.analyses.reduction.pipeline import Reduction, ReductionInput
from daskmux.analyses.reduction.segments import SAMPLED_LAYERS, spread_over
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.variables import VARIABLES, cut_variables, tree_dims
from daskmux.analyses.reduction.wording import counted
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary
from daskmux.errors import true_or_false
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

BY_GROUP = {
    "shared": Variable(("group_id",), "f8", "mean of what two layers of the group share"),
    "representative": Variable(
        ("group_id",), "i8", "position of the layer that shares most with the rest of the group"
    ),
}
SEGMENT_MEMBERS = 4 * SAMPLED_LAYERS
"""So many layers of a longer segment give its `shared` and its `representative`."""


@with_run_options
def redundancy(
    net: Multiplex,
    *,
    threshold: float = THRESHOLD.default,
    ordered: bool = ORDERED.default,
    weighted: bool = WEIGHTED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Find the groups of layers that join the same pairs of nodes with like weights, up to scale.

    What two layers share runs from 0, if their degrees explain all their likeness, to 1.
    ``net.aggregate(result.group)`` merges the redundant layers.

    Parameters
    ----------
    net : Multiplex
        The network. Direction, self loops and edges between layers are left aside.
    threshold : float, default 0.5
        Two groups merge if their layers share at least this much, on average.
    ordered : bool, default False
        If True, only neighbouring layers merge, as suits layers in time.
    weighted : bool, default True
        If False, every pair of joined nodes counts as 1 in its layer.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``group(layer)``, ``n_groups``, ``reducibility``: a layer that repeats no other is a group
          of its own.
        - ``shared(group_id)``: the mean of what two layers of the group share; NaN for one layer.
        - ``representative(group_id)``: the position in `layer` of the member that shares most.
        - ``linkage``: the tree, by average linkage.
        - ``distance(layer, other_layer)``, which is 1 minus what two layers share, and
          ``silhouette(step)``. If ordered, ``neighbour_distance(layer)`` and
          ``change_point(layer)`` instead.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.redundancy(dm.planted_multiplex(groups=2, copies=3, noise=0.1))
    >>> result.group.values, result.shared.values.round(1)
    (array([0, 0, 0, 1, 1, 1]), array([0.8, 0.8]))
    """
    parameters = redundancy_parameters(threshold) | order_parameters(ordered)
    parameters["weighted"] = true_or_false("weighted", weighted)
    return execute(plan(REDUNDANCY.spec(parameters, network_arrays(net), net.history)), **run)


def plan(spec: Spec) -> Plan:
    net = Multiplex.from_arrays(spec.inputs)
    usable = usable_layers(net, spec.parameters["weighted"])
    n_layers, n_edges = usable.layers.n_layers, len(usable.layers.weight)
    check_comparable(n_layers, net)
    names = ["linkage", *cut_variables(spec.parameters)]
    if spec.parameters.get("ordered"):
        names, cost = [*names, "neighbour_distance"], measure_cost(n_edges, 4 * SAMPLED_LAYERS)
        cost["seconds"] += 1e-4 * n_layers
    else:
        names, cost = [*names, "distance", "silhouette"], measure_cost(n_edges, n_layers)
    variables = {name: VARIABLES[name] for name in names} | BY_GROUP
    return Plan(
        spec,
        dims=tree_dims(usable.labels, variables) | {"group_id": np.arange(n_layers)},
        variables=variables,
        stages=[Stage("groups", _find_groups, tuple(variables), (), [Task(args=(names,), **cost)])],
        shared=ReductionInput(usable.layers, spec.parameters),
        attrs={**usable.attrs, "distances": "redundancy"},
        lengths={"group_id": "n_groups"},
    )


def _find_groups(
    source: ReductionInput, region: Region, inputs: Arrays, names: Sequence[str]
) -> Mapping[str, Any]:
    values, n_layers = Reduction.of(source), source.layers.n_layers
    shared, representative = np.full(n_layers, np.nan), np.full(n_layers, -1)
    for number, members in enumerate(groups.members_of(values["group"])):
        representative[number] = members[0]
        if len(members) == 1:
            continue
        if source.parameters.get("ordered"):
            members = spread_over(range(members[0], members[-1] + 1), SEGMENT_MEMBERS)
            within = values["residuals"].shared(members)
        else:
            within = 1 - values["distance"][np.ix_(members, members)]
        with_others = (within.sum(axis=1) - 1) / (len(members) - 1)
        shared[number] = with_others.mean()
        representative[number] = members[with_others.round(9).argmax()]
    return values.pick(names) | {"shared": shared, "representative": representative}


def summarize(result: xr.Dataset) -> Summary:
    check_tree(result)
    labels, threshold = result["layer"].values.tolist(), parameters_of(result)["threshold"]
    shared, representative = result["shared"].values, result["representative"].values
    merged = groups.merged_only(groups.group_facts(result, result["group"].values))
    for group in merged:
        group["shared"] = float(shared[group["group"]])
        group["representative"] = labels[representative[group["group"]]]
    n_groups, heights = int(result["n_groups"]), result["linkage"].values[:, 2]
    facts: dict[str, Any] = {
        "n_layers": len(labels),
        "n_groups": n_groups,
        "threshold": threshold,
        "redundant_groups": merged,
        "next_merge_shares": 1 - heights[len(labels) - n_groups] if n_groups > 1 else None,
        "empty_layers": wording.empty_layers(result),
        **groups.change_points(result),
    }
    headline, findings = f"None of the {len(labels):,} layers is redundant", []
    if merged:
        headline = (
            f"{len(labels):,} → {counted(n_groups, 'layer')}: "
            f"{sum(len(group['layers']) for group in merged):,} are redundant, in "
            f"{counted(len(merged), 'group')}"
        )
        findings.append(f"To merge them: {wording.reduced_network(result)}")
    if n_groups > 1:
        findings.append(
            f"The closest two that stay apart share {facts['next_merge_shares']:.3f}, against the "
            f"threshold of {threshold:g}."
        )
    return Summary(
        headline=headline,
        findings=[*findings, *groups.change_findings(facts), *wording.left_aside(result)],
        tables=groups.group_tables("Redundant layers", merged, "shared", "representative"),
        values=facts,
        method=_method(result),
        terms={
            "redundant": wording.TERMS["redundant"],
            "shared": "What two layers have in common: 0 if degrees explain it all, 1 for copies.",
            "representative": "The layer that shares most with the rest of its group.",
        },
    )


def _method(result: xr.Dataset) -> str:
    parameters = parameters_of(result)
    sentences = [wording.REDUNDANCY_METHOD, wording.tree_method(result)]
    if not parameters["weighted"]:
        sentences.insert(0, "Every pair of joined nodes had the weight 1.")
    if parameters.get("ordered"):
        sentences.append(f"{SAMPLED_LAYERS} evenly spaced layers stood for a longer segment.")
    return " ".join(sentences)
