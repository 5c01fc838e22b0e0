"""Files that give the label of each node or layer id, as published lists and muxViz have them."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Names
from daskmux.io.delimited import Row, split_rows
from daskmux.io.headers import plain
from daskmux.io.numerals import typed_values
from daskmux.io.request import Request
from daskmux.io.sources import Source, unpacked_name
from daskmux.io.table_writers import write_lines
from daskmux.network import DIRECTION_NAMES, Label, Multiplex
from daskmux.network.labels import listed

ENDINGS = {"node": ("nodes", "layout"), "layer": ("layers",)}
ID_COLUMN = re.compile(r"(node|layer)?(id|index)|node|layer")
BETWEEN_LAYERS = "# between layers: "
"""Starts the comment that gives the direction of the edges between layers."""
_HEADER_START = re.compile(
    r'(?i)#? *(?:""[,;\t])?"?(?:(?:node|layer)?[ _]?id|index)\b"? *([,;\t]?)'
)
_LABELS = ("nodelabel", "layerlabel", "label", "name", "nodename", "layername")
_DIRECTIONS = {
    **dict.fromkeys(("true", "directed", "1"), True),
    **dict.fromkeys(("false", "undirected", "0"), False),
    **dict.fromkeys(("", "unstated")),
}


def label_file_stem(edge_file: str) -> str:
    """NAME, for NAME_multiplex.edges or NAME.edges."""
    return re.sub(r"[_.-](multiplex|edges)$", "", Path(unpacked_name(edge_file)).stem)


def labels_beside(file: Source, kind: str, request: Request, stem: str = "") -> Names | None:
    """Read NAME_nodes.txt or NAME_layers.txt, if it is there."""
    if not request.option("labels", True):
        return None
    packing = file.file_name.removeprefix(file.name)
    for ending in ENDINGS[kind]:
        for suffix in dict.fromkeys([".txt", f".txt{packing}"]):
            candidate = file.beside(f"{stem or label_file_stem(file.name)}_{ending}{suffix}")
            if candidate.is_file():
                return read_labels(candidate, kind, request)
    return None


def read_labels(source: Source, kind: str, request: Request) -> Names:
    """Read `id label` lines, with or without a header. Further columns are data about nodes."""
    content = text.whole_text(source, request)
    delimiter, header, rows = _rows(content, source)
    names = [plain(name) for name in header]
    id_at = next((k for k, name in enumerate(names) if ID_COLUMN.fullmatch(name)), 0)
    label_at = next((names.index(name) for name in _LABELS if name in names), id_at)
    for line, cells in rows:
        if len(cells) <= max(label_at, id_at) or not cells[id_at]:
            raise InputError(f"{source}, line {line}: an id and its label are expected.")
        if (spare := len(cells) - len(header)) > 0 and label_at > id_at:  # It holds bare spaces.
            label = slice(label_at, label_at + spare + 1)
            cells[label] = [delimiter.join(cells[label]).rstrip(delimiter)]
        cells += [""] * -spare
    labels = by_id(((n, cells[id_at], cells[label_at]) for n, cells in rows), source)
    ids = [cells[id_at] for _, cells in rows]
    others = {header[k]: k for k, name in enumerate(names) if name and k not in (id_at, label_at)}
    request.label_files.append(source.file_name)
    if kind == "node":
        values = {
            name: typed_values([c[k] for _, c in rows], request) for name, k in others.items()
        }
        data = {name: dict(zip(ids, column, strict=True)) for name, column in values.items()}
        return Names(labels, source.file_name, data=data)
    directed: dict[str | None, bool | None] = {None: direction_between(content)}
    for line, cells in rows if "directed" in names else ():
        word = cells[names.index("directed")]
        directed[cells[id_at]] = direction(word, f"{source}, line {line}".__str__)
    if ignored := [name for name in others if plain(name) != "directed"]:
        request.note(f"Ignored {listed(ignored)} in {source.file_name}.")
    return Names(labels, source.file_name, directed)


def by_id(rows: Iterable[tuple[int, str, str]], source: Source) -> dict[str, str]:
    """Labels from rows of line, id and label. A row may stand twice, but an id has one label."""
    labels: dict[str, str] = {}
    for line, id_, label in rows:
        if labels.setdefault(id_, label or id_) != (label or id_):
            raise InputError(f"{source}, line {line}: this id has another label further up.")
    return labels


def _rows(content: str, source: Source) -> tuple[str, list[str], list[Row]]:
    """The delimiter, the header, and the rows below it. A title may stand above."""
    lines = list(enumerate(text.lines_of(content[: text.HEAD_LETTERS]), 1))
    filled = [(number, line.strip()) for number, line in lines if line.strip(" \t,;")]
    top = [(n, line) for n, line in filled if line[0] != "#" or _HEADER_START.match(line)][:20]
    if not top:
        return " ", ["id", "label"], []
    headers = [(number, line) for number, line in top if _HEADER_START.match(line)]
    number, first = top[0] if top[0][1][0].isdigit() or not headers else headers[0]
    mark = _HEADER_START.match(first) or re.match(r"[^\s,;]* *([,;\t]?)", first)
    delimiter = (mark and mark[1]) or " "
    rows = [row for row in split_rows(content, delimiter, source, True) if row.line >= number]
    rows = [row for row in rows if "".join(row.cells).strip(",;")]
    header = [c for row in split_rows(first.lstrip("# "), delimiter, source) for c in row.cells]
    names = [plain(name) for name in header]
    if not any(map(ID_COLUMN.fullmatch, names)) and names[:1] != ["nodelabel"]:
        return delimiter, ["id", "label"][: len(header)], rows
    rows = [row for row in rows if row.line > number]
    if rows and all(len(cells) == len(header) + 1 for _, cells in rows):
        # R writes a name before each row, and none for it in the header.
        numbered = all(cells[0].isdigit() and cells[1].isdigit() for _, cells in rows)
        if first.startswith('"') or all(cells[0] == cells[1] for _, cells in rows):
            header = ["", *header]
        elif numbered:
            raise InputError(
                f"{source} has one more field in each row than in its header. If the first is a "
                "row name, save it with row.names=FALSE. If not, put the labels in quotes."
            )
    return delimiter, header, rows


def direction(cell: object, place: Callable[[], str]) -> bool | None:
    if (word := str(cell).lower()) not in _DIRECTIONS:
        raise InputError(f"{place()}: directed must be true, false or empty; got {cell!r}.")
    return _DIRECTIONS[word]


def direction_between(content: str) -> bool | None:
    found = re.search(rf"(?m)^{BETWEEN_LAYERS}((?:un)?directed)\s*$", content)
    return _DIRECTIONS[found[1]] if found else None


def write_layer_file(net: Multiplex, ids: Sequence[Label], path: Path) -> None:
    columns: dict[str, Sequence[Any]] = {"layerID": ids, "layerLabel": net.layers}
    if set(net.directed) != {None}:
        columns["directed"] = [DIRECTION_NAMES[directed] for directed in net.directed]
    write_lines(path, [*_lines(columns.items()), *comment_between(net)])


def comment_between(net: Multiplex) -> list[str]:
    between = net.interlayer_edges
    return [BETWEEN_LAYERS + DIRECTION_NAMES[between.directed]] if between.n_edges else []


def write_node_file(net: Multiplex, ids: Sequence[Label], path: Path) -> None:
    data = [(name, values.tolist()) for name, values in net.node_columns.items()]
    write_lines(path, _lines([("nodeID", ids), ("nodeLabel", net.nodes), *data]))


def _lines(columns: Iterable[tuple[str, Sequence[Any]]]) -> list[str]:
    cells = [[quoted(cell) for cell in (name, *values)] for name, values in columns]
    return [" ".join(row) for row in zip(*cells, strict=True)]


def quoted(cell: object, special: str = r"""[\s,;#'"]|^$""") -> str:
    content = "NA" if cell != cell else str(cell)
    return '"{}"'.format(content.replace('"', '""')) if re.search(special, content) else content
