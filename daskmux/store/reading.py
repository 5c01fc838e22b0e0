"""Opens a store as a lazy xarray Dataset, whose chunks are checked as they are read."""

import asyncio
import json
from collections.abc import Mapping
from typing import Any

import xarray as xr
from zarr.abc.buffer import Buffer, BufferPrototype
from zarr.abc.store import ByteRequest
from zarr.buffer import cpu
from zarr.storage import MemoryStore, WrapperStore

from daskmux.errors import InputError, JobError
from daskmux.store.arrays import METADATA
from daskmux.store.holding import Holding, read_holding, read_root
from daskmux.store.location import Location
from daskmux.store.log import Entry, last_entry
from daskmux.store.manifest import Manifest, damage_error, label_hashes


def open_store(location: Location, *, partial: bool = False, chunks: Any = None) -> xr.Dataset:
    """Unless `partial`, first make sure that the job is finished and that no chunk is missing."""
    held = read_holding(location) or _saved_by_xarray(location)
    if not partial:
        if not held.is_finished:
            raise JobError(
                f"The job in {location} is not finished. `daskmux status` says why, `daskmux "
                "resume` goes on with it, and dm.open(store, partial=True) gives the part that is "
                "done."
            )
        location.map(lambda path: _check_present(held, path), held.manifest.arrays)
    return open_holding(held, allow_missing=partial and not held.is_finished, chunks=chunks)


def open_holding(held: Holding, *, allow_missing: bool = False, chunks: Any = None) -> xr.Dataset:
    """If `allow_missing`, a chunk that does not count reads as NaN or -1."""
    root = cpu.Buffer.from_bytes(held.manifest.root(held.added_attrs(), held.added_nodes()))
    store = _CheckedStore(MemoryStore({METADATA: root}, read_only=True), held, allow_missing)
    undecoded = dict.fromkeys(held.manifest.arrays, False)
    result = xr.open_dataset(
        store,
        engine=xr.backends.ZarrBackendEntrypoint,  # naming it spares a search for other engines
        chunks=chunks,
        consolidated=True,
        zarr_format=3,
        mask_and_scale=undecoded,
        decode_times=undecoded,
        decode_timedelta=undecoded,
    )
    # As in a result in memory: NetCDF and others cannot write NumPy's variable-length strings.
    text = [dim for dim, labels in result.coords.items() if labels.dtype.kind == "T"]
    result = result.assign_coords({name: result[name].variable.astype(object) for name in text})
    if not allow_missing:
        _check_labels(result, held)
    result = trimmed(result, json.loads(result.attrs.get("daskmux_lengths", "{}")))
    result.attrs = {k: v for k, v in result.attrs.items() if not k.startswith("daskmux_")}
    # The store's chunks and codecs would otherwise bind whatever the user saves from the result.
    return result.drop_encoding()


def trimmed(result: xr.Dataset, lengths: Mapping[str, str]) -> xr.Dataset:
    """Cut each dimension that was planned at its upper bound to the length that it came to have."""
    known = {dim: int(result[name]) for dim, name in lengths.items() if name in result}
    spans = {dim: slice(length) for dim, length in known.items() if length >= 0}
    return result.isel(spans, missing_dims="ignore") if spans else result


def _saved_by_xarray(location: Location) -> Holding:
    """A result, or part of one, that the user saved: all in it is theirs."""
    root = read_root(location)
    if not {"analysis", "job"} <= root.get("attributes", {}).keys():
        raise InputError(f"There is no daskmux store at {location}.")
    entry = Entry(root["attributes"]["job"], stopped="finished")
    return Holding(location, entry, Manifest({}, {}), root)


def _check_labels(result: xr.Dataset, held: Holding) -> None:
    """When xarray adds a variable, it writes that variable's labels over the store's."""
    for dim in held.manifest.arrays.keys() & result.coords.keys():
        ((axis, found),) = label_hashes({dim: result[dim].to_numpy()}).items()
        if held.manifest.labels.get(axis, found) != found:
            raise JobError(
                f"The labels of {dim} in {held.location} were changed, as when a variable is added "
                f"in another order, so they no longer fit the result. Remove the folder {dim} and "
                "that variable's from the store, and resume the job to mend it."
            )


def _check_present(held: Holding, path: str) -> None:
    if "/" not in path:
        array, location = held.manifest.arrays[path], held.location
        # Some servers cannot list, so an unlisted chunk is asked for before it counts as lost.
        for key in set(array.keys(array.whole)).difference(location.keys_under(path)):
            if location.get(key) is None:
                raise damage_error(location, key)


class _CheckedStore(WrapperStore[MemoryStore]):
    """Refuses a chunk that is corrupt, another job's, or missing, which Zarr reads as fill."""

    def __init__(self, root: MemoryStore, held: Holding, allow_missing: bool) -> None:
        super().__init__(root)
        self._held = held
        self._allow_missing = allow_missing

    def _with_store(self, store: MemoryStore) -> _CheckedStore:
        return _CheckedStore(store, self._held, self._allow_missing)

    async def get(
        self, key: str, prototype: BufferPrototype, byte_range: ByteRequest | None = None
    ) -> Buffer | None:
        if key == METADATA:
            return await self._store.get(key, prototype, byte_range)
        chunk = await asyncio.to_thread(self._checked, key)
        found = {} if chunk is None else {key: prototype.buffer.from_bytes(chunk)}
        return await MemoryStore(found).get(key, prototype, byte_range)

    def _checked(self, key: str) -> bytes | None:
        location, manifest = self._held.location, self._held.manifest
        chunk, array = location.get(key), manifest.arrays.get(key.partition("/")[0])
        if array is None or manifest.accepts(key, chunk, (array, array.whole)):
            return chunk
        if last_entry(location).manifest != self._held.entry.manifest:
            raise JobError(f"{location} has been extended or replaced. Open it again.")
        if self._allow_missing:
            return None
        raise damage_error(location, key)
