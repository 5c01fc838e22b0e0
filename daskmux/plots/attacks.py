"""Figures of an attack: how the network collapses, and at which kept fraction."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from daskmux.analyses.entropy_wording import counted
from daskmux.errors import InputError, one_of
from daskmux.plots import canvas
from daskmux.plots.canvas import BLUE, MARKERS, PALETTE, RED, axes_for, require
from daskmux.runtime.results import parameters_of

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
MOST_LINES = 7
DASHES = ("-", "--", "-.", ":")
SOURCE = "robustness or reshuffle_test"


def collapse(result: xr.Dataset, *, curve: str = "largest", ax: Axes | None = None) -> Axes:
    """The mean size of the "largest" or "second" component against p, with its 95% interval.

    One swept parameter gives a line for each value, and seven evenly chosen ones if it has more.
    """
    name = one_of("curve", curve, CURVES)
    swept = _swept_at_most(result, 1)
    ax = axes_for(ax, (6.2, 3.9) if swept else (5.0, 3.9))
    shown = _averages(result, name).sortby("p")
    for line, style in _lines(shown, swept[0] if swept else None):
        p, (mean, low, high) = line["p"].values, _bounds(line, name)
        if len(p) <= 12:
            ax.errorbar(p, mean, [mean - low, high - mean], markersize=4, capsize=2, **style)
        else:
            ax.plot(p, mean, **style | {"marker": ""})
            ax.fill_between(p, low, high, color=style["color"], alpha=0.22, linewidth=0)
    if swept:
        canvas.legend_beside(ax, _legend_heading(result, swept[0]))
    if shown[f"{name}_mean"].isnull().all():
        canvas.say_empty(ax, "No values")
    if name == "largest":
        ax.set_ylim(-0.02, 1.02)
    ax.set(xlabel="fraction of nodes kept, $p$", ylabel=CURVES[name])
    canvas.title(ax, _selection(result), _runs_note(result))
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
    swept = _swept_at_most(result, 2)
    if not swept:
        ax = axes_for(ax, (5.0, 3.9))
        _histogram(ax, result, name, BLUE, "runs")
        if np.isfinite(mean := float(result[f"{name}_mean"].squeeze())):
            ax.axvline(mean, color=RED, linestyle="--", label=f"mean: {mean:.3f}")
        canvas.legend_below(ax)
        canvas.title(ax, _selection(result), counted(result[name].size, "run"))
    elif len(swept) == 2 and all(is_number(result, dim) for dim in swept):
        ax = _map(result, axes_for(ax, (5.4, 4.2)), name, swept, limits)
    else:
        swept.sort(key=lambda dim: (not is_number(result, dim), dim == "network"))
        ax = _error_bars(result, axes_for(ax, (3.8 + 1.2 * len(swept), 3.9)), name, *swept)
    return ax


def reshuffle(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """The original's mean pc among the pc of its reshuffles."""
    require(result, "p_value", "reshuffle_test")
    if _swept_at_most(result, 1) != ["network"]:
        raise InputError("This figure needs both networks, the original and the reshuffled.")
    ax = axes_for(ax, (5.0, 3.9))
    reshuffled = result.sel(network="reshuffled")
    original = _averages(result, "pc").sel(network="original")
    mean, low, high = map(float, _bounds(original, "pc"))
    _histogram(ax, reshuffled, "pc", RED, "reshuffled")
    ax.axvline(mean, color=BLUE, linewidth=2, label="original, mean")
    if high > low:
        ax.axvspan(low, high, color=BLUE, alpha=0.22, linewidth=0)
    canvas.legend_below(ax)
    p_value, count = float(result["p_value"].squeeze()), counted(reshuffled["pc"].size, "reshuffle")
    canvas.title(ax, _selection(result), count, f"p-value {p_value:.2g}")
    return ax


def swept_dims(result: xr.Dataset) -> list[str]:
    """The swept parameters that have more than one value."""
    require(result, "pc_mean", SOURCE)
    return [str(dim) for dim, size in result["pc_mean"].sizes.items() if size > 1]


def is_number(result: xr.Dataset, dim: str) -> bool:
    return bool(result[dim].dtype.kind in "iuf")


def _swept_at_most(result: xr.Dataset, most: int) -> list[str]:
    if len(swept := swept_dims(result)) > most:
        raise InputError(
            f"This figure shows {counted(most, 'swept parameter')}, and the result has "
            f"{', '.join(swept)}. Choose values with result.sel({swept[-1]}=...), or draw a grid "
            f"with dm.plot.panels(..., by={swept[most:]})."
        )
    return swept


