"""What a page leaves out of a large figure, so that it stays small and quick."""

from dataclasses import replace
from typing import Any

import numpy as np

from daskmux.plot.canvas import evenly
from daskmux.plot.chart import Cells, Chart, Dots, Line, Mark, Segments
from daskmux.plot.colours import colour_limits, dot_sizes, some_dots

MOST_DOTS = 12_000
MOST_SEGMENTS = 20_000
MOST_CELLS = 400 * 400
MOST_LINE_POINTS = 50_000
"""Each is for a whole figure, and its panels share it."""


def thinned(chart: Chart, n_panels: int) -> tuple[Chart, list[str]]:
    """The chart within its share of the limits, and a phrase for each kind that was thinned."""
    marks, phrases = list(chart.marks), []
    for kind, most, thin, noun in (
        (Dots, MOST_DOTS, _last_dots, "dots"),
        (Segments, MOST_SEGMENTS, _even_segments, "lines, evenly chosen"),
        (Cells, MOST_CELLS, _even_cells, "cells, in evenly chosen rows and columns"),
        (Line, MOST_LINE_POINTS, _even_points, "points of the curves, evenly chosen"),
    ):
        total = _count(marks, kind)
        if total * n_panels > most:
            share = most / n_panels / total
            marks = [thin(mark, share) if isinstance(mark, kind) else mark for mark in marks]  # type: ignore[arg-type]
            phrases.append(f"{_count(marks, kind):,} of {total:,} {noun}")
    return replace(chart, marks=marks), phrases


def _count(marks: list[Mark], kind: type) -> int:
    chosen = [mark for mark in marks if isinstance(mark, kind)]
    return sum(mark.values.size if isinstance(mark, Cells) else len(mark.x) for mark in chosen)


def _part(count: int, share: float) -> int:
    """A small mark beside a large one stays whole."""
    return max(min(count, 50), int(count * share))


def _last_dots(dots: Dots, share: float) -> Dots:
    count = len(dots.x)
    kept = np.arange(count) >= count - _part(count, share)
    kept[list(dots.written)] = True
    scale = dots.scale and replace(dots.scale, limits=colour_limits(dots.scale, dots.values))
    return some_dots(replace(dots, size=dot_sizes(dots), scale=scale), kept)


def _even_segments(segments: Segments, share: float) -> Segments:
    kept = evenly(len(segments.x), _part(len(segments.x), share))
    return replace(segments, x=np.asarray(segments.x)[kept], y=np.asarray(segments.y)[kept])


def _even_points(line: Line, share: float) -> Line:
    kept = evenly(len(line.x), _part(len(line.x), share))
    columns = {name: getattr(line, name) for name in ("x", "y", "low", "high")}
    given: dict[str, Any] = {
        name: np.asarray(one)[kept] for name, one in columns.items() if one is not None
    }
    return replace(line, **given)


def _even_cells(cells: Cells, share: float) -> Cells:
    height, width = cells.values.shape
    most = share * height * width
    # A narrow map keeps its short side whole.
    side = int(max(np.sqrt(most), most / min(height, width)))
    rows, columns = evenly(height, side), evenly(width, side)
    return replace(
        cells,
        values=cells.values[np.ix_(rows, columns)],
        scale=replace(cells.scale, limits=colour_limits(cells.scale, cells.values)),
        x=columns if cells.x is None else np.asarray(cells.x)[columns],
        y=rows if cells.y is None else np.asarray(cells.y)[rows],
    )
