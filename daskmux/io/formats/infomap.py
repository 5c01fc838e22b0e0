"""Infomap's multilayer .net files. They extend Pajek's, whose reader they share."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from daskmux.errors import InputError
from daskmux.io.edge_rows import edge_columns
from daskmux.io.format import Format, Writer
from daskmux.io.formats.pajek import read_net
from daskmux.io.label_files import comment_between
from daskmux.io.table_writers import write_lines
from daskmux.network import DIRECTION_NAMES, Multiplex
from daskmux.network.edges import both_ways, is_undirected
from daskmux.network.fields import changed


def _write(net: Multiplex, paths: Sequence[Path]) -> None:
    """*Intra leaves the coupling of the layers to Infomap, and *Multilayer spells it out."""
    if broken := [node for node in net.nodes if re.search(r"[\r\n]", str(node))]:
        raise InputError(f"Infomap's files cannot hold the line break in {broken[0]!r}. Rename it.")
    layers = enumerate(zip(net.layers, net.directed, strict=True), 1)
    lines = [
        f"# layer {k} {DIRECTION_NAMES[way]} {json.dumps(label)}" for k, (label, way) in layers
    ]
    lines += [*comment_between(net), f"*Vertices {len(net.nodes)}"]
    lines += [f'{number} "{node}"' for number, node in enumerate(net.nodes, 1)]
    rows, between = net.rows(), net.interlayer_edges
    # Infomap takes all links to be directed, or none.
    if True in (*net.directed, between.directed):
        rows = both_ways(rows, is_undirected(net.directed))
        net = changed(net, interlayer_edges=between.as_directed())
    columns = edge_columns(net, rows)
    order = ["layer", "source", *(["target_layer"] if between.n_edges else []), "target"]
    cells = [*((columns[role] + 1).tolist() for role in order), columns["weight"].tolist()]
    lines.append("*Multilayer" if between.n_edges else "*Intra")
    write_lines(paths[0], [*lines, *(" ".join(map(str, row)) for row in zip(*cells, strict=True))])


FORMAT = Format("infomap", read_net, writer=Writer((".net",), _write))
