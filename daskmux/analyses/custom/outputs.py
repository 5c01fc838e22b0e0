"""What a user's function returns, as named arrays of numbers with labelled dimensions."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
lazy import pandas as pd
lazy import xarray as xr

from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.network.labels import listed

_NUMBERS = (float, int, bool, np.float64, np.int64)
_NAME = re.compile(r"[^\W_]([\w -]{0,99}\w)?")
_FOLDERS_OF_A_STORE = ("job", "work", "input")


class Output(NamedTuple):
    """One named value of one call."""

    values: Floats | float
    dims: Mapping[str, int | list[Any]]
    """Each dimension's labels, or else its size."""
    meaning: str = ""
    units: str = ""


def outputs_of(returned: Any) -> dict[str, Output]:
    """A lone number or array is called "value", unless it has a name."""
    if _is_dataset(returned):
        returned = returned.data_vars
    elif hasattr(returned, "_asdict"):
        returned = returned._asdict()
    elif not isinstance(returned, Mapping) or not all(isinstance(key, str) for key in returned):
        name = getattr(returned, "name", None)
        returned = {name if isinstance(name, str) else "value": returned}
    return {
        name: Output(value, {}) if type(value) in _NUMBERS else _output(name, value)
        for name, value in returned.items()
    }


def _is_dataset(value: Any) -> bool:
    if type(value) is dict or type(value) in _NUMBERS:
        return False  # A process that gets plain numbers starts in half the time without xarray.
    return isinstance(value, xr.Dataset)


def _output(name: str, value: Any) -> Output:
    if isinstance(value, Mapping):  # as NetworkX gives a value for each node
        value = pd.Series(value)
    if isinstance(value, pd.Series | pd.DataFrame):
        axes = zip(value.axes, ("index", "column"), strict=False)
        dims = {str(axis.name or f"{name}_{kind}"): _labels(axis) for axis, kind in axes}
        return Output(_numbers(name, value), dims)
    values = _numbers(name, value)
    if not isinstance(value, xr.DataArray):
        return Output(values, {f"{name}_axis_{at}": size for at, size in enumerate(values.shape)})
    sizes: dict[str, Any] = {str(dim): size for dim, size in value.sizes.items()}
    labels = {dim: _labels(value.indexes[dim]) for dim in sizes if dim in value.indexes}
    described = (str(value.attrs.get(key, "")) for key in ("long_name", "units"))
    return Output(values, sizes | labels, *described)


def _numbers(name: str, value: Any) -> Floats:
    try:
        values = np.asarray(value)
    except ValueError:  # rows of different lengths
        values = np.asarray(None)
    if values.dtype.kind not in "biuf":
        raise InputError(
            "The function must return numbers or arrays of them, alone, in a dict or in a Dataset. "
            f"Its {name} is {value!r:.60}. For a missing value, return NaN."
        )
    return values.astype(float)


def _labels(index: Any) -> list[Any]:
    is_numeric = index.dtype.kind in "iuf" and np.isfinite(index).all()
    return list(index.tolist() if is_numeric else map(str, index))


def shape_of(outputs: Mapping[str, Output]) -> dict[str, Any]:
    """The dimensions of each output, which every call must repeat."""
    return {name: dict(output.dims) for name, output in outputs.items()}


def require_shape(outputs: Mapping[str, Output], expected: Mapping[str, Any]) -> None:
    if outputs.keys() != expected.keys():
        raise InputError(
            f"The function returned {listed(outputs)}, and in its first call {listed(expected)}. "
            "Return the same names in every call, with NaN for a missing value."
        )
    for name, output in outputs.items():
        if list(output.dims.items()) != list(expected[name].items()):
            raise InputError(
                f"The function's {name} has {_in_words(output.dims)}, and in its first call "
                f"{_in_words(expected[name])}. Return the same shape and labels in every call: "
                "use fixed bins for a histogram, or pad with NaN."
            )


def shared_dims(shape: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
    """The dimensions of all outputs together."""
    dims: dict[str, Any] = {}
    for name, own in shape.items():
        for dim, labels in own.items():
            if not labels:
                raise InputError(f"The function's {name} is empty.")
            if dims.setdefault(dim, labels) != labels:
                raise InputError(f"The function's values disagree on their dimension {dim}.")
    return dims


def require_usable_names(names: list[str]) -> None:
    """Each variable and dimension of a result is a folder in its store."""
    taken = set(_FOLDERS_OF_A_STORE)
    for name in names:
        if not _NAME.fullmatch(name):
            raise InputError(
                f"{name!r} cannot name a variable or dimension. Use letters, digits, spaces, "
                "hyphens and underscores, and start with a letter or digit."
            )
        if name.casefold() in taken:
            raise InputError(
                f"The name {name!r} has another use in this result. Rename the function's value, "
                "its dimension or the swept parameter."
            )
        taken.add(name.casefold())


def _in_words(dims: Mapping[str, Any]) -> str:
    parts = (
        f"{labels:,} values along {dim}" if isinstance(labels, int) else f"{dim} {listed(labels)}"
        for dim, labels in dims.items()
    )
    return " and ".join(parts) or "one value"
