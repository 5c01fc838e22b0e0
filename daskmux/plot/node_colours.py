"""What colours the nodes in the picture of a network: node data, a result or a replay."""

from dataclasses import replace
from typing import Any

import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.network import Multiplex
from daskmux.network.labels import listed, positions_of
from daskmux.plot.chart import Dots
from daskmux.plot.colours import BLUE, GREEN, ORANGE, RED, coloured_by

_STATE_STYLES = {
    "connected": (BLUE, "o"),
    "cut off": ("#56B4E9", "D"),
    "attacked": ("#000000", "X"),
    "dependency": (RED, "s"),
    "isolated": (ORANGE, "^"),
    "disconnected": (GREEN, "v"),
}
"""A state of a replay looks the same in every picture."""


def is_replay(given: Any) -> bool:
    return hasattr(given, "failures") and hasattr(given, "network")


def colour_values(net: Multiplex, color: Any, p: float | None) -> pd.Series[Any]:
    """Values by the labels of nodes, or of layers and nodes. Their name says what they mean."""
    if is_replay(color):
        if p is None:
            failed = color.failures.set_index(["layer", "node"])["p"]
            return failed.rename("fraction kept when the node failed")
        return color.at(p).set_index(["layer", "node"])["state"].rename(f"state at p = {p:g}")
    if isinstance(color, str):
        if color not in net.node_columns:
            known = listed(net.node_columns, 20) or "none"
            raise InputError(f"The node data has no column {color!r}. Its columns: {known}.")
        return net.node_data[color]
    if isinstance(color, xr.DataArray) and {*color.dims} in ({"node"}, {"layer", "node"}):
        meaning = color.attrs.get("long_name", color.name or "")
        return color.transpose(..., "node").to_series().rename(meaning)
    raise InputError(
        "color is a column of the node data, a replay, or a DataArray over node, or over layer "
        "and node."
    )


def coloured_dots(
    dots: Dots, values: pd.Series[Any], net: Multiplex, node: NDArray[Any], layer: NDArray[Any]
) -> list[Dots]:
    """Colour the dots of these replicas, which are given as positions."""
    positions = []
    for kind in values.index.names:
        codes, labels = values.index.get_level_values(kind).factorize()
        known = net.layers if kind == "layer" else net.nodes
        positions.append(positions_of(labels, known, kind)[codes])
    wanted = pd.MultiIndex.from_arrays([layer, node] if len(positions) == 2 else [node])
    of_dots = values.set_axis(pd.MultiIndex.from_arrays(positions)).reindex(wanted)
    marks = coloured_by(dots, of_dots.to_numpy(), str(values.name))
    if not all(mark.label in _STATE_STYLES for mark in marks):
        return marks
    return [
        replace(mark, colour=colour, marker=marker)
        for state, (colour, marker) in _STATE_STYLES.items()
        for mark in marks
        if mark.label == state
    ]
