"""A grid of one kind of figure, over the values of some dimensions."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from daskmux.errors import InputError, one_of, whole_number
from daskmux.plot.canvas import evenly, figure_for

MOST_PANELS = 12


def panels(
    draw: Callable[..., Axes],
    result: xr.Dataset,
    by: str | Sequence[str],
    *,
    most_panels: int = MOST_PANELS,
    fig: FigureBase | None = None,
    **options: Any,
) -> FigureBase:
    """Draw `draw(result, **options)` once for each value of the dimensions `by`.

    If there are more than `most_panels`, they are evenly chosen, and the title says so.
    """
    if not isinstance(result, xr.Dataset):
        raise InputError(f"panels takes a result; got a {type(result).__name__}.")
    known = list(map(str, result.dims))
    dims = [one_of("by", dim, known) for dim in ([by] if isinstance(by, str) else by)]
    shape = [result.sizes[dim] for dim in dims]
    chosen = evenly(math.prod(shape), whole_number("most_panels", most_panels, 1))
    columns = _columns(shape, len(chosen))
    rows, of_layers = -(-len(chosen) // columns), "layer" in dims
    width, height = (3.0, 3.55) if of_layers else (2.7, 2.5)
    fig = figure_for(
        fig,
        (max(4.4, width * columns + 1.3 * (not of_layers)), height * rows + 0.6 * (not of_layers)),
    )
    axes: list[Axes] = []
    grid = fig.add_gridspec(rows, columns, wspace=0.06, hspace=0.05)
    for number, flat in enumerate(chosen):
        shared = axes[0] if axes and not of_layers else None
        axes.append(fig.add_subplot(grid[number], sharex=shared, sharey=shared))
        at = dict(zip(dims, np.unravel_index(flat, shape), strict=True))
        draw(result.isel(at), ax=axes[-1], **options)

    for number, ax in enumerate(axes):
        if number % columns:
            ax.set_ylabel("")
            ax.tick_params(labelleft=of_layers)
        if number + columns < len(axes) and not of_layers:
            ax.set_xlabel("")
    _one_key(fig, axes)
    lines = [] if of_layers else _common_title_lines(axes)
    lines += [f"{len(chosen)} of {math.prod(shape):,} panels"] * (len(chosen) < math.prod(shape))
    if lines:
        fig.suptitle("; ".join(lines), fontsize="medium")
    return fig


def _columns(shape: list[int], count: int) -> int:
    """A whole grid of two or more dimensions keeps its last one along the rows."""
    if len(shape) > 1 and count == math.prod(shape) and 1 < shape[-1] <= 4:
        return shape[-1]
    return 2 if count == 4 else min(count, 3)


def _one_key(fig: FigureBase, axes: list[Axes]) -> None:
    """Replace the panels' legends and colour bars by one, where they all say the same."""
    legends = [legend for ax in axes if (legend := ax.get_legend())]
    if len({tuple(text.get_text() for text in legend.texts) for legend in legends}) == 1:
        heading = legends[0].get_title().get_text()
        for legend in legends:
            legend.remove()
        keys = axes[0].get_legend_handles_labels()
        fig.legend(*keys, title=heading, loc="outside right center", frameon=False)
    images = [image for ax in axes for image in ax.images]
    bars = [image.colorbar for image in images if image.colorbar]
    if bars and len({image.get_clim() for image in images}) == 1:
        meaning = bars[0].ax.get_ylabel()
        for bar in bars:
            bar.remove()
        fig.colorbar(images[0], ax=axes, label=meaning)


def _common_title_lines(axes: list[Axes]) -> list[str]:
    """Take the lines that all titles share out of them."""
    titles = [ax.get_title().splitlines() for ax in axes]
    common = [line for line in titles[0] if len(axes) > 1 and all(line in one for one in titles)]
    for ax, lines in zip(axes, titles, strict=True):
        ax.title.set_text("\n".join(line for line in lines if line not in common))
    return common
