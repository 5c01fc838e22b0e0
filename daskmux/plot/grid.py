"""A grid of one kind of figure, over the values of some dimensions."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from daskmux.analyses.results import ResultOrStore, as_result
from daskmux.errors import InputError, one_of, whole_number
from daskmux.plot.canvas import evenly
from daskmux.plot.chart import Chart, Panels
from daskmux.plot.printing.figures import print_grid

MOST_PANELS = 12


def panels(
    draw: Callable[..., Axes],
    result: ResultOrStore,
    by: str | Sequence[str],
    *,
    most_panels: int = MOST_PANELS,
    fig: FigureBase | None = None,
    **options: Any,
) -> FigureBase:
    """Draw one figure for each value of some dimensions, in a grid.

    Parameters
    ----------
    draw : callable
        A figure that takes ``ax=``, such as `collapse`, or a function of your own.
    result : xarray.Dataset, str or path
        A result, or its store.
    by : str or list of str
        The dimensions to spread over the grid.
    most_panels : int, default 12
        If there are more, they are evenly chosen, and the title says so.
    fig : matplotlib.figure.Figure or SubFigure, optional
        Where to draw. The default is a new pyplot figure of a fitting size.
    **options
        Passed on to `draw`.

    Returns
    -------
    matplotlib.figure.Figure or SubFigure
        The figure that was drawn on.

    Examples
    --------
    >>> import daskmux as dm
    >>> sweep = dm.robustness(dm.GeometricModel(n=100), runs=3, sweep={"g": [0, 1]})
    >>> len(dm.plot.panels(dm.plot.collapse, sweep, by="g").axes)
    2
    """
    parts, title, columns, shared = _split(as_result(result), by, most_panels)
    draws = [partial(_draw_part, draw, part, options) for part in parts]
    return print_grid(draws, title, columns, shared, (3.3, 3.7), fig)


def panels_of(
    chart: Callable[..., Chart], result: xr.Dataset, by: Sequence[str], **options: Any
) -> Chart | Panels:
    """`chart(result, **options)` for each value of the dimensions `by`, if there are any."""
    if not by:
        return chart(result, **options)
    parts, title, columns, shared = _split(result, by, MOST_PANELS)
    charts = [chart(part, **options) for part in parts]
    return Panels(charts, title, columns=columns, shared=shared)


def _draw_part(draw: Callable[..., Axes], part: xr.Dataset, options: Any, ax: Axes) -> None:
    draw(part, ax=ax, **options)


def _split(
    result: Any, by: str | Sequence[str], most: int
) -> tuple[list[xr.Dataset], str, int, bool]:
    """The part for each panel, the title, the number of columns, and whether axes are shared."""
    if not isinstance(result, xr.Dataset):
        raise InputError(f"panels takes a result; got a {type(result).__name__}.")
    known = list(map(str, result.dims))
    dims = [one_of("by", dim, known) for dim in ([by] if isinstance(by, str) else by)]
    shape = [result.sizes[dim] for dim in dims]
    total = math.prod(shape)
    chosen = evenly(total, whole_number("most_panels", most, 1))
    parts = [
        result.isel(dict(zip(dims, np.unravel_index(flat, shape), strict=True))) for flat in chosen
    ]
    title = f"{len(chosen)} of {total:,} panels" if len(chosen) < total else ""
    return parts, title, _columns(shape, len(chosen)), "layer" not in dims


def _columns(shape: list[int], count: int) -> int:
    """A whole grid of two or more dimensions keeps its last one along the rows."""
    if len(shape) > 1 and count == math.prod(shape) and 1 < shape[-1] <= 4:
        return shape[-1]
    return 2 if count == 4 else min(count, 3)
