"""The recipes in deploy/: the SLURM ones are run, and the others checked against their schemas."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import jsonschema
import psutil
import pytest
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


@pytest.mark.slow
def test_jobqueue_runs_detached_jobs(slurm, run_detached_jobs, tmp_path):
    file = tmp_path / "cluster.json"
    options = ["--interface", "lo", "--jobs", 1, "--cores", 2, "--memory", "4GB"]
    with started(sys.executable, DEPLOY / "slurm/jobqueue.py", file, *options) as launcher:
        try:
            wait_for(file.exists)
            run_detached_jobs(file, tmp_path)
            with dm.connect(file) as client:
                assert client.submit(os.getenv, "SLURM_JOB_NAME").result() == "daskmux"
                assert not client.run_on_scheduler(lambda dask_scheduler: dask_scheduler.services)
                assert not any(client.run(lambda dask_worker: dask_worker.services).values())
        finally:
            launcher.send_signal(signal.SIGTERM)
            launcher.wait(120)
    assert not file.exists()
    assert not list(tmp_path.glob(".keys-*"))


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
    command = [compose, "--file", DEPLOY / "compose/compose.yaml", "config", "--format", "json"]
    services = json.loads(subprocess.check_output(command, env=env))["services"]
    scheduler, worker = services["scheduler"], services["worker"]
    assert parse(scheduler["command"])["file"] == parse(worker["command"])["file"]
    assert [port["host_ip"] for port in scheduler["ports"]] == ["127.0.0.1"]
    assert Path(worker["build"]["context"], worker["build"]["dockerfile"]).is_file()


def closed(schema):
    """Kubernetes drops a field that it does not know. Here that should be an error."""
    if not isinstance(schema, dict):
        return schema
    inner = {key: closed(value) for key, value in schema.items()}
    is_object = schema.get("type") == "object" and "properties" in schema
    return {"additionalProperties": False, **inner} if is_object else inner


def test_the_operator_accepts_its_manifest():
    definition = yaml.safe_load(Path(setting("DASK_OPERATOR_CRD")).read_text())["spec"]
    manifest = yaml.safe_load((DEPLOY / "kubernetes/cluster.yaml").read_text())
    [version] = definition["versions"]
    assert manifest["apiVersion"] == f"{definition['group']}/{version['name']}"
    assert manifest["kind"] == definition["names"]["kind"]
    schema = version["schema"]["openAPIV3Schema"]["properties"]["spec"]
    jsonschema.validate(manifest["spec"], closed(schema), jsonschema.Draft4Validator)
    scheduler, worker = (
        parse(manifest["spec"][role]["spec"]["containers"][0]["args"])
        for role in ("scheduler", "worker")
    )
    assert scheduler["file"] == worker["file"]
    assert scheduler["port"] == manifest["spec"]["scheduler"]["service"]["ports"][0]["port"]
