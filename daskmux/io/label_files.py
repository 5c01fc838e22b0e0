"""Files that give the label of each node or layer id, as published lists and muxViz have them."""

import re

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Names
from daskmux.io.headers import plain
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network_labels import listed

ENDINGS = {"node": ("nodes", "layout"), "layer": ("layers",)}
_ID = re.compile(r"(node|layer)?(id|index)|node|layer")
_FIRST_CELL = re.compile(r'(?i)#? *"?((?:node|layer)?[ _]?(?:id|index)|\d+)\b"? *([,;\t]?)')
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
    delimiter, rows = _rows(source)
    header = [plain(cell) for cell in rows[0][1]] if rows else []
    if any(map(_ID.fullmatch, header)) or header[:1] == ["nodelabel"]:
        rows.pop(0)
    else:
        header = ["id", "label"][: len(header)]
    id_at = next((k for k, name in enumerate(header) if _ID.fullmatch(name)), 0)
    label_at = next((header.index(name) for name in _LABELS if name in header), id_at)
    labels: dict[str, str] = {}
    directed: dict[str, bool | None] = {}
    for line, cells in rows:
        if (spare := len(cells) - len(header)) > 0 and label_at > id_at:
            pieces = slice(label_at, label_at + spare + 1)
            cells[pieces] = [delimiter.join(cells[pieces])]
        if len(cells) <= max(id_at, label_at) or not cells[id_at]:
            raise InputError(f"{source}, line {line}: an id and its label are expected.")
        id_, label = cells[id_at], cells[label_at] or cells[id_at]
        if labels.setdefault(id_, label) != label:
            raise InputError(f"{source}, line {line}: the id {id_!r} has two labels.")
        if "directed" in header[: len(cells)]:
            directed[id_] = direction(cells[header.index("directed")], f"{source}, line {line}")
    request.label_files.append(source.file_name)
    used = (id_at, label_at)
    if ignored := [name for k, name in enumerate(header) if k not in used and name != "directed"]:
        request.remarks.append(f"Ignored {listed(ignored)} in {source.file_name}.")
    return Names(labels, source.file_name, directed)


def _rows(source: Source) -> tuple[str, list[tuple[int, list[str]]]]:
    """The delimiter, and each line's number and cells, from the header on."""
    lines = [
        (number, line)
        for number, line in text.lines(source)
        if line.strip(" \t\r\n,;") and not _is_comment(line)
    ]
    starts = [_FIRST_CELL.match(line) for _, line in lines[:20]]
    first, start = next(((k, start) for k, start in enumerate(starts) if start), (0, None))
    if start is None or (first and not _ID.fullmatch(plain(start[1]))):
        first, start = 0, re.match(r"([^\s,;]*) *([,;\t]?)", lines[0][1] if lines else "")
    delimiter = (start and start[2]) or " "
    return delimiter, [(number, text.cells_of(line, delimiter)) for number, line in lines[first:]]


def _is_comment(line: str) -> bool:
    """Netzschleuder's header starts with # too."""
    return line.startswith("#") and not re.match(
        r"(?i)#\s*(index|(node|layer)?_?id)\b[ ,;\t]", line
    )


def direction(cell: object, place: str) -> bool | None:
    word = "" if cell is None else str(cell).lower()
    if word not in (*_DIRECTIONS, "", "unstated"):
        raise InputError(f"{place}: directed must be true, false or empty; got {cell!r}.")
    return _DIRECTIONS.get(word)
