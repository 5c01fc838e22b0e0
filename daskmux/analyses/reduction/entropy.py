"""The von Neumann entropy of each layer, and of all layers as one graph."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.reduction import ENTROPY, METHOD, PROBES, SEED, SUPRA, WEIGHTED, wording
from daskmux.analyses.reduction.batches import Batches, Probing
from daskmux.analyses.reduction.inputs import (
    MEMORY_REMEDY,
    entropy_parameters,
    probing_of,
    usable_layers,
)
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError, true_or_false
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.cost import entropy_cost, estimate_cost
from daskmux.kernels.entropy.layers import Layers, Mixtures, prepare_layers, single_layers
from daskmux.kernels.entropy.uncertainty import standard_error
from daskmux.network import Multiplex, checked_network
from daskmux.network.fields import changed
from daskmux.network.labels import counted
from daskmux.network.supra import supra_edges
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

LAYER_ENTROPY = Variable(("layer",), "f8", "von Neumann entropy of the layer", "bit")
ENTROPY_ERROR = Variable(("layer",), "f8", "standard error of the estimated entropy", "bit")
SUPRA_ENTROPY = Variable((), "f8", "von Neumann entropy of the supra-adjacency matrix", "bit")
SUPRA_ERROR = Variable((), "f8", "standard error of the estimated supra-entropy", "bit")
_SUPRA_NAMES = ("supra_entropy", "supra_entropy_error")
_TERMS = {
    "entropy": "The von Neumann entropy of a graph's Laplacian, in bits: 0 for a single edge, and "
    "larger the more evenly its edges spread over many nodes.",
    "supra-entropy": "The entropy of all layers and the edges between them, taken as one graph "
    "that has a copy of each node in each layer.",
    "standard error": "How far an estimate typically lies from the exact value.",
}


class _Graphs(NamedTuple):
    """What the tasks share: the layers, and the graph of all replicas if it is wanted."""

    layers: Layers
    supra: Layers | None = None


@with_run_options
def entropy(
    net: Multiplex,
    *,
    weighted: bool = WEIGHTED.default,
    supra: bool = SUPRA.default,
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
    supra : bool, default False
        If True, also compute the entropy of the supra-adjacency matrix, which holds the edges
        between layers too. `Multiplex.couple` adds such edges.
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
        - ``supra_entropy`` and, for an estimate, ``supra_entropy_error``: with `supra`.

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
    if true_or_false("supra", supra):
        parameters["supra"] = True
    inputs = changed(checked_network(net), node_columns={}).to_arrays()
    return execute(plan(ENTROPY.spec(parameters, inputs, net.history)), **run)


def plan(spec: Spec) -> Plan:
    net, weighted = Multiplex.from_arrays(spec.inputs), spec.parameters["weighted"]
    usable, probing = usable_layers(net.layers_only(), weighted), probing_of(spec.parameters)
    if not usable.layers.n_layers:
        raise InputError("No layer has an edge between two nodes, so none has an entropy.")
    graphs = _Graphs(usable.layers)
    batches = _batches("layer_terms", usable.layers, probing)
    shown = {"entropy": LAYER_ENTROPY} | ({"entropy_error": ENTROPY_ERROR} if probing else {})
    dims: dict[str, Any] = {"layer": usable.labels, **batches.dims}
    variables = {**shown, batches.name: batches.variable}
    stages = [batches.stage(choose_layers), _gathering(shown, batches)]
    if spec.parameters.get("supra"):
        supra = _supra_graph(net, weighted)
        graphs, batches = graphs._replace(supra=supra), _batches("supra_terms", supra, probing)
        shown = {"supra_entropy": SUPRA_ENTROPY}
        shown |= {"supra_entropy_error": SUPRA_ERROR} if probing else {}
        dims |= batches.dims
        variables |= {**shown, batches.name: batches.variable}
        stages += [_on_supra_graph(batches.stage(choose_layers)), _gathering(shown, batches)]
    attrs = {**usable.attrs, **({"probes": probing.probes} if probing else {})}
    if net.interlayer_edges.n_edges:
        attrs["n_interlayer_edges"] = net.interlayer_edges.n_edges
    return Plan(
        spec,
        dims=dims,
        variables=variables,
        stages=stages,
        shared=graphs,
        attrs=attrs,
        memory_remedy=MEMORY_REMEDY if probing is None else Plan.memory_remedy,
    )


def choose_layers(layers: Layers, positions: Indices, inputs: Arrays) -> tuple[slice, Mixtures]:
    return slice(None), single_layers(positions)


def _batches(name: str, layers: Layers, probing: Probing | None) -> Batches:
    each = single_layers(np.arange(layers.n_layers))
    seconds, memory = (
        estimate_cost(layers, each, probing.probes) if probing else entropy_cost(layers, each)
    )
    return Batches(name, layers.n_layers, seconds.sum(), seconds.max(), memory, probing)


def _supra_graph(net: Multiplex, weighted: bool) -> Layers:
    """All edges as one layer, whose nodes are the replicas that have an edge."""
    between = net.interlayer_edges
    directions = {*net.directed, between.directed} if between.n_edges else {*net.directed}
    # An undirected edge weighs twice a directed one, which matters only beside other edges.
    if weighted and directions != {None}:
        net = net.with_known_direction()
    source, target, weight = supra_edges(net)
    replicas, ends = np.unique([source, target], return_inverse=True)
    offsets = np.array([0, len(weight)])
    return prepare_layers(len(replicas), offsets, ends[0], ends[1], weight, weighted=weighted)


def _on_supra_graph(stage: Stage) -> Stage:
    """The same stage, with the graph of all replicas in the place of the layers."""
    tasks = [replace(task, args=(stage.function, *task.args)) for task in stage.tasks]
    return replace(stage, function=_with_supra_graph, tasks=tasks)


def _with_supra_graph(
    graphs: _Graphs, region: Region, inputs: Arrays, function: Callable[..., Any], *args: Any
) -> Any:
    return function(graphs._replace(layers=graphs.supra or graphs.layers), region, inputs, *args)


def _gathering(shown: Mapping[str, Variable], batches: Batches) -> Stage:
    """The stage that turns terms into the first variable shown, and into its error."""
    name = next(iter(shown))
    return Stage(name, _gather, tuple(shown), (batches.name,), [Task(args=(batches, name))])


def _gather(
    graphs: _Graphs, region: Region, inputs: Arrays, batches: Batches, name: str
) -> Mapping[str, Floats]:
    values = {name: batches.values(inputs)}
    if batches.probing:
        values[f"{name}_error"] = standard_error(batches.terms(inputs))
    shape = [len(positions) for positions in region.values()]
    return {key: column.reshape(shape) for key, column in values.items()}


def summarize(result: xr.Dataset) -> Summary:
    labels, values = result["layer"].values.tolist(), result["entropy"].values
    estimate = wording.is_estimate(result)
    columns: dict[str, Any] = {"layer": labels, "entropy": values.tolist()}
    if estimate:
        columns["standard_error"] = result["entropy_error"].values.tolist()
    rows = list(zip(*columns.values(), strict=True))
    span = f"{values.min():.4f}" + (f" to {values.max():.4f}" if len(labels) > 1 else "")
    title = "Estimated entropy" if estimate else "Entropy"
    headline = f"{title} of {counted(len(labels), 'layer')}: {span} bits"
    method = wording.entropy_method(result)
    supra = {name: float(result[name]) for name in _SUPRA_NAMES if name in result}
    if supra:
        numbers = " ± ".join(f"{number:.4f}" for number in supra.values())
        headline += f"; supra-entropy {numbers} bits"
        method += " The supra-entropy is that of the supra-adjacency matrix, treated likewise."
    return Summary(
        headline=headline,
        findings=[*wording.input_findings(result), *_interlayer_findings(result)],
        tables=[Table(f"{title} in bits", [name.replace("_", " ") for name in columns], rows)],
        values={
            "layers": [dict(zip(columns, row, strict=True)) for row in rows],
            "empty_layers": wording.empty_layers(result),
            "estimate": estimate,
            **supra,
        },
        method=method,
        citations=[citations.REDUCIBILITY],
        terms=_TERMS,
    )


def _interlayer_findings(result: xr.Dataset) -> list[str]:
    count = result.attrs.get("n_interlayer_edges", 0)
    edges = f"{counted(count, 'edge')} between layers"
    if "supra_entropy" not in result:
        return [f"Left aside: {edges}. supra=True (--supra) takes them in."] if count else []
    if count:
        return [f"The supra-entropy includes {edges}."]
    return [
        "No edge joins two layers, so the supra-entropy is that of separate layers. "
        "net.couple(weight) (--couple) joins each node's replicas."
    ]
