"""The tables of a page, and those that say how its result was made."""

import json
import math
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Table

MOST_ROWS = 50_000
MOST_VALUES = 12


def table_data(table: Table) -> dict[str, Any]:
    """A table as the page's scripts take it: cells are numbers, text or None."""
    return {
        "title": table.title,
        "header": [str(name) for name in table.header],
        "rows": [[_cell(cell) for cell in row] for row in table.rows[:MOST_ROWS]],
        "total": len(table.rows),
    }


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


def _cell(cell: Any) -> Any:
    if isinstance(cell, np.generic | np.ndarray):
        cell = cell.tolist()
    if isinstance(cell, list | tuple):
        return "; ".join(map(str, cell))
    if cell is None or (isinstance(cell, float) and math.isnan(cell)):
        return None
    is_exact_in_javascript = type(cell) is int and abs(cell) <= 2**53
    is_finite = isinstance(cell, float) and math.isfinite(cell)
    return cell if is_exact_in_javascript or is_finite else str(cell)


def _text(value: Any) -> str:
    if not isinstance(value, list):
        return "not set" if value is None else str(value)
    texts = [f"({_text(one)})" if isinstance(one, list) else _text(one) for one in value]
    if len(texts) <= MOST_VALUES:
        return ", ".join(texts)
    return f"{', '.join(texts[:3])}, …, {texts[-1]} ({len(texts):,} values)"
