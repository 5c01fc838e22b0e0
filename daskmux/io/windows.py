"""Events, cut by their time into one layer for each window."""

import re
from contextlib import suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
lazy import pandas as pd

from daskmux.errors import InputError, real_number
from daskmux.io import limits
from daskmux.io.assembly import Edges, Names, of_rows
from daskmux.io.headers import is_number
from daskmux.io.numerals import numbers
from daskmux.io.raw_tables import (
    RawTable,
    as_datetimes,
    as_labels,
    date_labels,
    is_dated,
    is_text,
    mapped,
    require_cells,
)
from daskmux.io.request import Request
from daskmux.network.labels import counted
from daskmux.network.threads import in_threads

TIME_UNITS = {"D": 86_400 * 10**6, "h": 3600 * 10**6, "min": 60 * 10**6, "s": 10**6, "ms": 1000}
"""In microseconds."""
_MONTHS = re.compile(r"\s*(\d*)\s*(?:(months?|MS?)|years?|YS?)\s*")
_DATE_SPELLINGS = {r"^(\d{4})/(\d\d)/": r"\1-\2-", r"^(\d{4}-\d\d)$": r"\1-01", " UTC$": "Z"}


def in_windows(edges: Edges, table: RawTable, position: int, request: Request) -> Edges:
    """Give each event the windows that hold it. A window holds its start, but not its end."""
    times = _times(table, position, request)
    window, step = request.option("window"), request.option("step", request.option("window"))
    dated = times.dtype.kind == "M"
    by_month = dated and isinstance(window, str) and bool(_MONTHS.fullmatch(window))
    length = _length("window", window, dated, by_month)
    stride = _length("step", step, dated, by_month)
    unit = "M8[M]" if by_month else "M8[us]"
    ticks = times.astype(unit, copy=False).view(np.int64) if dated else times
    # Windows are counted from 0, or from the midnight before the first event.
    zero = 0
    if dated:
        earliest = ticks.min().view(unit)
        zero = earliest.astype("M8[Y]" if by_month else "M8[D]").astype(unit).view(np.int64)
    first, last = (
        int(_steps(end - zero, stride)) for end in (ticks.min().item(), ticks.max().item())
    )
    limits.within(last - first + 1, limits.WINDOWS, "windows", table.where)
    origin = zero + first * stride
    layer = _steps(ticks - np.asarray(origin), stride).clip(0, last - first).astype(np.int32)
    if length != stride:
        earliest = (_steps(ticks - np.asarray(origin + length), stride) + 1).clip(min=0)
        edges, layer = _in_each_window(edges, earliest.astype(np.int32), layer, request)
    starts = origin + stride * np.arange(last - first + 1)
    if dated:
        dates = starts.astype(unit)
        labels: list[Any] = list(map(str, dates)) if by_month else date_labels(dates)
    else:
        labels = starts.tolist() if isinstance(stride, int) else [f"{x:.15g}" for x in starts]
    layers = Names(dict(zip(map(str, range(len(labels))), labels, strict=True)), "the windows")
    return edges._replace(layer=pa.chunked_array([layer]), layers=layers, repeats="sum")


def _steps(elapsed: Any, stride: float) -> Any:
    """How many whole steps have passed. Rounding keeps 0.3 from falling short of 3 times 0.1."""
    if isinstance(stride, int):
        return elapsed // stride
    return np.floor(np.round(elapsed / stride, 9))


def _in_each_window(
    edges: Edges, earliest: NDArray[np.int32], latest: NDArray[np.int32], request: Request
) -> tuple[Edges, NDArray[np.int32]]:
    """Repeat each event for its overlapping windows. One that falls between two is left out."""
    counts = (latest - earliest + 1).clip(min=0)
    limits.within(int(counts.sum()), limits.ROWS, "events in all windows", request.where)
    if between := np.count_nonzero(counts == 0):
        request.note(f"Left out {counted(between, 'event')} between the windows.")
        request.drop(between, "events")
    rows = np.repeat(np.arange(len(counts)), counts)
    layer = np.arange(len(rows)) + (earliest - (np.cumsum(counts) - counts))[rows]
    repeated = edges._replace(
        source=edges.source.take(rows),
        target=edges.target.take(rows),
        weight=None if edges.weight is None else edges.weight[rows],
        place=of_rows(edges.place, rows),
    )
    return repeated, layer.astype(np.int32)


