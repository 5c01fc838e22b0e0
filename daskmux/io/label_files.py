"""Files that give the label of each node or layer id, as published lists and muxViz have them."""

import re

import numpy as np

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Names
from daskmux.io.headers import plain
from daskmux.io.ragged import Cells, Lines
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import is_empty
from daskmux.network.labels import listed

ENDINGS = {"node": ("nodes", "layout"), "layer": ("layers",)}
_ID = re.compile(r"(node|layer)?(id|index)|node|layer")
_HEADER_START = re.compile(r'(?i)#? *"?(?:(?:node|layer)?[ _]?id|index)\b"? *([,;\t]?)')
_LABELS = ("nodelabel", "layerlabel", "label", "name", "nodename", "layername")
_DIRECTIONS = {
    "true": True,
    "directed": True,
    "1": True,
    "false": False,
    "undirected": False,
    "0": False,
}


def label_file_stem(edge_stem: str) -> str:
    return re.sub(r"[_.-](multiplex|edges)$", "", edge_stem)


def labels_beside(edge_file: Source, kind: str, request: Request) -> Names | None:
    """For NAME_multiplex.edges or NAME.edges, read NAME_nodes.txt or NAME_layers.txt."""
    if not request.option("labels", True):
        return None
    packing = edge_file.file_name.removeprefix(edge_file.name)
    for ending in ENDINGS[kind]:
        for suffix in dict.fromkeys([".txt", f".txt{packing}"]):
            candidate = edge_file.beside(f"{label_file_stem(edge_file.stem)}_{ending}{suffix}")
            if candidate.is_file():
                return read_labels(candidate, request)
    return None


def read_labels(source: Source, request: Request) -> Names:
    """Read `id label` lines, with or without a header. A label may hold bare spaces."""
    delimiter, header, cells = _rows(source)
    id_at = next((k for k, name in enumerate(header) if _ID.fullmatch(name)), 0)
    label_at = next((header.index(name) for name in _LABELS if name in header), id_at)
    ids, labels = cells.column(id_at), cells.column(label_at).to_pylist()
    cells.refuse((cells.widths <= label_at) | is_empty(ids), "an id and its label are expected")
    spare = np.maximum(cells.widths - len(header), 0) * (label_at > id_at)
    for row in np.flatnonzero(spare).tolist():
        labels[row] = delimiter.join(cells.row(row)[label_at : label_at + spare[row] + 1])
    ids = ids.to_pylist()
    if "" in labels:
        labels = [label or id_ for id_, label in zip(ids, labels, strict=True)]
    directed = {}
    if "directed" in header:
        words = enumerate(cells.column(header.index("directed") + spare).to_pylist())
        directed = {ids[row]: direction(word, cells.place(row)) for row, word in words}
    request.label_files.append(source.file_name)
    used = (id_at, label_at)
    if ignored := [name for k, name in enumerate(header) if k not in used and name != "directed"]:
        request.remarks.append(f"Ignored {listed(ignored)} in {source.file_name}.")
    return Names(cells.by_id(ids, labels), source.file_name, directed)


def _rows(source: Source) -> tuple[str, list[str], Cells]:
    """The delimiter, the header's names, and the rows below it. A title may stand above."""
    lines = Lines.of(source)
    comments = lines.starting("#")
    comments[:20] = [_is_comment(line) for _, line in lines[:20].pairs()]
    lines = lines.filter(~comments)
    top = [line for _, line in lines[:20].pairs()] or [""]
    headers = (k for k, line in enumerate(top) if _HEADER_START.match(line))
    first = 0 if top[0][:1].isdigit() else next(headers, 0)
    mark = _HEADER_START.match(top[first]) or re.match(r"[^\s,;]* *([,;\t]?)", top[first])
    delimiter = (mark and mark[1]) or " "
    header = [plain(cell) for cell in text.cells_of(top[first], delimiter)]
    if any(map(_ID.fullmatch, header)) or header[:1] == ["nodelabel"]:
        return delimiter, header, lines[first + 1 :].split(delimiter)
    return delimiter, ["id", "label"][: len(header)], lines.split(delimiter)


def _is_comment(line: str) -> bool:
    """A header may start with # too."""
    return line.startswith("#") and not _HEADER_START.match(line)


def direction(cell: object, place: str) -> bool | None:
    word = "" if cell is None else str(cell).lower()
    if word not in (*_DIRECTIONS, "", "unstated"):
        raise InputError(f"{place}: directed must be true, false or empty; got {cell!r}.")
    return _DIRECTIONS.get(word)
