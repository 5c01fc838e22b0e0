"""`daskmux.read`: tell an input's format, and hand it to that format's reader."""

import os
import re
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, Unpack

from daskmux.errors import InputError, one_of
from daskmux.io import limits, text
from daskmux.io.arrays import read_array_file, read_matrices
from daskmux.io.edge_lists import file_sheet, read_sheet
from daskmux.io.folders import contents
from daskmux.io.frames import excel_sheet, frame_sheet, parquet_sheet
from daskmux.io.infomap import is_infomap, read_infomap
from daskmux.io.label_files import read_labels
from daskmux.io.layer_files import lists_files, read_file_list, read_layers
from daskmux.io.multinet import is_multinet, read_multinet
from daskmux.io.netzschleuder import read_netzschleuder
from daskmux.io.request import ReadOptions, Request
from daskmux.io.sources import Source
from daskmux.network import Multiplex
from daskmux.network.edges import NEGATIVE_RULES

_TEXT_TABLES = ("edges", "extended", "layer", "table", "csv", "tsv", "faostat", "biogrid")
_FORMATS = (*_TEXT_TABLES, "excel", "parquet", "muxviz", "multired", "multinet", "infomap",
            "netzschleuder", "graphml", "npy", "npz", "mat", "zip")  # fmt: skip
_BY_SUFFIX = {
    **{f".{name}": name for name in ("parquet", "graphml", "npy", "npz", "mat", "zip")},
    ".xlsx": "excel",
    ".xlsm": "excel",
    ".mpx": "multinet",
}
_BY_FIRST_BYTES = {
    rb"PAR1": "parquet",
    rb"\x93NUMPY": "npy",
    rb"MATLAB \d": "mat",
    rb"PK\x03\x04.{26}(\[Content_Types|_rels/|docProps/|xl/)": "excel",
    rb"PK\x03\x04": "zip",
    rb".*<graphml": "graphml",
}
_CHOICES = {
    "format": _FORMATS,
    "negative": NEGATIVE_RULES,
    "interlayer": ("error", "drop"),
    "decimal": (".", ","),
}
_PICKING = ("layer", "source", "target", "weight", "columns", "member", "sheet", "variable",
            "year", "element", "unit", "organism", "layers_by")  # fmt: skip


def read(data: Any, /, **options: Unpack[ReadOptions]) -> Multiplex:
    """Read a multiplex network.

    `data` is a path or fsspec URL of a file, folder or zip archive; a DataFrame; a NetworkX graph;
    or graphs or matrices, one for each layer. Whatever is left out or renamed is logged as a
    warning, and whatever could be read in two ways raises an InputError that names the option.

    Args:
        format: The format, where it is not recognised.
        directed: Whether the edges have a direction. It overrides what the file says.
        negative: For negative weights, "error" (the default), "drop" or "abs".
        interlayer: For edges between layers, "error" (the default) or "drop".
        labels: False keeps the ids, and reads no label file.
        exact_labels: True takes each label letter for letter, even where two look the same.
        layer, source, target, weight: Names of columns or edge attributes. `layer=False` reads
            one layer, and `weight=False` gives each row weight 1.
        columns: The columns in their order, such as "source,target,-,layer"; - skips one.
        decimal: The weights' decimal mark, "." or ",".
        comments: Whether lines that start with # are comments.
        member, sheet, variable: What to read from an archive, a workbook, or a .mat or .npz file.
        year, element, unit: Which of FAOSTAT's figures to read.
        organism: BioGRID's interactions within this organism: a taxonomy id or a name.
        layers_by: BioGRID's layers, by interaction "type" (the default) or experimental "system".
    """
    net, request = read_and_report(data, dict(options))
    request.log_notes()
    return net


