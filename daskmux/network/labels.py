"""The labels of nodes and layers: all whole numbers or all text, and never repeated."""

import difflib
from collections import Counter
from collections.abc import Iterable, Sequence
from datetime import date
from numbers import Integral
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray
lazy import pandas as pd

from daskmux.errors import InputError

Label = int | str


class KnownLabels(list[Any]):
    """Labels that are distinct and of one type by the way they were made, so need no check."""


def checked_labels(labels: Iterable[Any], kind: str) -> tuple[Label, ...]:
    """Return plain ints if every label is a 64-bit whole number, and else their text."""
    if isinstance(labels, KnownLabels):
        return tuple(labels)
    if hasattr(labels, "dtype"):
        array = np.asarray(labels)
        # As a list, dates in nanoseconds would become plain numbers.
        values = list(array) if array.dtype.kind == "M" else array.tolist()
    else:
        values = list(labels)
    types = set(map(type, values))
    whole = bool not in types and all(issubclass(type_, Integral) for type_ in types)
    if whole and min(values, default=0) >= -(2**63) and max(values, default=0) < 2**63:
        result: tuple[Label, ...] = tuple(values if types == {int} else map(int, values))
    elif all(issubclass(type_, date | np.datetime64) for type_ in types):
        result = _dates_as_text(values)
    else:
        result = tuple(map(str, values))
    if len(set(result)) < len(result):
        repeated = Counter(result).most_common(1)[0][0]
        raise InputError(f"The {kind} {repeated!r} is named more than once.")
    return result


def _dates_as_text(dates: list[Any]) -> tuple[str, ...]:
    """ISO text, without the time of day if every one is at midnight."""
    texts = [pd.Timestamp(one).isoformat() for one in dates]
    whole_days = all(text.endswith("T00:00:00") for text in texts)
    return tuple(text.partition("T")[0] if whole_days else text for text in texts)


def label_array(labels: Sequence[Label]) -> NDArray[Any]:
    """Labels as a coordinate: int64, or an object array of str."""
    return np.array(labels, dtype=object if labels and isinstance(labels[0], str) else np.int64)


def positions_of(wanted: Iterable[Any], labels: Sequence[Label], kind: str) -> NDArray[np.int64]:
    """Find where each of the wanted labels stands among `labels`."""
    index = {label: position for position, label in enumerate(labels)}
    try:
        return np.array([index[label] for label in checked_labels(wanted, kind)], dtype=np.int64)
    except KeyError as missing:
        raise unknown_label(missing.args[0], labels, kind) from None


def unknown_label(label: Label, labels: Sequence[Label], kind: str) -> InputError:
    by_text = {str(known): known for known in labels[:20_000]}
    if close := difflib.get_close_matches(str(label), by_text):
        hint = f"Did you mean {' or '.join(repr(by_text[text]) for text in close)}?"
    else:
        hint = f"The {kind}s are {listed(labels)}."
    return InputError(f"There is no {kind} {label!r}. {hint}")


def listed(values: Iterable[Any], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    values = list(values)
    rest = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(repr(value) for value in values[:most]) + rest


def counted(count: SupportsInt, noun: str) -> str:
    return f"1 {noun}" if int(count) == 1 else f"{int(count):,} {noun}s"
