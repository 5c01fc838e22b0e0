"""Figures of what the loss of each single node costs."""

from collections.abc import Iterator

import numpy as np
import xarray as xr

from daskmux.errors import whole_number
from daskmux.plot.chart import Axis, Bars, Chart, Dots
from daskmux.plot.drawing import Drawing, on_axes, require

LOSS = Axis("loss of the largest component / N", tex="loss of the largest component / $N$")
NAMED_DOTS = 5


@on_axes
def losses(result: xr.Dataset, *, top: int = 20) -> Chart:
    """Draw the nodes whose loss costs most.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `critical_nodes`, or its store.
    top : int, default 20
        How many nodes to show.

    Examples
    --------
    >>> import daskmux as dm
    >>> critical = dm.critical_nodes(dm.GeometricModel(n=100).sample())
    >>> len(dm.plot.losses(critical, top=5).get_yticks())
    5
    """
    require(result, "loss", "critical_nodes")
    loss, nodes = (np.atleast_1d(result[name].values) for name in ("loss", "node"))
    shown = np.argsort(-loss, kind="stable")[: whole_number("top", top, 1)]
    bars = Bars(loss[shown], np.arange(len(shown)))
    return Chart([bars], LOSS, Axis("node", names=nodes[shown]), "The most critical nodes")


def _against_degree(result: xr.Dataset) -> Chart:
    loss, degree, nodes = (np.atleast_1d(result[at].values) for at in ("loss", "degree", "node"))
    order = np.argsort(-loss, kind="stable")[::-1]
    named = np.arange(len(order))[::-1][:NAMED_DOTS]
    dots = Dots(degree[order], loss[order], names=nodes[order], written=named)
    return Chart([dots], Axis("degree, over all layers", whole=True), LOSS, "Loss against degree")


def of_critical_nodes(result: xr.Dataset) -> Iterator[Drawing]:
    yield Drawing(
        "losses",
        losses.chart(result),
        "The share of all nodes that the largest connected part loses when just this one fails, "
        "with the failures that follow.",
    )
    yield Drawing(
        "loss_and_degree",
        _against_degree(result),
        "Each dot is a node. One that lies high and to the left matters far more than its number "
        "of edges suggests.",
    )
