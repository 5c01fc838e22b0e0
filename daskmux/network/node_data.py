"""Data about nodes, such as coordinates or classes: columns of numbers or of text.

A missing number is NaN. Missing text is kept as "", since a store has no other way to hold it.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from daskmux.errors import InputError
from daskmux.network.labels import Label, label_array, positions_of

NodeColumns = Mapping[str, NDArray[Any]]
_DTYPES = {"b": np.bool_, "i": np.int64, "f": np.float64}


def columns_of(data: Any, nodes: Sequence[Label]) -> NodeColumns:
    """Take a DataFrame by its nodes' labels, or a mapping of columns in the order of the nodes."""
    if isinstance(data, Mapping):
        # A Series or a dict has labels of its own, which count for more than its order.
        return {
            str(name): _by_label(values, nodes)
            if hasattr(values, "keys")
            else checked_column(str(name), values, len(nodes))
            for name, values in data.items()
        }
    if not hasattr(data, "columns"):
        raise InputError(
            f"Node data is a DataFrame, or a mapping of columns; got {type(data).__name__}."
        )
    if not data.columns.is_unique:
        raise InputError("Two columns of the node data have the same name.")
    return columns_of(dict((data.set_index("node") if "node" in data else data).items()), nodes)


def _by_label(values: Any, nodes: Sequence[Label]) -> NDArray[Any]:
    series = pd.Series(values, dtype=object)
    series = series.set_axis(positions_of(series.index, nodes, "node"))
    return checked_column(str(series.name), series.reindex(range(len(nodes))), len(nodes))


def checked_column(name: str, values: Any, n_nodes: int) -> NDArray[Any]:
    """A copy of the values as float64, int64, bool, or an object array of str."""
    column = np.array(values, dtype=None if hasattr(values, "dtype") else object)
    if column.shape != (n_nodes,):
        raise InputError(f"The node data {name!r} needs one value for each of {n_nodes:,} nodes.")
    if column.dtype.kind in _DTYPES:
        return column.astype(_DTYPES[column.dtype.kind])
    missing = pd.isna(column)
    known = np.array(pd.Series(column[~missing].tolist()))
    kind = known.dtype.kind if column.dtype.kind in "Ou" else "O"
    if kind in _DTYPES and not missing.any():
        return known.astype(_DTYPES[kind])
    # Beside NaN, a whole number becomes a float. One that would lose digits is kept as text.
    if kind == "f" or (kind == "i" and abs(known).max() <= 2**53):
        return np.where(missing, np.nan, column).astype(np.float64)
    return np.array(["" if gap else str(v) for v, gap in zip(column, missing, strict=True)], object)


def node_frame(columns: NodeColumns, nodes: Sequence[Label]) -> pd.DataFrame:
    shown = {
        name: np.where(values == "", np.array(None), values) if values.dtype == object else values
        for name, values in columns.items()
    }
    return pd.DataFrame(shown, index=pd.Index(label_array(nodes), name="node"), copy=True)


def columns_to_arrays(columns: NodeColumns) -> dict[str, NDArray[Any]]:
    """The columns by number, since a user's name for one may be no valid name in a store."""
    if not columns:
        return {}
    numbered = {f"node_data_{number}": values for number, values in enumerate(columns.values())}
    return {"node_data_names": label_array(list(columns)), **numbered}


def columns_from_arrays(arrays: Mapping[str, NDArray[Any]]) -> NodeColumns:
    names = arrays["node_data_names"].tolist() if "node_data_names" in arrays else []
    return {name: arrays[f"node_data_{number}"] for number, name in enumerate(names)}
