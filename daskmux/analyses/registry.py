"""Finds an analysis by the name in a result or a store."""

from importlib import import_module
from types import ModuleType

import xarray as xr

from daskmux.analyses.summary import Summary
from daskmux.errors import InputError
from daskmux.runtime.plan import Plan, Spec

_MODULES = {
    "compare": "compare",
    "correlation": "correlation",
    "cut": "cut",
    "embed": "embed",
    "entropy": "entropy",
    "exhaustive": "exhaustive",
    "reduce": "reduce",
    "reshuffle_test": "reshuffle",
    "robustness": "robustness",
    "stability": "stability",
}


def summarize(result: xr.Dataset) -> Summary:
    """Say in plain words what a result shows, as the command line does. Print it to read it."""
    if "analysis" not in getattr(result, "attrs", {}):
        raise InputError("This is not a result of daskmux: it has no `analysis` attribute.")
    summary: Summary = _module(result.attrs["analysis"]).summarize(result)
    return summary


def plan_for(spec: Spec) -> Plan:
    plan: Plan = _module(spec.analysis).plan(spec)
    return plan


def _module(analysis: str) -> ModuleType:
    if analysis not in _MODULES:
        raise InputError(f"This version of daskmux has no analysis named {analysis!r}.")
    return import_module(f"daskmux.analyses.{_MODULES[analysis]}")
