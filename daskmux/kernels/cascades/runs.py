"""One run of an attack: its random draws, and the kernel that its rule calls for."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daskmux.kernels.cascades.giant import adaptive_giant_sizes, giant_sizes
from daskmux.kernels.cascades.graph import Flags, Graph, Ids, Longs
from daskmux.kernels.cascades.isolation import fail_copies, isolation_sizes
from daskmux.kernels.cascades.mutual import mutual_sizes
from daskmux.kernels.cascades.targets import by_degree
from daskmux.kernels.draws import key_of, permutation

GIVEN = "given"


class Rule(NamedTuple):
    cascade: str
    connectivity: str
    attack: str
    coupling: float


class Run(NamedTuple):
    order: Ids
    coupled: Flags
    sizes: NDArray[np.float64]
    """The largest and the second component in nodes, averaged over layers, for each step."""


def share_of(n: int, fraction: ArrayLike) -> Longs:
    """A fraction of `n` nodes as a count. A half rounds up, even if the float falls just short."""
    return np.floor(np.multiply(fraction, n) + (0.5 + 1e-9)).astype(np.int64)


def attacked_at(n: int, p: ArrayLike) -> Longs:
    """How many of `n` nodes have been attacked when the fraction `p` is kept."""
    return share_of(n, np.subtract(1, p))


def draw_reshuffle(seed: int, run: int, n: int) -> Ids:
    """The permutation π of a run. In every layer it turns i → j into i → π[j]."""
    return permutation(key_of(seed, "reshuffle"), run, n)


def run_attack(
    graph: Graph, rule: Rule, attacked: Longs, seed: int, run: int, given: Ids | None = None
) -> Run:
    """Measure the network after each number of attacks in `attacked`, which must rise."""
    order, coupled = _draw(graph, rule, seed, run, given)
    adaptive = rule.attack == "adaptive"
    if rule.cascade == "isolation":
        order, failed_after = fail_copies(graph, order, coupled, adaptive, True)
        sizes = isolation_sizes(graph, failed_after, attacked)
    elif rule.cascade == "mutual":
        if adaptive:
            order, _ = fail_copies(graph, order, coupled, True, False)
        sizes = mutual_sizes(graph, order, attacked)
    else:
        if adaptive:
            order, survivors = adaptive_giant_sizes(graph, order, coupled)
            survivors = survivors[attacked]
        else:
            survivors = giant_sizes(graph, order, coupled, attacked)
        sizes = np.stack([survivors, np.full(len(attacked), np.nan)])
    return Run(order, coupled, sizes / len(graph.one_way))


def _draw(graph: Graph, rule: Rule, seed: int, run: int, given: Ids | None) -> tuple[Ids, Flags]:
    """The same numbers serve every rule, so that rules differ by their effect and not by chance."""
    order = permutation(key_of(seed, "attack"), run, graph.n)
    if rule.attack == "degree":
        order = by_degree(graph, order)
    elif given is not None:
        order = np.concatenate([given, order[~np.isin(order, given, kind="table")]])
    if rule.coupling in (0, 1):
        return order, np.full(graph.n, bool(rule.coupling))
    lots = permutation(key_of(seed, "coupling"), run, graph.n)
    return order, lots < share_of(graph.n, rule.coupling)
