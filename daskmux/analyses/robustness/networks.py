"""One network, made ready for the attacks of one rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from daskmux.analyses.models import DrawnEdges
from daskmux.analyses.robustness.dependencies import rows_of_interlayer
from daskmux.analyses.robustness.orders import NAMED_ORDERS
from daskmux.analyses.robustness.rules import FROM_INTERLAYER, AttackRule
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.cascades.failures import Dependencies, with_needs, without_needs
from daskmux.kernels.cascades.graph import CopyGraph, Flags, build_graph
from daskmux.kernels.cascades.rules import Paths
from daskmux.network import Multiplex
from daskmux.network.labels import counted
from daskmux.runtime.plan import Arrays


@dataclass(frozen=True)
class AttackedNetwork:
    """What the runs on one network share. Each part is worked out when it is first needed."""

    edges: DrawnEdges
    rule: AttackRule
    inputs: Arrays
    """The job's `dependencies`, `attacked_layers` and `protected`, as positions."""
    whole: Multiplex | None
    """The network with its labels. A model need not make it for a rule that does not use it."""

    @cached_property
    def graph(self) -> CopyGraph:
        """The graph of the nodes' copies."""
        n, offsets, source, target, _ = self.edges
        one_way = self._directed & (self.rule.connectivity == "strong")
        return build_graph(n, offsets, source, target, one_way)

    @cached_property
    def edge_worth(self) -> Indices:
        """What an edge of each layer adds to a degree: nothing if the layer is not attacked."""
        attacked = np.zeros(len(self._directed), bool)
        attacked[self.inputs.get("attacked_layers", slice(None))] = True
        return np.where(self._directed, 1, 2) * attacked

    @cached_property
    def n_targets(self) -> int:
        """The number of nodes that p is a fraction of."""
        return int(np.count_nonzero(self._in_attacked_layers))

    @cached_property
    def is_attackable(self) -> Flags:
        """By node."""
        attackable = self._in_attacked_layers.copy()
        attackable[self.inputs.get("protected", [])] = False
        return attackable

    @cached_property
    def dependency_rows(self) -> Indices:
        """Positions of node, layer, needs_node and needs_layer."""
        if self.rule.dependencies == FROM_INTERLAYER:
            assert self.whole is not None
            return rows_of_interlayer(self.whole)
        return self.inputs.get("dependencies", np.empty((0, 4), np.int64))

    @cached_property
    def dependencies(self) -> Dependencies:
        """Which copies exist, and which they need."""
        n = self.edges.n
        if not self.rule.exempts_absent:
            return without_needs(np.ones(n * len(self._directed), bool))
        if not self.rule.dependencies:
            return without_needs(self._has_edge)
        node, layer, needs_node, needs_layer = self.dependency_rows.T
        needy, needed = layer * n + node, needs_layer * n + needs_node
        return with_needs(self._has_edge, needy, needed, self.rule.needs == "all")

    @cached_property
    def layer_nodes(self) -> Indices:
        """The number of nodes that each layer's sizes are fractions of."""
        counts: Indices = self.dependencies.present.reshape(-1, self.edges.n).sum(axis=1)
        if not counts.any():
            raise InputError("This network has no edge, so no node exists in any of its layers.")
        return counts

    @cached_property
    def weights(self) -> Floats:
        """For each row of a `Collapse`, what scales its sizes to a layer of all N nodes."""
        if self.rule.cascade in ("mutual", "union"):
            return np.ones(1)
        return self.edges.n / np.where(self.layer_nodes > 0, self.layer_nodes, np.inf)

    @cached_property
    def giant_size(self) -> float:
        """On that scale, a giant component exceeds √N, where N is each layer's own number."""
        weights = self.weights[self.weights > 0]
        # The margin only absorbs rounding.
        return float(np.sqrt(self.edges.n * weights).mean()) + 1e-7

    @cached_property
    def paths(self) -> Paths:
        """Every edge, within a layer or between two, as a step from one copy to another."""
        assert self.whole is not None
        between = self.whole.interlayer_edges
        source, target = self._copies_of_ends
        directed = np.append(
            np.repeat(self._directed, np.diff(self.edges.offsets)),
            np.full(between.n_edges, between.directed is not False),
        )
        one_way = self.rule.connectivity == "strong" and bool(directed.any())
        if one_way:
            back = ~directed
            source, target = np.append(source, target[back]), np.append(target, source[back])
        return Paths(source.astype(np.uint32), target.astype(np.uint32), one_way)

    @cached_property
    def _directed(self) -> Flags:
        return np.array([way is not False for way in self.edges.directed], bool)

    @cached_property
    def _copies_of_ends(self) -> tuple[Indices, Indices]:
        assert self.whole is not None
        n, offsets, source, target, _ = self.edges
        base = np.repeat(np.arange(len(offsets) - 1) * n, np.diff(offsets))
        between = self.whole.interlayer_edges
        return (
            np.append(base + source, between.source_layer.astype(np.int64) * n + between.source),
            np.append(base + target, between.target_layer.astype(np.int64) * n + between.target),
        )

    @cached_property
    def _has_edge(self) -> Flags:
        """By copy. Self loops and edges between layers count."""
        has_edge = np.zeros(self.edges.n * len(self._directed), bool)
        for copies in self._copies_of_ends:
            has_edge[copies] = True
        return has_edge

    @cached_property
    def _in_attacked_layers(self) -> Flags:
        if "attacked_layers" not in self.inputs:
            return np.ones(self.edges.n, bool)
        has_edge = self._has_edge.reshape(-1, self.edges.n)
        found: Flags = np.any(has_edge[self.inputs["attacked_layers"]], axis=0)
        if not found.any():
            raise InputError("The attacked layers have no edge, so there is nothing to attack.")
        return found


def checked_for(net: Multiplex, rule: AttackRule) -> Multiplex:
    """Refuse a network that leaves open what the rule must know, and settle its direction."""
    if not net.nodes or not net.layers:
        raise InputError("This network has no nodes, so there is nothing to attack.")
    n_between = net.interlayer_edges.n_edges
    if n_between and not rule.dependencies and rule.cascade != "union":
        raise InputError(
            f"This network has {counted(n_between, 'edge')} between layers. Say what they mean: "
            "paths, with cascade='union' (--cascade union); or that the target needs the source, "
            "with dependencies='interlayer' (--dependencies interlayer). To leave them out, read "
            "it with interlayer='drop' (--interlayer drop)."
        )
    by_direction = rule.attack in NAMED_ORDERS and NAMED_ORDERS[rule.attack].needs_direction
    return net.with_known_direction() if by_direction or rule.connectivity == "strong" else net
