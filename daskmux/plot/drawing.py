"""From a function that prepares a chart to its public function and its place in the report."""

import functools
import inspect
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol, cast

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from daskmux.analyses.results import as_result
from daskmux.errors import InputError
from daskmux.plot.chart import Chart, Content
from daskmux.plot.printing.axes import print_chart
from daskmux.plot.printing.figures import print_figure

_AX = """
ax : matplotlib.axes.Axes, optional
    Where to draw. The default is a new pyplot figure of a fitting size.

Returns
-------
matplotlib.axes.Axes
    The axes that were drawn on."""
_FIG = """
fig : matplotlib.figure.Figure or SubFigure, optional
    Where to draw. The default is a new pyplot figure of a fitting size.

Returns
-------
matplotlib.figure.Figure or SubFigure
    The figure that was drawn on."""


class Drawing(NamedTuple):
    """A figure of a result: the name of its file, what it shows, and how to read it."""

    name: str
    content: Content
    caption: str


class FigureFunction[**Options, Prepared, Drawn](Protocol):
    """Draws with Matplotlib. Its `chart` gives the prepared data, and draws nothing."""

    def __call__(self, *arguments: Any, **options: Any) -> Drawn: ...

    def chart(self, *arguments: Options.args, **options: Options.kwargs) -> Prepared: ...


def on_axes[**Options](prepare: Callable[Options, Chart]) -> FigureFunction[Options, Chart, Axes]:
    """Make a figure of one panel public: it takes a store for its result, and `ax=`."""
    public = _public(prepare, print_chart, "ax", Axes, _AX)
    return cast("FigureFunction[Options, Chart, Axes]", public)


def on_figure[**Options, Prepared](
    prepare: Callable[Options, Prepared],
) -> FigureFunction[Options, Prepared, FigureBase]:
    """Make a figure of several panels public: it takes a store for its result, and `fig=`."""
    public = _public(prepare, print_figure, "fig", FigureBase, _FIG)
    return cast("FigureFunction[Options, Prepared, FigureBase]", public)


def require(result: Any, variable: str, source: str) -> None:
    """Refuse anything but a result with this variable, and name the analyses that give one."""
    if not isinstance(result, xr.Dataset) or variable not in result:
        kind = getattr(result, "attrs", {}).get("analysis")
        got = f"a result of {kind} without `{variable}`" if kind else f"a {type(result).__name__}"
        raise InputError(f"This figure needs a result of {source}; got {got}.")


def _public(
    prepare: Callable[..., Any], draw: Callable[..., Any], keyword: str, kind: type, section: str
) -> Any:
    signature = inspect.signature(prepare)
    first = next(iter(signature.parameters))

    @functools.wraps(prepare)
    def public(*arguments: Any, **options: Any) -> Any:
        where = options.pop(keyword, None)
        given = signature.bind(*arguments, **options)
        given.arguments[first] = as_result(given.arguments[first])
        return draw(prepare(*given.args, **given.kwargs), where)

    added = inspect.Parameter(
        keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=kind | None
    )
    parameters = sorted([*signature.parameters.values(), added], key=lambda one: one.kind)
    vars(public).update(
        chart=prepare,
        __signature__=signature.replace(parameters=parameters, return_annotation=kind),
    )
    examples = "\n\nExamples\n"
    public.__doc__ = (inspect.getdoc(prepare) or "").replace(examples, section + examples)
    return public
