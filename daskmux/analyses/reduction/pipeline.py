"""A reduction from layers to groups: entropies, distances, the tree, its scores and its cut.

Each value has one formula here. A job computes the entropies in many tasks and hands them in, and
a resample asks for its groups and gets all that they need computed on the spot.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import squareform

from daskmux.analyses.layers import measures
from daskmux.analyses.reduction import segments
from daskmux.analyses.reduction.cut_rules import chosen_step, redundancy_parameters
from daskmux.errors import InputError
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy import distance as pairs
from daskmux.kernels.entropy.exact import entropies
from daskmux.kernels.entropy.layers import Layers, merged_groups
from daskmux.kernels.entropy.recompute import recomputed_tree
from daskmux.kernels.entropy.reduction import condensed_distances, layer_entropies
from daskmux.kernels.layers.ordered import ordered_tree
from daskmux.network import Multiplex
from daskmux.network.labels import listed

LEAST_ENTROPY = 1e-6
"""Dividing by less would leave q with few digits."""
LEAST_INFORMATION = 1e-7
"""Layers that differ by fewer bits are copies, but for the errors of their entropies."""


@dataclass(frozen=True)
class ReductionInput:
    """What is reduced, and how. All tasks of a job share it."""

    layers: Layers
    parameters: Mapping[str, Any]
    net: Multiplex | None = None
    """Left out where no task needs it, so that it need not travel to the workers."""
    given_distance: Floats | None = None

    @property
    def network(self) -> Multiplex:
        assert self.net is not None
        return self.net


class Reduction(dict[str, Any]):
    """The values of a reduction by name. One that is not `known` is computed on first use."""

    def __init__(self, parameters: Mapping[str, Any], **known: Any) -> None:
        super().__init__(known)
        self.parameters = parameters

    @classmethod
    def of(cls, source: ReductionInput, **known: Any) -> Reduction:
        known |= {"layers": source.layers, "net": source.net}
        if source.given_distance is not None:
            known |= {"distance": source.given_distance, "is_given": True}
        return cls(source.parameters, **known)

    def pick(self, names: Iterable[str]) -> dict[str, Any]:
        return {name: self[name] for name in names}

    def __missing__(self, name: str) -> Any:
        self[name] = _FORMULAS[name](self)
        return self[name]


def build_tree(parameters: Mapping[str, Any], condensed: Floats) -> Floats:
    """The tree of these distances, by any linkage but "recompute"."""
    build = ordered_tree if parameters.get("ordered") else trees.build_tree
    return build(condensed, parameters["linkage"])


def _distance(values: Reduction) -> Floats:
    if measure := values.parameters.get("distance"):
        return _measured_distance(measure, values)
    layers, entropy = values["layers"], values["entropy"]
    if "pair_entropy" not in values:
        return np.asarray(squareform(condensed_distances(layers, entropy)))
    first, second = pairs.all_pairs(layers.n_layers)
    known = pairs.known_distances(layers, first, second)
    divergence = pairs.divergences(entropy, values["pair_entropy"], first, second)
    return np.asarray(squareform(pairs.distances_from(known, divergence)))


def _measured_distance(measure: str, values: Reduction) -> Floats:
    layers = values["layers"]
    if measure == "redundancy":
        return measures.as_distances(measure, measures.redundancies(layers))
    matrix = measures.similarities(measure, values["net"], values.parameters["weighted"])
    if len(undefined := layers.kept[np.isnan(matrix.diagonal())]):
        labels = listed(values["net"].layers[position] for position in undefined)
        raise InputError(
            f"{measure} is undefined for a layer whose values are all equal: {labels}. Choose "
            "another distance, or select the other layers."
        )
    return measures.as_distances(measure, matrix)


def _linkage(values: Reduction) -> Floats:
    parameters = values.parameters
    if parameters.get("ordered") and parameters.get("by") == "threshold":
        return segments.redundancy_tree(values["residuals"], values["layers"].n_layers)
    if parameters["linkage"] == "recompute":
        grow = segments.recomputed_tree if parameters.get("ordered") else recomputed_tree
        return grow(values["layers"], values["entropy"], values["distance"])
    condensed = squareform(values["distance"], checks=False)
    # The rule for ties suits distances near 1, and given ones may come in any unit.
    largest = condensed.max()
    unit = largest if values.get("is_given") and (largest > 1 or 0 < largest < 0.01) else 1
    return np.asarray(build_tree(parameters, condensed / unit) * [1, 1, unit, 1])


def _merged_entropy(values: Reduction) -> Floats:
    layers = values["layers"]
    return entropies(layers, merged_groups(layers, trees.branches(values["linkage"])))


def _q(values: Reduction) -> Floats:
    if values["merged_entropy"][-1] < LEAST_ENTROPY:
        raise InputError(
            "One edge holds nearly all the weight, so the aggregate's entropy is next to 0, and "
            "q divides by it. Rescale the weights, or ignore them (weighted=False, --unweighted)."
        )
    return trees.quality(values["linkage"], values["entropy"], values["merged_entropy"])


def _silhouette(values: Reduction) -> Floats:
    score = segments.silhouettes if values.parameters.get("ordered") else trees.silhouettes
    return score(values["linkage"], values["distance"])


def _information_kept(values: Reduction) -> Floats:
    """Holevo's quantity after each step, over that of the unmerged layers."""
    log_trace, children = values["layers"].log_trace, values["linkage"][:, :2].astype(int)
    weights = np.exp(log_trace - log_trace.max()).tolist()
    for left, right in children.tolist():
        weights.append(weights[left] + weights[right])
    terms = np.concatenate([values["entropy"], values["merged_entropy"]]) * weights / weights[-1]
    losses = np.maximum(terms[len(log_trace) :] - terms[children].sum(axis=1), 0)
    lost = np.concatenate([[0], np.cumsum(losses)])
    return np.asarray(1 - lost / lost[-1]) if lost[-1] > LEAST_INFORMATION else np.ones(len(lost))


def _redundant_group(values: Reduction) -> Any:
    parameters = redundancy_parameters() | {"ordered": values.parameters.get("ordered")}
    return Reduction(parameters, layers=values["layers"])["group"]


_FORMULAS: dict[str, Callable[[Reduction], Any]] = {
    "entropy": lambda values: layer_entropies(values["layers"]),
    "distance": _distance,
    "linkage": _linkage,
    "merged_entropy": _merged_entropy,
    "q": _q,
    "q_max": lambda values: values["q"].max(),
    "silhouette": _silhouette,
    "information_kept": _information_kept,
    "redundant_group": _redundant_group,
    "residuals": lambda values: measures.residuals_of(values["layers"]),
    "neighbour_distance": lambda values: segments.neighbour_distances(
        values["residuals"], values["layers"].n_layers
    ),
    "step": lambda values: chosen_step(values.parameters, values),
    "group": lambda values: trees.groups_at(values["linkage"], values["step"]),
    "n_groups": lambda values: len(values["linkage"]) + 1 - values["step"],
    "reducibility": lambda values: values["step"] / len(values["linkage"]),
    "change_point": lambda values: np.diff(values["group"], prepend=0) != 0,
}
