"""`daskmux.read`: tell what an input is, and hand it to its reader."""

import codecs
import os
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from daskmux.errors import InputError, one_of
from daskmux.garbage import no_collecting
from daskmux.io import limits
from daskmux.io.assembly import Edges, Found, Matrices, assemble
from daskmux.io.folders import contents
from daskmux.io.formats import BY_SUFFIX, FORMATS, format_of
from daskmux.io.formats.table import read_sheet
from daskmux.io.frames import frame_sheet
from daskmux.io.graphs import read_graphs
from daskmux.io.label_files import read_labels
from daskmux.io.plain_tables import node_table, with_node_table
from daskmux.io.repeats import REPEAT_RULES
from daskmux.io.request import ReadOptions, Request
from daskmux.io.sources import Source
from daskmux.io.stacking import stacked
from daskmux.io.supra import supra_edges
from daskmux.io.windows import TIME_UNITS
from daskmux.network import Multiplex
from daskmux.network.edges import NEGATIVE_RULES
from daskmux.network.labels import checked_labels, counted, listed

_CHOICES = {
    "format": (*FORMATS, "zip"),
    "negative": NEGATIVE_RULES,
    "missing": ("error", "drop"),
    "interlayer": ("keep", "drop", "error"),
    "repeats": REPEAT_RULES,
    "time_unit": tuple(TIME_UNITS),
    "decimal": (".", ","),
}
_OPTIONS_OF_SOME = ("member", "repeats", *(name for f in FORMATS.values() for name in f.options))


def read(data: Any, /, **options: Unpack[ReadOptions]) -> Multiplex:
    """Read a multiplex network.

    Whatever is left out or renamed is logged as a warning. Whatever could be read in two ways
    raises an `InputError` that names the option which settles it.

    Parameters
    ----------
    data : path, URL, DataFrame, graph, array, or a list or dict of these
        A file, folder or zip archive, at a path or fsspec URL; a table of edges or a matrix; a
        NetworkX graph; a stack of matrices; or one of these for each layer.
    **options
        The keywords below.
    format : str, optional
        The format, where it is not recognised.
    directed : bool, optional
        Whether the edges have a direction. It overrides what the file says.
    layer, source, target, weight : str, optional
        Names of columns or edge attributes. ``layer=False`` reads one layer, and ``weight=False``
        gives each row weight 1. A list of weight columns makes a layer of each.
    columns : str or list of str, optional
        The columns in their order, such as ``"source,target,-,layer"``. A ``-`` skips one.
    time : str, optional
        The column that holds each event's time: numbers, or dates.
    window : number or str, optional
        Make a layer of each window of time of this length: a number in the column's unit, or for
        dates a duration such as ``"20min"``, ``"7D"`` or ``"1 month"``.
    step : number or str, optional
        The time from one window's start to the next. By default it is `window`.
    time_unit : {"D", "h", "min", "s", "ms"}, optional
        Take numbers as dates, counted in this unit from 1970.
    repeats : {"sum", "once"}, optional
        Add up all rows of an edge, or take only its last row.
    negative : {"error", "drop", "abs"}, default "error"
        What to do with negative weights.
    missing : {"error", "drop"}, default "error"
        What to do with weights that are empty or NaN.
    interlayer : {"keep", "drop", "error"}, default "keep"
        What to do with edges between layers.
    supra : int or list, optional
        The matrix is the supra-adjacency of this many layers, or of layers with these labels.
    node_data : path or DataFrame, optional
        A table with a row for each node, such as its coordinates.
    labels : bool, default True
        False keeps the ids, and reads no label file.
    exact_labels : bool, default False
        True takes each label letter for letter, even where two look the same.
    encoding : str, optional
        The text's encoding, if it is not UTF-8, UTF-16 or Windows-1252.
    decimal : {".", ","}, optional
        The decimal mark of the weights.
    comments : bool, optional
        Whether lines that start with # or % are comments.
    member, sheet, variable : str, optional
        What to read from an archive or folder, a workbook, or a .mat or .npz file.
    year, element, unit : optional
        Which of FAOSTAT's figures to read.
    organism : int or str, optional
        Read BioGRID's interactions within this organism: a taxonomy id or a name.
    layers_by : {"type", "system"}, default "type"
        Whether BioGRID's layers are interaction types or experimental systems.

    Returns
    -------
    Multiplex
        The network. Its `history` names the source, the options and all that was dropped.

    Examples
    --------
    >>> import pandas as pd
    >>> import daskmux as dm
    >>> calls = pd.DataFrame({"source": list("aba"), "target": list("bac"), "t": [3, 8, 25]})
    >>> net = dm.read(calls, time="t", window=10, directed=False)
    >>> net.layers, net.weight.tolist()
    ((0, 10, 20), [2.0, 1.0])
    """
    net, request = read_and_report(data, dict(options))
    request.log_notes()
    return net


