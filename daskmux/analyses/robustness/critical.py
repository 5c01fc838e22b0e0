"""What the loss of each single node costs, cascade included."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.calls import NETWORK, Call
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.models import edges_of
from daskmux.analyses.results import parameters_of
from daskmux.analyses.robustness import (
    ABSENT,
    CASCADE,
    CONNECTIVITY,
    CRITICAL_NODES,
    NEEDS,
    ROBUSTNESS,
    methods,
)
from daskmux.analyses.robustness.curves import averaged, collapse_of
from daskmux.analyses.robustness.fates import failures_of, in_largest_after
from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.analyses.robustness.rules import AttackRule
from daskmux.analyses.robustness.runs import AttackJob
from daskmux.analyses.robustness.settings import DependencyTable, attack_spec, require_giant
from daskmux.analyses.summary import Summary, Table
from daskmux.analyses.sweeps import Sweep
from daskmux.kernels.arrays import Floats
from daskmux.kernels.cascades.failures import no_failures, without_needs
from daskmux.kernels.cascades.graph import Ids, build_graph
from daskmux.kernels.cascades.losses import Settled, copies_lost
from daskmux.kernels.cascades.rules import Collapse, Scenario
from daskmux.kernels.cascades.targets import Attack
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.network.labels import counted
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

LOSS = "what the largest component loses with this node, as a fraction of the nodes"
FEWEST_NODES_PER_TASK, MOST_TASKS = 20_000, 16
ROWS_IN_SUMMARY = 10


@with_run_options
def critical_nodes(
    net: Multiplex,
    *,
    cascade: str = CASCADE.default,
    connectivity: str = CONNECTIVITY.default,
    absent: str = ABSENT.default,
    dependencies: DependencyTable | None = None,
    needs: str = NEEDS.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Remove each node on its own, let the failures cascade, and measure what that costs.

    Parameters
    ----------
    net : Multiplex
        The network. One that has no giant component is refused.
    cascade, connectivity, absent, dependencies, needs
        The rule, as in `robustness`. The node is lost after the cascade that runs before any
        attack, and in all its layers.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``loss(node)``: by how much ``largest`` falls, as a fraction of the nodes.
        - ``degree(node)``: the ends of edges at the node, over all layers.
        - ``largest``: the largest component before the loss.

    Examples
    --------
    Without its middle, a path of five nodes keeps a component of two.

    >>> import daskmux as dm
    >>> edges = [0, 0, 0, 0], [0, 1, 2, 3], [1, 2, 3, 4]
    >>> path = dm.Multiplex.from_edges(*edges, nodes=5, layers=1, directed=False)
    >>> dm.critical_nodes(path).loss.values.tolist()
    [0.2, 0.4, 0.6, 0.4, 0.2]
    """
    rule = {name: value for name, value in locals().items() if name not in ("net", "run")}
    attack = attack_spec(ROBUSTNESS, checked_network(net), {**rule, "attack": "random"})
    require_giant(AttackJob.of(attack), Sweep())
    parameters = {name: value for name, value in attack.parameters.items() if name in rule}
    return execute(plan(CRITICAL_NODES.spec(parameters, attack.inputs, net.history)), **run)


