"""Jobs whose cut into tasks depends on a timed trial."""

from collections.abc import Callable, Mapping
from typing import Any, Unpack

import xarray as xr

from daskmux.runtime.plan import Plan, Spec
from daskmux.runtime.runner import RunOptions, execute


def execute_with_pilot(
    spec: Spec,
    pilot: Callable[[], Mapping[str, Any]],
    planner: Callable[[Mapping[str, Any]], Plan],
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    return execute(planner(pilot()), **run)
