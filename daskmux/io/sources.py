"""An input file: local, at any fsspec URL, compressed, or inside a zip archive."""

import lzma
import os
import posixpath
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import IO, Any
from urllib.parse import quote, unquote

import fsspec
from fsspec.compression import compr

from daskmux.errors import InputError, printable, without_secrets
from daskmux.io import limits

COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def shown(location: str | os.PathLike[str]) -> str:
    """A path or URL as a message may show it: without a URL's user, password or query."""
    # In a message a space ends a URL, but here the whole text is one.
    return without_secrets(printable(os.fspath(location)).replace(" ", "\0")).replace("\0", " ")


def unpacked_name(name: str) -> str:
    stem, suffix = posixpath.splitext(name)
    return stem if suffix.lower() in COMPRESSIONS else name


@contextmanager
def reaching(location: str | os.PathLike[str], verb: str = "read") -> Iterator[None]:
    """Turn a file system's failure into a message. Its own words could hold the URL's secrets."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # Each of fsspec's back ends has exceptions of its own.
        cause = error.__cause__ or error
        if getattr(cause, "status", 404) != 404:
            reason = f"the server answered {getattr(cause, 'status', '')}"
        elif isinstance(error, FileNotFoundError) and not isinstance(cause, ConnectionError):
            reason = "there is no such file, or it is out of reach"
            reason = reason if "://" in os.fspath(location) else "there is no such file or folder"
        elif isinstance(error, ImportError) or "://" not in os.fspath(location):
            reason = getattr(error, "strerror", None) or str(error)
        else:
            reason = type(cause).__name__
        raise InputError(f"Cannot {verb} {shown(location)}: {reason}.") from None


@contextmanager
def parsing(source: Source, kind: str) -> Iterator[None]:
    """Blame the file for whatever another library's parser raises, which may be anything."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        reason = printable(str(error).partition("\n")[0][:200].rstrip(". ")) or type(error).__name__
        raise InputError(f"{source} cannot be read as {kind}: {reason}.") from None


@dataclass(frozen=True)
class Source:
    """A file or folder. Its `str` is safe to show."""

    fs: Any
    path: str
    where: str
    resources: ExitStack = field(repr=False)
    """Holds downloads and archives open until the reading ends."""
    _download: list[str] = field(default_factory=list, repr=False)

    @classmethod
    def at(cls, location: str | os.PathLike[str], resources: ExitStack) -> Source:
        text = os.fspath(location)
        with reaching(text):
            fs = fsspec.filesystem("file")
            fs, path = fsspec.url_to_fs(text) if "://" in text else (fs, fs._strip_protocol(text))
        return cls(fs, path, shown(text), resources)

    def __str__(self) -> str:
        return self.where

    __repr__ = __str__

    @property
    def on_web(self) -> bool:
        return "http" in self.fs.protocol

    @property
    def file_name(self) -> str:
        return posixpath.basename(unquote(self.where) if self.on_web else self.path)

    @property
    def name(self) -> str:
        """The file's name without the ending of its compression."""
        return unpacked_name(self.file_name)

    @property
    def stem(self) -> str:
        return posixpath.splitext(self.name)[0]

    @property
    def suffix(self) -> str:
        return posixpath.splitext(self.name)[1].lower()

    def beside(self, relative: str) -> Source:
        """Another file, by its path from this one's folder. It is never on another server."""
        where = posixpath.join(posixpath.dirname(self.where), printable(relative))
        if self.on_web:
            address, mark, query = self.path.partition("?")
            path = f"{posixpath.dirname(address)}/{quote(relative)}{mark}{query}"
        else:
            path = posixpath.normpath(posixpath.join(posixpath.dirname(self.path), relative))
        return Source(self.fs, path, where, self.resources)

    def inside(self, relative: str) -> Source:
        where = posixpath.join(self.where, printable(relative))
        return Source(self.fs, posixpath.join(self.path, relative), where, self.resources)

    def is_file(self) -> bool:
        with reaching(self.where):
            return bool(self.fs.isfile(self.path))

    def is_folder(self) -> bool:
        with reaching(self.where):
            return not self.on_web and bool(self.fs.isdir(self.path))

    def entries(self) -> dict[str, bool]:
        """A folder's names, and for each whether it is a folder too."""
        with reaching(self.where):
            found = self.fs.ls(self.path, detail=True)
        return {posixpath.basename(e["name"].rstrip("/")): e["type"] == "directory" for e in found}

    def starts_with(self, pattern: bytes) -> bool:
        """Whether the file's first bytes match a regular expression."""
        with self.open(limits.STREAMED_BYTES) as stream:
            return bool(re.match(pattern, stream.read(1000), re.DOTALL))

    def unzipped(self) -> Source:
        """The zip archive as a folder."""
        stream = self.resources.enter_context(self._raw(limits.STREAMED_BYTES))
        with parsing(self, "a zip archive"):
            fs = fsspec.filesystem("zip", fo=stream, skip_instance_cache=True)
        return Source(fs, "", self.where, self.resources)

    @contextmanager
    def open(self, most_bytes: int) -> Iterator[IO[bytes]]:
        """The unpacked bytes. Damage that shows while they are read becomes an InputError."""
        unpack = compr[COMPRESSIONS.get(posixpath.splitext(self.file_name)[1].lower())]
        try:
            with self._raw(most_bytes) as raw, unpack(raw, mode="r") as stream:
                yield stream
        except _DAMAGE as error:
            raise InputError(f"{self} is damaged or cut off: {error}.") from None

    def _raw(self, most_bytes: int) -> IO[bytes]:
        with reaching(self.where):
            if self.fs.protocol == "zip" or "local" in self.fs.protocol:
                limits.within(self.fs.size(self.path), most_bytes, "bytes", self.where)
                stream: IO[bytes] = self.fs.open(self.path, "rb")
                return stream
            if not self._download:
                self._download.append(self._fetch(most_bytes))
            return open(self._download[0], "rb")  # noqa: PTH123

    def _fetch(self, most_bytes: int) -> str:
        """Copy a remote file once, since it is opened more than once and servers cannot seek."""
        folder = self.resources.enter_context(tempfile.TemporaryDirectory())
        options = {"block_size": 0} if self.on_web else {}
        with (
            self.fs.open(self.path, "rb", **options) as remote,
            tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy,
        ):
            limits.within(getattr(remote, "size", None) or 0, most_bytes, "bytes", self.where)
            while block := remote.read(2**24):
                copy.write(block)
                limits.within(copy.tell(), most_bytes, "bytes", self.where)
        return copy.name


def unzipped_size(stream: IO[bytes]) -> int:
    size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
    stream.seek(0)
    return size
