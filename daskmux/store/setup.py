"""Makes a claimed store ready for its tasks, and finds the work that is left."""

import json
import math
import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from daskmux.store import heartbeats, log
from daskmux.store.arrays import METADATA, Blocks, Document, array_document, slices
from daskmux.store.holding import Holding
from daskmux.store.location import HALF_WRITTEN
from daskmux.store.manifest import ATTEMPTS, DONE, GROUPS, Cells, group_document
from daskmux.store.sink import Output, StoreSink
from daskmux.store.spec import Arrays
from daskmux.store.spools import SPOOLED, Spool

_CELLS_PER_INPUT_CHUNK = 2**22
_CLEARING = "clearing"
_ARRAY_OBJECT = rf"/(zarr\.json|zarr|c(/\d+)*)({HALF_WRITTEN})?"
_JOB_OBJECT = r"job/(done/\w+\.[0-9a-f]{16}.*|done/[0-9a-f]{16}\..*|state\.json|heartbeat)"


def given_document(path: str, values: NDArray[Any]) -> Document:
    """The metadata of an input or a coordinate."""
    chunk_shape = [max(1, size) for size in values.shape]
    if chunk_shape:
        rows = _CELLS_PER_INPUT_CHUNK // math.prod(chunk_shape[1:])
        chunk_shape[0] = max(1, min(chunk_shape[0], rows))
    name = path.removeprefix("input/")
    dims = [name] if name == path else [f"{name}_{axis}" for axis in range(values.ndim)]
    document = array_document(values.shape, tuple(chunk_shape), values.dtype)
    spooled: Document = {"attributes": {SPOOLED: True}} if isinstance(values, Spool) else {}
    return {**document, "dimension_names": dims, **spooled}


def set_up(
    sink: StoreSink, held: Holding | None, given: Arrays, outputs: Sequence[Output]
) -> dict[str, Output]:
    """Write the metadata and the `given` arrays, and give by name what is left of each output.

    Killed at any point, this leaves a store that resumes.
    """
    location, entry, manifest = sink.location, sink.entry, sink.manifest
    # Others who resume the same tasks may join in at once, unless this attempt deletes chunks.
    is_changed = held is not None and held.entry.manifest != entry.manifest
    activity = _CLEARING if is_changed else entry.manifest
    heartbeats.beat(location, entry, activity=activity)
    with heartbeats.beating(location, entry, sink.beat_seconds, activity):
        if held and not held.is_finished:
            heartbeats.wait_for_earlier(location, entry)
        left = _survey(sink, outputs) if held else {output.name: output for output in outputs}
        log.check_wanted(location, entry)
        location.put({METADATA: manifest.root(held.added_attrs() if held else {})})
        if held:
            _clear(sink, held, left, is_changed)
        for objects in _fixed_objects(sink, given):
            stored = location.map(location.get, objects) if held else [None] * len(objects)
            pairs = zip(objects.items(), stored, strict=True)
            location.put({key: new for (key, new), old in pairs if new != old})
    if is_changed:
        heartbeats.beat(location, entry)
        heartbeats.fall_silent(location, entry, _CLEARING)
    return left


def record_attempt(sink: StoreSink, n_tasks: int, seconds_by_mark: Mapping[str, float]) -> None:
    """Note the tasks that are left, from which `status` gives the time left."""
    pending = {f"{sink.entry.generation}.{mark}": s for mark, s in seconds_by_mark.items()}
    attempt = {"started": time.time(), "tasks": n_tasks, "pending": pending}
    sink.location.put({f"{ATTEMPTS}/{sink.entry.attempt}.json": json.dumps(attempt).encode()})


def _fixed_objects(sink: StoreSink, given: Arrays) -> Iterator[dict[str, bytes]]:
    """In batches, everything but the root that no task writes."""
    nodes = {**dict.fromkeys(GROUPS, group_document({})), **sink.manifest.documents}
    batch = {f"{path}/{METADATA}": json.dumps(node).encode() for path, node in nodes.items()}
    for path, values in given.items():
        array = sink.manifest.arrays[path]
        writer = "input" if path.startswith("input/") else sink.entry.manifest
        stamp = f"{sink.entry.generation}.{writer}"
        if values.size <= _CELLS_PER_INPUT_CHUNK:
            batch |= array.encode(array.whole, values[:] if values.ndim else values, stamp, {})
            continue
        for block in array.slabs():
            yield array.encode(block, values[slices(block)[0]], stamp, {})
    yield batch


def _survey(sink: StoreSink, outputs: Sequence[Output]) -> dict[str, Output]:
    """Check the chunks behind every done mark."""
    manifest = sink.manifest
    marks = defaultdict(list)
    for mark in sink.location.names_in(DONE):
        name, _, stop = mark.removeprefix(f"{manifest.generation}.").partition("@")
        marks[name].append(int(stop) if stop.isdecimal() else 0)

    def cells(blocks: Blocks) -> list[Cells]:
        return [(manifest.variable(name), block) for name, block in blocks.items()]

    def over(output: Output, runs: range) -> Blocks:
        return {n: manifest.variable(n).over_runs(at, runs) for n, at in output.blocks.items()}

    left, kept = {}, {}
    for output in outputs:
        if output.name not in marks:
            left[output.name] = output
        elif (done := max(marks[output.name])) < output.runs.stop:
            kept[output.name] = earlier = over(output, range(output.runs.start, done))
            runs = range(done, output.runs.stop)
            left[output.name] = replace(output, blocks=over(output, runs), runs=runs, kept=earlier)
        else:
            kept[output.name] = output.blocks
    damaged = manifest.damaged(sink.location, (c for at in kept.values() for c in cells(at)))
    for output in outputs if damaged else ():
        if any(damaged.intersection(a.keys(at)) for a, at in cells(kept.get(output.name, {}))):
            left[output.name] = replace(output, is_redone=True)
    return left


def _clear(sink: StoreSink, held: Holding, left: Mapping[str, Output], is_changed: bool) -> None:
    """Delete what daskmux wrote and this job cannot use, so that no other reader is misled."""
    location, manifest = sink.location, sink.manifest
    needed = {key for array in manifest.arrays.values() for key in array.keys(array.whole)}
    needed |= {f"{path}/{METADATA}" for path in manifest.arrays}
    for output in left.values():
        if output.is_redone or (is_changed and not output.kept):
            for name, block in output.blocks.items():
                needed.difference_update(manifest.variable(name).keys(block))

    def clear_array(path: str) -> list[str]:
        # A half-written object may be another process's, unless all have had to stop.
        own = re.compile(re.escape(path) + _ARRAY_OBJECT)
        keys = (key for key in location.keys_under(path) if key not in needed)
        return [k for k in keys if own.fullmatch(k) and (is_changed or not k.endswith(".partial"))]

    paths = sorted({*manifest.arrays, *manifest.replaced} - held.added_nodes().keys())
    stale = dict(zip(paths, location.map(clear_array, paths), strict=True))
    marks = {f"{DONE}/{manifest.generation}.{name}" for name in manifest.writers or ()}
    marks -= {f"{DONE}/{manifest.generation}.{o.name}" for o in left.values() if o.is_redone}
    stale["job"] = [
        key
        for key in location.keys_under("job")
        if re.fullmatch(_JOB_OBJECT, key)
        and key.partition("@")[0] not in marks
        and not key.endswith(".partial")
    ]
    log.check_wanted(location, sink.entry)
    location.delete([key for keys in stale.values() for key in keys])
    for path in paths:
        if stale[path] and (is_changed or path in manifest.replaced):
            location.remove_empty_folders(path)
