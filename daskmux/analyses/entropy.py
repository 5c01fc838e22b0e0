"""The von Neumann entropy of each layer."""

from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses import entropy_wording as wording
from daskmux.analyses.entropy_batches import Batches
from daskmux.analyses.entropy_inputs import (
    MEMORY_REMEDY,
    UsableLayers,
    entropy_parameters,
    network_arrays,
    probing_of,
    usable_layers,
)
from daskmux.analyses.summary import Summary, Table
from daskmux.arrays import Floats, Indices
from daskmux.errors import InputError
from daskmux.kernels.entropy.cost import entropy_cost, estimate_cost
from daskmux.kernels.entropy.layers import Layers, Mixtures, single_layers
from daskmux.kernels.entropy.uncertainty import standard_error
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

ENTROPY = Variable(("layer",), "f8", "von Neumann entropy of the layer", "bit")
ENTROPY_ERROR = Variable(("layer",), "f8", "standard error of the estimated entropy", "bit")


def entropy(
    net: Multiplex,
    *,
    weighted: bool = True,
    method: str = "exact",
    probes: int = 32,
    seed: int = 0,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """The von Neumann entropy of each layer that has an edge, in bits: `entropy(layer)`.

    With `weighted=False`, every pair of joined nodes counts as 1. `method="estimate"` is for
    networks past exact reach: it averages `probes` random samples, drawn from `seed`, and adds
    `entropy_error(layer)`.
    """
    parameters = entropy_parameters(weighted, method, probes, seed)
    return execute(plan(Spec("entropy", parameters, network_arrays(net))), **run)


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
    shown = {"entropy": ENTROPY} | ({"entropy_error": ENTROPY_ERROR} if probing else {})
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
