"""A store's place: named objects in a local folder or at any fsspec URL."""

import json
import os
import re
import uuid
from collections.abc import Callable, Collection, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import fsspec

from daskmux.errors import InputError, JobError, describe, without_secrets

AT_ONCE = 64
"""Objects that are in transit together."""
HALF_WRITTEN = r"\.[0-9a-f]{32}\.partial"


class Location:
    """Reads and writes whole objects, atomically on a disk and on object storage.

    It uses only those calls of fsspec that take no `[`, `*` or `?` in a name for a pattern.
    """

    def __init__(self, url: str | os.PathLike[str]) -> None:
        if not isinstance(url, str | os.PathLike) or not os.fspath(url):
            raise InputError(f"A store is a path or a URL; got {without_secrets(repr(url))}.")
        text = os.fspath(url).removeprefix("local://")
        if text.startswith("file://"):
            text = unquote(text.removeprefix("file://"))
        self.is_local = not re.match(r"[\w+:.-]+://", text)
        try:
            # Absolute, since a worker has a working folder of its own.
            self.url = (
                str(Path(text).expanduser().absolute()) if self.is_local else text.rstrip("/")
            )
        except RuntimeError:
            raise InputError(f"{text} begins with the home folder of an unknown user.") from None

    def __str__(self) -> str:
        return without_secrets(self.url)

    @property
    def files(self) -> Any:
        return _file_system(self.url, self.is_local)[0]

    def path(self, key: str = "") -> str:
        return f"{_file_system(self.url, self.is_local)[1]}/{key}".rstrip("/")

    def map[Item](self, action: Callable[[str], Item], keys: Collection[str]) -> list[Item]:
        """Do something for each key, several at once where that saves time."""
        threads = min(len(keys) // 16, 4) if self.is_local else min(len(keys), AT_ONCE)
        if threads < 2:
            return [action(key) for key in keys]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(action, keys))

    def get(self, key: str) -> bytes | None:
        with suppress(FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return bytes(self.files.cat_file(self.path(key)))
        return None

    def get_json(self, key: str) -> Any:
        """The object's JSON value, or None if it is absent or is not JSON."""
        with suppress(json.JSONDecodeError, UnicodeDecodeError):
            return json.loads(self.get(key) or b"")
        return None

    def put(self, objects: Mapping[str, bytes]) -> None:
        self.map(lambda key: self._write(key, objects[key], "overwrite"), objects)

    def create(self, key: str, content: bytes) -> bool:
        """Write an object unless it exists. Of several processes that try, one succeeds."""
        try:
            self._write(key, content, "create")
        except OSError:  # servers differ in how they say that the object exists
            if (found := self.get(key)) is None:
                raise
            # A request that was sent twice fails the second time, on its own object.
            return found == content
        return True

    def delete(self, keys: Collection[str]) -> None:
        """Delete objects where that is allowed. No result depends on it."""

        def delete_one(key: str) -> None:
            with suppress(FileNotFoundError, PermissionError):
                self.files.rm_file(self.path(key))

        self.map(delete_one, keys)

    def remove_empty_folders(self, folder: str) -> None:
        if self.is_local:
            for path, _, _ in os.walk(self.path(folder), topdown=False):
                with suppress(OSError):
                    Path(path).rmdir()

    def names_in(self, folder: str) -> list[str]:
        """The objects and folders directly inside `folder`, but for half-written ones."""
        try:
            paths = self.files.ls(self.path(folder), detail=False)
        except FileNotFoundError, NotADirectoryError:
            return []
        names = (path.removeprefix(self.path(folder)).strip("/") for path in paths)
        return [name for name in names if name and not re.search(f"{HALF_WRITTEN}$", name)]

    def keys_under(self, folder: str) -> list[str]:
        """Every object's key, at any depth."""
        return [path.removeprefix(f"{self.path()}/") for path in self.files.find(self.path(folder))]

    def _write(self, key: str, content: bytes, mode: str) -> None:
        path = self.path(key)
        if self.is_local:
            _write_file(Path(path), content, mode)
            return
        if not self.files.async_impl:  # the others are object stores, which have no folders
            self.files.makedirs(path.rpartition("/")[0], exist_ok=True)
        self.files.pipe_file(path, content, mode=mode)


@contextmanager
def naming_store(location: Location) -> Iterator[None]:
    """Turn a backend's refusal (no permission, no server, no credentials) into a plain error."""
    try:
        yield
    except InputError, JobError:
        raise
    except Exception as error:
        raise InputError(f"Cannot use the store {location}: {describe(error)}") from error


@lru_cache(maxsize=64)
def _file_system(url: str, is_local: bool) -> tuple[Any, str]:
    if is_local:
        return fsspec.filesystem("file"), Path(url).as_posix()
    # Other processes write too, so a remembered listing would be out of date.
    files, path = fsspec.url_to_fs(url, use_listings_cache=False)
    return files, path


def _write_file(path: Path, content: bytes, mode: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f"{path.name}.{uuid.uuid4().hex}.partial")
    try:
        draft.write_bytes(content)
        if mode == "overwrite":
            draft.replace(path)
            return
        try:
            path.hardlink_to(draft)
        except OSError:  # the file exists, or this is a shared drive without hard links
            with path.open("xb") as file:
                file.write(content)
    finally:
        draft.unlink(missing_ok=True)
