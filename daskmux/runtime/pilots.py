"""Jobs whose cut into tasks depends on a timed trial. The store keeps its findings."""

import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, Unpack

import xarray as xr

from daskmux.runtime import executors, preflight
from daskmux.runtime.plan import Plan, Spec
from daskmux.runtime.progress import is_shown
from daskmux.runtime.runner import RunOptions, Target, execute
from daskmux.store.claim import check_access
from daskmux.store.location import Location, naming_store

Findings = Mapping[str, Any]
"""Plain JSON values. They are no part of the job's identity, and no result depends on them."""

_ATTRIBUTE = "daskmux_pilot"


def execute_with_pilot(
    spec: Spec,
    pilot: Callable[[], Findings],
    planner: Callable[[Findings], Plan],
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Run the pilot where the job will run, unless the store has its findings, and then the job."""
    findings = _stored_findings(spec, run)
    if findings is None:
        if client := preflight.choose_client(run.get("client")):
            with executors.naming_lost_cluster():
                preflight.check_installations(client, is_shown(run.get("progress")))
        own = json.dumps(executors.call_once(pilot, client))
        # Another process may have begun the same job meanwhile.
        findings = _stored_findings(spec, run) or own
    plan = planner(json.loads(findings))
    return execute(replace(plan, attrs={**plan.attrs, _ATTRIBUTE: findings}), **run)


def _stored_findings(spec: Spec, run: RunOptions) -> str | None:
    store, overwrite = run.get("store"), run.get("overwrite", False)
    if store is None:
        return None
    with naming_store(
        location := Location(store.url_for(spec) if isinstance(store, Target) else store)
    ):
        held = check_access(location, spec, overwrite=overwrite)
    if held is None or overwrite or held.entry.job != spec.job_id:
        return None
    return held.manifest.attrs.get(_ATTRIBUTE)
