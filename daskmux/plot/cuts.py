"""Curves that say what each cut of a tree is worth."""

import numpy as np
import xarray as xr

from daskmux.analyses.reduction.wording import is_estimate
from daskmux.plot.chart import Axis, Chart, Guide, Line, Mark
from daskmux.plot.colours import BLUE, GREEN, GREY, PALE
from daskmux.plot.drawing import on_axes, require
from daskmux.plot.trees import cut_step, cut_title

QUALITY = Axis("quality q", tex="quality $q$")


@on_axes
def quality(result: xr.Dataset) -> Chart:
    """Draw the quality q after each merge, with the cut. An estimate has 95% error bars.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `reduce`, `cut`, `exhaustive` or `stability`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.quality(dm.reduce(dm.planted_multiplex())).get_xlabel()
    'number of groups'
    """
    require(result, "q", "reduce, cut, exhaustive or stability")
    return _quality(result, cut_title(result) + "\n")


@on_axes
def silhouette(result: xr.Dataset) -> Chart:
    """Draw how well the groups of each cut stand apart; from `stability`, also when shuffled.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree of layers, such as that of `reduce`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.silhouette(dm.reduce(dm.planted_multiplex())).get_ylabel()
    'mean silhouette'
    """
    require(result, "silhouette", "reduce, cut or stability")
    title, scores = cut_title(result), result["silhouette"].values
    groups = np.arange(len(scores), 0, -1)
    marks: list[Mark] = [Guide(y=0, colour=PALE, dash="solid")]
    if "null_silhouette" in result:
        null = result["null_silhouette"].values
        low, middle, high = np.quantile(null, [0, 0.5, 1], axis=0)
        marks.append(Line(groups, middle, "shuffled", low=low, high=high, colour=GREY))
    marks += [Line(groups, scores, "observed", colour=BLUE), _cut_line(result, "cut")]
    upward = Axis("mean silhouette" + (", estimated" if is_estimate(result) else ""))
    message = "Two layers have\nno silhouette" if len(scores) == 2 else ""
    return Chart(marks, groups_axis(len(scores)), upward, title, message=message)


def cut_curves(result: xr.Dataset) -> list[Chart]:
    """The curves that stand under a result's tree."""
    charts = [_quality(result)] if "q" in result else []
    if "information_kept" in result:
        kept = result["information_kept"].values
        curve = Line(np.arange(len(kept), 0, -1), kept, colour=GREEN)
        upward = Axis("information kept", limits=(-0.04, 1.04))
        title = f"{kept[cut_step(result)]:.1%} is kept"
        charts.append(Chart([curve, _cut_line(result)], groups_axis(len(kept)), upward, title))
    return charts


def groups_axis(n_layers: int) -> Axis:
    """Merging runs from left to right, so the number of groups falls."""
    margin = max(0.5, 0.02 * n_layers)
    return Axis(
        "number of groups", limits=(1 - margin, n_layers + margin), reverse=True, whole=True
    )


def _quality(result: xr.Dataset, heading: str = "") -> Chart:
    q, low, high = result["q"].values, None, None
    title = f"{heading}q = {q[cut_step(result)]:.4f}"
    if is_estimate(result):
        low, high = q - 2 * result["q_error"].values, q + 2 * result["q_error"].values
        title += ", estimated\nwith 95% intervals"
    elif "q_low" in result:
        low, high = result["q_low"].values, result["q_high"].values
        title += ", the mean\nwith 95% intervals"
    curve = Line(np.arange(len(q), 0, -1), q, low=low, high=high, colour=BLUE)
    return Chart([curve, _cut_line(result)], groups_axis(len(q)), QUALITY, title)


def _cut_line(result: xr.Dataset, label: str = "") -> Guide:
    return Guide(x=result["layer"].size - cut_step(result), label=label)
