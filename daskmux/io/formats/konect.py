"""KONECT's out.* files: `source target [weight [time]]`, below a line such as `% sym positive`."""

import re
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_tables import edges_in, whole_table
from daskmux.io.format import Format
from daskmux.io.request import Request
from daskmux.io.sources import Source

_FIRST_LINE = re.compile(r"\s*%\s*(sym|asym|bip)\s+[a-z]+\b")
_ROLES = ("source", "target", "weight", "time")


def _read(source: Source, request: Request) -> Edges:
    table = whole_table(file_sheet(source, request), request)
    first_line = _FIRST_LINE.match(text.head(source, request))
    if not first_line or not 2 <= len(table.columns) <= 4:
        raise InputError(f"{source} needs a line such as '% sym positive', then 2 to 4 columns.")
    found = {role: position for position, role in enumerate(_ROLES[: len(table.columns)])}
    if request.option("weight") is False:
        found.pop("weight", None)
    if request.option("window") is None and "time" in found:
        del found["time"]
        request.note("The last column is a time. To cut it into layers, give window= (--window).")
    if first_line[1] == "bip":
        request.note("The two sides number their nodes apart, so they are 'left 1', 'right 1' etc.")
        sides = zip(("left", "right"), table.columns, strict=False)
        ends = [
            pc.binary_join_element_wise(side, ids.cast(pa.string()), " ") for side, ids in sides
        ]
        table = replace(table, columns=[*ends, *table.columns[2:]])
    request.columns = {role: f"column {position + 1}" for role, position in found.items()}
    edges = edges_in(table, found, request, source.name.removeprefix("out."))
    return edges._replace(directed=first_line[1] == "asym", repeats="sum")


FORMAT = Format(
    "konect",
    _read,
    recognises=lambda source, request: bool(_FIRST_LINE.match(text.head(source, request))),
)
