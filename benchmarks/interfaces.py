"""What each way of running a job adds to it: start-up, a store, worker processes."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import numpy as np
import psutil

import daskmux as dm
from benchmarks.harness import (
    Row,
    case,
    cores,
    here_and_earlier,
    in_new_process,
    long_case,
    path_from,
    seconds,
)
from tests.cluster.processes import serving


@case
def start_up():
    """The command line's fixed costs, against importing the libraries alone."""

    def best(*arguments, cwd=None):
        return min(in_new_process(arguments, cwd)[0] for _ in range(5))

    heavy = "import xarray, dask.distributed"
    yield Row("--help", best("-m", "daskmux", "--help"), best("-c", heavy), heavy)
    noordin = path_from("DASKMUX_DATA") / "noordin/file_list"
    command = ["-m", "daskmux", "reduce", noordin, "--quiet", "--overwrite"]
    needed = "import click, dask.threaded, numba, scipy.cluster.hierarchy, xarray, zarr"
    with tempfile.TemporaryDirectory() as folder:
        in_new_process(command, folder)
        yield Row("reduce Noordin", best(*command, cwd=folder), best("-c", needed), needed)


@case
def first_run():
    """A reduction with no kernel compiled yet."""
    noordin = path_from("DASKMUX_DATA") / "noordin/file_list"
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.dict(os.environ, NUMBA_CACHE_DIR=folder),
    ):
        wall, _ = in_new_process(["-m", "daskmux", "reduce", noordin, "--quiet"], folder)
    yield Row("reduce Noordin, empty cache", wall)


_FIRST_ATTACK = """
import os, sys, time
os.environ["NUMBA_CACHE_DIR"] = os.getcwd()
import numpy as np
import daskmux as dm
ring = dm.Multiplex.from_matrices([np.roll(np.eye(50), 1, axis=0)] * 2, directed=True)
subject, attack = ring if sys.argv[1] == "network" else dm.GeometricModel(n=200), dm.robustness
began = time.process_time()
attack(subject, runs=1)
print(time.process_time() - began)
"""
_SMALL_JOBS = """
import json, timeit
import daskmux as dm
planted = dm.planted_multiplex(30, groups=2, copies=2)
drawn = dm.GeometricModel(n=70).sample()
calls = {
    "entropy": lambda: dm.entropy(planted),
    "reduce": lambda: dm.reduce(planted),
    "exhaustive": lambda: dm.exhaustive(planted, landscape=True),
    "robustness, one run": lambda: dm.robustness(drawn, runs=1),
}
print(json.dumps({k: min(timeit.repeat(v, number=40, repeat=10)) / 40 for k, v in calls.items()}))
"""


@case
def first_attack():
    """The processor time of a default call with an empty cache, against an earlier checkout."""
    for subject in ("network", "model"):
        yield Row(f"on a {subject}", *here_and_earlier(_FIRST_ATTACK, subject), "earlier")


@case
def small_jobs():
    """Whole calls on networks whose kernels hardly count, against an earlier checkout."""
    ours, theirs = here_and_earlier(_SMALL_JOBS)
    for name, spent in ours.items():
        yield Row(name, spent, theirs[name], "earlier")


