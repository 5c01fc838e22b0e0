"""A network's edges as the rows that writers put into files."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from daskmux.io import table_writers
from daskmux.network import Label, Multiplex
from daskmux.network.edges import Rows

Columns = dict[str, NDArray[Any]]
"""Positions and weights by role: layer, source, target, weight and target_layer."""


def edge_columns(net: Multiplex, rows: Rows | None = None) -> Columns:
    """The rows within layers, by default the network's own, and then the edges between layers."""
    rows, between = net.rows() if rows is None else rows, net.interlayer_edges
    if not between.n_edges:
        return {**rows._asdict(), "target_layer": rows.layer}
    more = Rows(between.source_layer, between.source, between.target, between.weight)
    target_layer = np.concatenate([rows.layer, between.target_layer])
    return {**Rows.joined([rows, more])._asdict(), "target_layer": target_layer}


def labelled_parts(
    columns: Mapping[str, NDArray[Any]], layers: Sequence[Label], nodes: Sequence[Label]
) -> Iterator[Any]:
    """pyarrow tables of these columns, with labels in the place of positions."""
    labels = dict.fromkeys(("layer", "source_layer", "target_layer"), pa.array(layers))
    labels |= dict.fromkeys(("source", "target"), pa.array(nodes))
    for start in range(0, max(len(columns["source"]), 1), table_writers.PART_ROWS):
        part = {
            name: cells[start : start + table_writers.PART_ROWS] for name, cells in columns.items()
        }
        for name in labels.keys() & part.keys():
            part[name] = table_writers.labelled(labels[name], part[name])
        yield pa.table(part)


def write_list(
    path: Path,
    columns: Columns,
    order: Sequence[str],
    layers: Sequence[Label],
    nodes: Sequence[Label],
) -> None:
    """Write these columns with spaces between them, and no header."""
    parts = labelled_parts({role: columns[role] for role in order}, layers, nodes)
    table_writers.write_delimited(path, parts, " ", header=False)


def counted_from(first: int, labels: Sequence[Label]) -> range:
    return range(first, first + len(labels))


def table_columns(net: Multiplex) -> Columns:
    """The columns of a table with a header. A row of weight 0 names each unused layer or node."""
    used, between, rows = np.zeros(len(net.nodes), bool), net.interlayer_edges, net.rows()
    for ends in (net.source, net.target, between.source, between.target):
        used[ends] = True
    layers, nodes = np.flatnonzero(np.diff(net.offsets) == 0), np.flatnonzero(~used)
    if len(layers) + len(nodes) and net.nodes:
        layer = np.concatenate([layers, np.zeros_like(nodes)]).astype(np.int32)
        node = np.concatenate([np.zeros_like(layers), nodes]).astype(np.int32)
        rows = Rows.joined([rows, Rows(layer, node, node, np.zeros(len(node)))])
        rows = rows.take(np.argsort(rows.layer, kind="stable"))
    columns = edge_columns(net, rows)
    if set(net.directed) != {None}:
        group = np.where(columns["layer"] == columns["target_layer"], columns["layer"], -1)
        stated = pa.array([*net.directed, between.directed], pa.bool_())
        columns["directed"] = stated.take(group % len(stated))
    if between.n_edges:
        return {"source_layer": columns.pop("layer"), **columns}
    del columns["target_layer"]
    return columns


def table_parts(net: Multiplex) -> Iterator[Any]:
    return labelled_parts(table_columns(net), net.layers, net.nodes)
