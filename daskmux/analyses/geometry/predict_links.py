"""The pairs that an embedding finds likeliest to be edges, and that are not."""

from typing import Any, Unpack

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.geometry import PREDICT_LINKS, TOP
from daskmux.analyses.geometry.inputs import (
    checked_coordinates,
    labels_of,
    layer_coordinates,
    layers_of,
    model_arrays,
    numbers,
    on_nodes_of,
    plain_edges,
    positions_by_text,
)
from daskmux.analyses.geometry.layer import IN, OUT, LayerCoordinates, LayerEdges, Nodes
from daskmux.analyses.geometry.verdict import EVIDENCE, doubts
from daskmux.analyses.results import ResultOrStore, parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import unwrapped, whole_number
from daskmux.network import Label, Multiplex, checked_network, label_array
from daskmux.network.labels import counted, unknown_label
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

MOST_LINKS = 10**6
FIRST_CHI = 2.0**-12

_BY_RANK = {
    "source_index": ("i8", "the link's source", "position in node"),
    "target_index": ("i8", "the link's target", "position in node"),
    "probability": ("f8", "probability of the link under the model", ""),
}
_CARRIED = ("angle_auc", "angle_auc_error")


@with_run_options
def predict_links(
    embedding: ResultOrStore,
    net: Multiplex,
    *,
    top: int = TOP.default,
    using: Label | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """List each layer's likeliest missing links.

    Parameters
    ----------
    embedding : xarray.Dataset, str or path
        A result of `embed` or its store, or coordinates from `read_coordinates`.
    net : Multiplex
        The edges that are known. Nodes and layers are matched by label.
    top : int, default 100
        How many links to list for each layer.
    using : label, optional
        A layer of the embedding, whose coordinates then serve every layer of `net`. By default
        each embedded layer uses its own.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``source_index``, ``target_index`` ``(layer, rank)``: positions in the coordinate
          ``node``, or -1 where a layer has no more pairs. The summary has the labels.
        - ``probability(layer, rank)``: under the model of the layer whose coordinates were used.

    Examples
    --------
    >>> import daskmux as dm
    >>> model = dm.GeometricModel(n=200, layers=1)
    >>> links = dm.predict_links(model.coordinates(seed=1), model.sample(seed=1), top=5)
    >>> dm.summarize(links).values["rank"]
    array([1, 2, 3, 4, 5])
    """
    given, known = checked_coordinates(embedding), checked_network(net)
    if using is None:
        known = layers_of(known, given)
    else:
        labels = labels_of(given, "layer")
        (position,) = positions_by_text([unwrapped(using)], labels)
        if position < 0:
            raise unknown_label(using, labels, "embedded layer")
        given, using = given.isel(layer=[position]), labels[position]
        known = known.with_known_direction()
    parameters = {"top": whole_number("top", top, 1, MOST_LINKS), "using": using}
    arrays = model_arrays(given) | {
        name: numbers(given, name) for name in _CARRIED if name in given
    }
    edges = plain_edges(known, np.broadcast_to(arrays["has_sides"], len(known.layers)))
    inputs = edges.to_arrays() | on_nodes_of(edges, given, arrays)
    return execute(plan(PREDICT_LINKS.spec(parameters, inputs, net.history)), **run)


def plan(spec: Spec) -> Plan:
    net, chunks = Multiplex.from_arrays(spec.inputs), {"layer": 1}
    variables = {
        name: Variable(("layer", "rank"), dtype, meaning, units, chunks)
        for name, (dtype, meaning, units) in _BY_RANK.items()
    }
    for name in _CARRIED:
        if name in spec.inputs:
            variables[name] = Variable(("layer",), "f8", EVIDENCE[name], chunks=chunks)
    dims = {
        "layer": label_array(net.layers),
        "rank": np.arange(1, spec.parameters["top"] + 1),
        "node": label_array(net.nodes),
    }
    seconds = 0.01 + 2e-6 * len(net.nodes)
    tasks = [Task({"layer": layer}, seconds=seconds) for layer in spans(len(net.layers), 1)]
    stage = Stage("predict", _predict, tuple(variables), tasks=tasks)
    return Plan(spec, dims, variables, [stage], shared=(net, spec))


def _predict(shared: tuple[Multiplex, Spec], region: Region, inputs: Arrays) -> dict[str, Any]:
    (net, spec), (layer,), top = shared, region["layer"], len(region["rank"])
    embedded = layer if spec.parameters["using"] is None else 0
    found = layer_coordinates(spec.inputs, embedded)
    source, target = likeliest_non_edges(found, LayerEdges.of(net, layer), top)
    probability, unfilled = found.probability(found.chi(source, target)), (0, top - len(source))
    return {
        "source_index": [np.pad(source, unfilled, constant_values=-1)],
        "target_index": [np.pad(target, unfilled, constant_values=-1)],
        "probability": [np.pad(probability, unfilled, constant_values=np.nan)],
        **{name: [spec.inputs[name][embedded]] for name in _CARRIED if name in spec.inputs},
    }


def likeliest_non_edges(
    found: LayerCoordinates, edges: LayerEdges, top: int
) -> tuple[Nodes, Nodes]:
    """The `top` non-edges of least χ. The bound on χ doubles until it holds enough of them."""
    if not (len(found.placed(OUT)) and len(found.placed(IN))):
        return np.empty(0, np.int64), np.empty(0, np.int64)
    largest_chi = np.pi / (found.scale * np.nanmin(found.kappa[np.isfinite(found.theta)]) ** 2)
    bound = FIRST_CHI
    while True:
        source, target = edges.non_edges(*_pairs_within(found, bound))
        order = np.lexsort((target, source, found.chi(source, target)))
        if not edges.directed:  # A pair is listed once, in its likelier direction.
            pairs = np.sort([source[order], target[order]], axis=0)
            order = order[np.sort(np.unique(pairs, axis=1, return_index=True)[1])]
        if len(order) >= top or bound > largest_chi:
            return source[order[:top]], target[order[:top]]
        bound *= 2


def _pairs_within(found: LayerCoordinates, bound: float) -> tuple[Nodes, Nodes]:
    """All pairs with χ up to `bound`. Targets are searched by angle, in bands of like κ."""
    sources, placed = found.placed(OUT), found.placed(IN)
    placed = placed[np.argsort(found.theta[IN, placed])]
    band_of, here = np.floor(np.log2(found.kappa[IN, placed])), found.theta[OUT, sources]
    pairs = []
    for band in np.unique(band_of):
        targets = placed[band_of == band]
        angles = np.add.outer([-2 * np.pi, 0, 2 * np.pi], found.theta[IN, targets]).ravel()
        width = bound * found.scale * found.kappa[OUT, sources] * 2 ** (band + 1)
        first = angles.searchsorted(here - width)
        counts = np.minimum(angles.searchsorted(here + width, "right") - first, len(targets))
        slots = np.arange(counts.sum()) + np.repeat(first - np.cumsum(counts) + counts, counts)
        pairs.append([np.repeat(sources, counts), targets[slots % len(targets)]])
    source, target = np.concatenate(pairs, axis=1)
    within = found.chi(source, target) <= bound
    return source[within], target[within]


def links_table(result: xr.Dataset) -> dict[str, Any]:
    """Columns of all links, with labels. Every layer's first link comes before any second."""
    rank, layer = np.nonzero(result["source_index"].transpose("rank", "layer").values >= 0)
    by_link = {name: result[name].values[layer, rank] for name in _BY_RANK}
    return {
        "layer": result["layer"].values[layer],
        "rank": result["rank"].values[rank],
        "source": result["node"].values[by_link["source_index"]],
        "target": result["node"].values[by_link["target_index"]],
        "probability": by_link["probability"],
    }


def summarize(result: xr.Dataset) -> Summary:
    columns, using = links_table(result), parameters_of(result)["using"]
    layers, has_links = result["layer"].values, (result["source_index"] >= 0).any("rank").values
    evidence = {name: result[name].values for name in _CARRIED if name in result}
    whose = "each layer's own coordinates" if using is None else f"the coordinates of {using!r}"
    return Summary(
        f"Listed {counted(len(columns['rank']), 'likely missing link')} in "
        f"{counted(has_links.sum(), 'layer')}, from {whose}.",
        [
            *doubts(layers, evidence, has_links),
            "The probabilities rank the pairs. They are not the chance that a link is really "
            "missing; dm.validate (daskmux validate) measures how well hidden edges are found.",
        ],
        [Table.of_columns("Links", columns)],
        columns,
        "Pairs without an edge were ranked by their connection probability 1 / (1 + χ^β) in the "
        f"geometric model, at {whose}.",
        [citations.DIRECTED_MODEL],
    )
