"""The null model that keeps each layer's shape, but parts every node's out-copy and in-copy."""

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.streams import stream


def draw_reshuffle(seed: int, run: int, n: int) -> NDArray[np.int32]:
    """The permutation π of a run. In every layer it turns i → j into i → π[j]."""
    return stream(seed, "reshuffle", run).permutation(n).astype(np.int32)
