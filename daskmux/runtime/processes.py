"""Processes for a user's function on this machine, since plain Python holds the GIL.

They only compute, and talk through pipes. The threads that wait for them write the results.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import wait
from typing import Any

lazy import loky
lazy import psutil

from daskmux.errors import JobError
from daskmux.runtime.interrupts import POLL_SECONDS, Interrupted

WORTH_PROCESSES_SECONDS = 2.5
"""A shorter job gains less from them than it takes to start them."""

_common: Any = None
"""In each of those processes, the first argument of every call."""


class Processes:
    """Starts them once a job is expected to be, or turns out to be, long enough.

    Each job gets new ones, which import the user's modules as they are now.
    """

    def __init__(self, count: int, common: Any, expected_seconds: float) -> None:
        is_long = expected_seconds > WORTH_PROCESSES_SECONDS
        self._due = time.monotonic() + (0 if is_long else WORTH_PROCESSES_SECONDS)
        self._count, self._common = count, common
        # Until then calls run here, one at a time, since a user's code need not be thread-safe.
        self._turn, self._starting = threading.Lock(), threading.Lock()
        self._pool: Any = None
        self._is_closed = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Give `function(common, *arguments)`."""
        with self._turn:
            if time.monotonic() < self._due:
                return function(self._common, *arguments)
        try:
            with self._starting:
                if self._is_closed:
                    raise Interrupted
                self._pool = self._pool or loky.ProcessPoolExecutor(
                    self._count, initializer=_set_up, initargs=(self._common, os.getpid())
                )
                future = self._pool.submit(_call, function, *arguments)
            while not wait([future], POLL_SECONDS).done:
                pass  # An interrupt cannot reach a thread while it waits.
            return future.result()
        except loky.BrokenProcessPool as error:
            raise JobError(
                "A process that ran your function died. Most often that is for lack of memory, or "
                "a crash in compiled code. With a store, what is done stays."
            ) from error

    def close(self) -> None:
        with self._starting:
            self._is_closed = True
            if self._pool is not None:
                self._pool.shutdown(kill_workers=True)


def _set_up(common: Any, parent: int) -> None:
    global _common
    _common = common
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent ends them.
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """End this process if its parent is killed."""
    try:
        watched = psutil.Process(parent)
        while watched.is_running() and watched.status() != psutil.STATUS_ZOMBIE:
            time.sleep(1)
    finally:
        os._exit(1)


def _call(function: Callable[..., Any], *arguments: Any) -> Any:
    return function(_common, *arguments)
