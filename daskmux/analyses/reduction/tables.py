"""The table of layers in the report of anything with a tree."""

import xarray as xr

from daskmux.analyses.summary import Table


def tables(result: xr.Dataset) -> list[Table]:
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
    title = "Layers, estimated" if "entropy_error" in result else "Layers"
    return [Table.of_columns(title, {name: values[order] for name, values in columns.items()})]
