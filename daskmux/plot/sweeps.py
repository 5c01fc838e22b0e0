"""The points of a sweep: their means, and their names in legends, on axes and in titles."""

from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.colors import to_hex

from daskmux.analyses.results import parameters_of
from daskmux.errors import InputError
from daskmux.network.labels import counted
from daskmux.plot.canvas import evenly
from daskmux.plot.chart import Axis, Line
from daskmux.plot.colours import DASHES, MARKERS
from daskmux.plot.drawing import require

MOST_LINES = 7
MOST_NAMED_LINES = 14
PARAMETER_AXES = {
    "g": Axis("angular correlation g", tex="angular correlation $g$"),
    "v": Axis("radial correlation v", tex="radial correlation $v$"),
    "n": Axis("nodes N", tex="nodes $N$"),
    "coupling": Axis("coupling (fraction of nodes)"),
    "mean_degree": Axis("mean degree"),
    "beta": Axis("β"),
    "gamma_out": Axis("γ out", tex=r"$\gamma_\mathrm{out}$"),
    "gamma_in": Axis("γ in", tex=r"$\gamma_\mathrm{in}$"),
}


def swept_dims(result: xr.Dataset) -> list[str]:
    """The swept parameters that have more than one value."""
    require(result, "pc_mean", "robustness or reshuffle_test")
    return [str(dim) for dim, size in result["pc_mean"].sizes.items() if size > 1]


def is_number(result: xr.Dataset, dim: str) -> bool:
    return dim != "layer" and result[dim].dtype.kind in "iuf"


def swept_at_most(result: xr.Dataset, most: int) -> list[str]:
    if len(swept := swept_dims(result)) > most:
        raise InputError(
            f"This figure shows {counted(most, 'swept parameter')}, and the result has "
            f"{', '.join(swept)}. Choose values with result.sel({swept[-1]}=...), or draw a grid "
            f"with dm.plot.panels(..., by={swept[most:]})."
        )
    return swept


def parameter_axis(dim: str) -> Axis:
    return PARAMETER_AXES.get(dim, Axis(dim))


def averages_of(result: xr.Dataset, name: str) -> xr.Dataset:
    """The `mean`, `low` and `high` of a variable alone, so that no single run is read."""
    kinds = ("mean", "low", "high")
    if name == "susceptibility":  # It is taken over all runs, and so has no interval.
        require(result, name, f"robustness with `{name}`")
        averages = xr.Dataset(dict.fromkeys(kinds, result[name]))
    else:
        require(result, f"{name}_mean", f"robustness with `{name}`")
        averages = xr.Dataset({kind: result[f"{name}_{kind}"] for kind in kinds})
    return averages.squeeze([dim for dim in result["pc_mean"].dims if result.sizes[dim] == 1])


def lines(averages: xr.Dataset, x: Any, dim: str | None, label: str) -> list[Line]:
    """A line for each value of `dim`, or for some evenly chosen ones. Numbers go dark to light."""
    if dim is None:
        return [_line(averages, x, label)]
    numeric = is_number(averages, dim)
    ordered = averages.sortby(dim) if numeric else averages
    chosen = evenly(averages.sizes[dim], _most_lines(averages, dim))
    texts = value_texts(ordered[dim].values)
    ramp = colormaps["viridis"](np.linspace(0, 0.85, len(chosen)))
    found = []
    for turn, at in enumerate(chosen):
        style = {}
        if numeric and len(chosen) > 3 and not label:
            dash = DASHES[turn % len(DASHES)]
            style = {"colour": to_hex(ramp[turn]), "dash": dash, "marker": MARKERS[turn]}
        text = f"{label}, {texts[at]}" if label else texts[at]
        found.append(_line(ordered.isel({dim: at}), x, text, **style))
    return found


def legend_heading(result: xr.Dataset, dim: str | None) -> str:
    if dim is None:
        return ""
    most = _most_lines(result, dim)
    return f"{dim}\n({most} of {result.sizes[dim]:,})" if result.sizes[dim] > most else dim


def selection(result: xr.Dataset) -> str:
    """The values of the swept parameters that this figure holds fixed."""
    fixed = [name for name, at in result["pc_mean"].coords.items() if at.size == 1 and name != "p"]
    values = {name: result[name].item() for name in fixed}
    parts = [
        f"{k} = {at:g}" if isinstance(at, float) else f"{k} = {at}" for k, at in values.items()
    ]
    return "\n".join(parts) if len(", ".join(parts)) > 30 else ", ".join(parts)


def runs_note(result: xr.Dataset, intervals: bool = True) -> str:
    runs = parameters_of(result)["runs"]
    if runs == 1:
        return "One run"
    return f"Mean of {runs:,} runs" + (", with 95% intervals" if intervals else "")


def value_texts(values: Any) -> list[str]:
    """Numbers get three digits, or as many more as it takes to tell them apart."""
    for digits in range(3, 18):
        texts = [f"{at:.{digits}g}" if isinstance(at, float) else str(at) for at in values.tolist()]
        if len(set(texts)) == len(texts):
            break
    return texts


def _most_lines(result: xr.Dataset, dim: str) -> int:
    return MOST_LINES if is_number(result, dim) else MOST_NAMED_LINES


def _line(averages: xr.Dataset, x: Any, label: str, **style: Any) -> Line:
    mean, low, high = (averages[kind].values for kind in ("mean", "low", "high"))
    return Line(x, mean, label, low=low, high=high, **style)
