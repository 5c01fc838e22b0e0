"""Takes a store for a job: creates, resumes, extends, replaces or refuses it."""

import json
import re
import uuid
from collections.abc import Sequence
from dataclasses import replace

from daskmux.errors import InputError
from daskmux.store import log
from daskmux.store.arrays import METADATA
from daskmux.store.holding import Holding, read_holding
from daskmux.store.location import HALF_WRITTEN, Location
from daskmux.store.manifest import FORMAT, MANIFESTS, Manifest, axis_name
from daskmux.store.sink import Output, StoreSink
from daskmux.store.spec import RUNS, Spec, short_hash

_OVERWRITE = "Choose another store, or replace it with overwrite=True (--overwrite)."
_LEFT_BY_A_CLAIM = rf"(job/(log/\d+|manifests/[0-9a-f]{{16}})\.json|.*{HALF_WRITTEN})"


def check_access(location: Location, spec: Spec, *, overwrite: bool) -> Holding | None:
    """Refuse a place that `spec` may not use, and give what it holds. This writes nothing."""
    held = read_holding(location)
    # A process that claims the place just now writes to the log before anything else.
    if held is None and not _is_empty(location) and (held := read_holding(location)) is None:
        raise InputError(
            f"{location} is not a daskmux store and is not empty, so it is left as it is. "
            "Choose another place."
        )
    if held is None or overwrite or held.entry.job == spec.job_id:
        return held
    if not held.is_finished and _is_earlier_version(held, spec):
        return held
    raise InputError(f"The store {location} holds {_other_job(held, spec)}. {_OVERWRITE}")


def claim(
    location: Location,
    spec: Spec,
    manifest: Manifest,
    outputs: Sequence[Output],
    overwrite: bool,
) -> tuple[StoreSink, Holding | None]:
    """Make `spec` the store's job in one atomic step. Also give what the store held before."""
    runs = spec.parameters.get(RUNS)
    while True:
        # The entry is read first, so that any later change makes the claim fail.
        last = log.last_entry(location)
        held = check_access(location, spec, overwrite=overwrite)
        if held and held.entry.number != last.number:
            continue
        is_continued = held and held.entry.job == spec.job_id and not overwrite
        if held and is_continued and (held.entry.runs or 0) > (runs or 0):
            raise InputError(
                f"{location} holds {held.entry.runs:,} runs already. Ask for no fewer."
            )
        generation = (last.generation if is_continued else "") or uuid.uuid4().hex[:16]
        name = short_hash(generation, runs, [output.mark for output in outputs])
        mine = replace(
            manifest,
            attrs={**manifest.attrs, "daskmux_format": FORMAT},
            generation=generation,
            writers=[name, *(output.name for output in outputs)],
        )
        mine = _succeeding(held, mine) if held else mine
        fields = {key: value for key, value in vars(mine).items() if key != "trusts_unstamped"}
        location.put({f"{MANIFESTS}/{name}.json": json.dumps(fields, allow_nan=False).encode()})
        entry = log.Entry(spec.job_id, runs, uuid.uuid4().hex, generation, name, number=last.number)
        if appended := log.append(location, entry):
            return StoreSink(location, appended, mine), held


def _succeeding(held: Holding, manifest: Manifest) -> Manifest:
    """The manifest of a job that follows the one in a store."""
    earlier = held.manifest
    added = held.added_nodes()
    if taken := sorted(added.keys() & manifest.documents.keys()):
        raise InputError(
            f"The job needs the name {taken[0]} in {held.location}, where an array of that name "
            "was added by hand. Choose another store, or remove that array."
        )
    relabelled = {
        axis for axis, new in manifest.labels.items() if earlier.labels.get(axis, new) != new
    }
    for path, node in added.items():
        axes = map(
            axis_name, node.get("dimension_names") or (), node.get("shape", ()), strict=False
        )
        if "/" not in path and relabelled.intersection(axes):
            raise InputError(
                f"The variable {path} was added to {held.location} by hand, and would be shown "
                "under this job's labels, which are others. Choose another store, or remove it."
            )
    attrs = dict(manifest.attrs)
    if earlier.generation == manifest.generation:
        attrs["versions"] = earlier.attrs["versions"]
    replaced = sorted({*earlier.documents, *earlier.replaced} - {*manifest.documents})
    labels = {**earlier.labels, **manifest.labels}
    return replace(manifest, attrs=attrs, replaced=replaced, labels=labels)


def _is_empty(location: Location) -> bool:
    names = set(location.names_in(""))
    if location.get(METADATA) == b"":  # as a power cut can leave it
        names.discard(METADATA)
    if names == {"job"}:
        return all(re.fullmatch(_LEFT_BY_A_CLAIM, key) for key in location.keys_under("job"))
    return not names and not (location.is_local and location.files.isfile(location.path()))


def _is_earlier_version(held: Holding, spec: Spec) -> bool:
    """Whether `spec` is the held job, but for its version and what that version has added."""
    parameters = json.loads(held.manifest.attrs.get("parameters", "{}"))
    as_it_was = replace(
        spec,
        parameters={name: v for name, v in spec.parameters.items() if name in parameters},
        inputs={name: v for name, v in spec.inputs.items() if name in held.input_names},
        version=held.version,
    )
    return held.version < spec.version and as_it_was.job_id == held.entry.job


def _other_job(held: Holding, spec: Spec) -> str:
    attrs = held.manifest.attrs
    if attrs.get("analysis") != spec.analysis:
        return f"another job: its analysis is {attrs.get('analysis', 'unknown')}"
    if held.version != spec.version:
        return (
            f"a job of version {held.version} of {spec.analysis}, and version {spec.version} in "
            "this daskmux gives other results. dm.open still reads it"
        )
    theirs, ours = json.loads(attrs["parameters"]), json.loads(json.dumps(dict(spec.parameters)))
    differing = sorted(k for k in theirs | ours if k != RUNS and theirs.get(k) != ours.get(k))
    reason = f"it differs in {', '.join(differing)}" if differing else "its input differs"
    return f"another job: {reason}"
