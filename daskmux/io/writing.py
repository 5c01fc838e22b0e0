"""`daskmux.write`: hand a network to the writer of a format."""

import logging
import re
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from daskmux.errors import InputError, one_of
from daskmux.io.dialects import file_sheet
from daskmux.io.formats import FORMATS, format_of
from daskmux.io.formats.table import takes_label_files
from daskmux.io.label_files import label_file_stem
from daskmux.io.outputs import Location, joined, new_files, split
from daskmux.io.request import Request
from daskmux.io.sources import Source, shown, unpacked_name
from daskmux.network import Multiplex, checked_network
from daskmux.network.labels import counted, listed

_WRITERS = {name: entry.writer for name, entry in FORMATS.items() if entry.writer}


def write(
    net: Multiplex, path: Location, *, format: str | None = None, overwrite: bool = False
) -> list[str]:
    """Write a network to a file, and to the files that go with it.

    A write that fails leaves nothing behind. A format that cannot hold the edges between layers
    refuses the network, and one that cannot hold the node data logs a warning.

    Parameters
    ----------
    net : Multiplex
        The network.
    path : path or URL
        The name tells the format: .edges or .txt (with two label files), .csv, .tsv, .parquet,
        .xlsx, .mpx, .graphml, .net for Infomap, config.txt for muxViz, or file_list for multired.
        A single text file may also end in .gz, .bz2 or .xz.
    format : str, optional
        The format, if the name does not tell it: "edges", "extended", "csv", "tsv", "parquet",
        "excel", "multinet", "graphml", "infomap", "muxviz" or "multired".
    overwrite : bool, default False
        Replace files that exist.

    Returns
    -------
    list of str
        The names of the files written.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.Multiplex.from_matrices({"bus": [[0, 2], [2, 0]]}, nodes=["a", "b"])
    >>> dm.write(net, "city.edges")
    ['city.edges', 'city_layers.txt', 'city_nodes.txt']
    >>> dm.read("city.edges") == net
    True
    """
    checked_network(net)
    folder, name = split(path)
    kind = _format_by_name(name) if format is None else one_of("format", format, _WRITERS)
    if not _WRITERS[kind].compressible and unpacked_name(name) != name:
        raise InputError(f"The format {kind} cannot be compressed. Leave that ending out.")
    names = file_names(name, kind, net)
    refuse_foreign_lists(folder, names)
    with new_files(folder, names, overwrite) as draft:
        write_files(net, [draft / name for name in names], kind)
    return [shown(joined(folder, name)) for name in names]


def _format_by_name(name: str) -> str:
    kinds = {ending: kind for kind, writer in _WRITERS.items() for ending in writer.endings}
    if fitting := [ending for ending in kinds if unpacked_name(name).lower().endswith(ending)]:
        return kinds[max(fitting, key=len)]
    raise InputError(
        f"The name {shown(name)!r} does not tell a format. End it in one of {', '.join(kinds)}, or "
        f"choose among {', '.join(_WRITERS)} with format= (--to)."
    )


def file_names(name: str, kind: str, net: Multiplex | None = None) -> list[str]:
    """The file itself, and those that go with it. Formats with a file for each layer need `net`."""
    names = [name, *_WRITERS[kind].companions(net, name)]
    if name in names[1:]:
        raise InputError(f"{shown(name)} is the name of its own label file. Choose another.")
    return names


def refuse_foreign_lists(folder: str, names: Sequence[str]) -> None:
    """Refuse label files that another list of edges in the folder would take for its own."""
    label_files = (re.fullmatch(r"(.*)_(?:nodes|layout|layers)\.txt", name) for name in names)
    if not (stems := {found[1] for found in label_files if found}):
        return
    with ExitStack() as resources:
        place = Source.at(folder or ".", resources)
        for name, is_folder in place.entries().items() if place.is_folder() else ():
            foreign = not is_folder and name not in names and label_file_stem(name) in stems
            if foreign and _takes_label_files(place.inside(name)):
                raise InputError(
                    f"{shown(joined(folder, name))} would take the label files of "
                    f"{shown(names[0])} for its own, and be read as another network. Choose "
                    "another name or folder."
                )


def _takes_label_files(file: Source) -> bool:
    request = Request({})
    with suppress(InputError):  # What cannot be read takes nothing.
        is_table = format_of(file, request).name == "table"
        return is_table and takes_label_files(file, file_sheet(file, request))
    return False


def write_files(net: Multiplex, paths: Sequence[Path], kind: str) -> None:
    writer = _WRITERS[kind]
    for label in (*net.layers, *net.nodes) if writer.text else ():
        if isinstance(label, str) and (not label or re.search("[\0\ufeff\ud800-\udfff]", label)):
            raise InputError(f"The label {label!r} cannot be written as text. Rename it.")
    if (count := net.interlayer_edges.n_edges) and not writer.holds_interlayer:
        raise InputError(
            f"The format {kind} cannot hold this network's {counted(count, 'edge')} between "
            "layers. Choose another, or leave them out with net.layers_only() (--interlayer drop)."
        )
    writer.write(net, paths)
    if net.node_columns and not writer.holds_node_data:
        holding = [name for name, other in _WRITERS.items() if other.holds_node_data]
        logging.getLogger("daskmux").warning(
            f"The format {kind} cannot hold the node data {listed(net.node_columns)}. These can: "
            f"{', '.join(holding)}."
        )
