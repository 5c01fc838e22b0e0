"""Whether a result's tree still fits its layers, for all that cuts, draws or writes the tree."""

import numpy as np
import xarray as xr

from daskmux.errors import InputError
from daskmux.kernels import trees


def check_tree(result: xr.Dataset) -> None:
    """Refuse a result whose layers have moved, since its tree knows them by position alone."""
    if any(result[name].isnull().any() for name in ("linkage", "q") if name in result):
        raise InputError("This reduction is not finished. Resume it first.")
    if not (_heights_fit(result) and _cuts_fit(result)):
        raise InputError(
            "This result has been sliced or reordered, so its tree no longer fits its layers. Use "
            "the whole result, or take a part of it with dm.subtree."
        )


def _heights_fit(result: xr.Dataset) -> bool:
    """By the numbers and not the labels, which a user may replace."""
    n_layers = result.sizes.get("layer", 0)
    if "linkage" not in result or result["linkage"].shape != (n_layers - 1, 4):
        return False
    tree = result["linkage"].values
    # Two single layers merge at the height of their distance.
    left, right = tree[tree[:, 3] == 2, :2].astype(int).T
    if "distance" in result:
        distance = result["distance"].values
        if distance.shape != (n_layers, n_layers) or distance.diagonal().any():
            return False
        apart = distance[left, right]
    elif "neighbour_distance" in result:
        distance = result["neighbour_distance"].values[1:]
        apart = distance[left]
    else:
        return False
    tolerance = trees.TIE * max(1, distance.max()) ** 2
    return np.allclose(apart**2, tree[tree[:, 3] == 2, 2] ** 2, atol=tolerance)


def _cuts_fit(result: xr.Dataset) -> bool:
    tree = result["linkage"].values
    if all(name in result for name in ("entropy", "merged_entropy", "q")):
        entropy, merged, q = (result[name].values for name in ("entropy", "merged_entropy", "q"))
        if q.shape != entropy.shape:
            return False
        return np.allclose(trees.quality(tree, entropy, merged), q, rtol=0, atol=trees.TIE)
    if "group" not in result:
        return False
    group = result["group"].values
    return np.array_equal(trees.groups_at(tree, len(group) - len(np.unique(group))), group)
