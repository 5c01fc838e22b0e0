"""Random numbers inside kernels, by SplitMix64.

A run on a small network takes under a millisecond. Making a NumPy generator for it and calling out
to that for each number would be much of the time, and would hold the GIL.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.jit import inline, kernel
from daskmux.kernels.streams import stream

State = np.uint64


@lru_cache(maxsize=4096)
def key_of(seed: int, *purpose: object) -> int:
    """One number that stands for a seed, a purpose and its parameters."""
    return int(stream(seed, *purpose).integers(2**63))


@inline
def _mixed(word: State) -> State:
    word = (word ^ word >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ word >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return word ^ word >> np.uint64(31)


@kernel
def first_state(key: int, run: int) -> State:
    return _mixed(np.uint64(key) ^ _mixed(np.uint64(run)))


@kernel
def uniform(state: State) -> tuple[State, float]:
    """The next state, and a number strictly between 0 and 1."""
    state += np.uint64(0x9E3779B97F4A7C15)
    return state, np.int64(_mixed(state) >> np.uint64(11) | np.uint64(1)) * 2.0**-53


@kernel
def permutation(key: int, run: int, n: int) -> NDArray[np.uint32]:
    state, order = first_state(key, run), np.zeros(n, np.uint32)
    for place in range(n):
        state, draw = uniform(state)
        other = np.uint32(min(draw * (place + 1), place))
        order[place] = order[other]
        order[other] = place
    return order
