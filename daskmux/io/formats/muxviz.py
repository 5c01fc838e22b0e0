"""muxViz's configuration: lines of `edges;label;layout`, or one line of `edges;layers;layout`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from daskmux.errors import InputError
from daskmux.io import file_lists
from daskmux.io.assembly import Edges, Names
from daskmux.io.dialects import file_sheet
from daskmux.io.edge_rows import counted_from, edge_columns, write_list
from daskmux.io.edge_tables import table_edges, whole_table
from daskmux.io.format import Format, Writer
from daskmux.io.label_files import quoted, read_labels, write_layer_file, write_node_file
from daskmux.io.positions import EXTENDED
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table_writers import write_lines
from daskmux.network import Multiplex


def _read(source: Source, request: Request) -> Edges:
    rows, use_labels = file_lists.entries(source, request), request.option("labels", True)
    layouts = {"".join(cells[2:3]): line for line, cells in rows if use_labels}
    files = [file_lists.listed_file(source, line, path) for path, line in layouts.items() if path]
    nodes = _one_layout(files, request)
    line, (edge_path, layer_path, *_) = rows[0].line, [*rows[0].cells, ""]
    if len(rows) > 1 or not file_lists.FILE_NAME.fullmatch(layer_path):
        return file_lists.read_listed(source, rows, request)._replace(nodes=nodes)
    sheet = file_sheet(file_lists.listed_file(source, line, edge_path), request)
    edges = table_edges(whole_table(sheet, request), request, request.name, EXTENDED)
    if use_labels:
        layer_file = file_lists.listed_file(source, line, layer_path)
        edges = edges._replace(layers=read_labels(layer_file, "layer", request))
    return edges._replace(nodes=nodes)


def _one_layout(files: Sequence[Source], request: Request) -> Names | None:
    labels: dict[str, str] = {}
    data: dict[str, dict[str, Any]] = {}
    for file in files:
        layout = read_labels(file, "node", request)
        for id_, label in layout.labels.items():
            if labels.setdefault(id_, label) != label:
                raise InputError(
                    f"{file} calls the node {id_} {label!r}, but another layout differs."
                )
        for name, values in layout.data.items():
            known = data.setdefault(name, {})
            if any(known.setdefault(id_, value) != value for id_, value in values.items()):
                request.note(f"The layouts differ in {name}. Each node keeps its first value.")
    return Names(labels, files[0].file_name, data=data) if files else None


def _companions(net: Multiplex | None, name: str) -> list[str]:
    assert net is not None
    stem = file_lists.list_stem(name)
    if net.interlayer_edges.n_edges:
        edge_files = [f"{stem}_extended.edges"]
    else:
        edge_files = file_lists.layer_file_names(len(net.layers), stem)
    return [f"{stem}_layers.txt", f"{stem}_layout.txt", *edge_files]


def _write(net: Multiplex, paths: Sequence[Path]) -> None:
    """muxViz 3.1 fails on any extended list, so one is written only for edges between layers."""
    config, layer_file, layout, *edge_files = paths
    layers, nodes = counted_from(1, net.layers), counted_from(1, net.nodes)
    if net.interlayer_edges.n_edges:
        write_list(edge_files[0], edge_columns(net), EXTENDED, layers, nodes)
        middle: Sequence[Any] = [layer_file.name]
    else:
        file_lists.write_layer_files(net, edge_files, first_id=1)
        middle = net.layers
    write_layer_file(net, layers, layer_file)
    write_node_file(net, nodes, layout)
    rows = ((file.name, cell, layout.name) for file, cell in zip(edge_files, middle, strict=True))
    special = r"""[;#'"\r\n]|^\s|\s$"""
    write_lines(config, [";".join(quoted(cell, special) for cell in row) for row in rows])


FORMAT = Format(
    "muxviz",
    _read,
    recognises=lambda source, request: bool(file_lists.first_entry(source, request)),
    writer=Writer(("config.txt",), _write, _companions, holds_node_data=True, compressible=False),
)
