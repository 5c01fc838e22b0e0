"""A random graph with given degrees, by a Markov chain of edge swaps.

A step picks two edges and exchanges their targets, unless that makes a loop or an edge that exists.
A refused step counts too, so that every graph is equally likely in the end (Fosdick, Larremore,
Nishimura and Ugander, SIAM Review 60, 315, 2018). No such swap can reverse a directed triangle, so
some steps pass the targets around among three edges.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices
from daskmux.kernels.draws import first_state, uniform
from daskmux.kernels.jit import inline, kernel

STEPS_PER_EDGE = 20
LEAST_STEPS = 500
_FREE = -1


def swapped(
    source: NDArray[Any], target: NDArray[Any], undirected: bool, random: np.random.Generator
) -> tuple[Indices, Indices]:
    """Other edges with the same degrees. If directed edges came sorted by source, they stay so.

    An undirected edge is given as source < target.
    """
    sources, targets = np.unique(source), np.unique(target)
    if undirected:
        sources = targets = np.union1d(sources, targets)
    if (4 if undirected else 2) * len(source) <= len(sources) * len(targets):
        return _run_chain(source, target, undirected, random)
    # In a dense graph nearly every swap is refused, so the missing edges are swapped instead.
    joined = sources[:, None] < targets if undirected else sources[:, None] != targets
    missing = joined.copy()
    missing[np.searchsorted(sources, source), np.searchsorted(targets, target)] = False
    row, column = np.nonzero(missing)
    tails, heads = _run_chain(sources[row], targets[column], undirected, random)
    joined[np.searchsorted(sources, tails), np.searchsorted(targets, heads)] = False
    row, column = np.nonzero(joined)
    return sources[row], targets[column]


def _run_chain(
    source: NDArray[Any], target: NDArray[Any], undirected: bool, random: np.random.Generator
) -> tuple[Indices, Indices]:
    source, target = source.astype(np.int64), target.astype(np.int64)
    if len(source) > 1:
        table = np.full(4 << len(source).bit_length(), _FREE)
        steps = LEAST_STEPS + STEPS_PER_EDGE * len(source)
        _swap(source, target, undirected, table, steps, int(random.integers(2**63)))
    if undirected:
        return np.minimum(source, target), np.maximum(source, target)
    return source, target


@kernel
def _swap(
    source: Indices, target: Indices, undirected: bool, table: Indices, steps: int, seed: int
) -> None:
    """`table` is an empty hash table, which comes to hold the current edges."""
    for edge in range(len(source)):
        key = _key(source[edge], target[edge], undirected)
        table[_slot(table, key)] = key
    state = first_state(seed, 0)
    edges, heads = np.empty(3, np.int64), np.empty(3, np.int64)
    for step in range(steps):
        count = 3 if step % 8 == 0 and not undirected else 2
        for k in range(count):
            state, draw = uniform(state)
            end = min(int(draw * 2 * len(source)), 2 * len(source) - 1)
            edge = edges[k] = end >> 1
            if undirected and end & 1:
                source[edge], target[edge] = target[edge], source[edge]
        for k in range(count):
            tail, head = source[edges[k]], target[edges[k - 1 if k else count - 1]]
            if tail == head or table[_slot(table, _key(tail, head, undirected))] != _FREE:
                break
            heads[k] = head
        else:
            for k in range(count):
                edge = edges[k]
                _remove(table, _key(source[edge], target[edge], undirected))
                target[edge] = heads[k]
                key = _key(source[edge], target[edge], undirected)
                table[_slot(table, key)] = key


@inline
def _key(tail: int, head: int, undirected: bool) -> int:
    return head << 32 | tail if undirected and head < tail else tail << 32 | head


@inline
def _home(table: Indices, key: int) -> int:
    mixed = np.uint64(key ^ key >> 29) * np.uint64(0x9E3779B97F4A7C15)
    return int(np.int64(mixed >> np.uint64(32))) & len(table) - 1


@inline
def _slot(table: Indices, key: int) -> int:
    """Where the key is, or else the free slot where it would go."""
    slot = _home(table, key)
    while table[slot] != key and table[slot] != _FREE:
        slot = (slot + 1) & len(table) - 1
    return slot


@inline
def _remove(table: Indices, key: int) -> None:
    """Later keys move back into the gap, so that a search for them does not stop at it."""
    mask = len(table) - 1
    gap = _slot(table, key)
    slot = (gap + 1) & mask
    while table[slot] != _FREE:
        if (slot - _home(table, table[slot])) & mask >= (slot - gap) & mask:
            table[gap] = table[slot]
            gap = slot
        slot = (slot + 1) & mask
    table[gap] = _FREE
