"""What every figure shares: where it is drawn, its colours, and the check of its input."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from daskmux.errors import InputError

# Okabe and Ito's palette, whose colours stay apart under every common colour blindness.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PALETTE = (BLUE, RED, GREEN, "#000000", ORANGE, "#CC79A7", "#56B4E9")
GREY, PALE = "#666666", "#DDDDDD"
MARKERS = "os^DvPX"
SIZE = (5.6, 3.9)
FILE_DPI = 200

Style = dict[str, Any]

_off_screen = ContextVar("off_screen", default=False)


@contextmanager
def off_screen() -> Iterator[None]:
    """New figures are unknown to pyplot, so that they need no display and no closing."""
    token = _off_screen.set(True)
    try:
        yield
    finally:
        _off_screen.reset(token)


def figure_for(fig: FigureBase | None, size: tuple[float, float]) -> FigureBase:
    if fig is not None:
        return fig
    if _off_screen.get():
        return Figure(size, dpi=FILE_DPI, layout="constrained")
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def axes_for(ax: Axes | None, size: tuple[float, float] = SIZE) -> Axes:
    ax = figure_for(None, size).add_subplot() if ax is None else ax
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def require(result: Any, variable: str, source: str) -> None:
    if not isinstance(result, xr.Dataset) or variable not in result:
        kind = getattr(result, "attrs", {}).get("analysis")
        got = f"a result of {kind} without `{variable}`" if kind else f"a {type(result).__name__}"
        raise InputError(f"This figure needs a result of {source}; got {got}.")


def title(ax: Axes, *lines: str, **font: Any) -> None:
    ax.set_title("\n".join(filter(None, lines)), **{"fontsize": "medium", **font})


def legend_beside(ax: Axes, heading: str | None = None) -> None:
    ax.legend(title=heading, loc="upper left", bbox_to_anchor=(1.01, 1), frameon=False)


def legend_below(ax: Axes, columns: int = 2) -> None:
    """Under the axis label, a fixed distance away whatever the height of the axes."""
    place: Style = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "borderaxespad": 4.2}
    ax.legend(**place, ncols=columns, frameon=False, fontsize="small", columnspacing=1.2)


def whole_ticks(ax: Axes) -> None:
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))


def heat_map(ax: Axes, values: NDArray[Any], **options: Any) -> AxesImage:
    """Cells with sharp edges, grey where there is no value."""
    ax.set_facecolor(PALE)
    ax.spines[:].set_visible(False)
    ax.grid(False)
    smoothing = "nearest" if max(values.shape) <= 700 else "auto"
    options |= {"interpolation": smoothing, "interpolation_stage": "data"}
    return ax.imshow(values, aspect="auto", **options)


def write_cells(ax: Axes, image: AxesImage, form: str, size: float = 8) -> None:
    """Print each cell's value, in black or white as its colour asks."""
    values: Any = np.ma.asarray(image.get_array())
    lightness = image.to_rgba(values)[..., :3] @ [0.3, 0.59, 0.11]
    for row, column in np.argwhere(~np.ma.getmaskarray(values)):
        colour = "black" if lightness[row, column] > 0.5 else "white"
        text = format(values[row, column], form)
        ax.text(
            column, row, text, color=colour, size=size, ha="center", va="center", in_layout=False
        )


def say_empty(ax: Axes, reason: str) -> None:
    ax.text(0.5, 0.5, reason, color=GREY, ha="center", va="center", transform=ax.transAxes)


def evenly(count: int, most: int) -> NDArray[np.int64]:
    """At most so many of `count` positions, with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
