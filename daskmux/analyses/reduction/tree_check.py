"""Whether a result's tree still fits its layers, for all that cuts, draws or writes the tree."""

import numpy as np
import xarray as xr

from daskmux.errors import InputError
from daskmux.kernels import trees


def check_tree(result: xr.Dataset) -> None:
    """Refuse a result whose layers have moved, since its tree knows them by position alone."""
    if "q" in result and np.isnan(result["q"].values).any():
        raise InputError("This reduction is not finished. Resume it first.")
    if not _tree_fits(result):
        raise InputError(
            "This result has been sliced or reordered, so its tree no longer fits its layers. Use "
            "the whole result, or reduce a selection of the network's layers."
        )


def _tree_fits(result: xr.Dataset) -> bool:
    names = ("linkage", "entropy", "merged_entropy", "q", "distance")
    if any(name not in result for name in names):
        return False
    tree, entropy, merged, q, distance = (result[name].values for name in names)
    n_layers = entropy.size
    shapes = [(n_layers - 1, 4), (n_layers,), (n_layers, n_layers)]
    if [tree.shape, q.shape, distance.shape] != shapes or distance.diagonal().any():
        return False
    # By the numbers and not the labels, which a user may replace. Where entropies tie, the
    # height at which two single layers merge still tells them apart.
    left, right, height = tree[tree[:, 3] == 2, :3].T
    apart = distance[left.astype(int), right.astype(int)]
    if not np.allclose(apart**2, height**2, atol=trees.TIE * max(1, distance.max()) ** 2):
        return False
    return np.allclose(trees.quality(tree, entropy, merged), q, rtol=0, atol=trees.TIE)
