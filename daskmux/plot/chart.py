"""What a figure shows, as plain data. Matplotlib and the interactive page both draw from it.

A `Chart` is one panel: two axes, and the marks between them. Positions are numbers or NumPy
dates, and NaN leaves a gap. All text is drawn as it is, so users' labels need no escaping.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

Values = NDArray[Any] | Sequence[Any]

MOST_LABELS = 60


@dataclass(frozen=True)
class Axis:
    """One axis of a chart."""

    label: str = ""
    _: KW_ONLY
    names: Values | None = None
    """Of the positions 0, 1, 2 and so on. On the y axis the first is at the top, and bars and the
    intervals of dots then lie along x."""
    ticks: Mapping[float, str] | None = None
    limits: tuple[Any, Any] | None = None
    """The lower and the higher, also if the axis is reversed."""
    reverse: bool = False
    log: bool = False
    whole: bool = False
    """Whether only whole numbers get ticks."""
    hidden: bool = False
    opposite: bool = False
    """Whether the y axis stands at the right."""
    tex: str = ""
    """The label with formulas between dollar signs, for print. It must hold no user's text."""


@dataclass(frozen=True)
class Scale:
    """How numbers become colours. A missing number is grey."""

    label: str
    colours: Literal["viridis", "blues", "greys", "diverging", "angle"] = "viridis"
    limits: tuple[float, float] | None = None
    """By default those of the values: even around 0 if diverging, and 0 to 2π for an angle."""
    log: bool = False


@dataclass(frozen=True)
class Line:
    """A curve. `low` and `high` give it a band, or error bars if it has few points."""

    x: Values
    y: Values
    label: str = ""
    """Its entry in the legend, as for every mark."""
    _: KW_ONLY
    low: Values | None = None
    high: Values | None = None
    colour: str = ""
    """If not given, lines, dots and bars take turns in the palette, and in dashes and markers."""
    dash: Literal["solid", "dashed", "dashdot", "dotted"] = "solid"
    marker: str = "o"
    """One of "os^DvPX", or "" for none. A long curve has none."""


@dataclass(frozen=True)
class Dots:
    """Points, the most important last: those lie on top, and a page keeps them if it must thin."""

    x: Values
    y: Values
    label: str = ""
    _: KW_ONLY
    names: Values | None = None
    """The page shows them in tooltips, and finds them."""
    written: Sequence[int] | NDArray[Any] = ()
    """The positions of the few dots whose names stand beside them."""
    details: Mapping[str, Values] = field(default_factory=dict)
    """Further columns for the page's tooltips and table."""
    low: Values | None = None
    high: Values | None = None
    colour: str = ""
    values: Values | None = None
    """Numbers that `scale` turns into colours."""
    scale: Scale | None = None
    size: float | Values | None = None
    """Diameters in points. By default, the more dots, the smaller."""
    marker: str = "o"
    hollow: bool = False


@dataclass(frozen=True)
class Bars:
    """Bars from 0 to `y`, centred at `x`. With names on the y axis, from 0 to `x`."""

    x: Values
    y: Values
    label: str = ""
    _: KW_ONLY
    width: float = 0.8
    colour: str = ""


@dataclass(frozen=True)
class Cells:
    """A heat map, with a row of `values` for each y and a column for each x."""

    values: NDArray[Any]
    scale: Scale
    _: KW_ONLY
    x: Values | None = None
    """The centres of the columns, by default 0, 1, 2 and so on."""
    y: Values | None = None
    nearest: Literal["", "lowest", "highest"] = ""
    """Which values the page lists as the nearest others of a named row."""


@dataclass(frozen=True)
class Segments:
    """Edges, branches or outlines: `x` and `y` have a row for each, and a column for each point."""

    x: Values
    y: Values
    label: str = ""
    _: KW_ONLY
    colour: str = "#666666"
    width: float = 1.0
    opacity: float = 1.0


@dataclass(frozen=True)
class Boxes:
    """Rectangles, such as the spans of a timeline. `x` and `y` have a row (from, to) for each."""

    x: Values
    y: Values
    label: str = ""
    _: KW_ONLY
    colour: str = ""
    hollow: bool = False
    """Frames, which stand out over a heat map."""


@dataclass(frozen=True)
class Guide:
    """A straight line across the chart, at one `x` or one `y`, with an optional band."""

    _: KW_ONLY
    x: Any = None
    y: Any = None
    label: str = ""
    band: tuple[Any, Any] | None = None
    colour: str = "#D55E00"
    dash: Literal["solid", "dashed", "dashdot", "dotted"] = "dashed"


Mark = Line | Dots | Bars | Cells | Segments | Boxes | Guide


@dataclass(frozen=True)
class Chart:
    """One panel. Later marks lie on top."""

    marks: Sequence[Mark]
    x: Axis = Axis()
    y: Axis = Axis()
    title: str = ""
    _: KW_ONLY
    legend: str = ""
    """The heading of the legend, which then stands beside the chart and not below it."""
    shape: Literal["free", "equal", "polar"] = "free"
    """If equal, a unit is as long on x as on y. If polar, the x of dots and segments is an angle
    and their y a radius, which may be negative: the least lies in the middle."""
    message: str = ""
    """Stands in the middle, to say why there is nothing to see."""
    size: tuple[float, float] | None = None
    """In inches, for print. By default it fits the names on the axes."""
    most_labels: int = MOST_LABELS
    """Print names only so many positions of an axis."""


@dataclass(frozen=True)
class Panels:
    """Several charts as one figure, row by row."""

    charts: Sequence[Chart]
    title: str = ""
    _: KW_ONLY
    columns: int = 3
    shared: bool = False
    """Whether all have the same axes, which are then labelled once."""


@dataclass(frozen=True)
class TreeFigure:
    """A tree beside a matrix with the same rows, over curves of its cuts. `trees.Tree` makes it."""

    branches: Chart
    matrix: Chart
    below: Sequence[Chart]
    title: str
    _: KW_ONLY
    merges: NDArray[Any]
    """The two children of each merge. With what follows, the page can cut the tree anywhere."""
    order: NDArray[Any]
    """The layer in each row."""
    step: int
    """The number of merges that the result's cut makes."""
    cut_heights: NDArray[Any]
    scores: Mapping[str, NDArray[Any]]
    """What each cut is worth, by name."""


Content = Chart | Panels | TreeFigure
