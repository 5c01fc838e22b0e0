"""The many networks of one job, from a mapping, a folder, an array or any iterable."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import PurePath
from typing import Any

import numpy as np
import xarray as xr

from daskmux.errors import InputError
from daskmux.io.folders import network_paths
from daskmux.io.reading import read
from daskmux.network import Multiplex


def labelled(networks: Any) -> Iterator[tuple[Any, Any]]:
    """Each network with its label, as it was given. Nothing is read yet."""
    if isinstance(networks, str | os.PathLike):
        networks = _contents(networks)
    if isinstance(networks, np.ndarray | xr.DataArray) and networks.ndim != 4:
        raise InputError(
            "An array of networks has four dimensions: networks, layers, nodes and nodes. "
            f"This one has the shape {networks.shape}."
        )
    if isinstance(networks, xr.DataArray):
        labels = networks[networks.dims[0]].values.tolist()
        yield from zip(
            labels, (one.drop_vars(one.coords.keys() - one.dims) for one in networks), strict=True
        )
    elif isinstance(networks, Mapping):
        yield from networks.items()
    elif isinstance(networks, Iterable):
        for position, given in enumerate(networks):
            if isinstance(given, tuple) and len(given) == 2 and isinstance(given[0], str | int):
                yield given
            else:
                is_path = isinstance(given, str | os.PathLike)
                yield (label_of(given) if is_path else position), given
    else:
        raise InputError(
            "Give many networks: a mapping from label to network, a list, a folder, or an array "
            f"of four dimensions; got a {type(networks).__name__}."
        )


def label_of(path: str | os.PathLike[str]) -> str:
    """A file's name without its endings: "s01" for "data/s01.edges.gz"."""
    name = PurePath(os.fspath(path).partition("?")[0]).name
    return re.sub(r"(\.[a-zA-Z]\w*)?(\.(gz|bz2|xz|zst))?$", "", name, count=1) or name


def as_network(given: Any, options: Mapping[str, Any]) -> Any:
    """Read a file, table or matrices with these options. A network or a model stays as it is."""
    if isinstance(given, str | os.PathLike | Iterable) and not isinstance(given, Multiplex):
        return read(given, **options)
    if options:
        raise InputError(f"read= is for files and arrays, and this is a {type(given).__name__}.")
    return given


def _contents(path: str | os.PathLike[str]) -> Any:
    if os.fspath(path).endswith(".npy"):
        try:
            array = np.load(path, mmap_mode="r")
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {os.fspath(path)} as an array: {error}") from error
        if array.ndim != 4:
            return array
        # A mapping keeps the pages that were read, so each network gets a mapping of its own.
        return (np.load(path, mmap_mode="r")[row] for row in range(len(array)))
    return network_paths(path)
