"""`daskmux.write`: a network as an edge list, a table, muxViz's files, .mpx or GraphML."""

import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from daskmux.errors import InputError, one_of
from daskmux.io import table_writers as tables
from daskmux.io.label_files import label_file_stem
from daskmux.io.multinet import UNSTATED
from daskmux.io.outputs import Location, joined, new_files, split
from daskmux.io.sources import shown, unpacked_name
from daskmux.network import DIRECTION_NAMES, Label, Multiplex, checked_network
from daskmux.network.edges import Rows

_BY_SUFFIX = {
    **{f".{name}": name for name in ("edges", "csv", "tsv", "parquet", "graphml")},
    ".txt": "edges",
    ".xlsx": "excel",
    ".mpx": "multinet",
}


_IN_LISTS = re.compile(r"""[\s,;#'"]""")
_IN_MULTINET = re.compile(r'[,\r\n]|^[\s#"]|^--|[\s;]"|\s$')
_IN_CONFIG = re.compile(r'[;"]|^[\s#]')


def write(
    net: Multiplex, path: Location, *, format: str | None = None, overwrite: bool = False
) -> list[str]:
    """Write a network to a path or URL, and return the names of the files written.

    The format follows from the name: .edges or .txt (with two label files), .csv, .tsv, .parquet,
    .xlsx, .mpx, .graphml, or config.txt for muxViz. Text may also end in .gz, .bz2 or .xz. No file
    is replaced unless `overwrite` is set, and a write that fails leaves nothing behind.
    """
    checked_network(net)
    folder, name = split(path)
    kind = _format_of(name) if format is None else one_of("format", format, _WRITERS)
    if kind in ("parquet", "excel", "muxviz") and unpacked_name(name) != name:
        raise InputError(f"The format {kind} cannot be compressed. Leave that ending out.")
    names = file_names(name, kind)
    with new_files(folder, names, overwrite) as draft:
        write_files(net, [draft / name for name in names], kind)
    return [shown(joined(folder, name)) for name in names]


def _format_of(name: str) -> str:
    name = unpacked_name(name).lower()
    if name.endswith("config.txt"):
        return "muxviz"
    if Path(name).suffix not in _BY_SUFFIX:
        raise InputError(
            f"The name {shown(name)!r} does not tell a format. End it in {', '.join(_BY_SUFFIX)} "
            f"or config.txt, or choose among {', '.join(_WRITERS)} with format= (--to)."
        )
    return _BY_SUFFIX[Path(name).suffix]


def file_names(name: str, kind: str) -> list[str]:
    """The file itself, and those that go with it."""
    stem = label_file_stem(Path(unpacked_name(name)).stem)
    if kind == "muxviz":
        stem = re.sub(r"[_.-]?config$", "", stem) or "network"
        return [name, f"{stem}_extended.edges", f"{stem}_layers.txt", f"{stem}_layout.txt"]
    return [name, f"{stem}_layers.txt", f"{stem}_nodes.txt"] if kind == "edges" else [name]


def write_files(net: Multiplex, paths: Sequence[Path], kind: str) -> None:
    for label in (*net.layers, *net.nodes) if kind != "parquet" else ():
        if isinstance(label, str) and (not label or re.search("[\0\ufeff\ud800-\udfff]", label)):
            raise InputError(f"The label {label!r} cannot be written as text. Rename it.")
    _WRITERS[kind](net, *paths)


def _parts(rows: Rows, layers: Sequence[Label], nodes: Sequence[Label]) -> Iterator[Any]:
    labels = {"layer": pa.array(layers), **dict.fromkeys(("source", "target"), pa.array(nodes))}
    for start in range(0, max(len(rows.layer), 1), tables.PART_ROWS):
        *positions, weight = (column[start : start + tables.PART_ROWS] for column in rows)
        columns = map(tables.labelled, labels.values(), positions)
        yield pa.table([*columns, weight], [*labels, "weight"])


def _table_rows(net: Multiplex) -> Rows:
    """The edges, then a row of weight 0 for each layer or node that would otherwise go unnamed."""
    used = np.zeros(len(net.nodes), bool)
    used[net.source] = used[net.target] = True
    layers, nodes = np.flatnonzero(np.diff(net.offsets) == 0), np.flatnonzero(~used)
    if not len(layers) + len(nodes) or not net.nodes:
        return net.rows()
    layer = np.concatenate([layers, np.zeros_like(nodes)]).astype(np.int32)
    node = np.concatenate([np.zeros_like(layers), nodes]).astype(np.int32)
    rows = Rows.joined([net.rows(), Rows(layer, node, node, np.zeros(len(node)))])
    return rows.take(np.argsort(rows.layer, kind="stable"))


def _table(net: Multiplex, rows: Rows | None = None) -> Iterator[Any]:
    rows = _table_rows(net) if rows is None else rows
    directed, start = pa.array(net.directed, pa.bool_()), 0
    for part in _parts(rows, net.layers, net.nodes):
        stated = directed.take(rows.layer[start : (start := start + len(part))])
        yield (
            part if directed.null_count == len(directed) else part.append_column("directed", stated)
        )


