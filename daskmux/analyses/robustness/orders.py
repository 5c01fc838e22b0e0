"""The order of an attack: a named one, a user's list, or what a user's function returns.

In a job's parameters each is one word. A list lies among the job's inputs.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from daskmux.analyses import citations
from daskmux.analyses.functions import UserFunction
from daskmux.analyses.robustness.centralities import MOST_SOURCES, simple_graphs
from daskmux.analyses.robustness.local import by_distance, by_hops
from daskmux.analyses.sweeps import MOST_POINTS, as_list
from daskmux.errors import InputError, one_of
from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.graph import Ids, rank_descending
from daskmux.kernels.cascades.targets import by_degree
from daskmux.kernels.orders.influence import by_influence
from daskmux.network import Label, Multiplex
from daskmux.network.labels import positions_of
lazy from daskmux.analyses.robustness.networks import AttackedNetwork

ADAPTIVE, WORST, GIVEN, REPLAYED = "adaptive", "worst", "given", "replayed"

OrderFunction = Callable[[Multiplex, np.random.Generator], Iterable[Label]]
AttackOrder = str | Iterable[Label] | OrderFunction


class NamedOrder(NamedTuple):
    """An order that users ask for by name."""

    rank: Callable[[AttackedNetwork, Ids], Ids]
    """Given what may be attacked in a random order, which is to break ties."""
    needs_direction: bool
    method: str
    """How the methods paragraph goes on after "Nodes were removed"."""
    removes: tuple[str, ...] = ("nodes",)
    citation: str = ""


def _as_drawn(net: AttackedNetwork, ties: Ids) -> Ids:
    return ties


def _by_centrality(name: str, net: AttackedNetwork, ties: Ids) -> Ids:
    return ties.take(rank_descending(net.ranks(name).take(ties), net.edges.n))


def _by_weight(sign: int, net: AttackedNetwork, ties: Ids) -> Ids:
    assert net.whole is not None
    return ties.take(np.argsort(sign * net.whole.weight.take(ties), kind="stable"))


def _by_distance(net: AttackedNetwork, ties: Ids) -> Ids:
    assert net.whole is not None
    return by_distance(net.whole, ties)


NAMED_ORDERS = {
    "degree": NamedOrder(
        lambda net, ties: by_degree(net.graph, net.edge_worth, ties),
        needs_direction=True,
        method="by their largest degree in the intact layers.",
    ),
    # The cascade's kernel ranks the nodes as it goes.
    ADAPTIVE: NamedOrder(
        _as_drawn,
        needs_direction=True,
        method="by their largest degree, ranked anew after each removal.",
    ),
    "random": NamedOrder(
        _as_drawn, needs_direction=False, method="in random order.", removes=("nodes", "edges")
    ),
    "betweenness": NamedOrder(
        partial(_by_centrality, "betweenness"),
        needs_direction=True,
        method="by their largest unweighted betweenness in the intact layers. In a layer with "
        f"more than {MOST_SOURCES:,} sources, it was estimated from a sample of so many.",
    ),
    "core": NamedOrder(
        partial(_by_centrality, "core"),
        needs_direction=True,
        method="by their largest core number in the intact layers.",
    ),
    "pagerank": NamedOrder(
        partial(_by_centrality, "pagerank"),
        needs_direction=True,
        method="by their largest unweighted PageRank (damping 0.85) in the intact layers.",
    ),
    "influence": NamedOrder(
        lambda net, ties: by_influence(simple_graphs(net.attacked_steps), net.edges.n, ties),
        needs_direction=False,
        method="by their largest collective influence at distance 2, without direction, ranked "
        "anew after each removal.",
        citation=citations.COLLECTIVE_INFLUENCE,
    ),
    "local": NamedOrder(
        lambda net, ties: by_hops(net.attacked_steps, ties),
        needs_direction=False,
        method="breadth first from a random node, along the edges of any attacked layer.",
        citation=citations.LOCAL_ATTACK,
    ),
    "spatial": NamedOrder(
        _by_distance,
        needs_direction=False,
        method="by the distance of their coordinates from those of a random node.",
    ),
    # The search in `worst.py` makes the order, since it needs the whole scenario.
    WORST: NamedOrder(
        _as_drawn,
        needs_direction=True,
        method="in the order with the least area that each run's search found. It began with "
        "ranked and greedy orders, and improved them by reinsertion and random changes.",
        citation=citations.TARGETED_DAMAGE,
    ),
    "weight": NamedOrder(
        partial(_by_weight, -1),
        needs_direction=False,
        method="by weight, the heaviest first.",
        removes=("edges",),
    ),
    "low_weight": NamedOrder(
        partial(_by_weight, 1),
        needs_direction=False,
        method="by weight, the lightest first.",
        removes=("edges",),
    ),
}


class CumulativeOrder(tuple[Label, ...]):
    """The order of a run in which failures accumulated. As an attack, it makes them do so again."""


@dataclass
class OrderCollector:
    """Turns the attacks that a user gives into words, and keeps their lists and functions."""

    nodes: Callable[[], Sequence[Label]]
    inputs: dict[str, Indices] = field(default_factory=dict)
    functions: list[UserFunction] = field(default_factory=list)

    def word_for(self, attack: Any) -> str:
        """The value of the parameter `attack`."""
        if isinstance(attack, str):
            return one_of("attack", attack, NAMED_ORDERS)
        if callable(attack):
            self.functions.append(UserFunction.of(attack, "attack"))
            return self.functions[-1].reference
        word = REPLAYED if isinstance(attack, CumulativeOrder) else GIVEN
        if self.inputs:
            word = f"{word}_{len(self.inputs) + 1}"
        self.inputs[input_name(word)] = node_positions("attack", attack, self.nodes())
        return word


def input_name(word: str) -> str:
    """Where the job's inputs hold the list that a word stands for."""
    return word.replace(GIVEN, "order").replace(REPLAYED, "order")


def node_positions(what: str, labels: Any, nodes: Sequence[Label]) -> Indices:
    """The positions of a list of distinct nodes."""
    # One more than there are nodes, so that a repeat is named as such.
    return positions_of(as_list(what, labels, len(nodes) + 1), nodes, "node")


def with_names(attacks: Any) -> Any:
    """The values of a sweep of `attack`, where a function is labelled with its name."""
    if isinstance(attacks, Mapping):
        return attacks
    attacks = as_list("The sweep of attack", attacks, MOST_POINTS)
    if all(isinstance(attack, str) for attack in attacks):
        return attacks
    names = [at if isinstance(at, str) else getattr(at, "__name__", None) for at in attacks]
    if None in names or max(Counter(names).values()) > 1:
        raise InputError(
            "These attacks have no distinct names. Name them, as in "
            "sweep={'attack': {'mine': my_order, 'hubs': 'degree'}}."
        )
    return dict(zip(names, attacks, strict=True))
