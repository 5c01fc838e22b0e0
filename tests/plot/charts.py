"""A chart with each kind of mark and axis, whether or not an analysis uses it yet."""

import numpy as np

from daskmux.plot.chart import (
    Axis,
    Bars,
    Boxes,
    Cells,
    Chart,
    Dots,
    Guide,
    Line,
    Panels,
    Scale,
    Segments,
)
from daskmux.plot.colours import coloured_by
from tests.plot.results import AWKWARD


def every_kind():
    rng = np.random.default_rng(0)
    x, names = np.arange(30), np.array([*AWKWARD, *(f"node {k}" for k in range(24))])
    times = np.datetime64("2009-10-01T08:00") + np.timedelta64(20, "m") * x
    angle, radius = rng.uniform(0, 2 * np.pi, 30), np.linspace(-2, 12, 30)
    nodes = Dots(angle, radius, names=names, written=range(5), details={AWKWARD[0]: x})
    edges = Segments(angle.reshape(-1, 2), radius.reshape(-1, 2), opacity=0.3)
    rows, clock = Axis("layer", names=AWKWARD), Axis("time")
    curves = [Line(x, x * k, AWKWARD[k], low=x * k - 3, high=x * k + 3) for k in (1, 2)]
    spans = [Boxes(times[[[k, k + 9]]], [[k / 9 - 0.4, k / 9 + 0.4]], f"_{k}") for k in (0, 9)]
    charts = [
        Chart([*curves, Guide(x=4, label="cut", band=(3, 5))], Axis(AWKWARD[1]), title=AWKWARD[0]),
        Chart([Bars(x[1:7], x[:6]), Dots(x[:6], x[:6], low=x[:6] - 1, high=x[:6] + 1)], y=rows),
        Chart([Cells(rng.random((6, 6)), Scale(AWKWARD[3]), nearest="lowest")], rows, rows),
        Chart(
            [Cells(rng.normal(size=(30, 30)), Scale("z", "diverging"), x=times, y=times)],
            clock,
            clock,
        ),
        Chart(spans, clock, Axis("state", names=["class", "lunch"])),
        Chart(
            [edges, *coloured_by(nodes, ["a", AWKWARD[1], None] * 10, "")],
            shape="polar",
            legend="kind",
        ),
    ]
    return Panels(charts, AWKWARD[4], columns=3)