def _write_excel(net: Multiplex, path: Path) -> None:
    rows = _table_rows(net)
    tables.refuse_long_sheet("The edge table", len(rows.layer))
    tables.write_workbook(path, {"edges": _table(net, rows)})


def _write_edges(net: Multiplex, path: Path, layer_path: Path, node_path: Path) -> None:
    layers, nodes = (_ids(labels) for labels in (net.layers, net.nodes))
    tables.write_delimited(path, _parts(net.rows(), layers, nodes), " ", header=False)
    _write_label_files(net, layers, nodes, layer_path, node_path)


def _ids(labels: Sequence[Label]) -> Sequence[Label]:
    return range(1, len(labels) + 1) if labels and isinstance(labels[0], str) else labels


def _write_muxviz(net: Multiplex, path: Path, *listed: Path) -> None:
    layers, nodes = (range(1, len(labels) + 1) for labels in (net.layers, net.nodes))
    order = ["source", "layer", "target", "layer", "weight"]
    parts = (part.select(order) for part in _parts(net.rows(), layers, nodes))
    tables.write_delimited(listed[0], parts, " ", header=False)
    _write_label_files(net, layers, nodes, listed[1], listed[2])
    _write_lines(path, [";".join(_quoted(file.name, _IN_CONFIG) for file in listed)])


def _write_label_files(
    net: Multiplex,
    layers: Sequence[Label],
    nodes: Sequence[Label],
    layer_path: Path,
    node_path: Path,
) -> None:
    def lines(kind: str, ids: Sequence[Label], labels: Sequence[Label]) -> list[str]:
        named = (
            f"{id_} {_quoted(label, _IN_LISTS)}" for id_, label in zip(ids, labels, strict=True)
        )
        return [f"{kind}ID {kind}Label", *named]

    layer_lines = lines("layer", layers, net.layers)
    if set(net.directed) != {None}:
        words = ["directed", *(DIRECTION_NAMES[directed] for directed in net.directed)]
        layer_lines = [f"{line} {word}" for line, word in zip(layer_lines, words, strict=True)]
    _write_lines(layer_path, layer_lines)
    _write_lines(node_path, lines("node", nodes, net.nodes))


def _quoted(label: Label, special: re.Pattern[str]) -> str:
    text = str(label)
    return '"{}"'.format(text.replace('"', '""')) if special.search(text) else text


def _write_lines(path: Path, lines: Sequence[str]) -> None:
    with tables.packed(path) as stream:
        stream.write("\n".join([*lines, ""]).encode())


def _write_multinet(net: Multiplex, path: Path) -> None:
    layers, nodes = (
        [_quoted(x, _IN_MULTINET) for x in labels] for labels in (net.layers, net.nodes)
    )
    declared, unstated, weights, edges = [], [], [], []
    for position, (layer, directed) in enumerate(zip(layers, net.directed, strict=True)):
        declared.append(f"{layer},{'UN' * (directed is False)}DIRECTED,LOOPS")
        if directed is None:
            unstated.append(f"{UNSTATED.format(position + 1)},STRING")
        span = net.span(position)
        ends = zip(net.source[span].tolist(), net.target[span].tolist(), strict=True)
        rows = [f"{nodes[source]},{nodes[target]},{layer}" for source, target in ends]
        if (net.weight[span] != 1).any():
            weights.append(f"{layer},weight,NUMERIC")
            rows = [f"{row},{w!r}" for row, w in zip(rows, net.weight[span].tolist(), strict=True)]
        edges += rows
    # multinet wants each actor in some layer, so an isolated one goes into the first.
    home = np.zeros(len(nodes), np.int32)
    home[net.source] = home[net.target] = net.rows().layer
    sections = {
        "TYPE": ["multiplex"],
        "LAYERS": declared,
        "ACTOR ATTRIBUTES": unstated,
        "EDGE ATTRIBUTES": weights,
        "VERTICES": [f"{node},{layers[k]}" for node, k in zip(nodes, home.tolist(), strict=True)],
        "EDGES": edges,
    }
    _write_lines(
        path, [line for name, rows in sections.items() if rows for line in (f"#{name}", *rows, "")]
    )


def _write_graphml(net: Multiplex, path: Path) -> None:
    from daskmux.io.graphs import write_graphml

    tables.refuse_outside_xml((*net.layers, *net.nodes), "GraphML")
    with tables.packed(path) as stream:
        write_graphml(net, stream)


_WRITERS: dict[str, Callable[..., None]] = {
    "edges": _write_edges,
    "csv": lambda net, path: tables.write_delimited(path, _table(net)),
    "tsv": lambda net, path: tables.write_delimited(path, _table(net), "\t"),
    "parquet": lambda net, path: tables.write_parquet(path, _table(net)),
    "excel": _write_excel,
    "muxviz": _write_muxviz,
    "multinet": _write_multinet,
    "graphml": _write_graphml,
}
