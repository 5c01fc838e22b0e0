"""Stores from released versions must open, whole, in every later one.

Each archive holds the jobs of tests/cluster/jobs.py, and a cut. Never write one anew.
"""

import tarfile
from pathlib import Path

import numpy as np
import pytest
import xarray as xr

import daskmux as dm

ANALYSES = "correlation cut embed entropy exhaustive reduce reshuffle robustness stability"


@pytest.fixture(scope="module")
def format_1(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.mark.parametrize("name", ANALYSES.split())
def test_a_store_of_format_1_opens_whole(format_1, name):
    result, plain = dm.open(format_1 / name), xr.open_zarr(format_1 / name)
    assert set(result.variables) == set(plain.variables)
    unpadded = plain.isel({dim: slice(size) for dim, size in result.sizes.items()})
    for variable in result.data_vars:
        np.testing.assert_array_equal(result[variable], unpadded[variable])
    assert dm.summarize(result).headline
    assert dm.Job(format_1 / name).spec.job_id == result.attrs["job"]
    assert dm.Job(format_1 / name).status().state == "finished"


def test_its_input_still_gives_its_result(format_1):
    net = dm.Multiplex.from_arrays(dm.Job(format_1 / "reduce").spec.inputs)
    np.testing.assert_allclose(dm.reduce(net).q, dm.open(format_1 / "reduce").q, atol=1e-9)
