"""Plans that begin with a reduction, and build on its tree."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from daskmux.analyses.reduction.reduce import LINKAGES
from daskmux.analyses.reduction.reduce import plan as reduction_plan
from daskmux.errors import one_of, true_or_false
from daskmux.runtime.plan import Plan, Spec, Stage, Variable


class Extension(NamedTuple):
    """Stages to add to a plan, with the variables that they fill."""

    dims: Mapping[str, Any]
    variables: Mapping[str, Variable]
    stages: Sequence[Stage]


def tree_parameters(linkage: object, weighted: object) -> dict[str, Any]:
    """The options of the reduction, checked."""
    return {
        "linkage": one_of("linkage", linkage, LINKAGES),
        "weighted": true_or_false("weighted", weighted),
    }


def reduction_without(spec: Spec, dropped: Collection[str]) -> Plan:
    """The plan of a reduction, but for variables whose names the analysis needs for its own."""
    plan = reduction_plan(spec)
    stages = [
        replace(stage, writes=tuple(name for name in stage.writes if name not in dropped))
        for stage in plan.stages
    ]
    variables = {name: v for name, v in plan.variables.items() if name not in dropped}
    # A reduction's own remedy is an estimate, which these analyses do not offer.
    return replace(plan, variables=variables, stages=stages, memory_remedy=Plan.memory_remedy)


def extended(plan: Plan, extensions: Sequence[Extension]) -> Plan:
    """The plan with these stages after its own."""
    for dims, variables, stages in extensions:
        plan = replace(
            plan,
            dims={**plan.dims, **dims},
            variables={**plan.variables, **variables},
            stages=[*plan.stages, *stages],
        )
    return plan
