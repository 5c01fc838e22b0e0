"""Runs a whole plan inside one task, for plans too small to be worth a graph."""

import numpy as np

from daskmux.kernels.arrays import read_only
from daskmux.runtime.plan import Arrays, Plan, Region


def run_inline(plan: Plan) -> Arrays:
    """Call the plan's tasks in their order, and give every variable."""
    arrays = {
        name: np.full(plan.shapes[name], variable.fill, variable.dtype)
        for name, variable in plan.variables.items()
    }
    whole = {dim: range(size) for dim, size in plan.sizes.items()}

    def cells(name: str, region: Region) -> tuple[slice, ...]:
        spans = (region.get(dim, whole[dim]) for dim in plan.variables[name].dims)
        return tuple(slice(span.start, span.stop) for span in spans)

    for stage in plan.stages:
        written = {dim: whole[dim] for name in stage.writes for dim in plan.variables[name].dims}
        for task in stage.tasks:
            region = {**written, **task.region}
            inputs = {
                name: read_only(np.asarray(arrays[name][cells(name, task.read_region)], order="C"))
                for name in stage.reads
            }
            returned = stage.function(plan.shared, region, inputs, *task.args)
            for name in stage.writes:
                arrays[name][cells(name, region)] = returned[name]
    return arrays
