"""The tasks of `stability`: reduce each resample and each null, then count what held."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.reduction.pipeline import Reduction, ReductionInput
from daskmux.analyses.stability.chance import rank_p
from daskmux.errors import InputError
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats, Indices
from daskmux.runtime.plan import Arrays, Region


def observed_cut(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    observed = Reduction.of(shared, **inputs)
    return {"group": observed["group"], "observed_n_groups": observed["n_groups"]}


def cut_and_tree(shared: ReductionInput, sample: Reduction) -> Indices:
    """Each layer's group, beside the two children of each merge. What the sample lacks is -1."""
    row = np.full((shared.layers.n_layers, 3), -1)
    if _can_be_cut(sample):
        present = np.searchsorted(shared.layers.kept, sample["layers"].kept)
        row[present, 0] = sample["group"]
        row[: len(present) - 1, 1:] = sample["linkage"][:, :2]
    return row


def compare_trees(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    group, children = inputs["resamples"][..., 0], inputs["resamples"][..., 1:]
    branches = _branch_masks(inputs["linkage"], np.arange(shared.layers.n_layers))
    held = np.full((len(group), len(branches)), -1)
    for row in range(len(group)):
        if len(present := np.flatnonzero(group[row] >= 0)):
            held[row] = _held(branches, _branch_masks(children[row, : len(present) - 1], present))
    last = group.max(axis=1)
    return {"run_group": group, "n_groups": np.where(last < 0, -1, last + 1), "held": held}


def count_support(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    tree, group, held = inputs["linkage"], inputs["group"], inputs["held"]
    of_branch = _share((held == 1).sum(axis=0), (held >= 0).sum(axis=0))
    # A single layer is a branch of every tree, and a larger group is the last merge within it.
    support = np.ones(len(group))
    for merge, branch in enumerate(trees.branches(tree)[: len(group) - group.max() - 1]):
        support[group[branch[0]]] = of_branch[merge]
    support[group.max() + 1 :] = np.nan
    together = _together(inputs["run_group"])
    return {"support": support, "branch_support": of_branch, "together": together}


def silhouettes(shared: ReductionInput, sample: Reduction) -> Any:
    return sample["silhouette"]


def rank_silhouette(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    best, nulls = np.nanmax(inputs["silhouette"]), np.nanmax(inputs["null_silhouette"], axis=1)
    return {"silhouette_p": rank_p(best, nulls)}


def _can_be_cut(sample: Reduction) -> bool:
    """Whether enough is left of a resample for its distances, and for its rule to choose a cut."""
    if sample["layers"].n_layers < (3 if sample.parameters["by"] == "silhouette" else 2):
        return False
    try:
        return bool(sample["n_groups"])
    except InputError:
        return False


def _branch_masks(tree: NDArray[Any], positions: Indices) -> list[int]:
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
    present = (run_group >= 0).astype(np.float32)  # It counts exactly up to 16 million runs.
    same = [
        (run_group == np.where(own < 0, -2, own)[:, None]).sum(axis=0, dtype=np.int32)
        for own in run_group.T
    ]
    return _share(np.array(same), (present.T @ present).astype(np.int32))


def _share(count: NDArray[Any], total: NDArray[Any]) -> Floats:
    return np.asarray(np.divide(count, total, out=np.full(total.shape, np.nan), where=total > 0))
