"""The tree of layers, and matrices over layers in the order of its leaves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list

from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.results import parameters_of
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats, Indices
from daskmux.network.labels import counted
from daskmux.plot.chart import (
    MOST_LABELS,
    Axis,
    Boxes,
    Cells,
    Chart,
    Dots,
    Guide,
    Mark,
    Scale,
    Segments,
    TreeFigure,
)
from daskmux.plot.colours import BLUE, GREY, RED
from daskmux.plot.drawing import require

MOST_DOTS = 40
STEP_SCORES = {"q": "q", "silhouette": "silhouette", "information_kept": "information kept"}


@dataclass(frozen=True)
class Tree:
    """A result's tree with its cut. For an exhaustive search, that is the greedy cut."""

    linkage: Floats
    order: Indices
    """The layer in each row."""
    names: NDArray[Any]
    """Of each row."""
    group: Indices
    """Of each row."""
    title: str
    scores: Mapping[str, Floats]
    most_labels: int
    support: Floats | None
    """For each merge, the share of resampled trees that hold its branch."""
    redundant_group: Indices | None
    """Of each row, where that is a second answer beside the cut."""

    @classmethod
    def of(cls, result: xr.Dataset, most_labels: int = MOST_LABELS) -> Tree:
        title = cut_title(result)
        linkage = np.array(result["linkage"].values)
        order = _leaf_order(linkage)
        scores = {
            words: result[name].values for name, words in STEP_SCORES.items() if name in result
        }
        names, group = result["layer"].values[order], cut_groups(result)[order]
        support = result["branch_support"].values if "branch_support" in result else None
        redundant = result["redundant_group"].values[order] if "redundant_group" in result else None
        return cls(linkage, order, names, group, title, scores, most_labels, support, redundant)

    @property
    def step(self) -> int:
        return len(self.order) - len(np.unique(self.group))

    def forks(self) -> tuple[Floats, Floats]:
        """The heights and the rows of the four corners of each merge."""
        count = len(self.order)
        x, y = np.concatenate([np.zeros(count), self.linkage[:, 2]]), np.zeros(2 * count - 1)
        y[self.order] = np.arange(count)
        children = self.linkage[:, :2].astype(int)
        for fork, (left, right) in enumerate(children.tolist(), count):
            y[fork] = (y[left] + y[right]) / 2
        heights = np.column_stack([x[children[:, 0]], x[count:], x[count:], x[children[:, 1]]])
        return heights, y[children[:, [0, 0, 1, 1]]]

    def cut_heights(self) -> Floats:
        """The height of the line that makes each cut.

        It is NaN where a later merge lies lower than an earlier one, so that no line does.
        """
        heights = self.linkage[:, 2]
        made = np.maximum.accumulate([0, *heights])
        left = np.minimum.accumulate([self._top, *heights[::-1]])[::-1]
        return np.where(made <= left, (made + left) / 2, np.nan)

    def branches(self, title: str = "") -> Chart:
        """The dendrogram, its root at the left."""
        (x, y), step = self.forks(), self.step
        width = 1.3 if len(self.order) <= MOST_LABELS else 0.5
        marks: list[Mark] = [
            Segments(x[:step], y[:step], colour=BLUE, width=width),
            Segments(x[step:], y[step:], colour=GREY, width=width),
        ]
        if np.isfinite(height := self.cut_heights()[step]):
            marks.append(Guide(x=height))
        heights = Axis("merge height", limits=(-0.05 * self._top, self._top), reverse=True)
        rows = Axis("layer", names=self.names, opposite=True)
        return Chart(
            [*marks, *self._support_dots(), *self._redundant_dots()],
            heights,
            rows,
            title,
            most_labels=self.most_labels,
        )

    def matrix(self, values: NDArray[Any], scale: Scale, nearest: Any, title: str = "") -> Chart:
        """A matrix over layers, with a frame around each group of the cut."""
        ordered = values[np.ix_(self.order, self.order)]
        return framed_matrix(
            ordered, self.names, self.group, scale, nearest, title, self.most_labels
        )

    def figure(self, branches: Chart, matrix: Chart, below: Sequence[Chart]) -> TreeFigure:
        return TreeFigure(
            branches,
            matrix,
            below,
            self.title,
            merges=self.linkage[:, :2].astype(int),
            order=self.order,
            step=self.step,
            cut_heights=self.cut_heights(),
            scores=self.scores,
        )

    def _support_dots(self) -> list[Dots]:
        if self.support is None:
            return []
        # A dot on every branch of a large tree would hide the tree.
        dotted = slice(None) if len(self.order) <= MOST_LABELS else slice(-MOST_DOTS, None)
        (heights, rows), support = self.forks(), self.support[dotted]
        dots = Dots(
            heights[dotted, 1],
            rows[dotted].mean(axis=1),
            details={"share of resamples with this branch": support},
            values=support,
            scale=Scale("", "blues", (0, 1)),
            size=5.5 if len(support) <= 24 else 4,
        )
        return [dots]

    def _redundant_dots(self) -> list[Dots]:
        """A mark of its own for each group of layers that repeat each other."""
        if (group := self.redundant_group) is None:
            return []
        members = [np.flatnonzero(group == one) for one in np.flatnonzero(np.bincount(group) > 1)]
        return [
            Dots(
                np.zeros(len(rows)),
                rows,
                names=self.names[rows],
                details={"redundant group": group[rows]},
                size=6 if len(group) <= MOST_LABELS else 3.5,
            )
            for rows in members
        ]

    @property
    def _top(self) -> float:
        return float(1.08 * self.linkage[:, 2].max()) or 1.0


