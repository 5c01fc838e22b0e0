"""The runs of a job: each draws a network and an order, attacks, and measures what is left."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from daskmux.analyses.functions import UserFunction, function_of, is_reference, naming_point
from daskmux.analyses.models import FixedNetwork, NetworkModel, edges_of, model_at, model_of
from daskmux.analyses.robustness.curves import averaged, collapse_of, thresholds_of
from daskmux.analyses.robustness.edges import collapse_of_edges
from daskmux.analyses.robustness.networks import AttackedNetwork, checked_for
from daskmux.analyses.robustness.orders import (
    ADAPTIVE,
    NAMED_ORDERS,
    WORST,
    input_name,
    node_positions,
)
from daskmux.analyses.robustness.rules import AttackRule
from daskmux.analyses.robustness.thresholds import Thresholds
from daskmux.analyses.robustness.worst import worst_order
from daskmux.analyses.sweeps import Sweep, as_text
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.kernels.cascades.edges import EdgeScenario
from daskmux.kernels.cascades.graph import Flags, Ids
from daskmux.kernels.cascades.rules import Scenario, attacked_at, share_of
from daskmux.kernels.cascades.targets import Attack
from daskmux.kernels.draws import key_of, permutation
from daskmux.kernels.streams import stream
from daskmux.network import Label
from daskmux.runtime.plan import RUN, Arrays, Region, Spec

THRESHOLDS = Thresholds._fields
POSITIONS = ("dependencies", "attacked_layers", "protected", "order")
"""How the names of the inputs begin that refer to nodes and layers by position."""
CHECKED_IN_ADVANCE = ("original", "reshuffled", "model", "embedded")
"""The kinds of model whose draws need no checks, so that their bare edges can be attacked."""

Point = Mapping[str, Any]


class RunResult(NamedTuple):
    """Sizes are fractions at the job's values of p, and NaN past the end of the order."""

    order: Ids
    largest: Floats
    second: Floats
    layer_largest: Floats | None
    thresholds: Thresholds


