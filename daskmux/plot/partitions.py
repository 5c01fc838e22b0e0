"""Figures that question a cut: against every other partition, against resamples, against chance."""

import numpy as np
import xarray as xr
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import FigureBase

from daskmux.analyses.reduction.wording import counted, is_estimate
from daskmux.plot import canvas
from daskmux.plot.canvas import BLUE, GREY, PALE, RED, Style, axes_for, require
from daskmux.plot.labels import MOST_LABELS
from daskmux.plot.reductions import MOST_MARKED, groups_axis
from daskmux.plot.tree import Tree, cut_step, key_above

MOST_DOTS = 40


def optimum(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """The best q of any partition with each number of groups, beside the tree's."""
    require(result, "best_q", "exhaustive")
    ax = axes_for(ax, (5.6, 4.2))
    _best_and_greedy(result, ax)
    ratio = float(result["greedy_ratio"])
    canvas.title(ax, f"The greedy cut reaches {ratio:.1%} of the best $q$")
    return ax


def landscape(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """How many partitions have each q and number of groups, with the greedy cut among them."""
    require(result, "histogram", "exhaustive with landscape=True (--landscape)")
    ax = axes_for(ax, (6.2, 4.4))
    counts, edges = result["histogram"].values, result["q_edges"].values
    # A bin with one partition must still show on white.
    greys = ListedColormap(colormaps["Greys"](np.linspace(0.3, 0.8, 256)))
    mesh = ax.pcolormesh(
        np.arange(len(counts) + 1) + 0.5,
        edges,
        np.ma.masked_equal(counts.T, 0),
        cmap=greys,
        norm=LogNorm(1, max(10, counts.max())),
        edgecolors="face",
        linewidth=1 if counts.sum() < 1000 else 0,
        rasterized=True,
    )
    ax.figure.colorbar(mesh, ax=ax, label="partitions in the bin")
    ax.use_sticky_edges = False
    _best_and_greedy(result, ax)
    ax.set_xlim(len(counts) + 0.6, 0.4)
    rank, total = int(result["greedy_rank"]), int(result["n_partitions"])
    canvas.title(ax, f"The greedy cut ranks {rank:,} of {total:,} partitions")
    return ax


def stability(
    result: xr.Dataset, *, most_labels: int = MOST_LABELS, fig: FigureBase | None = None
) -> FigureBase:
    """How often layers stay together in resamples, and whether the tree beats chance."""
    require(result, "together", "stability")
    tree = Tree.of(result, most_labels)
    fig, beside, matrix, key, below = tree.lay_out(fig)
    # A dot on every branch of a large tree would hide the tree.
    dotted = slice(None) if len(tree.order) <= MOST_LABELS else slice(-MOST_DOTS, None)
    forks, support = tree.draw(beside)[dotted], result["branch_support"].values[dotted]
    scale: Style = {"cmap": "Blues", "vmin": 0, "vmax": 1}
    size = 26 if len(forks) <= 24 else 14
    dots: Style = {"edgecolors": "black", "linewidths": size / 60, "zorder": 3, "clip_on": False}
    beside.scatter(forks[:, 0], forks[:, 1], s=size, c=support, **dots, **scale)
    canvas.title(beside, "dots: share with\nthat branch", fontsize="small")
    beside.title.set_in_layout(False)
    image = tree.draw_matrix(matrix, result["together"].values, **scale)
    key_above(image, key, f"share of {counted(result.sizes['run'], 'resample')} in one group")
    left, right = below.subplots(1, 2, width_ratios=[3, 2])
    silhouette(result, ax=left)
    _group_counts(result, axes_for(right), len(tree.order) - tree.step)
    return fig


def silhouette(result: xr.Dataset, *, ax: Axes | None = None) -> Axes:
    """The mean silhouette of each cut. From `stability`, also its range in shuffled networks."""
    require(result, "silhouette", "reduce, cut or stability")
    step, scores = cut_step(result), result["silhouette"].values
    ax, groups = axes_for(ax), np.arange(len(scores), 0, -1)
    marker = "o" if len(scores) <= MOST_MARKED else ""
    ax.plot(groups, scores, color=BLUE, marker=marker, markersize=4, label="observed")
    ax.axvline(groups[step], color=RED, linestyle="--", linewidth=1, label="cut")
    if "null_silhouette" in result:
        null = result["null_silhouette"].values
        low, high = np.fmin.reduce(null), np.fmax.reduce(null)
        ax.fill_between(groups, low, high, color=GREY, alpha=0.35, label="shuffled")
        canvas.title(ax, f"Against chance: p-value {float(result['silhouette_p']):.2g}")
    if len(scores) == 2:
        canvas.say_empty(ax, "Two layers have\nno silhouette")
    ax.axhline(0, color=PALE, linewidth=0.8, zorder=0)
    groups_axis(ax, len(scores))
    ax.set_ylabel("mean silhouette" + ", estimated" * is_estimate(result))
    canvas.legend_below(ax, 3)
    return ax


def _best_and_greedy(result: xr.Dataset, ax: Axes) -> None:
    k, best, greedy = (result[name].values for name in ("k", "best_q", "greedy_q"))
    top, cut = int(result["n_groups"]) - 1, len(k) - cut_step(result) - 1
    ax.plot(k, best, "s-", color=BLUE, markersize=5, label="best partition")
    ax.plot(k, greedy, "o--", color=RED, markersize=3.5, label="greedy tree")
    ring: Style = {"fillstyle": "none", "markeredgewidth": 1.3}
    ax.plot(k[top], best[top], "s", color=BLUE, ms=13, label=f"optimum: {best[top]:.4f}", **ring)
    ax.plot(
        k[cut], greedy[cut], "o", color=RED, ms=10, label=f"greedy cut: {greedy[cut]:.4f}", **ring
    )
    groups_axis(ax, len(k))
    ax.set_ylabel("quality $q$")
    canvas.legend_below(ax)


def _group_counts(result: xr.Dataset, ax: Axes, observed: int) -> None:
    found = result["n_groups"].values
    sizes, runs = np.unique(found[found > 0], return_counts=True)
    ax.bar(sizes, runs, color=BLUE, edgecolor=BLUE, linewidth=0.5, alpha=0.55)
    ax.axvline(observed, color=RED, linestyle="--", linewidth=1)
    most, fewest = sizes.max(initial=observed), sizes.min(initial=observed)
    margin = max(1.4, 0.05 * (most - fewest))
    ax.set(xlim=(most + margin, max(0.4, fewest - margin)), xlabel="number of groups")
    ax.set_ylabel("resamples")
    ax.locator_params(integer=True, nbins=4)
    canvas.title(ax, "Cuts of the resamples")
