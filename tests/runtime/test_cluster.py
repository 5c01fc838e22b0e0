"""The runner on worker processes: each sink, and detached jobs."""

import os
import time

import dask
import distributed
import numpy as np
import pytest
import xarray as xr
from scipy.stats import spearmanr

import daskmux as dm
from daskmux.runtime import preflight
from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import execute
from tests.runtime.toy import logged_runs, toy


@pytest.fixture
def unshared(request):
    """A store that the workers cannot see: each process has a memory file system of its own."""
    return f"memory://{request.node.name}.zarr"


def test_every_sink_gives_the_bits_of_threads(client, tmp_path, unshared):
    for store in (None, tmp_path / "toy.zarr", unshared):
        xr.testing.assert_identical(toy(client=client, store=store), toy())


def first(shared, region, inputs):
    return {"first": 1.0}


def note_process(shared, region, inputs):
    time.sleep(0.05)
    return {"process": [os.getpid()]}


def total(shared, region, inputs):
    return {"total": inputs["process"]}


def test_tasks_that_share_an_input_spread_over_the_workers(client):
    each = [Task({"task": span}, {"task": span}) for span in spans(8, 1)]
    by_task = Variable(("task",), "i8", "", chunks={"task": 1})
    stages = [
        Stage("first", first, ("first",)),
        Stage("note", note_process, ("process",), ("first",), each),
        Stage("total", total, ("total",), ("process",), each),
    ]
    variables = {"first": Variable((), "f8", ""), "process": by_task, "total": by_task}
    result = execute(Plan(Spec("spread", {}), {"task": 8}, variables, stages), client=client)
    assert set(result.process.values) == set(client.run(os.getpid).values())


def note_time(shared, region, inputs):
    time.sleep(0.05)
    return {"began": [time.time()]}


def test_long_tasks_start_first(client):
    expected = np.random.default_rng(0).permutation(16)
    tasks = [Task({"task": span}, seconds=expected[span.start]) for span in spans(16, 1)]
    variables = {"began": Variable(("task",), "f8", "", chunks={"task": 1})}
    stages = [Stage("note", note_time, ("began",), tasks=tasks)]
    result = execute(Plan(Spec("order", {}), {"task": 16}, variables, stages), client=client)
    assert spearmanr(expected, result.began).statistic < -0.7


def test_the_current_client_is_used(client):
    assert preflight.current_client() is None
    with client.as_current():
        assert preflight.current_client() is client


def test_the_client_extends_a_store_that_workers_cannot_see(client, unshared, tmp_path):
    log = tmp_path / "calls.log"
    for runs in (6, 15):
        result = toy(client=client, store=unshared, runs=runs, log=log)
        xr.testing.assert_identical(result, toy(runs=runs))
    assert logged_runs(log) == list(range(15))


def test_a_failure_is_kept_whoever_writes(client, tmp_path, unshared):
    for store in (tmp_path / "toy.zarr", unshared):
        with pytest.raises(dm.JobError, match="ZeroDivisionError: run 9 is cursed"):
            toy(client=client, store=store, fault="bug")
        assert "run 9 is cursed" in dm.Job(store).status().error
        xr.testing.assert_identical(toy(client=client, store=store), toy())


def test_a_detached_job_finishes(client, tmp_path):
    job = dm.submit(toy, store=tmp_path / "toy.zarr", client=client, pause=0.1)
    xr.testing.assert_identical(job.result(timeout=120), toy())
    assert job.status().tasks_done == 8
    assert "finished" in job._repr_html_()


def test_a_detached_failure_ends_the_job_with_its_error(client, tmp_path):
    job = dm.submit(toy, store=tmp_path / "toy.zarr", client=client, fault="bug")
    with pytest.raises(dm.JobError, match=r"failed.*ZeroDivisionError: run 9 is cursed"):
        job.result(timeout=120)


def test_detaching_needs_a_cluster_and_a_shared_store(client, tmp_path, unshared):
    with pytest.raises(dm.InputError, match="needs a cluster"):
        dm.submit(toy, store=tmp_path / "toy.zarr")
    toy(store=unshared)
    for change in ({"runs": 12}, {"scale": 2.0, "overwrite": True}):
        with pytest.raises(dm.InputError, match="shared disk or object storage"):
            dm.submit(toy, store=unshared, client=client, **change)
        xr.testing.assert_identical(dm.open(unshared), toy())


def test_a_job_that_waits_its_turn_is_not_stalled(client, tmp_path):
    busy = [client.submit(time.sleep, 4, pure=False, workers=at) for at in client.nthreads()]
    with dask.config.set({"daskmux.stall-seconds": 2.5}):
        job = dm.submit(toy, store=tmp_path / "toy.zarr", client=client)
        time.sleep(3)
        assert job.status().state != "stalled"
    assert job.result(timeout=120).best == 1
    assert client.gather(busy) == [None, None]


def best_and_client():
    return int(toy().best), preflight.current_client()


def test_an_analysis_inside_a_task_runs_on_that_workers_threads(client):
    def task():
        with distributed.get_client().as_current():
            return best_and_client()

    assert client.submit(task).result(timeout=120) == (1, None)


def test_a_closed_or_wrong_client_is_named(client):
    with pytest.raises(dm.InputError, match=r"dm\.connect"):
        toy(client="cluster.json")
    closed = dm.connect(client.scheduler.address)
    closed.close()
    with pytest.raises(dm.JobError, match="Connect anew"):
        toy(client=closed)


def set_version(version):
    if version is None:
        del dm.__version__
    else:
        dm.__version__ = version


@pytest.mark.parametrize(("version", "said"), [("0.0.1", "has 0.0.1"), (None, "has none")])
def test_another_daskmux_on_a_worker_is_named_before_work(client, tmp_path, version, said):
    worker = min(client.nthreads())
    client.run(set_version, version, workers=[worker])
    try:
        with pytest.raises(dm.InputError, match=f"{worker} {said}"):
            toy(client=client, store=tmp_path / "toy.zarr")
    finally:
        client.run(set_version, dm.__version__)
    assert not (tmp_path / "toy.zarr").exists()


def test_a_task_too_large_for_the_workers_is_refused(client):
    with pytest.raises(dm.InputError, match="the smallest worker has"):
        toy(client=client, memory=2**50)
