"""Results as xarray Datasets, from memory or lazily from a store."""

import json
from collections.abc import Mapping
from typing import Any

import xarray as xr
from zarr.abc.store import ByteRequest, Store
from zarr.core.buffer import Buffer, BufferPrototype
from zarr.storage import WrapperStore

from daskmux.errors import InputError, JobError
from daskmux.runtime.chunks import StoredArray, damage_error, is_intact
from daskmux.runtime.control import STATE, State
from daskmux.runtime.layout import ROOT, is_finished, require_root
from daskmux.runtime.location import Location
from daskmux.runtime.plan import RUNS, Arrays, Plan, Spec
from daskmux.runtime.provenance import job_attrs

_SMALL_BYTES = 2**21


def parameters_of(result: xr.Dataset) -> dict[str, Any]:
    """The parameters of the job that made a result."""
    if "parameters" not in getattr(result, "attrs", {}):
        raise InputError("This is not a result of daskmux: it has no `parameters` attribute.")
    parameters: dict[str, Any] = json.loads(result.attrs["parameters"])
    return parameters


def from_memory(plan: Plan, arrays: Arrays) -> xr.Dataset:
    shown = {name: v for name, v in plan.variables.items() if not v.internal}
    variables = {name: (v.dims, arrays[name], v.attrs) for name, v in shown.items()}
    return _trimmed(xr.Dataset(variables, plan.coords, job_attrs(plan)), plan.lengths)


def open_finished(location: Location, chunks: Any = None) -> xr.Dataset:
    """Open a store, having made sure that its job is finished and that no chunk is missing."""
    root = require_root(location)
    if not is_finished(root):
        raise JobError(
            f"The job in {location} is not finished. `daskmux status` says why, `daskmux resume` "
            "goes on with it, and dm.open(store, partial=True) gives the part that is done."
        )
    for path, metadata in root["consolidated_metadata"]["metadata"].items():
        if metadata["node_type"] == "array" and "/" not in path:
            array = StoredArray(path, metadata)
            # Some servers cannot list, so an unlisted chunk is asked for before it counts as lost.
            for key in set(array.keys(array.whole)).difference(location.keys_under(path)):
                if location.get(key) is None:
                    raise damage_error(location, key)
    return open_lazily(location, chunks=chunks)


def open_lazily(location: Location, *, partial: bool = False, chunks: Any = None) -> xr.Dataset:
    """Open a store as it stands. If `partial`, missing chunks read as NaN or -1."""
    consolidated = is_finished(require_root(location))
    allow_missing = partial and not consolidated
    store = _CheckedStore(location.zarr_store(), location, State.read(location), allow_missing)
    backend = xr.backends.ZarrBackendEntrypoint  # naming it spares a search for other engines
    result = xr.open_dataset(
        store,  # type: ignore[arg-type]
        engine=backend,
        chunks=chunks,
        consolidated=consolidated,
        zarr_format=3,
        mask_and_scale=False,
        decode_times=False,
        decode_timedelta=False,
    )
    # As in a result in memory: NetCDF and others cannot write NumPy's variable-length strings.
    text = [dim for dim, labels in result.coords.items() if labels.dtype.kind == "T"]
    result = result.assign_coords({dim: result[dim].values.astype(object) for dim in text})
    result = _trimmed(result, json.loads(result.attrs["daskmux_lengths"]))
    result.attrs = {k: v for k, v in result.attrs.items() if not k.startswith("daskmux_")}
    # The store's chunks and codecs would otherwise bind whatever the user saves from the result.
    return result.drop_encoding()


def open_own(location: Location, spec: Spec) -> xr.Dataset:
    """Open the result of `spec`. Small variables are read now, to outlast the store's changes."""
    result = open_lazily(location)
    if result.attrs["job"] != spec.job_id or result.attrs.get(RUNS) != spec.parameters.get(RUNS):
        raise JobError(f"Another process has extended or replaced the job in {location}.")
    for variable in result.variables.values():
        if variable.nbytes <= _SMALL_BYTES:
            variable.load()
    return result


def _trimmed(result: xr.Dataset, lengths: Mapping[str, str]) -> xr.Dataset:
    known = {dim: int(result[name]) for dim, name in lengths.items()}
    return result.isel({dim: slice(length) for dim, length in known.items() if length >= 0})


class _CheckedStore(WrapperStore[Store]):
    """Refuses a chunk that is corrupt, of a later job, or missing, which Zarr reads as fill."""

    def __init__(
        self, store: Store, location: Location, opened: State | None, allow_missing: bool
    ) -> None:
        super().__init__(store)
        self._location = location
        self._opened = opened
        self._allow_missing = allow_missing

    def _with_store(self, store: Store) -> "_CheckedStore":
        return _CheckedStore(store, self._location, self._opened, self._allow_missing)

    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        found = await self._store.get(key, prototype, byte_range)
        if "c" not in key.split("/")[1:] or key.endswith(ROOT):
            return found
        state = await self._store.get(STATE, prototype)
        now = State.parse(state.to_bytes() if state else None)
        if self._opened and now and not now.is_same_work(self._opened):
            raise JobError(f"{self._location} has been extended or replaced. Open it again.")
        if found is None and self._allow_missing:
            return None
        if found is None or not is_intact(found.to_bytes()):
            raise damage_error(self._location, key)
        return found
