"""The plan of a job that begins with a tree of layers: `reduce`, `stability` or `exhaustive`."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from daskmux.analyses.layers.measures import measure_cost
from daskmux.analyses.reduction.batches import Batches
from daskmux.analyses.reduction.entropy import choose_layers
from daskmux.analyses.reduction.inputs import probing_of, reducible_layers
from daskmux.analyses.reduction.pipeline import Reduction, ReductionInput
from daskmux.analyses.reduction.variables import VARIABLES, tree_dims
from daskmux.kernels import trees
from daskmux.kernels.arrays import Indices
from daskmux.kernels.entropy import distance as pairs
from daskmux.kernels.entropy.layers import Layers, Mixtures, even_pairs, merged_groups
from daskmux.kernels.entropy.reduction import reduction_cost
from daskmux.network import Multiplex
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable


class PlanPart(NamedTuple):
    """Some stages of a plan, with the variables that they fill."""

    dims: Mapping[str, Any]
    variables: Mapping[str, Variable]
    stages: Sequence[Stage]


class TreePlanner:
    """Plans the tree of a job's network and its q. Each analysis adds parts of its own."""

    def __init__(self, spec: Spec, shares_network: bool = False) -> None:
        net, given = Multiplex.from_arrays(spec.inputs), spec.inputs.get("distance")
        self.spec, self.probing = spec, probing_of(spec.parameters)
        self.usable = reducible_layers(net, spec.parameters["weighted"])
        self.layers = layers = self.usable.layers
        self.distances = "given" if given is not None else spec.parameters.get("distance")
        shares_network |= self.distances not in (None, "given", "redundancy")
        self.measuring = measure_cost(len(net.weight), layers.n_layers)
        self.source = ReductionInput(
            layers, spec.parameters, net if shares_network else None, given
        )
        self.cost = cost = reduction_cost(layers, self.probing.probes if self.probing else None)

        def batches(name: str, count: int, seconds: float, longest: float) -> Batches:
            return Batches(name, count, seconds, longest, cost.aggregate.memory, self.probing)

        count = layers.n_layers
        self.batches = {
            "entropy": batches("layer_terms", count, cost.layers, cost.longest_layer),
            "merged_entropy": batches(
                "merge_terms", count - 1, cost.merges, cost.aggregate.seconds
            ),
        }
        if not self.distances:
            self.batches["pair_entropy"] = batches(
                "pair_terms", count * (count - 1) // 2, cost.pairs, cost.longest_pair
            )

    def plan(
        self, scores: Sequence[str] = (), parts: Sequence[PlanPart] = (), **options: Any
    ) -> Plan:
        """`scores` names further values of the pipeline to keep. `options` go to the `Plan`."""
        parts = [self._tree_part(scores), *parts]
        attrs = dict(self.usable.attrs)
        if self.probing:
            attrs["probes"] = self.probing.probes
        if self.distances:
            attrs["distances"] = self.distances
        return Plan(
            self.spec,
            dims={dim: size for part in parts for dim, size in part.dims.items()},
            variables={name: one for part in parts for name, one in part.variables.items()},
            stages=[stage for part in parts for stage in part.stages],
            shared=self.source,
            attrs=attrs,
            **options,
        )

    def matrix_task(self, *args: Any, seconds: float = 0, memory: int = 0) -> Task:
        """A task that goes through the matrix of distances, and needs this much besides."""
        n_cells = self.layers.n_layers**2
        return Task(
            args=args, seconds=seconds + 2e-4 + 3e-8 * n_cells, memory=memory + 64 * n_cells
        )

    def stage(
        self,
        name: str,
        writes: Sequence[str],
        reads: Sequence[str],
        decisive: bool = False,
        **cost: Any,
    ) -> Stage:
        """A stage of one task, which gets these values of the pipeline from those that it reads."""
        task = self.matrix_task(tuple(writes), self.batches, **cost)
        return Stage(name, pipeline_values, tuple(writes), tuple(reads), [task], decisive)

    def redundancy_part(self) -> PlanPart:
        name = "redundant_group"
        stage = self.stage("redundancy", [name], [], **self.measuring)
        return PlanPart({}, {name: VARIABLES[name]}, [stage])

    def _tree_part(self, scores: Sequence[str]) -> PlanPart:
        batches = self.batches
        stages, terms = [batches["entropy"].stage(choose_layers)], ["layer_terms"]
        if "pair_entropy" in batches:
            stages.append(batches["pair_entropy"].stage(choose_pairs))
            terms.append("pair_terms")
        growing: dict[str, Any] = {}
        if self.spec.parameters["linkage"] == "recompute":
            growing = {"seconds": self.cost.pairs / 2, "memory": self.cost.aggregate.memory}
        measured, scored = ("entropy", "distance"), ("merged_entropy", "q", *scores)
        stages += [
            self.stage("distance", measured, terms, **(self.measuring if self.distances else {})),
            self.stage("tree", ["linkage"], measured, decisive=True, **growing),
            batches["merged_entropy"].stage(_choose_branches, reads=("linkage",)),
            self.stage("cut", scored, [*measured, "linkage", "merge_terms"]),
        ]
        dims = tree_dims(self.usable.labels)
        variables = {name: VARIABLES[name] for name in (*measured, "linkage", *scored)}
        for one in batches.values():
            dims |= one.dims
            variables[one.name] = one.variable
        return PlanPart(dims, variables, stages)


def pipeline_values(
    source: ReductionInput,
    region: Region,
    inputs: Arrays,
    names: Sequence[str],
    batches: Mapping[str, Batches],
) -> dict[str, Any]:
    entropies = {name: one.values(inputs) for name, one in batches.items() if one.name in inputs}
    return Reduction.of(source, **inputs, **entropies).pick(names)


def choose_pairs(layers: Layers, positions: Indices, inputs: Arrays) -> tuple[Any, Mixtures]:
    first, second = pairs.pairs_at(layers.n_layers, positions)
    wanted = np.isnan(pairs.known_distances(layers, first, second))
    return wanted, even_pairs(first[wanted], second[wanted])


def _choose_branches(layers: Layers, positions: Indices, inputs: Arrays) -> tuple[Any, Mixtures]:
    branches = trees.branches(inputs["linkage"])
    return slice(None), merged_groups(layers, [branches[merge] for merge in positions])
