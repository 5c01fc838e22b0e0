"""The table of analyses."""

from importlib import import_module

from daskmux.analyses.record import Analysis
from daskmux.errors import InputError

TABLE = [
    "daskmux.analyses.reduction",
    "daskmux.analyses.exhaustive",
    "daskmux.analyses.stability",
    "daskmux.analyses.layers",
    "daskmux.analyses.cohorts",
    "daskmux.analyses.robustness",
    "daskmux.analyses.geometry",
    "daskmux.analyses.custom",
]
"""The modules that hold records."""


def all_analyses() -> dict[str, Analysis]:
    """Every record, by name."""
    members = [member for module in TABLE for member in vars(import_module(module)).values()]
    return {member.name: member for member in members if isinstance(member, Analysis)}


def analysis_named(name: str) -> Analysis:
    analyses = all_analyses()
    if name not in analyses:
        raise InputError(f"This version of daskmux has no analysis named {name!r}.")
    return analyses[name]
