"""The table of formats. A new format is one module in this folder, and one line here."""

import re

from daskmux.errors import InputError
from daskmux.io import text
from daskmux.io.format import Format
from daskmux.io.formats import (
    biogrid,
    edgelist,
    edges,
    excel,
    faostat,
    gexf,
    gml,
    graphml,
    infomap,
    konect,
    matlab,
    matrix,
    matrix_market,
    multinet,
    multired,
    muxviz,
    netzschleuder,
    numpy_files,
    pajek,
    parquet,
    sif,
    table,
)
from daskmux.io.request import Request
from daskmux.io.sources import Source

# Files are recognised in this order, so the formats that are not text come first.
_ALL = (
    parquet.FORMAT,
    excel.FORMAT,
    *numpy_files.FORMATS,
    matlab.FORMAT,
    matrix_market.FORMAT,
    graphml.FORMAT,
    gexf.FORMAT,
    gml.FORMAT,
    pajek.FORMAT,
    infomap.FORMAT,
    multinet.FORMAT,
    konect.FORMAT,
    edgelist.FORMAT,
    sif.FORMAT,
    netzschleuder.FORMAT,
    biogrid.FORMAT,
    multired.FORMAT,
    muxviz.FORMAT,
    faostat.FORMAT,
    matrix.FORMAT,
    *edges.FORMATS,
    *table.FORMATS,
)
FORMATS = {entry.name: entry for entry in _ALL}
BY_SUFFIX = {suffix: entry for entry in _ALL for suffix in entry.suffixes}
_NOT_READ = {
    **dict.fromkeys((".xls", ".ods"), ".xlsx or .csv"),
    **dict.fromkeys((".lgl", ".adjlist", ".gdf", ".dot", ".gv", ".graphmlz"), "GraphML or GML"),
}
"""What to save such a file as. Some of them would pass for a list of other edges."""
_MARKUP = r"\s*(<[?!a-zA-Z][^>]*>\s*(<|$)|[{\[]\s*([{\[]|\"[^\"]*\"\s*:|$))"


def format_of(source: Source, request: Request) -> Format:
    """Tell a file's format by its name, or else by its content. Other text must be a table."""
    if source.suffix in BY_SUFFIX:
        return BY_SUFFIX[source.suffix]
    if instead := _NOT_READ.get(source.suffix):
        raise InputError(f"daskmux reads no {source.suffix} files. Save {source} as {instead}.")
    for entry in _ALL:
        if entry.recognises(source, request):
            return entry
    if re.match(_MARKUP, text.head(source, request)):
        raise InputError(f"{source} is HTML, XML or JSON, and not a network that daskmux reads.")
    return FORMATS["table"]
