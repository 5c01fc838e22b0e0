"""The enumeration of all partitions as even tasks, whose tallies are added up in two rounds."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from daskmux.analyses.exhaustive.subsets import MOST_TASKS
from daskmux.analyses.reduction.batches import task_count
from daskmux.analyses.reduction.stages import PlanPart
from daskmux.errors import JobError
from daskmux.kernels import trees
from daskmux.kernels.partitions import landscape, layer_bits
from daskmux.kernels.partitions.counting import Share, bell, share_out
from daskmux.kernels.partitions.tally import Packing, Tally, bin_edges, combined
from daskmux.runtime.plan import Arrays, Region, Stage, Task, Variable, spans

PARTITION_SECONDS = 1e-9
PARTS_PER_BUNDLE = 128

EDGES = {"q_edges": Variable(("q_edge",), "f8", "edges of the histogram's bins")}
TOTALS = {
    "histogram": Variable(("k", "q_bin"), "i8", "partitions into k groups with q in this bin"),
    "n_partitions": Variable((), "i8", "number of partitions scored"),
    "greedy_rank": Variable((), "i8", "rank of the tree's best cut among all partitions"),
    "top_q": Variable(("place",), "f8", "quality of one of the best partitions"),
    "top_group": Variable(("place", "layer"), "i8", "group of the layer in that partition"),
}
# Along the last dimension, chunks share one folder of the store.
TALLIES = {
    f"{dim}_tally": Variable(("cell", dim), "i8", "packed tally", chunks={dim: 1}, internal=True)
    for dim in ("part", "bundle")
}


def landscape_part(n_layers: int, n_bins: int, n_top: int) -> PlanPart:
    packing = Packing(n_layers, n_bins, min(n_top, bell(n_layers)))
    seconds = bell(n_layers) * PARTITION_SECONDS
    parts = share_out(n_layers, min(task_count(seconds), MOST_TASKS))
    bundles = spans(len(parts), PARTS_PER_BUNDLE)
    scoring = [
        Task({"part": range(at, at + 1)}, args=(packing, shares), seconds=seconds / len(parts))
        for at, shares in enumerate(parts)
    ]
    bundling = [
        Task({"bundle": range(at, at + 1)}, {"part": bundle}, (packing,))
        for at, bundle in enumerate(bundles)
    ]
    table, whole = "subset_entropy", [Task(args=(packing,))]
    stages = [
        Stage("bins", _edges, ("q_edges",), (table, "q_max"), whole, decisive=True),
        Stage("partitions", _score, ("part_tally",), (table, "q_edges", "greedy_q_max"), scoring),
        Stage("bundles", _bundle, ("bundle_tally",), ("part_tally",), bundling),
        Stage("landscape", _totals, tuple(TOTALS), (table, "bundle_tally"), whole),
    ]
    dims: dict[str, Any] = {"part": len(parts), "bundle": len(bundles), "cell": packing.size}
    dims |= {"q_bin": n_bins, "q_edge": n_bins + 1, "place": np.arange(1, packing.n_top + 1)}
    return PlanPart(dims, EDGES | TOTALS | TALLIES, stages)


def _edges(shared: Any, region: Region, inputs: Arrays, packing: Packing) -> Mapping[str, Any]:
    table = inputs["subset_entropy"]
    # A partition's mean entropy cannot pass the largest of any subset.
    least = 1 - table.max() / table[-1]
    return {"q_edges": bin_edges(least, float(inputs["q_max"]), packing.n_bins)}


def _score(
    shared: Any, region: Region, inputs: Arrays, packing: Packing, shares: list[Share]
) -> Mapping[str, Any]:
    bar = float(inputs["greedy_q_max"]) + trees.TIE
    tally = landscape.score(inputs["subset_entropy"], shares, inputs["q_edges"], bar, packing.n_top)
    return {"part_tally": packing.pack(tally)[:, None]}


def _bundle(shared: Any, region: Region, inputs: Arrays, packing: Packing) -> Mapping[str, Any]:
    return {"bundle_tally": packing.pack(_added(inputs["part_tally"], packing))[:, None]}


def _totals(shared: Any, region: Region, inputs: Arrays, packing: Packing) -> Mapping[str, Any]:
    tally, table = _added(inputs["bundle_tally"], packing), inputs["subset_entropy"]
    if (n_scored := int(tally.histogram.sum())) != bell(packing.n_layers):
        raise JobError(
            f"The landscape counts {n_scored:,} partitions, but {packing.n_layers} layers have "
            f"{bell(packing.n_layers):,}, so its parts do not fit together. Start the job afresh "
            "with overwrite=True (--overwrite)."
        )
    bits = layer_bits(packing.n_layers)
    subsets = [np.bincount(groups, bits).astype(int) for groups in tally.top_group]
    return {
        "histogram": tally.histogram,
        "n_partitions": n_scored,
        "greedy_rank": 1 + tally.n_above,
        "top_q": [1 - table[groups].mean() / table[-1] for groups in subsets],
        "top_group": tally.top_group,
    }


def _added(packed: Any, packing: Packing) -> Tally:
    return combined([packing.unpack(cells) for cells in packed.T], packing.n_top)
