"""A batch in plain words."""

import numpy as np
import xarray as xr

from daskmux.analyses.calls import Call, Code, Needed, identifier
from daskmux.analyses.custom.alignment import member_of, position_name
from daskmux.analyses.registry import analysis_named
from daskmux.analyses.summary import Summary, Table
from daskmux.network.labels import counted

MOST_COLUMNS = 8


def summarize(result: xr.Dataset) -> Summary:
    dim, of = result.attrs["dim"], result.attrs["of"]
    labels = result[dim].values
    first = analysis_named(of).summarize(member_of(result.isel({dim: 0})))
    numbers = {
        str(name): one.values
        for name, one in result.data_vars.items()
        if one.dims == (dim,) and name != position_name(dim)
    }
    shown = dict(list(numbers.items())[:MOST_COLUMNS])
    findings = [_spread(name, values) for name, values in shown.items() if _known(values).size]
    own_dims = [str(own) for own in result.coords if own != dim]
    if differing := [own for own in own_dims if position_name(own) in result]:
        findings.append(
            f"The networks differ along {', '.join(differing)}. What a network lacks is NaN, or -1 "
            "for whole numbers."
        )
    findings.append(f"The first, {labels.item(0)!r}: {first.headline}")
    return Summary(
        headline=f"{of} of {counted(len(labels), 'network')}, by {dim}",
        findings=findings,
        tables=[Table.of_columns(f"By {dim}", {dim: labels, **shown})] if shown else [],
        values={"of": of, "dim": dim, "labels": labels, **numbers},
        method="Each network was analysed on its own, as this describes for the first. "
        + first.method,
        terms=first.terms,
        citations=first.citations,
    )


def recipe_call(result: xr.Dataset) -> Call:
    dim, analysis = result.attrs["dim"], analysis_named(result.attrs["of"])
    options = analysis.call(member_of(result.isel({dim: 0}))).keywords
    networks = Needed("networks", "the networks of the batch, by label")
    return Call(Code(f"dm.{identifier(analysis.name)}"), networks, dim=dim, **options)


def _known(values: np.ndarray) -> np.ndarray:
    return np.extract(np.isfinite(values), values)


def _spread(name: str, values: np.ndarray) -> str:
    least, median, most = np.quantile(_known(values), [0, 0.5, 1])
    if least == most:
        return f"{name} is {least:.4g} throughout."
    return f"{name} runs from {least:.4g} to {most:.4g}, with a median of {median:.4g}."
