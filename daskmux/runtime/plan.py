"""What an analysis declares: its job, its variables, and stages of pure tasks that fill them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from daskmux.store.arrays import fill_value
from daskmux.store.spec import RUN as RUN
from daskmux.store.spec import RUNS as RUNS
from daskmux.store.spec import Arrays as Arrays
from daskmux.store.spec import Spec as Spec

Region = Mapping[str, range]
"""A block of positions, by dimension. A dimension that is left out is taken whole."""


@dataclass(frozen=True)
class Variable:
    """One array of a result. Cells that no task has filled hold NaN, or -1 for integers."""

    dims: tuple[str, ...]
    dtype: DTypeLike
    """A float or signed integer type."""
    meaning: str
    units: str = ""
    chunks: Mapping[str, int] = field(default_factory=dict)
    """Chunk length by dimension; whole where left out. Along `run` it cannot depend on `runs`."""
    internal: bool = False
    """Kept for later stages and for resuming, but left out of the Dataset."""

    @property
    def fill(self) -> Any:
        return fill_value(self.dtype)

    @property
    def attrs(self) -> dict[str, str]:
        return {"long_name": self.meaning} | ({"units": self.units} if self.units else {})


@dataclass(frozen=True)
class Task:
    """One call of a stage's function. It should take roughly 0.1 to 10 seconds."""

    region: Region = field(default_factory=dict)
    """The block that it fills in each variable that its stage writes: whole chunks."""
    read_region: Region = field(default_factory=dict)
    """The block that it is given of each variable that its stage reads: any cells."""
    args: tuple[Any, ...] = ()
    """Small values, passed on to the function. A stored task is redone if they have changed."""
    seconds: float = 0.001
    """The expected time on one core, which weighs it in the progress shown."""
    memory: int = 0
    """The bytes that it needs at its peak. A job with a task that cannot fit is refused."""


@dataclass(frozen=True)
class Stage:
    """Tasks that share a function. Each waits only for the tasks that fill the cells it reads.

    The function is called as `function(plan.shared, region, inputs, *task.args)`. `region` has a
    range for every dimension of the variables written, and `inputs` a read-only array for each
    name in `reads`. It returns an array of the region's shape for each name in `writes`. It is a
    module-level function, and depends on nothing but its arguments.

    When a store is extended, a task is redone if its region changed (so name `run` in the region
    of any task that draws runs), or if a task that it reads from is. One whose variables are all
    chunked along `run` is given only the runs that it lacks, so take them from `region["run"]`.
    """

    name: str
    function: Callable[..., Mapping[str, ArrayLike]]
    writes: tuple[str, ...]
    reads: tuple[str, ...] = ()
    tasks: Sequence[Task] = (Task(),)
    decisive: bool = False
    """It makes a choice that later stages build on, so the first value to be stored stands.
    Such a stage writes one variable, and does not read along `run`."""


@dataclass(frozen=True)
class Plan:
    """How to compute a `Spec`. Every chunk of every variable belongs to exactly one task."""

    spec: Spec
    dims: Mapping[str, int | NDArray[Any]]
    """Each dimension's coordinate (numbers, or an object array of str), or else just its size."""
    variables: Mapping[str, Variable]
    stages: Sequence[Stage]
    shared: Any = None
    """What every task needs, such as the network. It enters the graph once, and is never changed
    by a task. It is pickled on its way to a cluster. It follows from the spec alone: whatever
    depends on how the job is cut into tasks belongs in their `args`."""
    attrs: Mapping[str, Any] = field(default_factory=dict)
    """Facts for the Dataset's attributes: text, finite numbers, or flat lists of one of those."""
    lengths: Mapping[str, str] = field(default_factory=dict)
    """For a dimension planned at its upper bound, the scalar variable that gives its length."""
    notice: str = ""
    """Shown with the progress, before the first task starts."""
    memory_remedy: str = "Use a machine with more memory, or select fewer layers or nodes."

    @cached_property
    def sizes(self) -> dict[str, int]:
        return {
            dim: len(v) if isinstance(v, np.ndarray) else int(v) for dim, v in self.dims.items()
        }

    @cached_property
    def shapes(self) -> dict[str, tuple[int, ...]]:
        return {
            name: tuple(self.sizes[dim] for dim in variable.dims)
            for name, variable in self.variables.items()
        }

    @cached_property
    def chunk_shapes(self) -> dict[str, tuple[int, ...]]:
        def length(variable: Variable, dim: str) -> int:
            asked = int(variable.chunks.get(dim, self.sizes[dim]))
            # Where dimensions may grow, a chunk keeps its length even if that is not yet filled.
            return max(1, asked if RUNS in self.spec.parameters else min(asked, self.sizes[dim]))

        return {
            name: tuple(length(variable, dim) for dim in variable.dims)
            for name, variable in self.variables.items()
        }

    @property
    def coords(self) -> Arrays:
        return {dim: v for dim, v in self.dims.items() if isinstance(v, np.ndarray)}


def spans(size: int, length: int) -> list[range]:
    """Cut `range(size)` into the chunks of a dimension whose chunk length is `length`."""
    return [range(start, min(start + length, size)) for start in range(0, size, length)]
