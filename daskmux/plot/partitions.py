"""Figures that question a cut: against every other partition, against resamples, against chance."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from daskmux.network.labels import counted
from daskmux.plot.chart import (
    MOST_LABELS,
    Axis,
    Bars,
    Cells,
    Chart,
    Dots,
    Guide,
    Line,
    Mark,
    Scale,
    TreeFigure,
)
from daskmux.plot.colours import BLUE, GREY, RED
from daskmux.plot.cuts import QUALITY, groups_axis
from daskmux.plot.drawing import Drawing, on_axes, on_figure, require
from daskmux.plot.reductions import distance_scale, of_reduction, tree_key
from daskmux.plot.trees import Tree, cut_step, framed_matrix


@on_axes
def optimum(result: xr.Dataset) -> Chart:
    """Draw the best q of any partition with each number of groups, beside the tree's.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `exhaustive`, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.plot.optimum(dm.exhaustive(dm.planted_multiplex(groups=2, copies=2))).get_title()
    'The greedy cut reaches ...% of the best q'
    """
    require(result, "best_q", "exhaustive")
    title = f"The greedy cut reaches {float(result['greedy_ratio']):.1%} of the best q"
    return Chart(_best_and_greedy(result), groups_axis(result["layer"].size), QUALITY, title)


@on_axes
def landscape(result: xr.Dataset) -> Chart:
    """Draw how many partitions have each q and number of groups, with the greedy cut among them.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `exhaustive` with ``landscape=True``, or its store.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.planted_multiplex(groups=2, copies=2)
    >>> dm.plot.landscape(dm.exhaustive(net, landscape=True)).get_title()
    'The greedy cut ranks ... of 15 partitions'
    """
    require(result, "histogram", "exhaustive with landscape=True (--landscape)")
    counts, edges = result["histogram"].values.T, result["q_edges"].values
    scale = Scale("partitions in the bin", "greys", (1, max(10, int(counts.max()))), log=True)
    groups, middles = np.arange(counts.shape[1]) + 1, (edges[:-1] + edges[1:]) / 2
    bins = Cells(np.where(counts > 0, counts, np.nan), scale, x=groups, y=middles)
    rank, total = int(result["greedy_rank"]), int(result["n_partitions"])
    title = f"The greedy cut ranks {rank:,} of {total:,} partitions"
    marks = [bins, *_best_and_greedy(result)]
    return Chart(marks, groups_axis(len(groups)), QUALITY, title, size=(6.2, 4.4))


@on_figure
def stability(result: xr.Dataset, *, most_labels: int = MOST_LABELS) -> TreeFigure:
    """Draw how often layers stay together in resamples, and whether the tree beats chance.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `stability`, or its store.
    most_labels : int, default 60
        With more layers, only some are named. The figure grows to fit the names.

    Examples
    --------
    >>> import daskmux as dm
    >>> tested = dm.stability(dm.planted_multiplex(), runs=5, null_runs=0)
    >>> dm.plot.stability(tested).savefig("stability.pdf")
    """
    require(result, "together", "stability")
    tree = Tree.of(result, most_labels)
    shares = Scale(
        f"share of {counted(result.sizes['run'], 'resample')} in one group", "blues", (0, 1)
    )
    matrix = tree.matrix(result["together"].values, shares, "highest")
    below = [*_against_chance(result), _group_counts(result, len(tree.order) - tree.step)]
    return tree.figure(tree.branches(), matrix, below)


def of_search(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "The best of all partitions: frames are its groups, over the distances between layers. "
        "Dark is alike."
    )
    yield Drawing("best_partition", _best_partition(result), caption)
    if "histogram" in result:
        caption = "All partitions of the layers, by their number of groups and their quality q."
        yield Drawing("landscape", landscape.chart(result), caption)
    caption = (
        "The best q that any partition reaches with each number of groups, and the q of the "
        "greedy tree's cut with as many."
    )
    yield Drawing("optimum", optimum.chart(result), caption)
    for drawing in of_reduction(result):
        if drawing.name == "reduction":
            which = "The greedy cut, which may differ from the best partition. "
            yield drawing._replace(caption=which + drawing.caption)
        elif drawing.name != "silhouette":
            yield drawing


def of_stability(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "How often two layers fell into one group when the network was resampled; frames are the "
        f"observed groups. {tree_key(result)} Below, the number of groups in each resample."
    )
    if "null_nearest_share" in result:
        caption += (
            " To beat chance, layers must share more with their nearest ones than when the nodes "
            "of each layer, or the layers of the edges, are shuffled."
        )
    yield Drawing("stability", stability.chart(result), caption)
    yield from of_reduction(result)


def _best_partition(result: xr.Dataset) -> Chart:
    group = result["group"].values
    order = np.argsort(group, kind="stable")
    groups = counted(int(result["n_groups"]), "group")
    title = f"The best partition: {groups}, q = {float(result['q_max']):.4f}"
    values, names = result["distance"].values[np.ix_(order, order)], result["layer"].values[order]
    return framed_matrix(values, names, group[order], distance_scale(result), "lowest", title)


def _best_and_greedy(result: xr.Dataset) -> list[Mark]:
    k, best, greedy = (result[name].values for name in ("k", "best_q", "greedy_q"))
    top, cut = int(result["n_groups"]) - 1, len(k) - cut_step(result) - 1
    best_label, cut_label = f"best partition: {best[top]:.4f}", f"greedy cut: {greedy[cut]:.4f}"
    return [
        Line(k, best, "best of each size", colour=BLUE, marker="s"),
        Line(k, greedy, "greedy tree", colour=RED, dash="dashed"),
        Dots([k[top]], [best[top]], best_label, colour=BLUE, marker="s", size=13, hollow=True),
        Dots([k[cut]], [greedy[cut]], cut_label, colour=RED, size=10, hollow=True),
    ]


def _against_chance(result: xr.Dataset) -> list[Chart]:
    """What layers share with their nearest ones, beside the same in each null model."""
    if "null_nearest_share" not in result:
        return []
    shares = result["null_nearest_share"].transpose("null", "null_run").values
    rows = np.repeat(np.arange(len(shares)), shares.shape[1])
    p_values = zip(result["null"].values, result["chance_p"].values, strict=True)
    names = [f"{null}, p = {p_value:.2g}" for null, p_value in p_values]
    marks: list[Mark] = [
        Dots(shares.ravel(), rows, "shuffled", colour=GREY, hollow=True),
        Guide(x=float(result["nearest_share"]), label="observed", colour=BLUE, dash="solid"),
    ]
    title = "Beats chance" if result["beats_chance"] else "Does not beat chance"
    return [
        Chart(marks, Axis("shared with the nearest layer"), Axis("shuffled", names=names), title)
    ]


def _group_counts(result: xr.Dataset, observed: int) -> Chart:
    found = result["n_groups"].values
    sizes, runs = np.unique(found[found > 0], return_counts=True)
    most, fewest = sizes.max(initial=observed), sizes.min(initial=observed)
    margin = max(1.4, 0.05 * (most - fewest))
    limits = max(0.4, fewest - margin), most + margin
    across = Axis("number of groups", limits=limits, reverse=True, whole=True)
    marks: list[Mark] = [Bars(sizes, runs, colour=BLUE), Guide(x=observed)]
    return Chart(marks, across, Axis("resamples", whole=True), "Cuts of the resamples")
