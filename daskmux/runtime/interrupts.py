"""Stops a task midway, as Ctrl-C stops the main thread.

A watcher raises an exception in the task's thread. That takes effect when the task next runs Python
code, so tasks need not look out for it, and a user's function is stopped too.
"""

import ctypes
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

POLL_SECONDS = 0.25
_POLLS_PER_CHECK = 4
_thread = threading.local()


class Interrupted(BaseException):
    """Nobody waits for the task any more. It is no failure of the job, and so no `Exception`."""


def is_inside_task() -> bool:
    """Whether this thread runs a task, which may itself call an analysis."""
    return bool(getattr(_thread, "is_inside_task", False))


@contextmanager
def inside_task() -> Iterator[None]:
    before, _thread.is_inside_task = is_inside_task(), True
    try:
        yield
    finally:
        _thread.is_inside_task = before


def interruptibly[Result](
    action: Callable[[], Result],
    stopping: threading.Event | None = None,
    job_error: Callable[[], Exception | None] = lambda: None,
) -> Result:
    """Call `action`, until `stopping` is set, Dask drops the task, or the job has an error.

    `job_error` is asked once a second, since it may read a store.
    """
    thread, ended, raising = threading.get_ident(), threading.Event(), threading.Lock()
    is_dropped = _dropped_by_dask()
    reason: BaseException | None = None

    def watch() -> None:
        nonlocal reason
        polls = 0
        while not ended.wait(POLL_SECONDS):
            polls += 1
            if (stopping and stopping.is_set()) or is_dropped():
                reason = Interrupted()
            elif polls % _POLLS_PER_CHECK == 0:
                reason = reason or job_error()
            with raising:
                if reason and not ended.is_set():  # again and again, in case it is caught
                    _raise_in(thread, ctypes.py_object(Interrupted))

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            with inside_task():
                return action()
        finally:
            with raising:
                ended.set()
                if reason:
                    _raise_in(thread, None)  # withdraws one that has not yet taken effect
    except Interrupted:
        ended.set()
        raise reason or Interrupted from None


def _dropped_by_dask() -> Callable[[], bool]:
    distributed = sys.modules.get("distributed")
    if distributed is None or not hasattr(distributed.worker.thread_state, "key"):
        return lambda: False
    task = distributed.get_worker().state.tasks.get(distributed.worker.thread_state.key)
    return lambda: task is not None and task.state == "cancelled"


def _raise_in(thread: int, exception: object) -> None:
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(thread), exception)
