"""Numba's options, set in one place."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, cast

import llvmlite.binding as llvm
import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import get_host_cpu_features


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use, with IEEE arithmetic and without the GIL."""
    return _compile(function)


def fast_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, but sums may be reordered and fused. NaN and infinity keep their meaning."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz", "arcp"})


def lean_kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `kernel`, for code that allocates nothing: it skips the reference counts of arrays."""
    return _compile(function, _nrt=False)


def subroutine[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `lean_kernel`, for code that only kernels call: it compiles no entry from Python."""
    return _compile(function, _nrt=False, no_cpython_wrapper=True)


def inline[Function: Callable[..., Any]](function: Function) -> Function:
    """A small helper that is pasted into the kernels that call it."""
    return _compile(function, inline="always")


def target_features() -> list[str]:
    """The features of the processor that Numba compiles for, such as "+avx2"."""
    chosen = numba.config.CPU_FEATURES
    return str(get_host_cpu_features() if chosen is None else chosen).split(",")


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """On a full disk or past a quota, the job goes on and the next process compiles again."""

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):
            super().save_overload(sig, data)


def _compile[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    # Numba names its cache files after the function.
    name = function.__qualname__
    function.__qualname__ = f"{name}-{_cache_tag(Path(function.__code__.co_filename).parent)}"
    # With no writable folder it raises; the kernel then compiles in every process.
    with suppress(RuntimeError):
        dispatcher._cache = _OptionalCache(function)
    function.__qualname__ = name
    return cast(Function, dispatcher)


@cache
def _cache_tag(folder: Path) -> str:
    """Gives each version of the kernels, on each kind of processor, cache files of its own.

    Numba notices no change in a callee from another file, which lies in the kernel's own folder or
    in this one. And processes that compile for different processors at once, on a shared disk, can
    each be handed the other's code.
    """
    digest = hashlib.sha256(f"{llvm.get_host_cpu_name()} {target_features()}".encode())
    for source in sorted({*folder.glob("*.py"), *Path(__file__).parent.glob("*.py")}):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _announce_compiling() -> None:
    logging.getLogger("daskmux").info("Compiling kernels for this processor; later runs skip this.")


class _CompileListener(event.Listener):  # type: ignore[misc]
    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith("daskmux."):
            _announce_compiling()

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileListener())
