"""The circular correlation of Fisher and Lee (Biometrika 70, 327, 1983).

It is Σ sin(a_i − a_j) sin(b_i − b_j) over all pairs, divided by the root of the same sums for a
with a and b with b. Each sum is a determinant of means over single angles, which takes O(n).
"""

import numpy as np

from daskmux.kernels.arrays import Floats


def circular_correlation(first: Floats, second: Floats) -> float:
    """1 if the angles differ by a rotation, −1 if by a reflection, and NaN if one is constant."""
    a, b = _unit_vectors(first), _unit_vectors(second)
    spread = np.linalg.det(a @ a.T) * np.linalg.det(b @ b.T)
    if spread <= 0:
        return np.nan
    return float(np.clip(np.linalg.det(a @ b.T) / np.sqrt(spread), -1, 1))


def _unit_vectors(angles: Floats) -> Floats:
    """Measured from the first angle, so that a narrow span keeps its digits."""
    return np.array([np.cos(angles - angles[0]), np.sin(angles - angles[0])])
