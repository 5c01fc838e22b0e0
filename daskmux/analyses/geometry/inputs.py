"""Check a Dataset of coordinates, match it to a network, and make a job's arrays of both."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from daskmux.analyses.geometry.layer import SIDES, LayerCoordinates
from daskmux.analyses.results import ResultOrStore, as_result
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.network import Label, Multiplex
from daskmux.network.labels import checked_labels, label_array, listed
from daskmux.runtime.plan import Arrays

_WANTED = (
    "Give a result of dm.embed (daskmux embed), a model's coordinates() "
    "(daskmux generate --coordinates), or dm.read_coordinates of Mercator's files."
)


def checked_coordinates(given: ResultOrStore) -> xr.Dataset:
    """Coordinates or their store, with the dimensions `layer` and `node`."""
    coordinates = as_result(given)
    if not isinstance(coordinates, xr.Dataset):
        raise InputError(f"A {type(coordinates).__name__} holds no coordinates. {_WANTED}")
    if "layer" in coordinates.coords and not coordinates["layer"].ndim:
        coordinates = coordinates.expand_dims("layer")
    theta = by_side(coordinates, "theta")
    if not theta.size:
        raise InputError("The coordinates have no layer or no node.")
    if np.any(np.abs(theta) > 4 * np.pi):
        raise InputError(f"Angles must be in radians; got {np.nanmax(np.abs(theta)):g}.")
    return coordinates


def labels_of(coordinates: xr.Dataset, dim: str) -> tuple[Label, ...]:
    return checked_labels(coordinates[dim].values.tolist(), dim)


def by_side(coordinates: xr.Dataset, name: str) -> Floats:
    """The variables `name`_out and `name`_in, by side, layer and node."""
    return np.array([numbers(coordinates, f"{name}_{side}", ("layer", "node")) for side in SIDES])


def directions(coordinates: xr.Dataset) -> NDArray[np.int8]:
    """1 for each directed layer. Coordinates that do not say are directed."""
    if "directed" not in coordinates:
        return np.ones(coordinates.sizes["layer"], np.int8)
    return np.asarray(numbers(coordinates, "directed") != 0, np.int8)


def numbers(coordinates: xr.Dataset, name: str, dims: tuple[str, ...] = ("layer",)) -> Floats:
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


def model_arrays(coordinates: xr.Dataset) -> dict[str, NDArray[Any]]:
    """All that sets the probabilities of edges. `layer_coordinates` takes one layer of it."""
    theta, kappa = by_side(coordinates, "theta"), by_side(coordinates, "kappa")
    beta, mu = numbers(coordinates, "beta"), numbers(coordinates, "mu")
    placed = np.isfinite(theta)
    embedded = placed.any(axis=(0, 2))
    for name, values in (("kappa", kappa[placed]), ("beta", beta[embedded]), ("mu", mu[embedded])):
        if not np.all((values > 1e-30) & (values < 1e30)):
            raise InputError(f"{name} must be from 1e-30 to 1e30 wherever there are angles.")
    if "n_without_angle_out" in coordinates:
        n_embedded = numbers(coordinates, "n_without_angle_out") + placed[0].sum(axis=1)
        if np.any(n_embedded != theta.shape[-1]):
            raise InputError(
                "Nodes were added to this embedding or taken from it, but mu holds only for its "
                "first number of nodes. Give the whole embedding."
            )
    return {
        "theta": theta % (2 * np.pi),
        "kappa": kappa,
        "beta": beta,
        "scale": 2 * np.pi * mu / theta.shape[-1],
        "has_sides": directions(coordinates),
    }


def layer_coordinates(arrays: Arrays, layer: int) -> LayerCoordinates:
    theta, kappa = arrays["theta"][:, layer], arrays["kappa"][:, layer]
    beta, scale = float(arrays["beta"][layer]), float(arrays["scale"][layer])
    return LayerCoordinates(theta, kappa, beta, scale, bool(arrays["has_sides"][layer]))


def positions_by_text(wanted: Sequence[Label], labels: Sequence[Label]) -> NDArray[np.int64]:
    """Where each wanted label stands, or -1. Files differ on whether 7 is a number or text."""
    index = {str(label): position for position, label in enumerate(labels)}
    return np.array([index.get(str(label), -1) for label in wanted], np.int64)


def layers_of(net: Multiplex, coordinates: xr.Dataset) -> Multiplex:
    """The network's layers that were embedded, in that order. Two lone layers always match."""
    wanted = labels_of(coordinates, "layer")
    if len(wanted) == len(net.layers) == 1:
        return net
    positions = positions_by_text(wanted, net.layers)
    if positions.min() < 0:
        raise InputError(
            f"The network has no layer {wanted[positions.argmin()]!r}, which the coordinates have. "
            f"Its layers are {listed(net.layers)}."
        )
    return net.select(layers=[net.layers[position] for position in positions])


def on_nodes_of(net: Multiplex, coordinates: xr.Dataset, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """`arrays`, with those by side, layer and node rearranged for the network's nodes."""
    nodes = labels_of(coordinates, "node")
    positions = positions_by_text(nodes, net.nodes)
    unknown = (positions < 0) & np.isfinite(arrays["theta"]).any(axis=(0, 1))
    if unknown.any():
        lacking = listed(label_array(nodes)[unknown].tolist())
        raise InputError(f"The network lacks nodes that have coordinates: {lacking}.")
    moved = dict(arrays)
    for name, values in arrays.items():
        if values.ndim == 3:
            moved[name] = np.full((*values.shape[:2], len(net.nodes)), np.nan)
            moved[name][..., positions[positions >= 0]] = values[..., positions >= 0]
    return moved


def plain_edges(net: Multiplex, assumed: NDArray[Any]) -> Multiplex:
    """Without self loops or weights. A layer of unstated direction is directed if `assumed` is."""
    directed = [
        bool(guess) if stated is None else stated
        for stated, guess in zip(net.directed, assumed, strict=True)
    ]
    layer, source, target, _ = net.without_loops().rows()
    return Multiplex.from_edges(
        layer, source, target, nodes=net.nodes, layers=net.layers, directed=directed
    )
