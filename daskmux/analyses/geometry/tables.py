"""The table of nodes in the report of an embedding."""

import numpy as np
import xarray as xr

from daskmux.analyses.summary import Table

MOST_NODES = 2_000


def tables(result: xr.Dataset) -> list[Table]:
    """The nodes that have an angle in some layer, from the largest hub down."""
    sides = ("out", "in") if result["directed"].any() else ("out",)
    names = [f"{name}_{side}" for side in sides for name in ("kappa", "theta", "r")]
    values = {name: result[name].values for name in names}
    size = np.fmax.reduce([values[f"kappa_{side}"] for side in sides])
    placed = np.flatnonzero(np.isfinite([values[f"theta_{side}"] for side in sides]).any(axis=0))
    chosen = placed[np.argsort(-size.ravel()[placed], kind="stable")[:MOST_NODES]]
    layer, node = np.unravel_index(chosen, size.shape)
    columns = {"node": result["node"].values[node], "layer": result["layer"].values[layer]}
    columns |= {name: values[name][layer, node].round(3) for name in names}
    title = "Nodes" if len(chosen) == len(placed) else f"The {len(chosen):,} largest hubs"
    return [Table.of_columns(title, columns)]
