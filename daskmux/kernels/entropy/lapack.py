"""SciPy's BLAS and LAPACK, called in place on blocks of a matrix and without the GIL.

SciPy's Python wrappers hold the GIL and copy blocks. Its Cython interface does neither.
"""

import ctypes
from functools import cache
from typing import Any

import numpy as np
from numba.extending import get_cython_function_address

from daskmux.kernels.arrays import Floats

Argument = str | int | float | Floats


def blas(name: str, *arguments: Argument) -> None:
    """Call a routine. A column-major block stands for itself and its leading dimension."""
    _call("scipy.linalg.cython_blas", name, arguments)


def lapack(name: str, *arguments: Argument) -> None:
    """Like `blas`, and the last argument, the status, is supplied and checked."""
    status = ctypes.c_int()
    _call("scipy.linalg.cython_lapack", name, arguments, ctypes.byref(status))
    if status.value:
        raise np.linalg.LinAlgError(f"{name} ended with status {status.value}.")


def _call(module: str, name: str, arguments: tuple[Argument, ...], *last: Any) -> None:
    pointers: list[Any] = []
    for value in arguments:
        if isinstance(value, np.ndarray):
            pointers.append(value.ctypes.data)
            if value.ndim == 2:
                leading = max(value.strides[1] // value.itemsize, len(value))
                pointers.append(ctypes.byref(ctypes.c_int(leading)))
        elif isinstance(value, str):
            pointers.append(value.encode())
        else:
            scalar = ctypes.c_double(value) if isinstance(value, float) else ctypes.c_int(value)
            pointers.append(ctypes.byref(scalar))
    _routine(module, name, len(pointers) + len(last))(*pointers, *last)


@cache
def _routine(module: str, name: str, n_arguments: int) -> Any:
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * n_arguments)
    return prototype(get_cython_function_address(module, name))
