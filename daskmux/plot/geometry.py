"""Figures of hidden coordinates, and of how they depend on each other."""

from textwrap import fill
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from daskmux.errors import InputError, one_of
from daskmux.kernels.arrays import Floats
from daskmux.network import Label, Multiplex
from daskmux.network.labels import positions_of
from daskmux.plot import canvas
from daskmux.plot.canvas import BLUE, GREY, PALE, Style, axes_for, require
from daskmux.plot.labels import literal

SIDES = ("out", "in")
QUARTERS = ("0", "π/2", "π", "3π/2", "2π")
MOST_EDGES = 20_000
MOST_AS_VECTORS = 1_000
SQUARE = (4.4, 4.7)


def disc(
    result: xr.Dataset,
    layer: Label | None = None,
    *,
    side: str = "out",
    net: Multiplex | None = None,
    ax: Axes | None = None,
) -> Axes:
    """A layer's nodes at their angles and radii on the "out" or "in" `side`, hubs in the middle.

    In a directed layer, colour is the node's angle on the other side, as on the rim: nodes match
    the rim if the two agree. Given the `net` that was embedded, its edges are drawn too, from
    out-places to in-places, and the places of the other side are grey dots.
    """
    other = SIDES[one_of("side", side, SIDES) == "out"]
    found, ax = _layer(result, layer), axes_for(ax, SQUARE)
    places, directed = _places(found, side), _is_directed(found)
    shown = places
    if net is not None:
        _draw_edges(ax, found, net)
    if net is not None and directed:
        ends = _places(found, other)
        ax.scatter(ends[:, 0], ends[:, 1], 1.5, GREY, linewidths=0, zorder=2, rasterized=True)
        shown = np.concatenate([places, ends])
    colours = _angle_colours(found[f"theta_{other}"].values) if directed else None
    count = _draw_nodes(ax, places, found[f"kappa_{side}"].values, colours)
    _draw_rim(ax, np.hypot(*shown[np.isfinite(shown[:, 0])].T), directed)
    what = f"{side}-coordinates, coloured by {other}-angle" if directed else "undirected"
    ax.set_xlabel(what, size="small")
    _title(ax, [found], f"{count:,} of {len(places):,} nodes placed")
    return ax


