"""t statistics of many columns under many permutations at once, as products of matrices.

Comparing each column's |t| with the largest |t| of every permutation keeps the chance of any false
finding at the level of the test (Nichols and Holmes, Human Brain Mapping 15, 1, 2002).
"""

import numpy as np

from daskmux.kernels.arrays import Floats

LEAST_VARIANCE = 1e-12
"""Of a standardized column. It keeps t finite, and free of rounding, where nothing varies."""


class TwoSamples:
    """Welch's t. An arrangement has 1 for each subject in the second group, and 0 for the rest."""

    def __init__(self, first: Floats, second: Floats) -> None:
        # Subtracting one row leaves exact zeros where all subjects are equal.
        self.values = _standardized(np.concatenate([first, second]) - first[0])
        self.observed = np.repeat([0.0, 1.0], [len(first), len(second)])

    def random_arrangements(self, random: np.random.Generator, count: int) -> Floats:
        return random.permuted(np.tile(self.observed, (count, 1)), axis=1)

    def t(self, arrangements: Floats) -> Floats:
        first_mean, first_variance = _mean_and_its_variance(1 - arrangements, self.values)
        second_mean, second_variance = _mean_and_its_variance(arrangements, self.values)
        return np.asarray((second_mean - first_mean) / np.sqrt(first_variance + second_variance))


class PairedSamples:
    """The paired t. An arrangement has -1 for partners who swap groups, and 1 for the rest."""

    def __init__(self, first: Floats, second: Floats) -> None:
        self.values = _standardized(second - first)
        self.observed = np.ones(len(first))

    def random_arrangements(self, random: np.random.Generator, count: int) -> Floats:
        return random.choice(np.array([-1.0, 1.0]), (count, len(self.observed)))

    def t(self, arrangements: Floats) -> Floats:
        mean, variance = _mean_and_its_variance(arrangements, self.values)
        return np.asarray(mean / np.sqrt(variance))


def _standardized(values: Floats) -> Floats:
    scale = np.abs(values).max(axis=0)
    return np.asarray(values / np.where(scale > 0, scale, 1))


def _mean_and_its_variance(signs: Floats, values: Floats) -> tuple[Floats, Floats]:
    """Over the rows of `values`, each counted with a sign of 1 or -1, or left out by a 0."""
    count = np.abs(signs).sum(axis=-1, keepdims=True)
    mean = signs @ values / count
    variance = np.abs(signs) @ values**2 / count - mean**2
    return mean, np.maximum(variance, LEAST_VARIANCE) / (count - 1)
