"""Searches over the partitions of layers, from a table of the entropies of all subsets.

A subset's place in the table is its bit mask, with the first layer as the highest bit. A partition
is written as each layer's group, with groups numbered in order of their first layer.
"""

import numpy as np
from numpy.typing import NDArray


def members(subsets: NDArray[np.int64], n_layers: int) -> NDArray[np.bool_]:
    """For each subset, whether each layer is in it."""
    return np.asarray((subsets[:, None] & layer_bits(n_layers)) > 0)


def layer_bits(n_layers: int) -> NDArray[np.int64]:
    """Each layer as a subset of its own."""
    return 1 << np.arange(n_layers - 1, -1, -1)
