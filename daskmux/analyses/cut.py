"""Cut a finished reduction elsewhere, with no entropy computed again."""

import os
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.cut_rules import check_cut, chosen_step, cut_parameters
from daskmux.analyses.earlier import ResultOrStore, kind_of
from daskmux.analyses.reduce import ERROR_VARIABLES, VARIABLES, tree_dims
from daskmux.analyses.reduce import summarize as summarize
from daskmux.analyses.reduce_stages import CUT, cut_values
from daskmux.errors import InputError
from daskmux.network import label_array
from daskmux.runtime.layout import read_spec
from daskmux.runtime.location import Location, naming_store
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task
from daskmux.runtime.results import open_finished, parameters_of
from daskmux.runtime.runner import RunOptions, execute
from daskmux.tree_check import check_tree

_COPIED = tuple(name for name in VARIABLES if name not in (*CUT, "q_max"))
_PARAMETERS = ("weighted", "linkage")
_ATTRS = ("n_nodes", "empty_layers", "direction", "probes", "distances")


def cut(
    result: ResultOrStore,
    *,
    n_groups: int | None = None,
    distance: float | None = None,
    by: str | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Cut the tree into `n_groups`, at the height `distance`, or `by` the best "silhouette" or "q".

    `result` comes from `reduce`, `cut` or `stability`, or is the store of one. The new result has
    a reduction's variables, with `group`, `n_groups` and `reducibility` at the new cut. Given a
    store, the new one also keeps its network.
    """
    if n_groups is None and distance is None and by is None:
        raise InputError(
            'Say where to cut: n_groups=, distance= or by="silhouette" '
            "(--n-groups, --distance or --by silhouette)."
        )
    rule = cut_parameters(n_groups, by, distance)
    network: Arrays = {}
    if isinstance(result, str | os.PathLike):
        with naming_store(location := Location(result)):
            result, network = open_finished(location), read_spec(location).inputs
    inputs = {**network, **_tree_arrays(result)}
    check_cut(rule, len(inputs["layer"]))
    earlier = parameters_of(result)
    facts = {name: np.array(result.attrs[name]).tolist() for name in _ATTRS if name in result.attrs}
    parameters = {**{name: earlier[name] for name in _PARAMETERS}, **rule, "reduction": facts}
    return execute(plan(Spec("cut", parameters, inputs)), **run)


def plan(spec: Spec) -> Plan:
    variables = VARIABLES | {name: v for name, v in ERROR_VARIABLES.items() if name in spec.inputs}
    return Plan(
        spec,
        dims=tree_dims(spec.inputs["layer"]),
        variables=variables,
        stages=[Stage("cut", _cut, tuple(variables), tasks=[Task(args=(spec.parameters,))])],
        shared={name: spec.inputs[name] for name in variables if name in spec.inputs},
        attrs=spec.parameters["reduction"],
    )


def _tree_arrays(result: Any) -> Arrays:
    if not isinstance(result, xr.Dataset) or any(name not in result for name in _COPIED):
        raise InputError(
            f"cut takes a whole result of reduce, cut or stability; got {kind_of(result)}."
        )
    check_tree(result)
    names = [*_COPIED, *(name for name in ERROR_VARIABLES if name in result)]
    labels = result["layer"].values
    return {"layer": label_array(labels.tolist()), **{name: result[name].values for name in names}}


def _cut(
    shared: Arrays, region: Region, inputs: Arrays, rule: Mapping[str, Any]
) -> Mapping[str, Any]:
    tree = shared["linkage"]
    step = chosen_step(rule, tree, shared)
    return {**shared, "q_max": shared["q"].max(), **cut_values(tree, step)}
