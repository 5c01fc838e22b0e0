"""Which figures suit a result, and how to read each."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from daskmux.analyses.results import ResultOrStore, analysis_of, as_result
from daskmux.errors import InputError
from daskmux.plot import correlations as correlation
from daskmux.plot import geometry
from daskmux.plot.attacks import of_attacks as of_attacks
from daskmux.plot.canvas import off_screen
from daskmux.plot.grid import panels
from daskmux.plot.partitions import of_search as of_search
from daskmux.plot.partitions import of_stability as of_stability
from daskmux.plot.printing.figures import print_figure
from daskmux.plot.reductions import of_comparison as of_comparison
from daskmux.plot.reductions import of_entropy as of_entropy
from daskmux.plot.reductions import of_reduction as of_reduction

CAPTIONS = {
    "disc": "Nodes at their hidden angle and radius; hubs are larger and nearer the middle. In a "
    "directed layer, places are out-coordinates, and colour is the in-angle, as on the rim, or "
    "grey if there is none. Layers that could not be embedded are left out.",
    "angles": "Each node's out-angle against its in-angle. Diagonal bands mean that the two are "
    "related; both axes wrap around.",
    "radii": "Each node's out-radius against its in-radius. Hubs have small radii.",
    "correlation": "How much a node's out-coordinates tell about its in-coordinates. The values "
    "fall with the number of nodes, so compare layers of like size only.",
    "cross_angles": "How much the out-angles of one layer tell about those of another.",
    "cross_radii": "How much the out-radii of one layer tell about those of another.",
}


class Drawing(NamedTuple):
    name: str
    draw: Callable[[], Axes | FigureBase]


def figures(result: ResultOrStore) -> dict[str, Figure]:
    """Every figure that suits a result, by name, ready for `savefig`.

    They are unknown to pyplot, so they need no display and no closing.
    """
    with off_screen():
        drawn = {
            one[0]: (print_figure(one[1]) if len(one) == 3 else one[1]()).get_figure(root=True)
            for one in _drawings(as_result(result))
        }
    return {name: figure for name, figure in drawn.items() if figure is not None}


def drawings(result: xr.Dataset) -> list[Any]:
    return [one for one in _drawings(result) if len(one) == 3]


def _drawings(result: Any) -> Iterable[Any]:
    if isinstance(result, xr.Dataset) and "analysis" in result.attrs:
        lister = analysis_of(result).figures
        return pkgutil.resolve_name(f"daskmux.plot.{lister}")(result) if lister else []
    if isinstance(result, xr.Dataset) and "r_out" in result:  # A model's own coordinates.
        return of_coordinates(result)
    raise InputError(
        "Figures need a result of an analysis, as dm.open gives, or its store; "
        f"got a {type(result).__name__} that is none."
    )


def _grid(
    name: str, draw: Callable[..., Axes], result: xr.Dataset, by: list[str], **options: Any
) -> Drawing:
    if by:
        return Drawing(name, partial(panels, draw, result, by, **options))
    return Drawing(name, partial(draw, result, **options))


def of_coordinates(result: xr.Dataset) -> Iterator[Drawing]:
    result = result if "layer" in result.dims else result.expand_dims("layer")
    every = np.ones(result.sizes["layer"], bool)
    embedded = result["obstacle"].values == 0 if "obstacle" in result else every
    directed = result["directed"].values == 1 if "directed" in result else every
    for draw, suits in (
        (geometry.disc, embedded if embedded.any() else every),
        (geometry.angles, embedded & directed),
        (geometry.radii, embedded & directed),
    ):
        if suits.any():
            by = ["layer"] if suits.sum() > 1 else []
            yield _grid(draw.__name__, draw, result.isel(layer=np.flatnonzero(suits)), by)


def of_correlations(result: xr.Dataset) -> Iterator[Drawing]:
    if result["directed"].any():
        yield Drawing("correlation", partial(correlation.correlation, result))
    for kind, noun in correlation.KINDS.items():
        if f"cross_nmi_{kind}" in result and result[f"cross_nmi_{kind}"].notnull().any():
            draw = partial(correlation.cross_correlation, result, kind=kind)
            yield Drawing(f"cross_{noun}", draw)
