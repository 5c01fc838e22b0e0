"""Finds out what a place holds: which job, whether it is whole, and what the user has added."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any

from daskmux.errors import InputError, JobError
from daskmux.store.arrays import METADATA, Document, has_checksums, is_own_array
from daskmux.store.location import Location
from daskmux.store.log import Entry, last_entry
from daskmux.store.manifest import FORMAT, GROUPS, MANIFESTS, Manifest
from daskmux.store.spec import RUNS, Spec
from daskmux.store.spools import SPOOLED, Spool

_FORMAT_1_LENGTHS = json.dumps({"group_id": "observed_n_groups"})
"""The one padded dimension of format 1. xarray drops the attribute when it adds a variable."""


@dataclass(frozen=True)
class Holding:
    """The job in a store, as it stood at one moment."""

    location: Location
    entry: Entry
    manifest: Manifest
    root: Document
    """Empty if it is damaged. Other programs rewrite it, so the manifest counts before it."""

    @property
    def is_finished(self) -> bool:
        return self.entry.stopped == "finished"

    @property
    def version(self) -> int:
        return int(self.manifest.attrs.get("analysis_version", 1))

    @property
    def input_names(self) -> list[str]:
        paths = self.manifest.documents
        return [path.removeprefix("input/") for path in paths if path.startswith("input/")]

    def is_whole(self) -> bool:
        """Whether the job is finished, and all of its metadata and chunks are as they should be."""
        location, manifest = self.location, self.manifest
        attrs = self.root.get("attributes", {})
        is_root_own = all(attrs.get(k) == manifest.attrs.get(k) for k in ("job", "parameters"))
        if not (self.is_finished and is_root_own):
            return False
        documents = location.map(location.get_json, [f"{at}/{METADATA}" for at in manifest.arrays])
        cells = [(array, array.whole) for array in manifest.arrays.values()]
        is_described = "consolidated_metadata" in self.root and all(documents)
        return is_described and not manifest.damaged(location, cells)

    def added_attrs(self) -> dict[str, Any]:
        attrs = self.root.get("attributes", {})
        if attrs.get("job", self.entry.job) != self.entry.job:
            return {}
        return {name: value for name, value in attrs.items() if name not in self.manifest.attrs}

    def added_nodes(self) -> dict[str, Document]:
        """The metadata of the user's arrays and groups."""
        nodes = _nodes(self.location, self.root, self.manifest.documents)
        return {
            path: node
            for path, node in nodes.items()
            if not (path in self.manifest.replaced and is_own_array(node))
        }

    def spec(self) -> Spec:
        """The job, with its input."""
        attrs, names = self.manifest.attrs, self.input_names
        spec = Spec(
            attrs.get("analysis", ""),
            json.loads(attrs.get("parameters", "{}")),
            {name: self._input(name) for name in names},
            self.version,
            json.loads(attrs.get("history", "[]")),
        )
        if spec.job_id != self.entry.job:
            raise JobError(
                f"The input or parameters in the store {self.location} are incomplete, or have "
                "been changed. Run the job again from its input to mend it."
            )
        return spec

    def _input(self, name: str) -> Any:
        array = self.manifest.arrays[f"input/{name}"]
        if SPOOLED in array.document.get("attributes", {}):
            return Spool(
                self.manifest.read(self.location, [(array, at)])[0] for at in array.slabs()
            )
        [values] = self.manifest.read(self.location, [(array, array.whole)])
        return values.astype(object) if values.dtype.kind == "T" else values


def read_holding(location: Location) -> Holding | None:
    """None if `location` is no daskmux store, which includes a result that xarray saved there."""
    root = read_root(location)
    attrs = root.get("attributes", {})
    if (found := attrs.get("daskmux_format", 0)) > FORMAT:
        raise InputError(
            f"The store {location} has format {found}, and this daskmux knows up to {FORMAT}. "
            "Upgrade daskmux."
        )
    entry = last_entry(location)
    if entry.manifest and (fields := location.get_json(f"{MANIFESTS}/{entry.manifest}.json")):
        manifest = Manifest(**fields, trusts_unstamped=entry.stopped == "finished")
        return Holding(location, entry, manifest, root)
    if entry.job or found:
        return _holding_without_manifest(location, entry, root)
    return None


def require_holding(location: Location) -> Holding:
    if (held := read_holding(location)) is None:
        raise InputError(f"There is no daskmux store at {location}.")
    return held


def read_root(location: Location) -> Document:
    root = location.get_json(METADATA)
    return root if isinstance(root, dict) else {}


def _holding_without_manifest(location: Location, entry: Entry, root: Document) -> Holding | None:
    """A store of format 1, or one that has lost its manifest."""
    nodes, attrs = _nodes(location, root), root.get("attributes", {})
    if not entry.job:
        if nodes and location.get(f"input/{METADATA}") is None:
            return None
        runs = json.loads(attrs["parameters"]).get(RUNS)
        entry = replace(entry, job=attrs["job"], runs=runs)
    if attrs.get("job", entry.job) != entry.job:
        attrs = {}
    # xarray rewrites the metadata of coordinates when it adds a variable.
    documents = {
        path: node
        for path, node in nodes.items()
        if is_own_array(node) or (has_checksums(node) and node.get("dimension_names") == [path])
    }
    if entry.manifest:
        return Holding(location, replace(entry, stopped=None), Manifest(attrs, documents), root)
    if root.get("consolidated_metadata"):
        entry = replace(entry, stopped="finished")
    writers = () if attrs.get("daskmux_format", 1) == 1 else None
    attrs = {"daskmux_lengths": _FORMAT_1_LENGTHS, **attrs}
    manifest = Manifest(attrs, documents, writers=writers, trusts_unstamped=True)
    return Holding(location, entry, manifest, root)


def _nodes(location: Location, root: Document, known: Collection[str] = ()) -> dict[str, Document]:
    """The metadata of every array and group but the `known` ones, daskmux's groups and stores."""
    # Some servers cannot list, but the root may name what is there.
    consolidated: Mapping[str, Document] = (root.get("consolidated_metadata") or {}).get(
        "metadata", {}
    )
    nodes, folders = {}, ["", "input", "work"]
    while folders:
        folder = folders.pop()
        paths = {f"{folder}/{name}".lstrip("/") for name in location.names_in(folder)}
        paths |= {path for path in consolidated if path.rpartition("/")[0] == folder}
        paths -= {*known, *GROUPS, f"{folder}/{METADATA}".lstrip("/")}
        found = location.map(lambda path: location.get_json(f"{path}/{METADATA}"), sorted(paths))
        for path, stored in zip(sorted(paths), found, strict=True):
            node: Any = stored or (None if known else consolidated.get(path))
            is_node = isinstance(node, dict) and "node_type" in node
            if is_node and "daskmux_format" not in node.get("attributes", {}):
                nodes[path] = node
                if node["node_type"] == "group":
                    folders.append(path)
    return nodes
