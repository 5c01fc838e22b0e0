"""Progress with the time left, for a terminal, a notebook or a log file."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TextIO

from tqdm import tqdm

from daskmux.errors import printable

Advance = Callable[[float], object]
_FORMAT = "{desc} {percentage:3.0f}% |{bar}| {elapsed} gone, {remaining} left"
_LOG_FORMAT = "{desc} {percentage:3.0f}%, {elapsed} gone, {remaining} left\n"
_SECONDS_PER_LOG_LINE = 10


def is_shown(progress: bool | None) -> bool:
    """By default, progress is shown where someone is watching."""
    return (_in_notebook() or sys.stderr.isatty()) if progress is None else progress


def tell(message: str, shown: bool) -> None:
    if shown and message:
        tqdm.write(printable(message), file=_stream())


@contextmanager
def progress_bar(title: str, weights: Iterable[float], shown: bool) -> Iterator[Advance]:
    """Yield a function to call with the weight of each task that ends."""
    if not shown:
        yield lambda weight: None
        return
    is_live = _in_notebook() or sys.stderr.isatty()
    with tqdm(
        desc=title,
        file=_stream(),
        total=sum(weights) or 1,
        bar_format=_FORMAT if is_live else _LOG_FORMAT,
        mininterval=0.2 if is_live else _SECONDS_PER_LOG_LINE,
        maxinterval=float("inf"),
        miniters=0,
        smoothing=0.1,
        delay=0.3 if is_live else 2,
    ) as bar:
        yield lambda weight: bar.update(min(weight, bar.total - bar.n))


def _stream() -> TextIO:
    """A notebook paints standard error red."""
    return sys.stdout if _in_notebook() else sys.stderr


def _in_notebook() -> bool:
    return "ipykernel" in sys.modules
