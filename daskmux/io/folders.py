"""What to read from a folder, or from a zip archive."""

import os
import re
from contextlib import ExitStack

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.outputs import joined
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network.labels import listed

_PAPERWORK = re.compile(r"(?i)^[._]|readme|licen[cs]e|^citation|\.(md|pdf|png|jpe?g|html?|bib)$")
_LABEL_FILE = re.compile(r"(?i)(^|[_.-])(nodes|layers|layout)\.(txt|csv)(\.\w+)?$")
_MAIN_FILES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"config[^.]*\.txt$|^file_list$|_list\.txt$",
        r"multiplex\.\w+(\.(gz|bz2|xz))?$",
        r"^edges\.csv$",
        r"_All_Data_NOFLAG\.csv$",
        r"_All_Data(_\(Normalized\))?\.csv$",
        r"^BIOGRID-",
        r"\.(mpx|graphml|net|xlsx|parquet|npy|npz|mat|zip)$",
    )
]
"""Names of files that hold or list a whole network. The first pattern that is found decides."""


def contents(folder: Source, request: Request, depth: int) -> tuple[list[Source], Source | None]:
    """The folder's one network file, or else its layer files and its file of node labels."""
    if (member := request.option("member")) is not None and not depth:
        return [_member(folder, member)], None
    folder, names = _data_folder(folder)
    if "gprops.csv" in names and "edges.csv" not in names:
        raise InputError(f"{folder} holds the names of a Netzschleuder network, but no edges.csv.")
    data = sorted((name for name in names if not _LABEL_FILE.search(name)), key=_natural)
    for pattern in _MAIN_FILES:
        if len(main := [name for name in data if pattern.search(name)]) > 1:
            raise _several(folder, main)
        if main:
            if others := [name for name in data if name != main[0]]:
                request.remarks.append(f"Took {main[0]!r}, beside {listed(others)}.")
            return [folder.inside(main[0])], None
    if not data:
        raise InputError(f"{folder} holds no network file.")
    limits.within(len(data), limits.LAYER_FILES, "layer files", folder.where)
    node_files = [name for name in names if name not in data and "layers" not in name.lower()]
    if len(data) > 1 and (unused := set(names) - set(data) - set(node_files[:1])):
        request.note(f"Ignored {listed(sorted(unused))}.")
    nodes = folder.inside(node_files[0]) if node_files else None
    return [folder.inside(name) for name in data], nodes


def network_paths(folder: str | os.PathLike[str]) -> list[str]:
    """The paths or URLs of a folder's files and subfolders, but for paperwork and label files."""
    source = Source.at(folder, ExitStack())
    if not source.is_folder():
        raise InputError(f"{source} is not a folder.")
    names = [n for n in source.entries() if not _PAPERWORK.search(n) and not _LABEL_FILE.search(n)]
    if not names:
        raise InputError(f"{source} holds no network file.")
    return [joined(os.fspath(folder), name) for name in sorted(names, key=_natural)]


def _data_folder(folder: Source) -> tuple[Source, list[str]]:
    """Go down through folders that hold nothing but one more folder and paperwork."""
    for _ in range(10):
        entries = {
            name: sub for name, sub in folder.entries().items() if not _PAPERWORK.search(name)
        }
        files = sorted(name for name, is_folder in entries.items() if not is_folder)
        if files or not entries:
            break
        if len(entries) > 1:
            raise _several(folder, sorted(entries))
        folder = folder.inside(next(iter(entries)))
    return folder, files


def _member(folder: Source, member: str) -> Source:
    for parent in (folder, None):
        found = (parent or _data_folder(folder)[0]).inside(member)
        if found.is_file() or found.is_folder():
            return found
    raise InputError(f"{folder} has no {member!r}. It holds {listed(_data_folder(folder)[1], 20)}.")


def _several(folder: Source, names: list[str]) -> InputError:
    return InputError(
        f"{folder} may hold several networks: {listed(names, 20)}. Choose one with member= "
        "(--member)."
    )


def _natural(name: str) -> list[str]:
    """Sorts layer2 before layer10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
