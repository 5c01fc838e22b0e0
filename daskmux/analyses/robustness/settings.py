"""What is attacked and how: the checks of an ensemble's parameters, and the points of a sweep."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daskmux.analyses.models import MOST_RUNS
from daskmux.analyses.record import Analysis
from daskmux.analyses.robustness import ATTACK, CASCADE, CONNECTIVITY, COUPLING, RUN_COUNT, SEED
from daskmux.analyses.robustness.model import GeometricModel
from daskmux.analyses.sweeps import plain
from daskmux.errors import InputError, one_of, real_number, whole_number
from daskmux.kernels.cascades.runs import GIVEN, Rule, attacked_at
from daskmux.network import Label, Multiplex
from daskmux.network.labels import listed, positions_of
from daskmux.runtime.plan import Arrays, Spec

CASCADES = ("isolation", "mutual", "giant")
CONNECTIVITIES = ("strong", "weak")
ATTACKS = ("degree", "adaptive", "random")
MODEL_FIELDS = tuple(field.name for field in fields(GeometricModel))
MOST_POINTS = 100_000

Sweep = Mapping[str, Iterable[Any]]
Attack = str | Iterable[Label]


@dataclass(frozen=True)
class Reshuffled:
    """A network whose edges i → j turn into i → π(j), with a new permutation π in each run.

    Every node keeps its out-degrees and gets another's in-degrees, the same other in all layers.
    """

    network: Multiplex

    def __post_init__(self) -> None:
        if not isinstance(self.network, Multiplex):
            kind = type(self.network).__name__
            raise InputError(f"Only a Multiplex can be reshuffled; got a {kind}.")
        net = self.network.with_known_direction()
        if undirected := [at for at, way in zip(net.layers, net.directed, strict=True) if not way]:
            raise InputError(
                "A reshuffle parts a node's outgoing edges from its incoming ones, so it needs "
                f"directed layers. These are undirected: {listed(undirected)}."
            )
        object.__setattr__(self, "network", net)


Subject = Multiplex | GeometricModel | Reshuffled


class Point(NamedTuple):
    """One combination of a sweep's values."""

    rule: Rule
    model: GeometricModel | None
    reshuffled: bool


