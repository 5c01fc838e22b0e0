"""What each way of running a job adds to it: start-up, a store, worker processes."""

import os
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import psutil

import daskmux as dm
from benchmarks.harness import Row, case, cores, in_new_process, long_case, path_from, seconds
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


@long_case
def every_interface():
    """Each analysis with a store, on a cluster and as a command, against Python in memory."""
    model = dm.GeometricModel(n=2000)
    jobs = {
        "entropy": (dm.planted_multiplex(500, groups=20, copies=10), {}),
        "reduce": (dm.planted_multiplex(200, groups=15, copies=10), {}),
        "exhaustive": (dm.planted_multiplex(100, groups=5, copies=3), {"landscape": True}),
        "stability": (dm.planted_multiplex(200, groups=4, copies=5), {}),
        "robustness": (model.sample(), {"runs": 2000}),
        "embed": (model.sample(), {}),
        "correlation": (dm.GeometricModel(n=5000).coordinates(), {}),
    }

    def timed(name, **options):
        source, parameters = jobs[name]
        options |= parameters | {"overwrite": True, "progress": False}
        return seconds(lambda: getattr(dm, name)(source, **options), repeats=2)

    def as_command(name, folder):
        source, parameters = jobs[name]
        if name == "correlation":
            source.to_netcdf(file := folder / f"{name}.nc")
        else:
            dm.write(source, file := folder / f"{name}.mpx")
        flags = [f"--{key}" if v is True else f"--{key}={v}" for key, v in parameters.items()]
        return in_new_process(["-m", "daskmux", name, file, *flags, "--quiet"], folder)[0]

    with cores(2), tempfile.TemporaryDirectory() as folder:
        plain = {name: timed(name) for name in jobs}
        for name in jobs:
            yield Row(f"{name}, into a store", timed(name, store=folder), plain[name], "in memory")
            yield Row(f"{name}, command", as_command(name, Path(folder)), plain[name], "in memory")
    with cluster() as (client, _, folder):
        for name in jobs:
            for what, store in {"cluster": None, "cluster and store": folder / "store"}.items():
                ours = timed(name, client=client, store=store)
                yield Row(f"{name}, {what}", ours, plain[name], "in memory")
