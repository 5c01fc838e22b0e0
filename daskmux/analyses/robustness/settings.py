"""A user's arguments, checked and put into the one canonical form of a job."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
lazy import pandas as pd

from daskmux.analyses.functions import with_functions
from daskmux.analyses.models import (
    MOST_RUNS,
    NetworkModel,
    as_model,
    model_at,
    spec_entry,
    sweep_checks,
)
from daskmux.analyses.record import Analysis
from daskmux.analyses.robustness.dependencies import rows_of_table
from daskmux.analyses.robustness.networks import checked_for
from daskmux.analyses.robustness.orders import OrderCollector, node_positions, with_names
from daskmux.analyses.robustness.plan import MEANINGS
from daskmux.analyses.robustness.rules import CHOICES, FROM_INTERLAYER, FROM_TABLE, AttackRule
from daskmux.analyses.robustness.runs import THRESHOLDS, AttackJob
from daskmux.analyses.robustness.tasks import require_size
from daskmux.analyses.sweeps import Check, Sweep, as_list, checked_sweep, plain, require_distinct
from daskmux.errors import InputError, one_of, real_number, true_or_false, whole_number
from daskmux.network import Label, Multiplex
from daskmux.network.labels import positions_of
from daskmux.runtime.plan import RUN, Arrays, Spec

type DependencyTable = pd.DataFrame | str | os.PathLike[str]
Subject = Multiplex | NetworkModel

MOST_VALUES_OF_P = 10**6 + 1
SELECTIONS = ("dependencies", "attacked_layers", "protected")
"""The arguments that name nodes or layers, apart from `attack`."""
RESULT_NAMES = {*THRESHOLDS, *MEANINGS, RUN, "layer", "threshold", "network", "sweep"}
COUPLINGS_TRIED = 10


def attack_spec(analysis: Analysis, subject: Subject, options: Mapping[str, Any]) -> Spec:
    """Check the keywords of `robustness` at every point of the sweep. Any may be left out."""
    return spec_and_model(analysis, subject, options)[0]


def spec_and_model(
    analysis: Analysis, subject: Subject, options: Mapping[str, Any]
) -> tuple[Spec, NetworkModel]:
    """The same, with the model that the `Spec` holds."""
    defaults = {parameter.name: parameter.default for parameter in analysis.parameters}
    defaults |= dict.fromkeys((*SELECTIONS, "sweep"))
    if unknown := options.keys() - defaults.keys():
        raise TypeError(f"{analysis.name}() has no keyword argument {', '.join(sorted(unknown))}")
    given, model = {**defaults, **options}, as_model(subject)
    parameters: dict[str, Any] = {
        "cumulative": true_or_false("cumulative", given["cumulative"]),
        "p": _checked_grid(given["p"]),
        "runs": whole_number("runs", given["runs"], 1, MOST_RUNS),
        "seed": whole_number("seed", given["seed"]),
    }

    labels = cache(partial(model._labels, parameters["seed"]))
    orders = OrderCollector(lambda: labels()[0])
    checks: dict[str, Check] = {name: partial(_choice, name) for name in CHOICES}
    checks["attack"] = orders.word_for
    checks["coupling"] = lambda share: real_number("coupling", share, 0, 1) + 0.0
    sweep = _checked_sweep(given["sweep"], checks, model, defaults)
    parameters |= {name: checks[name](given[name]) for name in checks if name not in sweep.values}

    inputs = dict(orders.inputs)
    if any(given[name] is not None for name in SELECTIONS):
        selected, positions = _selections(given, *labels())
        parameters, inputs = parameters | selected, {**inputs, **positions}
    if inputs and (changing := sweep.values.keys() & {"n", "layers"}):
        raise InputError(
            f"Named nodes and layers are those of one network, so {min(changing)} cannot be swept."
        )

    rules = set()
    for point in sweep.points():
        model_at(model, point)
        rules.add(AttackRule.of({**parameters, **point}))
    if "protected" in inputs and any(rule.remove == "edges" for rule in rules):
        raise InputError("protected names nodes, and remove='edges' attacks none. Drop one.")
    layers_differ = "attacked_layers" in inputs or any(rule.exempts_absent for rule in rules)
    parameters["by_layer"] = true_or_false("by_layer", given["by_layer"]) or layers_differ
    model = _checked_network(model, rules)
    entry = spec_entry(model)
    parameters = sweep.added_to({**entry.parameters, **parameters})
    spec = analysis.spec(parameters, {**entry.inputs, **inputs}, entry.history)
    return with_functions(spec, [*entry.functions, *orders.functions]), model


def require_giant(job: AttackJob, sweep: Sweep) -> None:
    """Refuse a user's network that the cascade alone destroys, under every rule of the job."""
    if "original" not in job.models:
        return
    for point in sweep.points():
        rule = job.rule(point)
        net = job.network(job.models["original"], rule, 0)
        tries = min(COUPLINGS_TRIED, job.parameters["runs"]) if 0 < rule.coupled_share < 1 else 1
        if any(job.has_giant(net, run) for run in range(tries)):
            return
    ways = []
    if len(net.edges.directed) > 1 and rule.cascade != "union":
        ways.append("If a path may use any layer, as in transport, use cascade='union'.")
    if len(net.edges.directed) > 1 and not rule.exempts_absent:
        ways += [
            "To judge a node only in the layers where it has an edge, use absent='exempt'.",
            "If the layers hold different nodes that need each other, give dependencies=.",
            "Or keep a few layers and their common nodes, with "
            "net.select(layers=[...], nodes='shared') (--layers, --nodes shared).",
        ]
    if net.one_way.any():
        ways.append("To let paths ignore direction, use connectivity='weak'.")
    raise InputError(
        "Before the first attack, this network has no giant component (of more than √N nodes) "
        f"under cascade='{rule.cascade}', so there is nothing to measure. {' '.join(ways)}".rstrip()
    )


