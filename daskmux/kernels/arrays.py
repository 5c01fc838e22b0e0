"""What kernels and the runner agree on about plain arrays."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


def read_only(values: NDArray[Any]) -> NDArray[Any]:
    """A contiguous view that cannot be written, so that a kernel compiles for one kind of array."""
    view = np.asarray(values, order="C").view()
    view.flags.writeable = False
    return view
