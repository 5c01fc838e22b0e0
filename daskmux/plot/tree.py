"""The tree of layers, and matrices over layers in the order of its leaves."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import FigureBase
from matplotlib.image import AxesImage
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy.cluster.hierarchy import leaves_list

from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.errors import InputError
from daskmux.plot.canvas import BLUE, GREY, RED, figure_for, heat_map, require, write_cells
from daskmux.plot.labels import MOST_LABELS, Names

TREE_WIDTH, LEAST_SIDE = 1.25, 3.0
MOST_WRITTEN = 8


@dataclass(frozen=True)
class Tree:
    """A result's tree with its cut. For an exhaustive search, that is the greedy cut."""

    linkage: NDArray[np.float64]
    order: NDArray[np.int64]
    group: NDArray[np.int64]
    names: Names

    @classmethod
    def of(cls, result: xr.Dataset, most_labels: int = MOST_LABELS) -> "Tree":
        cut_step(result)
        linkage = np.array(result["linkage"].values)
        order = leaves_list(linkage)
        group = _cut(result)[order]
        return cls(linkage, order, group, Names.of(result["layer"].values[order], most_labels))

    @property
    def step(self) -> int:
        return len(self.order) - len(np.unique(self.group))

    @property
    def side(self) -> float:
        """Of a matrix that has room for the labels, in inches."""
        return max(LEAST_SIDE, self.names.height)

    def draw(self, ax: Axes) -> NDArray[np.float64]:
        """The dendrogram, its root at the left. Gives the place of each merge."""
        count, heights = len(self.order), self.linkage[:, 2]
        x, y = np.concatenate([np.zeros(count), heights]), np.zeros(2 * count - 1)
        y[self.order] = np.arange(count)
        forks = []
        for fork, (a, b) in enumerate(self.linkage[:, :2].astype(int).tolist(), count):
            y[fork] = (y[a] + y[b]) / 2
            forks.append([(x[a], y[a]), (x[fork], y[a]), (x[fork], y[b]), (x[b], y[b])])
        colours = [BLUE] * self.step + [GREY] * (count - 1 - self.step)
        width = 1.3 if count <= MOST_LABELS else 0.5
        ax.add_collection(LineCollection(forks, colors=colours, linewidths=width, clip_on=False))

        top = 1.08 * heights.max() or 1.0
        made, left = heights[: self.step].max(initial=0), heights[self.step :].min(initial=top)
        if made <= left:  # under some linkages a later merge can lie lower, and no line is the cut
            ax.axvline((made + left) / 2, color=RED, linestyle="--", linewidth=1)
        ax.set(xlim=(top, 0), ylim=(count - 0.5, -0.5), yticks=[], xlabel="merge height")
        ax.xaxis.set_major_locator(MaxNLocator(3))
        ax.spines[["left", "top", "right"]].set_visible(False)
        return np.column_stack([x, y])[count:]

    def draw_matrix(self, ax: Axes, values: NDArray[Any], **colours: Any) -> AxesImage:
        """A matrix over layers, with a frame around each group of the cut."""
        image = heat_map(ax, values[np.ix_(self.order, self.order)], **colours)
        if len(self.order) <= MOST_WRITTEN:
            write_cells(ax, image, ".2f")
        starts = np.flatnonzero(np.diff(self.group, prepend=-1, append=-1))
        width = 1.5 if len(self.order) <= MOST_LABELS else 0.8
        halo = [withStroke(linewidth=2 * width, foreground="white")]
        for start, size in zip(starts[:-1] - 0.5, np.diff(starts), strict=True):
            if size > 1:
                frame = Rectangle((start, start), size, size, fill=False, color=RED, lw=width)
                frame.set(path_effects=halo, clip_on=False, in_layout=False, zorder=3)
                ax.add_artist(frame)
        name_matrix(ax, self.names)
        return image

    def lay_out(self, fig: FigureBase | None) -> tuple[FigureBase, Axes, Axes, Axes, FigureBase]:
        """A figure; its axes for the tree, a matrix and a colour bar; and the room below them."""
        width = TREE_WIDTH + self.side + self.names.width + 0.65
        upper, lower = self.side + 1.25 + self.names.width * self.names.is_short, 2.5
        fig = figure_for(fig, (max(width, 5.6), upper + lower))
        rows = fig.add_gridspec(2, height_ratios=[upper, lower])
        above, below = fig.add_subfigure(rows[0]), fig.add_subfigure(rows[1])
        widths = [TREE_WIDTH + max(0, 5.6 - width), self.side]
        beside, matrix = above.subplots(1, 2, width_ratios=widths)
        # Not a row of the grid: beside a tall matrix, so thin a row aborts the layout's solver.
        key = matrix.inset_axes((0, 1 + 0.12 / self.side, 1, 0.11 / self.side))
        return fig, beside, matrix, key, below


def cut_step(result: xr.Dataset) -> int:
    """How many merges the result's cut makes. Refuses a result that holds no whole tree."""
    require(result, "linkage", "reduce, cut, exhaustive or stability")
    check_tree(result)
    if (group := _cut(result)).min() < 0:
        raise InputError("This result is not finished, so it has no cut yet. Resume it first.")
    return len(group) - len(np.unique(group))


def _cut(result: xr.Dataset) -> NDArray[np.int64]:
    return np.asarray(result["greedy_group" if "greedy_group" in result else "group"].values)


def name_rows(ax: Axes, names: Names) -> None:
    ax.yaxis.tick_right()
    ax.yaxis.set_label_position("right")
    names.put_on(ax.yaxis)
    ax.set_ylabel(names.noun)


def name_matrix(ax: Axes, names: Names) -> None:
    name_rows(ax, names)
    if names.is_short:
        fits = names.width * len(names.texts) < 0.75 * LEAST_SIDE
        names.put_on(ax.xaxis, rotation=0 if fits else 90)
    else:
        ax.set(xticks=[], xlabel="layer, in the order of the rows")


def key_above(image: AxesImage, key: Axes, meaning: str) -> None:
    key.figure.colorbar(image, cax=key, orientation="horizontal", ticklocation="top", label=meaning)
    key.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    key.tick_params(labelsize="small", length=2)
    key.spines[:].set_visible(False)
