"""A multiplex network: labelled layers over one set of labelled nodes."""

import html
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from daskmux.errors import InputError, one_of, real_number, unwrapped
from daskmux.network.edges import (
    Place,
    Rows,
    both_ways,
    checked_weights,
    count_reciprocated,
    edge_table,
)
from daskmux.network.groups import layer_groups
from daskmux.network.labels import Label, checked_labels, counted, label_array, listed, positions_of
from daskmux.network.matrices import read_stack

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Direction = bool | None
DIRECTION_NAMES = {True: "directed", False: "undirected", None: "unstated"}
_TABLE = ("offsets", "source", "target", "weight")


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex:
    """Layers over shared nodes. Make one with `daskmux.read` or `from_matrices`; it never changes.

    The edges of the layer at position k are the rows `offsets[k]:offsets[k + 1]` of `source`,
    `target` and `weight`, sorted and without repeats. An undirected edge stands once, with
    source <= target. Self loops are kept, and every analysis ignores them.
    """

    nodes: tuple[Label, ...]
    layers: tuple[Label, ...]
    directed: tuple[Direction, ...]
    """For each layer True, False, or None where the input did not say."""
    offsets: NDArray[np.int64]
    source: NDArray[np.int32]
    """Positions in `nodes`, as in `target`."""
    target: NDArray[np.int32]
    weight: NDArray[np.float64]

    def __post_init__(self) -> None:
        for name, dtype in zip(_TABLE, (np.int64, np.int32, np.int32, np.float64), strict=True):
            column = np.ascontiguousarray(getattr(self, name), dtype=dtype).view()
            column.flags.writeable = False
            object.__setattr__(self, name, column)

    @classmethod
    def from_edges(
        cls,
        layer: ArrayLike,
        source: ArrayLike,
        target: ArrayLike,
        weight: ArrayLike | None = None,
        *,
        nodes: Iterable[Label] | int,
        layers: Iterable[Label] | int,
        directed: Direction | Sequence[Direction] = None,
        negative: str = "error",
        place: Place | None = None,
    ) -> "Multiplex":
        """Build from positions in `layers` and `nodes`, which are labels or just a count.

        Rows may come in any order. Repeats add, and weight 0 is no edge. An undirected edge may be
        listed once, or once each way. `place` says where a row came from, for error messages.
        """
        nodes, layers = _labels(nodes, "node"), _labels(layers, "layer")
        directions = _directions(directed, len(layers))
        layer = _positions(layer, len(layers), "layer")
        source, target = (_positions(ends, len(nodes), "node") for ends in (source, target))
        weight = np.broadcast_to(1.0, layer.shape) if weight is None else np.asarray(weight)
        if not layer.shape == source.shape == target.shape == weight.shape:
            raise InputError("layer, source, target and weight must be of one length.")

        def edge(row: int) -> str:
            ends = f"{nodes[source[row]]!r} to {nodes[target[row]]!r}"
            return f"edge from {ends} in layer {layers[layer[row]]!r}"

        def name(row: int) -> str:
            return f"{place(row)}: the {edge(row)}" if place else f"The {edge(row)}"

        rows = Rows(layer, source, target, checked_weights(weight, negative, place or name))
        table = edge_table(rows, len(nodes), _undirected(directions), name)
        return cls(nodes, layers, directions, *table)

    @classmethod
    def from_matrices(
        cls,
        matrices: Any,
        *,
        directed: Direction | Sequence[Direction] = None,
        nodes: Iterable[Label] | None = None,
        layers: Iterable[Label] | None = None,
        negative: str = "error",
    ) -> "Multiplex":
        """Build from adjacency matrices, dense or sparse, with a row for each source.

        `matrices` is a mapping by layer, a sequence, or a three-dimensional array. Nodes are
        0..N-1 unless `nodes` or the matrices themselves label them. If every matrix is symmetric,
        the layers are undirected unless `directed` says otherwise. `negative` is "error", "drop"
        or "abs".
        """
        nodes, layers, rows, symmetric = read_stack(matrices, nodes, layers)
        if directed is None and symmetric.all():
            directed = False
        directions = _directions(directed, len(layers))
        if (halved := symmetric & ~_undirected(directions)).any():
            rows = both_ways(rows, halved)
        return cls.from_edges(
            *rows, nodes=nodes, layers=layers, directed=directions, negative=negative
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """The whole network as plain arrays, as a store keeps it."""
        codes = [-1 if direction is None else direction for direction in self.directed]
        return {
            "nodes": label_array(self.nodes),
            "layers": label_array(self.layers),
            "directed": np.array(codes, dtype=np.int8),
            **{name: getattr(self, name) for name in _TABLE},
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> "Multiplex":
        """The inverse of `to_arrays`. Other keys are ignored."""
        directed = tuple(None if code < 0 else bool(code) for code in arrays["directed"])
        nodes, layers = (tuple(arrays[name].tolist()) for name in ("nodes", "layers"))
        return cls(nodes, layers, directed, *(arrays[name] for name in _TABLE))

    def rows(self) -> Rows:
        """The edge table, with the position of each edge's layer."""
        layer = np.repeat(np.arange(len(self.layers), dtype=np.int32), np.diff(self.offsets))
        return Rows(layer, self.source, self.target, self.weight)

    def span(self, position: int) -> slice:
        """The rows of the edge table that belong to the layer at this position."""
        return slice(int(self.offsets[position]), int(self.offsets[position + 1]))

    def adjacency(self, layer: Label) -> "csr_array":
        """One layer's weights, with a row for each source. Symmetric if the layer is undirected."""
        from scipy.sparse import csr_array

        one = self.select(layers=[unwrapped(layer)])
        rows = both_ways(one.rows(), _undirected(one.directed))
        return csr_array((rows.weight, (rows.source, rows.target)), shape=(len(self.nodes),) * 2)

    def without_loops(self) -> "Multiplex":
        """The same network without its self loops."""
        keep = self.source != self.target
        return self if keep.all() else self._keeping(keep)

    def with_known_direction(self) -> "Multiplex":
        """Take layers of unstated direction as directed, unless their edges look undirected."""
        if None not in self.directed:
            return self
        unstated = np.array([direction is None for direction in self.directed])
        rows = self.without_loops().rows()
        rows = rows.take(unstated[rows.layer])
        share = count_reciprocated(rows, len(self.nodes)) / max(len(rows.layer), 1)
        if len(rows.layer) and not 0 < share <= 0.9:
            sign = f"{share:.0%} of its edges are" if share else "none of its edges is"
            raise InputError(
                f"This result depends on direction, which the input does not state, and {sign} "
                "listed both ways. Say which it is with directed=True or directed=False "
                "(--directed or --undirected)."
            )
        return replace(self, directed=tuple(direction is not False for direction in self.directed))

    def select(
        self, layers: Iterable[Label] | None = None, nodes: str | Iterable[Label] = "all"
    ) -> "Multiplex":
        """Keep these layers and nodes, in the order given.

        `nodes` is a list of labels, "all", "active" (with an edge in some layer kept) or "shared"
        (with an edge in every layer kept).
        """
        if layers is not None:
            layers = _as_labels(layers)
            return self._of_layers(positions_of(layers, self.layers, "layer")).select(nodes=nodes)
        if not isinstance(nodes, str):
            return self._of_nodes(positions_of(_as_labels(nodes), self.nodes, "node"))
        if one_of("nodes", nodes, ("shared", "active", "all")) == "all":
            return self
        presence = np.zeros(len(self.nodes), np.int64)
        for position in range(len(self.layers)):
            presence[self.active_nodes(position)] += 1
        kept = np.flatnonzero(presence >= (len(self.layers) if nodes == "shared" else 1))
        if nodes == "shared" and not len(kept):
            raise InputError(f"No node is in all {len(self.layers):,} layers. Select fewer layers.")
        return self._of_nodes(kept)

    def active_nodes(self, position: int) -> NDArray[np.int32]:
        """The positions of the nodes with an edge or a self loop in the layer at this position."""
        span = self.span(position)
        return np.union1d(self.source[span], self.target[span])

    def aggregate(self, groups: Any = None) -> "Multiplex":
        """Add up the layers of each group, or all layers into one.

        `groups` is a result's `group`, a sequence with a group for each layer, or a mapping from
        layer to group. Groups given as text keep that name; others are named after their layers.
        """
        groups = ["aggregate"] * len(self.layers) if groups is None else groups
        members = layer_groups(groups, self.layers, np.diff(self.without_loops().offsets) > 0)
        group_of = np.full(len(self.layers), -1)
        directed: list[Direction] = []
        for group, positions in enumerate(members.values()):
            group_of[positions] = group
            stated = {self.directed[position] for position in positions}
            directed.append(None if None in stated else True in stated)
        rows = self.rows()
        mixed = _undirected(self.directed) & ~_undirected(directed)[group_of]
        layer, *edges = both_ways(rows.take(group_of[rows.layer] >= 0), mixed)
        return self.from_edges(
            group_of[layer], *edges, nodes=self.nodes, layers=members, directed=directed
        )

    def threshold(
        self, *, density: float | None = None, weight: float | None = None
    ) -> "Multiplex":
        """Keep each layer's strongest edges, and no self loop.

        Give `density`, the share of all node pairs to keep, or `weight`, the least weight to keep.
        Edges that tie with the weakest one kept stay too, so that the nodes' order never decides.
        """
        if (density is None) == (weight is None):
            raise InputError("threshold takes either density or weight.")
        net = self.without_loops()
        if weight is not None:
            return net._keeping(net.weight >= real_number("weight", weight, 0))
        share = real_number("density", density, 0, 1) * len(net.nodes) * (len(net.nodes) - 1)
        keep = np.ones(len(net.weight), bool)
        for position, directed in enumerate(net.directed):
            weights = net.weight[net.span(position)]
            count = int(share / (2 if directed is False else 1) + 0.5)
            if count < len(weights):
                least = np.partition(weights, -count)[-count] if count else np.inf
                keep[net.span(position)] = weights >= least
        return net._keeping(keep)

    def _keeping(self, keep: NDArray[np.bool_]) -> "Multiplex":
        rows = self.rows().take(keep)
        offsets = np.searchsorted(rows.layer, np.arange(len(self.layers) + 1, dtype=np.int32))
        return Multiplex(self.nodes, self.layers, self.directed, offsets, *rows[1:])

    def _of_layers(self, positions: NDArray[np.int64]) -> "Multiplex":
        if not len(positions):
            raise InputError("Select at least one layer.")
        layers = tuple(self.layers[position] for position in positions)
        directed = tuple(self.directed[position] for position in positions)
        spans = [self.span(position) for position in positions]
        offsets = np.cumsum([0, *(span.stop - span.start for span in spans)])
        table: tuple[NDArray[Any], ...] = (self.source, self.target, self.weight)
        source, target, weight = (np.concatenate([c[span] for span in spans]) for c in table)
        return Multiplex(self.nodes, layers, directed, offsets, source, target, weight)

    def _of_nodes(self, positions: NDArray[Any]) -> "Multiplex":
        moved = np.full(len(self.nodes), -1, np.int32)
        moved[positions] = np.arange(len(positions))
        rows = self.rows()._replace(source=moved[self.source], target=moved[self.target])
        return self.from_edges(
            *rows.take((rows.source >= 0) & (rows.target >= 0)),
            nodes=[self.nodes[position] for position in positions],
            layers=self.layers,
            directed=self.directed,
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Multiplex):
            return NotImplemented
        theirs = other.to_arrays()
        return all(np.array_equal(mine, theirs[name]) for name, mine in self.to_arrays().items())

    def __hash__(self) -> int:
        return hash((self.nodes, self.layers, self.directed, len(self.weight)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, so that the arrays are read-only on a worker too.
        return type(self), (self.nodes, self.layers, self.directed, *map(vars(self).get, _TABLE))

    def __repr__(self) -> str:
        return f"<{self._size()}>\nlayers: {listed(self.layers)}\nnodes: {listed(self.nodes)}"

    def _repr_html_(self) -> str:
        shown = zip(self.layers[:12], self.directed, np.diff(self.offsets), strict=False)
        rows = "".join(
            f"<tr><td>{html.escape(str(layer))}</td><td>{DIRECTION_NAMES[directed]}</td>"
            f"<td>{len(self.active_nodes(position)):,}</td><td>{edges:,}</td></tr>"
            for position, (layer, directed, edges) in enumerate(shown)
        )
        if (rest := len(self.layers) - 12) > 0:
            rows += f'<tr><td colspan="4">and {rest:,} more layers</td></tr>'
        header = "<tr><th>layer</th><th>direction</th><th>nodes</th><th>edges</th></tr>"
        return f"<p><b>{self._size()}</b></p><table>{header}{rows}</table>"

    def _size(self) -> str:
        counts = counted(len(self.layers), "layer"), counted(len(self.nodes), "node")
        return f"Multiplex of {', '.join(counts)} and {counted(len(self.weight), 'edge')}"


def _labels(labels: Iterable[Label] | int, kind: str) -> tuple[Label, ...]:
    if isinstance(labels, int | np.integer):
        return tuple(range(labels))
    return checked_labels(labels, kind)


def _positions(values: ArrayLike, size: int, kind: str) -> NDArray[np.int32]:
    array = np.asarray(values)
    if array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= size):
        raise InputError(f"A {kind}'s position must be a whole number from 0 to {size - 1}.")
    return array.astype(np.int32, copy=False)


def checked_network(net: object) -> Multiplex:
    if not isinstance(net, Multiplex):
        raise InputError(f"Expected a Multiplex, such as dm.read gives; got {type(net).__name__}.")
    return net


def _as_labels(given: Any) -> Any:
    """A lone label stands for a list of one."""
    return [given] if isinstance(given := unwrapped(given), str | int) else given


def _directions(directed: Any, n_layers: int) -> tuple[Direction, ...]:
    each = list(directed) if np.ndim(directed) else [directed] * n_layers
    if len(each) != n_layers or any(direction not in [*DIRECTION_NAMES] for direction in each):
        raise InputError(f"directed must be True, False, None or one per layer; got {directed!r}.")
    return tuple(None if direction is None else bool(direction) for direction in each)


def _undirected(directed: Sequence[Direction]) -> NDArray[np.bool_]:
    return np.array([direction is False for direction in directed], dtype=bool)
