import json
import subprocess

import pytest
import xarray as xr

import daskmux as dm
from tests.cluster.processes import DASKMUX, started, wait_for


@pytest.mark.slow
def test_the_same_command_finishes_a_job_after_kill_9(tmp_path):
    net, store = dm.planted_multiplex(n=150, groups=20, copies=10), tmp_path / "groups.zarr"
    dm.write(net, tmp_path / "net.mpx")
    command = [*DASKMUX, "reduce", tmp_path / "net.mpx", "--out", store, "--json"]

    def marks():
        found = [path for path in store.glob("job/done/*") if path.suffix != ".partial"]
        return {path: path.stat().st_mtime_ns for path in found}

    kept = {}
    for has_got_far_enough in (store.exists, marks, lambda: len(marks()) > 3):
        with started(*command):
            wait_for(has_got_far_enough)
        assert marks().items() >= kept.items(), "a finished task was redone"
        kept = marks()
    assert dm.Job(store).status().state != "finished"

    printed = json.loads(subprocess.check_output(command))
    assert marks().items() > kept.items()
    xr.testing.assert_identical(dm.open(store), dm.reduce(dm.read(tmp_path / "net.mpx")))
    assert printed["n_groups"] == dm.open(store).n_groups
