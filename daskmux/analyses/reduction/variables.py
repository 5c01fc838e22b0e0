"""The variables of a reduction, which the analyses that build on it share."""

from collections.abc import Mapping
from typing import Any

from daskmux.analyses.reduction.entropy import ENTROPY_ERROR, LAYER_ENTROPY
from daskmux.network import label_array
from daskmux.runtime.plan import Variable

PAIR = ("layer", "other_layer")
VARIABLES = {
    "entropy": LAYER_ENTROPY,
    "distance": Variable(PAIR, "f8", "distance between two layers"),
    "linkage": Variable(("merge", "linkage_column"), "f8", "the tree, as SciPy's linkage matrix"),
    "merged_entropy": Variable(("merge",), "f8", "entropy of the layer that a merge makes", "bit"),
    "q": Variable(("step",), "f8", "quality of the partition after this many merges"),
    "silhouette": Variable(("step",), "f8", "mean silhouette of that partition"),
    "information_kept": Variable(
        ("step",), "f8", "share of what tells the layers apart that is left after this many merges"
    ),
    "redundant_group": Variable(("layer",), "i8", "group of the layers that repeat each other"),
    "neighbour_distance": Variable(("layer",), "f8", "distance to the layer before"),
    "change_point": Variable(("layer",), "i1", "1 if a new segment begins with this layer"),
    "q_max": Variable((), "f8", "largest quality of any step"),
    "group": Variable(("layer",), "i8", "group of the layer at the chosen cut"),
    "n_groups": Variable((), "i8", "number of groups at the chosen cut"),
    "reducibility": Variable((), "f8", "share of all merges that the chosen cut makes"),
}
ERROR_VARIABLES = {
    "entropy_error": ENTROPY_ERROR,
    "distance_error": Variable(PAIR, "f8", "standard error of the estimated distance"),
    "q_error": Variable(("step",), "f8", "standard error of the estimated quality"),
    "q_gap_error": Variable(("step",), "f8", "standard error of q_max - q"),
    "tree_agreement": Variable(("step",), "f8", "share of resampled probes that give this step"),
}
COHORT_VARIABLES = {
    "q_low": Variable(("step",), "f8", "lower end of the 95% interval of the subjects' mean q"),
    "q_high": Variable(("step",), "f8", "upper end of the 95% interval of the subjects' mean q"),
    "subject_agreement": Variable(
        ("step",), "f8", "share of subjects whose own tree has these groups after this many merges"
    ),
    "branch_support": Variable(("merge",), "f8", "share of resamples with this branch"),
}


def cut_variables(parameters: Mapping[str, Any]) -> list[str]:
    """The variables that depend on where the tree is cut."""
    names = ["group", "n_groups", "reducibility"]
    return [*names, "change_point"] if parameters.get("ordered") else names


def tree_dims(labels: Any, variables: Mapping[str, Variable] = VARIABLES) -> dict[str, Any]:
    """The dimensions that these variables have in a reduction of these layers."""
    dims = {
        "layer": labels,
        "other_layer": labels,
        "step": label_array(range(len(labels))),
        "merge": len(labels) - 1,
        "linkage_column": 4,
    }
    used = {dim for variable in variables.values() for dim in variable.dims}
    return {dim: size for dim, size in dims.items() if dim in used}
