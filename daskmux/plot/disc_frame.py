"""The frame of a polar chart, which print and the page share."""

from dataclasses import dataclass

import numpy as np
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator

from daskmux.plot.chart import Chart, Dots, Segments
from daskmux.plot.colours import GREY, colour_map

QUARTERS = ("0", "π/2", "π", "3π/2")
ARCS = 72


@dataclass(frozen=True)
class Disc:
    """The rim is the key to dots that are coloured by an angle."""

    middle: float
    """The radius that lies in the middle: 0, or less if a mark has a negative radius."""
    radius: float
    """From the middle to the rim."""
    rings: list[float]
    rim_colours: list[str]

    @classmethod
    def of(cls, chart: Chart) -> Disc:
        marks = [mark for mark in chart.marks if isinstance(mark, Dots | Segments)]
        radii = np.concatenate([[0, 1], *(np.ravel(mark.y) for mark in marks)])
        radii = radii[np.isfinite(radii)]
        middle, radius = 1.05 * radii.min(), 1.05 * np.ptp(radii)
        ticks = MaxNLocator(3).tick_values(middle, middle + radius)
        rings = [float(ring) for ring in ticks if middle <= ring <= middle + radius]
        colours = [GREY] * ARCS
        for mark in marks:
            if isinstance(mark, Dots) and mark.scale and mark.scale.colours == "angle":
                colours = list(map(to_hex, colour_map(mark.scale)((np.arange(ARCS) + 0.5) / ARCS)))
        return cls(float(middle), float(radius), rings, colours)
