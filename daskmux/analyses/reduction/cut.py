"""Cut a finished reduction elsewhere, with no entropy computed again."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.reduction import CUT
from daskmux.analyses.reduction.cut_rules import check_cut, cut_parameters
from daskmux.analyses.reduction.pipeline import Reduction
from daskmux.analyses.reduction.summary import summarize as summarize
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.variables import (
    CUT_VARIABLES,
    ERROR_VARIABLES,
    VARIABLES,
    tree_dims,
)
from daskmux.analyses.results import ResultOrStore, as_result, kind_of, parameters_of, stored_spec
from daskmux.errors import InputError
from daskmux.network import label_array
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task
from daskmux.runtime.runner import RunOptions, execute

_COPIED = tuple(name for name in VARIABLES if name not in (*CUT_VARIABLES, "q_max"))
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
    reduction, stored = as_result(result), stored_spec(result)
    network = stored.inputs if stored else {}
    inputs = {**network, **_tree_arrays(reduction)}
    check_cut(rule, len(inputs["layer"]))
    earlier = parameters_of(reduction)
    facts = {
        name: np.array(reduction.attrs[name]).tolist() for name in _ATTRS if name in reduction.attrs
    }
    parameters = {**{name: earlier[name] for name in _PARAMETERS}, **rule, "reduction": facts}
    return execute(plan(CUT.spec(parameters, inputs)), **run)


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
    return Reduction(rule, **shared).pick([*shared, "q_max", *CUT_VARIABLES])
