"""Cut a finished tree elsewhere, with no entropy computed again."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.calls import Call, Needed
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.reduction import CUT
from daskmux.analyses.reduction.cut_rules import SCORES, check_cut, cut_keywords, cut_parameters
from daskmux.analyses.reduction.pipeline import Reduction
from daskmux.analyses.reduction.summary import summarize as summarize
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.variables import (
    COHORT_VARIABLES,
    ERROR_VARIABLES,
    VARIABLES,
    cut_variables,
    tree_dims,
)
from daskmux.analyses.results import ResultOrStore, as_result, kind_of, parameters_of, stored_spec
from daskmux.errors import InputError
from daskmux.network import Multiplex, label_array
from daskmux.network.history import history_of
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task
from daskmux.runtime.runner import RunOptions, execute

_KNOWN = VARIABLES | ERROR_VARIABLES | COHORT_VARIABLES
_COPIED = [name for name in _KNOWN if name not in (*cut_variables({"ordered": True}), "q_max")]
_PARAMETERS = ("weighted", "linkage", "ordered")
_ATTRS = (
    "n_nodes",
    "empty_layers",
    "n_interlayer_edges",
    "direction",
    "probes",
    "distances",
    "n_subjects",
)


@with_run_options
def cut(
    result: ResultOrStore,
    *,
    n_groups: int | None = None,
    distance: float | None = None,
    by: str | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Cut a finished tree of layers elsewhere. Give one of `n_groups`, `distance` and `by`.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree, such as that of `reduce` or `redundancy`, or its store. From a
        store, the new store takes the network too.
    n_groups : int, optional
        Cut into this many groups.
    distance : float, optional
        Make the merges in their order, until one lies above this height.
    by : {"silhouette", "q"}, optional
        Cut where this score is largest.
    {run_options}

    Returns
    -------
    xarray.Dataset
        The tree with its distances and scores, as in `reduce`. ``group(layer)``, ``n_groups``,
        ``reducibility`` and, for ordered layers, ``change_point(layer)`` are those of the new cut.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.reduce(dm.planted_multiplex(groups=2, copies=3))
    >>> dm.cut(result, n_groups=2).group.values
    array([0, 0, 0, 1, 1, 1])
    """
    if n_groups is None and distance is None and by is None:
        raise InputError(
            'Say where to cut: n_groups=, distance= or by="silhouette" '
            "(--n-groups, --distance or --by silhouette)."
        )
    rule = cut_parameters(n_groups, by, distance)
    reduction, net = open_tree("cut", result)
    check_cut(rule, reduction.sizes["layer"])
    if by in SCORES and ("q" if by == "q" else "distance") not in reduction:
        raise InputError(
            f"This result of {kind_of(reduction)} has no {by} to cut by. Give n_groups or "
            "distance (--n-groups, --distance), or cut a result of reduce."
        )
    inputs = {name: reduction[name].values for name in _COPIED if name in reduction}
    inputs["layer"] = label_array(reduction["layer"].values.tolist())
    inputs |= net.to_arrays() if net else {}
    parameters = inherited_parameters(reduction) | rule
    return execute(plan(CUT.spec(parameters, inputs, history_of(reduction))), **run)


def open_tree(step: str, given: ResultOrStore) -> tuple[xr.Dataset, Multiplex | None]:
    """A whole result with a tree, and its network if it comes as a store that has one."""
    result = as_result(given)
    if not isinstance(result, xr.Dataset) or "linkage" not in result:
        raise InputError(
            f"{step} takes a result with a tree of layers, as reduce and redundancy give; got "
            f"{kind_of(result)}."
        )
    check_tree(result)
    stored = stored_spec(given)
    if stored is None or "offsets" not in stored.inputs:
        return result, None
    return result, Multiplex.from_arrays(stored.inputs)


def inherited_parameters(result: xr.Dataset) -> dict[str, Any]:
    """How the tree was built, and what its result says about the input."""
    earlier, attrs = parameters_of(result), result.attrs
    facts = {name: np.array(attrs[name]).tolist() for name in _ATTRS if name in attrs}
    return {name: earlier[name] for name in _PARAMETERS if name in earlier} | {"reduction": facts}


def recipe_call(result: xr.Dataset) -> Call:
    return Call(Needed("tree", "the result that was cut"), **cut_keywords(parameters_of(result)))


def plan(spec: Spec) -> Plan:
    known = {name: spec.inputs[name] for name in _COPIED if name in spec.inputs}
    names = {*known, "linkage", *cut_variables(spec.parameters)}
    names |= {"q_max"} if "q" in known else set()
    names |= {"silhouette"} if "distance" in known else set()
    variables = {name: variable for name, variable in _KNOWN.items() if name in names}
    task = Task(args=(spec.parameters, tuple(variables)))
    return Plan(
        spec,
        dims=tree_dims(spec.inputs["layer"], variables),
        variables=variables,
        stages=[Stage("cut", _cut, tuple(variables), tasks=[task])],
        shared=known,
        attrs=spec.parameters["reduction"],
    )


def _cut(
    known: Arrays,
    region: Region,
    inputs: Arrays,
    parameters: Mapping[str, Any],
    names: Sequence[str],
) -> Mapping[str, Any]:
    is_given = parameters["reduction"].get("distances") == "given"
    return Reduction(parameters, is_given=is_given, **known).pick(names)
