"""A file's bytes as text."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

lazy from charset_normalizer import from_bytes

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.request import Request
from daskmux.io.sources import Source

SAMPLE_BYTES = 2**25
HEAD_LETTERS = 2**16


def encoding_of(source: Source, request: Request) -> str:
    """The user's encoding, or else the one that charset_normalizer finds."""
    if encoding := request.option("encoding"):
        return str(encoding)
    if source.where not in request.encodings:
        request.encodings[source.where] = _found_encoding(source, request)
    return request.encodings[source.where]


def _found_encoding(source: Source, request: Request) -> str:
    with source.open(limits.STREAMED_BYTES) as stream:
        sample = stream.read(SAMPLE_BYTES) + stream.readline(limits.LINE_BYTES)
    # Labels are no prose, so the library is given next to nothing to score.
    found = from_bytes(sample, 1, 1, cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if found is None:
        raise _not_text(source)
    if found.encoding == "cp1252":
        request.note(
            f"Took {source.file_name} to be in Windows-1252. If its letters come out wrong, name "
            "the code page, as in encoding='cp1250' (--encoding)."
        )
    return found.encoding


@contextmanager
def open_text(source: Source, request: Request) -> Iterator[io.TextIOWrapper]:
    """The text with its line ends as they are."""
    encoding = encoding_of(source, request)
    request.files_read.add(source.file_name)
    try:
        with source.open(limits.STREAMED_BYTES) as stream:
            yield io.TextIOWrapper(stream, encoding, newline="")
    except UnicodeError:
        raise _not_text(source) from None


def whole_text(source: Source, request: Request, unit: str = "bytes") -> str:
    with open_text(source, request) as stream:
        blocks = []
        while block := stream.read(min(2**24, limits.WHOLE_BYTES)):
            blocks.append(block)
            limits.within(sum(map(len, blocks)), limits.WHOLE_BYTES, unit, source.where)
    return _checked("".join(blocks), source)


def head(source: Source, request: Request) -> str:
    """The first lines, enough to tell the format by."""
    if source.where not in request.heads:
        with open_text(source, request) as stream:
            start = stream.read(HEAD_LETTERS)
            # A matrix is told by its first rows, however long they are.
            lines = [stream.readline(limits.LINE_BYTES + 1) for _ in range(3)]
        limits.within(max(map(len, lines)), limits.LINE_BYTES, "bytes in one line", source.where)
        request.heads = {source.where: _checked("".join([start, *lines]), source)}
    return request.heads[source.where]


def read_text(path: str | os.PathLike[str]) -> str:
    """The whole text of a small file at a path or URL, with line feeds as its line ends."""
    with ExitStack() as resources:
        return "\n".join(lines_of(whole_text(Source.at(path, resources), Request({}))))


def lines_of(text: str) -> list[str]:
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def _checked(text: str, source: Source) -> str:
    if "\0" in text:
        raise _not_text(source)
    return text.replace("\ufeff", "")


def _not_text(source: Source) -> InputError:
    return InputError(
        f"{source} is not text in the encoding taken, nor a network in a format that daskmux "
        "reads. If it is text, name its encoding, as in encoding='cp1252' (--encoding)."
    )
