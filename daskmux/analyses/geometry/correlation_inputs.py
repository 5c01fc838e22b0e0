"""Check a Dataset of coordinates, and take from it what a correlation depends on."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.network.labels import checked_labels, label_array

SIDES = ("out", "in")
_WANTED = (
    "Give a result of dm.embed (daskmux embed), or a model's coordinates() "
    "(daskmux generate --coordinates)."
)


def coordinate_arrays(coordinates: xr.Dataset) -> dict[str, NDArray[Any]]:
    """`theta` and `r` by side, layer and node, and a few facts by layer."""
    if not isinstance(coordinates, xr.Dataset):
        raise InputError(f"A {type(coordinates).__name__} holds no coordinates. {_WANTED}")
    if "layer" in coordinates.coords and not coordinates["layer"].ndim:
        coordinates = coordinates.expand_dims("layer")
    theta, r = (
        np.array([_values(coordinates, f"{kind}_{side}", ("layer", "node")) for side in SIDES])
        for kind in ("theta", "r")
    )
    if not theta.size:
        raise InputError("The coordinates have no layer or no node.")
    if np.any(np.abs(theta) > 4 * np.pi):
        raise InputError(f"Angles must be in radians; got {np.nanmax(np.abs(theta)):g}.")
    layers = checked_labels(coordinates["layer"].values.tolist(), "layer")

    def by_layer(name: str, default: float) -> NDArray[np.float64]:
        given = name in coordinates
        return _values(coordinates, name, ("layer",)) if given else np.full(len(layers), default)

    return {
        "layers": label_array(layers),
        "theta": theta,
        "r": r,
        "reciprocity": by_layer("reciprocity", np.nan),
        "disagreement": by_layer("disagreement", np.nan),
        "directed": (by_layer("directed", 1) != 0).astype(np.int8),
    }


def _values(coordinates: xr.Dataset, name: str, dims: tuple[str, ...]) -> NDArray[np.float64]:
    if name not in coordinates:
        raise InputError(f"The coordinates lack {name}. {_WANTED}")
    variable = coordinates[name]
    if set(variable.dims) != set(dims) or variable.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold numbers by {' and '.join(dims)}.")
    values = variable.transpose(*dims).values.astype(np.float64)
    if np.isinf(values).any():
        raise InputError(f"{name} has an infinite value. Use NaN where a value is unknown.")
    # NaN has many bit patterns, and the job's hash must not tell them apart.
    return np.where(np.isnan(values), np.nan, values)
