"""Figures of similarities, explanations and descriptions, and the figures of any tree of layers."""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import xarray as xr
from scipy.cluster.hierarchy import leaves_list
from scipy.spatial.distance import squareform

from daskmux.analyses.layers.measures import as_distances
from daskmux.analyses.layers.similarity import square_matrix
from daskmux.analyses.results import parameters_of
from daskmux.errors import one_of, whole_number
from daskmux.kernels import trees
from daskmux.plot import reductions, timelines
from daskmux.plot.chart import MOST_LABELS, Axis, Bars, Cells, Chart, Dots, Guide, Mark, Scale
from daskmux.plot.drawing import Drawing, on_axes, require

N_WRITTEN = 5


@on_axes
def similarity(result: xr.Dataset, *, most_labels: int = MOST_LABELS) -> Chart:
    """Draw a measure between all pairs of layers, with like layers side by side.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `similarity`, or its store.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.similarity(dm.similarity(dm.planted_multiplex())).get_ylabel()
    'layer'
    """
    require(result, "similarity", "similarity")
    measure, values = parameters_of(result)["measure"], np.array(square_matrix(result))
    distances = as_distances(measure, np.nan_to_num(values))
    order = leaves_list(trees.build_tree(squareform(distances, checks=False), "average"))
    np.fill_diagonal(values, np.nan)
    scale = Scale(measure.replace("_", " "), "diverging" if (values < 0).any() else "viridis")
    nearest: Literal["lowest", "highest"] = (
        "lowest" if measure == "degree_divergence" else "highest"
    )
    layers = Axis("layer", names=result["layer"].values[order])
    cells = Cells(values[np.ix_(order, order)], scale, nearest=nearest)
    return Chart([cells], layers, layers, most_labels=most_labels)


@on_axes
def contributions(result: xr.Dataset, *, of: str = "node", top: int = 20) -> Chart:
    """Draw the nodes or the edges that carry most of the distance between two layers.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `explain`, or its store.
    of : {"node", "edge"}, default "node"
        Whose parts to draw.
    top : int, default 20
        How many.

    Examples
    --------
    >>> import daskmux as dm
    >>> explained = dm.explain(dm.planted_multiplex(50), "A1", "B1")
    >>> dm.plot.contributions(explained, of="edge").get_ylabel()
    'edge'
    """
    require(result, "contribution", "explain")
    name = "contribution" if one_of("of", of, ("node", "edge")) == "node" else "edge_contribution"
    parts, distance = result[name].values, float(result["distance"])
    order = np.argsort(-parts, kind="stable")[: whole_number("top", top, 1)]
    return Chart(
        [Bars(100 * parts[order] / (distance**2 or 1), np.arange(len(order)))],
        Axis("share of the squared distance (%)"),
        Axis(of, names=result[of].values[order]),
        f"Distance {distance:.4f}",
        message="" if distance else "The two sides are equal up to scale.",
    )


@on_axes
def participation(result: xr.Dataset) -> Chart:
    """Draw each node's total degree against how evenly its edges spread over the layers.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `describe`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.participation(dm.describe(dm.planted_multiplex(50))).get_xlabel()
    'participation'
    """
    require(result, "participation", "describe")
    nodes = np.flatnonzero(result["participation"].notnull().values)
    nodes = nodes[np.argsort(result["versatility"].values[nodes], kind="stable")]
    x, y, names, activity, versatility = (
        result[name].values[nodes]
        for name in ("participation", "overlap", "node", "activity", "versatility")
    )
    dots = Dots(
        x,
        y,
        names=names,
        written=np.arange(len(nodes))[-N_WRITTEN:],
        details={"activity": activity, "versatility": versatility},
    )
    return Chart(
        [dots],
        Axis("participation", limits=(-0.03, 1.03)),
        Axis("sum of the degrees", log=bool(len(nodes))),
        message="" if len(nodes) else "Participation needs two layers and an edge.",
    )


def _layer_sizes(result: xr.Dataset) -> Chart:
    order = np.argsort(-result["n_edges"].values, kind="stable")
    bars = Bars(result["n_edges"].values[order], np.arange(len(order)))
    return Chart(
        [bars], Axis("edges", whole=True), Axis("layer", names=result["layer"].values[order])
    )


def _neighbours(result: xr.Dataset) -> Chart:
    shared, starts = 1 - result["neighbour_distance"].values, result["change_point"].values == 1
    names, place = result["layer"].values, np.arange(len(shared))
    marks: list[Mark] = [
        Dots(place[chosen], shared[chosen], label, names=names[chosen])
        for label, chosen in (("within a segment", ~starts), ("begins a segment", starts))
    ]
    if threshold := parameters_of(result).get("threshold"):
        marks.append(Guide(y=threshold, label="threshold"))
    rise = Axis("shared with the layer before", limits=(-0.03, 1.03))
    return Chart(marks, Axis("layer", names=names), rise, most_labels=12, size=(7, 4))


def of_tree(result: xr.Dataset) -> Iterator[Drawing]:
    if "distance" in result:
        yield from reductions.of_reduction(result)
        return
    caption = (
        "What each layer shares with the one before it. Whole segments are compared, so one low "
        "value need not begin a new one."
    )
    yield from timelines.of_timeline(result)
    yield Drawing("neighbours", _neighbours(result), caption)


def of_similarity(result: xr.Dataset) -> Iterator[Drawing]:
    meaning = result["similarity"].attrs.get("long_name", "the measure")
    caption = f"For every two layers, {meaning}. Like layers stand side by side."
    yield Drawing("similarity", similarity.chart(result), caption)


def of_explanation(result: xr.Dataset) -> Iterator[Drawing]:
    for kind in ("node", "edge"):
        caption = f"The {kind}s that set the two sides apart most. All {kind}s add up to 100%."
        yield Drawing(f"{kind}s", contributions.chart(result, of=kind), caption)


def of_description(result: xr.Dataset) -> Iterator[Drawing]:
    yield Drawing("layers", _layer_sizes(result), "The number of edges in each layer.")
    if result["participation"].notnull().any():
        caption = (
            "Each dot is a node. Hubs lie high. At the left all of a node's edges lie in one "
            "layer, and at the right they spread evenly. The most versatile nodes are named."
        )
        yield Drawing("participation", participation.chart(result), caption)
