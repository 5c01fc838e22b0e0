"""Cytoscape's SIF: `source relation target...` on each line, or a node alone."""

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.assembly import Edges, Names
from daskmux.io.delimited import split_rows
from daskmux.io.format import Format
from daskmux.io.raw_tables import RawTable
from daskmux.io.request import Request
from daskmux.io.sources import Source


def _read(source: Source, request: Request) -> Edges:
    """As in Cytoscape, spaces part the cells only if there is no tab, and a repeat is ignored."""
    content = text.whole_text(source, request)
    nodes: dict[str, str] = {}
    rows = []
    for line, cells in split_rows(content, "\t" if "\t" in content else " ", source):
        node, *rest = filter(None, cells)
        if len(rest) == 1:
            raise InputError(f"{source}, line {line}: the target is missing.")
        nodes |= {label: label for label in (node, *rest[1:])}
        rows += [(line, rest[0], node, target) for target in rest[1:]]
    table = RawTable.of_lines(source.where, ("layer", "source", "target"), rows)
    layer, ends, other_ends = table.columns
    names = Names(nodes, "the nodes")
    return Edges(layer, ends, other_ends, None, table.place, nodes=names, repeats="once")


FORMAT = Format("sif", _read, suffixes=(".sif",))
