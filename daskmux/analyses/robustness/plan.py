"""The variables and stages of a job of attacks."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.means import (
    CHUNKS_PER_TASK,
    SECONDS_PER_CHUNK,
    Means,
    Measure,
    mean_and_variance,
)
from daskmux.analyses.robustness.runs import THRESHOLDS, AttackJob, simulate
from daskmux.analyses.robustness.scaling import with_extrapolation
from daskmux.analyses.robustness.tasks import attack_tasks
from daskmux.analyses.sweeps import Sweep
from daskmux.network import Multiplex
from daskmux.network.labels import label_array
from daskmux.network.reciprocity import RECIPROCITY, reciprocity
from daskmux.runtime.plan import RUN, Arrays, Plan, Region, Spec, Stage, Task, Variable, spans

MEANINGS = {
    "largest": "size of the largest component, as a fraction of the nodes",
    "second": "size of the second component, as a fraction of the nodes",
    "layer_largest": "size of the layer's largest component, as a fraction of its nodes",
    "pc": "smallest p at which the largest component exceeds √N nodes, or 1 if it never does",
    "pc_peak": "largest p at which the second component peaks",
    "pc_jump": "p just before the removal that costs the largest component most",
    "jump": "the most that one removal costs the largest component, as a fraction of the nodes",
    "delta_n": "removals that take the largest component from above 0.4·M to below √M nodes",
    "susceptibility": "N·var(largest)/mean(largest) over runs",
    "area": "integral of the largest component over p",
    "n_no_giant": "runs without a giant component before the attack, which count with pc = 1",
}
FRACTION = (0, 1)
SCALARS = {
    "pc": Measure({}, FRACTION, counts_skipped=True),
    "pc_peak": Measure({}, FRACTION, counts_skipped=True),
    "pc_jump": Measure({}, FRACTION, counts_skipped=True),
    "jump": Measure({}, FRACTION),
    "delta_n": Measure({}, (1, np.inf), counts_skipped=True),
    "area": Measure({}, FRACTION),
}


def plan(spec: Spec, job: AttackJob | None = None) -> Plan:
    """Attack, list each run's thresholds, and average. `job` is that of `spec`, if it exists."""
    job, sweep, runs = job or AttackJob.of(spec), Sweep.of(spec.parameters), spec.parameters["runs"]
    dims: dict[str, Any] = {**sweep.coords, "p": job.p, "threshold": len(THRESHOLDS)}
    curves = dict.fromkeys(("largest", "second"), Measure({"p": len(job.p)}, FRACTION))
    if spec.parameters.get("by_layer"):
        dims["layer"] = _layer_labels(job, sweep)
        curves["layer_largest"] = Measure({"layer": len(dims["layer"]), "p": len(job.p)}, FRACTION)
    means = Means(sweep, runs, curves | SCALARS)
    chunk, attacks = attack_tasks(job, sweep, runs, max(curve.cells for curve in curves.values()))

    swept, by_chunk = tuple(sweep.values), sweep.tile(1) | {RUN: chunk}
    by_block = by_chunk | {RUN: means.runs_per_block}
    variables = {
        name: Variable(
            (*swept, RUN, *measure.shape),
            float,
            MEANINGS[name],
            chunks=by_chunk if name in curves else by_block,
        )
        for name, measure in means.measures.items()
    }
    variables["thresholds"] = Variable(
        (*swept, RUN, "threshold"), float, ", ".join(THRESHOLDS), chunks=by_chunk, internal=True
    )
    variables["no_giant"] = Variable(
        (*swept, RUN), np.int8, "1 without a giant component", chunks=by_block, internal=True
    )
    variables["n_nodes"] = Variable((*swept, RUN), np.int64, "N", chunks=by_block, internal=True)
    tile = means.pooling_tile
    over_runs = {
        "n_no_giant": Variable(swept, np.int64, MEANINGS["n_no_giant"], chunks=tile),
        "susceptibility": Variable((*swept, "p"), float, MEANINGS["susceptibility"], chunks=tile),
    }
    pooling = [Task(at, at) for at in sweep.regions(tile)]
    stages = [
        Stage("attack", simulate, (*curves, "thresholds"), tasks=attacks),
        Stage("thresholds", _unpack, THRESHOLDS, ("thresholds",), _unpacking_tasks(means, chunk)),
        *means.stages(chunk),
        Stage("count", _over_runs, tuple(over_runs), ("no_giant", "n_nodes", "moments"), pooling),
    ]
    dims |= {RUN: np.arange(runs), **means.dims}
    variables |= over_runs | means.variables
    found = Plan(spec, dims, variables, stages, job, _attrs(spec, job, sweep))
    found = with_extrapolation(found, sweep)
    if "reshuffled" in job.models and spec.parameters.get("by", "targets") == "targets":
        return _with_reciprocity(found, Multiplex.from_arrays(spec.inputs))
    return found


