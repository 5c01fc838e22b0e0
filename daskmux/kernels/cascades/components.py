"""The strong components among some vertices of a graph, at a cost that depends on those alone.

This is Tarjan's depth-first search (SIAM J. Comput. 1, 146, 1972), without recursion.
"""

from typing import NamedTuple

import numpy as np

from daskmux.kernels.cascades.graph import NONE, Ids
from daskmux.kernels.casts import as_id
from daskmux.kernels.jit import subroutine


class Search(NamedTuple):
    """The room that `find_components` works in, and leaves its answer in."""

    members: Ids
    """The vertices to search, as the caller puts them here."""
    found: Ids
    """The same vertices, component by component."""
    bounds: Ids
    """Component c is `found[bounds[c]:bounds[c + 1]]`."""
    low: Ids
    """NONE for every vertex outside the search, which makes the edges to it count for nothing."""
    open_vertices: Ids
    path: Ids


def new_search(vertices: int, most_members: int) -> Search:
    """Room to search any `most_members` of so many vertices."""
    lists = np.zeros((4, most_members + 2), np.uint32)
    low, path = np.full(vertices, NONE, np.uint32), np.empty((most_members, 3), np.uint32)
    return Search(lists[0], lists[1], lists[2], low, lists[3], path)


@subroutine
def find_components(search: Search, size: int, first: Ids, stop: Ids, neighbour: Ids) -> int:
    """Tarjan's search over `size` members, where v leads to `neighbour[first[v]:stop[v]]`.

    Gives the number of components.
    """
    members, found, bounds, low, open_vertices, path = search
    for place in range(size):
        low[members[place]] = 0
    n_components, n_found = 0, 0
    for place in range(size):
        vertex = members[place]
        if low[vertex]:
            continue
        # A vertex is numbered by its height on the stack of open vertices, from 1.
        height, depth, slot, least = as_id(1), 0, first[vertex], as_id(1)
        open_vertices[1], low[vertex] = vertex, 1
        while True:
            end = stop[vertex]
            while slot < end and low[neighbour[slot]]:
                least = min(least, low[neighbour[slot]])
                slot = as_id(slot + 1)
            if slot < end:
                path[depth, 0], path[depth, 1], path[depth, 2] = vertex, slot + 1, least
                vertex, depth, height = neighbour[slot], depth + 1, as_id(height + 1)
                open_vertices[height], low[vertex] = vertex, height
                slot, least = first[vertex], height
                continue
            if least == low[vertex]:
                while height >= least:
                    found[n_found], low[open_vertices[height]] = open_vertices[height], NONE
                    n_found, height = n_found + 1, as_id(height - 1)
                n_components += 1
                bounds[n_components] = n_found
            if depth == 0:
                break
            depth -= 1
            vertex, slot, least = path[depth, 0], path[depth, 1], min(least, path[depth, 2])
    return n_components
