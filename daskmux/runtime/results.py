"""A result's attributes, which say which job made it, and a result in memory."""

import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import pandas as pd
import xarray as xr

from daskmux.errors import InputError
from daskmux.runtime.plan import Arrays, Plan
from daskmux.store.reading import trimmed
from daskmux.version import VERSION


def parameters_of(result: xr.Dataset) -> dict[str, Any]:
    """The parameters of the job that made a result."""
    if "parameters" not in getattr(result, "attrs", {}):
        raise InputError("This is not a result of daskmux: it has no `parameters` attribute.")
    parameters: dict[str, Any] = json.loads(result.attrs["parameters"])
    return parameters


def from_memory(plan: Plan, arrays: Arrays) -> xr.Dataset:
    shown = {name: v for name, v in plan.variables.items() if not v.internal}
    # Handed finished variables and indexes, xarray skips guesses that take most of a small job.
    variables = {
        name: xr.Variable(v.dims, arrays[name], v.attrs, fastpath=True) for name, v in shown.items()
    }
    indexes = {
        dim: xr.indexes.PandasIndex(pd.Index(labels, dtype=labels.dtype), dim, labels.dtype)
        for dim, labels in plan.coords.items()
    }
    labelled = {dim: index.create_variables()[dim] for dim, index in indexes.items()}
    attrs = {name: v for name, v in job_attrs(plan).items() if not name.startswith("daskmux_")}
    return trimmed(xr.Dataset(variables, xr.Coordinates(labelled, indexes), attrs), plan.lengths)


def job_attrs(plan: Plan) -> dict[str, Any]:
    """Flat attributes, which NetCDF can hold too. Nested values stand as JSON text."""
    spec = plan.spec
    simple = {
        name: value
        for name, value in spec.parameters.items()
        if type(value) in (str, float) or (type(value) is int and abs(value) < 2**63)
    }
    facts = json.dumps(dict(plan.attrs), allow_nan=False, default=lambda value: value.tolist())
    history = {"history": json.dumps(list(spec.history), allow_nan=False)} if spec.history else {}
    return {
        **simple,
        **json.loads(facts),
        **history,
        "analysis": spec.analysis,
        "analysis_version": spec.version,
        "job": spec.job_id,
        "parameters": json.dumps(dict(spec.parameters), allow_nan=False),
        "versions": _versions(),
    }


@cache
def _versions() -> str:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "dask", "zarr")}
    own = {"daskmux": VERSION, "python": platform.python_version()}
    return json.dumps(own | libraries)
