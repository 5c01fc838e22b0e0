"""A polar chart on plain axes, so that it fits wherever users put it."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle

from daskmux.plot.colours import GREY, PALE
from daskmux.plot.disc_frame import QUARTERS, Disc


def draw_disc(ax: Axes, disc: Disc) -> None:
    """The rim and rings. The x axis, from the middle to the rim, is the scale of the radii."""
    turn = np.linspace(0, 2 * np.pi, len(disc.rim_colours) + 1)
    rim: Any = disc.radius * np.column_stack([np.cos(turn), np.sin(turn)])
    arcs: Any = np.stack([rim[:-1], rim[1:]], axis=1)
    width = 0.8 if disc.rim_colours[0] == GREY else 3
    ax.add_collection(LineCollection(arcs, colors=disc.rim_colours, lw=width, capstyle="round"))
    for text, (x, y) in zip(QUARTERS, 1.13 * rim[: -1 : len(arcs) // 4], strict=True):
        ax.text(x, y, text, size="small", ha="center", va="center")
    places = [ring - disc.middle for ring in disc.rings]
    for place in places:
        ax.add_artist(Circle((0, 0), place, fill=False, color=PALE, linewidth=0.7, zorder=0))
    ax.update_datalim(disc.radius * np.array([(-1.2, -1.26), (1.2, 1.16)]))
    ax.margins(0)
    ax.set_aspect("equal", adjustable="datalim")
    ax.spines["left"].set_visible(False)
    ax.spines["bottom"].set_bounds(0, disc.radius)
    ax.set_xticks(places, [f"{ring:g}" for ring in disc.rings], size="small")
    ax.set_yticks([])
    ax.text(0.47, 0, "radius", size="small", ha="right", va="center", transform=ax.transAxes)


def in_the_plane(mark: Any, disc: Disc) -> Any:
    """The mark with x and y in place of its angles and radii."""
    reach = np.asarray(mark.y) - disc.middle
    return replace(mark, x=reach * np.cos(mark.x), y=reach * np.sin(mark.x))
