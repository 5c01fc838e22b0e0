"""Which node needs which: a user's table, or the network's own edges between layers."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
lazy import pandas as pd

from daskmux.errors import InputError, without_secrets
from daskmux.kernels.arrays import Indices
from daskmux.network import Label, Multiplex
from daskmux.network.labels import label_array, listed, unknown_label
lazy from daskmux.io.plain_tables import read_table

COLUMNS = ("node", "layer", "needs_node", "needs_layer")


def rows_of_table(table: Any, nodes: Sequence[Label], layers: Sequence[Label]) -> Indices:
    """A DataFrame or file as distinct, sorted rows of positions, in the order of `COLUMNS`."""
    if isinstance(table, str | os.PathLike):
        place, table = f"{without_secrets(os.fspath(table))}, line", read_table(table)
    elif isinstance(table, pd.DataFrame):
        place = "dependencies, row"
    else:
        raise InputError(
            "dependencies must be a DataFrame, the path of a table, or 'interlayer'; "
            f"got a {type(table).__name__}."
        )
    headings = [str(name).strip().lower().replace(" ", "_") for name in table.columns]
    if any(headings.count(name) != 1 for name in COLUMNS):
        raise InputError(
            f"A table of dependencies needs one column each of {', '.join(COLUMNS)}. "
            f"This one has {listed(table.columns) or 'none'}."
        )
    columns = [
        _positions(table.iloc[:, headings.index(name)], labels, kind, place)
        for name, labels, kind in zip(
            COLUMNS, (nodes, layers) * 2, ("node", "layer") * 2, strict=True
        )
    ]
    return _distinct(np.column_stack(columns))


def rows_of_interlayer(net: Multiplex) -> Indices:
    """An edge's target needs its source. The ends of an undirected edge need each other."""
    if not net.interlayer_edges.n_edges:
        raise InputError("This network has no edges between layers to take dependencies from.")
    edges = net.with_known_direction().interlayer_edges.as_directed()
    columns = edges.target, edges.target_layer, edges.source, edges.source_layer
    return _distinct(np.column_stack(columns).astype(np.int64))


def table_of_rows(rows: Indices, net: Multiplex) -> pd.DataFrame:
    """The inverse of `rows_of_table`."""
    labels = (label_array(net.nodes), label_array(net.layers)) * 2
    return pd.DataFrame({name: labels[at][rows[:, at]] for at, name in enumerate(COLUMNS)})


def _positions(column: pd.Series, labels: Sequence[Label], kind: str, place: str) -> Indices:
    """Labels are matched as they are, and else as text, which is all that a file holds."""
    known = pd.Index(label_array(labels))
    positions: Indices = known.get_indexer(column).astype(np.int64)
    if (unmatched := positions < 0).any():
        positions[unmatched] = known.astype(str).get_indexer(column[unmatched].astype(str))
    if (positions < 0).any():
        row = int(positions.argmin())
        cell = column.iloc[row]
        is_empty = pd.isna(cell) or cell == ""
        fault = f"A {kind} is missing." if is_empty else unknown_label(str(cell), labels, kind)
        raise InputError(f"{place} {column.index[row]}: {fault}")
    return positions


def _distinct(rows: Indices) -> Indices:
    """A repeated row is no second support, and a node is no support of its own."""
    rows = rows[(rows[:, :2] != rows[:, 2:]).any(axis=1)]
    rows = rows[np.lexsort(rows.T)]
    is_new = np.ones(len(rows), bool)
    is_new[1:] = (rows[1:] != rows[:-1]).any(axis=1)
    distinct: Indices = rows[is_new]
    return distinct
