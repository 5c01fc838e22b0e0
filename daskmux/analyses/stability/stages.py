"""The tasks of `stability`: reduce each resample and each null, then count what held."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from daskmux.analyses.reduction.cut_rules import chosen_step
from daskmux.analyses.reduction.stages import LEAST_ENTROPY
from daskmux.analyses.stability.samples import Sampler
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, merged_groups
from daskmux.kernels.entropy.recompute import recomputed_tree
from daskmux.kernels.entropy.reduction import condensed_distances, layer_entropies
from daskmux.runtime.plan import RUN, Arrays, Region

LEVEL = 0.05
LEAST_DEVIATIONS = 4
"""With few nulls, a score can top them all by luck. It must also stand this far from their mean."""


@dataclass(frozen=True)
class Shared:
    layers: Layers
    sampler: Sampler
    parameters: Mapping[str, Any]
    given: None = None

    def resample(self, run: int) -> Layers:
        how = {k: v for k, v in self.parameters.items() if k in ("resample", "keep", "noise")}
        return self.sampler.layers(self.sampler.resample(run, **how), self.parameters["weighted"])

    def null(self, run: int) -> Layers:
        return self.sampler.layers(self.sampler.null(run), self.parameters["weighted"])


def observed_cut(shared: Shared, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    tree = inputs["linkage"]
    step = chosen_step(shared.parameters, tree, inputs)
    return {"group": trees.groups_at(tree, step), "observed_n_groups": len(tree) + 1 - step}


def reduce_resamples(shared: Shared, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    n_layers = shared.layers.n_layers
    branches = _branch_masks(inputs["linkage"], np.arange(n_layers))
    group = np.full((len(region[RUN]), n_layers), -1)
    held = np.full((len(region[RUN]), n_layers - 1), -1)
    for row, run in enumerate(region[RUN]):
        layers = shared.resample(run)
        if reduced := _tree_and_step(layers, shared.parameters):
            tree, step = reduced
            present = np.searchsorted(shared.layers.kept, layers.kept)
            group[row, present] = trees.groups_at(tree, step)
            held[row] = _held(branches, _branch_masks(tree, present))
    last = group.max(axis=1)
    return {"run_group": group, "n_groups": np.where(last < 0, -1, last + 1), "held": held}


def count_support(shared: Shared, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    tree, group, held = inputs["linkage"], inputs["group"], inputs["held"]
    of_branch = _share((held == 1).sum(axis=0), (held >= 0).sum(axis=0))
    # A single layer is a branch of every tree, and a larger group is the last merge within it.
    support = np.ones(len(group))
    for merge, branch in enumerate(trees.branches(tree)[: len(group) - group.max() - 1]):
        support[group[branch[0]]] = of_branch[merge]
    support[group.max() + 1 :] = np.nan
    together = _together(inputs["run_group"])
    return {"support": support, "branch_support": of_branch, "together": together}


def score_nulls(shared: Shared, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    scores = []
    for run in region["null_run"]:
        _, distance, tree = _grow(shared.null(run), shared.parameters["linkage"])
        scores.append(trees.silhouettes(tree, distance))
    return {"null_silhouette": scores}


def judge_silhouette(shared: Shared, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    best, nulls = np.nanmax(inputs["silhouette"]), np.nanmax(inputs["null_silhouette"], axis=1)
    p = (1 + np.sum(nulls >= best - trees.TIE)) / (1 + len(nulls))
    stands_out = best - nulls.mean() > LEAST_DEVIATIONS * nulls.std(ddof=1)
    return {"silhouette_p": p, "beats_chance": p <= LEVEL and stands_out}


def _grow(layers: Layers, linkage: str) -> tuple[Floats, Floats, Floats]:
    """The entropies, the square matrix of distances and the tree."""
    entropy = layer_entropies(layers)
    condensed = condensed_distances(layers, entropy)
    distance = squareform(condensed)
    if linkage == "recompute":
        return entropy, distance, recomputed_tree(layers, entropy, distance)
    return entropy, distance, trees.build_tree(condensed, linkage)


def _tree_and_step(layers: Layers, parameters: Mapping[str, Any]) -> tuple[Floats, int] | None:
    """None if too little is left of the network to choose a cut."""
    if layers.n_layers < (3 if parameters["by"] == "silhouette" else 2):
        return None
    entropy, distance, tree = _grow(layers, parameters["linkage"])
    scores = {}
    if parameters["by"] == "silhouette":
        scores["silhouette"] = trees.silhouettes(tree, distance)
    if parameters["by"] == "q":
        merged = entropies(layers, merged_groups(layers, trees.branches(tree)))
        if merged[-1] < LEAST_ENTROPY:
            return None
        scores["q"] = trees.quality(tree, entropy, merged)
    return tree, chosen_step(parameters, tree, scores)


def _branch_masks(tree: Floats, positions: Indices) -> list[int]:
    """The layers of each merge as the bits of an integer. The leaves are at `positions`."""
    masks = [1 << position for position in positions.tolist()]
    for left, right in tree[:, :2].astype(int).tolist():
        masks.append(masks[left] | masks[right])
    return masks[len(positions) :]


def _held(observed: list[int], resampled: list[int]) -> list[int]:
    """Whether what is left of each observed branch is a branch; -1 if under two layers are left."""
    found, left = set(resampled), [mask & resampled[-1] for mask in observed]
    return [mask in found if mask.bit_count() > 1 else -1 for mask in left]


def _together(run_group: NDArray[Any]) -> Floats:
    same, both = np.zeros((2, run_group.shape[1], run_group.shape[1]), np.int32)
    for group in run_group:
        present = np.outer(group >= 0, group >= 0)
        both += present
        same += present & (group[:, None] == group)
    return _share(same, both)


def _share(count: NDArray[Any], total: NDArray[Any]) -> Floats:
    return np.asarray(np.divide(count, total, out=np.full(total.shape, np.nan), where=total > 0))
