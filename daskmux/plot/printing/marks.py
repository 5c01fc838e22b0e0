"""Each kind of mark, drawn with Matplotlib."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import LogNorm, Normalize
from matplotlib.patheffects import withStroke

from daskmux.plot.canvas import evenly
from daskmux.plot.chart import Bars, Boxes, Cells, Dots, Guide, Line, Mark, Scale, Segments
from daskmux.plot.colours import GREY, colour_limits, colour_map, dot_sizes
from daskmux.plot.printing.callouts import Callouts

MOST_MARKED = 40
MOST_ERROR_BARS = 12
MOST_AS_VECTORS = 1_000
MOST_WRITTEN_CELLS = 8
MOST_CELLS_ACROSS = 1_500


def draw_mark(ax: Axes, mark: Mark, along_x: bool) -> Any:
    """Draw a mark, and give the artist that stands for it in a legend or a colour bar."""
    match mark:
        case Line():
            return _line(ax, mark)
        case Dots():
            return _dots(ax, mark, along_x)
        case Bars():
            draw = ax.barh if along_x else ax.bar
            places, lengths = (mark.y, mark.x) if along_x else (mark.x, mark.y)
            return draw(places, lengths, mark.width, color=mark.colour, alpha=0.7, linewidth=0)
        case Cells():
            return _cells(ax, mark)
        case Segments():
            return _segments(ax, mark)
        case Boxes():
            return _boxes(ax, mark)
        case Guide():
            return _guide(ax, mark)


def _line(ax: Axes, line: Line) -> Any:
    x, count = np.asarray(line.x), len(line.x)
    has_band = line.low is not None and count > MOST_ERROR_BARS
    marker = "" if has_band or count > MOST_MARKED else line.marker
    (drawn,) = ax.plot(x, line.y, color=line.colour, linestyle=line.dash, marker=marker, ms=4)
    if line.low is not None and line.high is not None:
        if has_band:
            ax.fill_between(x, line.low, line.high, color=line.colour, alpha=0.22, linewidth=0)
        else:
            ax.vlines(x, line.low, line.high, color=line.colour, linewidth=1.2)
    return drawn


def _dots(ax: Axes, dots: Dots, along_x: bool) -> Any:
    many = len(dots.x) > MOST_AS_VECTORS
    if dots.low is not None and dots.high is not None:
        draw, places = (ax.hlines, dots.y) if along_x else (ax.vlines, dots.x)
        draw(places, dots.low, dots.high, color=dots.colour or GREY, linewidth=1.2)
    style: dict[str, Any] = {"color": dots.colour, "linewidths": 0}
    if dots.scale:
        style = {"c": dots.values, "plotnonfinite": True, **_colouring(dots.scale, dots.values)}
        style |= {"edgecolors": "#333333", "linewidths": 0 if many else 0.3}
    elif dots.hollow:
        style = {"facecolors": "none", "edgecolors": dots.colour, "linewidths": 1.2}
    areas = np.square(dot_sizes(dots))
    drawn = ax.scatter(
        dots.x, dots.y, areas, marker=dots.marker, rasterized=many, zorder=2.5, **style
    )
    if dots.names is not None and len(dots.written):
        callouts = next((one for one in ax.artists if isinstance(one, Callouts)), None)
        callouts = callouts or Callouts(ax)
        places = np.column_stack([_numbers(dots.x), _numbers(dots.y)])
        callouts.add(np.asarray(dots.names)[list(dots.written)], places[list(dots.written)])
    return drawn


def _cells(ax: Axes, cells: Cells) -> ScalarMappable:
    values, colouring = np.asarray(cells.values, float), _colouring(cells.scale, cells.values)
    ax.grid(False)
    if cells.x is None and cells.y is None:
        ax.spines[:].set_visible(False)
        smoothing = "nearest" if max(values.shape) <= 700 else "auto"
        image = ax.imshow(
            values, aspect="auto", interpolation=smoothing, interpolation_stage="data", **colouring
        )
        if max(values.shape) <= MOST_WRITTEN_CELLS:
            _write_cells(ax, image, values)
        return image
    rows, columns = (evenly(count, MOST_CELLS_ACROSS) for count in values.shape)
    x = columns if cells.x is None else np.asarray(cells.x)[columns]
    y = rows if cells.y is None else np.asarray(cells.y)[rows]
    shown = values[np.ix_(rows, columns)]
    return ax.pcolormesh(x, y, shown, shading="nearest", rasterized=True, **colouring)


def _write_cells(ax: Axes, image: ScalarMappable, values: Any) -> None:
    """Write each cell's value, in black on a light colour and in white on a dark one."""
    lightness = image.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11]
    for row, column in np.argwhere(np.isfinite(values)):
        value = values[row, column]
        colour = "black" if lightness[row, column] > 0.5 else "white"
        text = f"{value:z.2f}" if abs(value) < 10 else f"{value:.3g}"
        ax.text(column, row, text, color=colour, size=8, ha="center", va="center", in_layout=False)


def _segments(ax: Axes, segments: Segments) -> Any:
    lines = LineCollection(
        _points(ax, segments.x, segments.y),
        colors=segments.colour,
        linewidths=segments.width,
        alpha=segments.opacity,
        rasterized=len(segments.x) > MOST_AS_VECTORS,
    )
    return ax.add_collection(lines)


def _boxes(ax: Axes, boxes: Boxes) -> Any:
    x, y = np.reshape(boxes.x, (-1, 2)), np.reshape(boxes.y, (-1, 2))
    corners = _points(ax, x[:, [0, 1, 1, 0]], y[:, [0, 0, 1, 1]])
    drawn = PolyCollection(corners, facecolors=boxes.colour, linewidths=0)
    if boxes.hollow:
        halo = [withStroke(linewidth=2.4, foreground="white")]
        drawn.set(facecolor="none", edgecolor=boxes.colour, linewidth=1.2, path_effects=halo)
        drawn.set(clip_on=False, in_layout=False, zorder=3)
    return ax.add_collection(drawn)


def _guide(ax: Axes, guide: Guide) -> Any:
    line, span, at = (
        (ax.axhline, ax.axhspan, guide.y) if guide.x is None else (ax.axvline, ax.axvspan, guide.x)
    )
    if guide.band:
        span(*guide.band, color=guide.colour, alpha=0.22, linewidth=0)
    return line(at, color=guide.colour, linestyle=guide.dash, linewidth=1.2)


def _colouring(scale: Scale, values: Any) -> dict[str, Any]:
    norm = LogNorm if scale.log else Normalize
    return {"cmap": colour_map(scale), "norm": norm(*colour_limits(scale, values))}


def _points(ax: Axes, x: Any, y: Any) -> Any:
    """Collections take numbers only, so the axes must be told of dates."""
    for axis, values in ((ax.xaxis, x), (ax.yaxis, y)):
        if np.asarray(values).dtype.kind == "M":
            axis.axis_date()
    return np.stack([_numbers(x), _numbers(y)], axis=-1)


def _numbers(values: Any) -> Any:
    values = np.asarray(values)
    return dates.date2num(values) if values.dtype.kind == "M" else values  # type: ignore[no-untyped-call]
