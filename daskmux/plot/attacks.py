"""Figures of an attack: how the network collapses, and at which kept fraction."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from daskmux.analyses.reduction.wording import counted
from daskmux.errors import InputError, one_of
from daskmux.plot import canvas, sweeps
from daskmux.plot.canvas import BLUE, RED, Style, axes_for, require

CURVES = {"largest": "largest component / $N$", "second": "second component / $N$"}
MEASURES = {
    "pc": "critical fraction $p_c$",
    "pc_peak": "$p$ at the second component's peak",
    "area": "area under the collapse curve",
}
AXIS_NAMES = {
    "g": "angular correlation $g$",
    "v": "radial correlation $v$",
    "n": "nodes $N$",
    "coupling": "coupling (fraction of nodes)",
    "mean_degree": "mean degree",
    "beta": r"$\beta$",
    "gamma_out": r"$\gamma_\mathrm{out}$",
    "gamma_in": r"$\gamma_\mathrm{in}$",
}


def collapse(result: xr.Dataset, *, curve: str = "largest", ax: Axes | None = None) -> Axes:
    """The mean size of the "largest" or "second" component against p, with its 95% interval.

    One swept parameter gives a line for each value, and seven evenly chosen ones if it has more.
    """
    name = one_of("curve", curve, CURVES)
    swept = sweeps.swept_at_most(result, 1)
    ax = axes_for(ax, (6.2, 3.9) if swept else (5.0, 3.9))
    shown = sweeps.averages_of(result, name).sortby("p")
    for line, style in sweeps.lines(shown, swept[0] if swept else None):
        _with_interval(ax, line["p"].values, line, name, style, as_band=line.sizes["p"] > 12)
    if swept:
        canvas.legend_beside(ax, sweeps.legend_heading(result, swept[0]))
    if shown[f"{name}_mean"].isnull().all():
        canvas.say_empty(ax, "No values")
    if name == "largest":
        ax.set_ylim(-0.02, 1.02)
    ax.set(xlabel="fraction of nodes kept, $p$", ylabel=CURVES[name])
    canvas.title(ax, sweeps.selection(result), sweeps.runs_note(result))
    return ax


def threshold(
    result: xr.Dataset,
    *,
    measure: str = "pc",
    limits: tuple[float, float] | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The `measure` "pc", "pc_peak" or "area" over a sweep.

    Two swept numbers give a map, whose colours span `limits`. One gives means with 95% intervals,
    in a line for each value of a second parameter that is a word. No sweep gives a histogram.
    """
    name = one_of("measure", measure, MEASURES)
    swept = sweeps.swept_at_most(result, 2)
    if not swept:
        ax = axes_for(ax, (5.0, 3.9))
        _histogram(ax, result, name, BLUE, "runs")
        if np.isfinite(mean := float(result[f"{name}_mean"].squeeze())):
            ax.axvline(mean, color=RED, linestyle="--", label=f"mean: {mean:.3f}")
        canvas.legend_below(ax)
        canvas.title(ax, sweeps.selection(result), counted(result[name].size, "run"))
    elif len(swept) == 2 and all(sweeps.is_number(result, dim) for dim in swept):
        ax = _map(result, axes_for(ax, (5.4, 4.2)), name, swept, limits)
    else:
        swept.sort(key=lambda dim: (not sweeps.is_number(result, dim), dim == "network"))
        ax = _error_bars(result, axes_for(ax, (3.8 + 1.2 * len(swept), 3.9)), name, *swept)
    return ax


