"""Writing files safely: never over another unasked, and never half of one."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import fsspec

from daskmux.errors import InputError
from daskmux.io.sources import reaching, shown

Location = str | os.PathLike[str]


@contextmanager
def new_file(path: Location, overwrite: bool = False) -> Iterator[Path]:
    """Give a local path to write to. It becomes `path`, or that URL, once the block succeeds."""
    folder, name = split(path)
    with new_files(folder, [name], overwrite) as draft:
        yield draft / name


@contextmanager
def new_files(folder: str, names: Sequence[str], overwrite: bool = False) -> Iterator[Path]:
    """Give a local folder in which to write `names`. All move to `folder` if the block succeeds."""
    refuse_existing(folder, names, overwrite)
    remote = "://" in folder
    # A draft on the same disk can be renamed, which no one sees half done.
    near = None if remote else next(p for p in Path(folder, "x").absolute().parents if p.exists())
    with reaching(folder or ".", "write to"):
        drafts = tempfile.TemporaryDirectory(prefix=".daskmux-", dir=near)
    with drafts as draft:
        try:
            yield Path(draft)
        except OSError as error:
            where = shown(joined(folder, names[0]))
            raise InputError(f"Cannot write {where}: {error.strerror or error}.") from None
        refuse_existing(folder, names, overwrite)
        with reaching(folder or ".", "write to"):
            (_upload if remote else _rename)(Path(draft), folder, names)


def refuse_existing(folder: str, names: Sequence[str], overwrite: bool) -> None:
    for target in (joined(folder, name) for name in names):
        with reaching(target, "write"):
            if "://" in target:
                fs, path = fsspec.url_to_fs(target)
                exists, is_file = fs.exists(path), fs.isfile(path)
            else:
                exists, is_file = os.path.lexists(target), Path(target).is_file()
        if exists and not is_file:
            raise InputError(f"{shown(target)} exists and is not a file. Choose another name.")
        if exists and not overwrite:
            raise InputError(
                f"{shown(target)} exists. Replace it with overwrite=True (--overwrite)."
            )


def split(path: Location) -> tuple[str, str]:
    """A path's or URL's folder, and its file name."""
    text = os.fspath(path).removeprefix("file://")
    if "://" not in text:
        folder, name = os.path.split(os.path.expanduser(text))  # noqa: PTH111
    else:
        folder, _, name = text.rpartition("/")
        folder += "/" * folder.endswith(":/")
    if not name or ("://" in text and not shown(text).endswith(name)):
        raise InputError(f"{shown(text)!r} is not the name of a file.")
    return folder, name


def joined(folder: str, name: str) -> str:
    return f"{folder.removesuffix('/')}/{name}" if "://" in folder else str(Path(folder, name))


def _rename(draft: Path, folder: str, names: Sequence[str]) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    for name in names:
        (draft / name).replace(Path(folder, name))


def _upload(draft: Path, folder: str, names: Sequence[str]) -> None:
    added = []
    try:
        for name in names:
            fs, path = fsspec.url_to_fs(joined(folder, name))
            added += [] if fs.exists(path) else [path]
            fs.put_file(str(draft / name), path)
    except BaseException:
        for path in filter(fs.exists, added) if added else ():
            fs.rm_file(path)
        raise
