"""Compare sets of angles, which the edges fix only up to a rotation and a reflection.

Both reflections are tried. Each is rotated by the circular mean of the differences and then by
their median, and the one with the smaller sum of arcs is taken.
"""

import numpy as np
from numpy.typing import NDArray

Angles = NDArray[np.float64]


def offsets_from(reference: Angles, angles: Angles) -> Angles:
    """Each angle's signed arc from `reference`, once turned and mirrored to match it best."""
    candidates = []
    for mirrored in (angles, -angles):
        offsets = mirrored - reference
        offsets = _wrapped(offsets - np.angle(np.exp(1j * offsets).sum()))
        candidates.append(_wrapped(offsets - np.median(offsets)))
    return min(candidates, key=lambda offsets: float(np.abs(offsets).sum()))


def spread_of(offsets: Angles) -> Angles:
    """Each column's standard deviation along the circle. One row alone gives NaN."""
    if len(offsets) < 2:
        return np.full(offsets.shape[1], np.nan)
    centred = _wrapped(offsets - np.angle(np.exp(1j * offsets).sum(axis=0)))
    spread: Angles = np.sqrt((centred**2).sum(axis=0) / (len(offsets) - 1))
    return spread


def _wrapped(angles: Angles) -> Angles:
    return (angles + np.pi) % (2 * np.pi) - np.pi
