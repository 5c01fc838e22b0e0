"""The recipes in deploy/: the SLURM ones are run, and the others checked against their schemas."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import kubernetes_validate
import psutil
import pytest
import xarray as xr
import yaml

import daskmux as dm
from daskmux.cli import main
from tests.cluster.processes import ROOT, setting, started, wait_for

DEPLOY = ROOT / "deploy"


def parse(arguments):
    """Raises unless the command line would take these arguments."""
    return main.get_command(None, arguments[0]).make_context("daskmux", arguments[1:]).params


@pytest.fixture
def slurm(monkeypatch, tmp_path):
    setting("SLURM_CONF")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("DASKMUX_HOST", "127.0.0.1")


def queued(job):
    return subprocess.check_output(["squeue", "--noheader", "--jobs", job, "--format=%T"]).strip()


@contextmanager
def launched(file, *options):
    options = ["--interface", "lo", "--jobs", 1, "--cores", 2, "--memory", "4GB", *options]
    with started(sys.executable, DEPLOY / "slurm/jobqueue.py", file, *options) as launcher:
        try:
            wait_for(file.exists)
            yield
        finally:
            launcher.send_signal(signal.SIGTERM)
            launcher.wait(120)
    assert not file.exists()


def state_of(job):
    command = ["squeue", "--noheader", "--states=all", "--jobs", job, "--format=%T"]
    return subprocess.check_output(command, text=True).strip()


def job_of_two_workers(client):
    client.wait_for_workers(2, timeout=180)
    [job] = set(client.run(os.getenv, "SLURM_JOB_ID").values())
    return job


@pytest.mark.slow
def test_the_launcher_runs_detached_jobs(slurm, run_detached_jobs, tmp_path):
    with launched(file := tmp_path / "cluster.json"):
        run_detached_jobs(file, tmp_path)
        with dm.connect(file) as client:
            job = job_of_two_workers(client)
            assert not client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.services)
            assert not any(client.run(lambda dask_worker: dask_worker.services).values())
    wait_for(lambda: not queued(job))


@pytest.mark.slow
def test_a_job_outlives_two_time_limits_of_its_workers(slurm, tmp_path):
    hurry = tmp_path / "hurry"

    def waiting(net, rng):
        time.sleep(0 if hurry.exists() else 1)
        return rng.random()

    job = (waiting, dm.planted_multiplex(n=30))
    with (
        launched(file := tmp_path / "cluster.json", "--idle-seconds", 1),
        dm.connect(file) as client,
    ):
        detached = dm.submit(dm.ensemble, *job, runs=500, store=tmp_path / "store", client=client)
        for _ in range(2):
            workers, done = job_of_two_workers(client), detached.status().tasks_done
            wait_for(lambda done=done: detached.status().tasks_done > done)
            # The least limit that sbatch takes is a minute. SLURM enforces this one just the same.
            subprocess.run(["scontrol", "update", f"JobId={workers}", "EndTime=now+2"], check=True)
            wait_for(lambda workers=workers: not queued(workers), pause=0.5)
            assert state_of(workers) == "TIMEOUT"
        hurry.touch()
        workers = job_of_two_workers(client)
        wait_for(lambda: detached.status().state == "finished", pause=0.5)
        wait_for(lambda: not queued(workers), pause=0.5)
        assert state_of(workers) == "COMPLETED", "an idle job should end, and not be cancelled"
    xr.testing.assert_equal(detached.result(), dm.ensemble(*job, runs=500))


@pytest.mark.slow
def test_the_batch_script_resumes_after_its_time_limit(slurm, data, tmp_path):
    command = ["reduce", data / "fao/fao_trade_multiplex.edges", "--out", "fao.zarr"]
    script = ["sbatch", "--parsable", "--output=log", DEPLOY / "slurm/job.sbatch", *command]
    job = subprocess.check_output(script, text=True).strip()
    try:
        wait_for(lambda: len(list(tmp_path.glob("fao.zarr/job/done/*"))) > 5)
        # The signal that SLURM sends shortly before the limit.
        subprocess.run(["scancel", "--batch", "--signal=USR1", job], check=True)
        wait_for(lambda: not queued(job), seconds=400)
    finally:
        subprocess.run(["scancel", "--quiet", job], check=False)
    assert "Resuming" in (tmp_path / "log").read_text()
    assert dm.open("fao.zarr").n_groups == 21
    assert not list(tmp_path.glob(".cluster-*"))
    commands = [" ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])]
    assert not [command for command in commands if f"{tmp_path}/.cluster" in command]


def test_compose_accepts_its_file(tmp_path):
    compose = shutil.which("docker-compose") or pytest.skip("docker-compose is not installed")
    env = {**os.environ, "DASKMUX_USER": "1000:1000", "DASKMUX_FOLDER": str(tmp_path)}
    env |= (passed := {"AWS_SESSION_TOKEN": "dummy-token", "AWS_REGION": "eu-west-1"})
    command = [compose, "--file", DEPLOY / "compose/compose.yaml", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command, env=env))["services"]
    scheduler, worker = services["scheduler"], services["worker"]
    assert parse(scheduler["command"])["file"] == parse(worker["command"])["file"]
    assert [port["host_ip"] for port in scheduler["ports"]] == ["127.0.0.1"]
    assert worker["environment"].items() >= passed.items()
    assert Path(worker["build"]["context"], worker["build"]["dockerfile"]).is_file()


def test_kubernetes_accepts_its_manifest():
    documents = list(yaml.safe_load_all((DEPLOY / "kubernetes/cluster.yaml").read_text()))
    for document in documents:
        kubernetes_validate.validate(document, "1.33", strict=True)
    service, *deployments = documents
    scheduler_pod, worker_pod = (one["spec"]["template"] for one in deployments)
    scheduler, worker = (
        parse(pod["spec"]["containers"][0]["args"]) for pod in (scheduler_pod, worker_pod)
    )
    assert scheduler["file"] == worker["file"]
    assert [port["port"] for port in service["spec"]["ports"]] == [scheduler["port"]]
    assert service["spec"]["selector"] == scheduler_pod["metadata"]["labels"]
