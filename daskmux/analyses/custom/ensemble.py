"""A user's own function of a network, over many runs and any sweep."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NoReturn, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.custom import ENSEMBLE
from daskmux.analyses.custom.calls import NETWORK, Calls
from daskmux.analyses.custom.ensemble_plan import pilot_and_cut, piloted_plan
from daskmux.analyses.custom.ensemble_summary import call_to_repeat
from daskmux.analyses.custom.ensemble_summary import recipe_call as recipe_call
from daskmux.analyses.custom.ensemble_summary import summarize as summarize
from daskmux.analyses.custom.members import pack
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.functions import (
    UserFunction,
    keywords_of,
    naming_point,
    no_code_error,
    with_functions,
)
from daskmux.analyses.models import (
    MOST_RUNS,
    FixedNetwork,
    NetworkModel,
    SpecEntry,
    as_model,
    model_at,
    spec_entry,
    sweep_checks,
)
from daskmux.analyses.sweeps import Check, Sweep, SweptValues, checked_sweep
from daskmux.errors import InputError, whole_number
from daskmux.network import Multiplex
from daskmux.network.labels import checked_labels
from daskmux.runtime.pilots import execute_with_pilot
from daskmux.runtime.plan import Spec
from daskmux.runtime.runner import RunOptions

DEFAULT_RUNS = 100
_NOT_SWEPT = ("rng", "seed", "runs", "function", "model", "sweep", NETWORK)


@with_run_options
def ensemble(
    function: Callable[..., Any],
    networks: Multiplex | NetworkModel | Mapping[Any, Multiplex | NetworkModel],
    *,
    sweep: SweptValues | None = None,
    runs: int | None = None,
    seed: int = 0,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Measure many networks with a function of your own, and average over the runs.

    Parameters
    ----------
    function : function
        It is called as ``function(net)``, and returns a number or array, a dict of those, or a
        Dataset, of the same shape each time. If it has an argument `rng`, it is given a NumPy
        Generator that depends on the seed and the run alone.
    networks : model, Multiplex or mapping
        A `Model`, `GeometricModel`, `Reshuffled` or `Embedded` draws a network for each run. A
        mapping from labels to networks or models adds the dimension ``network``.
    sweep : mapping, optional
        Values for keywords of the model or of the function. Each keyword becomes a dimension.
    runs : int, optional
        The runs at each point: 100, or 1 where nothing is random. More runs extend a store.
    seed : int, default 0
        The seed of all draws.
    {run_options}

    Returns
    -------
    xarray.Dataset
        For each name that the function returns, or ``value`` for a lone number:

        - ``NAME(..., run)``: what each call gave, as floating-point numbers.
        - ``NAME_mean``, ``NAME_low``, ``NAME_high``: the mean over runs, and its 95% interval.
        - ``NAME_skipped``: the runs that gave NaN, which the mean leaves out.

    Examples
    --------
    >>> import daskmux as dm
    >>> def draw(rng, n, p):
    ...     return dm.Multiplex.from_matrices(rng.random((2, n, n)) < p, directed=True)
    >>> def measure(net):
    ...     return {"edges": len(net.weight)}
    >>> result = dm.ensemble(measure, dm.Model(draw, n=10), sweep={"p": [0, 1]}, runs=5)
    >>> result.edges_mean.values
    array([  0., 200.])
    """
    keywords = keywords_of(function, "function")
    measure = UserFunction.of(function, "function")
    models = _models(networks)
    grid = _checked_grid(sweep, models, keywords)
    is_fixed = all(isinstance(model, FixedNetwork) for model in models.values())
    if runs is None:
        runs = 1 if is_fixed and "rng" not in keywords else DEFAULT_RUNS
    runs, seed = whole_number("runs", runs, 1, MOST_RUNS), whole_number("seed", seed)

    entry = spec_entry(models[None]) if None in models else _joint_entry(models)
    parameters = {**entry.parameters, "function": measure.reference, "runs": runs, "seed": seed}
    spec = ENSEMBLE.spec(grid.added_to(parameters), entry.inputs, entry.history)
    spec = with_functions(spec, [measure, *entry.functions])
    calls = Calls(measure, tuple(keywords), models, grid, seed)
    pilot, planner = partial(pilot_and_cut, calls, runs), partial(piloted_plan, spec, calls)
    return execute_with_pilot(spec, pilot, planner, **run)


def plan(spec: Spec) -> NoReturn:
    """A job that was read from a store lacks its function, so only `ensemble` can plan it."""
    raise no_code_error(spec.parameters["function"], call_to_repeat(spec.parameters))


def _models(networks: Any) -> dict[Any, NetworkModel]:
    if not isinstance(networks, Mapping):
        return {None: as_model(networks)}
    if not networks:
        raise InputError("The mapping of networks is empty.")
    models = {}
    for label, given in zip(checked_labels(networks, NETWORK), networks.values(), strict=True):
        with naming_point(f"{NETWORK} {label!r}"):
            models[label] = as_model(given)
    return models


def _checked_grid(
    given: SweptValues | None, models: Mapping[Any, NetworkModel], keywords: list[str]
) -> Sweep:
    """The user's sweep, behind the dimension of a mapping of networks."""
    first, *others = models.values()
    checks: dict[str, Check] = {
        name: partial(NetworkModel._swept_value, first, name) for name in keywords
    }
    for name, check in sweep_checks(first).items():
        if all(name in other._sweepable() for other in others):
            checks[name] = check
    sweep = checked_sweep(given, {name: checks[name] for name in checks if name not in _NOT_SWEPT})
    for name, values in sweep.values.items():
        for value in values:
            model_at(first, {name: value})  # The model checks its own values.
    if None in models:
        return sweep
    return Sweep({NETWORK: list(models), **sweep.values}, sweep.names)


def _joint_entry(models: Mapping[Any, NetworkModel]) -> SpecEntry:
    """Many models as one part of a job."""
    entries = [spec_entry(model) for model in models.values()]
    packed = b"".join(pack(entry.parameters, entry.inputs) for entry in entries)
    functions = [function for entry in entries for function in entry.functions]
    return SpecEntry(inputs={"networks": np.frombuffer(packed, np.uint8)}, functions=functions)