@contextmanager
def cluster(workers=2):
    """Served workers. Gives their client, the scheduler's process and a scratch folder."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with (
            serving(folder / "cluster.json", "--workers", workers, stderr=sys.stderr) as server,
            dm.connect(folder / "cluster.json") as client,
        ):
            yield client, psutil.Process(server.pid), folder


@case
def worker_processes():
    """FAO on two worker processes, once they are up, against two threads."""
    fao = dm.read(path_from("DASKMUX_DATA") / "fao/fao_trade_multiplex.edges")
    few = fao.select(layers=fao.layers[:100])

    def reduce(net, **options):
        return seconds(lambda: dm.reduce(net, overwrite=True, progress=False, **options))

    with cores(2), tempfile.TemporaryDirectory() as folder:
        reduce(few)
        on_threads = {"in memory": reduce(fao), "into a store": reduce(fao, store=folder)}
    with cluster() as (client, _, folder):
        reduce(few, client=client)
        for what, store in {"in memory": None, "into a store": folder / "fao"}.items():
            on_workers = reduce(fao, client=client, store=store)
            yield Row(f"FAO, {what}", on_workers, on_threads[what], "two threads")


def _edges_per_layer(net):
    return {"edges": np.diff(net.offsets)}


def _jobs(folder):
    """For each analysis, its arguments and options, and the inputs of its command if it has one."""
    model = dm.GeometricModel(n=2000)
    drawn, truth = model.sample(), dm.GeometricModel(n=5000).coordinates()
    embedding = dm.embed(drawn, store=folder / "embedding")
    subjects = dm.planted_cohort(30)
    cohort = dm.batch(dm.reduce, subjects, dim="subject", store=folder / "cohort")
    many_layers = dm.planted_multiplex(500, groups=25, copies=40)
    networks = {
        "entropy": (dm.planted_multiplex(500, groups=20, copies=10), {}),
        "reduce": (dm.planted_multiplex(200, groups=15, copies=10), {}),
        "exhaustive": (dm.planted_multiplex(100, groups=5, copies=3), {"landscape": True}),
        "stability": (dm.planted_multiplex(200, groups=4, copies=5), {}),
        "redundancy": (many_layers, {}),
        "similarity": (many_layers, {}),
        "describe": (dm.GeometricModel(n=20_000).sample(), {}),
        "robustness": (drawn, {"runs": 2000}),
        "critical_nodes": (dm.GeometricModel(n=10_000).sample(), {"cascade": "mutual"}),
        "embed": (drawn, {}),
    }
    jobs = {}
    for name, (net, options) in networks.items():
        dm.write(net, file := folder / f"{name}.mpx")
        jobs[name] = [net], options, [file]
    truth.to_netcdf(folder / "truth.nc")
    np.save(folder / "subjects.npy", subjects.values)
    subjects.diagnosis.to_series().to_csv(folder / "groups.csv")
    embedded = [folder / "embed.mpx", "--embedding", folder / "embedding"]
    return jobs | {
        "explain": ([drawn, *drawn.layers], {}, [folder / "embed.mpx", "--first", drawn.layers[0]]),
        "correlation": ([truth], {}, [folder / "truth.nc"]),
        "validate": ([embedding, drawn], {}, embedded),
        "predict_links": ([embedding, drawn], {}, embedded),
        "batch": ([dm.reduce, subjects], {}, ["reduce", folder / "subjects.npy"]),
        "consensus": ([cohort], {}, [folder / "cohort"]),
        "group_test": (
            [cohort, subjects.diagnosis],
            {},
            [folder / "cohort", folder / "groups.csv"],
        ),
        "ensemble": ([_edges_per_layer, model], {"runs": 500}, None),
    }


@long_case
def every_interface():
    """Each analysis with a store, on a cluster and as a command, against Python in memory."""

    def timed(name, **options):
        arguments, parameters, _ = jobs[name]
        options |= parameters | {"overwrite": True, "progress": False}
        return seconds(lambda: getattr(dm, name)(*arguments, **options), repeats=2)

    def as_command(name):
        _, parameters, inputs = jobs[name]
        flags = [f"--{key}" if v is True else f"--{key}={v}" for key, v in parameters.items()]
        command = ["-m", "daskmux", name.replace("_", "-"), *inputs, *flags, "--quiet"]
        return in_new_process(command, folder)[0]

    with tempfile.TemporaryDirectory() as scratch:
        with cores(2):
            jobs = _jobs(folder := Path(scratch))
            plain = {name: timed(name) for name in jobs}
            for name in jobs:
                stored = timed(name, store=folder / "store")
                yield Row(f"{name}, into a store", stored, plain[name], "in memory")
                if jobs[name][2]:
                    yield Row(f"{name}, command", as_command(name), plain[name], "in memory")
        with cluster() as (client, _, _):
            for name in jobs:
                for what, store in {"cluster": None, "cluster and store": folder / "store"}.items():
                    ours = timed(name, client=client, store=store)
                    yield Row(f"{name}, {what}", ours, plain[name], "in memory")
