"""One chart on Matplotlib's axes."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator

from daskmux.plot.canvas import figure_for
from daskmux.plot.chart import Axis, Cells, Chart, Dots
from daskmux.plot.colours import GREY, PALE, needs_colour, with_colours
from daskmux.plot.disc_frame import Disc
from daskmux.plot.labels import Names, as_written, literal
from daskmux.plot.printing.marks import draw_mark
from daskmux.plot.printing.polar import draw_disc, in_the_plane

LEAST_SIDE = 3.0
"""Of a matrix, in inches."""

_colours_taken: WeakKeyDictionary[Axes, int] = WeakKeyDictionary()


def print_chart(chart: Chart, ax: Axes | None = None) -> Axes:
    """Draw a chart. On axes that hold an earlier one, it goes on in the palette and the legend."""
    size = size_of(chart)
    if ax is None:
        ax = figure_for(None, size).add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    _draw_marks(ax, chart)
    if chart.shape == "polar":
        label, font = _label(chart.x)
        ax.set_xlabel(label, size="small", **font)
    else:
        _set_axis(ax, "y", chart.y, chart)
        _set_axis(ax, "x", chart.x, chart)
    if chart.shape == "equal":
        ax.set_aspect("equal", adjustable="box" if chart.x.limits else "datalim")
    title, font = as_written(chart.title)
    ax.set_title(title, fontsize="medium", **font)
    if chart.message:
        message, font = as_written(chart.message)
        ax.text(0.5, 0.5, message, c=GREY, ha="center", va="center", transform=ax.transAxes, **font)
    _add_legend(ax, chart)
    return ax


def size_of(chart: Chart) -> tuple[float, float]:
    """In inches, with room for the names and the legend."""
    labels = [label for mark in chart.marks if (label := getattr(mark, "label", ""))]
    names = None if chart.y.names is None else Names.of(chart.y.names, chart.most_labels)
    if chart.size:
        return chart.size
    if names and is_matrix(chart):
        side = max(LEAST_SIDE, names.height)
        return side + names.width + 0.7, side + 1.4 + names.width * names.is_short
    width, height = (5.2, 3.7) if chart.shape == "free" else (4.4, 4.7)
    if names:
        least = 3.0 if any(isinstance(mark, Cells) for mark in chart.marks) else 1.2
        width, height = 4.6 + names.width, max(least, 1.15 * names.height) + 1.1
    if chart.x.names is not None and not _fits_across(chart.x, chart):
        height += Names.of(chart.x.names, chart.most_labels).width
    if labels and _has_legend_beside(chart):
        return width + 0.7 + Names.of([*labels, chart.legend]).width, height
    return width, height + 0.2 * -(-len(labels) // 2)


def is_matrix(chart: Chart) -> bool:
    """Whether rows and columns have the same names."""
    rows, columns = chart.y.names, chart.x.names
    same = rows is not None and columns is not None and np.array_equal(rows, columns)
    return same and chart.x.label == chart.y.label


def _draw_marks(ax: Axes, chart: Chart) -> None:
    turn = _colours_taken.get(ax, 0) if ax.has_data() else 0
    _colours_taken[ax] = turn + sum(map(needs_colour, chart.marks))
    disc = Disc.of(chart) if chart.shape == "polar" else None
    if disc:
        draw_disc(ax, disc)
    keyed = set()
    for mark in with_colours(chart.marks, turn):
        drawn = draw_mark(ax, in_the_plane(mark, disc) if disc else mark, chart.y.names is not None)
        if label := getattr(mark, "label", ""):
            # Matplotlib leaves a label that starts with an underscore out of the legend.
            text = literal([label], 60)[0][0]
            drawn.set_label(" " + text if text.startswith("_") else text)
        scale = mark.scale if isinstance(mark, Cells | Dots) else None
        if scale and scale.label and scale not in keyed and not (disc and scale.colours == "angle"):
            keyed.add(scale)
            _add_colour_bar(ax, drawn, scale.label, above=is_matrix(chart))
    # Marks over a heat map need a margin, or those at its edge would be cut.
    ax.use_sticky_edges = not (ax.lines and any(isinstance(mark, Cells) for mark in chart.marks))
    ax.autoscale_view()


def _add_colour_bar(ax: Axes, drawn: Any, meaning: str, above: bool) -> None:
    if above:
        # Not a row of the grid: beside a tall matrix, so thin a row aborts the layout's solver.
        height = max(ax.bbox.height / ax.figure.dpi, LEAST_SIDE)
        room = ax.inset_axes((0, 1 + 0.12 / height, 1, 0.11 / height))
        bar = ax.figure.colorbar(drawn, cax=room, orientation="horizontal", ticklocation="top")
        bar.ax.tick_params(labelsize="small", length=2)
        if bar.ax.get_xscale() == "linear":
            bar.ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    else:
        bar = ax.figure.colorbar(drawn, ax=ax)
    bar.ax.spines[:].set_visible(False)
    text, font = as_written(meaning)
    bar.set_label(text, **font)


def _set_axis(ax: Axes, which: str, axis: Axis, chart: Chart) -> None:
    drawn: Any = ax.xaxis if which == "x" else ax.yaxis
    if axis.opposite:
        ax.yaxis.tick_right()
        ax.yaxis.set_label_position("right")
        ax.spines["left"].set_visible(False)
    if axis.log:
        ax.set(**{f"{which}scale": "log"})
    limits, reverse, remark = axis.limits, axis.reverse, ""
    if axis.names is not None:
        margin = 0.5 if ax.images or axis.opposite else max(0.6, 0.01 * len(axis.names))
        limits = limits or (-margin, len(axis.names) - 1 + margin)
        reverse = reverse != (which == "y")
        remark = "" if axis.hidden else _name_positions(ax, which, axis, chart)
    elif axis.ticks:
        texts, font = literal(axis.ticks.values())
        drawn.set_ticks(list(axis.ticks), texts, **font)
    elif axis.whole:
        drawn.set_major_locator(
            MaxNLocator("auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10])
        )
    elif isinstance(drawn.get_major_locator(), dates.AutoDateLocator):
        locator = dates.AutoDateLocator(minticks=3, maxticks=8)  # type: ignore[no-untyped-call]
        drawn.set_major_locator(locator)
        drawn.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]
    if limits is not None:
        ax.set(**{f"{which}lim": limits})
    if axis.log and not axis.ticks and np.ptp(np.log10(drawn.get_view_interval())) < 2:
        # Matplotlib's own labels for so short a range are long, and run into each other.
        drawn.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter="{x:,g}")
        drawn.set_minor_formatter("")
    drawn.set_inverted(reverse)
    label, font = _label(axis, remark)
    drawn.set_label_text(label, **font)
    if axis.hidden:
        drawn.set_ticks([])
        ax.spines["bottom" if which == "x" else "left"].set_visible(False)


def _name_positions(ax: Axes, which: str, axis: Axis, chart: Chart) -> str:
    """Put the names on the axis, and give what its label must add about them."""
    assert axis.names is not None
    names = Names.of(axis.names, chart.most_labels)
    if which == "y":
        names.put_on(ax.yaxis)
        if not ax.images and not axis.opposite:
            ax.set_axisbelow(True)
            ax.grid(axis="y", color=PALE, linewidth=0.5)
    elif is_matrix(chart) and not names.is_short:
        ax.set_xticks([])
        return f"{',' if axis.label else 'columns'} in the order of the rows"
    else:
        if not is_matrix(chart):
            names = Names.of(axis.names, min(chart.most_labels, 20))
        names.put_on(ax.xaxis, rotation=0 if _fits_across(axis, chart) else 90)
    return "" if names.stride == 1 else f" (one in {names.stride:,} is named)"


def _fits_across(axis: Axis, chart: Chart) -> bool:
    assert axis.names is not None
    names = Names.of(axis.names, chart.most_labels)
    return names.width * len(names.texts) < 0.75 * LEAST_SIDE


def _label(axis: Axis, remark: str = "") -> tuple[str, dict[str, Any]]:
    if axis.tex:
        return axis.tex + remark, {}
    return as_written(axis.label + remark)


def _add_legend(ax: Axes, chart: Chart) -> None:
    handles, labels = ax.get_legend_handles_labels()
    if not handles:
        return
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1)}
    if not _has_legend_beside(chart):
        # The padding keeps it under the axis label, whatever the height of the axes.
        place = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.2}
        place |= {"ncols": int(np.clip(56 // (max(map(len, labels)) + 5), 1, 3))}
    legend = ax.legend(title=chart.legend, frameon=False, fontsize="small", **place)
    style_legend(legend, chart.legend)


def _has_legend_beside(chart: Chart) -> bool:
    """Names that stand on end take the room below."""
    return bool(chart.legend) or (chart.x.names is not None and not _fits_across(chart.x, chart))


def style_legend(legend: Any, heading: str) -> None:
    """Keep the legend's text literal, and its dots large enough to tell their colour."""
    for text in [*legend.texts, legend.get_title()] if heading else legend.texts:
        written, font = as_written(text.get_text())
        text.set(text=written, **font)
    for handle in legend.legend_handles:
        if hasattr(handle, "set_sizes"):
            handle.set_sizes([30])
