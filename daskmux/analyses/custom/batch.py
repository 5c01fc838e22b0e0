"""Any analysis over many networks, as one job with one more dimension."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.custom import BATCH, ENSEMBLE
from daskmux.analyses.custom.batch_plan import plan as plan
from daskmux.analyses.custom.batch_summary import recipe_call as recipe_call
from daskmux.analyses.custom.batch_summary import summarize as summarize
from daskmux.analyses.custom.members import pack
from daskmux.analyses.custom.sources import as_network, labelled
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.functions import naming_point
from daskmux.analyses.record import Analysis
from daskmux.analyses.registry import all_analyses
from daskmux.errors import InputError
from daskmux.network.labels import checked_labels, label_array
from daskmux.runtime.plan import Plan, Spec
from daskmux.runtime.runner import RunOptions, execute, plan_of
from daskmux.store.spools import Spool

MOST_KEPT_PLANS = 256
MOST_KEPT_BYTES = 2**23


@with_run_options
def batch(
    analysis: Callable[..., xr.Dataset],
    networks: Any,
    *,
    dim: str = "network",
    read: Mapping[str, Any] | None = None,
    **options: Any,
) -> xr.Dataset:
    """Run one analysis on many networks, as one job with one store.

    The networks are taken one at a time, so they need not fit in memory together.

    Parameters
    ----------
    analysis : function
        An analysis of daskmux, such as `dm.reduce`. For a function of your own, see `ensemble`.
    networks : mapping, iterable, path or array
        A mapping from label to network; a list of networks or of files; pairs of label and
        network, as from a generator; a folder with a file or subfolder for each network; or an
        array, or .npy file, of networks × layers × nodes × nodes. In place of a network may stand
        whatever `read` takes, or whatever the analysis takes first.
    dim : str, default "network"
        The name of the new dimension, such as "subject".
    read : mapping, optional
        Options of `read` for files and arrays, such as ``{"directed": False}``.
    **options
        The options of the analysis, which are the same for every network.
    {run_options}

    Returns
    -------
    xarray.Dataset
        Each variable of the analysis, with `dim` in front. Where networks differ in their layers
        or nodes, the result has all labels, with NaN or -1 for those that a network lacks.
        ``layer_position(dim, layer)``, and so on, then gives each label's position in the
        network's own result, to which variables such as ``linkage`` refer. Whatever takes a
        result also takes one network of a batch, as in ``dm.summarize(cohort.sel(subject="a"))``.

    Examples
    --------
    >>> import daskmux as dm
    >>> networks = {f"s{seed}": dm.planted_multiplex(seed=seed) for seed in range(3)}
    >>> cohort = dm.batch(dm.reduce, networks, dim="subject")
    >>> cohort.distance.dims
    ('subject', 'layer', 'other_layer')
    """
    run: Any = {name: options.pop(name) for name in RunOptions.__optional_keys__ if name in options}
    record = _record_of(analysis)
    if not isinstance(dim, str) or not dim.isidentifier():
        raise InputError(f"dim must be a name such as 'subject'; got {dim!r}.")
    return execute(plan(*_batch_spec(record, networks, dim, read or {}, options)), **run)


def _record_of(analysis: object) -> Analysis:
    record = all_analyses().get(getattr(analysis, "__name__", ""))
    if record is None or record is ENSEMBLE or record.function is not analysis:
        raise InputError(
            "batch takes an analysis of daskmux, such as dm.reduce, with its options as keywords. "
            "For a function of your own, use dm.ensemble(function, networks)."
        )
    if record is BATCH:
        raise InputError("A batch cannot hold batches. Give all networks to one batch.")
    return record


def _batch_spec(
    record: Analysis, networks: Any, dim: str, read: Mapping[str, Any], options: Mapping[str, Any]
) -> tuple[Spec, dict[int, Plan]]:
    """The job, and the plans of its first networks, which spare a small batch making them again."""
    takes_network = next(iter(inspect.signature(record.function).parameters)) == "net"
    packed, starts = Spool(), [0]
    labels: list[Any] = []
    functions: dict[str, Any] = {}
    histories: list[Any] = []
    plans: dict[int, Plan] = {}
    for label, given in labelled(networks):
        with naming_point(f"{dim} {label!r}"):
            subject = as_network(given, read) if takes_network else given
            if (member := plan_of(record.function, subject, **options)) is None:
                raise InputError(f"{record.name} runs no job, so it cannot be part of a batch.")
        spec = member.spec
        packed.append(pack(spec.parameters, spec.inputs))
        if len(plans) < MOST_KEPT_PLANS and packed.size <= MOST_KEPT_BYTES:
            plans[len(labels)] = member
        starts.append(packed.size)
        labels.append(label)
        functions |= spec.functions
        histories.append(list(spec.history))
    if not labels:
        raise InputError("A batch needs at least one network.")
    parameters = {"of": record.name, "of_version": record.version, "dim": dim}
    inputs: dict[str, Any] = {
        "labels": label_array(checked_labels(labels, dim)),
        "networks": packed,
        "starts": np.array(starts),
    }
    spec = BATCH.spec(parameters | {"options": dict(spec.parameters)}, inputs, histories)
    return replace(spec, functions=functions), plans
