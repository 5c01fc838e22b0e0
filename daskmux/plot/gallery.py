"""The figures that suit a result, as the record of its analysis lists them."""

import pkgutil
from typing import Any

import xarray as xr
from matplotlib.figure import Figure

from daskmux.analyses.results import ResultOrStore, analysis_of, as_result
from daskmux.errors import InputError
from daskmux.plot.canvas import off_screen
from daskmux.plot.drawing import Drawing
from daskmux.plot.geometry import of_coordinates
from daskmux.plot.printing.figures import print_figure


def figures(result: ResultOrStore) -> dict[str, Figure]:
    """Draw every figure that suits a result.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of any analysis, or its store.

    Returns
    -------
    dict of str to matplotlib.figure.Figure
        The figures of the result's report, by name, ready for ``savefig``. They are unknown to
        pyplot, so they need no display and no closing.

    Examples
    --------
    >>> import daskmux as dm
    >>> list(dm.plot.figures(dm.entropy(dm.planted_multiplex())))
    ['entropy']
    """
    with off_screen():
        drawn = {one.name: print_figure(one.content) for one in drawings(as_result(result))}
    return {name: figure for name, figure in drawn.items() if isinstance(figure, Figure)}


def drawings(result: Any) -> list[Drawing]:
    if isinstance(result, xr.Dataset) and "analysis" in result.attrs:
        lister = analysis_of(result).figures
        return list(pkgutil.resolve_name(f"daskmux.plot.{lister}")(result)) if lister else []
    if isinstance(result, xr.Dataset) and "r_out" in result:  # No analysis made these coordinates.
        return list(of_coordinates(result))
    raise InputError(
        "Figures need a result of an analysis, as dm.open gives, or its store; "
        f"got a {type(result).__name__} that is none."
    )
