"""multired's file_list: the name of one layer's file on each line."""

from collections.abc import Sequence
from pathlib import Path

from daskmux.io import file_lists
from daskmux.io.assembly import Edges
from daskmux.io.edge_rows import counted_from
from daskmux.io.format import Format, Writer
from daskmux.io.label_files import labels_beside, write_layer_file, write_node_file
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.io.table_writers import write_lines
from daskmux.network import Multiplex


def _read(source: Source, request: Request) -> Edges:
    rows, stem = file_lists.entries(source, request), file_lists.list_stem(source.name)
    edges = file_lists.read_listed(source, rows, request)
    written_here = [cells[0] for _, cells in rows] == file_lists.layer_file_names(len(rows), stem)
    return (
        edges._replace(nodes=labels_beside(source, "node", request, stem))
        if written_here
        else edges
    )


def _companions(net: Multiplex | None, name: str) -> list[str]:
    assert net is not None
    stem = file_lists.list_stem(name)
    edge_files = file_lists.layer_file_names(len(net.layers), stem)
    return [f"{stem}_layers.txt", f"{stem}_nodes.txt", *edge_files]


def _write(net: Multiplex, paths: Sequence[Path]) -> None:
    """multired knows no labels, so they go into files that only daskmux reads."""
    listing, layer_file, node_file, *edge_files = paths
    file_lists.write_layer_files(net, edge_files, first_id=0)
    write_layer_file(net, counted_from(1, net.layers), layer_file)
    write_node_file(net, counted_from(0, net.nodes), node_file)
    write_lines(listing, [file.name for file in edge_files])


FORMAT = Format(
    "multired",
    _read,
    recognises=lambda source, request: len(file_lists.first_entry(source, request)) == 1,
    writer=Writer(
        ("file_list",),
        _write,
        _companions,
        holds_node_data=True,
        holds_interlayer=False,
        compressible=False,
    ),
)
