"""What became of each node in one run: when it failed, in which step, and why."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.kernels.cascades.failures import Failures
from daskmux.kernels.cascades.giant_curve import giant_curve
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids, degrees_of
from daskmux.kernels.cascades.isolation import fail_copies
from daskmux.kernels.cascades.percolation import Lifetimes
from daskmux.kernels.cascades.rules import Scenario, mutual_graph, union_graph
from daskmux.network import Multiplex
from daskmux.network.labels import label_array


@dataclass(frozen=True)
class Fates:
    """The record of one run. Its scenario holds the order that was taken, and is not adaptive."""

    network: Multiplex
    attacked: AttackedNetwork
    scenario: Scenario

    def of_whole_attack(self) -> pd.DataFrame:
        """A row for each node in each of its layers, in the order of failure."""
        failures, targets = self._one_at_a_time, self.attacked.n_targets
        failed = ~failures.alive
        attacks = np.where(failed, failures.failed_after, np.nan)
        table = self._table(
            p=(targets - attacks) / targets,
            attacks=pd.array(attacks, "Int64"),
            step=pd.array(np.where(failed, failures.step, np.nan), "Int64"),
            cause=np.where(failed, self._causes(failures), ""),
        )
        return table.sort_values(["attacks", "step"], kind="stable", ignore_index=True)

    def after(self, attacks: int) -> pd.DataFrame:
        """Each node's state in each of its layers after so many attacks."""
        failures = self._one_at_a_time
        if not self.attacked.rule.accumulates:
            so_far = self.scenario.with_order(self.scenario.attack.order[:attacks])
            failures = giant_curve(*so_far, attacks).failures
        alive = failures.failed_after > attacks
        inside = _copies_in_largest(self.attacked, self.scenario, failures, attacks)
        living = np.where(inside, "connected", "cut off")
        return self._table(
            state=np.where(alive, living, self._causes(failures)),
            step=pd.array(np.where(alive, np.nan, failures.step), "Int64"),
        )

    @cached_property
    def _one_at_a_time(self) -> Failures:
        return failures_of(self.attacked, self.scenario)

    def _table(self, **columns: Any) -> pd.DataFrame:
        nodes, layers = label_array(self.network.nodes), label_array(self.network.layers)
        labels = {"node": np.tile(nodes, len(layers)), "layer": np.repeat(layers, len(nodes))}
        table = pd.DataFrame({**labels, **columns})
        return table[self.scenario.dependencies.present].reset_index(drop=True)

    def _causes(self, failures: Failures) -> NDArray[Any]:
        """By copy. A dependency is the cause if it was lost in an earlier step."""
        graph, dependencies, coupled, attack = self.scenario
        time = failures.failed_after.astype(np.int64) << 32 | failures.step
        by_layer = np.where(dependencies.present, time, np.iinfo(np.int64).max).reshape(-1, graph.n)
        lost_support = (coupled & (by_layer.min(axis=0) < by_layer)).ravel()
        if len(dependencies.supports):
            needed = np.repeat(np.arange(len(time)), np.diff(dependencies.begin))
            is_earlier = dependencies.present[needed] & (
                time[needed] < time[dependencies.dependent]
            )
            losses = np.bincount(dependencies.dependent[is_earlier], minlength=len(time))
            lost_support |= losses >= dependencies.supports

        is_victim = np.zeros((len(attack.edge_worth), graph.n), bool)
        is_victim[:, attack.order] = (attack.edge_worth > 0)[:, None]
        own_cause = "disconnected" if self.attacked.rule.cascade == "giant" else "isolated"
        was_attacked = is_victim.ravel() & (failures.step == 0) & (failures.failed_after > 0)
        return np.select([was_attacked, lost_support], ["attacked", "dependency"], own_cause)


def failures_of(net: AttackedNetwork, scenario: Scenario) -> Failures:
    """The state after the whole attack, with a cascade after each removal."""
    if net.rule.cascade == "giant":
        return giant_curve(*scenario).failures
    return fail_copies(*scenario, isolated_fail=net.rule.cascade == "isolation")[1]


def in_largest_after(net: AttackedNetwork, scenario: Scenario) -> Flags:
    """By layer and node: whether it is in the largest component after the whole attack."""
    failures = failures_of(net, scenario)
    inside = _copies_in_largest(net, scenario, failures, len(scenario.attack.order))
    return inside.reshape(-1, net.edges.n)


def _copies_in_largest(
    net: AttackedNetwork, scenario: Scenario, failures: Failures, attacks: int
) -> Flags:
    """By copy: whether it is in the largest component, as the rule defines that."""
    graph, lifetime = scenario.graph, failures.failed_after
    match net.rule.cascade:
        case "giant":
            return lifetime > attacks
        case "mutual":
            of_nodes = mutual_graph(graph, failures, len(scenario.attack.order))
        case "union":
            of_nodes = union_graph(graph, failures, net.paths)
        case _:
            return _in_largest(_graph_of_copies(graph, lifetime), attacks, graph.n)
    return np.tile(_in_largest(of_nodes, attacks, graph.n), len(graph.one_way))


def _graph_of_copies(graph: CopyGraph, lifetime: Ids) -> Lifetimes:
    source = np.repeat(np.arange(len(lifetime), dtype=np.uint32), degrees_of(graph))
    leads_out = np.arange(len(source)) < graph.out_stop[source]
    source, target = source[leads_out], graph.neighbour[: len(source)][leads_out]
    of_edges = np.minimum(lifetime[source], lifetime[target])
    return Lifetimes(lifetime, source, target, of_edges, one_way=True)


def _in_largest(graph: Lifetimes, attacks: int, n: int) -> Flags:
    """Whether a vertex is in the largest component of its `n`; of equal ones, in the first."""
    kept, alive = graph.of_edges > attacks, graph.of_vertices > attacks
    ends = graph.source[kept], graph.target[kept]
    matrix = coo_array((np.ones(len(ends[0])), ends), shape=(len(alive), len(alive)))
    component = connected_components(matrix, graph.one_way, "strong")[1].reshape(-1, n)
    size = np.bincount(component.ravel(), weights=alive)[component]
    largest = np.take_along_axis(component, size.argmax(axis=1, keepdims=True), axis=1)
    found: Flags = (component == largest).ravel() & alive
    return found
