"""The definition of a job, and its identity."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.store.spools import Spool

Arrays = Mapping[str, NDArray[Any]]

RUNS = "runs"
"""The one parameter that may grow within a job. It is the size of the dimension `RUN`."""
RUN = "run"


@dataclass(frozen=True)
class Spec:
    """All that defines a job. A store keeps it, and the plan is made again from it alone."""

    analysis: str
    parameters: Mapping[str, Any]
    """Plain JSON values, checked and in one canonical form. No NaN."""
    inputs: Arrays = field(default_factory=dict)
    """Numeric arrays, or object arrays of str. A `Spool` may stand for an array of bytes."""
    version: int = 1
    """Of the analysis."""
    history: Sequence[Mapping[str, Any]] = ()
    """How the input was made, as plain JSON values. It is no part of the job's identity."""
    functions: Mapping[str, Any] = field(default_factory=dict)
    """The user's functions that `parameters` refer to. They travel with the tasks, and no store
    keeps them."""

    def __post_init__(self) -> None:
        # Sums round by the order in memory, and a resumed job reads its input back in C order.
        inputs = {
            name: values if isinstance(values, Spool) else np.asarray(values, order="C")
            for name, values in self.inputs.items()
        }
        object.__setattr__(self, "inputs", inputs)

    @cached_property
    def job_id(self) -> str:
        """A hash of the analysis, its version, the input and the parameters, `runs` aside."""
        fixed = {name: value for name, value in self.parameters.items() if name != RUNS}
        # Stores of format 1 hold version 1 of their analysis, and their hash leaves it out.
        analysis = self.analysis if self.version == 1 else [self.analysis, self.version]
        digest = hashlib.sha256(json.dumps([analysis, fixed], sort_keys=True).encode())
        for name, values in sorted(self.inputs.items()):
            digest.update(f"{name} {values.dtype.str} {values.shape}".encode())
            if values.dtype == object:
                digest.update(json.dumps(values.tolist()).encode())
            elif isinstance(values, Spool):
                for slab in values.slabs():
                    digest.update(slab.data)
            else:
                digest.update(values.reshape(-1).data)
        return digest.hexdigest()


def short_hash(*parts: object) -> str:
    """Of values whose `repr` is the same in every process."""
    return hashlib.blake2b(repr(parts).encode(), digest_size=8).hexdigest()
