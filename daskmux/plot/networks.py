"""The picture of a network: its layers, and the edges between them."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, one_of
from daskmux.kernels.arrays import Floats
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.network.labels import counted
from daskmux.network.supra import replicas
from daskmux.plot.chart import Axis, Chart, Dots, Mark, Segments
from daskmux.plot.colours import BLUE, GREY, ORANGE, PALE, PALETTE
from daskmux.plot.drawing import on_axes
from daskmux.plot.node_colours import colour_values, coloured_dots, is_replay
from daskmux.plot.placement import node_places

LAYOUTS = ("side", "stacked", "overlaid")
MOST_LAYERS = 16
MOST_EDGES = 500_000
_MARGIN = 0.04
_LAYER_COLOURS = (
    *PALETTE,
    *("#882255", "#999933", "#332288", "#44AA99", "#8C510A", "#EE3377", "#117733", "#AA4499"),
    "#BBCC33",
)


@on_axes
def network(
    net: Any, *, color: Any = None, p: float | None = None, layout: str = "side", title: str = ""
) -> Chart:
    """Draw a network's layers, and the edges between them.

    A node has the same place in every layer: its coordinates, if the node data has the columns
    longitude and latitude, or x and y, and else a place near its neighbours. A layer shows the
    nodes that have an edge there. Weights and directions are not shown.

    Parameters
    ----------
    net : Multiplex or replay
        With at most 16 layers and 500,000 edges. A replay of an attack gives a map of failures,
        with its dependencies as the edges between layers.
    color : str, xarray.DataArray or replay, optional
        What colours the nodes: the name of a column of node data, numbers or classes over
        ``node`` or over ``layer`` and ``node``, or a replay.
    p : float, optional
        For a replay, show each node's state at this kept fraction, and not when it failed.
    layout : {"side", "stacked", "overlaid"}, default "side"
        The layers side by side, one above the other, or all on one map.
    title : str, optional
        The title of the picture.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.planted_multiplex(30, groups=2, copies=1).couple()
    >>> dm.plot.network(net, layout="stacked", title="Two layers").get_title()
    'Two layers'
    """
    if is_replay(net):
        net, color = _with_dependencies(net), net if color is None else color
    if p is not None and not is_replay(color):
        raise InputError("p picks a moment of a replay, and there is no replay here.")
    _check_size(checked_network(net))
    places = node_places(net)
    planes = _Planes(one_of("layout", layout, LAYOUTS), len(net.layers), np.nanmax(places, axis=0))
    node, layer = replicas(net)
    placed = ~np.isnan(places[node, 0])
    if unplaced := len(np.unique(node[~placed])):
        title = f"{title}\nNot shown, for lack of coordinates: {counted(unplaced, 'node')}".strip()
    node, layer = node[placed], layer[placed]
    x, y = planes.at(places[node], layer).T
    dots = Dots(
        x,
        y,
        names=label_array(net.nodes)[node],
        details={"layer": label_array(net.layers)[layer]},
        colour=GREY if layout == "overlaid" else BLUE,
    )
    values = None if color is None else colour_values(net, color, p)
    by_layer = planes.is_one and values is None
    marks = [
        *planes.frames(net),
        *_edges(net, places, planes, by_layer),
        *([dots] if values is None else coloured_dots(dots, values, net, node, layer)),
    ]
    legend = "layer" if by_layer else ""
    if values is not None and values.dtype.kind not in "iuf":
        legend = str(values.name)
    hidden = Axis(hidden=True)
    return Chart(marks, hidden, hidden, title, legend=legend, shape="equal", size=planes.inches())


def _with_dependencies(replay: Any) -> Multiplex:
    net: Multiplex = replay.network
    needs = replay.dependencies
    needs = needs[needs["layer"] != needs["needs_layer"]]
    names = {"node": "source", "layer": "source_layer"}
    names |= {"needs_node": "target", "needs_layer": "target_layer"}
    return net.with_interlayer(needs.rename(columns=names), directed=True) if len(needs) else net


def _check_size(net: Multiplex) -> None:
    n_edges = len(net.weight) + net.interlayer_edges.n_edges
    if not n_edges:
        raise InputError("This network has no edge, so there is nothing to draw.")
    if len(net.layers) > MOST_LAYERS or n_edges > MOST_EDGES:
        raise InputError(
            f"A picture holds {MOST_LAYERS} layers and {MOST_EDGES:,} edges, and this network has "
            f"{len(net.layers):,} and {n_edges:,}. Select some layers (net.select, --layers), "
            "aggregate them, or keep the strongest edges (net.threshold, --min-weight)."
        )


class _Planes:
    """Each layer's copy of the rectangle in which the nodes stand."""

    def __init__(self, layout: str, n_layers: int, extent: Floats) -> None:
        self.is_one = layout == "overlaid"
        left, bottom, right, top = -_MARGIN, -_MARGIN, *(extent + _MARGIN)
        self._outline = np.array(
            [[left, top], [right, top], [right, bottom], [left, bottom], [left, top]]
        )
        # A stack is seen from above and from the side, which slants and flattens each plane.
        self._slant = np.array([[1, 0], [0.45, 0.4]]) if layout == "stacked" else np.eye(2)
        step = np.ptp(self._outline @ self._slant, axis=0) + np.array([0.06, 0.12])
        n_columns = n_layers if n_layers <= 3 else math.ceil(math.sqrt(n_layers))
        row, column = np.divmod(np.arange(n_layers), 1 if layout == "stacked" else n_columns)
        self._origins = np.column_stack([column, -row]) * (0 if self.is_one else step)

    def at(self, places: Floats, layer: NDArray[Any] | int) -> Floats:
        return np.asarray(places @ self._slant + self._origins[layer])

    def frames(self, net: Multiplex) -> list[Mark]:
        if self.is_one:
            return []
        x, y = self._outlines().transpose(2, 0, 1)
        names = label_array(net.layers)
        headings = Dots(
            x[:, 0], y[:, 0], names=names, written=range(len(names)), colour=PALE, size=0.0
        )
        return [Segments(x, y, colour=PALE), headings]

    def inches(self) -> tuple[float, float]:
        extent = np.ptp(self._outlines(), axis=(0, 1))
        width, height = extent * min(6.0, 10 / extent.max())
        return width + 2, height + 1

    def _outlines(self) -> Floats:
        return np.array([self.at(self._outline, layer) for layer in range(len(self._origins))])


def _edges(net: Multiplex, places: Floats, planes: _Planes, by_layer: bool) -> list[Mark]:
    def segments(first: Floats, second: Floats, label: str, colour: str, width: float) -> Segments:
        points = np.stack([first, second], axis=1)
        x, y = points[~np.isnan(points).any(axis=(1, 2))].transpose(2, 0, 1)
        # The more edges, the fainter, so that they do not fill the picture.
        opacity = float(np.clip(width * 12 / math.sqrt(len(x) + 1), 0.05, 0.8))
        return Segments(x, y, label, colour=colour, width=width, opacity=opacity)

    marks: list[Mark] = []
    if (between := net.interlayer_edges).n_edges:
        first = planes.at(places[between.source], between.source_layer)
        second = planes.at(places[between.target], between.target_layer)
        marks.append(segments(first, second, "between layers", GREY if by_layer else ORANGE, 0.5))
    for layer, label in enumerate(net.layers):
        span = net.span(layer)
        first, second = (planes.at(places[ends[span]], layer) for ends in (net.source, net.target))
        if by_layer:
            marks.append(segments(first, second, str(label), _LAYER_COLOURS[layer], 1.4))
        else:
            marks.append(segments(first, second, "", GREY, 0.7))
    return marks
