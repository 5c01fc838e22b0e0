"""Attacks that remove edges, under each rule of cascade.

Under isolation, one pass over the attack finds when each copy fails, and the edges then come back
in a union-find. For mutual components each edge gets a node of its own, so that the attack becomes
one on nodes. The giant cascade starts from the edges that are left, for one count at a time.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.failures import (
    Counts,
    Dependencies,
    Failures,
    enqueue,
    enqueue_all,
    enqueue_dependents,
    no_failures,
)
from daskmux.kernels.cascades.giant_curve import giant_curve
from daskmux.kernels.cascades.graph import Flags, Ids, build_graph, rank_descending
from daskmux.kernels.cascades.mutual import mutual_forest
from daskmux.kernels.cascades.percolation import Lifetimes, graph_sizes
from daskmux.kernels.cascades.rules import Collapse, Paths, is_lone_undirected_layer
from daskmux.kernels.cascades.targets import Attack
from daskmux.kernels.casts import as_int
from daskmux.kernels.jit import lean_kernel

NO_IDS = np.empty(0, np.uint32)


class EdgeScenario(NamedTuple):
    """A network, and an attack on its edges."""

    n: int
    source: Ids
    target: Ids
    """The ends of all edges as copies, layer by layer."""
    one_way: Flags
    dependencies: Dependencies
    coupled: Flags
    order: Ids
    """The edges to remove."""
    spared: Ids
    """The other edges, but for self loops."""


class Incidence(NamedTuple):
    """The edges at a copy are `edge[begin[copy]:begin[copy + 1]]`."""

    begin: Indices
    edge: Ids


def isolation(scenario: EdgeScenario) -> Collapse:
    """A copy fails when it has no edge left."""
    edges, n_attacks = _in_order(scenario), len(scenario.order)
    if is_lone_undirected_layer(scenario.one_way, scenario.dependencies):
        sizes = graph_sizes(edges, n_attacks)
        sizes[sizes == 1] = 0
        return Collapse(scenario.order, *sizes)
    copies, ends = len(edges.of_vertices), np.append(edges.source, edges.target)
    degree = np.bincount(ends, minlength=copies)
    by_copy = rank_descending(ends, copies)[::-1] % np.uint32(len(edges.source))
    incidence = Incidence(np.append(0, degree.cumsum()), by_copy)

    failures = no_failures(scenario.dependencies, scenario.coupled, n_attacks)
    doomed = np.append(scenario.dependencies.unsupported, np.flatnonzero(degree == 0))
    state = failures, degree.astype(np.uint32), doomed.astype(np.uint32)
    _fail_copies(edges, incidence, scenario.dependencies, *state, n_attacks)
    edges = edges._replace(of_vertices=failures.failed_after)
    return Collapse(scenario.order, *_layer_sizes(scenario, edges))


def mutual(scenario: EdgeScenario) -> Collapse:
    """No node fails, and a component is connected in every layer."""
    n, edges, n_attacks = scenario.n, _in_order(scenario), len(scenario.order)
    layer_of, tail = np.divmod(edges.source, np.uint32(n))
    head, middle = edges.target % np.uint32(n), n + np.arange(len(tail), dtype=np.uint32)
    # An edge's node hangs on the edge's source in every layer, and in its own leads to the target.
    layers = []
    for layer, one_way in enumerate(scenario.one_way):
        own = layer_of == layer
        back = [(middle, tail)] if one_way else []
        layers.append(np.hstack([(tail, middle), (middle[own], head[own]), *back]))
    offsets = np.cumsum([0, *(ends.shape[1] for ends in layers)])
    source, target = np.hstack(layers)
    graph = build_graph(n + len(middle), offsets, source, target, scenario.one_way)

    forever = np.full(n, n_attacks + 1, np.uint32)
    forest = mutual_forest(graph, np.append(forever, edges.of_edges), n_attacks)
    owner = np.append(np.arange(n, dtype=np.uint32), tail)
    of_nodes = Lifetimes(forever, owner, owner[forest.target], forest.of_edges, one_way=False)
    return Collapse(scenario.order, *graph_sizes(of_nodes, n_attacks))


def union(scenario: EdgeScenario, paths: Paths) -> Collapse:
    """No node fails, and a path may use any layer. The edges between layers stay."""
    edges, n_attacks, n = _in_order(scenario), len(scenario.order), np.uint32(scenario.n)
    lifetime = np.full(len(paths.edge), n_attacks + 1, np.uint32)
    lifetime[scenario.order] = edges.of_edges[:n_attacks]
    of_nodes = edges.of_vertices.reshape(-1, n).max(axis=0)
    whole = Lifetimes(
        of_nodes, paths.source % n, paths.target % n, lifetime[paths.edge], paths.one_way
    )
    largest, second = graph_sizes(whole, n_attacks)
    return Collapse(scenario.order, largest, second, _layer_sizes(scenario, edges)[0])


def giant_survivors(scenario: EdgeScenario, attacks: int) -> Counts:
    """By layer, the copies that the giant cascade leaves once so many edges are gone."""
    n, layers = np.uint32(scenario.n), len(scenario.one_way)
    is_left = np.ones(len(scenario.source), bool)
    is_left[scenario.order[:attacks]] = False
    layer, source = np.divmod(scenario.source[is_left], n)
    offsets = np.searchsorted(layer, np.arange(layers + 1))
    graph = build_graph(scenario.n, offsets, source, scenario.target[is_left] % n, scenario.one_way)
    no_attack = Attack(NO_IDS, np.ones(layers, np.int64), adaptive=False)
    return giant_curve(graph, scenario.dependencies, scenario.coupled, no_attack).survivors[:, 0]


def _in_order(scenario: EdgeScenario) -> Lifetimes:
    """The graph of the copies, with its edges in the order of the attack."""
    sequence, forever = np.append(scenario.order, scenario.spared), len(scenario.order) + 1
    of_edges = np.arange(1, len(sequence) + 1, dtype=np.uint32)
    of_edges[len(scenario.order) :] = forever
    of_copies = scenario.dependencies.present * np.uint32(forever)
    source, target = scenario.source.take(sequence), scenario.target.take(sequence)
    return Lifetimes(of_copies, source, target, of_edges, one_way=False)


def _layer_sizes(scenario: EdgeScenario, edges: Lifetimes) -> Counts:
    """The largest and second component, by layer and by the number of attacks from 0."""
    n, layers, n_attacks = np.uint32(scenario.n), len(scenario.one_way), len(scenario.order)
    layer_of = edges.source // n
    borders = np.bincount(layer_of, minlength=layers).cumsum()[:-1]
    sizes = []
    for layer, own in enumerate(np.split(rank_descending(layer_of, layers)[::-1], borders)):
        of_copies, ends = edges.of_vertices.reshape(layers, n)[layer], edges[1:3]
        source, target = (copies[own] % n for copies in ends)
        graph = Lifetimes(
            of_copies, source, target, edges.of_edges[own], bool(scenario.one_way[layer])
        )
        sizes.append(graph_sizes(graph, n_attacks))
    return np.concatenate(sizes, axis=1)


@lean_kernel
def _fail_copies(
    edges: Lifetimes,
    incidence: Incidence,
    dependencies: Dependencies,
    failures: Failures,
    degree: Ids,
    doomed: Ids,
    n_attacks: int,
) -> None:
    """Find when each copy fails, and shorten the lifetimes of the edges that fail with it."""
    _, source, target, lifetime, _ = edges
    alive, queue = failures.alive, failures.queue
    head, tail = 0, enqueue_all(failures, as_int(0), doomed)
    for attacks in range(n_attacks + 1):
        if attacks and lifetime[attacks - 1] == attacks:
            for end in (source[attacks - 1], target[attacks - 1]):
                degree[end] -= 1
                if degree[end] == 0:
                    tail = enqueue(queue, tail, alive, end, np.True_)
        while head < tail:
            copy, head = queue[head], head + 1
            failures.failed_after[copy] = attacks
            tail = enqueue_dependents(dependencies, failures, tail, copy)
            for edge in incidence.edge[incidence.begin[copy] : incidence.begin[copy + 1]]:
                if lifetime[edge] > attacks:
                    lifetime[edge] = attacks
                    other = target[edge] if source[edge] == copy else source[edge]
                    degree[other] -= 1
                    tail = enqueue(queue, tail, alive, other, degree[other] == 0)
