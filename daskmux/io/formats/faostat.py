"""FAOSTAT's detailed trade matrix: a layer for each item, and edges from exporter to importer."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io.assembly import Edges
from daskmux.io.dialects import file_sheet
from daskmux.io.format import Format
from daskmux.io.headers import plain
from daskmux.io.numerals import numbers
from daskmux.io.raw_tables import Column, RawTable, Sheet, as_labels, flags, is_empty, require_cells
from daskmux.io.request import Request
from daskmux.network.labels import counted, listed

_REPORTER, _PARTNER, _ITEM, _ITEM_CODE, _VALUE, _ELEMENT, _UNIT, _YEAR = range(8)
_CHOICES = {"year": _YEAR, "element": _ELEMENT, "unit": _UNIT}
_GROUPS_OF_COUNTRIES = re.compile(
    r"(?i)\btotal\b|\(list\)|\bcountries\b|developing states|^european union|^eu ?\(?\d|adjustment"
    r"|^(world|africa|americas|asia|europe|oceania|caribbean|melanesia|micronesia|polynesia"
    r"|australia (and|&) new zealand|(south|latin) america.*|china \(excl.*"
    r"|(northern|southern|eastern|western|central|middle|south-eastern|sub-saharan) "
    r"(africa|america|asia|europe))( \(excl.*)?$"
)
_GROUPS_OF_ITEMS = re.compile(r"(?i)\btotal\b|\(list\)|^crops and livestock products$")
_RICE = re.compile(r"(?i)(husked )?rice($|,)")
"""Rice in milled equivalent adds up the other kinds, though it has a single item's code."""
_GROUP_CODES = {"itemcode": "", "itemcodefao": "", "itemcodecpc": "'?F"}
"""FAO numbers its groups of items from 1700 to 2199, and puts an F before them among CPC codes."""


def is_faostat(header: Sequence[str]) -> bool:
    return {"reportercountries", "partnercountries"} <= set(map(plain, header))


def read_faostat(sheet: Sheet, request: Request) -> Edges:
    request.format = "faostat"
    header = [plain(name) for name in sheet.header]
    years = [name[1:] for name in header if re.fullmatch(r"y\d{4}", name)]
    code = next((name for name in _GROUP_CODES if name in header), "item")
    value = "value"
    if years:
        year = str(request.option("year"))
        value = f"y{year if year in years else years[0]}"
    wanted = ["reportercountries", "partnercountries", "item", code, value, "element", "unit"]
    wanted += [] if years else ["year"]
    if missing := [name for name in wanted if name not in header]:
        raise InputError(f"{sheet.where} is a FAOSTAT table without the columns {listed(missing)}.")
    table = _chosen_rows(sheet, [header.index(name) for name in wanted], years, request)
    blank = is_empty(table.columns[_VALUE])
    if blank.any():
        request.drop(blank.sum(), "rows without a value")
        request.note(f"Left out {counted(int(blank.sum()), 'row')} without a value.")
    table = _without_aggregates(table.filter(~blank), _GROUP_CODES.get(code), request)
    ends = [require_cells(table, side, "country") for side in (_REPORTER, _PARTNER)]
    names = ["Reporter Countries", "Partner Countries"]
    if len(table) and "import" in table.columns[_ELEMENT][0].as_py().lower():
        ends.reverse()
        names.reverse()
    weight = sheet.header[header.index(value)]
    request.columns = {"layer": "Item", "source": names[0], "target": names[1], "weight": weight}
    items = require_cells(table, _ITEM, "item")
    weights = numbers(table, _VALUE, request)
    return Edges(items, ends[0], ends[1], weights, table.place, directed=True)


