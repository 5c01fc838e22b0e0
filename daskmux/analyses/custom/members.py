"""The jobs of a batch's networks, packed one after another into one array of bytes.

A batch may hold more networks than fit in memory, so the array is a `Spool`, and each
task reads only its own part. A packed job is the length of its header, the header as JSON, and the
bytes of its numeric inputs.
"""

import json
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.registry import analysis_named
from daskmux.runtime.plan import Arrays, Plan, Spec

_WORD = 8


def pack(parameters: Mapping[str, Any], arrays: Arrays) -> bytes:
    inputs = sorted(arrays.items())
    header = {
        "parameters": dict(parameters),
        "inputs": [
            [name, values.dtype.str, values.shape, values.tolist() if values.dtype == object else 0]
            for name, values in inputs
        ],
    }
    text = json.dumps(header).encode()
    numbers = [values.tobytes() for _, values in inputs if values.dtype != object]
    pieces = [len(text).to_bytes(_WORD, "little"), text, *numbers]
    return b"".join(piece.ljust(_padded(len(piece)), b"\0") for piece in pieces)


def member_plan(batch: Spec, packed: NDArray[np.uint8]) -> Plan:
    """The plan of the one job that is packed in these bytes."""
    length = int.from_bytes(packed[:_WORD].tobytes(), "little")
    header = json.loads(packed[_WORD : _WORD + length].tobytes())
    start, inputs = _WORD + _padded(length), {}
    for name, dtype, shape, text in header["inputs"]:
        if np.dtype(dtype) == object:
            inputs[name] = np.array(text, object).reshape(shape)
        else:
            inputs[name] = (
                np.frombuffer(packed, dtype, math.prod(shape), start).reshape(shape).copy()
            )
            start += _padded(inputs[name].nbytes)
    record = analysis_named(batch.parameters["of"])
    spec = record.spec(header["parameters"], inputs)
    return record.plan(replace(spec, functions=batch.functions))


def _padded(size: int) -> int:
    return -(-size // _WORD) * _WORD
