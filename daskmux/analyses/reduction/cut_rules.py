"""The ways to choose where a tree is cut."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from daskmux.analyses.layers import THRESHOLD
from daskmux.errors import InputError, one_of, real_number, whole_number
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats

SCORES = ("q", "silhouette")
"""The variables of a reduction whose maximum can choose the cut."""


def cut_parameters(n_groups: object, by: object, distance: object = None) -> dict[str, Any]:
    """The one rule that was given, checked."""
    given = {"n_groups": n_groups, "distance": distance, "by": by}
    if len(named := [name for name, value in given.items() if value is not None]) > 1:
        raise InputError(f"A tree is cut in one way at a time; got {' and '.join(named)}.")
    if n_groups is not None:
        return {"by": "n_groups", "at": whole_number("n_groups", n_groups, 1)}
    if distance is not None:
        return {"by": "distance", "at": real_number("distance", distance, 0)}
    return {"by": one_of("by", "q" if by is None else by, SCORES)}


def redundancy_parameters(threshold: object = THRESHOLD.default) -> dict[str, Any]:
    """The distance, linkage and cut that find redundant layers."""
    share = real_number("threshold", threshold, 0, 1)
    return {"distance": "redundancy", "linkage": "average", "by": "threshold", "threshold": share}


def check_cut(parameters: Mapping[str, Any], n_layers: int) -> None:
    """Refuse a rule that a tree of this many layers cannot meet."""
    if parameters["by"] == "n_groups":
        whole_number("n_groups", parameters["at"], 1, n_layers)
    if parameters["by"] == "silhouette" and n_layers < 3:
        raise InputError(f"A silhouette needs at least three layers; there are {n_layers}.")


def chosen_step(parameters: Mapping[str, Any], values: Mapping[str, Floats]) -> int:
    """The number of merges that the rule makes. `values` has the tree and the rule's score."""
    rule, tree = parameters.get("by", "q"), values["linkage"]
    if rule == "n_groups":
        return max(len(tree) + 1 - int(parameters["at"]), 0)
    if rule in SCORES:
        return trees.best_step(values[rule])
    height = 1 - parameters["threshold"] if rule == "threshold" else parameters["at"]
    # Under some linkages a merge can lie lower than an earlier one, which it cannot precede.
    return int(np.sum(np.maximum.accumulate(tree[:, 2]) <= height))


def cut_keywords(parameters: Mapping[str, Any]) -> dict[str, Any]:
    """The keyword of `cut` or `stability` that asks for this rule."""
    if parameters["by"] == "threshold":
        return {"by": "redundancy", "threshold": parameters["threshold"]}
    return {parameters["by"]: parameters["at"]} if "at" in parameters else {"by": parameters["by"]}
