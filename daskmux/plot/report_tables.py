"""The tables of a report that say how its result was made."""

import json
from typing import Any

import xarray as xr

from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Table

MOST_VALUES = 12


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


def _text(value: Any) -> str:
    if not isinstance(value, list):
        return "not set" if value is None else str(value)
    texts = [f"({_text(one)})" if isinstance(one, list) else _text(one) for one in value]
    if len(texts) <= MOST_VALUES:
        return ", ".join(texts)
    return f"{', '.join(texts[:3])}, …, {texts[-1]} ({len(texts):,} values)"
