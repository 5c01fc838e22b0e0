"""A scheduler, two workers and a client on four hosts. As a script, this is the client."""

import pickle
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsspec
import pytest
import xarray as xr

import daskmux as dm
from tests.cluster.hosts import SWITCH, lan_in
from tests.cluster.processes import DASKMUX, wait_for

CUT_SECONDS = 60
MODEL = dm.GeometricModel(n=100, layers=3, g=0.5)


def slow_measure(net, rng):
    if Path.cwd().name == "disk":  # only on the hosts, where the job must last until the cut
        time.sleep(0.2 if Path.cwd().with_name("cut").exists() else 3)
    return {"edges": len(net.weight), "noise": rng.random()}


JOBS = {
    "ensemble": (dm.ensemble, [slow_measure, MODEL], {"runs": 60}),
    "batch": (dm.batch, [dm.reduce, [MODEL.sample(run=run) for run in range(4)]], {}),
    "robustness": (dm.robustness, [MODEL], {"runs": 50}),
}


def is_midway(store):
    try:
        return dm.Job(store).status().tasks_done > 1
    except dm.InputError:
        return False


def run_client(file, results):
    storage = fsspec.filesystem("s3", skip_instance_cache=True)
    storage.mkdir("results")
    with dm.connect(file) as client, ThreadPoolExecutor(len(JOBS)) as pool:
        client.wait_for_workers(2, timeout=120)
        began = time.monotonic()
        client.run(int)
        assert time.monotonic() - began > 0.04, "the links should be slow"
        with pytest.raises(dm.InputError, match="cannot write"):
            dm.submit(dm.entropy, MODEL.sample(), store="unshared", client=client)
        attached = {
            name: pool.submit(analysis, *arguments, **options, store=name, client=client)
            for name, (analysis, arguments, options) in JOBS.items()
        }
        detached = {
            name: dm.submit(analysis, *arguments, **options, store=f"s3://results/{name}")
            for name, (analysis, arguments, options) in JOBS.items()
        }
        wait_for(lambda: is_midway("ensemble"))
        assert detached["ensemble"].status().state == "running"
        assert not attached["ensemble"].done()
        print("midway", flush=True)
        sys.stdin.readline()
        found = {name: [attached[name].result(), detached[name].result()] for name in JOBS}
    loaded = {name: [one.to_dict(data="array") for one in both] for name, both in found.items()}
    Path(results).write_bytes(pickle.dumps(loaded))


@pytest.mark.slow
def test_a_worker_is_cut_off_for_a_minute_on_slow_links(tmp_path, monkeypatch):
    weed = shutil.which("weed") or pytest.skip("weed is not installed")
    file, results = tmp_path / "cluster.json", tmp_path / "results"
    with lan_in(tmp_path) as lan:
        for host, delay in {"head": None, "near": None, "far": "10+3", "laptop": "20+5"}.items():
            lan.add_host(host, delay)
        address = lan.addresses[SWITCH]
        s3 = [weed, "server", "-dir=.", f"-ip={address}", "-master.telemetry=false", "-s3"]
        lan.start(SWITCH, *s3, "-master.volumeSizeLimitMB=64", stderr=subprocess.DEVNULL)
        lan.start("head", *DASKMUX, "serve", file, "--workers=0", f"--host={lan.addresses['head']}")
        wait_for(file.exists)
        # The scheduler has been started without it, as in the recipes.
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://{address}:8333")
        for host in ("near", "far"):
            lan.start(host, *DASKMUX, "worker", file, "--workers=1")
        retrying = ["--retry", 60, "--retry-connrefused", "--retry-delay", 1]
        assert lan.start(SWITCH, "curl", "-so", "listing", *retrying, f"{address}:8333").wait() == 0

        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        client = lan.start(
            "laptop", sys.executable, "-m", "tests.cluster.test_hosts", file, results, **pipes
        )
        assert client.stdout.readline() == b"midway\n"
        with lan.cut_off("near"):
            (tmp_path / "cut").touch()
            time.sleep(CUT_SECONDS)
        client.stdin.close()
        assert client.wait(300) == 0

    for name, both in pickle.loads(results.read_bytes()).items():
        analysis, arguments, options = JOBS[name]
        expected = analysis(*arguments, **options)
        for found in both:
            xr.testing.assert_equal(xr.Dataset.from_dict(found), expected)


if __name__ == "__main__":
    run_client(*sys.argv[1:])
