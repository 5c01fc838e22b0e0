import json
import subprocess

import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from tests.cluster.processes import DASKMUX

SWEEP = ["robustness", "--n", 500, "--sweep", "g=0,1", "--runs", 20]


@pytest.fixture
def run_detached_jobs(data, expected):
    """Detaches the FAO reduction and a sweep from the command line, and checks both results."""

    def run(cluster_file, folder):
        fao = ["reduce", data / "fao/fao_trade_multiplex.edges"]
        for name, command in {"fao": fao, "sweep": SWEEP}.items():
            options = ["--out", f"{folder}/{name}", "--cluster", cluster_file, "--detach", "--json"]
            printed = subprocess.check_output([*DASKMUX, *map(str, command + options)])
            assert json.loads(printed) == {"store": f"{folder}/{name}"}
        reduction = dm.Job(f"{folder}/fao").result(timeout=400)
        assert reduction.n_groups == 21
        np.testing.assert_allclose(reduction.q, expected("fao")["q"], atol=1e-9)
        sweep = dm.robustness(dm.GeometricModel(n=500), sweep={"g": [0, 1]}, runs=20)
        xr.testing.assert_identical(dm.Job(f"{folder}/sweep").result(timeout=400), sweep)

    return run
