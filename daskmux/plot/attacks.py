"""Figures of an attack: how the network collapses, and the list of all that suit a result."""

from collections.abc import Iterator, Mapping

import numpy as np
import xarray as xr

from daskmux.analyses.results import ResultOrStore, parameters_of
from daskmux.analyses.robustness.methods import removed
from daskmux.errors import one_of
from daskmux.network.labels import counted
from daskmux.plot import sweeps
from daskmux.plot.chart import Axis, Chart
from daskmux.plot.drawing import Drawing, on_axes
from daskmux.plot.grid import panels_of
from daskmux.plot.overlay import overlaid
from daskmux.plot.thresholds import extrapolation, reshuffle, threshold

CURVES = {
    "largest": Axis("largest component / N", tex="largest component / $N$", limits=(-0.02, 1.02)),
    "second": Axis("second component / N", tex="second component / $N$"),
    "susceptibility": Axis("susceptibility χ"),
    "layers": Axis("largest component of the layer", limits=(-0.02, 1.02)),
}
CAPTIONS = {
    "collapse": "The share of the nodes that is left in the largest connected part as the attack "
    "goes on, from right to left.",
    "layers": "The largest connected part of each layer, as the attack goes on from right to left.",
    "second": "The second largest connected part, which peaks where the network falls apart.",
    "susceptibility": "How much the largest connected part differs between runs. It peaks at the "
    "collapse, whether that is gradual or abrupt.",
    "extrapolation": "The critical fraction at each size, with larger networks further left. The "
    "fitted line meets the left edge at infinite size.",
    "threshold": "The critical fraction pc: the least share that must be kept for a giant "
    "connected part to remain. Higher is more fragile.",
    "reshuffle": "The original's critical fraction among those of its reshuffles. To the right of "
    "them, it is more fragile.",
}


@on_axes
def collapse(
    result: xr.Dataset | Mapping[str, ResultOrStore], *, curve: str = "largest", label: str = ""
) -> Chart:
    """Draw the mean size of a component against the fraction kept, with its 95% interval.

    One swept parameter gives a line for each value, and seven evenly chosen ones if it has more.

    Parameters
    ----------
    result : xarray.Dataset, str, path or mapping
        The result of `robustness` or `reshuffle_test`, or its store. Several, by label, share
        the figure.
    curve : {"largest", "second", "layers", "susceptibility"}, default "largest"
        The largest component, the second largest, each layer's own largest, or the variance of
        the largest over runs, scaled by N and its mean.
    label : str, optional
        The curve's entry in the legend, for drawing several results on the same axes.

    Examples
    --------
    >>> import daskmux as dm
    >>> model = dm.GeometricModel(n=100)
    >>> results = {name: dm.robustness(model, attack=name, runs=3) for name in ("degree", "random")}
    >>> [text.get_text() for text in dm.plot.collapse(results).get_legend().texts]
    ['degree', 'random']
    """
    if not isinstance(result, xr.Dataset) and isinstance(result, Mapping):
        return overlaid(collapse.chart, result, curve=curve)
    upward = CURVES[one_of("curve", curve, CURVES)]
    swept = sweeps.swept_at_most(result, 0 if curve == "layers" else 1)
    averages = sweeps.averages_of(result, "layer_largest" if curve == "layers" else curve)
    averages = averages.sortby("p")
    hue = "layer" if curve == "layers" and "layer" in averages.dims else next(iter(swept), None)
    kept = f"fraction of {removed(result)} kept"
    note = sweeps.runs_note(result)
    if curve == "susceptibility":
        note = f"Over {counted(parameters_of(result)['runs'], 'run')}"
    return Chart(
        sweeps.lines(averages, averages["p"].values, hue, label),
        Axis(f"{kept}, p", tex=f"{kept}, $p$"),
        upward,
        f"{sweeps.selection(result)}\n{note}".strip(),
        legend=sweeps.legend_heading(result, hue),
        message="No values" if averages["mean"].isnull().all() else "",
    )


def of_attacks(result: xr.Dataset) -> Iterator[Drawing]:
    # Lines and axes take the parameters with the most values, which leaves the fewest panels.
    swept = sweeps.swept_dims(result)
    compared = [dim for dim in swept if dim == "network"]
    others = [dim for dim in swept if dim != "network"]
    longest = compared + sorted(others, key=lambda dim: -result.sizes[dim])
    contents = {"collapse": panels_of(collapse.chart, result, longest[1:])}
    if "layer_largest_mean" in result:
        contents["layers"] = panels_of(collapse.chart, result, longest, curve="layers")
    if result["pc_peak_mean"].notnull().any():
        contents["second"] = panels_of(collapse.chart, result, longest[1:], curve="second")
    if "susceptibility" in result and (result["susceptibility"] > 0).any():
        curve = "susceptibility"
        contents[curve] = panels_of(collapse.chart, result, longest[1:], curve=curve)
    if "pc_infinite" in result and "n" in swept:
        beside_size = [dim for dim in longest if dim != "n"]
        contents["extrapolation"] = panels_of(extrapolation.chart, result, beside_size)
    if compared:
        contents["reshuffle"] = panels_of(reshuffle.chart, result, others)
    if others or not compared:
        numbers_first = sorted(longest, key=lambda dim: not sweeps.is_number(result, dim))
        by = (longest if compared else numbers_first)[2:]
        means = result["pc_mean"].values
        limits = float(np.nanmin(means, initial=1)), float(np.nanmax(means, initial=0))
        shared = limits if limits[0] < limits[1] else None
        contents["threshold"] = panels_of(threshold.chart, result, by, limits=shared)
    return (Drawing(name, content, CAPTIONS[name]) for name, content in contents.items())
