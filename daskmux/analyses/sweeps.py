"""A sweep: the values that some parameters take, and the grid of points that they span."""

import itertools
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import xarray as xr

from daskmux.errors import InputError, one_of
from daskmux.network.labels import listed
from daskmux.runtime.plan import Region, spans

MOST_POINTS = 100_000

SweptValues = Mapping[str, Iterable[Any] | Mapping[str, Any]]
"""A sweep as users give it: for each parameter a list of values, or a mapping that names them."""
Check = Callable[[Any], Any]
"""Turns one value of a parameter into canonical JSON, or raises InputError."""


@dataclass(frozen=True)
class Sweep:
    """The swept parameters, in the order of their dimensions. With none, there is one point."""

    values: Mapping[str, list[Any]] = field(default_factory=dict)
    """Each parameter's values, as plain JSON."""
    names: Mapping[str, list[str]] = field(default_factory=dict)
    """The user's names for those values, where there are any."""

    @classmethod
    def of(cls, parameters: Mapping[str, Any]) -> Sweep:
        """The sweep in a job's parameters."""
        return cls(dict(parameters["sweep"]), parameters.get("sweep_names", {}))

    def added_to(self, parameters: Mapping[str, Any]) -> dict[str, Any]:
        """A job's parameters, with this sweep in place of the fixed values that it overrules."""
        job = {name: value for name, value in parameters.items() if name not in self.values}
        job["sweep"] = [[name, values] for name, values in self.values.items()]
        if self.names:
            job["sweep_names"] = dict(self.names)
        return job

    @property
    def shape(self) -> dict[str, int]:
        """The length of each dimension."""
        return {name: len(values) for name, values in self.values.items()}

    @property
    def coords(self) -> dict[str, NDArray[Any]]:
        """The labels of each dimension: numbers if all are numbers, and otherwise text."""
        return {name: _labels(self.names.get(name, values)) for name, values in self.values.items()}

    def points(self) -> Iterator[dict[str, Any]]:
        """The values at each point, the last dimension changing fastest."""
        for combination in itertools.product(*self.values.values()):
            yield dict(zip(self.values, combination, strict=True))

    def point_labelled(self, labels: Mapping[str, Any]) -> dict[str, Any]:
        """The values at the point that a user chose. A dimension of length 1 needs no label."""
        if unswept := labels.keys() - self.values.keys():
            raise InputError(f"This job does not sweep {listed(sorted(unswept))}.")
        point = {}
        for name, coordinate in self.coords.items():
            known = coordinate.tolist()
            wanted = plain(labels.get(name, known[0] if len(known) == 1 else None))
            matches = [at for at, label in enumerate(known) if label in (wanted, as_text(wanted))]
            if not matches:
                raise InputError(
                    f"This job sweeps {name}. Choose with {name}=... (--at {name}=...) "
                    f"one of {listed(known)}."
                )
            point[name] = self.values[name][matches[0]]
        return point

    def tile(self, most_points: int) -> dict[str, int]:
        """The lengths of a block of at most so many points, and at least one."""
        tile, room = {}, max(1, most_points)
        for name, size in reversed(self.shape.items()):
            tile[name] = min(size, room)
            room //= tile[name]
        return tile

    def regions(self, tile: Mapping[str, int]) -> Iterator[Region]:
        """Cover the grid with tiles. Tiles of one point come in the order of `points`."""
        cuts = (spans(size, tile[name]) for name, size in self.shape.items())
        for ranges in itertools.product(*cuts):
            yield dict(zip(self.values, ranges, strict=True))


def checked_sweep(given: SweptValues | None, checks: Mapping[str, Check]) -> Sweep:
    """Check a user's sweep. `checks` has an entry for each parameter that can be swept."""
    if not isinstance(given, Mapping | None):
        raise InputError("sweep must map parameters to their values, such as {'g': [0, 0.5, 1]}.")
    values, names = {}, {}
    for name, choices in (given or {}).items():
        if not checks:
            raise InputError(f"{name} cannot be swept: this job has no parameter that can.")
        check, what = checks[one_of("A swept parameter", name, checks)], f"The sweep of {name}"
        if isinstance(choices, Mapping):
            if not all(isinstance(key, str) for key in choices):
                raise InputError(f"{what} must name its values with text; got {listed(choices)}.")
            names[name], choices = list(choices), list(choices.values())
        values[name] = [check(value) for value in as_list(what, choices, MOST_POINTS)]
        require_distinct(what, _labels(names.get(name, values[name])).tolist())
    sweep = Sweep(values, names)
    if (size := math.prod(sweep.shape.values())) > MOST_POINTS:
        raise InputError(f"This sweep has {size:,} points, and the most is {MOST_POINTS:,}.")
    return sweep


def by_point(result: xr.Dataset, names: Iterable[str]) -> list[dict[str, Any]]:
    """For each point of a result, its labels and its value of each of these variables."""
    names = list(names)
    dims = [str(dim) for dim in result[names[0]].dims]
    labels = np.meshgrid(*(result[dim].values for dim in dims), indexing="ij")
    arrays = [*labels, *(result[name].values for name in names)]
    rows = zip(*(array.ravel().tolist() for array in arrays), strict=True)
    return [dict(zip([*dims, *names], row, strict=True)) for row in rows]


def as_list(what: str, values: Any, most: int) -> list[Any]:
    """Values that have an order, as a list. Too many are refused before they fill the memory."""
    is_ordered = not isinstance(values, set | frozenset | Mapping | str | bytes)
    if not is_ordered or not np.iterable(values):
        raise InputError(f"{what} must be a list of values in order; got {values!r:.60}.")
    if hasattr(values, "dtype"):
        found: list[Any] = np.asarray(values)[: most + 1].tolist()
    else:
        found = list(itertools.islice(values, most + 1))
    if len(found) > most:
        raise InputError(f"{what} has more than {most:,} values, which is the most.")
    return found


def require_distinct(what: str, values: list[Any]) -> None:
    """Refuse labels of a dimension that are missing or repeated."""
    if not values:
        raise InputError(f"{what} needs at least one value.")
    if len(set(values)) < len(values):
        raise InputError(f"{what} holds {Counter(values).most_common(1)[0][0]!r} more than once.")


def plain(value: Any) -> Any:
    """An array as a list, and one without dimensions, such as a result's mean, as a number."""
    return np.asarray(value).tolist() if hasattr(value, "dtype") else value


def as_text(value: Any) -> str:
    """A value as a label. A list reads as it is typed on the command line, such as "0,0.5"."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _labels(values: list[Any]) -> NDArray[Any]:
    if all(isinstance(value, int | float) for value in values):
        return np.array(values)
    return np.array([as_text(value) for value in values], dtype=object)