def _layer_labels(job: AttackJob, sweep: Sweep) -> NDArray[Any]:
    """Those of the first point, or of the point with most layers if their number is swept."""
    point = next(sweep.points())
    if "layers" in point:
        point["layers"] = max(sweep.values["layers"])
    return label_array(job.model(point)._labels(job.parameters["seed"])[1])


def _unpacking_tasks(means: Means, runs_per_chunk: int) -> list[Task]:
    """An attack stores its thresholds in one object, and these put each in large chunks."""
    blocks = spans(means.runs, means.runs_per_block)
    chunks = -(-len(blocks[0]) // runs_per_chunk) + len(THRESHOLDS)
    tile = means.sweep.tile(CHUNKS_PER_TASK // chunks)
    seconds = SECONDS_PER_CHUNK * chunks * math.prod(tile.values())
    regions = [{**at, RUN: runs} for at in means.sweep.regions(tile) for runs in blocks]
    return [Task(region, region, seconds=seconds) for region in regions]


def _unpack(job: AttackJob, region: Region, inputs: Arrays) -> Arrays:
    return {name: inputs["thresholds"][..., column] for column, name in enumerate(THRESHOLDS)}


def _over_runs(job: AttackJob, region: Region, inputs: Arrays) -> Arrays:
    # `largest` is the first of the measures.
    mean, variance = mean_and_variance(inputs["moments"][..., : len(job.p)])
    n = inputs["n_nodes"].mean(axis=-1, keepdims=True)
    return {
        "n_no_giant": inputs["no_giant"].sum(axis=-1),
        "susceptibility": n * variance / np.where(mean == 0, 1, mean),
    }


def _with_reciprocity(found: Plan, net: Multiplex) -> Plan:
    task = Task(args=(reciprocity(net),))
    return replace(
        found,
        dims={**found.dims, "layer": label_array(net.layers)},
        variables={**found.variables, "reciprocity": Variable(("layer",), float, RECIPROCITY)},
        stages=[*found.stages, Stage("reciprocity", _keep, ("reciprocity",), tasks=[task])],
    )


def _keep(job: AttackJob, region: Region, inputs: Arrays, shares: NDArray[Any]) -> Arrays:
    return {"reciprocity": shares}


def _attrs(spec: Spec, job: AttackJob, sweep: Sweep) -> dict[str, Any]:
    """Facts about a user's network, for the summary."""
    point = next(sweep.points())
    model = job.model(point)
    attrs: dict[str, Any] = {}
    if "protected" in job.inputs:
        attrs["n_protected"] = len(job.inputs["protected"])
    if not hasattr(model, "network"):
        return attrs
    net: Multiplex = model.network
    attrs |= {"n_nodes": len(net.nodes), "n_layers": len(net.layers)}
    without_edges = np.diff(net.without_loops().offsets) == 0
    if empty := label_array(net.layers)[without_edges].tolist():
        attrs["empty_layers"] = empty
    if spec.parameters.get("dependencies"):
        attacked = job.network(model, job.rule(point), 0)
        rows, present = attacked.dependency_rows, attacked.dependencies.present
        exists = present.reshape(len(net.layers), -1)[rows[:, 1::2], rows[:, ::2]].all(axis=1)
        attrs |= {"n_dependencies": len(rows), "n_absent_dependencies": int((~exists).sum())}
        attrs["n_interlayer"] = net.interlayer_edges.n_edges
    return attrs
