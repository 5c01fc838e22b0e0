"""Null models: random networks that keep some features of a given one, and lose all others."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.models import DrawnEdges, NetworkModel, NetworkSize, SpecEntry, checked_draw
from daskmux.errors import InputError, one_of
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.draws import key_of, permutation
from daskmux.kernels.layers.swaps import swapped
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.network.edges import Rows, is_undirected
from daskmux.network.fields import EDGE_TABLE, changed
from daskmux.network.labels import listed
from daskmux.runtime.plan import Spec

NULLS = ("targets", "nodes", "edges", "layers")


@dataclass(frozen=True)
class Reshuffled(NetworkModel):
    """A null model of a network. It draws a new reshuffle for each seed and run.

    Edges between layers and data about nodes stay as they are.

    Parameters
    ----------
    network : Multiplex
        The network to reshuffle.
    by : {"targets", "nodes", "edges", "layers"}, default "targets"
        - "targets" turns i → j into i → π(j), with one permutation π for all layers, and drops
          self loops. Each node keeps its out-degrees and gets another's in-degrees. The layers
          must be directed.
        - "nodes" permutes each layer's nodes on their own, among all nodes that have an edge.
          Each layer keeps its shape and weights.
        - "edges" rewires each layer. Each node keeps its degrees, in and out, and the layer's
          weights are dealt to the new edges at random.
        - "layers" scales each layer to total weight 1, and deals the edges to other layers. Each
          pair of nodes keeps its edges with their weights, and each layer its number of edges.
          Directed and undirected layers exchange none.

    Examples
    --------
    >>> import numpy as np
    >>> import daskmux as dm
    >>> net = dm.planted_multiplex(50)
    >>> null = dm.Reshuffled(net, by="edges").sample(seed=1)
    >>> null == net
    False
    >>> np.array_equal(null.adjacency("A1").sum(axis=1), net.adjacency("A1").sum(axis=1))
    True
    """

    kind = "reshuffled"
    title = "Reshuffled network"

    network: Multiplex
    by: str = "targets"

    def __post_init__(self) -> None:
        if not isinstance(self.network, Multiplex):
            kind = type(self.network).__name__
            raise InputError(f"Only a Multiplex can be reshuffled; got a {kind}.")
        if one_of("by", self.by, NULLS) == "nodes":
            return
        net = self.network.with_known_direction()
        undirected = [at for at, way in zip(net.layers, net.directed, strict=True) if not way]
        if self.by == "targets" and undirected:
            raise InputError(
                "A reshuffle of targets parts a node's outgoing edges from its incoming ones, so "
                f"it needs directed layers. These are undirected: {listed(undirected)}. Reshuffle "
                'by="nodes", "edges" or "layers" (--by) instead.'
            )
        object.__setattr__(self, "network", net)

    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """Draw one reshuffle.

        Parameters
        ----------
        seed, run : int, default 0
            The reshuffle depends on these alone. It is the one that an analysis with this seed
            draws in this run.

        Returns
        -------
        Multiplex
            With the same nodes and layers.

        Examples
        --------
        >>> import daskmux as dm
        >>> model = dm.Reshuffled(dm.planted_multiplex(50), by="nodes")
        >>> model.sample(seed=1) == model.sample(seed=1)
        True
        """
        net, (seed, run) = self.network, checked_draw(seed, run)
        if self.by == "targets":
            rows = _permute_targets(net, seed, run)
        elif self.by == "nodes":
            rows = _permute_nodes(net, stream(seed, "null", run))
        elif self.by == "edges":
            rows = _rewire(net, stream(seed, "null", self.by, run))
        else:
            edges, layer = dealt_edges(net, stream(seed, "null", self.by, run))
            rows = Rows(layer, net.source[edges], net.target[edges], _scaled_weights(net)[edges])
        drawn = with_rows(net, rows).with_step("Reshuffled", {"by": self.by})
        return drawn.with_step("sample", {"seed": seed, "run": run})

    def _spec_entry(self) -> SpecEntry:
        # The default is left out, so that stores which know no other null keep their job.
        parameters = {} if self.by == "targets" else {"by": self.by}
        return SpecEntry(parameters, self.network.to_arrays(), self.network.history)

    @classmethod
    def _from_spec(cls, spec: Spec) -> Self:
        net = Multiplex.from_arrays(spec.inputs, spec.history)
        return cls(net, spec.parameters.get("by", "targets"))

    def _edges(self, seed: int, run: int) -> DrawnEdges:
        if self.by != "targets":
            return super()._edges(seed, run)
        # Sorting the edges would take longer than an attack, which ignores the new self loops.
        net = self.network.without_loops()
        target = _new_targets(net, seed, run)
        return DrawnEdges(len(net.nodes), net.offsets, net.source, target, net.directed)

    def _size(self) -> NetworkSize:
        net = self.network
        return NetworkSize(len(net.nodes), len(net.layers), len(net.weight))


def with_rows(net: Multiplex, rows: Rows) -> Multiplex:
    """The network with other edges within its layers."""
    other = Multiplex.from_edges(
        *rows, nodes=len(net.nodes), layers=len(net.layers), directed=net.directed
    )
    return changed(net, **{name: getattr(other, name) for name in EDGE_TABLE})


def _permute_nodes(net: Multiplex, random: np.random.Generator) -> Rows:
    ends = np.stack([net.source, net.target])
    pool, moved = np.flatnonzero(np.bincount(ends.ravel())), np.empty(len(net.nodes), np.int32)
    for position in range(len(net.layers)):
        active, span = net.active_nodes(position), net.span(position)
        moved[active] = random.choice(pool, len(active), replace=False)
        ends[:, span] = moved[ends[:, span]]
    return net.rows()._replace(source=ends[0], target=ends[1])


def dealt_edges(net: Multiplex, random: np.random.Generator) -> tuple[Indices, Indices]:
    """Each edge's row in the edge table, and its new layer. Self loops stay in their layers.

    It swaps edges in the bipartite graph of node pairs and layers.
    """
    layer, is_loop = net.rows().layer, net.source == net.target
    undirected = is_undirected(net.directed)[layer]
    rows, layers = [np.flatnonzero(is_loop)], [layer[is_loop]]
    for chosen in (undirected, ~undirected):
        edges = np.flatnonzero(chosen & ~is_loop)
        keys = net.source[edges].astype(np.int64) * len(net.nodes) + net.target[edges]
        by_pair = np.argsort(keys, kind="stable")
        pair = len(net.layers) + np.unique(keys[by_pair], return_inverse=True)[1]
        layers.append(swapped(pair, layer[edges[by_pair]], False, random)[1])
        # Where a pair stands in every layer no swap is possible, but its weights still move.
        rows.append(edges[np.lexsort((random.random(len(keys)), keys))])
    return np.concatenate(rows), np.concatenate(layers)


def _new_targets(net: Multiplex, seed: int, run: int) -> NDArray[np.int32]:
    moved = permutation(key_of(seed, "reshuffle"), run, len(net.nodes))
    return moved.view(np.int32).take(net.target)


def _permute_targets(net: Multiplex, seed: int, run: int) -> Rows:
    net = net.without_loops()
    rows = net.rows()._replace(target=_new_targets(net, seed, run))
    return rows.take(rows.source != rows.target)


def _rewire(net: Multiplex, random: np.random.Generator) -> Rows:
    rows = Rows(*(column.copy() for column in net.rows()))
    for position, directed in enumerate(net.directed):
        span = net.span(position)
        edges = span.start + np.flatnonzero(net.source[span] != net.target[span])
        rewired = swapped(net.source[edges], net.target[edges], not directed, random)
        rows.source[edges], rows.target[edges] = rewired
        rows.weight[edges] = random.permutation(net.weight[edges])
    return rows


def _scaled_weights(net: Multiplex) -> Floats:
    """The edges of each layer add up to 1. Self loops do not count, and keep their weights."""
    weight = net.weight.copy()
    for position in range(len(net.layers)):
        span = net.span(position)
        edges = span.start + np.flatnonzero(net.source[span] != net.target[span])
        # Dividing by the largest first keeps the sum of huge weights finite.
        relative = weight[edges] / weight[edges].max(initial=0)
        weight[edges] = np.maximum(relative / relative.sum(), np.finfo(float).smallest_subnormal)
    return weight
