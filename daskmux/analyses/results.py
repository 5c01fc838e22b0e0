"""A result or its store, as the input of a later step."""

import os
from typing import Any

import xarray as xr

from daskmux.analyses.custom.alignment import is_member, member_of
from daskmux.analyses.record import Analysis
from daskmux.analyses.registry import analysis_named
from daskmux.analyses.summary import Summary
from daskmux.errors import InputError
from daskmux.runtime.plan import Spec
from daskmux.runtime.results import parameters_of as parameters_of
from daskmux.store.holding import require_holding
from daskmux.store.location import Location, naming_store
from daskmux.store.reading import open_store

ResultOrStore = xr.Dataset | str | os.PathLike[str]


def as_result(given: Any) -> Any:
    """The result in a store that is given by its path or URL.

    One network of a batch becomes its own result. Anything else stays as it is.
    """
    if not isinstance(given, str | os.PathLike):
        return member_of(given) if is_member(given) else given
    with naming_store(location := Location(given)):
        return open_store(location)


def stored_spec(given: Any) -> Spec | None:
    """The job in a store, with its input. None for anything but a store's path or URL."""
    if not isinstance(given, str | os.PathLike):
        return None
    with naming_store(location := Location(given)):
        return require_holding(location).spec()


def analysis_of(result: Any) -> Analysis:
    """The record of the analysis that made a result."""
    if "analysis" not in getattr(result, "attrs", {}):
        raise InputError("This is not a result of daskmux: it has no `analysis` attribute.")
    return analysis_named(result.attrs["analysis"])


def kind_of(given: Any) -> str:
    """What to call something that a step cannot take."""
    return str(getattr(given, "attrs", {}).get("analysis", type(given).__name__))


def summarize(result: ResultOrStore) -> Summary:
    """Say in plain words what a result shows, as the command line does.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of any analysis, or its store.

    Returns
    -------
    Summary
        Print it to read it. It has the `headline`, `findings`, `tables`, `method` and
        `citations`, and the same facts as data in `values`.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.summarize(dm.entropy(dm.planted_multiplex())).headline
    'Entropy of ... layers: ... bits'
    """
    dataset = as_result(result)
    return analysis_of(dataset).summarize(dataset)
