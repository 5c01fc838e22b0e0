"""Which subjects a test compares: their two groups, and in a paired test their partners."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd
import xarray as xr

from daskmux.analyses.cohorts.cohort import Cohort
from daskmux.errors import InputError
from daskmux.io.plain_tables import read_table
from daskmux.network.labels import counted, listed, unknown_label


class Design(NamedTuple):
    """The names of two groups, and their subjects' positions. Partners stand at the same place."""

    names: list[str]
    first: list[int]
    second: list[int]


def design_of(cohort: Cohort, groups: Any, column: Any, paired_by: Any, between: Any) -> Design:
    """Check the arguments of `group_test` that say who is compared."""
    if isinstance(groups, str | os.PathLike | pd.DataFrame):
        groups, paired_by = _from_table(cohort, groups, column, paired_by)
    elif column is not None:
        raise InputError("column names a column of a table, and groups is no table.")
    group = _by_subject("group", groups, cohort.subjects)
    _require_all("group", group, range(len(group)), cohort.subjects)
    names = _two_names(group, between)
    first, second = ([row for row, own in enumerate(group) if own == name] for name in names)
    for name, rows in zip(names, (first, second), strict=True):
        if len(rows) < 2:
            raise InputError(f"A test needs two subjects in each group, and {name!r} has one.")
    if paired_by is not None:
        key = _by_subject("paired_by", paired_by, cohort.subjects)
        _require_all("paired_by", key, first + second, cohort.subjects)
        second = _partners(key, Design(names, first, second))
    return Design(names, first, second)


def _from_table(cohort: Cohort, source: Any, column: Any, paired_by: Any) -> tuple[Any, Any]:
    if isinstance(source, pd.DataFrame):
        has_labels = source.index.name is not None or source.index.dtype.kind not in "iu"
        source = source.reset_index() if has_labels else source
    table = read_table(source)
    header = list(table.columns)
    if len(set(header)) < len(header):
        raise InputError(f"Two columns of the table of groups have one name: {listed(header)}.")
    subject_column = cohort.dim if cohort.dim in header else header[0]
    pair_columns = [paired_by] if isinstance(paired_by, str) else []
    if column is None:
        others = [name for name in header if name not in (subject_column, *pair_columns)]
        if "group" not in others and len(others) != 1:
            raise InputError(
                "The table needs a column of subjects and one of groups. Name the second with "
                f"column= (--column). It has {listed(header, 20)}."
            )
        column = "group" if "group" in others else others[0]
    for name in (column, *pair_columns):
        if name not in header:
            raise unknown_label(name, header, "column")
    table = table.set_index(subject_column, drop=False)
    return table[column], table[paired_by] if pair_columns else paired_by


def _by_subject(name: str, given: Any, subjects: Sequence[Any]) -> list[str]:
    """Each subject's value as text, or "" if it has none. Labels are matched by their text."""
    if isinstance(given, xr.DataArray) and given.ndim == 1:
        given = given.to_series() if given.indexes else given.values
    if isinstance(given, Mapping | pd.Series):
        items = list(given.items())
    elif isinstance(given, Iterable) and not isinstance(given, str | set):
        if len(values := list(given)) != len(subjects):
            raise InputError(f"Got {counted(len(values), name)} for {len(subjects):,} subjects.")
        items = list(zip(subjects, values, strict=True))
    else:
        raise InputError(
            f"{name} needs a value for each subject: a mapping, a list in the cohort's order, or "
            f"a column of the table of groups; got {given!r}."
        )
    value_of: dict[str, str] = {}
    for subject, value in items:
        if not pd.api.types.is_scalar(value):
            raise InputError(f"Map each subject to one {name}; {subject!r} has {value!r}.")
        text = "" if pd.isna(value) else str(value)
        if value_of.setdefault(str(subject), text) != text:
            raise InputError(f"The subject {subject!r} is listed twice, with another {name}.")
    return [value_of.get(str(subject), "") for subject in subjects]


def _require_all(name: str, values: list[str], rows: Iterable[int], subjects: list[Any]) -> None:
    if lacking := [subjects[row] for row in rows if not values[row]]:
        raise InputError(
            f"No {name} is given for {listed(lacking)}. Subjects go by their labels in the batch, "
            "which a table has in its first column, under a header. To leave some out, put them in "
            "a third group."
        )


def _two_names(group: list[str], between: Any) -> list[str]:
    known = sorted(set(group))
    if between is None:
        if len(known) != 2:
            remedy = " Choose two with between= (--between)." if len(known) > 2 else ""
            raise InputError(f"A test compares two groups; got {listed(known)}.{remedy}")
        return known
    is_list = isinstance(between, Iterable) and not isinstance(between, str | set)
    names = [str(name) for name in between] if is_list else []
    if len(names) != 2 or names[0] == names[1]:
        raise InputError(f"between must name two different groups; got {between!r}.")
    for name in names:
        if name not in known:
            raise unknown_label(name, known, "group")
    return names


def _partners(key: list[str], design: Design) -> list[int]:
    """The second group, in the order of its partners in the first."""
    sides: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
    for side, rows in enumerate((design.first, design.second)):
        for row in rows:
            sides[key[row]][side].append(row)
    for value, (first, second) in sides.items():
        if len(first) != 1 or len(second) != 1:
            raise InputError(
                f"Each value of paired_by needs one subject in each group, but {value!r} has "
                f"{len(first)} in {design.names[0]!r} and {len(second)} in {design.names[1]!r}."
            )
    return [sides[key[row]][1][0] for row in design.first]