def plan(spec: Spec) -> Plan:
    """Each task tries a span of the nodes."""
    net = Multiplex.from_arrays(spec.inputs)
    rule = AttackRule.of({**spec.parameters, "attack": "random", "cumulative": True})
    n, size = len(net.nodes), len(net.source) + len(net.nodes) * len(net.layers)
    chunks = {"node": max(FEWEST_NODES_PER_TASK, -(-n // MOST_TASKS))}
    tasks = [
        Task({"node": nodes}, seconds=3e-7 * size, memory=150 * size)
        for nodes in spans(n, chunks["node"])
    ]
    return Plan(
        spec,
        dims={"node": label_array(net.nodes)},
        variables={
            "loss": Variable(("node",), float, LOSS, chunks=chunks),
            "degree": Variable(("node",), np.int64, "ends of edges at the node, over all layers"),
            "largest": Variable((), float, "the largest component, as a fraction of the nodes"),
        },
        stages=[
            Stage("intact", _describe, ("degree", "largest"), tasks=[Task()]),
            Stage("remove", _remove_each, ("loss",), tasks=tasks),
        ],
        shared=SingleLosses(AttackedNetwork(edges_of(net), rule, spec.inputs, net, seed=0)),
        attrs={"n_nodes": n, "n_layers": len(net.layers)},
    )


@dataclass(frozen=True)
class SingleLosses:
    """What the tasks share."""

    net: AttackedNetwork

    @cached_property
    def intact(self) -> Collapse:
        """The sizes before any loss."""
        return collapse_of(self.net, self._scenario([]))[0]

    def of(self, nodes: Ids) -> Floats:
        """As fractions of the nodes."""
        _, before, second, _ = self.intact
        lost = copies_lost(self._settled, nodes).T
        if self.net.rule.cascade == "mutual":
            lost = lost.max(axis=0, keepdims=True)
        rival = np.maximum(lost + 1, 0 if second is None else second)
        # Where another component may now be the largest, only a whole cascade can tell.
        for at in np.flatnonzero(((lost > 0) & (before - lost < rival)).any(axis=0)):
            after = collapse_of(self.net, self._scenario([nodes[at]]))[0].largest
            lost[:, at] = after[:, 0] - after[:, 1]
        return averaged(self.net, lost) / self.net.edges.n

    def _scenario(self, order: list[int]) -> Scenario:
        net, attack = self.net, Attack(np.array(order, np.uint32), self.net.edge_worth, False)
        coupled = np.full(net.edges.n, net.rule.coupled_share == 1)
        return Scenario(net.graph, net.dependencies, coupled, attack)

    @cached_property
    def _settled(self) -> Settled:
        net, scenario, cascade = self.net, self._scenario([]), self.net.rule.cascade
        inside = in_largest_after(net, scenario)
        if cascade != "union":
            state = net.graph, net.dependencies, failures_of(net, scenario), inside.ravel()
            return Settled(*state, cascade == "isolation", cascade != "isolation")
        n, paths = net.edges.n, net.paths
        ends = paths.source % np.uint32(n), paths.target % np.uint32(n)
        graph = build_graph(n, np.array([0, len(paths.source)]), *ends, np.array([paths.one_way]))
        dependencies = without_needs(np.ones(n, bool))
        failures = no_failures(dependencies, scenario.coupled, 0)
        return Settled(graph, dependencies, failures, inside[0], False, False)


def _describe(losses: SingleLosses, region: Region, inputs: Arrays) -> Arrays:
    net, n = losses.net, losses.net.edges.n
    degree = np.diff(net.graph.begin).reshape(-1, n).sum(axis=0)
    return {"degree": degree, "largest": averaged(net, losses.intact.largest)[0] / n}


def _remove_each(losses: SingleLosses, region: Region, inputs: Arrays) -> Arrays:
    nodes = region["node"]
    return {"loss": losses.of(np.arange(nodes.start, nodes.stop, dtype=np.uint32))}


def summarize(result: xr.Dataset) -> Summary:
    """The nodes whose loss costs most."""
    n, largest, ranked = result.attrs["n_nodes"], float(result["largest"]), _ranked(result)
    node, loss = ranked["node"][0], ranked["loss"]
    size = f"{counted(result.attrs['n_layers'], 'layer')} of {counted(n, 'node')}"
    if loss[0] == loss[-1]:
        found = f"the loss of any one costs {loss[0]:.2%} of the nodes"
    else:
        tied = int((loss == loss[0]).sum()) - 1
        who = f"{node} (or {counted(tied, 'other')})" if tied else node
        found = f"the loss of {who} costs most, {loss[0]:.2%} of the nodes"
    top = {name: values[:ROWS_IN_SUMMARY] for name, values in ranked.items()}
    return Summary(
        headline=f"{size}: {found}.",
        findings=[
            f"Before any loss, the largest component holds {largest:.1%} of the nodes.",
            f"Nodes whose loss costs more than one node: {(loss * n > 1 + 1e-7).sum():,}.",
            "Each node was removed alone. Several together can cost far more than their sum.",
        ],
        tables=[Table.of_columns("The most critical nodes", top)],
        values={"largest": largest, **top},
        method="Each node was removed from all layers on its own, after the cascade on the intact "
        f"network, and its loss is the fall of the largest component. {methods.rule_text(result)}",
        citations=methods.citations(result),
        terms={
            "loss": "The share of all nodes that the largest connected part loses with this node, "
            "the failures that follow included.",
            "degree": "The number of a node's edges, over all layers.",
        },
    )


def tables(result: xr.Dataset) -> list[Table]:
    """Every node, the most critical first."""
    return [Table.of_columns("All nodes", _ranked(result))]


def recipe_call(result: xr.Dataset) -> Call:
    """The call that makes a result again."""
    parameters = parameters_of(result)
    return Call(NETWORK, **{**parameters, **methods.dependencies_argument(parameters)})


def _ranked(result: xr.Dataset) -> Mapping[str, Any]:
    columns = {name: np.atleast_1d(result[name].values) for name in ("node", "loss", "degree")}
    order = np.argsort(-columns["loss"], kind="stable")
    return {name: values[order] for name, values in columns.items()}
