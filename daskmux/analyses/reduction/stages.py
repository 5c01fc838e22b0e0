"""The tasks of a reduction: entropies, distances, the tree, merged entropies, and the cut."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial.distance import squareform

from daskmux.analyses.reduction.batches import Batches, HasLayers
from daskmux.analyses.reduction.entropy import choose_layers
from daskmux.errors import InputError
from daskmux.kernels import trees
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy import distance as pairs
from daskmux.kernels.entropy import uncertainty
from daskmux.kernels.entropy.layers import Layers, Mixtures, even_pairs, merged_groups
from daskmux.kernels.entropy.recompute import recomputed_tree
from daskmux.runtime.plan import Arrays, Region, Stage, Task

LEAST_ENTROPY = 1e-6
"""Dividing by less would leave q with few digits."""
CUT_VARIABLES = ("group", "n_groups", "reducibility")
"""The variables that depend on where the tree is cut."""


@dataclass(frozen=True)
class Work:
    """The entropies of a reduction. With given distances, no pair needs one."""

    layers: Batches
    pairs: Batches | None
    merges: Batches
    linkage: str

    @property
    def batches(self) -> list[Batches]:
        return [one for one in (self.layers, self.pairs, self.merges) if one]

    @property
    def errors(self) -> tuple[str, ...]:
        """The variables that an estimate adds."""
        if not self.layers.probing:
            return ()
        of_pairs = ("distance_error", "tree_agreement") if self.pairs else ()
        return ("entropy_error", "q_error", "q_gap_error", *of_pairs)


def reduction_stages(work: Work) -> list[Stage]:
    n_cells = work.layers.count**2
    whole = [Task(args=(work,), seconds=0.002 + 3e-8 * n_cells, memory=64 * n_cells)]
    growing = whole
    if work.linkage == "recompute" and work.pairs:
        memory = whole[0].memory + work.merges.memory
        growing = [Task(args=(work,), seconds=work.pairs.seconds / 2, memory=memory)]
    terms = tuple(one.name for one in work.batches)
    scores = ("merged_entropy", "q", "silhouette", "q_max", *CUT_VARIABLES)
    stages = [
        work.layers.stage(choose_layers),
        *([work.pairs.stage(_choose_pairs)] if work.pairs else []),
        Stage("distance", _distances, ("entropy", "distance"), terms[:-1], whole),
        Stage("tree", _tree, ("linkage",), ("entropy", "distance"), growing, decisive=True),
        work.merges.stage(_choose_branches, reads=("linkage",)),
        Stage("cut", _cut, scores, ("entropy", "distance", "linkage", terms[-1]), whole),
    ]
    if work.errors:
        stages.append(Stage("errors", _errors, work.errors, ("linkage", "q", *terms), whole))
    return stages


def cut_values(tree: Floats, step: int) -> dict[str, Any]:
    """The variables in `CUT_VARIABLES`, after `step` merges."""
    return {
        "group": trees.groups_at(tree, step),
        "n_groups": len(tree) + 1 - step,
        "reducibility": step / len(tree),
    }


def _choose_pairs(layers: Layers, positions: Indices, inputs: Arrays) -> tuple[Any, Mixtures]:
    first, second = pairs.pairs_at(layers.n_layers, positions)
    wanted = np.isnan(pairs.known_distances(layers, first, second))
    return wanted, even_pairs(first[wanted], second[wanted])


def _choose_branches(layers: Layers, positions: Indices, inputs: Arrays) -> tuple[Any, Mixtures]:
    branches = trees.branches(inputs["linkage"])
    return slice(None), merged_groups(layers, [branches[merge] for merge in positions])


def _distances(shared: Any, region: Region, inputs: Arrays, work: Work) -> Mapping[str, Floats]:
    entropy = work.layers.values(inputs)
    if work.pairs is None:
        return {"entropy": entropy, "distance": shared.given}
    first, second = pairs.all_pairs(len(entropy))
    known = pairs.known_distances(shared.layers, first, second)
    divergence = pairs.divergences(entropy, work.pairs.values(inputs), first, second)
    return {"entropy": entropy, "distance": squareform(pairs.distances_from(known, divergence))}


def _tree(shared: HasLayers, region: Region, inputs: Arrays, work: Work) -> Mapping[str, Floats]:
    if work.linkage == "recompute":
        return {"linkage": recomputed_tree(shared.layers, inputs["entropy"], inputs["distance"])}
    condensed = squareform(inputs["distance"], checks=False)
    # The rule for ties suits distances near 1, and given ones may come in any unit.
    largest = condensed.max()
    unit = largest if work.pairs is None and (largest > 1 or 0 < largest < 0.01) else 1
    return {"linkage": trees.build_tree(condensed / unit, work.linkage) * [1, 1, unit, 1]}


def _cut(shared: HasLayers, region: Region, inputs: Arrays, work: Work) -> Mapping[str, Any]:
    tree, merged = inputs["linkage"], work.merges.values(inputs)
    if merged[-1] < LEAST_ENTROPY:
        raise InputError(
            "One edge holds nearly all the weight, so the aggregate's entropy is next to 0, and "
            "q divides by it. Rescale the weights, or ignore them (weighted=False, --unweighted)."
        )
    q = trees.quality(tree, inputs["entropy"], merged)
    return {
        "merged_entropy": merged,
        "q": q,
        "silhouette": trees.silhouettes(tree, inputs["distance"]),
        "q_max": q.max(),
        **cut_values(tree, trees.best_step(q)),
    }


def _errors(shared: HasLayers, region: Region, inputs: Arrays, work: Work) -> Mapping[str, Floats]:
    tree, alone = inputs["linkage"], work.layers.terms(inputs)
    q = uncertainty.quality_samples(tree, alone, work.merges.terms(inputs))
    errors = {
        "entropy_error": uncertainty.standard_error(alone),
        "q_error": uncertainty.standard_error(q),
        "q_gap_error": uncertainty.standard_error(q - q[:, [trees.best_step(inputs["q"])]]),
    }
    if work.pairs:
        squares = uncertainty.divergence_samples(shared.layers, alone, work.pairs.terms(inputs))
        errors["distance_error"] = squareform(uncertainty.distance_errors(squares))
        errors["tree_agreement"] = uncertainty.tree_agreement(tree, squares, work.linkage)
    return errors
