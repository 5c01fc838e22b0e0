"""Arrays as stored objects: their metadata, and the keys, bytes and stamps of their chunks."""

import itertools
import json
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import google_crc32c
import numpy as np
import zarr
from numpy.typing import DTypeLike, NDArray
from zarr.abc.buffer import Buffer
from zarr.buffer import cpu
from zarr.codecs import Crc32cCodec, ZstdCodec
from zarr.storage import MemoryStore, StorePath

from daskmux.store.spec import RUN

Block = tuple[range, ...]
"""Cells of one array: a range per axis."""
Blocks = Mapping[str, Block]
Document = Mapping[str, Any]
"""The contents of a zarr.json."""

METADATA = "zarr.json"
_SKIPPABLE_FRAME = 0x184D2A50  # RFC 8878, section 3.1.2: a reader of Zstandard passes over it
_STAMP_END = b"daskmux"


@dataclass(frozen=True)
class StoredArray:
    """One array of a store. Coding is apart from transfer, so that transfers can be batched."""

    path: str
    document: Document

    @property
    def dims(self) -> list[str]:
        return list(self.document.get("dimension_names") or ())

    @property
    def whole(self) -> Block:
        return tuple(map(range, self.document["shape"]))

    @property
    def chunk_shape(self) -> tuple[int, ...]:
        return tuple(self.document["chunk_grid"]["configuration"]["chunk_shape"])

    def keys(self, block: Block) -> list[str]:
        chunks = chunks_of(block, self.chunk_shape)
        return ["/".join([self.path, "c", *map(str, indices)]) for indices in chunks]

    def slabs(self) -> Iterator[Block]:
        """The whole array, one chunk's length of its first axis at a time."""
        rows, *others = self.whole
        for start in rows[:: self.chunk_shape[0]]:
            yield (rows[start : start + self.chunk_shape[0]], *others)

    def runs_needed(self, key: str, block: Block) -> int:
        """The run up to which a chunk must be filled, for `block` to be read from it."""
        if RUN not in self.dims:
            return 0
        axis = self.dims.index(RUN)
        index = int(key.split("/")[axis - len(block)])
        return min((index + 1) * self.chunk_shape[axis], block[axis].stop)

    def over_runs(self, block: Block, runs: range) -> Block:
        return tuple(runs if dim == RUN else at for dim, at in zip(self.dims, block, strict=True))

    def encode(
        self, block: Block, values: NDArray[Any], stamp: str, earlier: Mapping[str, bytes]
    ) -> dict[str, bytes]:
        """The chunks that hold `values` at `block`, and around it what `earlier` chunks held."""
        buffers = {key: cpu.Buffer.from_bytes(chunk) for key, chunk in earlier.items()}
        self._over(buffers)[slices(block)] = values
        return {key: _stamped(buffers[key].to_bytes(), stamp) for key in self.keys(block)}

    def decode(self, block: Block, chunks: Mapping[str, bytes]) -> NDArray[Any]:
        buffers = {key: cpu.Buffer.from_bytes(chunks[key]) for key in self.keys(block)}
        return np.asarray(self._over(buffers)[slices(block)])

    def _over(self, buffers: Mapping[str, Buffer]) -> zarr.Array[Any]:
        place = StorePath(MemoryStore(buffers), self.path)  # type: ignore[arg-type]
        metadata: Any = dict(self.document)
        # Otherwise Zarr drops a chunk of fill values, and a lost chunk could not be told from it.
        return zarr.Array(zarr.AsyncArray(metadata, place, {"write_empty_chunks": True}))


def fill_value(dtype: DTypeLike) -> Any:
    """What a cell holds until a task fills it."""
    return {"f": np.nan, "i": -1, "u": 0, "b": False}.get(np.dtype(dtype).kind, "")


@lru_cache(maxsize=256)
def array_document(shape: tuple[int, ...], chunk_shape: tuple[int, ...], dtype: Any) -> Document:
    objects: dict[str, Buffer] = {}
    zarr.create_array(
        MemoryStore(objects),
        shape=shape,
        chunks=chunk_shape,
        dtype=str if dtype.kind in "OUT" else dtype.name,
        fill_value=fill_value(dtype),
        compressors=[ZstdCodec(level=1), Crc32cCodec()],
        zarr_format=3,
    )
    document: dict[str, Any] = json.loads(objects[METADATA].to_bytes())
    document.pop("storage_transformers", None)  # see is_own_array
    return document


def is_own_array(document: Document) -> bool:
    """Whether daskmux wrote this, for want of a manifest. Zarr lists even no transformers."""
    return "storage_transformers" not in document and has_checksums(document)


def has_checksums(document: Document) -> bool:
    return {"name": "crc32c"} in document.get("codecs", ())


def stamp_of(chunk: bytes | None) -> str | None:
    """A chunk's stamp: "" if it has none, and None if the chunk is missing or corrupt."""
    if not chunk or len(chunk) < 8 or chunk != _with_checksum(body := chunk[:-4]):
        return None
    if not body.endswith(_STAMP_END):
        return ""
    return body.removesuffix(_STAMP_END).rpartition(b"\0")[2].decode(errors="replace")


def _stamped(chunk: bytes, stamp: str) -> bytes:
    text = stamp.encode() + _STAMP_END
    return _with_checksum(chunk[:-4] + struct.pack("<II", _SKIPPABLE_FRAME, len(text)) + text)


def _with_checksum(body: bytes) -> bytes:
    return body + struct.pack("<I", google_crc32c.value(body))


def chunks_of(block: Block, chunk_shape: tuple[int, ...]) -> Iterator[tuple[int, ...]]:
    """The indices of the chunks that a block touches."""
    return itertools.product(
        *(
            range(span.start // length, -(-span.stop // length)) if span else ()
            for span, length in zip(block, chunk_shape, strict=True)
        )
    )


def slices(block: Block) -> tuple[slice, ...]:
    return tuple(slice(span.start, span.stop) for span in block)
