"""A part of a finished tree: one group, or a selection of layers."""

from collections.abc import Iterable
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.calls import Call, Needed
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.reduction import SUBTREE
from daskmux.analyses.reduction.cut import inherited_parameters, open_tree
from daskmux.analyses.reduction.cut import plan as plan
from daskmux.analyses.reduction.summary import summarize as summarize
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.results import ResultOrStore
from daskmux.errors import InputError, whole_number
from daskmux.kernels.arrays import Floats, Indices
from daskmux.network import Label, label_array
from daskmux.network.history import history_of
from daskmux.network.labels import positions_of
from daskmux.runtime.runner import RunOptions, execute


@with_run_options
def subtree(
    result: ResultOrStore,
    *,
    group: int | None = None,
    layers: Iterable[Label] | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Give the distances and the tree of one group, or of some layers. No entropy is computed.

    A branch of the tree stays as it is. Any other selection gets a new tree, from its distances and
    by the same linkage. It is cut at the height at which the whole tree was.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree, such as that of `reduce` or `redundancy`, or its store.
    group : int, optional
        The number of a group in ``result.group``.
    layers : iterable, optional
        The labels of at least two layers, instead. They keep the order that they have in `result`.
    {run_options}

    Returns
    -------
    xarray.Dataset
        A tree to summarize, draw, cut or export, with ``distance(layer, other_layer)``,
        ``linkage``, ``silhouette(step)``, ``group(layer)``, ``n_groups`` and ``reducibility``,
        and with ``entropy(layer)`` if `result` has it. It has no q.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.redundancy(dm.planted_multiplex(groups=2, copies=3))
    >>> dm.subtree(result, group=1).layer.values.tolist()
    ['B1', 'B2', 'B3']
    """
    whole, net = open_tree("subtree", result)
    chosen, tree = _chosen(whole, group, layers), whole["linkage"].values
    part = whole.isel(layer=chosen, other_layer=chosen, missing_dims="ignore")
    kept = ("entropy", "entropy_error", "distance", "neighbour_distance")
    inputs = {name: np.array(part[name].values) for name in kept if name in part}
    inputs["layer"] = label_array(part["layer"].values.tolist())
    parameters = inherited_parameters(whole)
    parameters["reduction"].pop("empty_layers", None)
    if (branch := _branch(tree, chosen)) is not None:
        inputs["linkage"] = branch
    elif parameters["linkage"] == "recompute" or "distance" not in inputs:
        raise InputError(
            "These layers are no branch of the tree, and this result's distances cannot give "
            "them a new one. Choose a group, or run the analysis on net.select(layers=...)."
        )
    inputs |= net.select(layers=inputs["layer"]).to_arrays() if net else {}
    cut = whole["greedy_group" if "greedy_group" in whole else "group"].values
    made = tree[: len(cut) - len(np.unique(cut)), 2]
    parameters |= {"by": "whole_tree", "at": float(made.max(initial=-1))}
    return execute(plan(SUBTREE.spec(parameters, inputs, history_of(whole))), **run)


def recipe_call(result: xr.Dataset) -> Call:
    return Call(Needed("tree", "the whole result"), layers=result["layer"].values.tolist())


def _chosen(result: xr.Dataset, group: Any, layers: Any) -> Indices:
    if (group is None) == (layers is None):
        raise InputError("subtree takes either group or layers (--group or --layer).")
    if group is None:
        wanted = layers if np.iterable(layers) and not isinstance(layers, str) else [layers]
        chosen = np.sort(positions_of(wanted, result["layer"].values.tolist(), "layer"))
    else:
        groups = result["group"].values
        chosen = np.flatnonzero(groups == whole_number("group", group, 0, groups.max()))
    if len(chosen) < 2:
        raise InputError(f"A tree needs at least two layers, and this part has {len(chosen)}.")
    return chosen


def _branch(tree: Floats, chosen: Indices) -> Floats | None:
    """The merges that join just these layers, renumbered. None if they are no branch."""
    number = {layer: position for position, layer in enumerate(chosen.tolist())}
    rows = []
    for merge, (left, right, height, size) in enumerate(tree.tolist(), len(tree) + 1):
        if int(left) in number and int(right) in number:
            rows.append([number[int(left)], number[int(right)], height, size])
            number[merge] = len(number)
    return np.array(rows) if len(rows) == len(chosen) - 1 else None
