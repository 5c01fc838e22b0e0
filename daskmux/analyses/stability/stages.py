"""The tasks of `stability`: reduce each resample and each null, then count what held."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.analyses.reduction.pipeline import Reduction, ReductionInput
from daskmux.analyses.stability.chance import rank_p
from daskmux.analyses.stability.samples import null_of, resample_of
from daskmux.errors import InputError
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats, Indices
from daskmux.runtime.plan import RUN, Arrays, Region


def observed_cut(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    observed = Reduction.of(shared, **inputs)
    return {"group": observed["group"], "observed_n_groups": observed["n_groups"]}


def reduce_resamples(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    n_layers = shared.layers.n_layers
    branches = _branch_masks(inputs["linkage"], np.arange(n_layers))
    group = np.full((len(region[RUN]), n_layers), -1)
    held = np.full((len(region[RUN]), n_layers - 1), -1)
    for row, run in enumerate(region[RUN]):
        sample = resample_of(shared, run)
        if _can_be_cut(sample):
            present = np.searchsorted(shared.layers.kept, sample["layers"].kept)
            group[row, present] = sample["group"]
            held[row] = _held(branches, _branch_masks(sample["linkage"], present))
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


def null_silhouettes(shared: ReductionInput, region: Region, inputs: Arrays) -> Mapping[str, Any]:
    return {"null_silhouette": [null_of(shared, run)["silhouette"] for run in region["null_run"]]}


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
