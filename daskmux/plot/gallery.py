"""Which figures suit a result, and how to read each."""

import pkgutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure, FigureBase

from daskmux.analyses.results import ResultOrStore, analysis_of, as_result, parameters_of
from daskmux.errors import InputError
from daskmux.plot import attacks, geometry, partitions, sweeps
from daskmux.plot import correlations as correlation
from daskmux.plot import reductions as reduction
from daskmux.plot.canvas import off_screen
from daskmux.plot.grid import panels
from daskmux.plot.printing.figures import print_figure

CAPTIONS = {
    "reduction": "Distances between layers, in the order of their tree. Frames and blue branches "
    "are the groups of the cut, which is dashed. Below, the quality q after each merge.",
    "silhouette": "How well the groups of each cut stand apart: 1 is best, and 0 is not at all.",
    "entropy": "The von Neumann entropy of each layer.",
    "comparison": "The layers that each group of the first result shares with each of the second.",
    "optimum": "The best q that any partition reaches with each number of groups, and the q of "
    "the tree's cut with as many.",
    "landscape": "All partitions by their number of groups and their q.",
    "stability": "How often two layers fell into one group when the network was resampled; frames "
    "are the observed groups. Dots give the share of resampled trees that hold a branch. "
    "Below, the silhouette of each cut against its range in shuffled networks, and the number of "
    "groups that each resample gave.",
    "collapse": "What is left of the largest component as nodes are attacked, from right to left.",
    "second": "The second component, which peaks where the network falls apart.",
    "threshold": "The least fraction of nodes that still holds a giant component. Higher is more "
    "fragile.",
    "reshuffle": "The original's threshold among those of its reshuffles. To the right of them, "
    "it is more fragile.",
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


def captions(result: xr.Dataset) -> dict[str, str]:
    return {one[0]: one[2] if len(one) == 3 else CAPTIONS[one[0]] for one in _drawings(result)}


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


def _each(result: xr.Dataset, *draws: Callable[..., Any]) -> list[Drawing]:
    return [Drawing(draw.__name__, partial(draw, result)) for draw in draws]


def of_entropy(result: xr.Dataset) -> list[Drawing]:
    return _each(result, reduction.entropy)


def of_reduction(result: xr.Dataset) -> list[Drawing]:
    silhouette = [partitions.silhouette] if result["layer"].size > 3 else []
    return _each(result, reduction.reduction, *silhouette, reduction.entropy)


def of_comparison(result: xr.Dataset) -> list[Drawing]:
    return _each(result, reduction.comparison)


def of_stability(result: xr.Dataset) -> list[Drawing]:
    return _each(result, partitions.stability, reduction.reduction, reduction.entropy)


def of_search(result: xr.Dataset) -> list[Drawing]:
    landscape = [partitions.landscape] if parameters_of(result)["landscape"] else []
    return _each(result, *landscape, partitions.optimum, reduction.reduction, reduction.entropy)


def _grid(
    name: str, draw: Callable[..., Axes], result: xr.Dataset, by: list[str], **options: Any
) -> Drawing:
    if by:
        return Drawing(name, partial(panels, draw, result, by, **options))
    return Drawing(name, partial(draw, result, **options))


def of_attacks(result: xr.Dataset) -> Iterator[Drawing]:
    # Lines and axes take the parameters with the most values, which leaves the fewest panels.
    swept = sweeps.swept_dims(result)
    compared = [dim for dim in swept if dim == "network"]
    others = [dim for dim in swept if dim != "network"]
    longest = compared + sorted(others, key=lambda dim: -result.sizes[dim])
    yield _grid("collapse", attacks.collapse, result, longest[1:])
    if result["pc_peak_mean"].notnull().any():
        yield _grid("second", attacks.collapse, result, longest[1:], curve="second")
    if compared:
        yield _grid("reshuffle", attacks.reshuffle, result, others)
    if others or not compared:
        numbers_first = sorted(longest, key=lambda dim: not sweeps.is_number(result, dim))
        by = (longest if compared else numbers_first)[2:]
        means = result["pc_mean"].values
        limits = np.nanmin(means, initial=1), np.nanmax(means, initial=0)
        yield _grid("threshold", attacks.threshold, result, by, limits=limits)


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
