"""Ensembles of a user's function, and batches of networks."""

import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import daskmux as dm
from benchmarks.harness import Row, case, cores, in_new_process, long_case, seconds

NET = dm.Multiplex.from_matrices([1 - np.eye(5)])
COHORT = """
import sys, numpy as np, daskmux as dm
def subjects(count):
    for subject in range(count):
        weights = np.random.default_rng(subject).random((12, 100, 100))
        yield subject, weights + weights.swapaxes(1, 2)
dm.batch(dm.reduce, subjects(int(sys.argv[1])), store=sys.argv[2])
"""


def spin(duration: float, net: object) -> float:
    """Plain Python that holds the GIL for so much CPU time. Gives the time that it took."""
    began = time.thread_time()
    while (taken := time.thread_time() - began) < duration:
        sum(range(200))
    return taken


@long_case
def ensemble_of_quick_calls() -> Iterator[Row]:
    """100,000 calls of 0.1 ms into a store, against client.map, on two worker processes."""
    from distributed import Client, LocalCluster

    call, runs, mapped = partial(spin, 1e-4), 100_000, 10_000
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster) as client,
        tempfile.TemporaryDirectory() as folder,
    ):
        dm.ensemble(call, NET, runs=3000, store=Path(folder, "warm"))
        client.gather(client.map(call, range(-100, 0)))
        ours = seconds(lambda: dm.ensemble(call, NET, runs=runs, store=Path(folder, "timed")))
        theirs = seconds(lambda: client.gather(client.map(call, range(mapped)))) * runs / mapped
    yield Row("100,000 runs", ours, theirs, "client.map", f"baseline scaled from {mapped:,} runs")


@long_case
def ensemble_of_plain_python() -> Iterator[Row]:
    """Calls of 0.1 s that hold the GIL, into a store, with no cluster and on a local one."""
    from distributed import Client, LocalCluster

    def row(where: str, runs: int) -> Row:
        with tempfile.TemporaryDirectory() as folder:
            began = time.perf_counter()
            result = dm.ensemble(partial(spin, 0.1), NET, runs=runs, store=folder)
            wall, inside = time.perf_counter() - began, float(result["value"].sum())
        note = f"{inside / 2 / wall:.1%} of two cores' time is in the function"
        return Row(f"{runs} runs, {where}", wall, inside, "a loop", note)

    with cores(2):
        yield row("no cluster", 400)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster):
        dm.ensemble(partial(spin, 0.1), NET, runs=4)
        yield row("two workers", 400)


@case
def batch_of_reductions() -> Iterator[Row]:
    """60 small reductions as one batch, against a loop over dm.reduce, on two cores."""
    for n, copies in [(30, 2), (100, 4)]:
        networks = [dm.planted_multiplex(n, copies=copies, seed=seed) for seed in range(60)]
        dm.batch(dm.reduce, networks[:2])
        with cores(2):
            ours = seconds(partial(dm.batch, dm.reduce, networks), 3)
            theirs = seconds(lambda given=networks: [dm.reduce(net) for net in given], 3)
        yield Row(f"{3 * copies} layers of {n} nodes", ours, theirs, "a loop")


@long_case
def batch_memory() -> Iterator[Row]:
    """The peak memory of reducing cohorts of 12 dense layers of 100 nodes into a store."""
    for subjects in (200, 1000):
        with tempfile.TemporaryDirectory() as folder:
            wall, megabytes = in_new_process(["-c", COHORT, subjects, folder])
        yield Row(f"{subjects:,} subjects", wall, note=f"peak {megabytes:.0f} MB")
