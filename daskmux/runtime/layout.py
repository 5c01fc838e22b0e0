"""The store's format: what stands where, and the objects that exist before any task has run."""

import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, JobError
from daskmux.runtime.chunks import StoredArray, damage_error, fetch
from daskmux.runtime.location import Location
from daskmux.runtime.plan import Plan, Spec
from daskmux.runtime.provenance import job_attrs

FORMAT = 1
ROOT = "zarr.json"
GROUPS = ("job", "work", "input")
_CELLS_PER_INPUT_CHUNK = 2**22
_COMPRESSION = [
    {"name": "zstd", "configuration": {"level": 1, "checksum": False}},
    {"name": "crc32c"},
]


@dataclass(frozen=True)
class Layout:
    """The store of one plan."""

    attrs: Mapping[str, Any]
    variables: Mapping[str, StoredArray]
    documents: Mapping[str, Any]
    """The metadata of every array and group below the root, by path."""
    fixed_chunks: Mapping[str, bytes]
    """The chunks of the input and the coordinates."""

    def root(self, *, finished: bool) -> bytes:
        """The root's metadata. It is consolidated last, and that marks the job finished."""
        consolidated = {"kind": "inline", "must_understand": False, "metadata": self.documents}
        extra = {"consolidated_metadata": consolidated} if finished else {}
        return _json(_group(self.attrs) | extra)

    def fixed_objects(self) -> dict[str, bytes]:
        """Everything but the root that no task writes."""
        documents = {f"{path}/{ROOT}": _json(found) for path, found in self.documents.items()}
        return documents | dict(self.fixed_chunks)


def lay_out(plan: Plan) -> Layout:
    variables = {
        name: StoredArray(
            f"work/{name}" if variable.internal else name,
            _array(plan.shapes[name], plan.chunk_shapes[name], np.dtype(variable.dtype))
            | {"dimension_names": list(variable.dims), "attributes": variable.attrs},
        )
        for name, variable in plan.variables.items()
    }
    documents = {array.path: array.metadata for array in variables.values()}
    documents |= {name: _group({}) for name in GROUPS}
    documents["input"] = _group({"names": sorted(plan.spec.inputs)})
    fixed_chunks: dict[str, bytes] = {}
    fixed = {f"input/{name}": values for name, values in plan.spec.inputs.items()}
    for path, values in {**fixed, **plan.coords}.items():
        array = _fixed_array(path, values)
        documents[path] = array.metadata
        fixed_chunks |= array.encode(array.whole, values)
    attrs = job_attrs(plan) | {"daskmux_format": FORMAT, "daskmux_layout": _fingerprint(plan)}
    attrs |= {"daskmux_lengths": json.dumps(dict(plan.lengths))}
    return Layout(attrs, variables, documents, fixed_chunks)


def read_root(location: Location) -> dict[str, Any] | None:
    """The root's metadata, if `location` is a daskmux store."""
    root = location.get_json(ROOT)
    if not isinstance(root, dict) or "daskmux_format" not in root.get("attributes", {}):
        return None
    if (found := root["attributes"]["daskmux_format"]) > FORMAT:
        raise InputError(
            f"The store {location} has format {found}, and this daskmux knows up to {FORMAT}. "
            "Upgrade daskmux."
        )
    return root


def require_root(location: Location) -> dict[str, Any]:
    if (root := read_root(location)) is None:
        raise InputError(f"There is no daskmux store at {location}.")
    return root


def is_finished(root: Mapping[str, Any]) -> bool:
    return bool(root.get("consolidated_metadata"))


def read_spec(location: Location) -> Spec:
    """The job that a store holds, with its input."""
    attrs = require_root(location)["attributes"]
    names = _document(location, "input")["attributes"]["names"]
    spec = Spec(
        attrs["analysis"],
        json.loads(attrs["parameters"]),
        dict(_inputs(location, names)),
        history=json.loads(attrs.get("history", "[]")),
    )
    if spec.job_id != attrs["job"]:
        raise JobError(f"The input or parameters in the store {location} have been changed.")
    return spec


def _inputs(location: Location, names: Iterable[str]) -> Iterable[tuple[str, NDArray[Any]]]:
    for name in names:
        array = StoredArray(f"input/{name}", _document(location, f"input/{name}"))
        values = array.decode(array.whole, fetch(location, array.keys(array.whole)))
        yield name, values.astype(object) if array.metadata["data_type"] == "string" else values


def _document(location: Location, path: str) -> Any:
    if (found := location.get_json(f"{path}/{ROOT}")) is None:
        raise damage_error(location, f"{path}/{ROOT}")
    return found


def _fixed_array(path: str, values: NDArray[Any]) -> StoredArray:
    chunk_shape = [max(1, size) for size in values.shape]
    if chunk_shape:
        rows = _CELLS_PER_INPUT_CHUNK // math.prod(chunk_shape[1:])
        chunk_shape[0] = max(1, min(chunk_shape[0], rows))
    name = path.removeprefix("input/")
    dims = [name] if name == path else [f"{name}_{axis}" for axis in range(values.ndim)]
    metadata = _array(values.shape, tuple(chunk_shape), values.dtype)
    return StoredArray(path, metadata | {"dimension_names": dims})


def _array(
    shape: tuple[int, ...], chunk_shape: tuple[int, ...], dtype: np.dtype[Any]
) -> dict[str, Any]:
    is_text = dtype.kind in "OUT"
    numbers = {"name": "bytes", "configuration": {"endian": "little"}}
    return {
        "zarr_format": 3,
        "node_type": "array",
        "shape": list(shape),
        "data_type": "string" if is_text else dtype.name,
        "chunk_grid": {"name": "regular", "configuration": {"chunk_shape": list(chunk_shape)}},
        "chunk_key_encoding": {"name": "default", "configuration": {"separator": "/"}},
        "fill_value": {"f": "NaN", "i": -1, "u": 0, "b": False}.get(dtype.kind, ""),
        "codecs": [
            {"name": "vlen-utf8", "configuration": {}} if is_text else numbers,
            *_COMPRESSION,
        ],
        "attributes": {},
    }


def _group(attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {"zarr_format": 3, "node_type": "group", "attributes": attrs}


def _json(document: Any) -> bytes:
    return json.dumps(document, indent=1, allow_nan=False).encode()


def _fingerprint(plan: Plan) -> str:
    """Changes when another version of daskmux would cut the same job into other chunks."""
    parts = [
        (name, v.dims, np.dtype(v.dtype).name, sorted((d, int(n)) for d, n in v.chunks.items()))
        for name, v in sorted(plan.variables.items())
    ]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
