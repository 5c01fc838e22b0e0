"""NumPy's integer casts, for kernels, under types that let their results pass as plain `int`."""

from collections.abc import Callable
from typing import Any, cast

import numpy as np

as_int = cast(Callable[[Any], int], np.int64)
"""Also keeps a constant from compiling its own copy of the kernel that it is passed to."""
as_id = cast(Callable[[Any], int], np.uint32)
"""Numba tests every signed index for being negative, and an unsigned one for nothing."""
