"""One network, made ready for the attacks of one rule."""

from dataclasses import dataclass, field
from functools import cached_property, reduce

import numpy as np

from daskmux.analyses.models import DrawnEdges
from daskmux.analyses.robustness.centralities import CENTRALITIES, Steps, merged
from daskmux.analyses.robustness.dependencies import rows_of_interlayer
from daskmux.analyses.robustness.orders import NAMED_ORDERS
from daskmux.analyses.robustness.rules import FROM_INTERLAYER, AttackRule
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.cascades.failures import Dependencies, with_needs, without_needs
from daskmux.kernels.cascades.graph import CopyGraph, Flags, Ids, build_graph
from daskmux.kernels.cascades.rules import Paths
from daskmux.kernels.streams import stream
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
    seed: int
    _ranks: dict[str, Ids] = field(default_factory=dict)

    @cached_property
    def graph(self) -> CopyGraph:
        """The graph of the nodes' copies."""
        n, offsets, source, target, _ = self.edges
        return build_graph(n, offsets, source, target, self.one_way)

    @cached_property
    def one_way(self) -> Flags:
        """For each layer, whether paths must follow the edges' direction."""
        return self._directed & (self.rule.connectivity == "strong")

    @cached_property
    def attacked_steps(self) -> list[Steps]:
        """The attacked layers, each with its own direction."""
        return self._steps(self._directed)

    @cached_property
    def path_steps(self) -> list[Steps]:
        """The attacked layers as the rule's paths may use them: under union, as one."""
        layers = self._steps(self.one_way)
        return [merged(layers)] if self.rule.cascade == "union" else layers

    def ranks(self, centrality: str) -> Ids:
        """The nodes' ranks by their largest value in an attacked layer, from 0 for the least."""
        if centrality not in self._ranks:
            rng, measure = stream(self.seed, centrality), CENTRALITIES[centrality]
            values = reduce(np.maximum, (measure(layer, rng) for layer in self.attacked_steps))
            # Values that differ by rounding alone are tied.
            rounded = np.round(values / (values.max() or 1), 12)
            self._ranks[centrality] = np.unique(rounded, return_inverse=True)[1].astype(np.uint32)
        return self._ranks[centrality]

    @cached_property
    def edge_ends(self) -> tuple[Ids, Ids]:
        """The source and target of each edge within a layer, as copies."""
        n, offsets, source, target, _ = self.edges
        base = np.repeat(np.arange(len(offsets) - 1, dtype=np.uint32) * n, np.diff(offsets))
        return base + source.view(np.uint32), base + target.view(np.uint32)

    @cached_property
    def attacked_edges(self) -> Ids:
        """The positions of the edges of the attacked layers, without self loops."""
        if not len(found := self._edges_in(self.edge_worth > 0)):
            raise InputError("The attacked layers have no edge, so there is nothing to attack.")
        return found

    @cached_property
    def spared_edges(self) -> Ids:
        """The same for the other layers."""
        return self._edges_in(self.edge_worth == 0)

    @cached_property
    def edge_worth(self) -> Indices:
        """What an edge of each layer adds to a degree: nothing if the layer is not attacked."""
        attacked = np.zeros(len(self._directed), bool)
        attacked[self.inputs.get("attacked_layers", slice(None))] = True
        return np.where(self._directed, 1, 2) * attacked

    @cached_property
    def n_targets(self) -> int:
        """The number of nodes or edges that p is a fraction of."""
        if self.rule.remove == "edges":
            return len(self.attacked_edges)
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
        edge = np.arange(len(source))
        if one_way:
            back = np.flatnonzero(~directed)
            source, target = np.append(source, target[back]), np.append(target, source[back])
            edge = np.append(edge, back)
        return Paths(source.astype(np.uint32), target.astype(np.uint32), one_way, edge)

    def _steps(self, directed: Flags) -> list[Steps]:
        n, offsets, source, target, _ = self.edges
        layers = []
        for layer in np.flatnonzero(self.edge_worth):
            tail, head = (ends[offsets[layer] : offsets[layer + 1]] for ends in (source, target))
            steps = Steps(n, tail[tail != head], head[tail != head])
            layers.append(steps if directed[layer] else steps.both_ways())
        return layers

    def _edges_in(self, layers: Flags) -> Ids:
        _, offsets, source, target, _ = self.edges
        is_chosen = np.repeat(layers, np.diff(offsets)) & (source != target)
        return np.flatnonzero(is_chosen).astype(np.uint32)

    @cached_property
    def _directed(self) -> Flags:
        return np.array([way is not False for way in self.edges.directed], bool)

    @cached_property
    def _copies_of_ends(self) -> tuple[Indices, Indices]:
        assert self.whole is not None
        n, (source, target) = self.edges.n, self.edge_ends
        between = self.whole.interlayer_edges
        return (
            np.append(source, between.source_layer.astype(np.int64) * n + between.source),
            np.append(target, between.target_layer.astype(np.int64) * n + between.target),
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
    # Two edges that may be one, listed both ways, would count twice.
    by_direction |= rule.remove == "edges"
    return net.with_known_direction() if by_direction or rule.connectivity == "strong" else net
