"""From a file's bytes to blocks of whole lines in UTF-8."""

import codecs
import re
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing

import numpy as np

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.sources import Source

BLOCK_BYTES = 2**21
HEAD_BYTES = 2**16
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]


def read_text(path: str) -> str:
    """The whole text of a small file, at a path or URL."""
    with ExitStack() as resources:
        return b"".join(blocks(Source.at(path, resources), limits.WHOLE_BYTES)).decode()


def blocks(source: Source, most_bytes: int, size: int | None = None) -> Generator[bytes]:
    """Yield the text in blocks that end where a line ends, and never inside quotes."""
    rest = b""
    for block in _as_utf8(source, most_bytes, size or BLOCK_BYTES):
        if b"\0" in block:
            raise InputError(f"{source} is not text, nor a network in a format that daskmux reads.")
        if b"\n" not in block:
            block = block.replace(b"\r", b"\n")
        end = block.rfind(b"\n") + 1
        whole = b"".join([rest, memoryview(block)[:end]]) if end else b""
        rest = block[end:] if end else rest + block
        limits.within(len(rest), limits.LINE_BYTES, "bytes in one line", source.where)
        if count(whole, b'"') % 2:
            end = whole.rfind(b"\n", 0, _last_opening_quote(whole)) + 1
            # An odd quote may be a stray one, so wait only so long for its partner.
            if len(whole) - end < limits.LINE_BYTES // 4:
                whole, rest = whole[:end], whole[end:] + rest
        if whole:
            yield whole
    if rest:
        yield rest if rest.endswith(b"\n") else rest + b"\n"


def count(block: bytes, letter: bytes) -> int:
    """Like `bytes.count`, but many times as fast, and other threads run meanwhile."""
    return int(letter in block and np.count_nonzero(np.frombuffer(block, np.uint8) == ord(letter)))


def _last_opening_quote(block: bytes) -> int:
    """The last quote, or the first of its line, going back while a line starts inside quotes."""
    at = block.rfind(b'"')
    for _ in range(100):
        start = block.rfind(b"\n", 0, at) + 1
        if block.count(b'"', start) % 2 or not start:
            break
        at = block.rfind(b'"', 0, start)
    return at


def head(source: Source) -> list[str]:
    """The first lines, enough to tell the format by."""
    with closing(blocks(source, limits.STREAMED_BYTES, HEAD_BYTES)) as text:
        start = b""
        while len(start) < HEAD_BYTES // 2 and (block := next(text, b"")):
            start += block
    return re.findall(r".*\n", start.decode())[:1000]


def cells_of(line: str, delimiter: str) -> list[str]:
    """Split one line. Published label files hold lone quotes, so such a quote is just a letter."""
    if '"' not in line:
        cells = line.replace("\t", " ").split(" ") if delimiter == " " else line.split(delimiter)
        return [cell.strip(" \t") for cell in cells if cell or delimiter != " "]
    mark = "[ \t]" if delimiter == " " else re.escape(delimiter)
    cell = rf' *+(?:"((?:[^"]|"")*+)" *?|(.*?)){mark}'
    return [
        bare.strip(" \t") or quoted.replace('""', '"')
        for quoted, bare in re.findall(cell, line + delimiter)
    ]


def _as_utf8(source: Source, most_bytes: int, size: int) -> Iterator[bytes]:
    decoder, total = None, 0
    with source.open(most_bytes) as stream:
        while block := stream.read(size):
            limits.within(total := total + len(block), most_bytes, "bytes", source.where)
            if decoder is None and block.isascii():
                yield block
                continue
            # End on a whole character.
            while block[-1] > 127 and len(block) < size + 999 and (more := stream.read(2)):
                block += more
            decoder = decoder or codecs.getincrementaldecoder(_encoding(block, source))()
            try:
                yield decoder.decode(block).replace("\ufeff", "").encode()
            except UnicodeError:
                raise InputError(f"{source} mixes text encodings. Save it as UTF-8.") from None


def _encoding(sample: bytes, source: Source) -> str:
    from charset_normalizer import from_bytes

    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1e9, steps=1, chunk_size=32)
    fitting = {name for match in matches for name in match.could_be_from_charset}
    if not fitting:
        raise InputError(
            f"{source} is not text in UTF-8, UTF-16 or Windows-1252, nor a network in a format "
            "that daskmux reads."
        )
    return min(fitting, key=_ENCODINGS.index)
