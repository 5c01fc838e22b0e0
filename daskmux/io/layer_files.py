"""One file for each layer: in muxViz's configuration, multired's file_list, or a folder."""

import bisect
import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

import numpy as np
import pyarrow as pa

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.assembly import Edges, Names, assemble
from daskmux.io.edge_lists import file_sheet, from_table, table_edges, whole_table
from daskmux.io.label_files import read_labels
from daskmux.io.positions import EXTENDED, SINGLE_LAYER
from daskmux.io.ragged import Lines
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table import Table, join
from daskmux.network import Multiplex

_PATH = re.compile(r".*[^\s.]\.(txt|edges|edgelist|csv|tsv|dat|gz|bz2|xz)", re.IGNORECASE)


def lists_files(source: Source, head: Sequence[str]) -> bool:
    """Whether this text is a list of other files."""
    _, cells = next(_entries(enumerate(head, 1)), (0, []))
    if source.name == "file_list" or not cells:
        return bool(cells)
    first, *rest = cells
    if not _PATH.fullmatch(first):
        return (
            not rest and len(first.split()) == 1 and "," not in first and _is_beside(source, first)
        )
    alone = not rest and not re.search(r"[\s,]", first)
    return alone or "config" in source.name or _find(source, first) is not None


def _is_beside(source: Source, name: str) -> bool:
    return len(name) < 100 and not source.on_web and source.beside(name).is_file()


def read_file_list(source: Source, request: Request) -> Multiplex:
    """Read lines of `edges`, of `edges;label;layout`, or one line of `edges;layers;layout`."""
    entries = list(_entries(Lines.of(source).pairs()))
    limits.within(len(entries), limits.LAYER_FILES, "layer files", source.where)
    request.format = "muxviz" if any(len(cells) > 1 for _, cells in entries) else "multired"

    def found(line: int, path: str) -> Source:
        if (file := _find(source, path)) is None:
            raise InputError(f"{source}, line {line}: there is no file {path[:200]!r}.")
        return file

    padded = ((line, [*cells, "", ""]) for line, cells in entries)
    rows = [(line, cells[0], cells[1], cells[2]) for line, cells in padded]
    use_labels = request.option("labels", True)
    layouts = {layout: line for line, _, _, layout in reversed(rows) if layout and use_labels}
    nodes = _one_layout([found(line, path) for path, line in layouts.items()], request)
    if len(rows) == 1 and _PATH.fullmatch(rows[0][2]):
        line, edge_path, layer_path, _ = rows[0]
        layers = read_labels(found(line, layer_path), request) if use_labels else None
        table = whole_table(file_sheet(found(line, edge_path), request), request)
        return from_table(table, request, request.name, EXTENDED, nodes, layers)
    files = [found(line, path) for line, path, _, _ in rows]
    return read_layers(files, [label for _, _, label, _ in rows], nodes, request)


def _entries(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, list[str]]]:
    return (
        (number, text.cells_of(line.strip(), _delimiter(line)))
        for number, line in lines
        if line.strip(" \t\r\n;") and not line.lstrip().startswith(("#", "sep="))
    )


def _delimiter(line: str) -> str:
    """A semicolon, unless a spreadsheet has saved the list with its own."""
    first = _PATH.match(line.strip('"').replace(",", "\n").replace("\t", "\n"))
    return ";" if ";" in line or not first else "\t" if "\t" in line else ","


def _find(listing: Source, path: str) -> Source | None:
    """muxViz's paths start at its own folder, wherever the data has been moved to since."""
    parts = path.replace("\\", "/").split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))][-12:]
    above = [posixpath.join(*[".."] * levels, *parts) for levels in (1, 2) if len(parts) > 1]
    for candidate in tails if listing.on_web else tails + above:
        if 0 < len(candidate) < 250 and (file := listing.beside(candidate)).is_file():
            return file
    return None


def _one_layout(files: Sequence[Source], request: Request) -> Names | None:
    labels: dict[str, str] = {}
    for file in files:
        for id_, label in read_labels(file, request).labels.items():
            if labels.setdefault(id_, label) != label:
                raise InputError(
                    f"{file} calls the node {id_} {label!r}, but another layout differs."
                )
    return Names(labels, files[0].file_name) if files else None


def read_layers(
    files: Sequence[Source], labels: Sequence[str], nodes: Names | None, request: Request
) -> Multiplex:
    """Read `source target [weight]` from each file. An unlabelled layer takes its name."""
    parts = []
    for number, file in enumerate(files, 1):
        table = whole_table(file_sheet(file, request), request)
        if request.format == "folder" and not request.option("columns"):
            _refuse_multiplex(table)
        edges, _ = table_edges(table, request, str(number), SINGLE_LAYER)
        if len(edges.layer.unique()) > 1:
            raise InputError(f"{file} holds several layers, where one is expected. Read it alone.")
        parts.append(edges._replace(layer=pa.chunked_array([pa.repeat(number, len(edges.layer))])))
    starts = [0, *accumulate(len(part.layer) for part in parts)]

    def place(row: int) -> str:
        position = bisect.bisect_right(starts, row) - 1
        return parts[position].place(row - starts[position])

    layer, source, target = (join([part[column] for part in parts]) for column in range(3))
    weights = [np.ones(len(part.layer)) if part.weight is None else part.weight for part in parts]
    named = zip(labels, files, strict=True)
    layers = {str(number): label or file.stem for number, (label, file) in enumerate(named, 1)}
    request.columns.pop("layer", None)
    edges = Edges(layer, source, target, np.concatenate([np.ones(0), *weights]), place)
    return assemble(edges, request, nodes, Names(layers, request.where))


def _refuse_multiplex(table: Table) -> None:
    """Nothing says that a folder's files are single layers, so look for `layer source target`."""
    if table.header or len(table.columns) != 3 or len(table) < 10:
        return
    first, second, third = (column[:10_000].to_pylist() for column in table.columns)
    if 2 * len(set(zip(first, second, strict=True))) < len(first) and len(set(third)) > 1:
        raise InputError(
            f"{table.where} looks like 'layer source target', where a folder's files are one layer "
            "each. Read that file alone, or say columns='source,target,weight' (--columns)."
        )
