"""An input that may not fit in memory: bytes in a temporary file, read a slice at a time."""

import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

SLAB_BYTES = 2**22
SPOOLED = "spooled"
"""The attribute that marks such an input in a store."""


class Spool:
    """It stands among a job's inputs for an array of bytes, and each task is given it to slice."""

    dtype = np.dtype(np.uint8)
    ndim = 1

    def __init__(self, pieces: Iterable[Any] = ()) -> None:
        self.size = 0
        self._file = tempfile.SpooledTemporaryFile(SLAB_BYTES)  # noqa: SIM115
        self._lock = threading.Lock()
        weakref.finalize(self, self._file.close)
        for piece in pieces:
            self.append(piece)

    @property
    def shape(self) -> tuple[int]:
        return (self.size,)

    def append(self, data: Any) -> None:
        self.size += self._file.write(data)

    def slabs(self) -> Iterator[NDArray[np.uint8]]:
        return (self[start : start + SLAB_BYTES] for start in range(0, self.size, SLAB_BYTES))

    def __getitem__(self, span: slice) -> NDArray[np.uint8]:
        start, stop, _ = span.indices(self.size)
        with self._lock:
            self._file.seek(start)
            return np.frombuffer(self._file.read(stop - start), np.uint8)

    def __reduce__(self) -> tuple[Any, ...]:
        return Spool, (list(self.slabs()),)