def read_and_report(data: Any, options: dict[str, Any]) -> tuple[Multiplex, Request]:
    """Like `read`, but also give the record of what was understood."""
    for name, value in options.items():
        one_of("A keyword of read", name, ReadOptions.__annotations__)
        if name in _CHOICES and value is not None:
            one_of(name, value, _CHOICES[name])
    request = Request(options)
    if isinstance(data, str | os.PathLike):
        with ExitStack() as resources:
            source = Source.at(data, resources)
            if source.stem and (
                source.on_web or "://" not in source.where or source.stem in source.where
            ):
                request.name = source.stem
            net = _read_source(source, request, request.option("format"))
    else:
        net = _read_object(data, request)
    request.refuse_unused(_PICKING)
    return net, request


def _read_object(data: Any, request: Request) -> Multiplex:
    layers = dict(enumerate(data)) if isinstance(data, list | tuple) else data
    graphs = layers.values() if isinstance(layers, Mapping) else [layers]
    if graphs and all(hasattr(graph, "is_multigraph") for graph in graphs):
        from daskmux.io.graphs import read_graphs

        request.format = "networkx"
        return read_graphs(layers, request)
    if hasattr(data, "iloc") and data.ndim == 2 and not _is_matrix(data):
        return read_sheet(frame_sheet(data), request)
    request.format = "matrices"
    return read_matrices(data, request)


def _is_matrix(frame: Any) -> bool:
    square = 0 < len(frame) == len(frame.columns) and frame.columns.inferred_type == "string"
    return square and set(frame.index) == set(frame.columns)


def _read_source(source: Source, request: Request, asked: str | None, depth: int = 0) -> Multiplex:
    request.where = source.where
    kind = "folder" if source.is_folder() else _format_of(source, asked)
    if kind in ("folder", "zip"):
        limits.within(depth, 3, "archives within archives", source.where)
        return _read_folder(source.unzipped() if kind == "zip" else source, request, asked, depth)
    if kind in _TEXT_TABLES:
        return read_sheet(file_sheet(source, request), request, source)
    request.format = kind
    if kind in ("excel", "parquet"):
        sheet = excel_sheet(source, request) if kind == "excel" else parquet_sheet(source)
        return read_sheet(sheet, request)
    if kind == "graphml":
        from daskmux.io.graphs import read_graphml

        return read_graphml(source, request)
    readers = {
        "muxviz": read_file_list,
        "multired": read_file_list,
        "multinet": read_multinet,
        "infomap": read_infomap,
        "netzschleuder": read_netzschleuder,
    }
    return readers.get(kind, read_array_file)(source, request)


def _read_folder(folder: Source, request: Request, asked: str | None, depth: int) -> Multiplex:
    files, node_file = contents(folder, request, depth)
    if len(files) == 1:
        return _read_source(files[0], request, None if asked == "zip" else asked, depth + 1)
    request.format = "folder"
    nodes = (
        read_labels(node_file, request) if node_file and request.option("labels", True) else None
    )
    return read_layers(files, [""] * len(files), nodes, request)


def _format_of(source: Source, asked: str | None) -> str:
    if source.suffix == ".zip" or (asked is None and source.suffix in _BY_SUFFIX):
        return _BY_SUFFIX[source.suffix]
    if asked:
        return asked
    if source.suffix in (".xls", ".ods"):
        raise InputError(f"daskmux reads no {source.suffix} files. Save {source} as .xlsx or .csv.")
    with source.open(limits.STREAMED_BYTES) as stream:
        start = stream.read(1000)
    for pattern, kind in _BY_FIRST_BYTES.items():
        if re.match(pattern, start, re.DOTALL):
            return kind
    head = text.head(source)
    if re.match(
        r"\s*(<[?!a-zA-Z][^>]*>\s*(<|$)|[{\[]\s*([{\[]|\"[^\"]*\"\s*:|$))", "".join(head[:3])
    ):
        raise InputError(f"{source} is HTML, XML or JSON, and not a network that daskmux reads.")
    if is_infomap(head):
        return "infomap"
    if is_multinet(head):
        return "multinet"
    if source.name == "edges.csv" and re.match(r"#\s*source", "".join(head[:1])):
        return "netzschleuder"
    return "muxviz" if lists_files(source, head) else "table"
