"""Figures of hidden coordinates."""

from collections.abc import Iterator
from dataclasses import replace
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from daskmux.analyses.geometry.inputs import directions, layers_of, positions_by_text
from daskmux.analyses.geometry.layer import SIDES
from daskmux.errors import InputError, one_of, whole_number
from daskmux.network import Label, Multiplex, checked_network
from daskmux.network.labels import positions_of
from daskmux.plot.chart import Axis, Chart, Dots, Mark, Scale, Segments
from daskmux.plot.colours import BLUE, GREY, coloured_by, dot_sizes
from daskmux.plot.drawing import Drawing, on_axes, require
from daskmux.plot.grid import panels_of

QUARTERS = {k * np.pi / 2: name for k, name in enumerate(("0", "π/2", "π", "3π/2", "2π"))}
SQUARE = (4.4, 4.7)
LARGEST_DOT = 11


@on_axes
def disc(
    result: xr.Dataset,
    layer: Label | None = None,
    *,
    side: str = "out",
    net: Multiplex | None = None,
    color: Any = None,
    hubs: int = 5,
) -> Chart:
    """Draw a layer's nodes at their angles and radii, with the hubs near the middle.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `embed`, its store, or other coordinates.
    layer : label, optional
        The default is the first.
    side : {"out", "in"}, default "out"
        Whether nodes stand at their places as sources or as targets.
    net : Multiplex, optional
        The network that was embedded. Its edges are then drawn, from out-places to in-places.
    color : str, mapping, pandas.Series or xarray.DataArray, optional
        A column of `net.node_data`, or numbers or classes by node. By default, a directed layer's
        nodes are coloured by their angle on the other side.
    hubs : int, default 5
        How many of the largest hubs to name.

    Examples
    --------
    >>> import daskmux as dm
    >>> truth = dm.GeometricModel(n=100).coordinates()
    >>> ax = dm.plot.disc(truth, color={node: node % 2 == 0 for node in range(100)})
    """
    other = "in" if one_of("side", side, SIDES) == "out" else "out"
    found = one_layer(result, layer, "theta_out", "embed")
    directed, kappa = _is_directed(found), found[f"kappa_{side}"].values
    placed = np.flatnonzero(found[f"theta_{side}"].notnull().values)
    placed = placed[np.argsort(kappa[placed], kind="stable")]
    dots = _nodes(found, side, placed)
    usual = kappa[placed].mean() if len(placed) else 1
    size = np.clip(dot_sizes(dots) * (kappa[placed] / usual) ** 0.25, 1, LARGEST_DOT)
    largest = np.arange(len(placed))[::-1][: whole_number("hubs", hubs)]
    dots = replace(dots, size=size, written=largest, details={"hidden degree": kappa[placed]})

    marks: list[Mark] = [] if net is None else [_edges(found, checked_network(net))]
    if net is not None and directed:
        ends = _nodes(found, other, np.flatnonzero(found[f"theta_{other}"].notnull().values))
        marks.append(replace(ends, size=1.2, colour=GREY))
    meaning, what = "", f"{side}-coordinates" if directed else ""
    if color is not None:
        values, meaning = _node_values(color, found, net)
        marks += coloured_by(dots, values.iloc[placed], meaning)
    elif directed:
        what += f", coloured by {other}-angle"
        scale = Scale(f"{other}-angle (rad)", "angle")
        marks.append(replace(dots, values=found[f"theta_{other}"].values[placed], scale=scale))
    else:
        marks.append(replace(dots, colour=BLUE))
    return Chart(
        marks,
        Axis(what),
        Axis("radius"),
        f"{layer_title(found)}\n{len(placed):,} of {len(kappa):,} nodes placed",
        legend=meaning,
        shape="polar",
        message="" if len(placed) else "No node has an angle",
    )


@on_axes
def angles(
    result: xr.Dataset, layer: Label | None = None, *, other_layer: Label | None = None
) -> Chart:
    """Draw each node's out-angle against its in-angle, or against its angle in another layer.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `embed` or `correlation`, its store, or other coordinates.
    layer : label, optional
        The default is the first.
    other_layer : label, optional
        The layer to compare with, out-angle against out-angle.

    Examples
    --------
    >>> import daskmux as dm
    >>> ax = dm.plot.angles(dm.GeometricModel(n=100, g=0.8).coordinates())
    """
    chart = _against(result, layer, other_layer, "theta", "angle (rad)")
    x, y = (replace(axis, ticks=QUARTERS, limits=(0, 2 * np.pi)) for axis in (chart.x, chart.y))
    return replace(chart, x=x, y=y)


@on_axes
def radii(
    result: xr.Dataset, layer: Label | None = None, *, other_layer: Label | None = None
) -> Chart:
    """Draw each node's out-radius against its in-radius, or against its radius in another layer.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `embed` or `correlation`, its store, or other coordinates.
    layer : label, optional
        The default is the first.
    other_layer : label, optional
        The layer to compare with, out-radius against out-radius.

    Examples
    --------
    >>> import daskmux as dm
    >>> ax = dm.plot.radii(dm.GeometricModel(n=100).coordinates(), 0, other_layer=1)
    """
    return _against(result, layer, other_layer, "r", "radius")


