"""The order of an attack: a named one, a user's list, or what a user's function returns.

In a job's parameters each is one word. A list lies among the job's inputs.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from daskmux.analyses.functions import UserFunction
from daskmux.analyses.sweeps import MOST_POINTS, as_list
from daskmux.errors import InputError, one_of
from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.graph import Ids
from daskmux.kernels.cascades.targets import by_degree
from daskmux.network import Label, Multiplex
from daskmux.network.labels import positions_of

if TYPE_CHECKING:
    from daskmux.analyses.robustness.networks import AttackedNetwork

ADAPTIVE, GIVEN, REPLAYED = "adaptive", "given", "replayed"

OrderFunction = Callable[[Multiplex, np.random.Generator], Iterable[Label]]
AttackOrder = str | Iterable[Label] | OrderFunction


class NamedOrder(NamedTuple):
    """An order that users ask for by name."""

    rank: Callable[["AttackedNetwork", Ids], Ids]
    """Given the nodes that may be attacked in a random order, which is to break ties."""
    needs_direction: bool
    method: str
    """A sentence for the methods paragraph."""


NAMED_ORDERS = {
    "degree": NamedOrder(
        lambda net, ties: by_degree(net.graph, net.edge_worth, ties),
        needs_direction=True,
        method="Nodes were removed by their largest degree in the intact layers.",
    ),
    # The cascade's kernel ranks the nodes as it goes.
    ADAPTIVE: NamedOrder(
        lambda net, ties: ties,
        needs_direction=True,
        method="Nodes were removed by their largest degree, ranked anew after each removal.",
    ),
    "random": NamedOrder(
        lambda net, ties: ties,
        needs_direction=False,
        method="Nodes were removed in random order.",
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
