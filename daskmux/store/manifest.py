"""The manifest: which arrays belong to a job, and which chunks count as its work."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from daskmux.errors import JobError
from daskmux.store.arrays import Block, Document, StoredArray, stamp_of
from daskmux.store.location import AT_ONCE, Location
from daskmux.store.spec import short_hash

FORMAT = 2
GROUPS = ("input", "job", "work")
MANIFESTS, ATTEMPTS, DONE = "job/manifests", "job/attempts", "job/done"

Cells = tuple[StoredArray, Block]


@dataclass(frozen=True)
class Manifest:
    """All that daskmux writes for one job. Whatever else is in the store is the user's."""

    attrs: Mapping[str, Any]
    documents: Mapping[str, Document]
    """The metadata of each array, by path."""
    generation: str = ""
    writers: Sequence[str] | None = ()
    """The names in the stamps of the job's chunks. None if they are lost, and any will do."""
    replaced: Sequence[str] = ()
    """The paths of earlier jobs' arrays, which could perhaps not be deleted."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """A hash of each coordinate's labels, also of earlier jobs', by `axis_name`."""
    trusts_unstamped: bool = False
    """Format 1 has no stamps, and neither has a finished chunk that xarray has saved again."""

    @cached_property
    def arrays(self) -> dict[str, StoredArray]:
        return {path: StoredArray(path, document) for path, document in self.documents.items()}

    @cached_property
    def _writers(self) -> set[str]:
        return {f"{self.generation}.{name}" for name in self.writers or ()}

    def variable(self, name: str) -> StoredArray:
        return self.arrays.get(f"work/{name}") or self.arrays[name]

    def accepts(self, key: str, chunk: bytes | None, cells: Cells) -> bool:
        """Whether a chunk is whole, was written for this job, and holds all runs of `cells`."""
        stamp = stamp_of(chunk)
        if stamp is None:
            return False
        if self.writers is None or key.startswith("input/"):  # the job's hash covers its input
            return True
        if not stamp:
            return self.trusts_unstamped
        writer, _, runs = stamp.partition("@")
        array, block = cells
        return writer in self._writers and (not runs or int(runs) >= array.runs_needed(key, block))

    def fetch(self, location: Location, wanted: Iterable[Cells]) -> dict[str, bytes]:
        """The chunks that hold these cells. One that does not count is an error."""
        found = {}
        for key, chunk in self._chunks(location, wanted):
            if chunk is None:
                raise damage_error(location, key)
            found[key] = chunk
        return found

    def read(self, location: Location, wanted: Sequence[Cells]) -> list[NDArray[Any]]:
        chunks = self.fetch(location, wanted)
        return [array.decode(block, chunks) for array, block in wanted]

    def damaged(self, location: Location, wanted: Iterable[Cells]) -> set[str]:
        """The keys of the chunks that do not count. Only a few are in memory at a time."""
        return {key for key, chunk in self._chunks(location, wanted) if chunk is None}

    def root(self, attrs: Mapping[str, Any], added: Mapping[str, Document] | None = None) -> bytes:
        """The root's metadata with the user's `attrs`. With their `added` nodes, consolidated."""
        root = group_document({**attrs, **self.attrs})
        if added is not None:
            nodes = {**dict.fromkeys(GROUPS, group_document({})), **self.documents}
            nodes |= {path: node for path, node in added.items() if self._fits(path, node)}
            by_depth = sorted(nodes.items(), key=lambda item: (item[0].count("/"), item[0]))
            inline = {"kind": "inline", "must_understand": False, "metadata": dict(by_depth)}
            root["consolidated_metadata"] = inline
        return json.dumps(root).encode()

    def _fits(self, path: str, node: Document) -> bool:
        """Whether xarray can open a user's node beside the result, whose sizes may have changed."""
        if "/" in path or node["node_type"] == "group":
            return True
        dims, shape = node.get("dimension_names") or (), list(node["shape"])
        sizes = {
            dim: len(span)
            for name, array in self.arrays.items()
            for dim, span in zip(array.dims, array.whole, strict=True)
            if "/" not in name
        }
        return [sizes.get(dim, size) for dim, size in zip(dims, shape, strict=False)] == shape

    def _chunks(
        self, location: Location, wanted: Iterable[Cells]
    ) -> Iterator[tuple[str, bytes | None]]:
        places = {key: (array, block) for array, block in wanted for key in array.keys(block)}
        keys = list(places)
        for start in range(0, len(keys), AT_ONCE):
            batch = keys[start : start + AT_ONCE]
            for key, chunk in zip(batch, location.map(location.get, batch), strict=True):
                yield key, chunk if self.accepts(key, chunk, places[key]) else None


def axis_name(dim: str, size: int) -> str:
    return f"{dim} {size}"


def label_hashes(coords: Mapping[str, NDArray[Any]]) -> dict[str, str]:
    return {
        axis_name(dim, len(values)): short_hash(*map(str, values.tolist()))
        for dim, values in coords.items()
    }


def group_document(attrs: Mapping[str, Any]) -> dict[str, Any]:
    return {"zarr_format": 3, "node_type": "group", "attributes": attrs}


def damage_error(location: Location, key: str) -> JobError:
    remedy = (
        "Run the job again from its input"
        if key.startswith("input/")
        else "Resume the job (`daskmux resume`, or dm.Job(store).resume())"
    )
    return JobError(f"In the store {location}, {key} is missing or corrupt. {remedy} to mend it.")
