"""A simulated cohort whose families of layers, and whose difference between groups, are known."""

from string import ascii_uppercase

import numpy as np
import xarray as xr

from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.streams import stream
from daskmux.runtime.resources import memory_limit

N_MODULES = 5
N_SAMPLES = 200
OWN_SHARE = 0.1
"""The share of nodes that change their module from one subject, or one band, to the next."""


def planted_cohort(
    subjects: int = 30,
    *,
    n: int = 100,
    families: int = 3,
    bands: int = 4,
    effect: float = 0.2,
    seed: int = 0,
) -> xr.DataArray:
    """Simulate controls and patients, each with a matrix of correlations for every band.

    The bands A1, A2, ... of one family share five modules of nodes, as do B1, B2, and so on. A
    node's signal is that of its module plus as much noise, and a weight is the absolute correlation
    of two signals. Subjects and bands vary a little. In patients, the band A1 varies more.

    Parameters
    ----------
    subjects : int, default 30
        The number of subjects in each of the two groups.
    n : int, default 100
        The number of nodes, such as regions of the brain, at least 10.
    families : int, default 3
        The number of families of bands, at most 26.
    bands : int, default 4
        The number of bands in a family.
    effect : float, default 0.2
        The share of nodes whose module is drawn anew in a patient's A1. With 0, the groups are
        alike.
    seed : int, default 0
        The seed of the modules and signals.

    Returns
    -------
    xarray.DataArray
        Subjects × layers × nodes × nodes, for `batch`. Its coordinate ``diagnosis(subject)`` is
        "control" or "patient".

    Examples
    --------
    >>> import daskmux as dm
    >>> dm.planted_cohort(subjects=2, n=20).shape
    (4, 12, 20, 20)
    """
    subjects, n = whole_number("subjects", subjects, 1), whole_number("n", n, 2 * N_MODULES)
    families = whole_number("families", families, 1, len(ascii_uppercase))
    bands, effect = whole_number("bands", bands, 1), real_number("effect", effect, 0, 1)
    seed, shape = whole_number("seed", seed), (2 * subjects, families * bands, n, n)
    if 8 * np.prod(shape, dtype=float) > memory_limit():
        raise InputError(f"An array of the shape {shape} does not fit in this machine's memory.")
    shared_modules = stream(seed, "modules").integers(N_MODULES, size=(families, n))
    weights = np.empty(shape)
    for subject, matrices in enumerate(weights):
        random = stream(seed, "subject", subject)
        own_modules = _redrawn(shared_modules, OWN_SHARE, random)
        modules = _redrawn(own_modules.repeat(bands, axis=0), OWN_SHARE, random)
        modules[0] = _redrawn(modules[0], effect if subject >= subjects else 0, random)
        matrices[:] = [_correlations(of_band, random) for of_band in modules]
    width = len(str(2 * subjects))
    coords = {
        "subject": [f"s{number:0{width}}" for number in range(1, 2 * subjects + 1)],
        "layer": [f"{a}{k}" for a in ascii_uppercase[:families] for k in range(1, bands + 1)],
        "diagnosis": ("subject", np.repeat(["control", "patient"], subjects)),
    }
    return xr.DataArray(weights, coords, ("subject", "layer", "node", "other_node"))


def _redrawn(modules: Indices, share: float, random: np.random.Generator) -> Indices:
    others = random.integers(N_MODULES, size=modules.shape)
    return np.where(random.random(modules.shape) < share, others, modules)


def _correlations(modules: Indices, random: np.random.Generator) -> Floats:
    of_modules = random.standard_normal((N_MODULES, N_SAMPLES))
    signals = of_modules[modules] + random.standard_normal((len(modules), N_SAMPLES))
    upper = np.triu(np.abs(np.corrcoef(signals)), 1)
    return np.asarray(upper + upper.T)
