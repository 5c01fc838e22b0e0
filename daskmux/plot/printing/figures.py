"""Several charts on one Matplotlib figure."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from daskmux.plot.canvas import figure_for
from daskmux.plot.chart import Chart, Content, TreeFigure
from daskmux.plot.labels import Names, as_written
from daskmux.plot.printing.axes import LEAST_SIDE, print_chart, size_of, style_legend

TREE_WIDTH = 1.25
"""In inches."""


def print_figure(content: Content, fig: FigureBase | None = None) -> FigureBase:
    if isinstance(content, TreeFigure):
        return _print_tree(content, fig)
    if isinstance(content, Chart):
        fig = figure_for(fig, size_of(content))
        print_chart(content, fig.add_subplot())
        return fig
    draws = [partial(print_chart, chart) for chart in content.charts]
    widths, heights = zip(*map(size_of, content.charts), strict=True)
    size = 0.8 * max(widths), 0.85 * max(heights)
    if any(chart.y.names is not None or chart.size for chart in content.charts):
        size = max(widths), max(heights)
    return print_grid(draws, content.title, content.columns, content.shared, size, fig)


def print_grid(
    draws: Sequence[Callable[[Axes], Any]],
    title: str,
    columns: int,
    shared: bool,
    size: tuple[float, float],
    fig: FigureBase | None,
) -> FigureBase:
    """Give each function a panel to draw on. `size` is that of a panel with axes of its own."""
    columns = min(columns, len(draws))
    rows = -(-len(draws) // columns)
    whole = (
        (2.7 * columns + 1.5, 2.5 * rows + 0.8) if shared else (size[0] * columns, size[1] * rows)
    )
    fig = figure_for(fig, whole)
    grid = fig.add_gridspec(rows, columns, wspace=0.06, hspace=0.05)
    axes: list[Axes] = []
    for number, draw in enumerate(draws):
        first = axes[0] if axes and shared else None
        axes.append(fig.add_subplot(grid[number], sharex=first, sharey=first))
        draw(axes[-1])
    _one_legend(fig, axes)
    lines = []
    if shared:
        _label_once(axes, columns)
        _one_colour_bar(fig, axes)
        lines = _common_title_lines(axes)
    if heading := "; ".join(filter(None, [*lines, title])):
        text, font = as_written(heading)
        fig.suptitle(text, fontsize="medium", **font)
    return fig


def _print_tree(tree: TreeFigure, fig: FigureBase | None) -> FigureBase:
    names = Names.of(np.asarray(tree.matrix.y.names), tree.matrix.most_labels)
    side = max(LEAST_SIDE, names.height)
    width = TREE_WIDTH + side + names.width + 0.65
    upper = side + 1.5 + (names.width if names.is_short else 0)
    lower = 2.5 if tree.below else 0
    fig = above = figure_for(fig, (max(width, 6), upper + lower))
    if tree.below:
        rows = fig.add_gridspec(2, height_ratios=[upper, lower])
        above, below = fig.add_subfigure(rows[0]), fig.add_subfigure(rows[1])
        for number, chart in enumerate(tree.below, 1):
            print_chart(chart, below.add_subplot(1, len(tree.below), number))
    beside, matrix = above.subplots(1, 2, width_ratios=[TREE_WIDTH + max(0, 6 - width), side])
    unnamed = replace(tree.branches.y, label="", hidden=True)
    print_chart(replace(tree.branches, y=unnamed), beside).locator_params("x", nbins=3)
    print_chart(tree.matrix, matrix)
    beside.set_ylim(matrix.get_ylim())
    title, font = as_written(tree.title)
    above.suptitle(title, fontsize="medium", **font)
    return fig


def _label_once(axes: list[Axes], columns: int) -> None:
    for number, ax in enumerate(axes):
        if number % columns:
            ax.set_ylabel("")
            ax.tick_params(labelleft=False)
        if number + columns < len(axes):
            ax.set_xlabel("")


def _one_legend(fig: FigureBase, axes: list[Axes]) -> None:
    """Replace the panels' legends by one, if they all say the same."""
    legends = [legend for ax in axes if (legend := ax.get_legend())]
    entries = {tuple(text.get_text() for text in legend.texts) for legend in legends}
    if len(legends) == len(axes) > 1 and len(entries) == 1:
        heading = legends[0].get_title().get_text()
        for legend in legends:
            legend.remove()
        keys = axes[0].get_legend_handles_labels()
        legend = fig.legend(*keys, title=heading, loc="outside right center", frameon=False)
        style_legend(legend, heading)


def _one_colour_bar(fig: FigureBase, axes: list[Axes]) -> None:
    images = [image for ax in axes for image in ax.images]
    bars = [image.colorbar for image in images if image.colorbar]
    if bars and len({image.get_clim() for image in images}) == 1:
        meaning, font = as_written(bars[0].ax.get_ylabel() or bars[0].ax.get_xlabel())
        for bar in bars:
            bar.remove()
        fig.colorbar(images[0], ax=axes).set_label(meaning, **font)


def _common_title_lines(axes: list[Axes]) -> list[str]:
    """Take the lines that all titles share out of them."""
    titles = [ax.get_title().splitlines() for ax in axes]
    common = [line for line in titles[0] if len(axes) > 1 and all(line in one for one in titles)]
    for ax, lines in zip(axes, titles, strict=True):
        ax.title.set_text("\n".join(line for line in lines if line not in common))
    return common
