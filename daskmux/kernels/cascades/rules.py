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

    def with_order(self, order: Ids) -> Scenario:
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
    graph, dependencies, _, attack = scenario
    if attack.adaptive or not is_lone_undirected_layer(graph.one_way, dependencies):
        order, failures = fail_copies(*scenario, isolated_fail=True)
        return Collapse(order, *layer_sizes(graph, failures.failed_after, len(order)))
    lifetime = np.full(graph.n, len(attack.order) + 1, np.uint32)
    lifetime.put(attack.order, np.arange(1, len(attack.order) + 1, dtype=np.uint32))
    sizes = layer_sizes(graph, lifetime, len(attack.order))
    sizes[sizes == 1] = 0
    return Collapse(attack.order, *sizes)


def is_lone_undirected_layer(one_way: Flags, dependencies: Dependencies) -> bool:
    """There, isolation needs no cascade: it only takes the components of a single node."""
    return len(one_way) == 1 and not one_way[0] and not len(dependencies.supports)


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
    restarts = attacked_at(n_targets, RESTARTS_AT)
    restarts = restarts[restarts <= len(attack.order)]
    curve = giant_curve(*scenario, 0, restarts, counts, stop_at_restart=True)
    survivors, unknown, first = curve.survivors, curve.failed_checks, curve.stop
    if first <= len(attack.order):
        # With no two nodes mutually connected, every cascade ends with a single survivor.
        survivors[:, first:] = np.arange(first, len(attack.order) + 1) < graph.n
        if (last := _last_with_mutual_pair(scenario, first)) >= first:
            shortened = scenario.with_order(attack.order[:last])
            rest = giant_curve(
                *shortened, first, restarts[restarts <= last], counts[counts <= last]
            )
            survivors[:, first : last + 1] = rest.survivors[:, first:]
            unknown = np.append(unknown, rest.failed_checks)
    exact = survivors.copy()
    if len(unknown):
        shortened = scenario.with_order(attack.order[: unknown[-1]])
        exact[:, unknown] = giant_curve(*shortened, int(unknown[0]), unknown).survivors[:, unknown]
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


def _last_with_mutual_pair(scenario: Scenario, first: int) -> int:
    """The number of attacks up to which the giant cascade must be followed, from `first` on.

    Fully coupled survivors are mutually connected. Finding the last such pair pays where paths
    are one-way: there it is lost early, long before the layers' own giant components.
    """
    graph, dependencies, coupled, attack = scenario
    is_fully_coupled = coupled.all() and dependencies.present.all()
    if not is_fully_coupled or len(graph.one_way) == 1 or not graph.one_way.any():
        return len(attack.order)
    _, failures = fail_copies(*scenario, isolated_fail=False)
    failures.failed_after[failures.failed_after <= first] = 0
    return int(mutual_graph(graph, failures, len(attack.order)).of_edges.max()) - 1
