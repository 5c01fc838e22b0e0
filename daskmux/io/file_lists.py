"""Lists of layer files, as muxViz's configuration and multired's file_list are."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from daskmux.errors import InputError
from daskmux.io import limits, text
from daskmux.io.assembly import Edges, Names
from daskmux.io.delimited import Row, split_rows
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_rows import counted_from, write_list
from daskmux.io.edge_tables import table_edges, whole_table
from daskmux.io.label_files import labels_beside
from daskmux.io.positions import SINGLE_LAYER
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.stacking import joined_layers
from daskmux.network import Multiplex
from daskmux.network.edges import Rows

FILE_NAME = re.compile(r"(?i).*[^\s.]\.(txt|edges|edgelist|el|csv|tsv|dat|gz|bz2|xz)")


def first_entry(source: Source, request: Request) -> list[str]:
    """The cells of the first line, if this text is a list of other files."""
    entries = _entries("\n".join(text.lines_of(text.head(source, request))[:20]), source)
    cells = entries[0].cells if entries else []
    if not cells or source.name == "file_list":
        return cells
    first, alone = cells[0], len(cells) == 1 and not re.search(r"[\s,]", cells[0])
    if FILE_NAME.fullmatch(first) and (alone or "config" in source.name):
        return cells
    # Any other name is a file's only if that file is there.
    named = FILE_NAME.fullmatch(first) or re.fullmatch(r"[^\s,]+\.[a-zA-Z]\w*", first) or alone
    may_look = FILE_NAME.fullmatch(first) or not source.on_web
    return cells if named and may_look and _find(source, first) else []


def entries(source: Source, request: Request) -> list[Row]:
    found = _entries(text.whole_text(source, request), source)
    limits.within(len(found), limits.LAYER_FILES, "layer files", source.where)
    if not found:
        raise InputError(f"{source} lists no files.")
    return found


def _entries(content: str, source: Source) -> list[Row]:
    """Semicolons part the cells, unless a spreadsheet has saved the list with its own mark."""
    content = re.sub(r"^sep=.", "", content)
    other = re.search(r'(?m)^"?[^\s#,][^\n,\t]*\.\w+"?([,\t])', content)
    return split_rows(content, other[1] if other and ";" not in content else ";", source, True)


def listed_file(listing: Source, line: int, path: str) -> Source:
    if (file := _find(listing, path)) is None:
        raise InputError(f"{listing}, line {line}: there is no file {path[:200]!r}.")
    return file


def _find(listing: Source, path: str) -> Source | None:
    """muxViz's paths start at its own folder, wherever the data has been moved to since."""
    parts = path.replace("\\", "/").split("/")
    tails = ["/".join(parts[start:]) for start in range(len(parts))][-12:]
    above = [posixpath.join(*[".."] * levels, *parts) for levels in (1, 2) if len(parts) > 1]
    for candidate in tails if listing.on_web else tails + above:
        if 0 < len(candidate) < 250 and (file := listing.beside(candidate)).is_file():
            return file
    return None


def list_stem(name: str) -> str:
    """What the names of the files that daskmux writes for this list start with."""
    return re.sub(r"[_.-]?(config|file_list)$", "", Path(name).stem) or "network"


def read_listed(listing: Source, rows: Sequence[Row], request: Request) -> Edges:
    """Read `source target [weight]` from the file of each row. A second cell is its label."""
    files = [listed_file(listing, line, cells[0]) for line, cells in rows]
    tables = (whole_table(file_sheet(file, request), request) for file in files)
    parts = [table_edges(table, request, "", SINGLE_LAYER) for table in tables]
    given = ["".join(cells[1:2]) for _, cells in rows]
    labels = [label or file.stem for label, file in zip(given, files, strict=True)]
    edges = joined_layers(parts, labels, request)
    # Neither format has a place for directions, so daskmux writes them into NAME_layers.txt.
    stem = list_stem(listing.name)
    if [file.name for file in files] != layer_file_names(len(files), stem):
        return edges
    layers: Names | None = labels_beside(listing, "layer", request, stem)
    if layers and edges.layers and list(layers.labels) == list(edges.layers.labels):
        own = zip(layers.labels.items(), given, strict=True)
        layers = replace(layers, labels={id_: label or known for (id_, known), label in own})
        return edges._replace(layers=layers)
    return edges


def layer_file_names(n_layers: int, stem: str) -> list[str]:
    return [f"{stem}_layer{number}.edges" for number in range(1, n_layers + 1)]


def write_layer_files(net: Multiplex, paths: Sequence[Path], first_id: int) -> None:
    """An empty layer gets a self loop of weight 0, since R reads no empty file."""
    rows, nodes = net.rows(), counted_from(first_id, net.nodes)
    zero = np.zeros(1, np.int32)
    nothing = Rows(zero, zero, zero, np.zeros(1)).take(slice(len(nodes)))
    for position, path in enumerate(paths):
        layer = rows.take(net.span(position))
        write_list(
            path, (layer if len(layer.source) else nothing)._asdict(), SINGLE_LAYER, (), nodes
        )
