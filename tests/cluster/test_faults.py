"""Every analysis is held midway, disturbed, and must then give the bits of an undisturbed run."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import dask
import distributed
import pytest
import xarray as xr

import daskmux as dm
from daskmux.store.sink import StoreSink
from tests.cluster import jobs
from tests.cluster.processes import DASKMUX, kill, serving, started, wait_for

pytestmark = pytest.mark.slow
ALL_JOBS = [sys.executable, "-m", "tests.cluster.jobs"]


@pytest.fixture(scope="module")
def undisturbed():
    return {name: jobs.run(name) for name in jobs.JOBS}


def hold_writes(gate):
    """On a worker: let each job's first task write, and hold the others until `gate` opens."""
    write = StoreSink.write

    def held(sink, output, arrays):
        store = Path(sink.location.url)
        is_first = False
        with suppress(FileExistsError, dm.InputError):
            if dm.Job(store).status().tasks > 1:
                (gate / f"{store.name}.first").touch(exist_ok=False)
                is_first = True
        if not is_first and not (gate / "open").exists():
            distributed.secede()
            (gate / f"{store.name}.held").write_text(str(os.getpid()))
            wait_for((gate / "open").exists)
        write(sink, output, arrays)

    StoreSink.write = held


@pytest.fixture
def scene(tmp_path, undisturbed):
    file, gate, stores = tmp_path / "cluster.json", tmp_path / "gate", tmp_path / "stores"
    gate.mkdir()
    stores.mkdir()

    def wait_until_held():
        wait_for(lambda: len(list(gate.glob("*.held"))) == len(jobs.JOBS))

    def submit_all():
        with dm.connect(file) as client:
            for name in jobs.JOBS:
                jobs.submit(name, store=stores / name, client=client)
        wait_until_held()

    def check():
        for name, result in undisturbed.items():
            xr.testing.assert_identical(dm.Job(stores / name).result(timeout=240), result)

    with serving(file, "--workers", 2) as server:
        with dm.connect(file) as client:
            client.run(hold_writes, gate)
        yield SimpleNamespace(
            file=file,
            gate=gate,
            stores=stores,
            server=server,
            jobs=[dm.Job(stores / name) for name in jobs.JOBS],
            wait_until_held=wait_until_held,
            submit_all=submit_all,
            resume_all=partial(jobs.resume_all, stores),
            go_on=(gate / "open").touch,
            check=check,
        )


def wait_until_stopped(scene):
    with dask.config.set({"daskmux.stall-seconds": 2}):
        wait_for(lambda: all(job.status().state != "running" for job in scene.jobs))
        return {job.status().state for job in scene.jobs}


def test_a_worker_is_killed(scene):
    scene.submit_all()
    os.kill(int((scene.gate / "reduce.held").read_text()), signal.SIGKILL)
    scene.go_on()
    scene.check()


def test_a_worker_is_added_and_later_told_to_stop(scene):
    scene.submit_all()
    worker = [*DASKMUX, "worker", scene.file, "--workers", 1]
    with started(*worker) as added, dm.connect(scene.file) as client:
        client.wait_for_workers(3, timeout=180)
        scene.go_on()
        wait_for(lambda: any(job.status().state == "finished" for job in scene.jobs))
        added.terminate()  # as Kubernetes does when it scales down
        assert added.wait(60) == 0
        wait_for(lambda: len(client.nthreads()) == 2)
        scene.check()


def test_an_attached_client_is_killed(scene):
    with started(*ALL_JOBS, scene.stores, scene.file):
        scene.wait_until_held()
    scene.go_on()
    with dm.connect(scene.file) as client:
        scene.resume_all(client=client)
    scene.check()


def test_the_scheduler_is_killed_and_two_processes_resume_at_once(scene):
    scene.submit_all()
    assert {job.status().state for job in scene.jobs} == {"running"}
    kill(scene.server)
    assert wait_until_stopped(scene) == {"stalled"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        started(*ALL_JOBS, scene.stores, **pipes) as first,
        started(*ALL_JOBS, scene.stores, **pipes) as second,
    ):
        assert first.stdout.readline() == second.stdout.readline() == b"ready\n"
        first.stdin.close()
        second.stdin.close()
        assert (first.wait(), second.wait()) == (0, 0)
    scene.check()


def test_the_store_is_out_of_reach_for_a_while(scene):
    scene.submit_all()
    away = scene.stores.rename(scene.stores.with_name("away"))
    scene.go_on()
    time.sleep(2)
    away.rename(scene.stores)
    scene.check()


@contextmanager
def small_disk(folder):
    mount = ["mount", "-t", "tmpfs", "-o", "size=32m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def test_the_disk_fills_up(scene):
    with small_disk(scene.stores):
        scene.submit_all()
        with pytest.raises(OSError, match="No space left"):
            (scene.stores / "ballast").write_bytes(bytes(2**25))
        scene.go_on()
        assert wait_until_stopped(scene) <= {"stalled", "failed"}
        (scene.stores / "ballast").unlink()
        scene.resume_all()
        scene.check()


def test_a_cancelled_job_resumes_detached(scene):
    scene.submit_all()
    assert {job.cancel().state for job in scene.jobs} == {"cancelled"}
    scene.go_on()
    with dm.connect(scene.file) as client:
        scene.resume_all(client=client, detach=True)
    scene.check()


@pytest.mark.parametrize("name", jobs.JOBS)
def test_damaged_chunks_are_redone(tmp_path, undisturbed, name):
    jobs.run(name, store=tmp_path)
    for variable in list(undisturbed[name].data_vars)[::2]:
        for chunk in (tmp_path / variable).rglob("*"):
            if chunk.is_file() and chunk.name != "zarr.json":
                chunk.write_bytes(chunk.read_bytes()[:-5])
    with pytest.raises(dm.JobError, match="corrupt"):
        dm.open(tmp_path).load()
    jobs.resume(name, tmp_path)
    xr.testing.assert_identical(dm.open(tmp_path), undisturbed[name])


@pytest.mark.parametrize("name", jobs.JOBS)
def test_workers_that_share_no_disk_give_the_same_bits(client, undisturbed, name):
    for store in (None, f"memory://faults-{name}"):
        xr.testing.assert_identical(jobs.run(name, store=store, client=client), undisturbed[name])
