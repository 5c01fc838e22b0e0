"""Write one undirected layer's hidden coordinates as Mercator's `.inf_coord` file."""

import numpy as np
import xarray as xr

from daskmux.analyses.geometry.inputs import (
    by_side,
    checked_coordinates,
    directions,
    labels_of,
    model_arrays,
)
from daskmux.analyses.geometry.layer import OUT
from daskmux.analyses.results import ResultOrStore
from daskmux.errors import InputError
from daskmux.io.coordinates import SUFFIX
from daskmux.io.outputs import Location, new_file
from daskmux.network.labels import Label, listed, positions_of


def write_coordinates(
    embedding: ResultOrStore,
    path: Location,
    *,
    layer: Label | None = None,
    overwrite: bool = False,
) -> None:
    """Write an undirected layer's coordinates as Mercator's `.inf_coord` file.

    Nodes without an angle are left out. If a radius is negative, all grow until none is, as they
    do in Mercator.

    Parameters
    ----------
    embedding : xarray.Dataset, str or path
        A result of `embed`, or its store.
    path : str or path
        The file or URL to write.
    layer : label, optional
        The layer to write. It is needed if there are several.
    overwrite : bool, default False
        Whether to replace an existing file.

    Returns
    -------
    None

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import daskmux as dm
    >>> embedding = dm.embed(dm.GeometricModel(n=50, layers=1).sample().binarize(), chains=1)
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     dm.write_coordinates(embedding, pathlib.Path(folder, "roads.inf_coord"))
    """
    found = _undirected_layer(checked_coordinates(embedding), layer)
    arrays = model_arrays(found) | {"r": by_side(found, "r")}
    placed = np.isfinite(arrays["theta"][OUT, 0])
    nodes = [str(node) for node in found["node"].values[placed]]
    if not nodes:
        raise InputError("No node of this layer has an angle.")
    if unfit := [node for node in nodes if node.split() != [node] or node.startswith("#")]:
        raise InputError(
            f"In a {SUFFIX} file a node's name cannot hold a space or start with #: "
            f"{listed(unfit)}. Rename them with embedding.assign_coords(node=...)."
        )
    kappa, theta, r = (arrays[name][OUT, 0, placed] for name in ("kappa", "theta", "r"))
    r = r - min(r.min(), 0)
    parameters = {
        "nb. vertices": len(nodes),
        "beta": arrays["beta"][0],
        "mu": arrays["scale"][0] * len(nodes) / (2 * np.pi),
        "radius_S1": len(nodes) / (2 * np.pi),
        "radius_H2": r.max(),
        "kappa_min": kappa.min(),
    }
    # Mercator finds beta and mu by their line numbers, 9 and 10.
    lines = ["# Hidden coordinates from daskmux, in the format of Mercator", *["#"] * 5]
    lines += ["# Parameters", *(f"#   - {key}: {value}" for key, value in parameters.items())]
    lines += ["# Vertex Inf.Kappa Inf.Theta Inf.Hyp.Rad."]
    lines += [" ".join(map(str, row)) for row in zip(nodes, kappa, theta, r, strict=True)]
    with new_file(path, overwrite) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _undirected_layer(given: xr.Dataset, layer: Label | None) -> xr.Dataset:
    labels = [str(label) for label in labels_of(given, "layer")]
    if layer is None and len(labels) > 1:
        raise InputError(
            f"A {SUFFIX} file holds one layer. Choose from {listed(labels)} (--layer)."
        )
    found = given.isel(layer=[0] if layer is None else positions_of([str(layer)], labels, "layer"))
    if directions(found)[0]:
        raise InputError(
            f"A {SUFFIX} file holds one place for each node, and a directed layer has two. "
            "Export it as CSV or NetCDF, or embed the layer as undirected."
        )
    return found
