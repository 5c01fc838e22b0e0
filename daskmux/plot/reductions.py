"""Figures of a reduction: distances, tree, quality and cut, and of entropies and comparisons."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from daskmux.analyses.reduction.wording import is_estimate
from daskmux.errors import one_of
from daskmux.plot import timelines
from daskmux.plot.chart import MOST_LABELS, Axis, Chart, Dots, Scale, TreeFigure
from daskmux.plot.colours import BLUE
from daskmux.plot.cuts import cut_curves, silhouette
from daskmux.plot.drawing import Drawing, on_axes, on_figure, require
from daskmux.plot.trees import Tree


@on_figure
def reduction(result: xr.Dataset, *, most_labels: int = MOST_LABELS) -> TreeFigure:
    """Draw the distances between layers, with their tree, its cut, and what each cut is worth.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree of layers, such as that of `reduce`, or its store.
    most_labels : int, default 60
        With more layers, only some are named. The figure grows to fit the names.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.reduction(dm.reduce(dm.planted_multiplex())).savefig("reduction.pdf")
    """
    tree = Tree.of(result, most_labels)
    return tree.figure(tree.branches(), _distance_matrix(result, tree), cut_curves(result))


@on_axes
def distances(result: xr.Dataset, *, order: str = "tree", most_labels: int = MOST_LABELS) -> Chart:
    """Draw the distances between layers in the tree's order, with a frame around each group.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree of layers, such as that of `reduce`, or its store.
    order : {"tree", "own"}, default "tree"
        The layers' own order has no frames, and a time axis if the layers are windows.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.distances(dm.reduce(dm.planted_multiplex())).get_title()
    'Cut where q is largest: ... groups'
    """
    if one_of("order", order, ("tree", "own")) == "own":
        return timelines.matrix_in_order(result, distance_scale(result), most_labels)
    tree = Tree.of(result, most_labels)
    return _distance_matrix(result, tree, tree.title)


@on_axes
def dendrogram(result: xr.Dataset, *, most_labels: int = MOST_LABELS) -> Chart:
    """Draw the tree of layers. The merges that the cut makes are blue.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        Any result with a tree of layers, such as that of `reduce`, or its store.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.dendrogram(dm.reduce(dm.planted_multiplex())).get_xlabel()
    'merge height'
    """
    tree = Tree.of(result, most_labels)
    source = "\nFrom estimated distances" if is_estimate(result) else ""
    return tree.branches(title=tree.title + source)


@on_axes
def entropy(result: xr.Dataset, *, order: str = "value", most_labels: int = MOST_LABELS) -> Chart:
    """Draw each layer's entropy. An estimate has 95% error bars.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `entropy` or `reduce`, or its store.
    order : {"value", "own"}, default "value"
        The largest first, or the layers' own order, with a time axis if they are windows.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.entropy(dm.entropy(dm.planted_multiplex())).get_xlabel()
    'von Neumann entropy (bits)'
    """
    require(result, "entropy", "entropy or reduce")
    values = np.atleast_1d(result["entropy"].values)
    bits, margin, title = Axis("von Neumann entropy (bits)"), None, ""
    if is_estimate(result):
        margin = 2 * np.atleast_1d(result["entropy_error"].values)
        title = "Estimated, with 95% intervals"
    if one_of("order", order, ("value", "own")) == "own":
        return timelines.curve_in_order(result, values, margin, bits, title)
    ranked = np.argsort(-values, kind="stable")
    low, high = (None if margin is None else (values + k * margin)[ranked] for k in (-1, 1))
    dots = Dots(values[ranked], np.arange(len(values)), low=low, high=high)
    rows = Axis("layer", names=np.atleast_1d(result["layer"].values)[ranked])
    return Chart([dots], bits, rows, title, most_labels=most_labels)


@on_axes
def comparison(result: xr.Dataset) -> Chart:
    """Draw how many layers each group of one result shares with each group of another.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `compare`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> reduced = dm.reduce(dm.planted_multiplex())
    >>> dm.plot.comparison(dm.compare(reduced, dm.cut(reduced, n_groups=2))).get_xlabel()
    'group in the first result'
    """
    require(result, "adjusted_rand", "compare")
    groups = [result["first_group"].values, result["second_group"].values]
    pairs, pair_of, shared = np.unique(groups, axis=1, return_inverse=True, return_counts=True)
    labels = result["layer"].values.astype(str)
    members = ["; ".join(labels[pair_of.ravel() == pair]) for pair in range(len(shared))]
    few = pairs.max() < 16
    dots = Dots(
        pairs[0],
        pairs[1],
        names=[f"{count:,}" for count in shared] if few else None,
        written=range(len(shared)) if few else (),
        details={"shared layers": shared, "layers": members},
        size=np.sqrt(shared * min(30 if few else 12, 400 / shared.max())),
        colour=BLUE,
    )
    first, second = (
        Axis(f"group in the {which} result", limits=(-0.6, 1.04 * group.max() + 0.8), whole=True)
        for which, group in zip(("first", "second"), groups, strict=True)
    )
    estimated = ", estimated" if result.attrs["estimate"] else ""
    title = f"Adjusted Rand index {float(result['adjusted_rand']):.3f}{estimated}"
    return Chart([dots], first, second, f"{title}\nAreas count shared layers", size=(4.6, 4.2))


def distance_scale(result: xr.Dataset) -> Scale:
    require(result, "distance", "reduce, or of redundancy without ordered=True")
    if measure := result.attrs.get("distances"):
        named = {"given": "distance, as given", "redundancy": "1 − what two layers share"}
        return Scale(named.get(measure, f"distance by {measure}"))
    return Scale("Jensen–Shannon distance" + (", estimated" if is_estimate(result) else ""))


def _distance_matrix(result: xr.Dataset, tree: Tree, title: str = "") -> Chart:
    scale = distance_scale(result)
    return tree.matrix(result["distance"].values, scale, "lowest", title)


def tree_key(result: xr.Dataset) -> str:
    """For a caption: what the dots on this result's tree mean."""
    keys = {
        "branch_support": "A dot on a branch is darker the more resampled trees hold it.",
        "redundant_group": "Like marks at the tree's tips are layers that repeat each other.",
    }
    return " ".join(sentence for name, sentence in keys.items() if name in result)


def of_entropy(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "The von Neumann entropy of each layer. It is higher when edges are spread evenly over "
        "many nodes."
    )
    order = "own" if timelines.is_in_order(result) else "value"
    yield Drawing("entropy", entropy.chart(result, order=order), caption)


def of_reduction(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "The distance between every two layers: dark is alike. The tree at the left merges the "
        "most alike first. Its blue branches and the frames are the groups of the cut. "
    ) + tree_key(result)
    if "q" in result:
        caption += " Below, what each cut is worth; the dashed line marks this one."
    yield Drawing("reduction", reduction.chart(result), " ".join(caption.split()))
    if timelines.is_in_order(result):
        yield from timelines.of_timeline(result)
        caption = "The same distances in the layers' own order. A dark block is a steady period."
        yield Drawing("distances", distances.chart(result, order="own"), caption)
    if "silhouette" in result and result["layer"].size > 3:
        caption = "How well the groups of each cut stand apart: 1 is best, and 0 is not at all."
        yield Drawing("silhouette", silhouette.chart(result), caption)
    if "entropy" in result:
        yield from of_entropy(result)


def of_comparison(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "The layers that each group of the first result shares with each group of the second. "
        "Equal partitions have one dot in each row and each column."
    )
    yield Drawing("comparison", comparison.chart(result), caption)
