"""Figures of where a network collapses: over runs, over a sweep, and against its reshuffles."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from daskmux.analyses.results import ResultOrStore
from daskmux.analyses.robustness.scaling import EXTRAPOLATED, SizeFit
from daskmux.errors import InputError, one_of
from daskmux.network.labels import counted
from daskmux.plot import sweeps
from daskmux.plot.chart import Axis, Bars, Cells, Chart, Dots, Guide, Line, Mark, Scale
from daskmux.plot.colours import BLUE, RED
from daskmux.plot.drawing import on_axes, require
from daskmux.plot.overlay import overlaid

MEASURES = {
    "pc": Axis("critical fraction pc", tex="critical fraction $p_c$"),
    "pc_peak": Axis("p at the second component's peak", tex="$p$ at the second component's peak"),
    "pc_jump": Axis("p at the largest jump", tex="$p$ at the largest jump"),
    "jump": Axis("largest jump / N", tex="largest jump / $N$"),
    "delta_n": Axis("removals in the collapse, ΔN", tex=r"removals in the collapse, $\Delta N$"),
    "area": Axis("area under the collapse curve"),
}
MOST_BINS = 30


@on_axes
def threshold(
    result: xr.Dataset | Mapping[str, ResultOrStore],
    *,
    measure: str = "pc",
    limits: tuple[float, float] | None = None,
    label: str = "",
) -> Chart:
    """Draw a measure of the collapse over runs, or over a sweep.

    No sweep gives a histogram. One swept parameter gives means with 95% intervals, in a line for
    each value of a second parameter that is a word. Two swept numbers give a map.

    Parameters
    ----------
    result : xarray.Dataset, str, path or mapping
        The result of `robustness` or `reshuffle_test`, or its store. Several, by label, share
        the figure, unless it is a map.
    measure : str, default "pc"
        A variable with one number for each run, such as "pc", "delta_n" or "area".
    limits : (float, float), optional
        The values at the ends of a map's colour scale.
    label : str, optional
        The entry in the legend, for drawing several results on the same axes.

    Examples
    --------
    >>> import daskmux as dm
    >>> sweep = dm.robustness(dm.GeometricModel(n=100), runs=3, sweep={"g": [0, 0.5, 1]})
    >>> dm.plot.threshold(sweep, measure="area").get_ylabel()
    'area under the collapse curve'
    """
    if not isinstance(result, xr.Dataset) and isinstance(result, Mapping):
        return overlaid(threshold.chart, result, measure=measure)
    swept = sweeps.swept_at_most(result, 2)
    name = one_of("measure", measure, _measures(result))
    if not swept:
        return _over_runs(result, name, label)
    if len(swept) == 1 or not all(sweeps.is_number(result, dim) for dim in swept):
        swept.sort(key=lambda dim: (not sweeps.is_number(result, dim), dim == "network"))
        return _over_values(result, name, label, *swept)
    if label:
        raise InputError(f"A map cannot share a figure. Choose one value of {swept[1]} with sel.")
    return _map(result, name, swept, limits)


@on_axes
def reshuffle(result: xr.Dataset) -> Chart:
    """Draw the original network's mean pc among the pc of its reshuffles.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `reshuffle_test`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> tested = dm.reshuffle_test(dm.GeometricModel(n=100).sample(), runs=9)
    >>> dm.plot.reshuffle(tested).get_title().splitlines()
    ['9 reshuffles', 'p-value ...']
    """
    require(result, "p_value", "reshuffle_test")
    if sweeps.swept_at_most(result, 1) != ["network"]:
        raise InputError("This figure needs both networks, the original and the reshuffled.")
    reshuffled = result["pc"].sel(network="reshuffled")
    original = sweeps.averages_of(result, "pc").sel(network="original")
    mean, low, high = (float(original[kind]) for kind in ("mean", "low", "high"))
    band = (low, high) if high > low else None
    line = Guide(x=mean, label="original, mean", band=band, colour=BLUE, dash="solid")
    p_value = f"p-value {float(result['p_value'].squeeze()):.2g}"
    title = _title(result, counted(reshuffled.size, "reshuffle"), p_value)
    return _histogram(reshuffled, "reshuffled", RED, [line], title)


@on_axes
def extrapolation(result: xr.Dataset, *, measure: str = "pc") -> Chart:
    """Draw a threshold against a power of the size, with the line that leads to infinite size.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `robustness` with a sweep over three or more values of `n`, or its store.
    measure : {"pc", "pc_jump"}, default "pc"
        Which threshold.

    Examples
    --------
    >>> import daskmux as dm
    >>> sizes = dm.robustness(dm.GeometricModel(), runs=5, sweep={"n": [100, 200, 400]})
    >>> dm.plot.extrapolation(sizes).get_ylabel()
    'critical fraction $p_c$'
    """
    name = one_of("measure", measure, EXTRAPOLATED)
    require(result, f"{name}_infinite", "robustness with a sweep over three or more values of n")
    if "n" not in result.dims or result[f"{name}_infinite"].size > 1:
        raise InputError(
            "This figure needs all the sizes, and one value of each other swept parameter. "
            "Choose those with result.sel(...)."
        )
    limit, low, high, amplitude, exponent = (
        float(result[f"{name}_{part}"].squeeze()) for part in SizeFit._fields
    )
    if np.isnan(limit):
        return Chart([], Axis(), _axis(name), message="Too few runs have this threshold")
    averages, sizes = sweeps.averages_of(result, name), result["n"].values
    x, slope = (sizes / sizes.min()) ** -exponent, amplitude * float(sizes.min()) ** -exponent
    means, lows, highs = (averages[kind].values for kind in ("mean", "low", "high"))
    marks: list[Mark] = [
        Line([0, 1], [limit, limit + slope], "fit", colour=RED, dash="dashed", marker=""),
        Dots(x, means, "measured", low=lows, high=highs, details={"n": sizes}, colour=BLUE),
        Dots([0], [limit], "infinite size", low=[low], high=[high], colour=RED, marker="s"),
    ]
    smallest, power = f"{sizes.min():.0f}", f"-{exponent:.2f}"
    across = Axis(f"(N / {smallest}) to the power {power}", tex=f"$(N/{smallest})^{{{power}}}$")
    title = _title(result, f"At infinite size: {limit:.4f} ({low:.4f} to {high:.4f})")
    return Chart(marks, across, _axis(name), title)


def _measures(result: xr.Dataset) -> list[str]:
    """The variables with one number for each run, and a mean."""
    dims = result["pc_mean"].dims
    averaged = [str(name) for name in result if f"{name}_mean" in result]
    return [name for name in averaged if result[f"{name}_mean"].dims == dims]


def _axis(measure: str) -> Axis:
    return MEASURES.get(measure, Axis(measure.replace("_", " ")))


def _over_runs(result: xr.Dataset, name: str, label: str) -> Chart:
    mean = float(result[f"{name}_mean"].squeeze())
    lines = [Guide(x=mean, label=f"mean: {mean:.3f}")] if np.isfinite(mean) and not label else []
    title = _title(result, counted(result[name].size, "run"))
    return _histogram(result[name], label or "runs", "", lines, title)


def _histogram(
    runs: xr.DataArray, label: str, colour: str, lines: list[Guide], title: str
) -> Chart:
    values = runs.values[np.isfinite(runs.values)]
    across, upward = _axis(str(runs.name)), Axis("runs", whole=True)
    if not values.size:
        return Chart([], across, upward, title, message="No run has this value")
    # Thresholds count whole nodes. Bins that held unequal numbers of them would look like a comb.
    distinct = np.unique(values.astype(float).round(9))
    step = np.diff(distinct).min() if len(distinct) > 1 else 0.01
    width = step * max(1, np.ceil(np.ptp(distinct) / step / MOST_BINS))
    start = distinct[0] - step / 2 - width
    counts = np.append(np.bincount(((values - start) // width).astype(int)), 0)
    centres = start + width * (np.arange(len(counts)) + 0.5)
    bars = Bars(centres, counts, label, width=float(width), colour=colour)
    return Chart([bars, *lines], across, upward, title)


def _over_values(
    result: xr.Dataset, name: str, label: str, x: str, hue: str | None = None
) -> Chart:
    averages, across = sweeps.averages_of(result, name), sweeps.parameter_axis(x)
    marks: list[Mark]
    if sweeps.is_number(result, x):
        averages = averages.sortby(x)
        values = averages[x].values
        marks = list(sweeps.lines(averages, values, hue, label))
        across = replace(across, log=bool(x == "n" and values.max() >= 50 * values.min()))
    else:
        places = np.arange(averages.sizes[x])
        lines = sweeps.lines(averages, places, hue, label)
        shifts = min(0.1, 0.6 / len(lines)) * (np.arange(len(lines)) - (len(lines) - 1) / 2)
        marks = [
            Dots(places + shift, line.y, line.label, low=line.low, high=line.high)
            for line, shift in zip(lines, shifts, strict=True)
        ]
        across = replace(across, names=sweeps.value_texts(averages[x].values))
    title = _title(result, sweeps.runs_note(result))
    return Chart(marks, across, _axis(name), title, legend=sweeps.legend_heading(result, hue))


def _map(
    result: xr.Dataset, name: str, swept: list[str], limits: tuple[float, float] | None
) -> Chart:
    x, y = swept
    means = sweeps.averages_of(result, name)["mean"].compute().sortby(swept).transpose(y, x)
    across, upward = (
        replace(sweeps.parameter_axis(dim), names=sweeps.value_texts(means[dim].values))
        for dim in swept
    )
    cells = Cells(means.values, Scale(_axis(name).label, limits=limits))
    title = _title(result, sweeps.runs_note(result, intervals=False))
    upward = replace(upward, reverse=True)
    return Chart([cells], across, upward, title, size=(5.4, 4.2), most_labels=8)


def _title(result: xr.Dataset, *lines: str) -> str:
    return "\n".join([sweeps.selection(result), *lines]).strip()
