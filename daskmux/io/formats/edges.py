"""Lists of edges whose columns have a fixed order, with label files beside them."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from daskmux.io.edge_rows import counted_from, edge_columns, write_list
from daskmux.io.format import Format, Writer
from daskmux.io.formats.table import read_text_table
from daskmux.io.label_files import label_file_stem, write_layer_file, write_node_file
from daskmux.io.positions import EXTENDED, MULTIPLEX, SINGLE_LAYER, Order
from daskmux.network import Multiplex


def _label_files(net: Multiplex | None, name: str) -> list[str]:
    return [f"{label_file_stem(name)}_{kind}.txt" for kind in ("layers", "nodes")]


def _write(net: Multiplex, paths: Sequence[Path], order: Order) -> None:
    """Only the extended list has room for edges between layers. Whole numbers are their own ids."""
    layers, nodes = (
        counted_from(1, labels) if labels and isinstance(labels[0], str) else labels
        for labels in (net.layers, net.nodes)
    )
    order = EXTENDED if net.interlayer_edges.n_edges else order
    write_list(paths[0], edge_columns(net), order, layers, nodes)
    write_layer_file(net, layers, paths[1])
    write_node_file(net, nodes, paths[2])


def _format(name: str, order: Order, endings: tuple[str, ...]) -> Format:
    writer = Writer(endings, partial(_write, order=order), _label_files, holds_node_data=True)
    return Format(name, partial(read_text_table, order=order), writer=writer)


FORMATS = (
    _format("edges", MULTIPLEX, (".edges", ".txt")),
    _format("extended", EXTENDED, ()),
    Format("layer", partial(read_text_table, order=SINGLE_LAYER)),
)
