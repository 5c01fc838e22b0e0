"""Judge coordinates by greedy routing, by hidden edges, and by their fit to the network."""

from typing import Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.geometry import PAIRS, REPLICAS, SEED, SWEEPS, VALIDATE
from daskmux.analyses.geometry import validate_stages as stages
from daskmux.analyses.geometry.embed import MOST_SWEEPS
from daskmux.analyses.geometry.fit import CHI, MOST_PAIRS, degree_bins
from daskmux.analyses.geometry.hidden_edges import count_folds
from daskmux.analyses.geometry.inputs import (
    by_side,
    checked_coordinates,
    layers_of,
    model_arrays,
    on_nodes_of,
    plain_edges,
)
from daskmux.analyses.geometry.validate_summary import summarize
from daskmux.analyses.geometry.verdict import EVIDENCE
from daskmux.analyses.results import ResultOrStore
from daskmux.errors import InputError, whole_number
from daskmux.kernels.arrays import Floats
from daskmux.kernels.embedding.chain import sweep_seconds
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["plan", "summarize", "validate"]

MOST_MESSAGES = 10**7
MOST_REPLICAS = 1000
MOST_RADIUS = 150
"""Beyond it, the hyperbolic cosine of a distance overflows."""

_ROUTING = {
    "routing_success": "share of the messages that greedy routing delivers",
    "routing_stretch": "mean ratio of a delivered message's hops to the shortest path",
    "n_routed_nodes": "nodes between which messages were sent",
}
_HIDDEN = {
    "link_auc": "chance that a hidden edge is likelier than a random non-edge",
    "baseline_auc": "the same by the resource-allocation index",
    "angle_auc": EVIDENCE["angle_auc"],
    "angle_auc_error": EVIDENCE["angle_auc_error"],
    "n_hidden": "hidden edges that were ranked",
}
_FIT = {
    "log_likelihood": ((), "log-likelihood of the coordinates"),
    "n_coincident": ((), "non-edges at equal angles, which log_likelihood leaves out"),
    "seen_angle_auc": ((), "angle_auc of the given coordinates, on all edges"),
    "edge_share": ((), EVIDENCE["edge_share"]),
    "n_pairs": (("chi",), "pairs counted in this bin"),
    "observed_probability": (("chi",), "share of the pairs that are edges"),
    "model_probability": (("chi",), "mean probability of the pairs"),
}
_STRUCTURE = {
    "mean_degree": ((), "mean number of neighbours"),
    "clustering": ((), "mean clustering of the nodes with two neighbours or more"),
    "degree_share": (("degree",), "share of the nodes with at least this many neighbours"),
    "clustering_by_degree": (("degree",), "mean clustering from this degree up to the next"),
}


