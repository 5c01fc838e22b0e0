"""The points of a sweep: their means, and their names in legends, on axes and in titles."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr
from matplotlib import colormaps

from daskmux.analyses.reduction.wording import counted
from daskmux.analyses.results import parameters_of
from daskmux.errors import InputError
from daskmux.plot import canvas
from daskmux.plot.canvas import BLUE, MARKERS, PALETTE, Style, require

MOST_LINES = 7
DASHES = ("-", "--", "-.", ":")


def swept_dims(result: xr.Dataset) -> list[str]:
    """The swept parameters that have more than one value."""
    require(result, "pc_mean", "robustness or reshuffle_test")
    return [str(dim) for dim, size in result["pc_mean"].sizes.items() if size > 1]


def is_number(result: xr.Dataset, dim: str) -> bool:
    return bool(result[dim].dtype.kind in "iuf")


def swept_at_most(result: xr.Dataset, most: int) -> list[str]:
    if len(swept := swept_dims(result)) > most:
        raise InputError(
            f"This figure shows {counted(most, 'swept parameter')}, and the result has "
            f"{', '.join(swept)}. Choose values with result.sel({swept[-1]}=...), or draw a grid "
            f"with dm.plot.panels(..., by={swept[most:]})."
        )
    return swept


def averages_of(result: xr.Dataset, name: str) -> xr.Dataset:
    """The means and intervals alone, so that no single run is read."""
    averages = result[[f"{name}_{kind}" for kind in ("mean", "low", "high")]]
    return averages.squeeze([dim for dim in result["pc_mean"].dims if result.sizes[dim] == 1])


def bounds(averages: xr.Dataset, name: str) -> tuple[Any, ...]:
    return tuple(averages[f"{name}_{kind}"].values for kind in ("mean", "low", "high"))


def lines(averages: xr.Dataset, dim: str | None) -> Iterator[tuple[xr.Dataset, Style]]:
    """Each line's values and style. Styles differ in more than colour, for print in grey."""
    if dim is None:
        yield averages, {"color": BLUE, "marker": "o"}
        return
    ordered = averages.sortby(dim) if is_number(averages, dim) else averages
    chosen = canvas.evenly(averages.sizes[dim], MOST_LINES)
    texts = _texts(ordered[dim].values)
    ramp = colormaps["viridis"](np.linspace(0, 0.85, len(chosen)))
    colours = ramp if is_number(averages, dim) and len(chosen) > 3 else PALETTE
    for k, at in enumerate(chosen):
        line = ordered.isel({dim: at})
        style = {"color": colours[k], "linestyle": DASHES[k % len(DASHES)], "marker": MARKERS[k]}
        yield line, style | {"label": texts[at]}


def name_values(axis: Any, values: Any) -> None:
    texts = _texts(values)
    most = 12 if axis.axis_name == "y" else max(3, 36 // (max(map(len, texts)) + 2))
    stride = -(-len(texts) // most)
    axis.set_ticks(range(0, len(texts), stride), texts[::stride])


def legend_heading(result: xr.Dataset, dim: str) -> str | None:
    if result.sizes[dim] > MOST_LINES:
        return f"{dim}\n({MOST_LINES} of {result.sizes[dim]:,})"
    return None if dim == "network" else dim


def selection(result: xr.Dataset) -> str:
    """The values of the swept parameters that this figure holds fixed."""
    fixed = [name for name, at in result["pc_mean"].coords.items() if at.size == 1 and name != "p"]
    values = {name: result[name].item() for name in fixed}
    parts = [f"{name} = {at:{'g' * isinstance(at, float)}}" for name, at in values.items()]
    return "\n".join(parts) if len(", ".join(parts)) > 30 else ", ".join(parts)


def runs_note(result: xr.Dataset, intervals: bool = True) -> str:
    runs = parameters_of(result)["runs"]
    return "One run" if runs == 1 else f"Mean of {runs:,} runs" + ", with 95% intervals" * intervals


def _texts(values: Any) -> list[str]:
    """Numbers get three digits, or as many more as it takes to tell them apart."""
    for digits in range(3, 18):
        texts = [f"{at:.{digits}g}" if isinstance(at, float) else str(at) for at in values.tolist()]
        if len(set(texts)) == len(texts):
            break
    return [text.replace(",", ", ") for text in texts]
