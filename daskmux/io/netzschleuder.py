"""Netzschleuder's CSV: edges.csv, with node names in nodes.csv and layer names in gprops.csv."""

import ast
import csv
import re

from daskmux.errors import InputError
from daskmux.io.assembly import Names
from daskmux.io.edge_lists import file_sheet, from_table, whole_table
from daskmux.io.ragged import Lines
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network import Multiplex


def read_netzschleuder(source: Source, request: Request) -> Multiplex:
    request.format = "netzschleuder"
    properties = _properties(source.beside("gprops.csv"))
    request.name = properties.get("name") or request.name
    table = whole_table(file_sheet(source, request), request)
    nodes = layers = None
    if request.option("labels", True):
        nodes = _node_names(source.beside("nodes.csv"), request)
        layers = _layer_names(properties.get("layer_key"), request)
    return from_table(table, request, request.name, None, nodes, layers)


def _properties(file: Source) -> dict[str, str]:
    lines = Lines.of(file).pairs() if file.is_file() else []
    found = (re.fullmatch(r'(name|layer_key),"?(.*?)"?\s*', line) for _, line in lines)
    return {match[1]: re.sub(r'\\"|""', '"', match[2]) for match in found if match}


def _layer_names(key: str | None, request: Request) -> Names | None:
    if key is None:
        return None
    try:
        labels = {str(id_): str(label) for id_, label in ast.literal_eval(key).items()}
    except (ValueError, TypeError, SyntaxError, AttributeError, RecursionError, MemoryError):
        raise InputError(
            f"{request.where}: the layer_key in gprops.csv is damaged. To read the ids alone, use "
            "labels=False (--no-labels)."
        ) from None
    request.label_files.append("gprops.csv")
    return Names(labels, "gprops.csv")


def _node_names(file: Source, request: Request) -> Names | None:
    if not file.is_file():
        return None
    # Unlike other label files, these escape with a backslash, and a cell may span lines.
    reader = csv.reader(
        (f"{line}\n" for _, line in Lines.of(file).pairs()), skipinitialspace=True, escapechar="\\"
    )
    try:
        header = [name.lower() for name in next(reader, [])]
        at = next((header.index(n) for n in ("name", "label", "nodelabel") if n in header), 0)
        labels = {row[0]: row[at] or row[0] for row in reader if row}
    except (csv.Error, IndexError):
        raise InputError(
            f"{file}, line {reader.line_num}: an index and a name are expected."
        ) from None
    request.label_files.append("nodes.csv")
    return Names(labels, "nodes.csv")