def _times(table: RawTable, position: int, request: Request) -> NDArray[Any]:
    """The column as int64, float64 or datetime64."""
    column = require_cells(table, position, "time")
    if pa.types.is_dictionary(column.type):
        column = as_labels(column)
    if is_text(column) and not is_number(column[0].as_py()):
        column = _parsed_dates(column, table)
    if is_dated(column):
        if getattr(column.type, "tz", None):
            request.note("The windows and their labels are in UTC.")
        return mapped(column, as_datetimes, "M8[us]")
    if pa.types.is_integer(column.type):
        times = mapped(column, np.asarray, np.int64)
    else:
        times = numbers(table, position, request, "time")
        if not (finite := np.isfinite(times)).all():
            raise InputError(f"{table.place(int(finite.argmin()))}: the time is not finite.")
    if unit := request.option("time_unit"):
        if max(-float(times.min()), float(times.max())) * TIME_UNITS[unit] >= 2**62:
            raise InputError(f"{table.where}: its times are too large to be counted in {unit}.")
        times = np.round(times * TIME_UNITS[unit]).astype(np.int64).view("M8[us]")
    return times


def _parsed_dates(column: Any, table: RawTable) -> Any:
    for spelling, iso in _DATE_SPELLINGS.items():
        if re.search(spelling, column[0].as_py()):
            column = pc.replace_substring_regex(column, spelling, iso)
    kinds = [pa.timestamp("us"), pa.timestamp("us", "UTC"), pa.timestamp("ns")]
    for kind in kinds:
        with suppress(pa.ArrowInvalid):
            column[:1].cast(kind)
            return pa.chunked_array(in_threads(partial(pc.cast, target_type=kind), column.chunks))
    for cell in column.unique():
        try:
            cell.cast(kinds["+" in column[0].as_py() or "Z" in column[0].as_py()])
        except pa.ArrowInvalid:
            break
    raise InputError(
        f"{table.place(pc.index(column, cell).as_py())}: the time {cell.as_py()[:40]!r} is no "
        "number, and no date of the form 2024-01-31 or 2024-01-31 08:30:00 like the others. Other "
        "forms leave day and month in doubt: convert them, as with pandas.to_datetime."
    )


def _length(name: str, value: Any, dated: bool, by_month: bool) -> Any:
    """A window or step in the unit of the times: their own, microseconds or months."""
    if isinstance(value, str) and re.fullmatch(r"[\d.]+(e\d+)?", value):
        with suppress(ValueError):
            value = float(value)
    numeric = isinstance(value, Real) and not isinstance(value, np.timedelta64)
    if numeric and dated:
        raise InputError(f"The times are dates, so {name} needs a unit, as in '20min' or '7D'.")
    if not numeric and not dated:
        raise InputError(
            f"The times are numbers, so give {name} as a number in their unit, or say what they "
            f"count with time_unit='s' (--time-unit s); got {value!r}."
        )
    months = _MONTHS.fullmatch(value) if isinstance(value, str) else None
    if bool(months) != by_month:
        raise InputError("Give both window and step in months or years, or neither.")
    if months:
        length: float = int(months[1] or 1) * (1 if months[2] else 12)
    elif dated:
        if isinstance(value, str):  # pandas knows neither "2 weeks" nor a bare "D".
            value = re.sub("^(?=[A-Za-z]+$)", "1", re.sub("weeks?$", "W", value))
        try:
            length = pd.Timedelta(value) // pd.Timedelta(1, "us")
        except ValueError, TypeError, OverflowError:
            raise InputError(f"{name} must be a duration such as '20min'; got {value!r}.") from None
    else:
        length = real_number(name, value, most=2**62)
    if not length > 0:
        raise InputError(f"{name} must be positive; got {value!r}.")
    return int(length) if length == int(length) else length
