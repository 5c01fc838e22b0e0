"""Keeps the tasks of one process from crowding each other out of memory or cores."""

import math
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

import numpy as np
from dask.utils import format_bytes
from threadpoolctl import ThreadpoolController
lazy from distributed import get_worker
lazy from distributed.system import MEMORY_LIMIT

from daskmux.errors import InputError
from daskmux.runtime.plan import Plan

SMALL_TASK = 2**28
"""Tasks that need no more bytes than this are not counted, which spares small jobs an import."""

_turn = threading.Condition()
_running: list[int] = []
_blas_limit = ExitStack()


def memory_limit() -> int:
    """The bytes that this worker, or else this process, may use."""
    try:
        return int(get_worker().memory_manager.memory_limit or MEMORY_LIMIT)
    except ValueError:
        return int(MEMORY_LIMIT)


def check_result_fits(plan: Plan) -> None:
    """Refuse a job without a store whose arrays would not fit in this process."""
    needed = sum(
        math.prod(plan.shapes[name]) * np.dtype(variable.dtype).itemsize
        for name, variable in plan.variables.items()
    )
    if needed > SMALL_TASK and needed > 0.8 * memory_limit():
        raise InputError(
            f"This result needs {format_bytes(needed)} of memory, and this machine has "
            f"{format_bytes(memory_limit())}. Give it a store (store=...), or ask for less."
        )


@contextmanager
def reserved(memory: int) -> Iterator[None]:
    """Wait until `memory` bytes are free of other tasks, and hold BLAS to one thread meanwhile.

    One BLAS thread keeps the bits the same everywhere, and leaves the cores to Dask.
    """
    counted = memory if memory > SMALL_TASK else 0
    budget = 0.8 * memory_limit() if counted else float("inf")
    with _turn:
        _turn.wait_for(lambda: not any(_running) or sum(_running) + counted <= budget)
        if not _running:
            _blas_limit.enter_context(_thread_pools().limit(limits=1))
        _running.append(counted)
    try:
        yield
    finally:
        with _turn:
            _running.remove(counted)
            if not _running:
                _blas_limit.close()
            _turn.notify_all()


@cache
def _thread_pools() -> ThreadpoolController:
    import scipy.linalg  # noqa: F401  SciPy has a BLAS of its own, which must be loaded to be seen.

    return ThreadpoolController()
