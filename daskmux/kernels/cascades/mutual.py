"""Mutually connected components: classes of nodes that are each connected in every layer.

Classes only ever split. A class that loses a node is searched again, except the giant one, which
loses some at every step and is therefore kept in a `Core`.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.cascades.components import Search, find_components, new_search
from daskmux.kernels.cascades.core import Core, new_core, plant, remove_node, settle
from daskmux.kernels.cascades.graph import NONE, Graph, Ids, Longs
from daskmux.kernels.casts import as_int
from daskmux.kernels.jit import kernel


class Classes(NamedTuple):
    """The nodes, class by class. A class is named by the place where it begins."""

    nodes: Ids
    class_of: Ids
    """NONE for a node that was attacked."""
    stop: Ids
    of_size: Longs
    """How many classes have each size, leaving out the giant."""


@kernel
def mutual_sizes(graph: Graph, order: Ids, attacked: Longs) -> Longs:
    """The sizes of the two largest classes, times the number of layers, by rising `attacked`."""
    n, layers, zero = graph.n, len(graph.one_way), as_int(0)
    lists = np.full((2, n), NONE, np.uint32)
    classes = Classes(order.copy(), lists[0], lists[1], np.zeros(n + 1, np.int64))
    search, core = new_search(layers * n, n), new_core(graph, np.ones(n, np.bool_))
    largest, giant = _refine(graph, classes, search, attacked[0], n), as_int(NONE)
    sizes = np.zeros((2, len(attacked)), np.int64)
    for step in range(len(attacked)):
        victims = order[attacked[max(step - 1, 0)] : attacked[step]]
        largest = max(largest, _attack(graph, classes, search, core, giant, victims))
        largest = max(largest, _shed(graph, classes, search, core, giant))
        largest = _size_below(classes.of_size, largest, zero)
        second = _size_below(classes.of_size, largest, zero + 1)
        sizes[0, step] = layers * max(core.size[0], largest)
        sizes[1, step] = layers * max(min(core.size[0], largest), second)
        if largest > max(2 * core.size[0], n // 64):
            giant = _change_giant(graph, classes, core, giant, largest)
    return sizes


@kernel
def _attack(
    graph: Graph, classes: Classes, search: Search, core: Core, giant: int, victims: Ids
) -> int:
    """Remove nodes and split their classes. Give the size of the largest class that this makes."""
    nodes, class_of, stop, of_size = classes
    hit, n_hit, largest = np.empty((len(victims), 2), np.int64), 0, 0
    for node in victims:
        name, class_of[node] = class_of[node], NONE
        if name == giant:
            remove_node(core, as_int(node))
        elif stop[name] != NONE:
            of_size[stop[name] - name] -= 1
            hit[n_hit, 0], hit[n_hit, 1], stop[name], n_hit = name, stop[name], NONE, n_hit + 1
    for row in range(n_hit):
        first = end = hit[row, 0]
        for place in range(first, hit[row, 1]):
            if class_of[nodes[place]] != NONE:
                nodes[end], end = nodes[place], end + 1
        largest = max(largest, _refine(graph, classes, search, first, end))
    return largest


@kernel
def _shed(graph: Graph, classes: Classes, search: Search, core: Core, giant: int) -> int:
    """Make classes of the nodes that have lost touch with the giant. Give the largest size.

    The giant's own members are not listed, so these nodes take the end of its places.
    """
    fallen = core.fallen[: settle(graph, core)]
    if len(fallen) == 0:
        return 0
    end, count = as_int(classes.stop[giant]), 0
    for copy in fallen:
        if copy < graph.n and classes.class_of[copy] != NONE:
            count += 1
            classes.nodes[end - count] = copy
    classes.stop[giant] = end - count
    return _refine(graph, classes, search, end - count, end)


@kernel
def _refine(graph: Graph, classes: Classes, search: Search, first: int, end: int) -> int:
    """Split the nodes in these places into classes. Give the size of the largest."""
    nodes, class_of, stop, of_size = classes
    layers, largest = len(graph.one_way), 0
    # Each part comes with the layer to try next, and the number of layers that it is connected in.
    parts = [(first, end, 0, 0)]
    while parts:
        first, end, layer, passed = parts.pop()
        if passed < layers and end - first > 1:
            base = layer * graph.n
            for place in range(first, end):
                search.members[place - first] = base + nodes[place]
            count = find_components(
                search, end - first, graph.begin, graph.out_stop, graph.neighbour
            )
            for place in range(first, end):
                nodes[place] = search.found[place - first] - base
            passed = passed + 1 if count == 1 else 1
            for part in range(count):
                begins, ends = first + search.bounds[part], first + search.bounds[part + 1]
                parts.append((begins, ends, (layer + 1) % layers, passed))
        elif first < end:
            for place in range(first, end):
                class_of[nodes[place]] = first
            stop[first], largest = end, max(largest, end - first)
            of_size[end - first] += 1
    return largest


@kernel
def _size_below(of_size: Longs, size: int, skipped: int) -> int:
    """The largest size in use from `size` down, once `skipped` classes of that size are ignored."""
    while size and of_size[size] <= skipped:
        size, skipped = size - 1, 0
    return size


@kernel
def _change_giant(graph: Graph, classes: Classes, core: Core, giant: int, size: int) -> int:
    """Make the giant an ordinary class again, and put a class of this size in its stead."""
    nodes, class_of, stop, of_size = classes
    end, heir = giant, giant
    for node in range(graph.n):
        name = as_int(class_of[node])
        if name == NONE:
            continue
        if name == giant:
            nodes[end], end = node, end + 1
        elif stop[name] - name == size:
            heir = name
    if end > giant:
        stop[giant] = end
        of_size[end - giant] += 1
    of_size[size] -= 1
    for layer in range(len(graph.one_way)):
        for node in range(graph.n):
            core.inside[layer * graph.n + node] = class_of[node] == heir
    plant(graph, core)
    return heir
