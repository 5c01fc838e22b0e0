"""What to read from a folder, or from a zip archive."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.dialects import file_sheet
from daskmux.io.formats import BY_SUFFIX
from daskmux.io.outputs import joined
from daskmux.io.raw_tables import is_text
from daskmux.io.request import Request
from daskmux.io.sources import Source, unpacked_name
from daskmux.network.labels import listed

_NEVER_DATA = re.compile(r"(?i)^\.|^__MACOSX$|^thumbs\.db$|\.(md|rst|pdf|png|jpe?g|html?|bib|cff)$")
_PAPERWORK = re.compile(r"(?i)(^|[^a-z])(readme|licen[cs]es?|citation|copying)([^a-z]|$)")
_LABEL_FILE = re.compile(r"(?i)(^|[_.-])(nodes|layers|layout)\.(txt|csv)(\.\w+)?$")
_MAIN_FILES = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"config[^.]*\.txt$|file_list$|(?<!edge)_list\.txt$",
        r"multiplex\.\w+(\.(gz|bz2|xz))?$",
        r"^edges\.csv$",
        r"(_All_Data|^Trade_DetailedTradeMatrix_.*)_NOFLAG\.csv$",
        r"_All_Data(_\(Normalized\))?\.csv$",
        r"^Trade_DetailedTradeMatrix_\w_(Africa|Americas|Asia|Europe|Oceania)\.csv$",
        r"^BIOGRID-",
        r"^out\.(?!\w{1,4}$)",
    )
]
"""Published names of files that hold or list a whole network. The first that is found decides."""


class Contents(NamedTuple):
    files: list[Source]
    """One network, or one file for each layer."""
    node_file: Source | None
    others: list[str]
    """The names of all else that could be data."""


def contents(folder: Source, request: Request, depth: int) -> Contents:
    if (member := request.option("member")) is not None and not depth:
        return Contents([_member(folder, member)], None, [])
    folder, names, subfolders = _data_folder(folder, request)
    if "gprops.csv" in names and "edges.csv" not in names:
        raise InputError(f"{folder} holds the names of a Netzschleuder network, but no edges.csv.")
    data = [name for name in names if not _LABEL_FILE.search(name)]
    main = next(filter(None, (list(filter(p.search, data)) for p in _MAIN_FILES)), [])
    if len(main) > 1 or (not main and len(set(map(_kind, data))) > 1):
        raise _several(folder, main or data)
    if not data:
        raise InputError(f"{folder} holds no network file.")
    chosen = main or data
    limits.within(len(chosen), limits.LAYER_FILES, "layer files", folder.where)
    node_files = [name for name in names if name not in data and "layers" not in name.lower()]
    node_file = folder.inside(node_files[0]) if node_files else None
    others = [name for name in (*names, *subfolders) if name not in chosen]
    return Contents([folder.inside(name) for name in chosen], node_file, others)


def network_paths(folder: str | os.PathLike[str]) -> list[str]:
    """The paths or URLs of a folder's files and subfolders, but for paperwork and label files."""
    source = Source.at(folder, ExitStack())
    if not source.is_folder():
        raise InputError(f"{source} is not a folder.")
    names = [name for name in _entries(source, Request({})) if not _LABEL_FILE.search(name)]
    if not names:
        raise InputError(f"{source} holds no network file.")
    return [joined(os.fspath(folder), name) for name in names]


def _kind(name: str) -> str:
    """Files are layers of one network only if they are of one kind. All plain text is one."""
    suffix = Path(unpacked_name(name)).suffix.lower()
    return suffix if suffix in (*BY_SUFFIX, ".net", ".zip") else ""


def _entries(folder: Source, request: Request) -> dict[str, bool]:
    """The names in natural order, without paperwork, and for each whether it is a folder."""
    entries, paperwork = folder.entries(), []
    for name, is_folder in entries.items():
        # A layer may be called "citation" too, but then its lines are rows of edges.
        named = _PAPERWORK.search(name) and not _kind(name)
        if _NEVER_DATA.search(name) or (
            named and (is_folder or not _holds_rows(folder.inside(name)))
        ):
            paperwork.append(name)
    if visible := sorted(name for name in paperwork if not name.startswith((".", "__"))):
        request.remarks.append(f"Took {listed(visible)} as paperwork.")
    return {name: entries[name] for name in sorted(entries, key=_natural) if name not in paperwork}


def _holds_rows(file: Source) -> bool:
    """Whether the file starts with a table, of which prose has no even rows."""
    try:
        table = next(iter(file_sheet(file, Request({})).batches(None)), None)
    except InputError:
        return False
    return bool(table and (len(table) > 2 or not all(map(is_text, table.columns))))


def _data_folder(folder: Source, request: Request) -> tuple[Source, list[str], list[str]]:
    """Go down through folders that hold just one more folder. Gives its files and subfolders."""
    for _ in range(10):
        entries = _entries(folder, request)
        files = [name for name, is_folder in entries.items() if not is_folder]
        if files or not entries:
            break
        if len(entries) > 1:
            raise _several(folder, list(entries))
        folder = folder.inside(next(iter(entries)))
    return folder, files, [name for name, is_folder in entries.items() if is_folder]


def _member(folder: Source, member: str) -> Source:
    if not ((found := folder.inside(member)).is_file() or found.is_folder()):
        inner, names, _ = _data_folder(folder, Request({}))
        if not ((found := inner.inside(member)).is_file() or found.is_folder()):
            raise InputError(f"{folder} has no {member!r}. It holds {listed(names, 20)}.")
    return found


def _several(folder: Source, names: list[str]) -> InputError:
    return InputError(
        f"{folder} may hold several networks: {listed(names, 20)}. Choose one with member= "
        "(--member), or in Python give a list of the files that are layers."
    )


def _natural(name: str) -> list[str]:
    """Sorts layer2 before layer10."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
