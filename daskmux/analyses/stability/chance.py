"""Tests whether each layer is nearer to some other than two null models make it.

Permuted nodes stand for unrelated layers, and edges dealt to other layers for related layers that
form no groups. The statistic is the mean of what each layer shares with its nearest one.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from daskmux.analyses.layers.measures import measure_cost, redundancies
from daskmux.analyses.layers.nulls import Reshuffled, dealt_edges, with_rows
from daskmux.analyses.reduction.inputs import usable_layers
from daskmux.analyses.reduction.pipeline import ReductionInput
from daskmux.analyses.reduction.stages import PlanPart
from daskmux.kernels import trees
from daskmux.kernels.entropy.layers import Layers
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex, label_array
from daskmux.runtime.plan import Arrays, Region, Stage, Task, Variable, spans

LEVEL = 0.05
NULLS = ("nodes", "layers")
VERDICT = {
    "nearest_share": Variable((), "f8", "mean of what each layer shares with its nearest one"),
    "chance_p": Variable(("null",), "f8", "p-value of nearest_share under this null model"),
    "beats_chance": Variable((), "i1", f"1 if both p-values are at most {LEVEL}"),
}


def chance_part(layers: Layers, n_runs: int) -> PlanPart:
    cost = measure_cost(len(layers.weight), layers.n_layers)
    seconds = 3 * cost["seconds"] + 2e-6 * len(layers.weight)
    length = int(np.clip(0.5 / seconds, 1, 100))
    tasks = [
        Task({"null_run": runs}, seconds=seconds * len(runs), memory=3 * cost["memory"])
        for runs in spans(n_runs, length)
    ]
    name, meaning = "null_nearest_share", "nearest_share of a network from this null model"
    return PlanPart(
        {"null": label_array(NULLS), "null_run": n_runs},
        {name: Variable(("null", "null_run"), "f8", meaning, "", {"null_run": length}), **VERDICT},
        [
            Stage("nulls", _score_nulls, (name,), tasks=tasks),
            Stage("chance", _judge, tuple(VERDICT), (name,), [Task(**cost)]),
        ],
    )


def nearest_share(layers: Layers) -> float:
    shared = redundancies(layers)
    np.fill_diagonal(shared, 0)
    return float(shared.max(axis=1).mean())


def null_shares(layers: Layers, seed: int, run: int) -> tuple[float, float]:
    """The statistic of one network from each null model."""
    sizes = np.diff(layers.edge_starts)
    net = Multiplex.from_edges(
        np.repeat(np.arange(layers.n_layers), sizes),
        layers.low,
        layers.high,
        layers.weight,
        nodes=layers.n_nodes,
        layers=layers.n_layers,
        directed=False,
    )
    edges, layer = dealt_edges(net, stream(seed, "null", "layers", run))
    # Layers may have units of their own, so they are scaled before their edges mix. Equal totals
    # give false alarms on unweighted layers of unequal size, and equal mean weights do so on
    # heavy-tailed flows. The higher score of the two counts.
    dealt = [
        with_rows(net, net.rows().take(edges)._replace(layer=layer, weight=weight[edges]))
        for weight in (net.weight, net.weight * np.repeat(sizes, sizes))
    ]
    permuted = Reshuffled(net, by="nodes").sample(seed, run)
    scores = [nearest_share(usable_layers(null, True).layers) for null in (permuted, *dealt)]
    return scores[0], max(scores[1:])


def _score_nulls(source: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    seed = source.parameters["seed"]
    scores = [null_shares(source.layers, seed, run) for run in region["null_run"]]
    return {"null_nearest_share": np.transpose(scores)}


def _judge(source: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    observed = nearest_share(source.layers)
    p = rank_p(observed, inputs["null_nearest_share"])
    return {"nearest_share": observed, "chance_p": p, "beats_chance": p.max() <= LEVEL}


def rank_p(observed: float, nulls: Any) -> Any:
    """The share of all scores along the last axis, the observed one included, that reach it."""
    return (1 + np.sum(nulls >= observed - trees.TIE, axis=-1)) / (1 + nulls.shape[-1])
