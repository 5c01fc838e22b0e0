"""Figures of the mutual information between hidden coordinates."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import xarray as xr

from daskmux.analyses.geometry.layer import SIDES
from daskmux.errors import one_of
from daskmux.plot.chart import MOST_LABELS, Axis, Cells, Chart, Dots, Mark, Scale, Segments
from daskmux.plot.colours import BLUE, RED
from daskmux.plot.drawing import Drawing, on_axes, require
from daskmux.plot.geometry import angles, radii

KINDS = {"theta": "angles", "r": "radii"}


@on_axes
def correlation(result: xr.Dataset, *, most_labels: int = MOST_LABELS) -> Chart:
    """Draw each layer's NMI of out- and in-coordinates, beside its mean after reshuffling.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `correlation`, or its store.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> measured = dm.correlation(dm.GeometricModel(n=50).coordinates(), permutations=9)
    >>> ax = dm.plot.correlation(measured)
    """
    require(result, "nmi_theta", "correlation")
    layers = np.atleast_1d(result["layer"].values)
    marks: list[Mark] = []
    for (kind, noun), colour, marker, shift in zip(
        KINDS.items(), (BLUE, RED), "os", (-0.15, 0.15), strict=True
    ):
        found, null, p = (
            np.atleast_1d(result[name].values)
            for name in (f"nmi_{kind}", f"nmi_{kind}_reshuffled", f"p_{kind}")
        )
        rows = np.arange(len(layers)) + shift
        dots = Dots(found, rows, noun, names=layers, colour=colour, marker=marker)
        marks += [
            Segments(np.column_stack([null, found]), np.column_stack([rows, rows]), colour=colour),
            replace(dots, x=null, label=f"{noun}, reshuffled", hollow=True),
            replace(dots, details={"p": p}),
        ]
    known = result[["nmi_theta", "nmi_r"]].to_dataarray().values
    most = 1.05 * np.nanmax(known, initial=0.1)
    return Chart(
        marks,
        Axis("normalised mutual information, out against in", limits=(-0.03 * most, most)),
        Axis(names=layers),
        message="No layer has both out- and in-coordinates" if np.isnan(known).all() else "",
        most_labels=most_labels,
    )


@on_axes
def cross_correlation(
    result: xr.Dataset, *, kind: str = "theta", side: str = "out", most_labels: int = MOST_LABELS
) -> Chart:
    """Draw the NMI between every two layers, as a heat map.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `correlation` with `across_layers=True`, or its store.
    kind : {"theta", "r"}, default "theta"
        Angles or radii.
    side : {"out", "in"}, default "out"
        The nodes' places as sources, or as targets.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> truth = dm.GeometricModel(n=50, layers=4).coordinates()
    >>> ax = dm.plot.cross_correlation(dm.correlation(truth, permutations=9))
    """
    require(result, "cross_nmi_theta", "correlation with across_layers=True")
    layers, values = result["layer"].values, result[f"cross_nmi_{one_of('kind', kind, KINDS)}"]
    values = values.sel(side=one_of("side", side, SIDES), other_layer=layers)
    what = f"{side}-{KINDS[kind]}" if result["directed"].any() else KINDS[kind]
    scale = Scale(f"NMI of {what}", limits=(0, np.nanmax(values.values, initial=0.1)))
    cells, axis = Cells(values.values, scale, nearest="highest"), Axis(names=layers)
    return Chart([cells], axis, axis, most_labels=most_labels)


def of_correlations(result: xr.Dataset) -> Iterator[Drawing]:
    if result["directed"].any():
        yield Drawing(
            "correlation",
            correlation.chart(result),
            "How much a node's out-coordinates tell about its in-coordinates. The values fall with "
            "the number of nodes, so compare layers of like size only.",
        )
    layers = result["layer"].values.tolist()
    for (kind, noun), against in zip(KINDS.items(), (angles, radii), strict=True):
        if f"cross_nmi_{kind}" not in result or result[f"cross_nmi_{kind}"].isnull().all():
            continue
        if len(layers) == 2 and "theta_out" in result:
            chart = against.chart(result, layers[0], other_layer=layers[1])
            caption = (
                f"The nodes' {noun} in one layer against those in the other. Bands or blocks mean "
                "that the layers place their nodes alike."
            )
        else:
            chart = cross_correlation.chart(result, kind=kind)
            caption = f"How much the {noun} of one layer tell about those of another."
        yield Drawing(f"cross_{noun}", chart, caption)
