"""Figures of a reduction: distances, tree, quality and cut, and of entropies and comparisons."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.image import AxesImage

from daskmux.analyses.reduction.wording import counted, is_estimate
from daskmux.plot import canvas
from daskmux.plot.canvas import BLUE, PALE, RED, axes_for, require
from daskmux.plot.labels import MOST_LABELS, Names
from daskmux.plot.tree import Tree, cut_step, key_above, name_rows

MOST_MARKED = 40


def reduction(
    result: xr.Dataset, *, most_labels: int = MOST_LABELS, fig: FigureBase | None = None
) -> FigureBase:
    """The distances between layers, with their tree, the quality of each cut, and the cut chosen.

    With more layers than `most_labels`, only some are named. The figure grows to fit the names.
    """
    tree = Tree.of(result, most_labels)
    fig, beside, matrix, key, below = tree.lay_out(fig)
    tree.draw(beside)
    key_above(_distance_image(result, tree, matrix), key, _distance_name(result))
    quality(result, ax=below.add_subplot())
    return fig


def distances(
    result: xr.Dataset, *, most_labels: int = MOST_LABELS, ax: Axes | None = None
) -> Axes:
    """The distances between layers in the tree's order, with a frame around each merged group."""
    tree = Tree.of(result, most_labels)
    below = 1.2 + tree.names.width * tree.names.is_short
    ax = axes_for(ax, (tree.side + tree.names.width + 0.6, tree.side + below))
    image = _distance_image(result, tree, ax)
    key_above(image, ax.inset_axes((0, 1.03, 1, 0.035)), _distance_name(result))
    return ax


def dendrogram(
    result: xr.Dataset, *, most_labels: int = MOST_LABELS, ax: Axes | None = None
) -> Axes:
    """The tree of layers. The merges that the cut makes are blue."""
    tree = Tree.of(result, most_labels)
    ax = axes_for(ax, (3.5 + tree.names.width, max(2.0, tree.names.height) + 0.8))
    tree.draw(ax)
    name_rows(ax, tree.names)
    canvas.title(ax, "From estimated distances" * is_estimate(result))
    return ax


def quality(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """The quality q after each merge, with the cut. An estimate has 95% error bars."""
    step, q = cut_step(result), result["q"].values
    ax, groups = axes_for(ax), np.arange(len(q), 0, -1)
    few, estimate = len(q) <= MOST_MARKED, is_estimate(result)
    ax.plot(groups, q, color=BLUE, marker="o" if few else "", markersize=4)
    if estimate:
        margin = 2 * result["q_error"].values
        if few:
            ax.errorbar(groups, q, margin, fmt="none", color=BLUE, capsize=3, linewidth=1)
        else:
            ax.fill_between(groups, q - margin, q + margin, color=BLUE, alpha=0.25, linewidth=0)
    ax.axvline(groups[step], color=RED, linestyle="--", linewidth=1)
    ax.plot(groups[step], q[step], "o", color=RED, markersize=9, fillstyle="none")
    groups_axis(ax, len(q))
    ax.set_ylabel("quality $q$")
    found = f"Cut at {counted(int(groups[step]), 'group')}: $q$ = {q[step]:.4f}"
    canvas.title(ax, found + " (estimated, 95% intervals)" * estimate)
    return ax


def entropy(result: xr.Dataset, *, most_labels: int = MOST_LABELS, ax: Axes | None = None) -> Axes:
    """Each layer's entropy, the largest first. An estimate has 95% error bars."""
    require(result, "entropy", "entropy or reduce")
    values = np.atleast_1d(result["entropy"].values)
    order = np.argsort(-values, kind="stable")
    names = Names.of(np.atleast_1d(result["layer"].values)[order], most_labels)
    ax, rows = layer_rows(ax, names, len(order)), np.arange(len(order))
    estimate = is_estimate(result)
    margin = 2 * np.atleast_1d(result["entropy_error"].values)[order] if estimate else None
    size = 5 if names.stride == 1 else 2
    ax.errorbar(values[order], rows, xerr=margin, fmt="o", color=BLUE, ms=size, capsize=size / 2)
    ax.set_xlabel("von Neumann entropy (bits)")
    canvas.title(ax, "Estimated, with 95% intervals" * estimate)
    return ax


def comparison(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """How many layers each group of one result shares with each group of another."""
    require(result, "adjusted_rand", "compare")
    ax = axes_for(ax, (4.6, 4.2))
    pairs, shared = np.unique(
        [result["first_group"].values, result["second_group"].values], axis=1, return_counts=True
    )
    if pairs.max() < 16:
        ax.scatter(pairs[0], pairs[1], s=170, color=BLUE, zorder=2)
        for first, second, count in zip(*pairs, shared, strict=True):
            ax.text(first, second, str(count), color="white", size=7, ha="center", va="center")
        key = "Numbers count shared layers"
    else:
        ax.scatter(
            pairs[0], pairs[1], s=shared * min(12, 400 / shared.max()), color=BLUE, lw=0.5, zorder=2
        )
        key = "Areas count shared layers"
    ax.set(xlabel="group in the first result", ylabel="group in the second result")
    ax.grid(color=PALE, linewidth=0.5)
    ax.margins(0.08)
    ax.locator_params(integer=True, min_n_ticks=1)
    estimated = ", estimated" * int(result.attrs["estimate"])
    canvas.title(ax, f"Adjusted Rand index {float(result['adjusted_rand']):.3f}{estimated}", key)
    return ax


def groups_axis(ax: Axes, n_layers: int) -> None:
    """Merging runs from left to right, so the number of groups falls."""
    margin = max(0.25, 0.02 * n_layers)
    ax.set(xlim=(n_layers + margin, 1 - margin), xlabel="number of groups")
    canvas.whole_ticks(ax)


def layer_rows(ax: Axes | None, names: Names, count: int, extra_height: float = 0) -> Axes:
    """Axes with one row for each layer."""
    ax = axes_for(ax, (4.4 + names.width, max(1.0, 1.15 * names.height) + 0.9 + extra_height))
    names.put_on(ax.yaxis)
    margin = max(0.6, 0.01 * count)
    ax.set(ylim=(count - 1 + margin, -margin), ylabel=names.noun, axisbelow=True)
    ax.grid(axis="y", color=PALE, linewidth=0.5)
    return ax


def _distance_name(result: xr.Dataset) -> str:
    if "distances" in result.attrs:
        return "distance, as given"
    return "Jensen–Shannon distance" + ", estimated" * is_estimate(result)


def _distance_image(result: xr.Dataset, tree: Tree, ax: Axes) -> AxesImage:
    values = result["distance"].values
    return tree.draw_matrix(ax, values, cmap="viridis", vmin=0, vmax=values.max() or 1)