def axes_of(parameters: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The swept parameters, in the order of their dimensions."""
    return dict(parameters["sweep"])


def sweep_labels(values: list[Any]) -> NDArray[Any]:
    """A sweep's coordinate. Once some value is given by layer, all are text, such as "0,0.5"."""
    if all(isinstance(value, int | float) for value in values):
        return np.array(values)
    return np.array([as_text(value) for value in values], dtype=object)


def as_text(value: Any) -> str:
    return ",".join(str(one).removesuffix(".0") for one in np.ravel(value))


def points_of(parameters: Mapping[str, Any]) -> Iterator[Point]:
    """Every point of the sweep, the last dimension changing fastest."""
    axes = axes_of(parameters)
    for combination in itertools.product(*axes.values()):
        values = {**parameters, **dict(zip(axes, combination, strict=True))}
        rule = Rule(*(values[name] for name in Rule._fields))
        if rule.cascade == "mutual" and rule.coupling != 1:
            raise InputError(
                f"The mutual cascade is defined for coupling 1 only; got {rule.coupling:g}. "
                "For partial coupling, use the isolation or giant cascade."
            )
        is_model = values["network"] == "model"
        model = GeometricModel(*(values[name] for name in MODEL_FIELDS)) if is_model else None
        yield Point(rule, model, values["network"] == "reshuffled")


def ensemble_spec(
    analysis: Analysis,
    subject: Subject,
    *,
    cascade: str = CASCADE.default,
    connectivity: str = CONNECTIVITY.default,
    attack: Attack = ATTACK.default,
    coupling: float = COUPLING.default,
    p: ArrayLike | None = None,
    runs: int = RUN_COUNT.default,
    seed: int = SEED.default,
    sweep: Sweep | None = None,
) -> Spec:
    """Check every point of a sweep, and put the job in its one canonical form."""
    order = None if isinstance(attack, str) else _as_list("attack", attack)
    parameters = {
        **_subject_parameters(subject),
        "cascade": _checked("cascade", cascade),
        "connectivity": _checked("connectivity", connectivity),
        "attack": _checked("attack", attack) if order is None else GIVEN,
        "coupling": _checked("coupling", coupling),
        "p": _checked_grid(p),
        "runs": whole_number("runs", runs, 1, MOST_RUNS),
        "seed": whole_number("seed", seed),
    }
    axes = _checked_sweep(sweep, isinstance(subject, GeometricModel))
    parameters = {name: value for name, value in parameters.items() if name not in axes}
    parameters["sweep"] = [[name, values] for name, values in axes.items()]
    points = list(points_of(parameters))
    inputs = _inputs(subject, points, None if "attack" in axes else order, min(parameters["p"]))
    return analysis.spec(parameters, inputs)


def _subject_parameters(subject: Subject) -> dict[str, Any]:
    if isinstance(subject, GeometricModel):
        return {"network": "model", **asdict(subject)}
    if not isinstance(subject, Multiplex | Reshuffled):
        raise InputError(
            "Give a Multiplex (from daskmux.read), a GeometricModel or a Reshuffled to attack; "
            f"got a {type(subject).__name__}."
        )
    return {"network": "original" if isinstance(subject, Multiplex) else "reshuffled"}


def _inputs(subject: Subject, points: list[Point], order: list[Any] | None, p: float) -> Arrays:
    if isinstance(subject, GeometricModel):
        sizes = {point.model.n for point in points if point.model}
        if order is not None and len(sizes) > 1:
            raise InputError("An attack order is for one set of nodes, so n cannot be swept.")
        return {} if order is None else {"order": _checked_order(order, range(min(sizes)), p)}
    net = subject.network if isinstance(subject, Reshuffled) else subject
    if not net.nodes or not net.layers:
        raise InputError("This network has no nodes, so there is nothing to attack.")
    rules = {point.rule for point in points}
    if any(rule.connectivity == "strong" or rule.attack in ATTACKS[:2] for rule in rules):
        net = net.with_known_direction()
    inputs = net.without_loops().to_arrays()
    inputs["weight"] = np.ones_like(inputs["weight"])  # they play no part, so not in the job's name
    return inputs if order is None else {**inputs, "order": _checked_order(order, net.nodes, p)}


def _checked_order(order: list[Any], nodes: Any, least_p: float) -> Any:
    positions = positions_of(order, nodes, "node")
    if len(order) < (needed := int(attacked_at(len(nodes), least_p))):
        raise InputError(
            f"The attack order names {len(order):,} of {len(nodes):,} nodes, but p = {least_p:g} "
            f"needs {needed:,}. Name more nodes, or keep p (--p) at "
            f"{math.ceil(1e4 - 1e4 * len(order) / len(nodes)) / 1e4:g} or above."
        )
    return positions


def _checked(name: str, value: Any) -> Any:
    """One value of a parameter, in canonical form. The model checks its own ranges."""
    choices = {"cascade": CASCADES, "connectivity": CONNECTIVITIES, "attack": ATTACKS}
    value = plain(value)
    if name in choices:
        return str(one_of(name, value, choices[name]))
    if name in ("n", "layers"):
        return whole_number(name, value)
    if name == "coupling":
        return real_number(name, value, 0, 1) + 0.0
    if isinstance(value, Iterable) and not isinstance(value, str):
        return tuple(real_number(name, one) + 0.0 for one in _as_list(name, value))
    return real_number(name, value) + 0.0


def _checked_grid(p: ArrayLike | None) -> list[float]:
    if p is None:
        return [step / 100 for step in range(100, -1, -1)]
    given = _as_list("p", p) if np.iterable(p) else [plain(p)]
    grid = [real_number("p", value) for value in given]
    # A grid from numpy.arange can overshoot its end by a rounding error.
    grid = [value if 0 <= value <= 1 else round(value, 9) for value in grid]
    return _distinct("p", [real_number("p", value, 0, 1) + 0.0 for value in grid])


def _checked_sweep(sweep: Sweep | None, of_model: bool) -> dict[str, list[Any]]:
    if not isinstance(sweep, Mapping | None):
        raise InputError("sweep must map parameters to their values, such as {'g': [0, 0.5, 1]}.")
    axes = {}
    for name, values in (sweep or {}).items():
        if name in MODEL_FIELDS and not of_model:
            raise InputError(f"{name} belongs to the model, so it cannot be swept on a network.")
        one_of("A swept parameter", name, Rule._fields + (MODEL_FIELDS if of_model else ()))
        what = f"The sweep of {name}"
        axes[name] = _distinct(what, [_checked(name, value) for value in _as_list(what, values)])
    if (size := math.prod(map(len, axes.values()))) > MOST_POINTS:
        raise InputError(f"This sweep has {size:,} points, and the most is {MOST_POINTS:,}.")
    return axes


def _as_list(what: str, values: Any) -> list[Any]:
    values = plain(values)
    is_unordered = isinstance(values, set | frozenset | Mapping)
    if is_unordered or isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise InputError(f"{what} must be a list of values in order; got {values!r:.60}.")
    return list(values)


def _distinct(what: str, values: list[Any]) -> list[Any]:
    if not values:
        raise InputError(f"{what} needs at least one value.")
    if len(set(values)) < len(values):
        raise InputError(f"{what} holds {Counter(values).most_common(1)[0][0]!r} more than once.")
    return values
