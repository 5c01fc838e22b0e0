"""Edges between layers. Each joins two replicas: a node in one layer, and a node in another."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
lazy import pandas as pd

from daskmux.errors import InputError
from daskmux.network.edges import (
    Direction,
    Place,
    Rows,
    checked_positions,
    checked_weights,
    edge_table,
)
from daskmux.network.labels import Label, label_array, positions_of

COLUMNS = ("source", "source_layer", "target", "target_layer", "weight")


class InterlayerEdges(NamedTuple):
    """Positions among the nodes and the layers, sorted and without repeats.

    An undirected edge stands once, with `source_layer < target_layer`.
    """

    source: NDArray[Any]
    source_layer: NDArray[Any]
    target: NDArray[Any]
    target_layer: NDArray[Any]
    weight: NDArray[np.float64]
    directed: Direction

    @property
    def n_edges(self) -> int:
        return len(self.weight)

    @property
    def columns(self) -> tuple[NDArray[Any], ...]:
        return self[:5]

    def take(self, which: NDArray[Any]) -> InterlayerEdges:
        return self._with_columns(*(column[which] for column in self.columns))

    def plus(self, other: InterlayerEdges) -> InterlayerEdges:
        """These rows and then the other's, unsorted."""
        pairs = zip(self.columns, other.columns, strict=True)
        return self._with_columns(*map(np.concatenate, pairs))

    def _with_columns(self, *columns: Any) -> InterlayerEdges:
        return self._replace(**dict(zip(COLUMNS, columns, strict=True)))

    def reversed(self) -> InterlayerEdges:
        ends = self.target, self.target_layer, self.source, self.source_layer
        return InterlayerEdges(*ends, self.weight, self.directed)

    def as_directed(self) -> InterlayerEdges:
        """With a row for each direction of an undirected edge."""
        if self.directed is not False:
            return self
        return self.plus(self.reversed())._replace(directed=True)

    def from_lower_layer(self) -> InterlayerEdges:
        """With every edge turned to start in the earlier of its layers."""
        backwards = self.source_layer > self.target_layer
        return self.take(~backwards).plus(self.take(backwards).reversed())

    def renumbered(self, nodes: NDArray[Any], layers: NDArray[Any]) -> InterlayerEdges:
        """With new positions, unsorted. An edge is dropped if one of its positions is -1."""
        ends = nodes[self.source], layers[self.source_layer]
        other_ends = nodes[self.target], layers[self.target_layer]
        moved = InterlayerEdges(*ends, *other_ends, self.weight, self.directed)
        moved = moved.take(np.min([*ends, *other_ends], axis=0) >= 0)
        return moved.from_lower_layer() if self.directed is False else moved


_NO_POSITIONS = np.empty(0, np.int32)
NO_INTERLAYER = InterlayerEdges(
    _NO_POSITIONS, _NO_POSITIONS, _NO_POSITIONS, _NO_POSITIONS, np.empty(0), None
)


def interlayer_table(
    columns: Sequence[ArrayLike],
    directed: Direction,
    nodes: Sequence[Label],
    layers: Sequence[Label],
    negative: str = "error",
    place: Place | None = None,
) -> InterlayerEdges:
    """Check and sort rows in the order of `COLUMNS`, by the rules of a layer's own edges."""
    if len({np.shape(column) for column in columns}) > 1:
        raise InputError(f"{', '.join(COLUMNS)} must be of one length.")
    if not np.size(columns[0]):
        return NO_INTERLAYER
    source, target = (checked_positions(columns[k], len(nodes), "node") for k in (0, 2))
    source_layer, target_layer = (
        checked_positions(columns[k], len(layers), "layer") for k in (1, 3)
    )

    def name(row: int) -> str:
        edge = (
            f"edge from {nodes[source[row]]!r} in layer {layers[source_layer[row]]!r} "
            f"to {nodes[target[row]]!r} in layer {layers[target_layer[row]]!r}"
        )
        return f"{place(row)}: the {edge}" if place else f"The {edge}"

    if (inside := source_layer == target_layer).any():
        raise InputError(f"{name(int(inside.argmax()))} does not join two layers.")
    weight = checked_weights(np.asarray(columns[4]), negative, place or name)
    # The replicas that occur, numbered in order, are the nodes of one layer.
    layer_of_end = np.concatenate([source_layer, target_layer], dtype=np.int64)
    replicas, ends = np.unique(
        layer_of_end * len(nodes) + np.concatenate([source, target]), return_inverse=True
    )
    rows = Rows(np.zeros(len(weight), np.int32), ends[: len(weight)], ends[len(weight) :], weight)
    _, first, second, weight = edge_table(rows, len(replicas), np.array([directed is False]), name)
    layer, node = (part.astype(np.int32) for part in np.divmod(replicas, len(nodes)))
    edges = InterlayerEdges(
        node[first], layer[first], node[second], layer[second], weight, directed
    )
    return edges if edges.n_edges else NO_INTERLAYER


def positions_in(table: Any, nodes: Sequence[Label], layers: Sequence[Label]) -> list[NDArray[Any]]:
    """The columns of a table of labels, as positions."""
    if not isinstance(table, pd.DataFrame | Mapping) or any(c not in table for c in COLUMNS[:4]):
        raise InputError(
            "Edges between layers are a DataFrame with the columns source, source_layer, target, "
            "target_layer and, optionally, weight."
        )
    columns = []
    for name in COLUMNS[:4]:
        codes, labels = pd.Series(table[name]).factorize()
        if (codes < 0).any():
            raise InputError(f"Row {codes.argmin()} of the edges between layers has no {name}.")
        known, kind = (layers, "layer") if name.endswith("layer") else (nodes, "node")
        columns.append(positions_of(labels, known, kind)[codes])
    try:
        return [*columns, np.asarray(table.get("weight", np.ones(len(columns[0]))), np.float64)]
    except TypeError, ValueError:
        raise InputError("The weights of the edges between layers must be numbers.") from None


def interlayer_frame(
    edges: InterlayerEdges, nodes: Sequence[Label], layers: Sequence[Label]
) -> pd.DataFrame:
    node, layer = label_array(nodes), label_array(layers)
    ends = node[edges.source], layer[edges.source_layer]
    other_ends = node[edges.target], layer[edges.target_layer]
    return pd.DataFrame(dict(zip(COLUMNS, (*ends, *other_ends, edges.weight), strict=True)))
