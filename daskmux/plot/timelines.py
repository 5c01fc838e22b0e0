"""Layers in their own order, which is often that of time."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray

from daskmux.analyses.reduction.wording import empty_layers
from daskmux.analyses.results import parameters_of
from daskmux.network.history import history_of
from daskmux.plot.chart import MOST_LABELS, Axis, Boxes, Cells, Chart, Line, Scale
from daskmux.plot.colours import BLUE
from daskmux.plot.drawing import Drawing, on_axes
from daskmux.plot.trees import cut_groups, cut_title


class LayerPlaces:
    """Where layers lie on an axis. Windows lie at their starts, and empty ones leave gaps."""

    def __init__(self, result: xr.Dataset) -> None:
        labels = np.atleast_1d(result["layer"].values)
        times = _times([*labels, *empty_layers(result)]) if _has_windows(result) else None
        self.is_time = times is not None
        self.axis = Axis("time") if self.is_time else Axis("layer", names=labels)
        self.places: NDArray[Any] = np.arange(len(labels)) if times is None else np.sort(times)
        self._of_layers = np.arange(len(labels))
        if times is not None:
            self._of_layers = np.searchsorted(self.places, times[: len(labels)])

    def spread(self, values: NDArray[Any]) -> NDArray[Any]:
        """Values over layers at their places, with NaN in the gaps."""
        spread = np.full([len(self.places)] * values.ndim, np.nan)
        spread[np.ix_(*[self._of_layers] * values.ndim)] = values
        return spread

    def edges(self) -> NDArray[Any]:
        """Where each place begins, and where the last one ends."""
        if not self.is_time:
            return np.arange(len(self.places) + 1) - 0.5
        return np.append(self.places, self.places[-1] + (self.places[-1] - self.places[-2]))


@on_axes
def timeline(result: xr.Dataset) -> Chart:
    """Draw when each group of layers occurs, along a time axis if the layers are windows.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree of layers, such as that of `reduce`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.timeline(dm.redundancy(dm.planted_multiplex(), ordered=True)).get_ylabel()
    'group'
    """
    title, places = cut_title(result), LayerPlaces(result)
    group, edges = places.spread(cut_groups(result)), places.edges()
    starts = np.flatnonzero(np.diff(group, prepend=-1) != 0)
    spans = np.column_stack([starts, [*starts[1:], len(group)]])[np.isfinite(group[starts])]
    boxes = Boxes(edges[spans], group[spans[:, :1]] + [-0.4, 0.4], colour=BLUE)
    n_groups = int(np.nanmax(group)) + 1
    size = 7.0, float(np.clip(2 + 0.25 * n_groups, 2.8, 5.5))
    rows = Axis("group", names=range(n_groups))
    return Chart([boxes], places.axis, rows, title, size=size, most_labels=20)


def matrix_in_order(result: xr.Dataset, scale: Scale, most_labels: int = MOST_LABELS) -> Chart:
    """The distances between layers, in their own order."""
    places = LayerPlaces(result)
    values = places.spread(result["distance"].values)
    np.fill_diagonal(values, np.nan)
    if not places.is_time:
        cells = Cells(values, scale, nearest="lowest")
        return Chart([cells], places.axis, places.axis, most_labels=most_labels)
    cells = Cells(values, scale, x=places.places, y=places.places)
    return Chart([cells], places.axis, Axis("time", reverse=True), size=(6.6, 5.2))


def curve_in_order(result: xr.Dataset, values: Any, margin: Any, upward: Axis, title: str) -> Chart:
    """One number for each layer, in the layers' own order."""
    places = LayerPlaces(result)
    low, high = (None if margin is None else places.spread(values + k * margin) for k in (-1, 1))
    line = Line(places.places, places.spread(values), low=low, high=high)
    return Chart([line], places.axis, upward, title, size=(7, 3.6), most_labels=20)


def is_in_order(result: xr.Dataset) -> bool:
    """Whether the order of the layers means something."""
    return bool(parameters_of(result).get("ordered")) or _has_windows(result)


def of_timeline(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "When each group of layers occurs. A group that comes back is a recurring state, and a "
        "gap is a window with no edge."
    )
    yield Drawing("timeline", timeline.chart(result), caption)


def _has_windows(result: xr.Dataset) -> bool:
    return any(step["options"].get("window") for step in history_of(result))


def _times(labels: list[Any]) -> NDArray[Any] | None:
    """The starts of windows, as numbers or dates. None if the layers have been renamed."""
    texts = pd.Series(labels).astype(str)
    times = pd.to_numeric(texts, errors="coerce")
    if times.isna().any():
        times = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True).dt.tz_convert(
            None
        )
    return times.to_numpy() if times.notna().all() and times.is_unique and len(times) > 1 else None
