"""What every model that draws networks offers, and how one enters a job and is rebuilt from it."""

import json
import pkgutil
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.functions import UserFunction
from daskmux.analyses.sweeps import Check, Sweep, plain
from daskmux.errors import InputError, whole_number
from daskmux.network import Label, Multiplex
from daskmux.runtime.plan import Arrays, Spec

MOST_RUNS = 10**8

MODEL_CLASSES = {
    "original": "daskmux.analyses.models:FixedNetwork",
    "model": "daskmux.analyses.robustness.model:GeometricModel",
    "reshuffled": "daskmux.analyses.layers.nulls:Reshuffled",
    "embedded": "daskmux.analyses.geometry.embedded:Embedded",
    "function": "daskmux.analyses.custom.model:Model",
}
"""By the job's parameter `network`. A store picks from this table, and never names a module."""


class DrawnEdges(NamedTuple):
    """A drawn network without labels or weights. Within a layer, edges may come in any order."""

    n: int
    offsets: NDArray[np.int64]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    directed: tuple[bool | None, ...]


class NetworkSize(NamedTuple):
    """How large a model's networks are, roughly."""

    nodes: int
    layers: int
    edges: int


@dataclass(frozen=True)
class SpecEntry:
    """A model's part of a job. Each field goes into the `Spec`'s field of that name."""

    parameters: Mapping[str, Any] = field(default_factory=dict)
    inputs: Arrays = field(default_factory=dict)
    history: Sequence[Mapping[str, Any]] = ()
    functions: Sequence[UserFunction] = ()


class NetworkModel(ABC):
    """Draws a network for each seed and run. It never changes, and is pickled for a cluster."""

    kind: ClassVar[str]
    """Its key in `MODEL_CLASSES`."""
    title: ClassVar[str]
    """What a headline calls it."""

    @abstractmethod
    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """The network of one run. It depends on the model, `seed` and `run` alone."""

    @abstractmethod
    def _spec_entry(self) -> SpecEntry:
        """All that defines the model. Parameters with users' names belong under one key."""

    @classmethod
    @abstractmethod
    def _from_spec(cls, spec: Spec) -> Self:
        """The inverse of `_spec_entry`."""

    def _sweepable(self) -> Sequence[str]:
        """The names of the parameters that can be swept."""
        return ()

    def _swept_value(self, name: str, value: Any) -> Any:
        """One value of such a parameter, as canonical JSON."""
        try:
            return json.loads(json.dumps(value, allow_nan=False, default=_as_json))
        except TypeError, ValueError:
            raise InputError(
                f"{name} must be a finite number, text, or a list of those; got {value!r:.60}."
            ) from None

    def _with_values(self, values: Mapping[str, Any]) -> Self:
        """The model with other values of some such parameters. It checks them."""
        return replace(self, **values)  # type: ignore[type-var]

    def _edges(self, seed: int, run: int) -> DrawnEdges:
        """The edges of `sample(seed, run)`. A model may have a quicker way to them."""
        return edges_of(self.sample(seed, run))

    def _labels(self, seed: int) -> tuple[tuple[Label, ...], tuple[Label, ...]]:
        """The nodes and layers of its networks. By default they are those of the first draw."""
        net = self.sample(seed)
        return net.nodes, net.layers

    def _size(self) -> NetworkSize:
        """Sets the length of tasks. By default it is that of the first draw."""
        drawn = self._edges(0, 0)
        return NetworkSize(drawn.n, len(drawn.directed), len(drawn.source))


@dataclass(frozen=True)
class FixedNetwork(NetworkModel):
    """The model that draws the same network in every run."""

    kind = "original"
    title = "Network"

    network: Multiplex

    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """The network itself."""
        return self.network

    def _spec_entry(self) -> SpecEntry:
        return SpecEntry({}, self.network.to_arrays(), self.network.history)

    @classmethod
    def _from_spec(cls, spec: Spec) -> Self:
        return cls(Multiplex.from_arrays(spec.inputs, spec.history))


def as_model(subject: object) -> NetworkModel:
    """A user's network or model, as a model."""
    if isinstance(subject, Multiplex):
        return FixedNetwork(subject)
    if not isinstance(subject, NetworkModel):
        raise InputError(
            "Give a Multiplex (from daskmux.read), or a model such as a GeometricModel, a "
            f"Reshuffled or a Model; got a {type(subject).__name__}."
        )
    return subject


def spec_entry(model: NetworkModel) -> SpecEntry:
    """A model's part of a job, with the parameter `network` that says which kind it is."""
    entry = model._spec_entry()
    return replace(entry, parameters={"network": model.kind, **entry.parameters})


def model_class(kind: str) -> type[NetworkModel]:
    """The class that a job's parameter `network` stands for."""
    if kind not in MODEL_CLASSES:
        raise InputError(f"This version of daskmux has no model named {kind!r}.")
    found: type[NetworkModel] = pkgutil.resolve_name(MODEL_CLASSES[kind])
    return found


def model_of(spec: Spec, **values: Any) -> NetworkModel:
    """The model in a job, at the first point of its sweep unless `values` say otherwise."""
    parameters = {**spec.parameters, **next(Sweep.of(spec.parameters).points()), **values}
    return model_class(parameters["network"])._from_spec(replace(spec, parameters=parameters))


def sweep_checks(model: NetworkModel) -> dict[str, Check]:
    """For `sweeps.checked_sweep`: the model's parameters that can be swept."""
    return {name: partial(model._swept_value, name) for name in model._sweepable()}


def model_at(model: NetworkModel, point: Mapping[str, Any]) -> NetworkModel:
    """The model at a point of a sweep. The values of other parameters are ignored."""
    values = {name: point[name] for name in model._sweepable() if name in point}
    return model._with_values(values) if values else model


def checked_draw(seed: int, run: int) -> tuple[int, int]:
    """The arguments of `sample`, as plain whole numbers."""
    return whole_number("seed", seed), whole_number("run", run, 0, MOST_RUNS)


def edges_of(net: Multiplex) -> DrawnEdges:
    """A network's edges, without a copy."""
    return DrawnEdges(len(net.nodes), net.offsets, net.source, net.target, net.directed)


def _as_json(value: Any) -> Any:
    if not hasattr(value, "dtype"):
        raise TypeError
    return plain(value)
