"""A store's place: named objects in a local folder or at any fsspec URL."""

import asyncio
import json
import os
import re
from collections.abc import (
    AsyncIterator,
    Callable,
    Coroutine,
    Iterable,
    Iterator,
    Mapping,
    Sequence,
)
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import unquote

from zarr.abc.store import Store
from zarr.core.buffer import default_buffer_prototype
from zarr.core.sync import sync
from zarr.storage import FsspecStore, LocalStore

from daskmux.errors import InputError, JobError, describe, without_secrets

Item = TypeVar("Item")
AT_ONCE = 64
"""Objects that are in transit together."""


class Location:
    """Reads and writes whole objects. A write is atomic locally and on object storage."""

    def __init__(self, url: str | os.PathLike[str]) -> None:
        if not isinstance(url, str | os.PathLike) or not os.fspath(url):
            raise InputError(f"A store is a path or a URL; got {without_secrets(repr(url))}.")
        text = os.fspath(url)
        if text.startswith("file://"):
            text = unquote(text.removeprefix("file://"))
        self.is_local = not re.match(r"[\w+:.-]+://", text)
        # Absolute, since a worker has a working folder of its own.
        self.url = _absolute(text) if self.is_local else text.rstrip("/")

    def __str__(self) -> str:
        return without_secrets(self.url)

    def zarr_store(self, *, read_only: bool = True) -> Store:
        return _zarr_store(self.url, self.is_local, read_only)

    def get(self, key: str) -> bytes | None:
        return sync(self._get(key))

    def get_many(self, keys: Sequence[str]) -> list[bytes | None]:
        return _for_each(self._get, keys)

    def get_json(self, key: str) -> Any:
        """The object's JSON value, or None if it is absent or is not JSON."""
        try:
            return json.loads(self.get(key) or b"")
        except ValueError:
            return None

    def put(self, objects: Mapping[str, bytes], *, only_if_absent: bool = False) -> None:
        store = self.zarr_store(read_only=False)

        async def put_one(key: str) -> None:
            value = default_buffer_prototype().buffer.from_bytes(objects[key])
            if not only_if_absent:
                return await store.set(key, value)
            try:
                await store.set_if_not_exists(key, value)
            except OSError:  # it needs hard links, which shared drives often lack
                if not await store.exists(key):
                    await store.set(key, value)

        _for_each(put_one, list(objects))

    def put_json(self, key: str, value: Any) -> None:
        self.put({key: json.dumps(value).encode()})

    def delete(self, keys: Iterable[str]) -> None:
        _for_each(self.zarr_store(read_only=False).delete, list(keys))

    def delete_folder(self, folder: str) -> None:
        sync(self.zarr_store(read_only=False).delete_dir(folder))

    def names_in(self, folder: str) -> list[str]:
        """The objects and folders directly inside `folder`, but for half-written ones."""
        names = sync(_collect(self.zarr_store().list_dir(folder)))
        return [name for name in names if name and not re.search(r"\.[0-9a-f]{32}\.partial$", name)]

    def is_file(self) -> bool:
        return self.is_local and Path(self.url).is_file()

    def keys_under(self, folder: str) -> list[str]:
        """Every object's key, at any depth."""
        return sync(_collect(self.zarr_store().list_prefix(f"{folder}/")))

    async def _get(self, key: str) -> bytes | None:
        try:
            found = await self.zarr_store().get(key, default_buffer_prototype())
        except FileNotFoundError:
            return None
        return None if found is None else found.to_bytes()


@contextmanager
def naming_store(location: Location) -> Iterator[None]:
    """Turn a backend's refusal (no permission, no server, no credentials) into a plain error."""
    try:
        yield
    except (InputError, JobError):
        raise
    except Exception as error:
        raise InputError(f"Cannot use the store {location}: {describe(error)}") from error


def _absolute(path: str) -> str:
    try:
        return str(Path(path).expanduser().absolute())
    except RuntimeError:
        raise InputError(f"{path} begins with the home folder of an unknown user.") from None


@lru_cache(maxsize=64)
def _zarr_store(url: str, is_local: bool, read_only: bool) -> Store:
    if is_local:
        return LocalStore(url, read_only=read_only)
    try:
        # Other processes write too, so a remembered listing would be out of date.
        return FsspecStore.from_url(url, {"use_listings_cache": False}, read_only=read_only)
    except (ImportError, ValueError) as error:
        raise InputError(without_secrets(f"Cannot use the store {url}: {error}")) from None


def _for_each(
    action: Callable[[str], Coroutine[Any, Any, Item]], keys: Sequence[str]
) -> list[Item]:
    async def together(batch: Sequence[str]) -> list[Item]:
        return await asyncio.gather(*map(action, batch))

    batches = (keys[start : start + AT_ONCE] for start in range(0, len(keys), AT_ONCE))
    return [result for batch in batches for result in sync(together(batch))]


async def _collect(names: AsyncIterator[str]) -> list[str]:
    try:
        return [name async for name in names]
    except FileNotFoundError:
        return []
