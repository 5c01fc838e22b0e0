"""What daskmux knows about one format. The table of them all is in `daskmux.io.formats`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from daskmux.io.assembly import Found
from daskmux.io.request import Request
from daskmux.io.sources import Source
from daskmux.network import Multiplex


@dataclass(frozen=True)
class Writer:
    endings: tuple[str, ...]
    """The ends of file names that choose it."""
    write: Callable[[Multiplex, Sequence[Path]], None]
    """Takes the path of the file, and then those of its companions."""
    companions: Callable[[Multiplex | None, str], list[str]] = lambda net, name: []
    """The names of the files that go with the file of this name."""
    holds_node_data: bool = False
    holds_interlayer: bool = True
    compressible: bool = True
    text: bool = True
    """Its labels are text, which cannot be empty or hold just any character."""


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Source, Request], Found]
    suffixes: tuple[str, ...] = ()
    """A file whose name ends in one of these has this format."""
    recognises: Callable[[Source, Request], bool] = lambda source, request: False
    """Whether a file of any other name has this format."""
    options: tuple[str, ...] = ()
    """The keywords of `read` that apply to it, and not to every format."""
    writer: Writer | None = None
