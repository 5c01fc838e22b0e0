"""What the files of NumPy and MATLAB share: named arrays, of which some are matrices."""

import math
import warnings
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.assembly import Matrices
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing
from daskmux.network.labels import listed

Load = Callable[[IO[bytes], Source], dict[str, Any]]


def read_arrays(source: Source, request: Request, load: Load, suffix: str) -> Matrices:
    with (
        source.open(limits.ARRAY_BYTES) as stream,
        parsing(source, f"a {suffix} file"),
        warnings.catch_warnings(action="ignore"),
    ):
        variables = load(stream, source)
    nodes, layers = (_take_labels(variables, kind) for kind in ("nodes", "layers"))
    return Matrices(_chosen(variables, source, request), nodes, layers)


def checked_sparse(matrix: Any, source: Source) -> Any:
    """SciPy trusts a sparse matrix's indices, so a damaged one could crash the process."""
    if hasattr(matrix, "tocsr"):
        limits.within(max(matrix.shape), limits.DECLARED_NODES, "nodes", source.where)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _take_labels(variables: dict[str, Any], name: str) -> list[Any] | None:
    """A variable of this name may also hold the matrices themselves, or just a count."""
    value: Any = variables.get(name)
    is_count = getattr(value, "shape", None) in ((), (1, 1)) and value.dtype.kind in "iuf"
    if value is None or is_count or hasattr(value, "tocsr") or _size(value):
        return None
    cells = np.atleast_1d(np.array(variables.pop(name), object))
    return [_label(label) for cell in cells for label in np.ravel(cell).tolist()]


def _label(value: Any) -> Any:
    """MATLAB pads text with spaces, and keeps whole numbers as floats."""
    if isinstance(value, str):
        return value.rstrip(" ")
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _size(value: Any) -> tuple[int, int] | None:
    """The numbers of layers and nodes, or 0 layers for a lone matrix. None if it is neither."""
    if isinstance(value, list):
        sizes = {_size(cell) for cell in value}
        size = sizes.pop() if len(sizes) == 1 else None
        return (len(value), size[1]) if size else None
    shape: tuple[int, ...] = getattr(value, "shape", ())
    if len(shape) not in (2, 3) or value.dtype.kind not in "biufc" or shape[1] < 2:
        return None
    if len(shape) == 2:
        return (0, shape[1]) if shape[0] == shape[1] else None
    return (math.prod(shape) // shape[1] ** 2, shape[1]) if shape[1] in shape[::2] else None


def _chosen(variables: dict[str, Any], source: Source, request: Request) -> Any:
    """The one stack, or several matrices of one size as layers named after their variables."""
    sizes = {name: size for name, value in variables.items() if (size := _size(value))}
    if not sizes:
        raise InputError(f"{source} holds no square matrix of numbers, nor a stack of them.")
    wanted = request.option("variable")
    names = [name for name in sizes if wanted in (None, name)]
    matrices = all(sizes[name] == (0, sizes[names[0]][1]) for name in names)
    if not names or not (matrices or len(names) == 1):
        raise InputError(
            f"{source} holds matrices in {listed(sizes, 30)}. Choose one with variable= "
            "(--variable)."
        )
    if ignored := [name for name in variables if name not in names]:
        request.note(f"Read {listed(names)}, and ignored the variables {listed(ignored)}.")
    return {name: variables[name] for name in names} if matrices else variables[names[0]]