def _chosen_rows(sheet: Sheet, keep: list[int], years: list[str], request: Request) -> RawTable:
    """The rows of one year, element and unit. A bulk file never stands in memory whole."""
    chosen = {name: request.option(name) for name in _CHOICES}
    found: dict[str, dict[str, None]] = {name: {} for name in _CHOICES}
    found["year"] = dict.fromkeys(years)
    units_by_element: dict[str, dict[str, None]] = {}
    parts, n_rows = [], 0
    for table in sheet.batches(keep):
        n_rows += len(table)
        texts = [
            c if k == _VALUE else as_labels(c).cast(pa.string())
            for k, c in enumerate(table.columns)
        ]
        table = replace(table, columns=texts)
        for name, position in _CHOICES.items():
            if position == len(texts):
                continue
            values = require_cells(table, position, name).unique().to_pylist()
            found[name].update(dict.fromkeys(values))
            if name == "unit" and chosen["element"] is None:
                _collect_units(table, units_by_element)
            if chosen[name] is not None:
                table = table.filter(_among(table.columns[position], _meant(chosen[name], values)))
        # Once a choice is open, the rest is read only to list what there is to choose from.
        if all(chosen[name] is not None or len(found[name]) < 2 for name in _CHOICES):
            parts.append(table)
    _refuse_open_choices(sheet.where, chosen, found, units_by_element)
    if not parts:
        raise InputError(f"{sheet.where} holds no edges.")
    table = RawTable.joined(parts)
    request.drop(n_rows - len(table), "rows of other years, elements or units")
    taken = [(_meant(chosen[name], list(v)) or list(v) or ["none"])[0] for name, v in found.items()]
    request.note(f"Took {len(table):,} of {counted(n_rows, 'row')}: {', '.join(taken)}.")
    return table


def _collect_units(table: RawTable, units: dict[str, dict[str, None]]) -> None:
    pairs = pc.binary_join_element_wise(table.columns[_ELEMENT], table.columns[_UNIT], "\0")
    for element, unit in (pair.split("\0") for pair in pairs.unique().to_pylist()):
        units.setdefault(element, {})[unit] = None


def _meant(choice: object, values: list[str]) -> list[str]:
    return [value for value in values if plain(value) == plain(choice)]


def _among(column: Column, values: list[str]) -> np.typing.NDArray[np.bool_]:
    return flags(pc.is_in(column, pa.array(values, pa.string())))


def _refuse_open_choices(
    where: str,
    chosen: dict[str, object],
    found: dict[str, dict[str, None]],
    units_by_element: dict[str, dict[str, None]],
) -> None:
    problems = []
    for name, values in found.items():
        choices = f"{name}= (--{name}): {listed(sorted(values), 100)}"
        if chosen[name] is not None and not _meant(chosen[name], list(values)):
            if values:
                problems.append(f"{choices}; there is no {chosen[name]!r}")
        elif chosen[name] is None and len(values) > 1:
            settled = name == "unit" and max(map(len, units_by_element.values()), default=0) == 1
            problems.append(f"{choices} (the element settles it)" if settled else choices)
    if problems:
        raise InputError(
            f"{where}: figures of different years, elements or units must not be added up. Choose "
            f"one of each. {'. '.join(problems)}."
        )


def _without_aggregates(table: RawTable, code_prefix: str | None, request: Request) -> RawTable:
    """Leave out the rows that add up other rows."""
    ends = [table.columns[_REPORTER], table.columns[_PARTNER]]
    areas = sorted({area for column in ends for area in column.unique().drop_null().to_pylist()})
    groups = [area for area in areas if _GROUPS_OF_COUNTRIES.search(area)]
    if "China" in areas and "China, mainland" in areas:
        groups.append("China")
    items = table.columns[_ITEM]
    names = items.unique().drop_null().to_pylist()
    item_groups = list(filter(_GROUPS_OF_ITEMS.search, names))
    if len(rice := list(filter(_RICE.match, names))) > 1:
        item_groups += [name for name in rice if "milled equivalent" in name]
    if code_prefix is not None:
        pattern = rf"^{code_prefix}(1[789]|2[01])\d\d$"
        coded = items.filter(pc.match_substring_regex(table.columns[_ITEM_CODE], pattern))
        item_groups += coded.unique().to_pylist()
    total = _among(ends[0], groups) | _among(ends[1], groups) | _among(items, item_groups)
    if total.any():
        request.drop(total.sum(), "rows of totals")
        request.note(
            f"Left out {counted(int(total.sum()), 'row')} of totals and aggregates: "
            f"{listed(dict.fromkeys(groups + item_groups), 30)}."
        )
    return table.filter(~total)


# Any table is taken for FAOSTAT's by its header, so no file needs to be recognised here.
FORMAT = Format(
    "faostat",
    lambda source, request: read_faostat(file_sheet(source, request), request),
    options=tuple(_CHOICES),
)