@dataclass(frozen=True)
class AttackJob:
    """What the tasks of a job share."""

    parameters: Mapping[str, Any]
    models: Mapping[str, NetworkModel]
    """By the parameter `network`, which a reshuffle test sweeps."""
    inputs: Arrays
    functions: Mapping[str, UserFunction]
    p: Floats
    labels: tuple[tuple[Label, ...], tuple[Label, ...]] | None
    """The nodes and layers that the positions in `inputs` refer to."""
    _ready: dict[AttackRule, AttackedNetwork] = field(default_factory=dict, compare=False)

    @classmethod
    def of(cls, spec: Spec, model: NetworkModel | None = None) -> AttackJob:
        """The job of a `Spec`, which must have the functions that it names.

        If its `model` is a fixed network, giving it saves reading and checking that again.
        """
        swept, parameters = Sweep.of(spec.parameters).values, dict(spec.parameters)
        kinds, attacks = (swept.get(name) or [parameters[name]] for name in ("network", "attack"))
        given = {model.kind: model} if isinstance(model, FixedNetwork) else {}
        models = {kind: given.get(kind) or model_of(spec, network=kind) for kind in kinds}
        functions = {word: function_of(spec, word) for word in attacks if is_reference(word)}
        inputs = {name: at for name, at in spec.inputs.items() if name.startswith(POSITIONS)}
        labels = models[kinds[0]]._labels(parameters["seed"]) if inputs else None
        del parameters["sweep"]
        p = np.array(parameters.pop("p"))
        return cls(parameters, models, inputs, functions, p, labels)

    def __reduce__(self) -> tuple[Any, ...]:
        fields = self.parameters, self.models, self.inputs, self.functions, self.p, self.labels
        return type(self), fields

    def rule(self, point: Point) -> AttackRule:
        """The rule at a point of the sweep."""
        return AttackRule.of({**self.parameters, **point})

    def model(self, point: Point) -> NetworkModel:
        """The model at a point of the sweep."""
        return model_at(self.models[point.get("network") or self.parameters["network"]], point)

    def network(self, model: NetworkModel, rule: AttackRule, run: int) -> AttackedNetwork:
        """The network of a run. A fixed one is made ready once for all the runs of a rule."""
        if not isinstance(model, FixedNetwork):
            return self._draw(model, rule, run)
        if (ready := self._ready.get(rule)) is None:
            self._ready.clear()
            ready = self._ready[rule] = self._draw(model, rule, run)
        return ready

    def scenario(self, net: AttackedNetwork, run: int) -> Scenario | EdgeScenario:
        """The same numbers serve every rule, so that rules differ by effect and not by chance."""
        order = self._order(net, run)
        if net.rule.remove == "edges":
            state = net.one_way, net.dependencies, self._coupled(net, run)
            source, target = net.edge_ends
            return EdgeScenario(net.edges.n, source, target, *state, order, net.spared_edges)
        scenario = self._scenario(net, run, order)
        if net.rule.attack == WORST:
            rng = stream(self.parameters["seed"], "search", run)
            return scenario.with_order(worst_order(net, scenario, rng))
        return scenario

    def _scenario(self, net: AttackedNetwork, run: int, order: Ids) -> Scenario:
        attack = Attack(order, net.edge_worth, net.rule.attack == ADAPTIVE)
        return Scenario(net.graph, net.dependencies, self._coupled(net, run), attack)

    def _coupled(self, net: AttackedNetwork, run: int) -> Flags:
        seed, n, share = self.parameters["seed"], net.edges.n, net.rule.coupled_share
        if share in (0, 1):
            return np.full(n, share == 1)
        return permutation(key_of(seed, "coupling"), run, n) < share_of(n, share)

    def measure(self, net: AttackedNetwork, scenario: Scenario | EdgeScenario) -> RunResult:
        """Attack a network once."""
        n, wanted = net.edges.n, attacked_at(net.n_targets, self.p)
        if isinstance(scenario, EdgeScenario):
            counts = wanted
            collapse, on_grid = collapse_of_edges(net, scenario, counts)
        else:
            counts = np.minimum(wanted, len(scenario.attack.order))
            collapse, on_grid = collapse_of(net, scenario, counts)
        past_the_end = np.where(wanted > counts, np.nan, 0)
        largest = averaged(net, collapse.largest)
        second = None if collapse.second is None else averaged(net, collapse.second)

        layer_largest = None
        if self.parameters.get("by_layer"):
            sizes = on_grid if collapse.of_layers is None else collapse.of_layers[:, counts]
            own_nodes = np.where(net.layer_nodes > 0, net.layer_nodes, np.nan)
            layer_largest = sizes / own_nodes[:, None] + past_the_end
        return RunResult(
            collapse.order,
            averaged(net, on_grid) / n + past_the_end,
            np.full(len(counts), np.nan) if second is None else second[counts] / n + past_the_end,
            layer_largest,
            thresholds_of(net, largest, second),
        )

    def has_giant(self, net: AttackedNetwork, run: int) -> bool:
        """Whether the cascade alone, before any attack, leaves a giant component."""
        scenario = self._scenario(net, run, np.empty(0, np.uint32))
        collapse, _ = collapse_of(net, scenario, np.zeros(1, np.int64))
        return bool(averaged(net, collapse.largest)[0] > net.giant_size)

    def _draw(self, model: NetworkModel, rule: AttackRule, run: int) -> AttackedNetwork:
        seed = self.parameters["seed"]
        uses_more_than_edges = self.inputs or self.functions or rule.exempts_absent
        uses_more_than_edges = (
            uses_more_than_edges or rule.remove == "edges" or rule.attack == "spatial"
        )
        if model.kind in CHECKED_IN_ADVANCE and not uses_more_than_edges:
            return AttackedNetwork(model._edges(seed, run), rule, self.inputs, None, seed)
        net = checked_for(model.sample(seed, run), rule)
        if self.labels and (net.nodes, net.layers) != self.labels:
            raise InputError(
                "A list of nodes or layers, or a table of dependencies, needs every network to "
                "have the same nodes and layers in the same order. This one differs from the first."
            )
        return AttackedNetwork(edges_of(net), rule, self.inputs, net, seed)

    def _order(self, net: AttackedNetwork, run: int) -> Ids:
        seed, word = self.parameters["seed"], net.rule.attack
        if net.rule.remove == "edges":
            ties = permutation(key_of(seed, "attack"), run, net.n_targets)
            if net.n_targets < len(net.edges.source):
                ties = net.attacked_edges.take(ties)
            return NAMED_ORDERS[word].rank(net, ties)
        if word in NAMED_ORDERS:
            ties = permutation(key_of(seed, "attack"), run, net.edges.n)
            if not net.is_attackable.all():
                ties = ties[net.is_attackable.take(ties)]
            return NAMED_ORDERS[word].rank(net, ties)
        if word in self.functions:
            assert net.whole is not None
            function = self.functions[word]
            labels = function(net.whole, stream(seed, "attack", run))
            order = node_positions(f"What {function.name} returns", labels, net.whole.nodes)
        else:
            order = self.inputs[input_name(word)]
        return order[net.is_attackable[order]].astype(np.uint32)


def simulate(job: AttackJob, region: Region, inputs: Arrays, point: Point) -> Arrays:
    """The stage that attacks: some runs at one point of the sweep."""
    model, rule, runs = job.model(point), job.rule(point), region[RUN]
    place = "".join(f"{name}={as_text(value)}, " for name, value in point.items())
    largest, second = np.empty((2, len(runs), len(job.p)))
    found = {"largest": largest, "second": second}
    found["thresholds"] = np.empty((len(runs), len(THRESHOLDS)))
    if job.parameters.get("by_layer"):
        found["layer_largest"] = np.full((len(runs), len(region["layer"]), len(job.p)), np.nan)
    for row, run in enumerate(runs):
        with naming_point(f"{place}run {run}"):
            net = job.network(model, rule, run)
            result = job.measure(net, job.scenario(net, run))
            largest[row], second[row] = result.largest, result.second
            found["thresholds"][row] = result.thresholds
            if result.layer_largest is not None:
                _put_layers(found["layer_largest"][row], result.layer_largest)
    return {
        name: values.reshape((1,) * len(point) + values.shape) for name, values in found.items()
    }


def _put_layers(room: Floats, curves: Floats) -> None:
    if len(curves) > len(room):
        raise InputError(f"This network has {len(curves)} layers, and the first has {len(room)}.")
    room[: len(curves)] = curves
