"""The von Neumann entropy of each layer."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.reduction import ENTROPY, METHOD, PROBES, SEED, WEIGHTED, wording
from daskmux.analyses.reduction.batches import Batches
from daskmux.analyses.reduction.inputs import (
    MEMORY_REMEDY,
    UsableLayers,
    entropy_parameters,
    network_arrays,
    probing_of,
    usable_layers,
)
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.cost import entropy_cost, estimate_cost
from daskmux.kernels.entropy.layers import Layers, Mixtures, single_layers
from daskmux.kernels.entropy.uncertainty import standard_error
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

LAYER_ENTROPY = Variable(("layer",), "f8", "von Neumann entropy of the layer", "bit")
ENTROPY_ERROR = Variable(("layer",), "f8", "standard error of the estimated entropy", "bit")


@with_run_options
def entropy(
    net: Multiplex,
    *,
    weighted: bool = WEIGHTED.default,
    method: str = METHOD.default,
    probes: int = PROBES.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Compute the von Neumann entropy of each layer that has an edge.

    Parameters
    ----------
    net : Multiplex
        The network. Direction and self loops are ignored.
    weighted : bool, default True
        If False, every pair of joined nodes counts as 1.
    method : {"exact", "estimate"}, default "exact"
        An estimate is for networks past exact reach.
    probes : int, default 32
        The number of random samples that an estimate averages.
    seed : int, default 0
        The seed of those samples.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``entropy(layer)``: in bits.
        - ``entropy_error(layer)``: its standard error, for an estimate.

    Examples
    --------
    The complete graph on five nodes has four equal eigenvalues, and so two bits.

    >>> import numpy as np
    >>> import daskmux as dm
    >>> net = dm.Multiplex.from_matrices([1 - np.eye(5)])
    >>> dm.entropy(net).entropy.values.round(6)
    array([2.])
    """
    parameters = entropy_parameters(weighted, method, probes, seed)
    return execute(plan(ENTROPY.spec(parameters, network_arrays(net))), **run)


def plan(spec: Spec) -> Plan:
    usable = usable_layers(Multiplex.from_arrays(spec.inputs), spec.parameters["weighted"])
    layers, probing = usable.layers, probing_of(spec.parameters)
    if not layers.n_layers:
        raise InputError("No layer has an edge between two nodes, so none has an entropy.")
    each = single_layers(np.arange(layers.n_layers))
    seconds, memory = (
        estimate_cost(layers, each, probing.probes) if probing else entropy_cost(layers, each)
    )
    batches = Batches("layer_terms", layers.n_layers, seconds.sum(), seconds.max(), memory, probing)
    shown = {"entropy": LAYER_ENTROPY} | ({"entropy_error": ENTROPY_ERROR} if probing else {})
    return Plan(
        spec,
        dims={"layer": usable.labels, **batches.dims},
        variables={**shown, batches.name: batches.variable},
        stages=[
            batches.stage(choose_layers),
            Stage("entropy", _gather, tuple(shown), (batches.name,), [Task(args=(batches,))]),
        ],
        shared=usable,
        attrs={**usable.attrs, **({"probes": probing.probes} if probing else {})},
        memory_remedy=MEMORY_REMEDY if probing is None else Plan.memory_remedy,
    )


def choose_layers(layers: Layers, positions: Indices, inputs: Arrays) -> tuple[slice, Mixtures]:
    return slice(None), single_layers(positions)


def _gather(
    shared: UsableLayers, region: Region, inputs: Arrays, batches: Batches
) -> Mapping[str, Floats]:
    values = {"entropy": batches.values(inputs)}
    if batches.probing:
        values["entropy_error"] = standard_error(batches.terms(inputs))
    return values


def summarize(result: xr.Dataset) -> Summary:
    labels, values = result["layer"].values.tolist(), result["entropy"].values
    estimate = wording.is_estimate(result)
    columns: dict[str, Any] = {"layer": labels, "entropy": values.tolist()}
    if estimate:
        columns["standard_error"] = result["entropy_error"].values.tolist()
    rows = list(zip(*columns.values(), strict=True))
    span = f"{values.min():.4f}" + (f" to {values.max():.4f}" if len(labels) > 1 else "")
    title = "Estimated entropy" if estimate else "Entropy"
    return Summary(
        headline=f"{title} of {wording.counted(len(labels), 'layer')}: {span} bits",
        findings=wording.input_findings(result),
        tables=[Table(f"{title} in bits", [name.replace("_", " ") for name in columns], rows)],
        values={
            "layers": [dict(zip(columns, row, strict=True)) for row in rows],
            "empty_layers": wording.empty_layers(result),
            "estimate": estimate,
        },
        method=wording.entropy_method(result),
        citations=[wording.CITATION],
    )
