"""The cost of each task beside its kernel, and what that means for many workers."""

import itertools
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

import numpy as np
import psutil

import daskmux as dm
from benchmarks.harness import Row, cores, long_case, path_from, seconds
from benchmarks.interfaces import cluster
from benchmarks.projection import Costs, efficiency
from daskmux.analyses.registry import analysis_named
from daskmux.runtime.runner import execute, plan_of
from daskmux.runtime.steps import resolve
from daskmux.store.location import AT_ONCE, Location

LATENCIES = {"shared disk, 1 ms": 0.001, "object storage, 20 ms": 0.02}
SLEEPING_WORKERS = 24
"""Each idle worker takes 2% of a core, so two cores cannot keep many more on time."""
_counts = Counter()


def _jobs():
    """For each analysis, a call by size: 0 to time its kernels, 1 as usual, 10 for ten times."""
    fao = dm.read(path_from("DASKMUX_DATA") / "fao/fao_trade_multiplex.edges")
    few = fao.select(layers=fao.layers[:60])
    model = dm.GeometricModel(n=10_000)

    def trade(size):
        count = {0: 120, 1: 364, 10: 1151}[size]  # pairs grow as the square
        layers = {k: fao.adjacency(fao.layers[k % 364]).copy() for k in range(count)}
        for k, layer in layers.items():
            layer.data = np.random.default_rng(k).uniform(1, 2, layer.nnz)
        return dm.Multiplex.from_matrices(layers, directed=True)

    def geometric(size):
        return dm.GeometricModel(n=5000, layers={0: 1, 1: 10, 10: 100}[size])

    def layers(size):
        return fao.select(layers=fao.layers[: {0: 14, 1: 16, 10: 17}[size]])

    def runs(size, sample, usual):
        return usual * size or sample

    return {
        "reduce, 364 and 1,151 layers": lambda size: (dm.reduce, trade(size), {}),
        "exhaustive, 16 and 17 layers": lambda size: (
            dm.exhaustive,
            layers(size),
            {"landscape": True},
        ),
        "stability, 100 and 1,000 runs of FAO": lambda size: (
            dm.stability,
            fao if size else few,
            {"runs": runs(size, 8, 100), "null_runs": 19 * bool(size)},
        ),
        "robustness, 10^5 and 10^6 runs at N = 10,000": lambda size: (
            dm.robustness,
            model,
            {"runs": runs(size, 20, 10_000), "sweep": {"g": np.linspace(0, 0.9, 10).tolist()}},
        ),
        "embed, 10 and 100 layers of 5,000": lambda size: (dm.embed, geometric(size).sample(), {}),
        "correlation, 10 and 32 layers of 5,000": lambda size: (
            dm.correlation,
            dm.GeometricModel(n=5000, layers={0: 2, 1: 10, 10: 32}[size]).coordinates(),
            {},
        ),
    }


def _plan(analysis, source, parameters):
    spec = plan_of(analysis, source, **parameters).spec
    began = time.perf_counter()
    return analysis_named(spec.analysis).plan(spec), time.perf_counter() - began


def _zeros(shared, region, inputs, variables, sleep):
    _counts["first"] = _counts["first"] or time.time()
    time.sleep(sleep)
    return {name: np.zeros([len(region[dim]) for dim in dims]) for name, dims in variables.items()}


def _hollow(plan, kernel_scale=0):
    """The same tasks, reads and writes. In place of its kernel, a task at most sleeps."""

    def hollow(stage):
        variables = {name: plan.variables[name].dims for name in stage.writes}
        tasks = [
            replace(task, args=(variables, task.seconds * kernel_scale), memory=0)
            for task in stage.tasks
        ]
        return replace(stage, function=_zeros, tasks=tasks)

    return replace(plan, stages=list(map(hollow, plan.stages)))


def _count_store_operations():
    get, put = Location.get, Location.put

    def counted_get(location, key):
        _counts["operations"] += 1
        return get(location, key)

    def counted_put(location, objects, **options):
        _counts["operations"] += len(objects)
        put(location, objects, **options)

    Location.get, Location.put = counted_get, counted_put


def _take_counts():
    taken = {**_counts, "cpu": time.process_time()}
    _counts.clear()
    return taken


def _intake_seconds(dask_scheduler):
    return dask_scheduler.digests_total["update-graph-duration"]


