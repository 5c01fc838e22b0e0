"""The colours of marks and of scales, which print and the page share."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.colors import Colormap, LinearSegmentedColormap, ListedColormap

from daskmux.plot.chart import Bars, Boxes, Dots, Line, Mark, Scale, Values

# Okabe and Ito's palette, whose colours stay apart under every common colour blindness.
BLUE, RED, GREEN, ORANGE = "#0072B2", "#D55E00", "#009E73", "#E69F00"
PALETTE = (BLUE, RED, GREEN, "#000000", ORANGE, "#CC79A7", "#56B4E9")
GREY, PALE = "#666666", "#DDDDDD"
MARKERS = "os^DvPX"
DASHES = ("solid", "dashed", "dashdot", "dotted")
MOST_CLASSES = 14

_SCALES = {
    "viridis": colormaps["viridis"],
    "blues": colormaps["Blues"],
    # The lowest value must still show on white.
    "greys": ListedColormap(colormaps["Greys"](np.linspace(0.3, 0.8, 256))),
    "diverging": colormaps["RdBu_r"],
    "angle": LinearSegmentedColormap.from_list(
        "angle", [BLUE, "#56B4E9", "#F0E442", RED, "#2B1A3D", BLUE]
    ),
}


def colour_map(scale: Scale) -> Colormap:
    # Among greys, grey could not also mean that a value is missing.
    return _SCALES[scale.colours].with_extremes(bad="none" if scale.colours == "greys" else PALE)


def colour_limits(scale: Scale, values: Any) -> tuple[float, float]:
    """The values that get the first and the last colour."""
    if scale.limits is not None:
        return scale.limits
    if scale.colours == "angle":
        return 0, 2 * np.pi
    known = np.asarray(values)[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if known.size else (1.0, 1.0)
    if scale.colours == "diverging":
        reach = max(-low, high) or 1.0
        return -reach, reach
    return low, high if high > low else low + 1


def needs_colour(mark: Mark) -> bool:
    if isinstance(mark, Dots) and mark.scale:
        return False
    return isinstance(mark, Line | Dots | Bars | Boxes) and not mark.colour


def with_colours(marks: Iterable[Mark], turn: int = 0) -> Iterator[Mark]:
    """Marks that name no colour take turns. They differ in more than colour, for print in grey."""
    for mark in marks:
        if not needs_colour(mark):
            yield mark
            continue
        style: dict[str, Any] = {"colour": PALETTE[turn % len(PALETTE)]}
        if isinstance(mark, Line | Dots) and mark.marker == "o":
            style["marker"] = MARKERS[(turn + turn // len(PALETTE)) % len(MARKERS)]
        if isinstance(mark, Line) and mark.dash == "solid":
            style["dash"] = DASHES[turn % len(DASHES)]
        yield replace(mark, **style)
        turn += 1


def dot_sizes(dots: Dots) -> Any:
    """Diameters in points."""
    if dots.size is not None:
        return dots.size
    return float(np.sqrt(np.clip(250 / np.sqrt(len(dots.x) + 1), 0.5, 25)))


def coloured_by(dots: Dots, values: Values, meaning: str) -> list[Dots]:
    """Colour dots by numbers, on a scale, or by classes, each of which gets a line in the legend.

    Only the commonest classes get a colour of their own.
    """
    column = pd.Series(values)
    dots = replace(dots, size=dot_sizes(dots))
    if column.dtype.kind in "iuf":
        numbers = column.to_numpy(float, na_value=np.nan)
        return [replace(dots, values=numbers, scale=Scale(meaning))]
    common = column.value_counts().index[:MOST_CLASSES]
    rest = ~column.isin(common).to_numpy()
    name = "not given" if column[rest].isna().all() else "other"
    others = [replace(some_dots(dots, rest), label=name, colour="#BBBBBB")] if rest.any() else []
    return others + [
        replace(some_dots(dots, column.isin([one]).to_numpy()), label=str(one), colour="")
        for one in common
    ]


def some_dots(dots: Dots, kept: Any) -> Dots:
    """The dots where `kept` is true."""
    columns: dict[str, Any] = {
        name: np.asarray(column)[kept]
        for name in ("x", "y", "names", "low", "high", "values", "size")
        if np.ndim(column := getattr(dots, name))
    }
    details = {name: np.asarray(column)[kept] for name, column in dots.details.items()}
    written = np.flatnonzero(np.isin(np.flatnonzero(kept), dots.written))
    return replace(dots, **columns, details=details, written=written)
