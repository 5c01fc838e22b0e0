"""Stores from released versions must open, whole, in every later one.

The archives hold small jobs of every analysis, finished and killed midway. Never write one anew.
"""

import shutil
import tarfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
import zarr

import daskmux as dm
from daskmux.analyses.registry import analysis_named
from daskmux.runtime.runner import execute, plan_of
from tests.store.folders import contents

ANALYSES = "correlation cut embed entropy exhaustive reduce reshuffle robustness stability"
UNFINISHED = "correlation embed entropy exhaustive reduce robustness stability"


def unpacked(name, folder):
    with tarfile.open(Path(__file__).with_name(f"{name}.tar.xz")) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(scope="module")
def format_1(tmp_path_factory):
    return unpacked("format_1", tmp_path_factory.mktemp("format_1"))


@pytest.fixture(scope="module")
def unfinished(tmp_path_factory):
    return unpacked("format_1_unfinished", tmp_path_factory.mktemp("unfinished"))


@pytest.fixture
def old_reduction(format_1, tmp_path):
    return shutil.copytree(format_1 / "reduce", tmp_path / "reduce")


def network_in(store):
    return dm.Multiplex.from_arrays(dm.Job(store).spec.inputs)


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
    again = dm.reduce(network_in(format_1 / "reduce"))
    np.testing.assert_allclose(again.q, dm.open(format_1 / "reduce").q, atol=1e-9)


@pytest.mark.parametrize("name", ANALYSES.split())
def test_resuming_a_finished_store_leaves_it_as_it_is(format_1, name):
    before = contents(format_1 / name)
    assert dm.Job(format_1 / name).resume().status().state == "finished"
    assert contents(format_1 / name) == before


@pytest.mark.parametrize(
    "name",
    [n if n == "reduce" else pytest.param(n, marks=pytest.mark.slow) for n in UNFINISHED.split()],
)
def test_an_unfinished_store_resumes_to_todays_result(unfinished, tmp_path, name):
    job = dm.Job(shutil.copytree(unfinished / name, tmp_path / name))
    assert job.status().state == "stalled"
    assert job.status().tasks_done > 0
    assert dm.open(job.store, partial=True).attrs["job"] == job.spec.job_id
    result = job.resume().result()
    analysis = analysis_named(job.spec.analysis)
    assert result.attrs["analysis_version"] == analysis.version
    xr.testing.assert_identical(result, execute(analysis.plan(job.spec)))
    assert dm.summarize(result).headline


def test_the_same_call_goes_on_with_an_unfinished_store(unfinished, tmp_path):
    store = shutil.copytree(unfinished / "reduce", tmp_path / "reduce")
    net = network_in(store)
    xr.testing.assert_identical(dm.reduce(net, store=store), dm.reduce(net))


def test_a_later_version_neither_returns_nor_destroys_the_old_result(old_reduction):
    net, before = network_in(old_reduction), contents(old_reduction)
    dm.reduce(net, store=(today := old_reduction.with_name("today")))
    spec = dm.Job(today).spec
    plan = analysis_named("reduce").plan(replace(spec, version=spec.version + 1))
    with pytest.raises(dm.InputError, match="version 1 of reduce"):
        execute(plan, store=old_reduction)
    assert contents(old_reduction) == before


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_an_added_variable_opens_and_outlasts_overwrite(old_reduction):
    old, net = dm.open(old_reduction).load(), network_in(old_reduction)
    old.assign(mine=2 * old.entropy)[["mine"]].to_zarr(old_reduction, mode="a")
    xr.testing.assert_identical(dm.open(old_reduction), old.assign(mine=2 * old.entropy))
    dm.entropy(net, store=old_reduction, overwrite=True)
    np.testing.assert_array_equal(dm.open(old_reduction).mine, 2 * old.entropy)
    assert not (old_reduction / "linkage").exists()


def test_an_empty_root_does_not_block_overwrite(old_reduction):
    net = network_in(old_reduction)
    (old_reduction / "zarr.json").write_bytes(b"")
    xr.testing.assert_identical(
        dm.entropy(net, store=old_reduction, overwrite=True), dm.entropy(net)
    )


def todays_spec(old):
    """The job of the call that made an old store."""
    keywords = dict(old.parameters)
    if old.analysis == "robustness":
        model = dm.GeometricModel(n=120, layers=4, v=0)
        arguments, keywords = [model], {"sweep": {"g": [0, 1]}, "runs": 6}
    else:
        arguments = [dm.Multiplex.from_arrays(old.inputs)]
    return plan_of(getattr(dm, old.analysis), *arguments, **keywords).spec


@pytest.mark.parametrize("name", ["embed", "reduce", "robustness", "stability"])
def test_resume_and_the_same_call_make_one_job(unfinished, monkeypatch, name):
    plans, job = [], dm.Job(unfinished / name)
    monkeypatch.setattr("daskmux.jobs.execute", lambda plan, **options: plans.append(plan))
    job.resume()
    today = todays_spec(job.spec)
    assert plans[0].spec.parameters == today.parameters
    assert plans[0].spec.job_id == today.job_id


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_padding_stays_hidden_after_xarray_has_added_a_variable(format_1, tmp_path):
    store = shutil.copytree(format_1 / "stability", tmp_path / "stability")
    zarr.open_array(store / "observed_n_groups")[...] = 2  # This job happened to need no padding.
    old = dm.open(store).load()
    old.assign(mine=old.entropy)[["mine"]].to_zarr(store, mode="a")
    assert dm.open(store).sizes["group_id"] == 2 < xr.open_zarr(store).sizes["group_id"]
