"""`daskmux.read`: tell an input's format, and hand it to that format's reader."""

import os
from contextlib import ExitStack
from typing import Any, Unpack

from daskmux.io.edge_lists import read_edge_list
from daskmux.io.request import ReadOptions, Request
from daskmux.io.sources import Source
from daskmux.network import Multiplex


def read(data: Any, **options: Unpack[ReadOptions]) -> Multiplex:
    """Read a multiplex network from a file or URL."""
    net, request = read_and_report(data, dict(options))
    request.log_notes()
    return net


def read_and_report(
    data: str | os.PathLike[str], options: dict[str, Any]
) -> tuple[Multiplex, Request]:
    request = Request(options, "edges")
    with ExitStack() as resources:
        source = Source.at(data, resources)
        request.name = source.stem
        return read_edge_list(source, request), request
