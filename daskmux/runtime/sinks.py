"""Where tasks' arrays go: into this process's memory, or into a store."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.runtime.plan import Arrays, Plan
from daskmux.store.arrays import Block, slices
from daskmux.store.sink import Output, StoreSink


class MemorySink:
    """Arrays that the threads of one process fill. It has the methods of a `StoreSink`."""

    def __init__(self, plan: Plan) -> None:
        self.arrays = {
            name: np.full(plan.shapes[name], variable.fill, variable.dtype)
            for name, variable in plan.variables.items()
        }

    def is_wanted(self, output: Output) -> bool:
        return True

    def job_error(self) -> Exception | None:
        return None

    def working(self, is_alive: Callable[[], bool] | None = None) -> AbstractContextManager[None]:
        return nullcontext()

    def read(self, wanted: Sequence[tuple[str, Block]]) -> list[NDArray[Any]]:
        return [np.asarray(self.arrays[name][slices(block)], order="C") for name, block in wanted]

    def write(self, output: Output, arrays: Arrays) -> None:
        for name, block in output.blocks.items():
            self.arrays[name][slices(block)] = arrays[name]

    def finish(self) -> None:
        pass


Sink = MemorySink | StoreSink
