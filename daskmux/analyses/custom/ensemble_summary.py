"""An ensemble in plain words."""

import json
import math
from collections.abc import Mapping
from typing import Any

import xarray as xr

from daskmux.analyses.calls import Call, Needed
from daskmux.analyses.custom.calls import NETWORK
from daskmux.analyses.custom.model import model_text
from daskmux.analyses.functions import function_name
from daskmux.analyses.means import STATISTICS, interval_text
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.analyses.sweeps import Sweep, by_point
from daskmux.network.labels import counted

MOST_COLUMNS = 6


def measures_of(result: xr.Dataset) -> dict[str, list[str]]:
    """The function's values that a result holds, each with its own dimensions."""
    measures = json.loads(result.attrs["measures"])
    return {name: dims for name, dims in measures.items() if f"{name}_mean" in result}


def summarize(result: xr.Dataset) -> Summary:
    parameters, measures = parameters_of(result), measures_of(result)
    function, runs = function_name(parameters["function"]), parameters["runs"]
    swept = [name for name in Sweep.of(parameters).values if name in result.dims]
    numbers = [name for name, dims in measures.items() if not dims]
    names = [f"{name}_{statistic}" for name in numbers for statistic in STATISTICS]
    points = by_point(result, names) if names else []
    shown = numbers[:MOST_COLUMNS]
    rows = [
        [*(point[dim] for dim in swept), *(interval_text(point, name, ".5g") for name in shown)]
        for point in points
    ]
    headline = f"{function} over {counted(runs, 'run')}"
    if swept:
        headline += f" for each {' and '.join(swept)}"
    elif shown:
        headline += f": {shown[0]} = {rows[0][0]}"
    findings = [_extremes(name, points, swept) for name in shown] if swept else []
    findings += [
        f"{name} has the dimensions {', '.join(dims)}. Its mean is in {name}_mean."
        for name, dims in measures.items()
        if dims
    ]
    for name in measures:
        if f"{name}_skipped" in result and (skipped := int(result[f"{name}_skipped"].sum())):
            findings.append(f"{name} has {counted(skipped, 'NaN')}, which the means leave out.")
    title = "Means, with their 95% intervals" if runs > 1 else "Values"
    return Summary(
        headline=headline,
        findings=findings,
        tables=[Table(title, [*swept, *shown], rows)] if rows else [],
        values={"function": function, "runs": runs, "points": points},
        method=f"The function {function} was evaluated in {counted(runs, 'run')} at each point, "
        f"with seed {parameters['seed']}. Intervals are 95% Student intervals for the mean over "
        "runs, and runs that gave NaN are left out.",
    )


def recipe_call(result: xr.Dataset) -> Call:
    parameters = parameters_of(result)
    function = Needed("function", f"your function {function_name(parameters['function'])!r}")
    networks = Needed("networks", "the model or networks that it measured")
    return Call(function, networks, **_keywords(parameters))


def call_to_repeat(parameters: Mapping[str, Any]) -> str:
    """The call that made a job, as far as its parameters tell."""
    networks = "..."
    if "model" in parameters:
        model = parameters["model"]
        networks = model_text(function_name(model["draw"]), model["values"])
    keywords = ", ".join(f"{name}={value!r}" for name, value in _keywords(parameters).items())
    return (
        f"dm.ensemble({function_name(parameters['function'])}, {networks}, {keywords}, store=...)"
    )


def _keywords(parameters: Mapping[str, Any]) -> dict[str, Any]:
    sweep = Sweep.of(parameters)
    swept = {
        name: dict(zip(sweep.names[name], values, strict=True)) if name in sweep.names else values
        for name, values in sweep.values.items()
        if name != NETWORK
    }
    return ({"sweep": swept} if swept else {}) | {
        name: parameters[name] for name in ("runs", "seed")
    }


def _extremes(name: str, points: list[dict[str, Any]], swept: list[str]) -> str:
    known = [point for point in points if not math.isnan(point[f"{name}_mean"])]
    if not known:
        return f"{name} is NaN in every run."
    lowest, highest = (pick(known, key=lambda point: point[f"{name}_mean"]) for pick in (min, max))
    if lowest[f"{name}_mean"] == highest[f"{name}_mean"]:
        return f"The mean of {name} is {lowest[f'{name}_mean']:.5g} throughout."

    def in_words(point: Mapping[str, Any]) -> str:
        place = ", ".join(f"{dim}={point[dim]!r}" for dim in swept)
        return f"{interval_text(point, name, '.5g')} at {place}"

    return f"The mean of {name} runs from {in_words(lowest)} to {in_words(highest)}."
