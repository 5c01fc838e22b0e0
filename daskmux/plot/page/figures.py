"""Figures as the data that the page's scripts draw."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

import numpy as np
from matplotlib.colors import to_hex

from daskmux.plot.chart import Cells, Chart, Content, Dots, Mark, Panels, TreeFigure
from daskmux.plot.colours import colour_limits, colour_map, dot_sizes, with_colours
from daskmux.plot.disc_frame import Disc
from daskmux.plot.page.thinning import thinned

N_NEAREST = 8


def figure_data(content: Content) -> dict[str, Any]:
    """The figure's charts, its tree if it has one, and what was left out."""
    data: dict[str, Any]
    if isinstance(content, TreeFigure):
        charts = [content.branches, content.matrix, *content.below]
        names = ("merges", "order", "step", "cut_heights", "scores")
        data = {"title": content.title, "tree": {name: getattr(content, name) for name in names}}
    else:
        panels = content if isinstance(content, Panels) else Panels([content])
        charts = list(panels.charts)
        data = {"title": panels.title, "columns": panels.columns, "shared": panels.shared}
    shown, left_out = [], []
    for chart in charts:
        thin, phrases = thinned(chart, 1 if "tree" in data else len(charts))
        shown.append(_chart_data(thin, chart))
        where = f" ({chart.title.splitlines()[0]})" if len(charts) > 1 and chart.title else ""
        left_out += [phrase + where for phrase in phrases]
    return {**plain(data), "charts": shown, "left_out": left_out}


def plain(value: Any) -> Any:
    """As JSON holds it: dates as text, and None for what is not a finite number."""
    if is_dataclass(value):
        return {field.name: plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain(one) for key, one in value.items()}
    if value is None or isinstance(value, str):
        return value
    array = np.asarray(value)
    if array.dtype.kind == "M":
        return np.where(
            np.isnat(array), np.array(None), np.datetime_as_string(array, "ms")
        ).tolist()
    if array.dtype.kind == "f":
        return np.where(np.isfinite(array), array, np.array(None)).tolist()
    if array.dtype.kind == "O":
        return [plain(one) for one in value] if array.ndim else str(value)
    return array.tolist()


def _chart_data(chart: Chart, whole: Chart) -> dict[str, Any]:
    data: dict[str, Any] = plain(replace(chart, marks=()))
    data["marks"] = [_mark_data(mark) for mark in with_colours(chart.marks)]
    for which, axis in (("x", chart.x), ("y", chart.y)):
        places = [getattr(mark, which) for mark in chart.marks]
        data[which]["dates"] = any(np.asarray(one).dtype.kind == "M" for one in places)
        data[which]["names"] = _texts(axis.names)
    data["disc"] = plain(Disc.of(whole)) if chart.shape == "polar" else None
    maps = [mark for mark in whole.marks if isinstance(mark, Cells) and mark.nearest]
    data["nearest"] = _nearest(maps[0]) if maps and chart.x.names is not None else None
    return data


def _mark_data(mark: Mark) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": type(mark).__name__, **plain(mark)}
    if isinstance(mark, Dots):
        data |= {"size": plain(dot_sizes(mark)), "names": _texts(mark.names)}
    if isinstance(mark, Cells | Dots) and mark.scale:
        data["scale"]["limits"] = plain(colour_limits(mark.scale, mark.values))
        data["scale"]["ramp"] = list(map(to_hex, colour_map(mark.scale)(np.linspace(0, 1, 21))))
    return data


def _texts(names: Any) -> list[str] | None:
    """Labels travel as text, since JavaScript would round a large whole number."""
    return None if names is None else [str(name) for name in names]


def _nearest(cells: Cells) -> list[Any]:
    """For each row, its nearest other columns with their values, taken before any thinning."""
    found = []
    for row, values in enumerate(cells.values):
        keys = np.array(values if cells.nearest == "lowest" else -values, float)
        keys[row : row + 1] = np.nan
        columns = np.argsort(keys, kind="stable")[:N_NEAREST]
        found.append([[int(at), float(values[at])] for at in columns if np.isfinite(keys[at])])
    return found
