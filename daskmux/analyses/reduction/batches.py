"""Many entropies as one stage of a plan: how tasks share them, and how they are read back."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np

from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.estimate import PROBES_PER_BLOCK, entropy_samples
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, Mixtures
from daskmux.runtime.plan import Arrays, Region, Stage, Task, Variable, spans

SHORTEST_BATCH_SECONDS = 0.1
LONGEST_BATCH_SECONDS = 10
PART_SECONDS = 1.5
MANY_TASKS = 1000
MOST_PARTS = 16

Chooser = Callable[[Layers, Indices, Arrays], tuple[Any, Mixtures]]
"""Given the positions that a task has, says which of them need an entropy, and of what."""


class HasLayers(Protocol):
    @property
    def layers(self) -> Layers: ...


class Probing(NamedTuple):
    """The settings of an estimate."""

    probes: int
    seed: int


def task_count(seconds: float) -> int:
    """How many tasks should share this much work."""
    wanted = max(min(seconds / SHORTEST_BATCH_SECONDS, MANY_TASKS), seconds / LONGEST_BATCH_SECONDS)
    # An even number keeps two cores busy to the end.
    return 1 if wanted < 0.2 else 2 * math.ceil(wanted / 2)


@dataclass(frozen=True)
class Batches:
    """`count` entropies in one internal variable.

    Entropy k goes to batch k modulo their number, since costly ones often follow each other.
    Each has several terms: the parts of an exact entropy, or the samples of an estimate.
    """

    name: str
    count: int
    seconds: float
    longest: float
    memory: int
    probing: Probing | None = None

    @property
    def dims(self) -> dict[str, int]:
        n_terms = self.probing.probes if self.probing else self._n_parts()
        seconds = self.seconds / len(spans(n_terms, self._terms_per_task))
        batches = min(self.count, task_count(seconds))
        sizes = {"term": n_terms, "batch": batches, "item": math.ceil(self.count / batches)}
        return {f"{self.name}_{dim}": size for dim, size in sizes.items()}

    @property
    def variable(self) -> Variable:
        term, batch, item = self.dims
        chunks = {term: self._terms_per_task, batch: 1}
        return Variable((term, batch, item), "f8", "terms of entropies", "bit", chunks, True)

    def stage(self, choose: Chooser, reads: tuple[str, ...] = ()) -> Stage:
        (term, n_terms), (batch, n_batches), _ = self.dims.items()
        regions = [
            {term: terms, batch: one}
            for terms in spans(n_terms, self._terms_per_task)
            for one in spans(n_batches, 1)
        ]
        seconds = self.seconds / len(regions)
        tasks = [
            Task(at, args=(self, choose), seconds=seconds, memory=self.memory) for at in regions
        ]
        return Stage(self.name, _compute_terms, (self.name,), reads, tasks)

    def terms(self, inputs: Arrays) -> Floats:
        """The terms of each entropy, in rows."""
        stored = inputs[self.name]
        return stored.transpose(0, 2, 1).reshape(len(stored), -1)[:, : self.count]

    def values(self, inputs: Arrays) -> Floats:
        """The entropies."""
        total: Floats = self.terms(inputs).sum(axis=0)
        return total / self.probing.probes if self.probing else total

    @property
    def _terms_per_task(self) -> int:
        return PROBES_PER_BLOCK if self.probing else 1

    def _n_parts(self) -> int:
        """Each part orders the nodes again, so split only where workers would otherwise idle."""
        seconds = PART_SECONDS if self.count < 64 else LONGEST_BATCH_SECONDS
        return min(max(math.ceil(self.longest / seconds), 1), MOST_PARTS)


def _compute_terms(
    shared: HasLayers, region: Region, inputs: Arrays, batches: Batches, choose: Chooser
) -> Mapping[str, Floats]:
    (term, n_terms), (batch, n_batches), (_, n_items) = batches.dims.items()
    positions = np.arange(region[batch].start, batches.count, n_batches)
    wanted, mixtures = choose(shared.layers, positions, inputs)
    items, first = np.arange(len(positions))[wanted], region[term].start
    terms = np.zeros((len(region[term]), 1, n_items))
    if batches.probing:
        block = first // PROBES_PER_BLOCK
        terms[:, 0, items] = entropy_samples(shared.layers, mixtures, batches.probing.seed, block)
    else:
        terms[0, 0, items] = entropies(shared.layers, mixtures, first, n_terms)
    return {batches.name: terms}