def of_coordinates(result: xr.Dataset) -> Iterator[Drawing]:
    result = result if "layer" in result.dims else result.expand_dims("layer")
    embedded = result["theta_out"].notnull().any("node").values
    yield Drawing(
        "disc",
        by_layer(disc.chart, result, embedded if embedded.any() else ~embedded),
        "Nodes at their hidden angle and radius; hubs are larger and nearer the middle. In a "
        "directed layer, places are out-coordinates, and colour is the in-angle, or grey if there "
        "is none. Layers that could not be embedded are left out.",
    )
    if (directed := embedded & (directions(result) == 1)).any():
        yield Drawing(
            "angles",
            by_layer(angles.chart, result, directed),
            "Each node's out-angle against its in-angle. Diagonal bands mean that the two are "
            "related; both axes wrap around.",
        )
        yield Drawing(
            "radii",
            by_layer(radii.chart, result, directed),
            "Each node's out-radius against its in-radius. Hubs have small radii.",
        )


def by_layer(chart: Any, result: xr.Dataset, shown: Any) -> Any:
    """A panel for each layer where `shown` is true."""
    by = ["layer"] if shown.sum() > 1 else []
    return panels_of(chart, result.isel(layer=np.flatnonzero(shown)), by)


def one_layer(result: xr.Dataset, layer: Label | None, variable: str, source: str) -> xr.Dataset:
    """One layer of a result that has `variable`; by default, the first."""
    require(result, variable, source)
    result = result if "layer" in result.dims else result.expand_dims("layer")
    labels = result["layer"].values.tolist()
    return result.isel(layer=0 if layer is None else positions_of([layer], labels, "layer")[0])


def layer_title(layer: xr.Dataset) -> str:
    label = layer["layer"].item()
    return fill(label, 30, max_lines=3) if isinstance(label, str) else f"Layer {label}"


def _against(
    result: xr.Dataset, layer: Label | None, other_layer: Label | None, name: str, noun: str
) -> Chart:
    first = one_layer(result, layer, "theta_out", "embed")
    if other_layer is not None:
        second = one_layer(result, other_layer, "theta_out", "embed")
        x, y, heading = second[f"{name}_out"].values, first[f"{name}_out"].values, ""
        x_label, y_label = (
            f"{'out-' if _is_directed(one) else ''}{noun} in {layer_title(one)}"
            for one in (second, first)
        )
    elif _is_directed(first):
        x, y = first[f"{name}_in"].values, first[f"{name}_out"].values
        x_label, y_label, heading = f"in-{noun}", f"out-{noun}", f"{layer_title(first)}\n"
    else:
        raise InputError(
            f"Layer {first['layer'].item()!r} is undirected, so its nodes have one position each. "
            "Give other_layer= to compare it with another layer."
        )
    both = np.isfinite(x) & np.isfinite(y)
    return Chart(
        [Dots(x[both], y[both], names=first["node"].values[both], colour=BLUE)],
        Axis(x_label),
        Axis(y_label),
        f"{heading}{both.sum():,} of {len(x):,} nodes have both",
        message="" if both.any() else "No node has both",
        size=SQUARE,
    )


def _is_directed(layer: xr.Dataset) -> bool:
    return bool(layer.get("directed", True))


def _nodes(layer: xr.Dataset, side: str, shown: Any) -> Dots:
    theta, r = layer[f"theta_{side}"].values, layer[f"r_{side}"].values
    return Dots(theta[shown], r[shown], names=layer["node"].values[shown])


def _edges(layer: xr.Dataset, net: Multiplex) -> Segments:
    edges = layers_of(net, layer.expand_dims("layer"))
    position = positions_by_text(net.nodes, layer["node"].values.tolist())
    source, target = position[edges.source], position[edges.target]
    theta, r = (
        np.column_stack([layer[f"{name}_out"].values[source], layer[f"{name}_in"].values[target]])
        for name in ("theta", "r")
    )
    shown = (source >= 0) & (target >= 0) & (source != target) & np.isfinite(theta).all(axis=1)
    opacity = float(np.clip(8 / np.sqrt(shown.sum() + 1), 0.03, 0.5))
    return Segments(theta[shown], r[shown], colour=GREY, width=0.4, opacity=opacity)


def _node_values(color: Any, layer: xr.Dataset, net: Multiplex | None) -> tuple[pd.Series, str]:
    """The value of `color` for each node of the layer, and what to call it."""
    if isinstance(color, str):
        if net is None:
            raise InputError(f"color={color!r} names a column of node data, so give net= too.")
        color = net.node_data[one_of("color", color, list(net.node_data))]
    values = color.to_series() if isinstance(color, xr.DataArray) else pd.Series(color)
    values = values.set_axis(values.index.map(str)).replace("", None)
    values = values.reindex([str(node) for node in layer["node"].values])
    if values.isna().all():
        raise InputError("color has a value for none of the nodes. Give it by the nodes' labels.")
    return values, str(values.name or "")
