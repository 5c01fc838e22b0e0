"""Several results in one chart."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from daskmux.analyses.results import ResultOrStore, as_result
from daskmux.errors import InputError
from daskmux.plot.chart import Chart


def overlaid(
    chart: Callable[..., Chart], results: Mapping[Any, ResultOrStore], **options: Any
) -> Chart:
    """The marks of each result under its label, and the lines of the title that hold for all."""
    charts = [chart(as_result(one), label=str(label), **options) for label, one in results.items()]
    if not charts:
        raise InputError("There is no result to draw: the mapping is empty.")
    first = charts[0]
    for other in charts:
        if other.x.label != first.x.label or not np.array_equal(other.x.names, first.x.names):  # type: ignore[arg-type]
            raise InputError(
                f"These results cannot share a figure: their x axes, {first.x.label!r} and "
                f"{other.x.label!r}, do not hold the same."
            )
    titles = [one.title.splitlines() for one in charts]
    common = [line for line in titles[0] if all(line in title for title in titles)]
    return replace(
        first,
        marks=[mark for one in charts for mark in one.marks],
        title="\n".join(common),
        message=first.message if all(one.message for one in charts) else "",
    )
