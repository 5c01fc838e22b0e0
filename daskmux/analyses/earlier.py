"""An earlier result as the input of a later step."""

import os
from typing import Any

import xarray as xr

from daskmux.runtime.location import Location, naming_store
from daskmux.runtime.results import open_finished

ResultOrStore = xr.Dataset | str | os.PathLike[str]


def opened(given: Any) -> Any:
    """The result in a store that is given by its path or URL. Anything else stays as it is."""
    if not isinstance(given, str | os.PathLike):
        return given
    with naming_store(location := Location(given)):
        return open_finished(location)


def kind_of(given: Any) -> str:
    """What to call something that a step cannot take."""
    return str(getattr(given, "attrs", {}).get("analysis", type(given).__name__))
