"""Ctrl-C and cancel end a task that would otherwise never end."""

import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import daskmux as dm
from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable
from daskmux.runtime.runner import Target, execute
from tests.cluster.processes import started, wait_for

ENDLESS_ENSEMBLE = """
import os, sys, time, pathlib, daskmux as dm
parent = os.getpid()
def endless(net):
    time.sleep(0.1)
    while os.getpid() != parent:
        pathlib.Path(sys.argv[1], str(os.getpid())).touch()
        time.sleep(0.01)
    return 1
dm.ensemble(endless, dm.planted_multiplex(30), runs=100)
"""


def never_end(folder, region, inputs):
    try:
        (folder / "began").touch()
        while True:
            time.sleep(0.01)
    finally:
        (folder / "ended").touch()


def endless_plan(folder):
    stage = Stage("endless", never_end, ("x",), tasks=[Task(seconds=1)])
    return Plan(Spec("endless", {}), {}, {"x": Variable((), "f8", "x")}, [stage], folder)


def press_ctrl_c_once_begun(folder):
    wait_for((folder / "began").exists)
    signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)


@pytest.fixture(params=["threads", pytest.param("cluster", marks=pytest.mark.slow)])
def chosen_client(request):
    return request.getfixturevalue("client") if request.param == "cluster" else None


def test_ctrl_c(tmp_path, chosen_client):
    with ThreadPoolExecutor() as pool, pytest.raises(KeyboardInterrupt):
        pool.submit(press_ctrl_c_once_begun, tmp_path)
        execute(endless_plan(tmp_path), store=tmp_path / "store", client=chosen_client)
    wait_for((tmp_path / "ended").exists, 30)
    assert dm.Job(tmp_path / "store").status().state != "failed"


def test_cancel(tmp_path, chosen_client):
    job = dm.Job(tmp_path / "store")
    with ThreadPoolExecutor() as pool, pytest.raises(dm.JobError, match="cancelled"):
        pool.submit(lambda: wait_for((tmp_path / "began").exists) and job.cancel())
        execute(endless_plan(tmp_path), store=job.store, client=chosen_client)
    wait_for((tmp_path / "ended").exists, 30)
    assert job.status().state == "cancelled"


@pytest.mark.slow
def test_a_cancelled_detached_job_leaves_its_worker_and_the_scheduler(tmp_path, client):
    def endless_tasks(dask_scheduler):
        return [key for key in dask_scheduler.tasks if "endless" in str(key)]

    job = dm.Job(tmp_path / "store")
    execute(endless_plan(tmp_path), store=Target(lambda spec: job.store, True), client=client)
    wait_for((tmp_path / "began").exists)
    assert client.run_on_scheduler(endless_tasks)
    job.cancel()
    wait_for((tmp_path / "ended").exists, 30)
    wait_for(lambda: not client.run_on_scheduler(endless_tasks), 15, pause=0.5)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_its_job(tmp_path, number):
    def is_alive(file):
        return psutil.pid_exists(pid := int(file.name)) and psutil.Process(pid).status() != "zombie"

    command = [sys.executable, "-c", ENDLESS_ENSEMBLE, tmp_path]
    with started(*command, stderr=subprocess.DEVNULL) as process:
        wait_for(lambda: any(tmp_path.iterdir()))
        process.send_signal(number)
        process.wait(30)
        wait_for(lambda: not any(map(is_alive, tmp_path.iterdir())), 30)
