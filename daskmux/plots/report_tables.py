"""The tables of a report: the summary's, and those that are too long for a terminal."""

import json
from typing import Any

import xarray as xr

from daskmux.analyses.summary import Summary, Table
from daskmux.runtime.results import parameters_of

MOST_VALUES = 12


def tables_of(result: xr.Dataset, summary: Summary) -> list[Table]:
    return [*([_layer_table(result)] if "distance" in result else []), *summary.tables]


def settings_tables(result: xr.Dataset) -> list[Table]:
    """What is needed to make the result again."""
    parameters = parameters_of(result)
    swept = {f"{name} (swept)": values for name, values in parameters.pop("sweep", [])}
    job = {"job": result.attrs["job"]} if "job" in result.attrs else {}
    named = {
        "Parameters": {**parameters, **swept, **job},
        "Versions": json.loads(result.attrs.get("versions", "{}")),
    }
    return [
        Table(title, ["name", "value"], [[name, _text(value)] for name, value in values.items()])
        for title, values in named.items()
        if values
    ]


def _layer_table(result: xr.Dataset) -> Table:
    """Every layer by its whole label, so that a search finds its group."""
    labels, group = result["layer"].values, result["group"].values
    others = result["distance"].values.copy()
    others[range(len(labels)), range(len(labels))] = float("inf")
    columns = {"layer": labels, "group": group}
    if "greedy_group" in result:
        columns["group in the greedy cut"] = result["greedy_group"].values
    if "support" in result:
        columns["support of the group"] = result["support"].values[group].round(3)
    columns["entropy (bits)"] = result["entropy"].values.round(4)
    columns["nearest layer"] = labels[others.argmin(axis=1)]
    columns["its distance"] = others.min(axis=1).round(4)
    order = group.argsort(kind="stable")
    rows = list(zip(*(values[order].tolist() for values in columns.values()), strict=True))
    return Table("Layers, estimated" if "entropy_error" in result else "Layers", [*columns], rows)


def _text(value: Any) -> str:
    if not isinstance(value, list):
        return "not set" if value is None else str(value)
    texts = [f"({_text(one)})" if isinstance(one, list) else _text(one) for one in value]
    if len(texts) <= MOST_VALUES:
        return ", ".join(texts)
    return f"{', '.join(texts[:3])}, …, {texts[-1]} ({len(texts):,} values)"
