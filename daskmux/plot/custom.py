"""Figures of an ensemble of the user's own function, and of a batch."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np
import xarray as xr

from daskmux.analyses.custom.alignment import position_name
from daskmux.analyses.custom.ensemble_summary import measures_of
from daskmux.errors import InputError, one_of
from daskmux.plot.chart import Axis, Bars, Cells, Chart, Dots, Line, Mark, Scale
from daskmux.plot.drawing import Drawing, on_axes
from daskmux.plot.grid import panels_of

MOST_FIGURES = 12
MOST_LINES = 7
MOST_BINS = 40


@on_axes
def measure(result: xr.Dataset, name: str | None = None, *, x: str | None = None) -> Chart:
    """Draw the mean of one value of an ensemble, or its spread over runs if nothing else varies.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `ensemble`, or its store.
    name : str, optional
        Which of the function's values to draw. The default is the first.
    x : str, optional
        The dimension along the x axis. The default is the last. One more may vary, as lines.

    Examples
    --------
    >>> import daskmux as dm
    >>> model = dm.Model(lambda rng, p: rng.random((2, 10, 10)) < p)
    >>> result = dm.ensemble(lambda net: len(net.weight), model, sweep={"p": [0.1, 0.5]}, runs=9)
    >>> dm.plot.measure(result).get_xlabel()
    'p'
    """
    _require_analysis(result, "ensemble")
    names = measures_of(result)
    name = one_of("name", name or next(iter(names), None), names)
    mean, label = result[f"{name}_mean"], _label(result, name)
    if not mean.dims:
        return _histogram(result[name].values, label, _selection(mean))
    x = one_of("x", x or mean.dims[-1], list(map(str, mean.dims)))
    others = [str(dim) for dim in mean.dims if dim != x]
    if len(others) > 1:
        raise InputError(
            f"{name} also varies with {' and '.join(others)}. Select with sel(), or use panels()."
        )
    along, positions = _axis(result, x)
    if others and result.sizes[others[0]] > MOST_LINES:
        return _heat_map(mean.transpose(others[0], x), f"mean of {label}")
    bounds = result[[f"{name}_{statistic}" for statistic in ("mean", "low", "high")]]
    count = result.sizes[others[0]] if others else 1
    marks: list[Mark] = []
    for index in range(count):
        part = bounds.isel(dict.fromkeys(others, index))
        values, low, high = (one.values for one in part.data_vars.values())
        title = str(result[others[0]].values[index]) if others else ""
        if along.names is None:
            order = np.argsort(positions)
            marks.append(
                Line(positions[order], values[order], title, low=low[order], high=high[order])
            )
        else:
            shift = 0.5 * (index - (count - 1) / 2) / count
            marks.append(Dots(positions + shift, values, title, low=low, high=high))
    legend = others[0] if others else ""
    return Chart(marks, along, Axis(f"mean of {label}"), _selection(mean), legend=legend)


@on_axes
def by_network(result: xr.Dataset, name: str) -> Chart:
    """Draw one variable of a batch, for every network.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `batch`, or its store.
    name : str
        A variable with at most one dimension of its own. A number gives a dot for each network,
        and a list a row of a heat map.

    Examples
    --------
    >>> import daskmux as dm
    >>> cohort = dm.batch(dm.reduce, [dm.planted_multiplex(seed=seed) for seed in range(3)])
    >>> dm.plot.by_network(cohort, "q_max").get_ylabel()
    'network'
    """
    _require_analysis(result, "batch")
    values = result[one_of("name", name, _drawable(result))]
    if values.dtype.kind == "i":
        values = values.where(values != -1)
    if values.ndim == 2:
        return _heat_map(values, _label(result, name))
    dim = result.attrs["dim"]
    dots = Dots(values.values, np.arange(values.size))
    across = Axis(_label(result, name), whole=result[name].dtype.kind == "i")
    return Chart([dots], across, Axis(dim, names=result[dim].values))


def of_ensemble(result: xr.Dataset) -> Iterator[Drawing]:
    for name in islice(measures_of(result), MOST_FIGURES):
        dims = list(map(str, result[f"{name}_mean"].dims))
        caption = (
            f"The mean of {name} over runs. Bands and bars are its 95% interval."
            if dims
            else f"How many runs gave each value of {name}."
        )
        yield Drawing(
            _file_name(name), panels_of(measure.chart, result, dims[:-2], name=name), caption
        )


def of_batch(result: xr.Dataset) -> Iterator[Drawing]:
    numbers_first = sorted(_drawable(result), key=lambda name: result[name].ndim)
    measured = [
        name for name in numbers_first if result[name].ndim == 1 or result[name].dtype.kind == "f"
    ]
    for name in measured[:MOST_FIGURES]:
        meaning = result[name].attrs.get("long_name", name)
        caption = f"For each network, the {meaning}."
        yield Drawing(_file_name(name), by_network.chart(result, name), caption)


def _require_analysis(result: object, analysis: str) -> None:
    if getattr(result, "attrs", {}).get("analysis") != analysis:
        raise InputError(f"This figure needs a result of {analysis}.")


def _drawable(result: xr.Dataset) -> list[str]:
    positions = {position_name(str(dim)) for dim in result.dims}
    return [
        str(name)
        for name, values in result.data_vars.items()
        if values.ndim <= 2 and name not in positions and values.notnull().any()
    ]


def _histogram(values: np.ndarray, label: str, title: str) -> Chart:
    known = values[np.isfinite(values)]
    if not known.size:
        return Chart([], Axis(label), Axis("runs"), title, message="No run gave a value.")
    bins: int | np.ndarray = min(MOST_BINS, int(np.sqrt(known.size)) + 1)
    if np.all(known == known.round()):  # Each bin then holds equally many whole numbers.
        step = np.ptp(known) // MOST_BINS + 1
        bins = np.arange(known.min() - 0.5, known.max() + step, step)
    counts, edges = np.histogram(known, bins)
    bars = Bars((edges[:-1] + edges[1:]) / 2, counts, width=edges[1] - edges[0])
    return Chart([bars], Axis(label), Axis("runs", whole=True), title)


def _heat_map(values: xr.DataArray, label: str) -> Chart:
    rows, columns = (Axis(str(dim), names=values[dim].values) for dim in values.dims)
    return Chart([Cells(values.values, Scale(label))], columns, rows, _selection(values))


def _axis(result: xr.Dataset, dim: str) -> tuple[Axis, np.ndarray]:
    labels = result[dim].values
    if labels.dtype.kind in "iuf":
        return Axis(dim, whole=labels.dtype.kind != "f"), labels
    return Axis(dim, names=labels), np.arange(len(labels))


def _label(result: xr.Dataset, name: str) -> str:
    units = result[name].attrs.get("units") if name in result else None
    return f"{name} ({units})" if units else name


def _selection(values: xr.DataArray) -> str:
    return ", ".join(f"{dim} = {at.item()}" for dim, at in values.coords.items() if not at.ndim)


def _file_name(name: str) -> str:
    return re.sub(r"\W", "_", name)
