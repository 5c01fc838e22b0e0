"""A graph as compressed rows."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.kernels.arrays import Indices

Ids = NDArray[np.uint32]


class Rows(NamedTuple):
    """A node leads to `neighbour[begin[node]:begin[node + 1]]`."""

    begin: Indices
    neighbour: Ids


def rows_of(n: int, source: NDArray[Any], target: NDArray[Any]) -> Rows:
    """From a list of steps. One that is repeated stays so."""
    begin = np.append(0, np.bincount(source, minlength=n).cumsum())
    return Rows(begin, target[np.argsort(source, kind="stable")].astype(np.uint32))