def _averages(result: xr.Dataset, name: str) -> xr.Dataset:
    """The means and intervals alone, so that no single run is read."""
    averages = result[[f"{name}_{kind}" for kind in ("mean", "low", "high")]]
    return averages.squeeze([dim for dim in result["pc_mean"].dims if result.sizes[dim] == 1])


def _bounds(averages: xr.Dataset, name: str) -> tuple[Any, ...]:
    return tuple(averages[f"{name}_{kind}"].values for kind in ("mean", "low", "high"))


def _lines(averages: xr.Dataset, dim: str | None) -> Iterator[tuple[xr.Dataset, dict[str, Any]]]:
    """Each line's values and style. Styles differ in more than colour, for print in grey."""
    if dim is None:
        yield averages, {"color": BLUE, "marker": "o"}
        return
    ordered = averages.sortby(dim) if is_number(averages, dim) else averages
    chosen = canvas.evenly(averages.sizes[dim], MOST_LINES)
    ramp = colormaps["viridis"](np.linspace(0, 0.85, len(chosen)))
    colours = ramp if is_number(averages, dim) and len(chosen) > 3 else PALETTE
    for k, at in enumerate(chosen):
        line = ordered.isel({dim: at})
        style = {"color": colours[k], "linestyle": DASHES[k % len(DASHES)], "marker": MARKERS[k]}
        yield line, style | {"label": _text(line[dim].item())}


def _error_bars(result: xr.Dataset, ax: Axes, name: str, x: str, hue: str | None = None) -> Axes:
    averages, numeric = _averages(result, name), is_number(result, x)
    averages = averages.sortby(x) if numeric else averages
    lines = list(_lines(averages, hue))
    for k, (line, style) in enumerate(lines):
        mean, low, high = _bounds(line, name)
        side_by_side = np.arange(len(mean)) + 0.1 * (k - (len(lines) - 1) / 2)
        at = line[x].values if numeric else side_by_side
        if len(at) > 40 and numeric:
            ax.plot(at, mean, **style | {"marker": ""})
            ax.fill_between(at, low, high, color=style["color"], alpha=0.22, linewidth=0)
        else:
            style |= {} if numeric else {"linestyle": "none"}
            ax.errorbar(at, mean, [mean - low, high - mean], markersize=5, capsize=3, **style)
    if not numeric:
        _name_values(ax.xaxis, averages[x].values)
        ax.set_xlim(-0.5, averages.sizes[x] - 0.5)
    elif averages[x].min() > 0 and averages[x].max() >= 50 * averages[x].min() and x == "n":
        ax.set_xscale("log")
    if hue:
        canvas.legend_beside(ax, _legend_heading(result, hue))
    ax.set(xlabel=AXIS_NAMES.get(x, x), ylabel=MEASURES[name])
    canvas.title(ax, _selection(result), _runs_note(result))
    return ax


def _map(
    result: xr.Dataset, ax: Axes, name: str, swept: list[str], limits: tuple[float, float] | None
) -> Axes:
    x, y = swept
    means = _averages(result, name)[f"{name}_mean"].compute().sortby(swept).transpose(y, x)
    image = canvas.heat_map(ax, means.values, origin="lower", cmap="viridis", clim=limits)
    ax.figure.colorbar(image, ax=ax, label=MEASURES[name])
    if max(means.shape) <= 7:
        canvas.write_cells(ax, image, ".2f")
    _name_values(ax.xaxis, means[x].values)
    _name_values(ax.yaxis, means[y].values)
    ax.set(xlabel=AXIS_NAMES.get(x, x), ylabel=AXIS_NAMES.get(y, y))
    canvas.title(ax, _selection(result), _runs_note(result, intervals=False))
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


def _name_values(axis: Any, values: Any) -> None:
    texts = [_text(value) for value in values.tolist()]
    most = 12 if axis.axis_name == "y" else max(3, 36 // (max(map(len, texts)) + 2))
    stride = -(-len(texts) // most)
    axis.set_ticks(range(0, len(texts), stride), texts[::stride])


def _text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _legend_heading(result: xr.Dataset, dim: str) -> str | None:
    if result.sizes[dim] > MOST_LINES:
        return f"{dim}\n({MOST_LINES} of {result.sizes[dim]:,})"
    return None if dim == "network" else dim


def _selection(result: xr.Dataset) -> str:
    """The values of the swept parameters that this figure holds fixed."""
    fixed = [name for name, at in result["pc_mean"].coords.items() if at.size == 1 and name != "p"]
    parts = [f"{name} = {_text(result[name].item())}" for name in fixed]
    return "\n".join(parts) if len(", ".join(parts)) > 30 else ", ".join(parts)


def _runs_note(result: xr.Dataset, intervals: bool = True) -> str:
    runs = parameters_of(result)["runs"]
    return "One run" if runs == 1 else f"Mean of {runs:,} runs" + ", with 95% intervals" * intervals