def _overheads(plan, client, scheduler, store):
    """Run a plan without its kernels. Give the wait for its first task, and costs per task."""

    def totals():
        counts = list(client.run(_take_counts).values())
        return counts, {
            # Taking in the graph is part of the wait for the first task.
            "scheduler": sum(scheduler.cpu_times()[:2]) - client.run_on_scheduler(_intake_seconds),
            "worker": sum(each["cpu"] for each in counts),
            "sent": psutil.net_io_counters(pernic=True)["lo"].bytes_sent,
        }

    hollow, (_, before), began = _hollow(plan), totals(), time.time()
    execute(hollow, store=store, client=client, overwrite=True, progress=False)
    counts, after = totals()
    spent = {name: after[name] - before[name] for name in after}
    spent["operations"] = sum(each.get("operations", 0) for each in counts)
    spent["written"] = sum(
        np.prod(plan.shapes[name]) * np.dtype(variable.dtype).itemsize
        for name, variable in plan.variables.items()
    )
    n_tasks = sum(len(stage.tasks) for stage in plan.stages)
    first = min(each["first"] for each in counts if each.get("first"))
    return first - began, {name: total / n_tasks for name, total in spent.items()}


def _kernel_scale(job):
    plan, _ = _plan(*job)
    with cores(1):
        measured = seconds(lambda: execute(plan, progress=False), repeats=2)
    return measured / sum(step.task.seconds for step in resolve(plan))


def _measured(jobs, sizes):
    """For each job and size: its name, plan and costs with no latency, and those costs in words."""
    scales = {what: _kernel_scale(job(0)) for what, job in jobs.items()}
    with cluster() as (client, scheduler, folder):
        client.run(_count_store_operations)
        for job in jobs.values():  # so that workers have done their imports
            _overheads(_plan(*job(0))[0], client, scheduler, folder / "warm")
        for (what, job), size in itertools.product(jobs.items(), sizes):
            plan, planning = _plan(*job(size))
            wait, each = _overheads(plan, client, scheduler, folder / f"{plan.spec.job_id}-{size}")
            note = (
                f"{len(resolve(plan)):,} tasks, the first after {planning + wait:.2f} s; for each, "
                f"scheduler {each['scheduler'] * 1e3:.2f} ms, "
                f"worker {each['worker'] * 1e3:.1f} ms, "
                f"{each['sent'] / 1e3:.1f} kB sent, {each['written'] / 1e3:.1f} kB written, "
                f"{each['operations']:.1f} store operations"
            )
            per_operation = each["worker"] / each["operations"]
            costs = Costs(planning + wait, each["scheduler"], per_operation, 0, scales[what])
            yield f"{what}: {size}x", plan, costs, note


def _projections(jobs):
    for what, plan, costs, note in _measured(jobs, (1, 10)):
        steps = resolve(plan)
        note += "; projected efficiency"
        for store, latency in LATENCIES.items():
            slowed = replace(costs, latency=latency)
            shares = (f"{efficiency(plan, steps, slowed, count):.0%}" for count in (10, 100, 1000))
            note += f" ({store}: {', '.join(shares)})"
        kernels = costs.kernel_scale * sum(step.task.seconds for step in steps)
        yield Row(f"{what}, kernel time projected", kernels, note=note)


@long_case
def many_workers():
    """Each task's cost beside its kernel, and from it a projection to 10, 100 and 1,000 workers."""
    yield from _projections(_jobs())


def _delay_the_store(latency):
    """Make a folder answer as object storage does: late, and many requests at once."""
    get, write = Location.get, Location._write

    def late(action):
        return lambda *arguments: (time.sleep(latency), action(*arguments))[1]

    def at_once(location, action, keys):
        with ThreadPoolExecutor(AT_ONCE) as pool:
            return list(pool.map(action, keys))

    Location.get, Location._write, Location.map = late(get), late(write), at_once


@long_case
def sleeping_workers():
    """The projection against a real run on many worker processes, whose kernels only sleep."""
    jobs = {what: job for what, job in _jobs().items() if what.startswith(("stab", "robust"))}
    measured, latency = list(_measured(jobs, (1,))), LATENCIES["object storage, 20 ms"]
    with cluster(SLEEPING_WORKERS) as (client, _, folder):
        client.run(_delay_the_store, latency)
        for what, plan, costs, _ in measured:
            steps, sleeping = resolve(plan), _hollow(plan, costs.kernel_scale)
            run = partial(execute, client=client, overwrite=True, progress=False)
            run(_hollow(plan), store=folder / "warm")
            wall = seconds(partial(run, sleeping, store=folder / plan.spec.job_id))
            kernels = costs.kernel_scale * sum(step.task.seconds for step in steps)
            projected = efficiency(plan, steps, replace(costs, latency=latency), SLEEPING_WORKERS)
            note = f"efficiency {kernels / SLEEPING_WORKERS / wall:.0%}, projected {projected:.0%}"
            yield Row(what, wall, note=note)
