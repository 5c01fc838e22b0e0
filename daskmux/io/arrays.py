"""Stacks of adjacency matrices: in memory, or in .npy, .npz and .mat files."""

import math
import warnings
from typing import IO, Any

import numpy as np

from daskmux.errors import InputError
from daskmux.io import limits
from daskmux.io.frames import unzipped_size
from daskmux.io.request import Request
from daskmux.io.sources import Source, parsing
from daskmux.network import Multiplex
from daskmux.network.labels import listed


def read_matrices(
    matrices: Any, request: Request, nodes: Any = None, layers: Any = None
) -> Multiplex:
    negative = request.option("negative", "error")
    if negative != "error":
        request.note(
            f"Any negative weight was {'dropped' if negative == 'drop' else 'made positive'}."
        )
    options = {"directed": request.option("directed"), "negative": negative}
    return Multiplex.from_matrices(matrices, nodes=nodes, layers=layers, **options)


def read_array_file(source: Source, request: Request) -> Multiplex:
    load = {"npy": _load_npy, "npz": _load_npz, "mat": _load_mat}[request.format]
    with (
        source.open(limits.ARRAY_BYTES) as stream,
        parsing(source, f"a .{request.format} file"),
        warnings.catch_warnings(action="ignore"),
    ):
        variables = load(stream, source)
    labels = {kind: _labels(variables.pop(kind, None)) for kind in ("nodes", "layers")}
    matrices = _chosen(variables, source, request)
    try:
        return read_matrices(matrices, request, **labels)
    except InputError as error:
        raise InputError(f"{source}: {str(error)[0].lower()}{str(error)[1:]}") from None


def _load_npy(stream: IO[bytes], source: Source) -> dict[str, Any]:
    npy = np.lib.format
    header = (
        npy.read_array_header_1_0 if npy.read_magic(stream)[0] == 1 else npy.read_array_header_2_0
    )
    shape, _, dtype = header(stream)
    limits.within(math.prod(shape) * dtype.itemsize, limits.ARRAY_BYTES, "bytes", source.where)
    stream.seek(0)
    return {source.stem: np.load(stream, allow_pickle=False)}


def _load_npz(stream: IO[bytes], source: Source) -> dict[str, Any]:
    limits.within(unzipped_size(stream), limits.ARRAY_BYTES, "bytes", source.where)
    with np.load(stream, allow_pickle=False) as archive:
        if not {"format", "shape", "data"} <= set(archive):
            return dict(archive)
    from scipy.sparse import load_npz

    stream.seek(0)
    return {source.stem: _sound(load_npz(stream), source)}


def _sound(matrix: Any, source: Source) -> Any:
    """SciPy trusts a sparse matrix's indices, so a damaged one could crash the process."""
    if hasattr(matrix, "tocsr"):
        limits.within(max(matrix.shape), limits.DECLARED_NODES, "nodes", source.where)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _load_mat(stream: IO[bytes], source: Source) -> dict[str, Any]:
    from scipy.io import matlab

    if matlab.matfile_version(stream)[0] == 2:
        raise InputError(f"{source} is in MATLAB's v7.3 format. Save it again with the option -v7.")
    dense = (shape for _, shape, kind in matlab.whosmat(stream) if kind != "sparse")
    limits.within(8 * sum(map(math.prod, dense)), limits.ARRAY_BYTES, "bytes", source.where)
    stream.seek(0)
    variables = matlab.loadmat(stream)
    return {
        name: _from_matlab(value, source)
        for name, value in variables.items()
        if not name.startswith("__")
    }


def _from_matlab(value: Any, source: Source) -> Any:
    """A cell array becomes a list, and a stack's layers, which MATLAB keeps last, come first."""
    if not isinstance(value, np.ndarray):
        return _sound(value, source)
    if value.dtype == object:
        return [_sound(cell, source) for cell in value.ravel(order="F")]
    if value.ndim == 3 and value.shape[0] == value.shape[1]:
        return list(np.moveaxis(value, 2, 0))
    return value


def _labels(value: Any) -> list[Any] | None:
    if value is None or hasattr(value, "tocsr"):
        return None
    labels = [
        label
        for cell in np.atleast_1d(np.array(value, object))
        for label in np.ravel(cell).tolist()
    ]
    # MATLAB pads text with spaces, and keeps whole numbers as floats.
    return [
        x.rstrip(" ")
        if isinstance(x, str)
        else int(x)
        if isinstance(x, float) and x.is_integer()
        else x
        for x in labels
    ]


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
