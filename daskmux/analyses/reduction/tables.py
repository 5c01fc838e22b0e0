"""The table of layers in the report of anything with a tree."""

import numpy as np
import xarray as xr

from daskmux.analyses.summary import Table


def tables(result: xr.Dataset) -> list[Table]:
    """Every layer by its whole label, so that a search finds its group."""
    labels, group = result["layer"].values, result["group"].values
    columns = {"layer": labels}
    if "greedy_group" in result:
        columns["group in the best partition"] = group
        columns["group in the greedy cut"] = result["greedy_group"].values
    else:
        columns["group"] = group
    if "redundant_group" in result:
        columns["redundant group"] = result["redundant_group"].values
    if "support" in result:
        columns["support of the group"] = result["support"].values[group]
    if "entropy" in result:
        columns["entropy (bits)"] = result["entropy"].values
    if "distance" in result:
        others = result["distance"].values.copy()
        np.fill_diagonal(others, np.inf)
        columns["nearest layer"] = labels[others.argmin(axis=1)]
        columns["its distance"] = others.min(axis=1)
    order = group.argsort(kind="stable")
    title = "Layers, estimated" if "entropy_error" in result else "Layers"
    return [Table.of_columns(title, {name: values[order] for name, values in columns.items()})]
