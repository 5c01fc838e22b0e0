"""Figures of a test between two groups of subjects."""

import textwrap
from collections.abc import Iterator

import numpy as np
import xarray as xr

from daskmux.analyses.cohorts.group_test_summary import LEVEL, check_matrices
from daskmux.plot.chart import MOST_LABELS, Axis, Bars, Boxes, Cells, Chart, Guide, Mark, Scale
from daskmux.plot.colours import GREY
from daskmux.plot.drawing import Drawing, on_axes, require

N_BINS = 40
TITLE_WIDTH = 34


@on_axes
def differences(result: xr.Dataset, *, most_labels: int = MOST_LABELS) -> Chart:
    """Draw how the distance of every two layers differs between two groups of subjects.

    A frame marks each pair whose corrected p-value is at most 0.05.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        The result of `group_test`, or its store.
    most_labels : int, default 60
        With more layers, only some are named.

    Examples
    --------
    >>> import daskmux as dm
    >>> subjects = dm.planted_cohort(subjects=4, n=20, families=2, bands=2)
    >>> tested = dm.group_test(dm.batch(dm.reduce, subjects), subjects.diagnosis)
    >>> dm.plot.differences(tested).get_ylabel()
    'layer'
    """
    require(result, "mean_distance", "group_test")
    check_matrices(result)
    labels, p_value = result["layer"].values, result["p_value"].values
    values = np.where(np.eye(len(labels), dtype=bool), np.nan, result["difference"].values)
    marks: list[Mark] = [Cells(values, Scale("difference in mean distance", "diverging"))]
    if len(cells := np.argwhere(p_value <= LEVEL)):
        y, x = cells[:, :1] + [-0.5, 0.5], cells[:, 1:] + [-0.5, 0.5]
        marks.append(Boxes(x, y, colour="#000000", hollow=True))
    first, second = result["subject_group"].values
    layers = Axis("layer", names=labels)
    groups = textwrap.fill(f"{second} minus {first}", TITLE_WIDTH)
    title = f"{groups}\nFrames: corrected p-value ≤ {LEVEL}"
    return Chart(marks, layers, layers, title, most_labels=most_labels)


def _permutations(result: xr.Dataset) -> Chart:
    counts, edges = np.histogram(result["null_t"].values, N_BINS)
    width = float(edges[1] - edges[0])
    marks: list[Mark] = [
        Bars(edges[:-1] + width / 2, counts, "permuted", width=width, colour=GREY),
        Guide(x=float(np.abs(result["t"]).max()), label="observed"),
    ]
    return Chart(marks, Axis("largest absolute t of any pair"), Axis("permutations", whole=True))


def of_group_test(result: xr.Dataset) -> Iterator[Drawing]:
    caption = (
        "How the distance between every two layers differs between the groups of subjects. Red "
        "pairs lie further apart in the group that is named first above, and blue ones closer. A "
        "frame marks a difference that chance is unlikely to give."
    )
    yield Drawing("differences", differences.chart(result), caption)
    caption = (
        "The clearest difference that chance gives when the subjects are permuted, against the "
        "clearest that was observed."
    )
    yield Drawing("permutations", _permutations(result), caption)
