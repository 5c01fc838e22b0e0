"""Where a new figure goes, and how to choose a few of many things to show."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np
from matplotlib.figure import Figure, FigureBase
from numpy.typing import NDArray
lazy from matplotlib import pyplot

FILE_DPI = 200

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
    return pyplot.figure(figsize=size, layout="constrained")


def evenly(count: int, most: int) -> NDArray[np.int64]:
    """At most so many of `count` positions, with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.int64)
