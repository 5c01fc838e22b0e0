"""One attack under each rule of cascade. A rule calls, and so compiles, only its own kernels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.failures import Counts, Dependencies, Failures
from daskmux.kernels.cascades.giant_curve import giant_curve
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids
from daskmux.kernels.cascades.isolation import fail_copies
from daskmux.kernels.cascades.mutual import mutual_forest
from daskmux.kernels.cascades.percolation import Lifetimes, graph_sizes, layer_sizes
from daskmux.kernels.cascades.targets import Attack

RESTARTS_AT = np.linspace(1, 0, 101)
"""The kept fractions at which the curve behind the giant cascade's thresholds starts anew."""


class Scenario(NamedTuple):
    """A network, and an attack on it."""

    graph: CopyGraph
    dependencies: Dependencies
    coupled: Flags
    attack: Attack

    def with_order(self, order: Ids) -> "Scenario":
        """The same network, attacked in a fixed order."""
        return self._replace(attack=Attack(order, self.attack.edge_worth, adaptive=False))


class Collapse(NamedTuple):
    """Sizes in nodes, by the number of attacks from 0. A row is a layer, or the whole network."""

    order: Ids
    largest: Counts
    second: Counts | None
    of_layers: Counts | None = None
    """Each layer's largest component, if `largest` has one row for the whole network."""


class Paths(NamedTuple):
    """The edges of all layers, and those between them, as pairs of copies."""

    source: Ids
    target: Ids
    one_way: bool
    edge: Indices
    """The edge that each comes from. An undirected one may give two."""


def share_of(n: int, fraction: ArrayLike) -> Indices:
    """A fraction of `n` nodes as a count. A half rounds up, even if the float falls just short."""
    return np.floor(np.multiply(fraction, n) + (0.5 + 1e-9)).astype(np.int64)


def attacked_at(n: int, p: ArrayLike) -> Indices:
    """How many of `n` nodes have been attacked when the fraction `p` is kept."""
    return share_of(n, np.subtract(1, p))


def isolation(scenario: Scenario) -> Collapse:
    """A copy fails when it has no edge left."""
    order, failures = fail_copies(*scenario, isolated_fail=True)
    return Collapse(order, *layer_sizes(scenario.graph, failures.failed_after, len(order)))


def mutual(scenario: Scenario) -> Collapse:
    """Only attacked nodes fail, and a component is connected in every layer."""
    order, failures = fail_copies(*scenario, isolated_fail=False)
    forest = mutual_graph(scenario.graph, failures, len(order))
    return Collapse(order, *graph_sizes(forest, len(order)))


def union(scenario: Scenario, paths: Paths) -> Collapse:
    """Only attacked nodes fail, and a path may use any layer."""
    order, failures = fail_copies(*scenario, isolated_fail=False)
    largest, second = graph_sizes(union_graph(scenario.graph, failures, paths), len(order))
    of_layers = layer_sizes(scenario.graph, failures.failed_after, len(order))[0]
    return Collapse(order, largest, second, of_layers)


def cumulative_giant(scenario: Scenario) -> Collapse:
    """A copy fails outside its layer's largest component, and stays failed."""
    curve = giant_curve(*scenario)
    return Collapse(curve.order, curve.survivors, None)


def giant(scenario: Scenario, n_targets: int, counts: Indices) -> tuple[Collapse, Counts]:
    """A copy fails outside its layer's largest component, in a cascade from the intact network.

    Gives a curve that does not depend on `counts`, and the exact survivors after those numbers of
    attacks. The curve is exact at `RESTARTS_AT`, and between them its failures accumulate.
    """
    graph, attack = scenario.graph, scenario.attack
    last = _last_with_mutual_pair(scenario)
    # With no two nodes mutually connected, every cascade ends with a single survivor.
    survivors = np.empty((len(graph.one_way), len(attack.order) + 1), np.int32)
    survivors[:] = np.arange(len(attack.order) + 1) < graph.n

    shortened = scenario.with_order(attack.order[:last])
    restarts = attacked_at(n_targets, RESTARTS_AT)
    curve = giant_curve(*shortened, 0, restarts[restarts <= last], counts[counts <= last])
    survivors[:, : last + 1] = curve.survivors
    exact = survivors.copy()
    if len(unknown := curve.failed_checks):
        again = giant_curve(*shortened, int(unknown[0]), unknown)
        exact[:, unknown] = again.survivors[:, unknown]
    # A new cascade would find another lone survivor when one is attacked.
    latest_restart = restarts[np.searchsorted(restarts, np.arange(len(exact[0])), "right") - 1]
    survivors = np.maximum(survivors, survivors.take(latest_restart, axis=1) > 0)
    return Collapse(attack.order, survivors, None), exact[:, counts]


def mutual_graph(graph: CopyGraph, failures: Failures, n_attacks: int) -> Lifetimes:
    """A graph on the nodes whose components are the mutual ones."""
    return mutual_forest(graph, failures.failed_after[: graph.n], n_attacks)


def union_graph(graph: CopyGraph, failures: Failures, paths: Paths) -> Lifetimes:
    """All edges as one graph on the nodes. A node lasts as long as any of its copies."""
    lifetime, n = failures.failed_after, np.uint32(graph.n)
    of_edges = np.minimum(lifetime.take(paths.source), lifetime.take(paths.target))
    of_nodes = lifetime.reshape(-1, n).max(axis=0)
    return Lifetimes(of_nodes, paths.source % n, paths.target % n, of_edges, paths.one_way)


def _last_with_mutual_pair(scenario: Scenario) -> int:
    """The number of attacks up to which the giant cascade must be followed.

    Fully coupled survivors are mutually connected. Finding the last such pair pays where paths
    are one-way: there it is lost early, long before the layers' own giant components.
    """
    graph, dependencies, coupled, attack = scenario
    is_fully_coupled = coupled.all() and dependencies.present.all()
    if not is_fully_coupled or len(graph.one_way) == 1 or not graph.one_way.any():
        return len(attack.order)
    _, failures = fail_copies(*scenario, isolated_fail=False)
    return max(0, int(mutual_graph(graph, failures, len(attack.order)).of_edges.max()) - 1)
