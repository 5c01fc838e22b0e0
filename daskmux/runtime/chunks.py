"""Chunks as stored objects: their keys, their encoding, and the check that one is whole."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import google_crc32c
import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.core.buffer import Buffer, default_buffer_prototype
from zarr.storage import MemoryStore, StorePath

from daskmux.errors import JobError
from daskmux.runtime.location import Location
from daskmux.runtime.steps import Block, Blocks, chunks_of, slices

_KEYS_PER_CHECK = 64


@dataclass(frozen=True)
class StoredArray:
    """One array of a store. Coding is apart from transfer, so that transfers can be batched."""

    path: str
    metadata: Mapping[str, Any]
    """The contents of its zarr.json."""

    @property
    def whole(self) -> Block:
        return tuple(map(range, self.metadata["shape"]))

    def keys(self, block: Block) -> list[str]:
        chunk_shape = tuple(self.metadata["chunk_grid"]["configuration"]["chunk_shape"])
        return ["/".join([self.path, "c", *map(str, at)]) for at in chunks_of(block, chunk_shape)]

    def encode(
        self, block: Block, values: NDArray[Any], earlier: Mapping[str, bytes] | None = None
    ) -> dict[str, bytes]:
        """The chunks that hold `values` at `block`, and around it what `earlier` chunks held."""
        buffers = _buffers(earlier or {})
        self._over(buffers)[slices(block)] = values
        return {key: buffer.to_bytes() for key, buffer in buffers.items()}

    def decode(self, block: Block, chunks: Mapping[str, bytes]) -> NDArray[Any]:
        return np.asarray(self._over(_buffers(chunks))[slices(block)])

    def _over(self, buffers: dict[str, Buffer]) -> zarr.Array[Any]:
        place = StorePath(MemoryStore(buffers), self.path)
        metadata: Any = dict(self.metadata)
        # Otherwise Zarr drops a chunk of fill values, and a lost chunk could not be told from it.
        return zarr.Array(zarr.AsyncArray(metadata, place, {"write_empty_chunks": True}))


def keys_of(variables: Mapping[str, StoredArray], blocks: Blocks) -> list[str]:
    return [key for name, block in blocks.items() for key in variables[name].keys(block)]


def read_blocks(
    location: Location, variables: Mapping[str, StoredArray], blocks: Blocks, *, strict: bool = True
) -> dict[str, NDArray[Any]]:
    """Fetch the chunks of all the blocks together, and decode them."""
    chunks = fetch(location, keys_of(variables, blocks), strict=strict)
    return {name: variables[name].decode(block, chunks) for name, block in blocks.items()}


def is_intact(chunk: bytes | None) -> bool:
    """Whether a chunk is there, and ends in the CRC-32C of what comes before."""
    return bool(chunk and chunk[-4:] == google_crc32c.value(chunk[:-4]).to_bytes(4, "little"))


def fetch(location: Location, keys: Sequence[str], *, strict: bool = True) -> dict[str, bytes]:
    """Get chunks. A missing or corrupt one is an error or, if not `strict`, is left out."""
    found = {}
    for key, chunk in zip(keys, location.get_many(keys), strict=True):
        if chunk and is_intact(chunk):
            found[key] = chunk
        elif strict:
            raise damage_error(location, key)
    return found


def damaged_among(location: Location, keys: Iterable[str]) -> set[str]:
    """The keys whose chunks are missing or corrupt. Only a few are in memory at a time."""
    listed = list(keys)
    damaged = set(listed)
    for start in range(0, len(listed), _KEYS_PER_CHECK):
        batch = listed[start : start + _KEYS_PER_CHECK]
        damaged.difference_update(fetch(location, batch, strict=False))
    return damaged


def damage_error(location: Location, key: str) -> JobError:
    remedy = (
        "Run the job again from its input"
        if key.startswith("input/")
        else "Resume the job (`daskmux resume`, or dm.Job(store).resume())"
    )
    return JobError(f"In the store {location}, {key} is missing or corrupt. {remedy} to mend it.")


def _buffers(chunks: Mapping[str, bytes]) -> dict[str, Buffer]:
    return {key: default_buffer_prototype().buffer.from_bytes(data) for key, data in chunks.items()}
