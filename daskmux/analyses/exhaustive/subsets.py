"""The entropy of every subset of the layers, from which every partition's q follows."""

from collections.abc import Mapping

import numpy as np

from daskmux.analyses.reduction.batches import HasLayers, task_count
from daskmux.analyses.reduction.stages import PlanPart
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.cost import entropy_cost, rough_seconds
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, merged_subsets
from daskmux.kernels.partitions import layer_bits, members
from daskmux.runtime.plan import Arrays, Region, Stage, Task, Variable, spans

MOST_TASKS = 16_384
_BATCH = 1 << 14
"""The subsets that a task lists at a time, which bounds its memory."""


def subsets_part(layers: Layers) -> PlanPart:
    n_layers, n_subsets = layers.n_layers, 1 << layers.n_layers
    (most,), memory = entropy_cost(layers, merged_subsets(layers, np.ones((1, n_layers), bool)))
    sample = np.random.default_rng(0).integers(1, n_subsets, 256)
    each = rough_seconds(layers, merged_subsets(layers, members(sample, n_layers)))
    seconds = float(np.minimum(each, most).mean())
    length = -(-n_subsets // min(task_count(seconds * n_subsets), MOST_TASKS))
    tasks = [
        Task({"subset": span}, seconds=seconds * len(span), memory=memory)
        for span in spans(n_subsets, length)
    ]
    meaning = "entropy of a sum of layers; in binary, its position has a digit for each layer"
    variables = {"subset_entropy": Variable(("subset",), "f8", meaning, "bit", {"subset": length})}
    reads = ("entropy", "linkage", "merged_entropy")
    stage = Stage("subsets", _subset_entropies, tuple(variables), reads, tasks)
    return PlanPart({"subset": n_subsets}, variables, [stage])


def _subset_entropies(shared: HasLayers, region: Region, inputs: Arrays) -> Mapping[str, Floats]:
    layers, span = shared.layers, region["subset"]
    table = np.full(len(span), np.nan)
    for subset, entropy in _known(inputs).items():
        if subset in span:
            table[subset - span.start] = entropy
    missing = np.flatnonzero(np.isnan(table))
    for start in range(0, len(missing), _BATCH):
        batch = missing[start : start + _BATCH]
        included = members(span.start + batch, layers.n_layers)
        table[batch] = entropies(layers, merged_subsets(layers, included))
    return {"subset_entropy": table}


def _known(inputs: Arrays) -> dict[int, float]:
    """The subsets that the reduction has measured: the layers, and the tree's branches."""
    bits = layer_bits(len(inputs["entropy"]))
    branches = [bits[branch].sum() for branch in trees.branches(inputs["linkage"])]
    subsets = np.concatenate([[0], bits, branches]).tolist()
    return dict(zip(subsets, [0, *inputs["entropy"], *inputs["merged_entropy"]], strict=True))
