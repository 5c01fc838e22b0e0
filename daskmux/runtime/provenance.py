"""The attributes that say which job made a result, and with what."""

import json
import platform
from functools import cache
from importlib.metadata import version
from typing import Any

import daskmux
from daskmux.runtime.plan import Plan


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
        **history,
        **json.loads(facts),
        "analysis": spec.analysis,
        "job": spec.job_id,
        "parameters": json.dumps(dict(spec.parameters), allow_nan=False),
        "versions": _versions(),
    }


@cache
def _versions() -> str:
    libraries = {name: version(name) for name in ("numpy", "scipy", "numba", "dask", "zarr")}
    own = {"daskmux": daskmux.__version__, "python": platform.python_version()}
    return json.dumps(own | libraries)
