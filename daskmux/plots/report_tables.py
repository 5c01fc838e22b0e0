"""The tables of a report: the summary's, and those that are too long for a terminal."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.summary import Summary, Table
from daskmux.runtime.results import parameters_of

MOST_VALUES = 12
MOST_NODES = 2_000


def tables_of(result: xr.Dataset, summary: Summary) -> list[Table]:
    layers = [_layer_table(result)] if "distance" in result else []
    nodes = [_node_table(result)] if "theta_out" in result else []
    return [*layers, *summary.tables, *nodes]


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
    rows = _rows(values[order] for values in columns.values())
    return Table("Layers, estimated" if "entropy_error" in result else "Layers", [*columns], rows)


def _node_table(result: xr.Dataset) -> Table:
    """The nodes that have an angle in some layer, from the largest hub down."""
    sides = ("out", "in") if result["directed"].any() else ("out",)
    names = [f"{name}_{side}" for side in sides for name in ("kappa", "theta", "r")]
    values = {name: result[name].values for name in names}
    size = np.fmax.reduce([values[f"kappa_{side}"] for side in sides])
    placed = np.flatnonzero(np.isfinite([values[f"theta_{side}"] for side in sides]).any(axis=0))
    chosen = placed[np.argsort(-size.ravel()[placed], kind="stable")[:MOST_NODES]]
    layer, node = np.unravel_index(chosen, size.shape)
    columns = [result["node"].values[node], result["layer"].values[layer]]
    columns += [values[name][layer, node].round(3) for name in names]
    title = "Nodes" if len(chosen) == len(placed) else f"The {len(chosen):,} largest hubs"
    return Table(title, ["node", "layer", *names], _rows(columns))


def _rows(columns: Iterable[Any]) -> list[tuple[Any, ...]]:
    return list(zip(*(values.tolist() for values in columns), strict=True))


def _text(value: Any) -> str:
    if not isinstance(value, list):
        return "not set" if value is None else str(value)
    texts = [f"({_text(one)})" if isinstance(one, list) else _text(one) for one in value]
    if len(texts) <= MOST_VALUES:
        return ", ".join(texts)
    return f"{', '.join(texts[:3])}, …, {texts[-1]} ({len(texts):,} values)"