def angles(
    result: xr.Dataset,
    layer: Label | None = None,
    *,
    other_layer: Label | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each node's out-angle against its in-angle, or against its out-angle in `other_layer`."""
    ax = _against(result, layer, other_layer, "theta", "angle (rad)", ax)
    for axis in (ax.xaxis, ax.yaxis):
        axis.set_ticks(np.linspace(0, 2 * np.pi, 5), QUARTERS)
    ax.set(xlim=(0, 2 * np.pi), ylim=(0, 2 * np.pi))
    return ax


def radii(
    result: xr.Dataset,
    layer: Label | None = None,
    *,
    other_layer: Label | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Each node's out-radius against its in-radius, or against its out-radius in `other_layer`."""
    return _against(result, layer, other_layer, "r", "radius", ax)


def _against(
    result: xr.Dataset,
    layer: Label | None,
    other_layer: Label | None,
    name: str,
    noun: str,
    ax: Axes | None,
) -> Axes:
    first = _layer(result, layer)
    font: Style
    if other_layer is None and not _is_directed(first):
        raise InputError(
            f"Layer {first['layer'].item()!r} is undirected, so its nodes have one position each. "
            "Give other_layer= to compare it with another layer."
        )
    if other_layer is None:
        layers, x, y = [first], first[f"{name}_in"].values, first[f"{name}_out"].values
        x_name, y_name, font = f"in-{noun}", f"out-{noun}", {}
    else:
        layers, pair = [], [_layer(result, other_layer), first]
        x, y = (one[f"{name}_out"].values for one in pair)
        texts, font = literal([one["layer"].item() for one in pair], 24)
        x_name, y_name = (
            f"{'out-' * _is_directed(one)}{noun} in {text}"
            for one, text in zip(pair, texts, strict=True)
        )
    ax, both = axes_for(ax, SQUARE), np.isfinite(x + y)
    count = int(both.sum())
    dots: Style = {
        "color": BLUE,
        "alpha": 0.7,
        "linewidths": 0,
        "rasterized": count > MOST_AS_VECTORS,
    }
    ax.scatter(x[both], y[both], _dot_size(count), **dots)
    if not count:
        canvas.say_empty(ax, "No node has both")
    ax.spines[:].set_visible(True)
    ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
    ax.set_xlabel(x_name, **font)
    ax.set_ylabel(y_name, **font)
    _title(ax, layers, f"{count:,} of {len(x):,} nodes have both")
    return ax


def _layer(result: xr.Dataset, layer: Label | None) -> xr.Dataset:
    """One layer's coordinates; by default, the first layer's."""
    require(result, "theta_out", "embed")
    result = result if "layer" in result.dims else result.expand_dims("layer")
    labels = result["layer"].values.tolist()
    return result.isel(layer=0 if layer is None else positions_of([layer], labels, "layer")[0])


def _is_directed(layer: xr.Dataset) -> bool:
    return "directed" not in layer or bool(layer["directed"])


def _title(ax: Axes, layers: list[xr.Dataset], *lines: str) -> None:
    labels = [one["layer"].item() for one in layers]
    texts, font = literal([f"Layer {at}" if isinstance(at, int) else at for at in labels], 90)
    canvas.title(ax, *(fill(text, 30) for text in texts), *lines, pad=10, **font)


def _dot_size(count: int) -> float:
    return float(np.clip(250 / np.sqrt(count + 1), 0.5, 22))


def _places(layer: xr.Dataset, side: str) -> Floats:
    """A radius below 0, which a large hub can get, stands in the middle."""
    return np.asarray(
        layer[f"r_{side}"].values.clip(0)[:, None] * _unit(layer[f"theta_{side}"].values)
    )


def _unit(theta: Floats) -> Floats:
    return np.stack([np.cos(theta), np.sin(theta)], axis=-1)


def _angle_colours(theta: Floats) -> Any:
    """A cyclic scale that stays dark enough to show on white; pale grey for no angle."""
    cycle = ["#0072B2", "#56B4E9", "#F0E442", "#D55E00", "#2B1A3D", "#0072B2"]
    scale = LinearSegmentedColormap.from_list("angle", cycle).with_extremes(bad=PALE)
    return scale(theta / (2 * np.pi) % 1)


def _draw_nodes(ax: Axes, places: Floats, kappa: Floats, colours: Floats | None) -> int:
    """Draw the nodes that have a place, hubs on top, and count them."""
    placed = np.flatnonzero(np.isfinite(places[:, 0]))
    placed = placed[np.argsort(kappa[placed])]
    usual = kappa[placed].mean() if placed.size else 1
    size = np.clip(_dot_size(len(placed)) * np.sqrt(kappa[placed] / usual), 0.3, 120)
    many = len(placed) > MOST_AS_VECTORS
    style: Style = {"edgecolors": "#333333", "linewidths": 0 if many else 0.25, "zorder": 3}
    style["color"] = BLUE if colours is None else colours[placed]
    ax.scatter(places[placed, 0], places[placed, 1], size, rasterized=many, **style)
    return len(placed)


def _draw_rim(ax: Axes, r: Floats, coloured: bool) -> None:
    radius = 1.05 * r.max(initial=1)
    turn = np.linspace(0, 2 * np.pi, 181)
    arcs = np.stack([_unit(turn[:-1]), _unit(turn[1:])], axis=1) * radius
    colours, width = (_angle_colours(turn[:-1]), 3) if coloured and r.size else (GREY, 0.8)
    ax.add_collection(LineCollection(arcs, colors=colours, lw=width, capstyle="projecting"))
    for text, (x, y) in zip(QUARTERS[:4], 1.13 * radius * _unit(turn[:-1:45]), strict=True):
        ax.text(x, y, text, size="small", ha="center", va="center")
    rings = [at for at in MaxNLocator(3).tick_values(0, radius) if 0 <= at <= radius]
    for ring in rings[1:]:
        ax.add_artist(Circle((0, 0), ring, fill=False, color=PALE, linewidth=0.7))
    if not r.size:
        canvas.say_empty(ax, "No node has an angle")
    ax.update_datalim(radius * np.array([(-1.2, -1.26), (1.2, 1.16)]))
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    # The x axis, from the middle to the rim, is the scale of the radii.
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_bounds(0, radius)
    ax.set(xticks=rings, yticks=[])
    ax.tick_params(labelsize="small")
    ax.text(0.47, 0, "radius", size="small", ha="right", va="center", transform=ax.transAxes)


def _draw_edges(ax: Axes, layer: xr.Dataset, net: Multiplex) -> None:
    edges = net.adjacency(layer["layer"].item()).tocoo()
    sources, targets = np.full((2, len(net.nodes), 2), np.nan)
    known = positions_of(layer["node"].values.tolist(), net.nodes, "node")
    sources[known], targets[known] = _places(layer, "out"), _places(layer, "in")
    lines = np.stack([sources[edges.row], targets[edges.col]], axis=1)
    lines = lines[np.isfinite(lines).all(axis=(1, 2))]
    lines = lines[canvas.evenly(len(lines), MOST_EDGES)]
    alpha = float(np.clip(8 / np.sqrt(len(lines) + 1), 0.03, 0.5))
    ax.add_collection(LineCollection(lines, colors=GREY, alpha=alpha, lw=0.4, rasterized=True))
