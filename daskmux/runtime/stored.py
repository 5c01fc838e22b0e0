"""A plan in a store's terms: its arrays, and for each task a name that covers all it depends on."""

import dataclasses
import hashlib
import inspect
import json
import re
from collections.abc import Mapping, Sequence, Set
from functools import cache
from typing import Any

import numpy as np
from dask.tokenize import tokenize

from daskmux.garbage import no_collecting
from daskmux.runtime.plan import RUN, Arrays, Plan
from daskmux.runtime.results import job_attrs
from daskmux.runtime.steps import Read, Step
from daskmux.store.arrays import array_document
from daskmux.store.manifest import Manifest, label_hashes
from daskmux.store.setup import given_document
from daskmux.store.sink import Output
from daskmux.store.spec import short_hash


def given_arrays(plan: Plan) -> Arrays:
    """The input and the coordinates, by path."""
    return {**{f"input/{name}": values for name, values in plan.spec.inputs.items()}, **plan.coords}


def manifest_of(plan: Plan) -> Manifest:
    documents = {path: given_document(path, values) for path, values in given_arrays(plan).items()}
    for name, variable in plan.variables.items():
        documents[f"work/{name}" if variable.internal else name] = {
            **array_document(plan.shapes[name], plan.chunk_shapes[name], np.dtype(variable.dtype)),
            "dimension_names": list(variable.dims),
            "attributes": variable.attrs,
        }
    attrs = job_attrs(plan) | {"daskmux_lengths": json.dumps({**plan.lengths})}
    return Manifest(attrs, documents, labels=label_hashes(plan.coords))


@no_collecting()
def outputs_of(plan: Plan, steps: Sequence[Step]) -> dict[Step, Output]:
    """After runs are added, only the steps that include them, or use one that does, are renamed."""
    outputs: dict[Step, Output] = {}
    arguments: dict[int, str] = {}  # by id, since many tasks share an argument

    @cache
    def inputs_hash(read: Read) -> str:
        return short_hash(read.blocks, [outputs[step].mark for step in read.producers])

    @cache
    def layout_hash(names: tuple[str, ...]) -> str:
        variables = ((name, plan.variables[name]) for name in names)
        return short_hash(
            [
                (n, v.dims, np.dtype(v.dtype).name, v.internal, plan.chunk_shapes[n])
                for n, v in variables
            ]
        )

    @cache
    def is_by_run(writes: tuple[str, ...], reads: tuple[str, ...]) -> bool:
        written = [plan.variables[name] for name in writes]
        is_chunked = all(RUN in variable.dims and RUN in variable.chunks for variable in written)
        return is_chunked and not any(RUN in plan.variables[name].dims for name in reads)

    for step in steps:
        stage, args = step.stage, step.task.args
        runs = step.region[RUN] if is_by_run(stage.writes, stage.reads) else range(0)
        bounds = [
            (dim, int(span.start), None if runs and dim == RUN else int(span.stop))
            for dim, span in sorted(step.region.items())
        ]
        for argument in args:
            if id(argument) not in arguments:
                arguments[id(argument)] = short_hash(_plain(argument))
        digest = short_hash(
            plan.spec.job_id,
            layout_hash(stage.writes),
            bounds,
            [arguments[id(argument)] for argument in args],
            step.read and inputs_hash(step.read),
        )
        name = f"{re.sub(r'[^a-zA-Z0-9]+', '_', stage.name)}.{digest}"
        outputs[step] = Output(step.blocks, name, runs, stage.decisive)
    return outputs


def _plain(value: Any) -> Any:
    """An argument's content, in a form that depends on no process and no library's version."""
    if isinstance(value, np.ndarray | np.generic):
        if value.dtype.kind in "OT":
            return _plain(value.tolist())
        return value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if value is None or isinstance(value, str | bytes | int | float | range | slice):
        return value
    if isinstance(value, Mapping):
        return [(_plain(key), _plain(item)) for key, item in value.items()]
    if isinstance(value, Set):
        return sorted(repr(_plain(item)) for item in value)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "__qualname__") and not inspect.ismethod(value):
        return value.__qualname__  # the job's identity covers the code of functions
    if dataclasses.is_dataclass(value):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value)]
        return type(value).__name__, _plain(fields)
    return tokenize(value)
