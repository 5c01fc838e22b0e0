"""How a multiplex collapses under attack, over many runs and any sweep of parameters."""

from typing import Unpack

import xarray as xr
from numpy.typing import ArrayLike

from daskmux.analyses.robustness import (
    ATTACK,
    CASCADE,
    CONNECTIVITY,
    COUPLING,
    ROBUSTNESS,
    RUN_COUNT,
    SEED,
)
from daskmux.analyses.robustness.plan import plan
from daskmux.analyses.robustness.settings import Attack, Subject, Sweep, ensemble_spec
from daskmux.analyses.robustness.summary import summarize
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["plan", "robustness", "summarize"]


def robustness(
    net: Subject,
    *,
    cascade: str = CASCADE.default,
    connectivity: str = CONNECTIVITY.default,
    attack: Attack = ATTACK.default,
    coupling: float = COUPLING.default,
    p: ArrayLike | None = None,
    runs: int = RUN_COUNT.default,
    seed: int = SEED.default,
    sweep: Sweep | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Attack a network, a `GeometricModel` or a `Reshuffled` network, and measure what is left.

    `cascade` is "isolation", "mutual" or "giant", and `connectivity` "strong" or "weak". `attack`
    is "degree", "adaptive", "random" or a sequence of node labels. `coupling` is the fraction of
    nodes whose failure crosses layers. `p` holds the fractions of nodes kept, by default 101 from
    1 to 0. `sweep` maps any of those four parameters, or of a model's, to a list of values, and
    each becomes a dimension of the result.
    """
    spec = ensemble_spec(
        ROBUSTNESS,
        net,
        cascade=cascade,
        connectivity=connectivity,
        attack=attack,
        coupling=coupling,
        p=p,
        runs=runs,
        seed=seed,
        sweep=sweep,
    )
    return execute(plan(spec), **run)
