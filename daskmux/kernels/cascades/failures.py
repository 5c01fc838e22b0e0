"""How the failure of one copy spreads to other layers.

A coupled node fails in every layer when it fails in one (Buldyrev et al., Nature 464, 1025, 2010).
A dependent copy counts down its supports, and fails when none is left (Shao et al., Phys. Rev. E
83, 036116, 2011). Failed copies wait in a queue, so that a cascade goes step by step.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices
from daskmux.kernels.cascades.graph import Flags, Ids
from daskmux.kernels.casts import as_id
from daskmux.kernels.jit import subroutine

Counts = NDArray[np.int32]


class Dependencies(NamedTuple):
    """Which copies exist, and which need others. With no needs, all but `present` are empty."""

    present: Flags
    begin: Ids
    dependent: Ids
    """The copies that need a copy are `dependent[begin[copy]:begin[copy + 1]]`."""
    supports: Counts
    """How many of its supports each copy must lose before it fails."""
    unsupported: Ids
    """The copies that fail at once, because supports that they need do not exist."""


class Failures(NamedTuple):
    """The state of a network under attack."""

    alive: Flags
    spreads: Flags
    """By node: whether it is coupled, and has not yet failed anywhere."""
    supports: Counts
    queue: Ids
    failed_after: Ids
    """The number of attacks after which each copy had failed: 0 if it is absent, and more than all
    attacks if it survives."""
    step: Ids
    """Its step in that attack's cascade. Only attacked copies have step 0."""


def without_needs(present: Flags) -> Dependencies:
    """Copies that need no others, unless their node is coupled."""
    nothing = np.empty(0, np.uint32)
    return Dependencies(present, nothing, nothing, np.empty(0, np.int32), nothing)


def with_needs(present: Flags, needy: Indices, needed: Indices, needs_all: bool) -> Dependencies:
    """From distinct pairs of copies. A support that is absent counts as lost."""
    copies, exists = len(present), present[needed]
    asked = np.bincount(needy, minlength=copies)
    missing = np.bincount(needy[~exists], minlength=copies)
    supports = (np.ones_like(asked) if needs_all else np.maximum(asked, 1)) - missing
    begin = np.append(0, np.bincount(needed, minlength=copies).cumsum()).astype(np.uint32)
    dependent = needy[np.argsort(needed)].astype(np.uint32)
    unsupported = np.flatnonzero(supports <= 0).astype(np.uint32)
    return Dependencies(present, begin, dependent, supports.astype(np.int32), unsupported)


def no_failures(dependencies: Dependencies, coupled: Flags, n_attacks: int) -> Failures:
    """The intact network."""
    present = dependencies.present
    return Failures(
        alive=present.copy(),
        spreads=coupled.copy(),
        supports=dependencies.supports.copy(),
        queue=np.empty(len(present) + 1, np.uint32),
        failed_after=present * np.uint32(n_attacks + 1),
        step=np.zeros(len(present), np.uint32),
    )


@subroutine
def enqueue(queue: Ids, tail: int, alive: Flags, copy: int, fails: bool | np.bool_) -> int:
    """Let a living copy fail if `fails`, without a branch, which the processor cannot predict."""
    fails_now = fails & alive[copy]
    queue[as_id(tail)] = copy
    alive[copy] ^= fails_now
    return tail + fails_now  # type: ignore[no-any-return]


@subroutine
def enqueue_all(failures: Failures, tail: int, copies: Ids) -> int:
    """Let these copies fail. Like the others here, it gives the queue's new length."""
    for place in range(len(copies)):
        tail = enqueue(failures.queue, tail, failures.alive, copies[place], np.True_)
    return tail


@subroutine
def enqueue_attacked(failures: Failures, tail: int, edge_worth: Indices, node: int) -> int:
    """Let a node fail in the layers under attack."""
    for layer in range(len(edge_worth)):
        copy = as_id(layer * len(failures.spreads) + node)
        tail = enqueue(failures.queue, tail, failures.alive, copy, edge_worth[layer] > 0)
    return tail


@subroutine
def enqueue_dependents(dependencies: Dependencies, failures: Failures, tail: int, copy: int) -> int:
    """Let the copies fail that cannot do without this one."""
    alive, spreads, supports, queue, _, _ = failures
    node = copy % as_id(len(spreads))
    if spreads[node]:
        spreads[node], replica = False, np.int64(node)
        while replica < len(alive):
            tail = enqueue(queue, tail, alive, as_id(replica), np.True_)
            replica += len(spreads)
    if len(supports):
        for slot in range(dependencies.begin[copy], dependencies.begin[copy + 1]):
            dependent = dependencies.dependent[slot]
            supports[dependent] -= 1
            tail = enqueue(queue, tail, alive, dependent, supports[dependent] == 0)
    return tail
