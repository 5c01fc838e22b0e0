"""The coordinates among a network's node data."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.network.multiplex import Multiplex

_GEOGRAPHIC = [("longitude", "latitude"), ("long", "lat"), ("lon", "lat"), ("nodelong", "nodelat")]
_PLANE = [("x", "y"), ("nodex", "nodey")]


class Places(NamedTuple):
    """Where the nodes are."""

    points: NDArray[np.float64]
    """A row of two for each node, which is NaN if the node lacks either."""
    is_geographic: bool
    """Whether they are longitude and latitude in degrees, and not x and y."""


def given_places(net: Multiplex) -> Places | None:
    """None if no node has coordinates."""
    columns = {name.lower(): values for name, values in net.node_columns.items()}
    pair = next((pair for pair in _GEOGRAPHIC + _PLANE if set(pair) <= columns.keys()), None)
    if pair is None:
        return None
    if any(columns[name].dtype == object for name in pair):
        raise InputError(f"The node data {pair[0]} and {pair[1]} must be numbers to place nodes.")
    points = np.column_stack([columns[name] for name in pair]).astype(float)
    known = np.isfinite(points).all(axis=1)
    points[~known] = np.nan
    return Places(points, pair in _GEOGRAPHIC) if known.any() else None