def read_and_report(data: Any, options: dict[str, Any]) -> tuple[Multiplex, Request]:
    """Like `read`, but also give the record of what was understood."""
    options = {name: value for name, value in _checked(options).items() if value is not None}
    request = Request(options)
    with ExitStack() as resources, no_collecting():
        net = _network(_read_any(data, request, resources), request)
        if (table := request.option("node_data")) is not None:
            request.node_tables.append(node_table(table, _for_node_data(request), resources))
        for table in request.node_tables:
            net = with_node_table(net, table, request)
    request.refuse_unused(_OPTIONS_OF_SOME)
    if _is_path(options.get("node_data")):
        options = options | {"node_data": _absolute(options["node_data"])}
    source = _absolute(data) if _is_path(data) else None
    return net.with_origin("read", options, source=source, dropped=request.dropped), request


def _checked(options: dict[str, Any]) -> dict[str, Any]:
    for name, value in options.items():
        one_of("A keyword of read", name, ReadOptions.__annotations__)
        if name in _CHOICES and value is not None:
            one_of(name, value, _CHOICES[name])
    try:
        "".encode(codecs.lookup(options.get("encoding") or "utf-8").name)
    except LookupError, TypeError:
        raise InputError(f"There is no encoding {options['encoding']!r}.") from None
    return options


def _for_node_data(request: Request) -> Request:
    """The options that name columns are about the edges, and not about this table."""
    options = {name: request.options.get(name) for name in ("encoding", "decimal", "comments")}
    return Request(options, notes=request.notes)


def _is_path(data: Any) -> bool:
    return isinstance(data, str | os.PathLike)


def _absolute(path: str | os.PathLike[str]) -> str:
    return os.fspath(path) if "://" in os.fspath(path) else str(Path(path).expanduser().absolute())


def _network(found: Found, request: Request) -> Multiplex:
    if isinstance(found, Edges):
        return assemble(found, request)
    request.format = request.format or "matrices"
    rules = {name: request.option(name, "error") for name in ("negative", "missing")}
    labels = {"nodes": found.nodes, "layers": found.layers}
    try:
        net = Multiplex.from_matrices(
            found.matrices, directed=request.option("directed"), **labels, **rules
        )
    except InputError as error:
        if request.where == Request.where:
            raise
        raise InputError(f"{request.where}: {str(error)[0].lower()}{str(error)[1:]}") from None
    if set(rules.values()) != {"error"}:
        _count_changed_entries(found.matrices, request)
    if (layers := request.option("supra")) is not None:
        return assemble(supra_edges(net, layers, request), request)
    return net


def _count_changed_entries(matrices: Any, request: Request) -> None:
    """Say how many entries were negative or NaN, and keep that for the network's history."""
    parts = [matrices] if hasattr(matrices, "shape") else matrices
    negative = missing = 0
    for part in parts.values() if isinstance(parts, Mapping) else parts:
        entries = part.tocsr().data if hasattr(part, "tocsr") else np.asarray(np.ma.filled(part, 0))
        negative += int(np.count_nonzero(entries < 0))
        missing += int(np.count_nonzero(np.isnan(entries)))
    if negative and request.option("negative") == "drop":
        request.note(f"Dropped {counted(negative, 'negative weight')}.")
        request.drop(negative, "negative entries")
    elif negative:
        request.note(f"Took the absolute value of {counted(negative, 'negative weight')}.")
    if missing and request.option("missing") == "drop":
        request.note(f"Took {counted(missing, 'missing weight')} as no edge.")
        request.drop(missing, "entries without a weight")


