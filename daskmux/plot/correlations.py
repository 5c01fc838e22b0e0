"""Figures of the mutual information between hidden coordinates."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes

from daskmux.errors import one_of
from daskmux.plot import canvas
from daskmux.plot.canvas import BLUE, RED, Style, axes_for, require
from daskmux.plot.labels import MOST_LABELS, Names
from daskmux.plot.reductions import layer_rows
from daskmux.plot.tree import LEAST_SIDE, MOST_WRITTEN, key_above, name_matrix

KINDS = {"theta": "angles", "r": "radii"}


def correlation(
    result: xr.Dataset, *, most_labels: int = MOST_LABELS, ax: Axes | None = None
) -> Axes:
    """Each layer's NMI of out- and in-coordinates, beside its mean after reshuffling."""
    require(result, "nmi_theta", "correlation")
    names = Names.of(np.atleast_1d(result["layer"].values), most_labels)
    rows = np.arange(result["layer"].size)
    ax, size = layer_rows(ax, names, len(rows), 0.6), 6 if names.stride == 1 else 2.5
    for (kind, noun), colour, marker, shift in zip(
        KINDS.items(), (BLUE, RED), "os", (-0.15, 0.15), strict=True
    ):
        style: Style = {"color": colour, "marker": marker, "markersize": size, "linestyle": "none"}
        found, null = (result[f"nmi_{kind}{end}"].values for end in ("", "_reshuffled"))
        ax.hlines(rows + shift, null, found, color=colour, linewidth=0.6)
        ax.plot(null, rows + shift, mfc="white", label=f"{noun}, reshuffled", **style)
        ax.plot(found, rows + shift, label=noun, **style)
    if result["nmi_theta"].isnull().all() and result["nmi_r"].isnull().all():
        canvas.say_empty(ax, "No layer has both out- and in-coordinates")
    ax.set_xlim(right=max(0.1, ax.get_xlim()[1]))
    ax.set_xlim(left=-0.03 * ax.get_xlim()[1])
    ax.set_xlabel("normalised mutual information, out against in")
    canvas.legend_below(ax)
    return ax


def cross_correlation(
    result: xr.Dataset,
    *,
    kind: str = "theta",
    side: str = "out",
    most_labels: int = MOST_LABELS,
    ax: Axes | None = None,
) -> Axes:
    """The NMI between layers of their angles ("theta") or radii ("r"), on one `side`."""
    require(result, "cross_nmi_theta", "correlation with across_layers=True")
    values = result[f"cross_nmi_{one_of('kind', kind, KINDS)}"]
    values = values.sel(
        side=one_of("side", side, ("out", "in")), other_layer=result["layer"].values
    )
    names = Names.of(result["layer"].values, most_labels)
    length = max(LEAST_SIDE, names.height)
    ax = axes_for(ax, (length + names.width + 0.7, length + 1.2 + names.width * names.is_short))
    top = np.nanmax(values.values, initial=0.1)
    image = canvas.heat_map(ax, values.values, cmap="viridis", vmin=0, vmax=top)
    if len(values) <= MOST_WRITTEN:
        canvas.write_cells(ax, image, ".3f" if len(values) < 7 else ".2f")
    name_matrix(ax, names)
    what = f"{side}-" * bool(result["directed"].any()) + KINDS[kind]
    key_above(image, ax.inset_axes((0, 1.03, 1, 0.035)), f"NMI of {what} (grey: no value)")
    return ax
