"""Progress with the time left, for a terminal, a notebook or a log file."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from tqdm import tqdm

from daskmux.errors import printable

Advance = Callable[[float], object]
_BAR = "{desc} {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"
_LINE = "{desc} {percentage:.0f}%, {elapsed} gone, {remaining} left"
_MOST_SECONDS_BETWEEN_LINES = 60


def is_shown(progress: bool | None) -> bool:
    """By default, progress is shown where someone is watching."""
    return _is_watched() if progress is None else progress


def tell(message: str, shown: bool) -> None:
    if shown and message:
        tqdm.write(printable(message), file=_stream())


@contextmanager
def progress_bar(title: str, weights: Iterable[float], shown: bool) -> Iterator[Advance]:
    """Yield a function to call with the weight of each task that ends."""
    total = sum(weights) or 1
    if not shown:
        yield lambda weight: None
    elif _is_watched():
        style = {"bar_format": _BAR, "miniters": 0, "smoothing": 0.1, "delay": 0.3}
        with tqdm(desc=title, total=total, file=_stream(), **style) as bar:
            yield lambda weight: bar.update(min(weight, total - bar.n))
    else:
        yield _logged(title, total)


def _logged(title: str, total: float) -> Advance:
    """Whole lines for a log file: the first after a second, then ever fewer."""
    began, done, next_line = time.monotonic(), 0.0, 1.0

    def advance(weight: float) -> None:
        nonlocal done, next_line
        done, elapsed = min(total, done + weight), time.monotonic() - began
        if elapsed >= next_line:
            next_line = elapsed + min(elapsed, _MOST_SECONDS_BETWEEN_LINES)
            tell(tqdm.format_meter(done, total, elapsed, prefix=title, bar_format=_LINE), True)

    return advance


def _is_watched() -> bool:
    return _in_notebook() or sys.stderr.isatty()


def _stream() -> TextIO:
    """A notebook paints standard error red."""
    return sys.stdout if _in_notebook() else sys.stderr


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")  # A script may have imported it without running in it.
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")
