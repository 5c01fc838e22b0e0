"""Works through a large table in pieces, on the cores that the process may use."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice

PIECE_ROWS = 2**17
"""Few enough that the arrays of one piece stay in a core's cache."""


def pieces(n_rows: int) -> list[slice]:
    return [slice(start, min(start + PIECE_ROWS, n_rows)) for start in range(0, n_rows, PIECE_ROWS)]


def in_threads[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item]
) -> Iterator[Result]:
    """Like `map`, on threads. It takes only a few items ahead of the results used."""
    n_threads, rest = min(os.process_cpu_count() or 1, 8), iter(items)
    first = list(islice(rest, 2))
    if n_threads == 1 or len(first) < 2:
        yield from map(function, chain(first, rest))
        return
    with ThreadPoolExecutor(n_threads) as pool:
        yield from pool.map(function, chain(first, rest), buffersize=2 * n_threads)


def for_each[Item](function: Callable[[Item], object], items: Iterable[Item]) -> None:
    deque(in_threads(function, items), maxlen=0)
