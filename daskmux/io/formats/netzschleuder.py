"""Netzschleuder's CSV: edges.csv, with node names in nodes.csv and layer names in gprops.csv."""

import ast
import csv
import re

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges, Names
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_tables import table_edges, whole_table
from daskmux.io.format import Format
from daskmux.io.numerals import typed_values
from daskmux.io.request import Request
from daskmux.io.sources import Source


def _recognises(source: Source, request: Request) -> bool:
    return source.name == "edges.csv" and bool(re.match(r"#\s*source", text.head(source, request)))


def _read(source: Source, request: Request) -> Edges:
    properties = _properties(source.beside("gprops.csv"), request)
    request.name = properties.get("name") or request.name
    edges = table_edges(whole_table(file_sheet(source, request), request), request, request.name)
    if not request.option("labels", True):
        return edges
    if "layer" in request.columns:
        edges = edges._replace(layers=_layer_names(properties.get("layer_key"), request))
    return edges._replace(nodes=_node_names(source.beside("nodes.csv"), request))


def _properties(file: Source, request: Request) -> dict[str, str]:
    lines = text.lines_of(text.whole_text(file, request)) if file.is_file() else []
    found = (re.fullmatch(r'(name|layer_key),"?(.*?)"?\s*', line) for line in lines)
    return {match[1]: re.sub(r'\\"|""', '"', match[2]) for match in found if match}


def _layer_names(key: str | None, request: Request) -> Names | None:
    if key is None:
        return None
    try:
        labels = {str(id_): str(label) for id_, label in ast.literal_eval(key).items()}
    except ValueError, TypeError, SyntaxError, AttributeError, RecursionError, MemoryError:
        raise InputError(
            f"{request.where}: the layer_key in gprops.csv is damaged. To read the ids alone, use "
            "labels=False (--no-labels)."
        ) from None
    request.label_files.append("gprops.csv")
    return Names(labels, "gprops.csv")


def _node_names(file: Source, request: Request) -> Names | None:
    if not file.is_file():
        return None
    # Unlike other label files, these escape with a backslash.
    lines = (f"{line}\n" for line in text.lines_of(text.whole_text(file, request)))
    reader = csv.reader(lines, skipinitialspace=True, escapechar="\\")
    try:
        header, *rows = (row for row in reader if row)
        columns = dict(zip(header, zip(*rows, strict=True), strict=True))
    except csv.Error, ValueError:
        raise InputError(f"{file} needs a header, and rows with a cell for each column.") from None
    ids = columns.pop(header[0])
    named = [
        name for key in ("name", "label", "nodelabel") for name in columns if name.lower() == key
    ]
    names = columns.pop(named[0]) if named else ids
    data = {name: typed_values(cells, request) for name, cells in columns.items()}
    # _pos is where graph-tool drew each node, as "array([x, y])".
    points = [re.findall(r"-?[\d.]+(?:e[+-]?\d+)?", str(cell)) for cell in data.get("_pos", ())]
    if points and all(len(point) == 2 for point in points) and not {"x", "y"} & set(data):
        del data["_pos"]
        data["x"], data["y"] = (typed_values(axis, request) for axis in zip(*points, strict=True))
    request.label_files.append("nodes.csv")
    labels = {id_: name or id_ for id_, name in zip(ids, names, strict=True)}
    by_id = {name: dict(zip(ids, values, strict=True)) for name, values in data.items()}
    return Names(labels, "nodes.csv", data=by_id)


FORMAT = Format("netzschleuder", _read, recognises=_recognises)
