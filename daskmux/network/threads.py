"""Works through a large table in pieces, on the cores that the process may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

PIECE_ROWS = 2**17
"""Few enough that the arrays of one piece stay in a core's cache."""


def pieces(n_rows: int) -> list[slice]:
    return [slice(start, min(start + PIECE_ROWS, n_rows)) for start in range(0, n_rows, PIECE_ROWS)]


def in_threads(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `map`. Unlike an executor's, it takes only a few items ahead of the results used."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    n_threads, rest = min(cores or 1, 8), iter(items)
    first = list(islice(rest, 2))
    if n_threads == 1 or len(first) < 2:
        yield from map(function, chain(first, rest))
        return
    running: deque[Future[Result]] = deque()
    with ThreadPoolExecutor(n_threads) as pool:
        for item in chain(first, rest):
            running.append(pool.submit(function, item))
            if len(running) > 2 * n_threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def for_each(function: Callable[[Item], object], items: Iterable[Item]) -> None:
    deque(in_threads(function, items), maxlen=0)
