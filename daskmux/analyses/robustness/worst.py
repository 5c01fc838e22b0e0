"""The search for the order of attack that leaves the smallest area under the rule at hand.

It starts from the named orders and some greedy ones, puts their nodes back in a better order, and
then tries random changes to the best. Every order is judged by the rule itself, and a change is
kept only if it does no harm. The effort depends on the network's size, never on the clock.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from daskmux.analyses.robustness.centralities import simple_graphs
from daskmux.analyses.robustness.curves import averaged, collapse_of
from daskmux.analyses.robustness.heuristics import HEURISTICS, MOST_BATCHES, greedy_order
from daskmux.analyses.robustness.networks import AttackedNetwork
from daskmux.analyses.robustness.orders import NAMED_ORDERS
from daskmux.analyses.robustness.thresholds import summed_size
from daskmux.kernels.arrays import Floats
from daskmux.kernels.cascades.graph import Ids
from daskmux.kernels.cascades.rules import Scenario
from daskmux.kernels.orders.reinsertion import reinserted
from daskmux.kernels.orders.rows import Rows

STARTING_ORDERS = ("degree", "betweenness", "core", "pagerank", "influence", "random", "local")
FEWEST_CHANGES, MOST_CHANGES = 100, 2000
EDGES_PER_SEARCH = 20_000_000
FINALISTS = 3
MOST_CHOICES = 256


class Trial(NamedTuple):
    """An order, and what it does."""

    order: Ids
    largest: Floats
    area: float


def n_changes(nodes: int, layers: int, edges: int) -> int:
    """How many changes a search tries."""
    affordable = EDGES_PER_SEARCH // (edges + nodes * layers)
    return min(max(affordable, FEWEST_CHANGES), MOST_CHANGES, 50 * nodes)


def worst_order(net: AttackedNetwork, scenario: Scenario, rng: np.random.Generator) -> Ids:
    """One search. The scenario's order holds the nodes that may be attacked, and breaks ties."""
    ties, search = scenario.attack.order, OrderSearch(net, scenario, rng)
    if len(ties) < 2:
        return ties
    adaptive = scenario._replace(attack=scenario.attack._replace(adaptive=True))
    baseline = search.trial(collapse_of(net, adaptive)[0].order)
    trials = [baseline, *(search.trial(NAMED_ORDERS[at].rank(net, ties)) for at in STARTING_ORDERS)]

    to_collapse = int(np.count_nonzero(baseline.largest > net.giant_size))
    batch = 1 + 2 * to_collapse // MOST_BATCHES
    behind = scenario.with_order(baseline.order)
    trials += [search.trial(greedy_order(net, behind, one, batch, rng)) for one in HEURISTICS]

    changes = n_changes(net.edges.n, len(net.edge_worth), len(net.edges.source))
    finalists = sorted(trials, key=lambda trial: trial.area)[:FINALISTS]
    improved = [search.improved(trial, changes // (3 * FINALISTS)) for trial in finalists]
    return search.improved(min(improved, key=lambda trial: trial.area), 2 * changes // 3).order


@dataclass(frozen=True)
class OrderSearch:
    """Judges orders, and changes them at random."""

    net: AttackedNetwork
    scenario: Scenario
    rng: np.random.Generator

    def trial(self, order: Ids) -> Trial:
        """Attack in this order."""
        collapse, _ = collapse_of(self.net, self.scenario.with_order(order))
        largest = averaged(self.net, collapse.largest)
        return Trial(order, largest, summed_size(largest))

    def improved(self, best: Trial, changes: int) -> Trial:
        """The best after so many changes."""
        kinds = (self._reinsert, self._reinsert, self._defer_idle, self._postpone, self._advance)
        for turn in range(changes):
            order = kinds[turn % len(kinds)](best, self._span(best))
            if (
                not np.array_equal(order, best.order)
                and (new := self.trial(order)).area <= best.area
            ):
                best = new
        return best

    def _span(self, trial: Trial) -> range:
        """A part of the order. It mostly lies where the largest component is still large."""
        weight = np.sqrt(np.maximum(trial.largest[:-1] - 1, 0) + 1e-3).cumsum()
        start, last = np.sort(np.searchsorted(weight, self.rng.random(2) * weight[-1]))
        return range(0 if self.rng.random() < 0.2 else start, min(last + 2, len(trial.order)))

    def _reinsert(self, trial: Trial, span: range) -> Ids:
        """Put the span's nodes back greedily, by their components in all layers or in one."""
        layers = len(self.net.path_steps)
        weight = self.rng.exponential(size=layers)
        if self.rng.random() < 0.4:
            weight = (weight == weight.max()).astype(float)
        choices = 1 + self._some(min(len(span), MOST_CHOICES))
        return reinserted(self._neighbours, trial.order, span, choices, weight)

    def _defer_idle(self, trial: Trial, span: range) -> Ids:
        """Move the span's removals that cost the largest component least to its end."""
        drops = -np.diff(trial.largest)[span.start : span.stop]
        is_idle = (drops <= drops.min()) & (self.rng.random(len(span)) < self.rng.random() * 2)
        order = trial.order.copy()
        order[span] = order[span][np.argsort(is_idle, kind="stable")]
        return order

    def _postpone(self, trial: Trial, span: range) -> Ids:
        """Move a few of the span's first nodes to its end."""
        order = trial.order.copy()
        order[span] = np.roll(order[span], -self._some(min(len(span), 3)))
        return order

    def _advance(self, trial: Trial, span: range) -> Ids:
        """Move a costly removal, with some of those just before it, to the span's start."""
        drops = -np.diff(trial.largest)[span.start : span.stop]
        stop = (
            span.start + 1 + int(((drops + 1e-3) * self.rng.exponential(size=len(span))).argmax())
        )
        order = trial.order.copy()
        part = order[span.start : stop]
        part[:] = np.roll(part, self._some(min(len(part), 8)))
        return order

    def _some(self, most: int) -> int:
        """A number from 1 to `most`, even on a logarithmic scale."""
        return int((most + 1) ** self.rng.random())

    @cached_property
    def _neighbours(self) -> Rows:
        return simple_graphs(self.net.path_steps)