def framed_matrix(
    values: NDArray[Any],
    names: NDArray[Any],
    group: Indices,
    scale: Scale,
    nearest: Any,
    title: str,
    most_labels: int = MOST_LABELS,
) -> Chart:
    """A matrix whose rows are sorted by group, with a frame around each group of several layers.

    The diagonal is left out: it says nothing, and would anchor the colours.
    """
    values = np.where(np.eye(len(values), dtype=bool), np.nan, values)
    starts = np.flatnonzero(np.diff(group, prepend=-1, append=-1))
    spans = np.column_stack([starts[:-1], starts[1:]])[np.diff(starts) > 1] - 0.5
    cells, frames = (
        Cells(values, scale, nearest=nearest),
        Boxes(spans, spans, colour=RED, hollow=True),
    )
    columns, rows = Axis("layer", names=names), Axis("layer", names=names, opposite=True)
    return Chart([cells, frames], columns, rows, title, most_labels=most_labels)


def cut_step(result: xr.Dataset) -> int:
    """How many merges the result's cut makes. Refuses a result that holds no whole tree."""
    require(result, "linkage", "reduce, redundancy, cut, exhaustive or stability")
    check_tree(result)
    if (group := cut_groups(result)).min() < 0:
        raise InputError("This result is not finished, so it has no cut yet. Resume it first.")
    return len(group) - len(np.unique(group))


def cut_title(result: xr.Dataset) -> str:
    """Which cut this is, and the rule that chose it."""
    step = cut_step(result)
    groups = counted(result["layer"].size - step, "group")
    if "greedy_group" in result:
        return f"The greedy cut, where the tree's q is largest: {groups}"
    parameters = parameters_of(result)
    rule = parameters.get("by", "q")
    if rule == "n_groups":
        return f"Cut at the number asked for: {groups}"
    if rule == "distance":
        return f"Cut at the height asked for, {parameters['at']:g}: {groups}"
    if rule == "whole_tree":
        return f"Cut at the whole tree's height: {groups}"
    if rule == "threshold":
        return f"Cut where layers share less than {parameters['threshold']:g}: {groups}"
    return f"Cut where {'the silhouette' if rule == 'silhouette' else rule} is largest: {groups}"


def cut_groups(result: xr.Dataset) -> Indices:
    return np.asarray(result["greedy_group" if "greedy_group" in result else "group"].values)


def _leaf_order(linkage: Floats) -> Indices:
    """The layers' own order if only neighbours merge, as in time, and SciPy's otherwise."""
    first = list(range(len(linkage) + 1))
    last = list(first)
    for left, right in linkage[:, :2].astype(int).tolist():
        first.append(min(first[left], first[right]))
        last.append(max(last[left], last[right]))
    spans = (np.array(last) - first + 1)[len(linkage) + 1 :]
    only_neighbours = np.array_equal(spans, linkage[:, 3])
    return np.arange(len(linkage) + 1) if only_neighbours else np.asarray(leaves_list(linkage))