def _choice(name: str, value: Any) -> str:
    return one_of(name, plain(value), CHOICES[name])


def _checked_sweep(
    given: Any, checks: Mapping[str, Check], model: NetworkModel, keywords: Iterable[str]
) -> Sweep:
    of_model = sweep_checks(model)
    if isinstance(given, Mapping):
        if taken := given.keys() & of_model.keys() & {*keywords, *RESULT_NAMES}:
            raise InputError(
                f"{min(taken)} is a name of the attack or its result, so the model's parameter of "
                "that name cannot be swept. Give that parameter another name."
            )
        if "attack" in given:
            given = {**given, "attack": with_names(given["attack"])}
    return checked_sweep(given, {**of_model, **checks})


def _checked_network(model: NetworkModel, rules: Iterable[AttackRule]) -> NetworkModel:
    """A model that holds a user's network, with that network fit for every rule."""
    if not hasattr(model, "network"):
        return model
    net = model.network
    for rule in rules:
        net = checked_for(net, rule)
    require_size(model._size())
    return replace(model, network=net)  # type: ignore[type-var]


def _selections(
    given: Mapping[str, Any], nodes: tuple[Label, ...], layers: tuple[Label, ...]
) -> tuple[dict[str, Any], Arrays]:
    """The parameters and inputs for `SELECTIONS`."""
    parameters: dict[str, Any] = {}
    inputs = {}
    table, attacked, protected = (given[name] for name in SELECTIONS)
    if isinstance(table, str) and table == FROM_INTERLAYER:
        parameters["dependencies"] = FROM_INTERLAYER
    elif table is not None:
        parameters["dependencies"] = FROM_TABLE
        inputs["dependencies"] = rows_of_table(table, nodes, layers)
    if attacked is not None:
        names = as_list("attacked_layers", _unordered(attacked), len(layers) + 1)
        require_distinct("attacked_layers", names)
        inputs["attacked_layers"] = np.sort(positions_of(names, layers, "layer"))
        parameters["attacked_layers"] = [layers[at] for at in inputs["attacked_layers"]]
    if protected is not None:
        inputs["protected"] = np.sort(node_positions("protected", _unordered(protected), nodes))
    return parameters, inputs


def _unordered(labels: Any) -> Any:
    """Labels whose order does not matter, which may be a set, or a single one."""
    labels = plain(labels)
    if isinstance(labels, str | int):
        return [labels]
    return list(labels) if isinstance(labels, set | frozenset) else labels


def _checked_grid(p: ArrayLike | None) -> list[float]:
    if p is None:
        return [step / 100 for step in range(100, -1, -1)]
    given = as_list("p", p, MOST_VALUES_OF_P) if np.iterable(p) else [plain(p)]
    grid = [real_number("p", value) for value in given]
    # A grid from numpy.arange can overshoot its end by a rounding error.
    grid = [value if 0 <= value <= 1 else round(value, 9) for value in grid]
    grid = [real_number("p", value, 0, 1) + 0.0 for value in grid]
    require_distinct("p", grid)
    return grid
