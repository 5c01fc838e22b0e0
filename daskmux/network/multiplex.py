"""A multiplex network: labelled layers over one set of labelled nodes.

This module is the public face of the network. The work is done in the modules beside it.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd
lazy from scipy.sparse import csr_array

from daskmux.errors import InputError, unwrapped, without_secrets
from daskmux.network import display, merging, selection, supra
from daskmux.network.edges import Direction as Direction
from daskmux.network.edges import (
    Place,
    Rows,
    both_ways,
    checked_positions,
    checked_weights,
    edge_table,
    is_undirected,
)
from daskmux.network.fields import (
    EDGE_TABLE,
    changed,
    checked_directions,
    checked_fields,
    set_fields,
    unchecked,
)
from daskmux.network.history import Step, new_step
from daskmux.network.interlayer import (
    COLUMNS,
    NO_INTERLAYER,
    InterlayerEdges,
    interlayer_frame,
    interlayer_table,
    positions_in,
)
from daskmux.network.labels import Label, checked_labels, label_array
from daskmux.network.matrices import read_stack
from daskmux.network.node_data import (
    NodeColumns,
    columns_from_arrays,
    columns_of,
    columns_to_arrays,
    node_frame,
)


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex:
    """Layers over shared nodes. Make one with `daskmux.read` or `from_matrices`; it never changes.

    Attributes
    ----------
    nodes, layers : tuple
        The labels: all whole numbers, or all text.
    directed : tuple
        For each layer True, False, or None where the input did not say.
    offsets, source, target, weight : numpy.ndarray
        The edges of the layer at position k are the rows ``offsets[k]:offsets[k + 1]``, sorted
        and without repeats. `source` and `target` are positions in `nodes`. An undirected edge
        stands once, with source <= target. Self loops are kept, and every analysis ignores them.
    interlayer_edges, node_columns
        The arrays behind `interlayer` and `node_data`.
    history : tuple of dict
        The steps that made the network, with what each left out. Equality ignores it.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.Multiplex.from_matrices(
    ...     {"bus": [[0, 2], [2, 0]], "rail": [[0, 5], [5, 0]]}, nodes=["a", "b"]
    ... )
    >>> net
    <Multiplex of 2 layers, 2 nodes and 2 edges>
    layers: 'bus', 'rail'
    nodes: 'a', 'b'
    >>> (step,) = net.threshold(weight=3).history
    >>> step["step"], step["options"], step["dropped"]
    ('threshold', {'weight': 3.0}, {'edges': 1})
    """

    nodes: tuple[Label, ...]
    layers: tuple[Label, ...]
    directed: tuple[Direction, ...]
    offsets: NDArray[np.int64]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    weight: NDArray[np.float64]
    interlayer_edges: InterlayerEdges = NO_INTERLAYER
    node_columns: NodeColumns = field(default_factory=dict)
    history: tuple[Step, ...] = ()

    def __post_init__(self) -> None:
        set_fields(self, checked_fields(self))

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
    ) -> Multiplex:
        """Build a network from rows of positions, in any order.

        Parameters
        ----------
        layer, source, target : array_like of int
            Positions in `layers` and `nodes`. An undirected edge may be listed once, or once
            each way.
        weight : array_like, optional
            1 by default. Repeats add, and weight 0 is no edge.
        nodes, layers : iterable or int
            The labels, or just their number.
        directed : bool or None, or one for each layer
            None leaves the direction unstated.
        negative : {"error", "drop", "abs"}, default "error"
            What to do with negative weights.
        place : callable, optional
            Says where the row with a given number came from, for error messages.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> dm.Multiplex.from_edges([0, 0], [0, 0], [1, 1], nodes="ab", layers=["x"]).weight
        array([2.])
        """
        nodes, layers = _labels(nodes, "node"), _labels(layers, "layer")
        directions = checked_directions(directed, len(layers))
        layer = checked_positions(layer, len(layers), "layer")
        source, target = (checked_positions(ends, len(nodes), "node") for ends in (source, target))
        weight = np.broadcast_to(1.0, layer.shape) if weight is None else np.asarray(weight)
        if not layer.shape == source.shape == target.shape == weight.shape:
            raise InputError("layer, source, target and weight must be of one length.")

        def name(row: int) -> str:
            ends = f"{nodes[source[row]]!r} to {nodes[target[row]]!r}"
            edge = f"edge from {ends} in layer {layers[layer[row]]!r}"
            return f"{place(row)}: the {edge}" if place else f"The {edge}"

        rows = Rows(layer, source, target, checked_weights(weight, negative, place or name))
        table = edge_table(rows, len(nodes), is_undirected(directions), name)
        fields: dict[str, Any] = {"nodes": nodes, "layers": layers, "directed": directions}
        fields |= {"interlayer_edges": NO_INTERLAYER, "node_columns": {}, "history": ()}
        return unchecked(cls, fields | dict(zip(EDGE_TABLE, table, strict=True)))

    @classmethod
    def from_matrices(
        cls,
        matrices: Any,
        *,
        directed: Direction | Sequence[Direction] = None,
        nodes: Iterable[Label] | None = None,
        layers: Iterable[Label] | None = None,
        negative: str = "error",
        missing: str = "error",
    ) -> Multiplex:
        """Build a network from adjacency matrices, dense or sparse, with a row for each source.

        Parameters
        ----------
        matrices : mapping, sequence or array
            A matrix for each layer, or a three-dimensional array.
        directed : bool or None, or one for each layer
            By default the layers are undirected if every matrix is symmetric, and else unstated.
        nodes, layers : iterable, optional
            The labels. By default those of the matrices, or else 0, 1, 2 and so on.
        negative : {"error", "drop", "abs"}, default "error"
            What to do with negative weights.
        missing : {"error", "drop"}, default "error"
            Whether NaN is refused, or is no edge. A masked entry is never an edge.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> dm.Multiplex.from_matrices([[[0, 1], [1, 0]]]).directed
        (False,)
        """
        nodes, layers, rows, symmetric = read_stack(matrices, nodes, layers, missing)
        if directed is None and symmetric.all():
            directed = False
        directions = checked_directions(directed, len(layers))
        if (halved := symmetric & ~is_undirected(directions)).any():
            rows = both_ways(rows, halved)
        return cls.from_edges(
            *rows, nodes=nodes, layers=layers, directed=directions, negative=negative
        )

    def to_arrays(self) -> dict[str, NDArray[Any]]:
        """Give the whole network but its history as plain arrays by name, as a store keeps it."""
        arrays = {
            "nodes": label_array(self.nodes),
            "layers": label_array(self.layers),
            "directed": _direction_codes(self.directed),
            **{name: getattr(self, name) for name in EDGE_TABLE},
            **columns_to_arrays(self.node_columns),
        }
        if (between := self.interlayer_edges).n_edges:
            arrays |= {f"interlayer_{name}": getattr(between, name) for name in COLUMNS}
            arrays["interlayer_directed"] = _direction_codes([between.directed])
        return arrays

    @classmethod
    def from_arrays(
        cls, arrays: Mapping[str, NDArray[Any]], history: Sequence[Mapping[str, Any]] = ()
    ) -> Multiplex:
        """Build a network from what `to_arrays` gave, and its `history`. Other keys are ignored."""
        between = NO_INTERLAYER
        if "interlayer_weight" in arrays:
            between = between._replace(
                **{name: arrays[f"interlayer_{name}"] for name in COLUMNS},
                directed=_directions_of(arrays["interlayer_directed"])[0],
            )
        return cls(
            nodes=tuple(arrays["nodes"].tolist()),
            layers=tuple(arrays["layers"].tolist()),
            directed=_directions_of(arrays["directed"]),
            **{name: arrays[name] for name in EDGE_TABLE},
            interlayer_edges=between,
            node_columns=columns_from_arrays(arrays),
            history=tuple(dict(step) for step in history),
        )

    @property
    def interlayer(self) -> pd.DataFrame:
        """The edges between layers: source, source_layer, target, target_layer and weight."""
        return interlayer_frame(self.interlayer_edges, self.nodes, self.layers)

    @property
    def node_data(self) -> pd.DataFrame:
        """Data about the nodes, such as coordinates or classes, with a row for each node."""
        return node_frame(self.node_columns, self.nodes)

    def rows(self) -> Rows:
        """Give the edges within layers as four arrays: layer, source, target and weight."""
        layer = np.repeat(np.arange(len(self.layers), dtype=np.int32), np.diff(self.offsets))
        return Rows(layer, self.source, self.target, self.weight)

    def span(self, position: int) -> slice:
        """Give the rows of the edge table that belong to the layer at this position."""
        return slice(int(self.offsets[position]), int(self.offsets[position + 1]))

    def active_nodes(self, position: int) -> NDArray[np.int32]:
        """Give the positions of the nodes with an edge or a loop in the layer at this position."""
        span = self.span(position)
        return np.union1d(self.source[span], self.target[span])

    def adjacency(self, layer: Label) -> csr_array:
        """Give one layer's weights as a matrix.

        Parameters
        ----------
        layer : str or int
            The layer's label.

        Returns
        -------
        scipy.sparse.csr_array
            With a row for each source. It is symmetric if the layer is undirected.

        Examples
        --------
        >>> import daskmux as dm
        >>> dm.Multiplex.from_matrices({"x": [[0, 3], [0, 0]]}).adjacency("x").toarray()
        array([[0., 3.],
               [0., 0.]])
        """
        one = self.layers_only().select(layers=[unwrapped(layer)])
        rows = both_ways(one.rows(), is_undirected(one.directed))
        return csr_array((rows.weight, (rows.source, rows.target)), shape=(len(self.nodes),) * 2)

    def supra_adjacency(self) -> csr_array:
        """Give all edges, within layers and between them, as one matrix.

        Returns
        -------
        scipy.sparse.csr_array
            With a row for each source: node i of the layer at position k has row k·N + i.

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_matrices([[[0, 2], [2, 0]], [[0, 5], [5, 0]]])
        >>> net.couple(1).supra_adjacency().toarray()
        array([[0., 2., 1., 0.],
               [2., 0., 0., 1.],
               [1., 0., 0., 5.],
               [0., 1., 5., 0.]])
        """
        source, target, weight = supra.supra_edges(self)
        size = len(self.nodes) * len(self.layers)
        return csr_array((weight, (source, target)), shape=(size, size))

    def select(
        self, layers: Iterable[Label] | None = None, nodes: str | Iterable[Label] = "all"
    ) -> Multiplex:
        """Keep some layers and nodes, in the order given, and the edges among them.

        Parameters
        ----------
        layers : iterable, optional
            Their labels. By default all are kept.
        nodes : iterable or {"all", "active", "shared"}, default "all"
            Their labels, or the nodes that keep some edge ("active"), or those with an edge
            in every layer kept ("shared").

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_edges([0, 1], [0, 1], [1, 2], nodes="abc", layers="xy")
        >>> net.select(layers=["y"], nodes="active").nodes
        ('b', 'c')
        """
        return selection.select(self, layers, nodes)

    def threshold(self, *, density: float | None = None, weight: float | None = None) -> Multiplex:
        """Keep each layer's strongest edges, and no self loop. Edges between layers all stay.

        Parameters
        ----------
        density : float, optional
            The share of all node pairs to keep, which depends on direction. Edges that tie with
            the weakest one kept stay too, so that the order of the nodes never decides.
        weight : float, optional
            The least weight to keep. Give either this or `density`.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_matrices([[[0, 1, 2], [1, 0, 3], [2, 3, 0]]])
        >>> net.threshold(density=2 / 3).weight
        array([2., 3.])
        """
        return selection.threshold(self, density, weight)

    def binarize(self, *, keep_direction: bool = False) -> Multiplex:
        """Give each pair of joined nodes one undirected edge of weight 1.

        This is the network that an analysis with ``weighted=False`` measures.

        Parameters
        ----------
        keep_direction : bool, default False
            If True, only set every weight to 1.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_matrices([[[0, 2], [7, 0]]], directed=True)
        >>> net.binarize().weight, net.binarize(keep_direction=True).weight
        (array([1.]), array([1., 1.]))
        """
        return merging.binarize(self, keep_direction)

    def aggregate(self, groups: Any = None, *, interlayer: str = "drop") -> Multiplex:
        """Add up the layers of each group, or all layers into one.

        Parameters
        ----------
        groups : xarray.DataArray, sequence or mapping, optional
            A result's `group`, a group for each layer, or a mapping from layer to group. Groups
            given as text keep that name; the others are named after their layers.
        interlayer : {"drop", "inside"}, default "drop"
            Edges between layers that merge are dropped and counted, or else become edges of the
            merged layer. Those between different groups stay.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_edges([0, 1, 2], [0, 0, 0], [1, 1, 1], nodes=2, layers="xyz")
        >>> net.aggregate([0, 0, 1]).layers
        ('x + y', 'z')
        """
        return merging.aggregate(self, groups, interlayer)

    def couple(self, weight: float = 1.0, ordered: bool = False) -> Multiplex:
        """Add an undirected edge between a node's replicas, in the layers where it has any edge.

        Parameters
        ----------
        weight : float, default 1
            The weight of each new edge. It adds to that of an edge that is there already.
        ordered : bool, default False
            If True, join consecutive layers only, as for layers in time.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_edges([0, 1], [0, 1], [1, 2], nodes="abc", layers="xy")
        >>> net.couple(0.5).interlayer
          source source_layer target target_layer  weight
        0      b            x      b            y     0.5
        """
        return supra.couple(self, weight, ordered)

    def with_interlayer(self, edges: pd.DataFrame, *, directed: bool | None = None) -> Multiplex:
        """Replace the edges between layers.

        Parameters
        ----------
        edges : pandas.DataFrame
            Labels in the columns source, source_layer, target and target_layer, and optionally
            a weight. Repeats add, and an undirected edge may be listed once or once each way.
        directed : bool, optional
            By default they are undirected if all layers are.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> import pandas as pd
        >>> net = dm.Multiplex.from_edges([0, 1], [0, 2], [1, 3], nodes="abcd", layers="xy")
        >>> row = {"source": "a", "source_layer": "x", "target": "d", "target_layer": "y"}
        >>> len(net.with_interlayer(pd.DataFrame([row])).interlayer)
        1
        """
        columns = positions_in(edges, self.nodes, self.layers)
        net = self.with_interlayer_positions(columns, directed=directed)
        return net.with_step("with_interlayer", {"edges": edges, "directed": directed})

    def with_interlayer_positions(
        self,
        columns: Sequence[ArrayLike],
        *,
        directed: bool | None = None,
        negative: str = "error",
        place: Place | None = None,
    ) -> Multiplex:
        """Do as `with_interlayer` for a reader: take its five columns as positions and weights.

        `negative` and `place` are those of `from_edges`. No step is added to the history.
        """
        (stated,) = checked_directions(directed, 1)
        direction = merging.common_direction(self.directed) if stated is None else stated
        between = interlayer_table(columns, direction, self.nodes, self.layers, negative, place)
        return changed(self, interlayer_edges=between)

    def with_node_data(self, data: Any) -> Multiplex:
        """Add data about the nodes. A column replaces one of the same name.

        Parameters
        ----------
        data : pandas.DataFrame or mapping
            A table with the nodes' labels in its index or in a column `node`; nodes that it
            lacks get missing values. Or columns by name, each in the order of `nodes`.
            Columns named x and y, or longitude and latitude, place the nodes in a picture.

        Returns
        -------
        Multiplex

        Examples
        --------
        >>> import daskmux as dm
        >>> net = dm.Multiplex.from_edges([0], [0], [1], nodes="ab", layers=1)
        >>> net.with_node_data({"age": [31, 45]}).node_data["age"].to_dict()
        {'a': 31, 'b': 45}
        """
        columns = {**self.node_columns, **columns_of(data, self.nodes)}
        step = new_step(self, "with_node_data", None) | {"omitted": ["data"]}
        return changed(self, node_columns=columns, history=(*self.history, step))

    def layers_only(self) -> Multiplex:
        """Give the layers alone, without the edges between them and without node data."""
        if not (self.interlayer_edges.n_edges or self.node_columns):
            return self
        net = changed(self, interlayer_edges=NO_INTERLAYER, node_columns={})
        dropped = {"edges between layers": self.interlayer_edges.n_edges}
        return net.with_step("layers_only", dropped=dropped)

    def without_loops(self) -> Multiplex:
        """Give the same network without its self loops."""
        net = selection.without_loops(self)
        if net is self:
            return self
        return net.with_step("without_loops", dropped={"edges": len(self.weight) - len(net.weight)})

    def with_known_direction(self) -> Multiplex:
        """Take layers of unstated direction as directed, or refuse if they look undirected."""
        if None not in self.directed:
            return self
        selection.check_looks_directed(self)
        between = self.interlayer_edges
        return changed(
            self,
            directed=tuple(direction is not False for direction in self.directed),
            interlayer_edges=between._replace(directed=between.directed is not False),
        )

    def with_origin(
        self,
        function: str,
        options: Mapping[str, Any] | None = None,
        *,
        source: str | os.PathLike[str] | None = None,
        dropped: Mapping[str, int] | None = None,
    ) -> Multiplex:
        """Start the history afresh: ``daskmux.<function>(source, **options)`` made this network.

        `source` is a path or URL, which is kept without its secrets. `dropped` counts what was
        left out, by a plural noun such as "edges between layers".
        """
        step = new_step(self, function, options, dropped) | {"source": None}
        if source is not None:
            step["source"] = without_secrets(os.fspath(source))
            if step["source"] != os.fspath(source):
                step["redacted"] = True
        return changed(self, history=(step,))

    def with_step(
        self,
        name: str,
        options: Mapping[str, Any] | None = None,
        *,
        dropped: Mapping[str, int] | None = None,
    ) -> Multiplex:
        """Add a call to the history: ``.<name>(**options)``, or ``daskmux.<name>(net, ...)``."""
        return changed(self, history=(*self.history, new_step(self, name, options, dropped)))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Multiplex):
            return NotImplemented
        mine, theirs = self.to_arrays(), other.to_arrays()
        return mine.keys() == theirs.keys() and all(
            np.array_equal(a, b, equal_nan=a.dtype.kind == b.dtype.kind == "f")
            for a, b in zip(mine.values(), theirs.values(), strict=True)
        )

    def __hash__(self) -> int:
        return hash((self.nodes, self.layers, self.directed, len(self.weight)))

    def __reduce__(self) -> tuple[Any, ...]:
        # Unpickled arrays are writable, so they are made read-only again.
        return unchecked, (type(self), vars(self))

    def __repr__(self) -> str:
        return display.as_text(self)

    def _repr_html_(self) -> str:
        return display.as_html(self)


def checked_network(net: object) -> Multiplex:
    """`net` itself, or an error if it is no network."""
    if not isinstance(net, Multiplex):
        raise InputError(f"Expected a Multiplex, such as dm.read gives; got {type(net).__name__}.")
    return net


def _labels(labels: Iterable[Label] | int, kind: str) -> tuple[Label, ...]:
    if isinstance(labels, int | np.integer):
        return tuple(range(labels))
    return checked_labels(labels, kind)


def _direction_codes(directed: Sequence[Direction]) -> NDArray[np.int8]:
    return np.array([-1 if direction is None else direction for direction in directed], np.int8)


def _directions_of(codes: NDArray[Any]) -> tuple[Direction, ...]:
    return tuple(None if code < 0 else bool(code) for code in codes)
