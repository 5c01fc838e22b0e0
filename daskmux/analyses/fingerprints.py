"""A hash of a function's code, defaults and captured values that is the same in every process.

A pickle would not do. It changes with the function's file and line, with the order of a set, and
with what an object has cached since it was made.
"""

import copyreg
import dis
import hashlib
import pkgutil
import site
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from types import CodeType, FunctionType, LazyImportType, MappingProxyType, ModuleType
from typing import Any

import numpy as np
lazy import pandas as pd
lazy import xarray as xr

GLOBAL_GENERATORS = {
    id(pkgutil.resolve_name(name)): name for name in ("random:_inst", "numpy.random.mtrand:_rand")
}
"""Each process has its own. SciPy's distributions refer to one, even where they are given `rng`."""

_PLAIN = (type(None), bool, int, float, complex, str, bytes, range, type(...))
_CACHES = {"__networkx_cache__", "_has_canonical_format", "_has_sorted_indices"}
_CLASS_BOOKKEEPING = {
    "__module__", "__doc__", "__dict__", "__weakref__", "__firstlineno__", "__slotnames__",
    "__annotations__", "__annotate_func__", "__annotations_cache__", "__dataclass_fields__",
    "__dataclass_params__", "_abc_impl", "__classdictcell__",
}  # fmt: skip


class Fingerprint:
    """Hashes the user's own functions and classes by their code, and installed ones by name."""

    def __init__(self) -> None:
        self.user_modules: set[ModuleType] = set()
        """The modules in which it found the user's own code."""
        self._open: dict[int, int] = {}

    def of(self, value: Any) -> bytes:
        if type(value) in _PLAIN:
            return _hash(repr(value).encode())
        if id(value) in self._open:  # it refers to itself
            return _hash(b"ancestor %d" % self._open[id(value)])
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return _hash(f"{value.dtype} {value.shape}".encode() + value.tobytes())
        self._open[id(value)] = len(self._open)
        if type(value) in (set, frozenset):
            digests = sorted(map(self.of, value))
        else:
            digests = [self.of(part) for part in self._parts(value)]
        del self._open[id(value)]
        return _hash(type(value).__name__.encode() + b"".join(digests))

    def _parts(self, value: Any) -> Any:
        """The values that define `value`."""
        if type(value) in (list, tuple):
            return value
        if type(value) in (dict, MappingProxyType):
            return [*value.keys(), *value.values()]
        if isinstance(value, ModuleType):
            return [value.__name__]
        if id(value) in GLOBAL_GENERATORS:
            return [GLOBAL_GENERATORS[id(value)]]
        if isinstance(value, CodeType):
            return _code_parts(value)
        if isinstance(value, FunctionType | type):
            return self._definition(value)
        if isinstance(value, property):
            return [value.fget, value.fset]
        if isinstance(value, cached_property):
            return [value.func]
        if callable(value) or isinstance(value, classmethod):
            with suppress(AttributeError):  # as made by Numba, functools.cache or staticmethod
                return [value.__wrapped__]
        if isinstance(value, pd.DataFrame):
            return [value.columns, *(column for _, column in value.items())]
        if isinstance(value, pd.Series):
            return [value.name, value.index, value.to_numpy()]
        if isinstance(value, pd.Index):
            return [list(value.names), value.to_numpy()]
        if isinstance(value, xr.Dataset | xr.DataArray):
            return [value.to_dict(data="array")]
        return _pickled_parts(value)

    def _definition(self, value: FunctionType | type) -> list[Any]:
        module = sys.modules.get(value.__module__)
        is_own = module is None or not _is_installed(module)
        if is_own and module is not None:
            self.user_modules.add(module)
        if isinstance(value, type):
            members = {k: v for k, v in vars(value).items() if k not in _CLASS_BOOKKEEPING}
            return [value.__bases__, members] if is_own else [value.__module__, value.__qualname__]
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        if not is_own:
            # A library's decorator holds the user's function among its captured values.
            is_nested = "<locals>" in value.__qualname__
            return [value.__module__, value.__qualname__, captured if is_nested else None]
        used = dict(_used_globals(value.__code__, value.__globals__))
        return [value.__code__, value.__defaults__, value.__kwdefaults__, captured, used]


def _code_parts(code: CodeType) -> list[Any]:
    """What the code does, without its file and lines."""
    signature = (code.co_argcount, code.co_kwonlyargcount, code.co_varnames)
    return [signature, code.co_code, code.co_consts, code.co_names, code.co_exceptiontable]


def _used_globals(code: CodeType, namespace: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """Loads the lazy imports that a call would load, so that they can be hashed and pickled."""
    value = None
    for instruction in dis.get_instructions(code):
        name = instruction.argval
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME") and name in namespace:
            if isinstance(value := namespace[name], LazyImportType):
                value = namespace[name] = value.resolve()
            yield name, value
        elif instruction.opname == "LOAD_ATTR" and isinstance(value, ModuleType):
            value = getattr(value, name, None)  # `lazy import a.b` loads b only now.
        elif instruction.opname != "EXTENDED_ARG":
            value = None
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _used_globals(constant, namespace)


def _pickled_parts(value: Any) -> list[Any]:
    """What a pickle would hold of an object, without its caches."""
    reducer = copyreg.dispatch_table.get(type(value))
    reduced: Any = reducer(value) if reducer else value.__reduce_ex__(4)
    if isinstance(reduced, str):
        return [reduced]
    make, arguments, state, items, pairs = [*reduced, None, None, None][:5]
    if isinstance(state, dict):
        state = {name: state[name] for name in state if not _is_cache(type(value), name)}
    return [make, arguments, state, list(items or ()), list(pairs or ())]


def _is_cache(kind: type, name: Any) -> bool:
    return name in _CACHES or isinstance(getattr(kind, str(name), None), cached_property)


def _is_installed(module: ModuleType) -> bool:
    if module.__name__ == "__main__":
        return False
    file = getattr(module, "__file__", None)
    return file is None or any(Path(file).is_relative_to(folder) for folder in _library_folders())


@cache
def _library_folders() -> list[str | Path]:
    installed = [*site.getsitepackages(), site.getusersitepackages()]
    return [sysconfig.get_path("stdlib"), *installed, Path(__file__).parents[1]]


def _hash(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=12).digest()
