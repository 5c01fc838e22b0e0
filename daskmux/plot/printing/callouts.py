"""Names beside dots, placed so that none covers another."""

import itertools
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.patheffects import withStroke
from matplotlib.text import Annotation, Text
from matplotlib.transforms import Bbox

from daskmux.plot.colours import GREY
from daskmux.plot.labels import literal

DISTANCES = (9, 18, 28, 42, 58, 76)
"""From a dot to its name, in points. The nearest free place is taken."""
DIRECTIONS = np.radians([45, 135, 315, 225, 0, 180, 75, 105, 255, 285])


class Callouts(Artist):
    """Places the names when it is drawn, since only then is the size of the axes known."""

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.ax = ax
        self.notes: list[Annotation] = []
        self.set(zorder=4, in_layout=False)
        ax.add_artist(self)

    def add(self, names: Any, places: Any) -> None:
        texts, font = literal(names, 24)
        for text, place in zip(texts, places, strict=True):
            if np.isfinite(place).all():
                leader = {"arrowstyle": "-", "color": GREY, "lw": 0.5, "shrinkA": 0, "shrinkB": 1}
                note = self.ax.annotate(
                    text, place, (0, 0), textcoords="offset points", arrowprops=leader, **font
                )
                halo = [withStroke(linewidth=2, foreground="white")]
                note.set(size=7, zorder=5, in_layout=False, path_effects=halo)
                self.notes.append(note)

    def draw(self, renderer: RendererBase) -> None:
        taken = [text.get_window_extent(renderer) for text in self.ax.texts if type(text) is Text]
        for note in self.notes:
            box = self._place(note, renderer, taken)
            note.set_visible(box is not None)
            if box is not None:
                taken.append(box)

    def _place(self, note: Annotation, renderer: RendererBase, taken: list[Bbox]) -> Bbox | None:
        note.set_visible(True)
        for distance, angle in itertools.product(DISTANCES, DIRECTIONS):
            right, up = distance * np.cos(angle), distance * np.sin(angle)
            note.set(position=(right, up), ha="left" if right > 0 else "right", va="center")
            note.update_positions(renderer)
            box = Text.get_window_extent(note, renderer).padded(1)
            inside = self.ax.bbox.contains(*box.min) and self.ax.bbox.contains(*box.max)
            if inside and not box.count_overlaps(taken):
                return box
        return None
