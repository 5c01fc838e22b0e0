"""The sentences that the summaries of entropies and of trees of layers share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.layers import IGNORE_DIRECTION, MEASURES
from daskmux.analyses.results import parameters_of
from daskmux.network.labels import counted as counted

TERMS = {
    "entropy": "How evenly a layer's edges are spread over many nodes, in bits.",
    "distance": "How unlike two layers are. It is 0 if they are equal up to scale.",
    "q": "How distinct the layers of a cut are from the sum of all layers: one minus their mean "
    "entropy over that of the sum.",
    "reducibility": "The share of all possible merges that the cut makes.",
    "silhouette": "How well the groups stand apart: 1 is best, and 0 is not at all.",
    "redundant": "Layers are redundant if they join the same pairs of nodes with like weights, up "
    "to scale, beyond what their degrees explain.",
}
REDUNDANCY_METHOD = (
    "The weights of each layer were made symmetric, capped at the fifth largest and replaced by "
    "their square roots, and their expectation from the nodes' strengths was subtracted. What two "
    "layers share is the cosine of these residuals, corrected for what two edges alone could give."
)


def fitting(labels: Iterable[Any], width: int = 90) -> str:
    """As many labels as fit the width. They can hold commas, so semicolons separate them."""
    names = [str(label) for label in labels]
    count = max(1, int(np.searchsorted(np.cumsum([len(name) + 2 for name in names]), width)))
    rest = f" and {len(names) - count:,} more" if count < len(names) else ""
    return "; ".join(names[:count]) + rest


def is_estimate(result: xr.Dataset) -> bool:
    return "entropy_error" in result


def empty_layers(result: xr.Dataset) -> list[Any]:
    # NetCDF turns a list of one label into that label.
    return list(np.atleast_1d(result.attrs.get("empty_layers", [])).tolist())


def input_findings(result: xr.Dataset) -> list[str]:
    """What was left out or ignored, and whether the numbers are estimates."""
    findings = []
    if is_estimate(result):
        findings.append(
            f"This is an estimate, from {result.attrs['probes']} random probes. Two standard "
            "errors to either side make a 95% interval."
        )
    elif "probes" in result.attrs:
        findings.append(
            f"The entropies are estimates, from {result.attrs['probes']} random probes."
        )
    if "n_subjects" in result.attrs:
        means = f"The distances are means over {result.attrs['n_subjects']:,} subjects."
        if "q" in result:
            means += " So is q, for which each subject's own tree is cut into as many groups."
        findings.append(means)
    if empty := empty_layers(result):
        findings.append(f"Left out, for having no edge: {fitting(empty, 400)}.")
    measure = result.attrs.get("distances")
    if "direction" in result.attrs and measure in MEASURES and measure not in IGNORE_DIRECTION:
        findings.append(f"The entropies ignore direction, and {measure} follows it.")
    elif "direction" in result.attrs:
        findings.append("Direction is ignored: a flow and its reverse count as the same layer.")
    return findings


def entropy_method(result: xr.Dataset) -> str:
    weights = "weighted" if parameters_of(result).get("weighted", True) else "unweighted"
    how = "computed to within 1e-8 bits"
    if "probes" in result.attrs:
        how = f"estimated by stochastic Lanczos quadrature with {result.attrs['probes']} probes"
        how += f" (seed {result.attrs['seed']})" if "seed" in result.attrs else ""
    return (
        f"Each layer was made symmetric, and its {weights} Laplacian scaled to trace 1. Von "
        f"Neumann entropies of these density matrices were {how}."
    )


def left_aside(result: xr.Dataset) -> list[str]:
    """The findings on the input of an analysis that compares layers by their own edges."""
    findings = input_findings(result)
    if count := result.attrs.get("n_interlayer_edges"):
        findings.append(
            f"Left aside: {counted(count, 'edge')} between layers. Layers are compared by their "
            "own edges."
        )
    return findings


def reduced_network(result: xr.Dataset, variable: str = "group") -> str:
    """The Python that merges the layers of each group, as they were measured."""
    net = "net" if parameters_of(result).get("weighted", True) else "net.binarize()"
    return f"{net}.aggregate(result.{variable})"


def cut_rule(result: xr.Dataset) -> str:
    parameters = parameters_of(result)
    against = " against the neighbouring segments" if parameters.get("ordered") else ""
    return {
        "q": "where q is largest",
        "n_groups": "at the number of groups asked for",
        "distance": "at the distance asked for",
        "silhouette": f"where the mean silhouette{against} is largest",
        "threshold": f"where groups share less than {parameters.get('threshold')} on average",
        "whole_tree": "at the height at which the whole tree was cut",
    }[parameters.get("by", "q")]


def distance_method(result: xr.Dataset) -> str:
    measure = result.attrs.get("distances")
    if measure is None:
        return "the square root of their Jensen-Shannon divergence"
    if measure == "given":
        return "a matrix of distances that was supplied"
    if measure == "degree_divergence":
        return f"the square root of {MEASURES[measure]}"
    return f"one minus {MEASURES[measure]}"


def tree_method(result: xr.Dataset) -> str:
    """The distances, the linkage and the cut."""
    parameters, distances = parameters_of(result), distance_method(result)
    if "n_subjects" in result.attrs:
        distances += f", averaged over {result.attrs['n_subjects']:,} subjects"
    linkage = parameters["linkage"]
    rule = f"{'Ward' if linkage == 'ward' else linkage} linkage"
    if linkage == "recompute":
        rule = "the distances of each merged layer computed anew"
    order = ", merging only neighbours" if parameters.get("ordered") else ""
    return (
        f"Layers were clustered by {distances}, with {rule}{order}. The tree was cut "
        f"{cut_rule(result)}."
    )