@with_run_options
def validate(
    embedding: ResultOrStore,
    net: Multiplex,
    *,
    pairs: int = PAIRS.default,
    replicas: int = REPLICAS.default,
    sweeps: int = SWEEPS.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Judge coordinates by greedy routing, by hidden edges, and by their fit to the network.

    Only the edges with an angle at both ends count. The given coordinates have seen them all, so
    hidden edges are predicted by new embeddings of the other edges.

    Parameters
    ----------
    embedding : xarray.Dataset, str or path
        A result of `embed` or its store, or coordinates from `read_coordinates`.
    net : Multiplex
        The network that was embedded. Nodes and layers are matched by label.
    pairs : int, default 100000
        Messages to route in each layer. A layer with fewer pairs of nodes routes them all.
    replicas : int, default 10
        Networks to draw from each layer's coordinates.
    sweeps : int, default 64
        Of the chains that embed a layer with edges hidden.
    seed : int, default 0
        For the messages, the hidden edges and the replicas.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``routing_success``, ``routing_stretch`` ``(layer)``: of greedy routing.
        - ``mutual_routing_success``, ``mutual_routing_stretch``: over several layers at once.
        - ``link_auc``, ``baseline_auc`` ``(layer)``: how well the model, and the
          resource-allocation index, find hidden edges.
        - ``angle_auc``, ``angle_auc_error``, ``seen_angle_auc`` ``(layer)``: what the verdict
          rests on.
        - ``log_likelihood(layer)``.
        - ``observed_probability``, ``model_probability``, ``n_pairs`` ``(layer, chi)``.
        - ``mean_degree``, ``clustering`` ``(layer)``, ``degree_share``, ``clustering_by_degree``
          ``(layer, degree)``, and each with ``replica_`` in front, also by ``replica``.

    Examples
    --------
    >>> import daskmux as dm
    >>> model = dm.GeometricModel(n=200, layers=1, g=1)
    >>> judged = dm.validate(model.coordinates(seed=1), model.sample(seed=1), sweeps=8)
    >>> bool(judged.link_auc.item() > 0.9)
    True
    """
    parameters = {
        "pairs": whole_number("pairs", pairs, 1, MOST_MESSAGES),
        "replicas": whole_number("replicas", replicas, 1, MOST_REPLICAS),
        "sweeps": whole_number("sweeps", sweeps, 4, MOST_SWEEPS),
        "seed": whole_number("seed", seed),
    }
    given = checked_coordinates(embedding)
    arrays = model_arrays(given) | {"r": by_side(given, "r")}
    if not np.all(np.abs(arrays["r"][np.isfinite(arrays["theta"])]) <= MOST_RADIUS):
        raise InputError(f"A node with an angle needs a radius within ±{MOST_RADIUS}.")
    edges = plain_edges(layers_of(checked_network(net), given), arrays["has_sides"])
    for label, directed, has_sides in zip(
        edges.layers, edges.directed, arrays["has_sides"], strict=True
    ):
        if directed != has_sides:
            kind, other = (
                ("directed", "an undirected") if directed else ("undirected", "a directed")
            )
            raise InputError(
                f"Layer {label!r} is {kind}, but its coordinates are those of {other} layer. "
                "Read the network as it was embedded (--directed or --undirected)."
            )
    inputs = edges.to_arrays() | on_nodes_of(edges, given, arrays)
    return execute(plan(VALIDATE.spec(parameters, inputs, net.history)), **run)


def plan(spec: Spec) -> Plan:
    net, parameters = Multiplex.from_arrays(spec.inputs), spec.parameters
    edges, n = np.diff(net.offsets), len(net.nodes)
    hiding = sweep_seconds(edges) * parameters["sweeps"] * list(map(count_folds, edges))
    routing = np.full(len(edges), 2e-6 * min(parameters["pairs"], n**2))
    fitting = 4e-8 * min(n**2, MOST_PAIRS) + 2e-6 * (1000 + edges) * parameters["replicas"]

    of_routing = {name: _by_layer(name, meaning) for name, meaning in _ROUTING.items()}
    of_hidden = {name: _by_layer(name, meaning) for name, meaning in _HIDDEN.items()}
    of_fit = {name: _by_layer(name, meaning, dims) for name, (dims, meaning) in _FIT.items()}
    for name, (dims, meaning) in _STRUCTURE.items():
        of_fit[name] = _by_layer(name, meaning, dims)
        of_fit[f"replica_{name}"] = _by_layer(name, meaning, ("replica", *dims))
    variables = of_routing | of_hidden | of_fit
    work = [
        Stage("route", stages.route_layer, tuple(of_routing), tasks=_layer_tasks(routing)),
        Stage("hide", stages.hide_edges, tuple(of_hidden), tasks=_layer_tasks(hiding)),
        Stage("fit", stages.measure_fit, tuple(of_fit), tasks=_layer_tasks(fitting)),
    ]
    if len(net.layers) > 1:
        mutual = {
            f"mutual_{name}": Variable((), of_routing[name].dtype, f"{meaning}, over all layers")
            for name, meaning in _ROUTING.items()
        }
        variables |= mutual
        task = Task(seconds=float(routing.sum()))
        work.append(Stage("route mutually", stages.route_mutually, tuple(mutual), tasks=[task]))
    coordinates = {
        "layer": label_array(net.layers),
        "chi": CHI,
        "degree": degree_bins(n),
        "replica": np.arange(parameters["replicas"]),
    }
    return Plan(spec, coordinates, variables, work, shared=(net, spec))


def _by_layer(name: str, meaning: str, dims: tuple[str, ...] = ()) -> Variable:
    dtype = "i8" if name.startswith("n_") else "f8"
    return Variable(("layer", *dims), dtype, meaning, chunks={"layer": 1})


def _layer_tasks(seconds: Floats) -> list[Task]:
    return [Task({"layer": one}, seconds=seconds[one.start]) for one in spans(len(seconds), 1)]