def _read_any(data: Any, request: Request, resources: ExitStack) -> Found:
    if _is_path(data):
        source = Source.at(data, resources)
        # The last part of a URL that names no file could be a secret.
        if source.stem and (
            source.on_web or "://" not in source.where or source.stem in source.where
        ):
            request.name = source.stem
        return _read_source(source, request, request.option("format"))
    if hasattr(data, "is_multigraph"):
        request.format = request.format or "networkx"
        return read_graphs(data, request)
    if hasattr(data, "iloc") and data.ndim == 2 and not _is_labelled_matrix(data):
        return read_sheet(frame_sheet(data), request)
    layers = dict(enumerate(data)) if isinstance(data, list | tuple) else data
    parts = list(layers.values()) if isinstance(layers, Mapping) else []
    if parts and all(hasattr(part, "is_multigraph") for part in parts):
        request.format = "networkx"
        return read_graphs(layers, request)
    if not any(_is_path(part) or hasattr(part, "iloc") for part in parts):
        return Matrices(data)
    labels: Sequence[Any] = checked_labels(layers, "layer")
    if layers is not data and all(map(_is_path, parts)):
        labels = [Source.at(part, resources).stem for part in parts]
    request.layer_files = True
    found = [_read_any(part, request, resources) for part in parts]
    request.where = Request.where
    return stacked(found, labels, request, "Read it alone.")


def _is_labelled_matrix(frame: Any) -> bool:
    square = 0 < len(frame) == len(frame.columns)
    return square and set(map(str, frame.index)) == set(map(str, frame.columns))


def _read_source(source: Source, request: Request, asked: str | None, depth: int = 0) -> Found:
    request.where = source.where
    if source.is_folder():
        return _read_folder(source, request, asked, depth)
    if _is_zip(source, request, asked):
        limits.within(depth, 3, "archives within archives", source.where)
        return _read_folder(source.unzipped(), request, None if asked == "zip" else asked, depth)
    format_ = FORMATS[asked] if asked else format_of(source, request)
    if not request.format and format_.name not in ("table", "csv", "tsv"):
        request.format = format_.name
    return format_.read(source, request)


def _is_zip(source: Source, request: Request, asked: str | None) -> bool:
    if source.suffix == ".zip" or asked == "zip":
        return True
    if asked or source.suffix in (*BY_SUFFIX, ".ods"):
        return False
    return source.starts_with(rb"PK\x03\x04") and not FORMATS["excel"].recognises(source, request)


def _read_folder(folder: Source, request: Request, asked: str | None, depth: int) -> Found:
    files, node_file, others = contents(folder, request, depth)
    if len(files) == 1:
        found = _read_source(files[0], request, asked, depth + 1)
    else:
        request.format, request.layer_files = "folder", True
        parts = [_read_source(file, request, asked, depth + 1) for file in files]
        request.where = folder.where
        way_out = "Choose one file with member= (--member)."
        found = stacked(parts, [file.stem for file in files], request, way_out)
        if node_file and request.option("labels", True):
            found = _with_node_file(found, node_file, request)
    if ignored := [name for name in others if name not in request.files_read]:
        request.note(f"Ignored {listed(ignored, 20)} in {folder}.")
    return found


def _with_node_file(found: Found, node_file: Source, request: Request) -> Found:
    """Label the nodes of plain lists. Other formats name their nodes themselves."""
    if isinstance(found, Matrices) or found.nodes:
        return found
    return found._replace(nodes=read_labels(node_file, "node", request))