def reshuffle(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """The original's mean pc among the pc of its reshuffles."""
    require(result, "p_value", "reshuffle_test")
    if sweeps.swept_at_most(result, 1) != ["network"]:
        raise InputError("This figure needs both networks, the original and the reshuffled.")
    ax = axes_for(ax, (5.0, 3.9))
    reshuffled = result.sel(network="reshuffled")
    original = sweeps.averages_of(result, "pc").sel(network="original")
    mean, low, high = map(float, sweeps.bounds(original, "pc"))
    _histogram(ax, reshuffled, "pc", RED, "reshuffled")
    ax.axvline(mean, color=BLUE, linewidth=2, label="original, mean")
    if high > low:
        ax.axvspan(low, high, color=BLUE, alpha=0.22, linewidth=0)
    canvas.legend_below(ax)
    p_value, count = float(result["p_value"].squeeze()), counted(reshuffled["pc"].size, "reshuffle")
    canvas.title(ax, sweeps.selection(result), count, f"p-value {p_value:.2g}")
    return ax


def _with_interval(
    ax: Axes, x: Any, line: xr.Dataset, name: str, style: Style, as_band: bool
) -> None:
    mean, low, high = sweeps.bounds(line, name)
    if as_band:
        ax.plot(x, mean, **style)[0].set_marker("")
        ax.fill_between(x, low, high, color=style["color"], alpha=0.22, linewidth=0)
    else:
        margins = np.array([mean - low, high - mean])
        ax.errorbar(x, mean, margins, markersize=4.5, capsize=2.5, **style)


def _error_bars(result: xr.Dataset, ax: Axes, name: str, x: str, hue: str | None = None) -> Axes:
    averages, numeric = sweeps.averages_of(result, name), sweeps.is_number(result, x)
    averages = averages.sortby(x) if numeric else averages
    lines = list(sweeps.lines(averages, hue))
    for k, (line, style) in enumerate(lines):
        side_by_side = np.arange(line.sizes[x]) + 0.1 * (k - (len(lines) - 1) / 2)
        at = line[x].values if numeric else side_by_side
        style |= {} if numeric else {"linestyle": "none"}
        _with_interval(ax, at, line, name, style, as_band=numeric and len(at) > 40)
    if not numeric:
        sweeps.name_values(ax.xaxis, averages[x].values)
        ax.set_xlim(-0.5, averages.sizes[x] - 0.5)
    elif x == "n" and averages[x].max() >= 50 * averages[x].min():
        ax.set_xscale("log")
    if hue:
        canvas.legend_beside(ax, sweeps.legend_heading(result, hue))
    ax.set(xlabel=AXIS_NAMES.get(x, x), ylabel=MEASURES[name])
    canvas.title(ax, sweeps.selection(result), sweeps.runs_note(result))
    return ax


def _map(
    result: xr.Dataset, ax: Axes, name: str, swept: list[str], limits: tuple[float, float] | None
) -> Axes:
    x, y = swept
    means = sweeps.averages_of(result, name)[f"{name}_mean"].compute().sortby(swept).transpose(y, x)
    image = canvas.heat_map(ax, means.values, origin="lower", cmap="viridis", clim=limits)
    ax.figure.colorbar(image, ax=ax, label=MEASURES[name])
    if max(means.shape) <= 7:
        canvas.write_cells(ax, image, ".2f")
    sweeps.name_values(ax.xaxis, means[x].values)
    sweeps.name_values(ax.yaxis, means[y].values)
    ax.set(xlabel=AXIS_NAMES.get(x, x), ylabel=AXIS_NAMES.get(y, y))
    canvas.title(ax, sweeps.selection(result), sweeps.runs_note(result, intervals=False))
    return ax


def _histogram(ax: Axes, result: xr.Dataset, name: str, colour: str, label: str) -> None:
    values, p = result[name].values, np.sort(result["p"].values)
    known = values[np.isfinite(values)]
    low, high = (known.min(), known.max()) if known.size else (0, 1)
    step = (high - low) / 25 or 0.01
    if name != "area" and p.size > 1:
        # Thresholds lie on the grid of p, or of whole nodes. Other bins would look like a comb.
        step = np.median(np.diff(p))
        if (one_node := 1 / result.attrs.get("n_nodes", np.inf)) > step:
            step, low = one_node, one_node * np.ceil(low / one_node - 0.5 - 1e-6)
    width = step * max(1, np.ceil((high - low) / step / 40))
    edges = low - step * (0.5 - 1e-7) + width * np.arange((high - low + step) // width + 2)
    counts, _ = np.histogram(known, edges)
    ax.stairs(counts, edges, fill=True, color=colour, alpha=0.55, label=label)
    ax.update_datalim([(max(0, low - 3 * step), 0), (min(1, high + 3 * step), 0)])
    ax.autoscale()
    if not known.size:
        canvas.say_empty(ax, "No run has this value")
    ax.yaxis.set_major_locator(MaxNLocator("auto", integer=True))
    ax.set(xlabel=MEASURES[name], ylabel="runs")
