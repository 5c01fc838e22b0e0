"""The results of a batch's networks side by side, and one of them taken out again.

Where networks differ in a dimension, the batch has all their labels, and a variable such as
`layer_position` says where each label stands in each network's own result.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.runtime.plan import Arrays, Plan, Variable
from daskmux.runtime.results import job_attrs

Coordinate = int | NDArray[Any]
"""A dimension's labels, or else just its size."""

_OF_THE_BATCH = ("versions", "history")


class Alignment:
    """The dimensions and variables that hold the results of all the plans added."""

    def __init__(self) -> None:
        self.variables: dict[str, Variable] = {}
        self.differing: set[str] = set()
        """The dimensions that are not the same for all networks."""
        self._first: dict[str, Coordinate] = {}
        self._labels: dict[str, dict[Any, None]] = {}
        self._unsorted: set[str] = set()

    def add(self, plan: Plan) -> None:
        shown = {name: one for name, one in plan.variables.items() if not one.internal}
        for name, variable in shown.items():
            if (known := self.variables.setdefault(name, variable)).dims != variable.dims:
                raise InputError(
                    f"Its {name} has the dimensions {variable.dims}, and that of an earlier "
                    f"network {known.dims}. Run the two kinds of network as two batches."
                )
        used = {dim for variable in shown.values() for dim in variable.dims}
        for dim, own in plan.dims.items():
            if dim in used or dim in plan.coords:
                self._add_dimension(dim, own)

    def _add_dimension(self, dim: str, own: Coordinate) -> None:
        is_new = dim not in self._first
        if not is_new and np.array_equal(own, self._first[dim]):
            return
        if not is_new:
            self.differing.add(dim)
        self._first.setdefault(dim, own)
        labels = _labels(own)
        self._labels.setdefault(dim, {}).update(dict.fromkeys(labels))
        if labels != sorted(labels):
            self._unsorted.add(dim)

    @cached_property
    def dims(self) -> dict[str, Coordinate]:
        return {
            dim: self._union(dim) if dim in self.differing else first
            for dim, first in self._first.items()
        }

    def _union(self, dim: str) -> Coordinate:
        labels = list(self._labels[dim])
        if not isinstance(self._first[dim], np.ndarray):
            return len(labels)
        if any(isinstance(label, str) for label in labels):
            return np.array(list(dict.fromkeys(map(str, labels))), object)
        return np.array(labels if dim in self._unsorted else sorted(labels))

    def batch_variables(self, dim: str, chunk: int) -> dict[str, Variable]:
        """The variables with `dim` in front, and positions along it and where networks differ."""
        meaning = "position in the network's own result, or -1 if it is not there"
        positions = {
            position_name(own): Variable((own,), "i8", meaning) for own in sorted(self.differing)
        }
        positions[position_name(dim)] = Variable((), "i8", "position of the network in the batch")
        return {
            name: replace(variable, dims=(dim, *variable.dims), chunks={dim: chunk})
            for name, variable in (self.variables | positions).items()
        }

    @cached_property
    def places(self) -> dict[str, dict[Any, int]]:
        """For each dimension that differs, where each label stands in the batch."""
        return {
            dim: {label: at for at, label in enumerate(_labels(self.dims[dim]))}
            for dim in self.differing
        }


def position_name(dim: str) -> str:
    return f"{dim}_position"


def place(
    plan: Plan, arrays: Arrays, places: Mapping[str, Mapping[Any, int]], into: Arrays, row: int
) -> None:
    """Put one network's result into a row of the batch's arrays."""
    at = {
        dim: np.array([index.get(one, index.get(str(one))) for one in _labels(plan.dims[dim])], int)
        for dim, index in places.items()
        if dim in plan.dims
    }
    for dim, positions in at.items():
        into[position_name(dim)][row, positions] = np.arange(len(positions))
    for name, variable in plan.variables.items():
        if not variable.internal:
            cells: Any = (...,)
            if at.keys() & set(variable.dims):
                cells = np.ix_(*(at.get(dim, np.arange(plan.sizes[dim])) for dim in variable.dims))
            into[name][row, *cells] = arrays[name]


def facts_of(plan: Plan) -> dict[str, Any]:
    """What `member_of` needs of a network's plan, beside its values."""
    attrs = {name: value for name, value in job_attrs(plan).items() if name not in _OF_THE_BATCH}
    shown = [name for name, variable in plan.variables.items() if not variable.internal]
    return attrs | {
        "_variables": shown,
        "_coords": list(plan.coords),
        "_lengths": dict(plan.lengths),
    }


def batch_attrs(facts: Sequence[Mapping[str, Any]]) -> dict[str, str]:
    """The facts that all networks share, and each network's own."""
    first, *others = facts
    common = {k: v for k, v in first.items() if all(other.get(k) == v for other in others)}
    each = [{name: value for name, value in own.items() if name not in common} for own in facts]
    return {"common_attrs": json.dumps(common), "own_attrs": json.dumps(each)}


def is_member(result: Any) -> bool:
    """Whether this is a batch of which one network is selected, as by `sel(subject="s01")`."""
    attrs = getattr(result, "attrs", {})
    return attrs.get("analysis") == "batch" and attrs["dim"] not in result.dims


def member_of(selected: xr.Dataset) -> xr.Dataset:
    """The result that the selected network would have given alone."""
    dim = selected.attrs["dim"]
    if dim not in selected.coords:
        raise InputError(
            f"This batch has lost its dimension {dim}, so it is no network's result. "
            f"Select one network with sel({dim}=...)."
        )
    if position_name(dim) not in selected:
        raise InputError(f"One network of a batch needs its variable {position_name(dim)}.")
    row = int(selected[position_name(dim)])  # The user may have given the networks other labels.
    attrs = json.loads(selected.attrs["common_attrs"])
    attrs |= json.loads(selected.attrs["own_attrs"])[row]
    names, coordinates, lengths = (attrs.pop(key) for key in ("_variables", "_coords", "_lengths"))
    cells = {}
    for own in map(str, selected.dims):
        if position_name(own) in selected:
            positions = selected[position_name(own)].values
            cells[own] = np.argsort(positions)[np.count_nonzero(positions < 0) :]
    member = selected.isel(cells).drop_vars(selected.data_vars.keys() - names).drop_vars(dim)
    member = member.drop_vars(selected.indexes.keys() - coordinates)
    member = member.isel({own: slice(int(member[name])) for own, name in lengths.items()})
    if history := json.loads(selected.attrs["history"])[row]:  # A batch has one for each network.
        attrs["history"] = json.dumps(history)
    member.attrs = attrs | {"versions": selected.attrs["versions"]}
    return member


def _labels(coordinate: Coordinate) -> list[Any]:
    if isinstance(coordinate, np.ndarray):
        return list(coordinate.tolist())
    return list(range(coordinate))
