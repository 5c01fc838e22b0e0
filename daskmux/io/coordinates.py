"""Read Mercator's `.inf_coord` files, each with one undirected layer's hidden coordinates."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

import numpy as np
import xarray as xr

from daskmux.errors import InputError, without_secrets
from daskmux.io.outputs import Location
from daskmux.io.text import read_text
from daskmux.kernels.arrays import Floats
from daskmux.network.labels import Label, checked_labels, label_array

SUFFIX = ".inf_coord"
_COLUMNS = ("kappa", "theta", "r")
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class _MercatorFile(NamedTuple):
    rows: dict[str, Floats]
    """Each node's κ, θ and radius."""
    beta: float
    mu: float


def read_coordinates(files: Location | Sequence[Location] | Mapping[Label, Location]) -> xr.Dataset:
    """Read Mercator's `.inf_coord` files, one for each layer.

    Parameters
    ----------
    files : path, list of paths, or mapping from layer to path
        Paths or URLs. Without a mapping, each layer is named after its file.

    Returns
    -------
    xarray.Dataset
        The variables of `embed` that `validate`, `predict_links`, `correlation`, `Embedded` and
        the figures need. A node has NaN in the layers whose files lack it.

        - ``theta_out``, ``kappa_out``, ``r_out`` ``(layer, node)``, and the same with ``_in``.
        - ``beta``, ``mu``, ``directed`` ``(layer)``. `mu` is scaled to the number of all nodes.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> import daskmux as dm
    >>> net = dm.GeometricModel(n=50, layers=1).sample().binarize()
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "roads.inf_coord")
    ...     dm.write_coordinates(dm.embed(net, chains=1), path)
    ...     print(dm.read_coordinates(path).layer.values)
    ['roads']
    """
    if isinstance(files, Mapping):
        names, paths = list(files), [os.fspath(path) for path in files.values()]
    else:
        several = [files] if isinstance(files, str | os.PathLike) else files
        paths = [os.fspath(path) for path in several]
        names = [PurePath(without_secrets(path)).stem for path in paths]
    if not paths:
        raise InputError(f"Give at least one {SUFFIX} file.")
    layers, read = checked_labels(names, "layer"), [_read_file(path) for path in paths]
    nodes = list(dict.fromkeys(node for file in read for node in file.rows))
    missing = np.full(len(_COLUMNS), np.nan)
    table = np.array([[file.rows.get(node, missing) for node in nodes] for file in read])
    variables = {
        f"{name}_{side}": (("layer", "node"), table[..., column].copy())
        for column, name in enumerate(_COLUMNS)
        for side in ("out", "in")
    }
    by_layer = {
        "beta": ("layer", [file.beta for file in read]),
        "mu": ("layer", [file.mu * len(nodes) / len(file.rows) for file in read]),
        "directed": ("layer", np.zeros(len(read), np.int8)),
    }
    numbered = all(map(_WHOLE_NUMBER.fullmatch, nodes))
    labels = label_array([int(node) for node in nodes] if numbered else nodes)
    return xr.Dataset({**variables, **by_layer}, {"layer": label_array(layers), "node": labels})


def _read_file(path: str) -> _MercatorFile:
    text, name = read_text(path), without_secrets(path)
    count, beta, mu = (_parameter(text, key, name) for key in ("nb. vertices", "beta", "mu"))
    if beta < 1:
        raise InputError(
            f"{name} has beta = {beta:g}. Below 1 Mercator uses another model, which daskmux does "
            "not have. Run Mercator with a beta above 1 (-b)."
        )
    rows: dict[str, Floats] = {}
    for number, line in enumerate(text.splitlines(), 1):
        cells = line.split()
        if not cells or cells[0].startswith("#"):
            continue
        try:
            kappa, theta, r = values = np.array(cells[1:], np.float64)
            is_valid = np.isfinite([kappa, theta, r]).all() and kappa > 0
        except ValueError:
            is_valid = False
        if not is_valid:
            raise InputError(
                f"{name}, line {number}: expected a node, a positive kappa, an angle and a radius; "
                f"got {line.strip()!r:.80}."
            )
        if cells[0] in rows:
            raise InputError(f"{name}, line {number}: the node {cells[0]!r} stands there twice.")
        rows[cells[0]] = values
    if len(rows) != count:
        raise InputError(f"{name} has {len(rows):,} nodes, but its header says {count:,.0f}.")
    return _MercatorFile(rows, beta, mu)


def _parameter(text: str, key: str, name: str) -> float:
    found = re.search(rf"^\s*#\s*- {re.escape(key)}:\s*(\S+)", text, re.MULTILINE)
    try:
        value = float(found[1]) if found else np.nan
    except ValueError:
        value = np.nan
    if not 0 < value < np.inf:
        raise InputError(
            f"{name} is not one of Mercator's {SUFFIX} files: its header lacks a line "
            f"'#   - {key}:' with a positive number."
        )
    return value
