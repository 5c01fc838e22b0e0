"""A store counts nothing as its job's work that another job, version or program wrote."""

import json
import shutil
import time
from dataclasses import replace

import dask
import numpy as np
import pytest
import xarray as xr
from click.testing import CliRunner
from fsspec.implementations.local import LocalFileSystem

import daskmux as dm
from daskmux.cli import main
from daskmux.runtime import runner
from daskmux.runtime.plan import Spec
from daskmux.store.location import Location
from tests.runtime import toy as toys
from tests.runtime.toy import logged_runs, plain, toy
from tests.store.folders import Killed, contents
from tests.store.races import race

pytestmark = pytest.mark.filterwarnings("ignore::zarr.errors.ZarrUserWarning")


def killed_at(key, monkeypatch, **options):
    """Run the toy until it is about to write `key`."""
    real_write = Location._write

    def write(location, written, content, mode):
        if written == key:
            raise Killed
        real_write(location, written, content, mode)

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Location, "_write", write)
        toy(**options)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 16))]
)
def test_racing_jobs_give_a_refusal_or_the_clean_result(store, monkeypatch, seed):
    race(store, seed, monkeypatch)


def test_a_job_that_waited_for_workers_is_refused_the_store_of_another(store, monkeypatch):
    def wait_for_workers(run, steps):
        monkeypatch.undo()
        toy(store=store)

    monkeypatch.setattr(runner._Run, "_check_resources", wait_for_workers)
    with pytest.raises(dm.InputError, match="another job"):
        toy(store=store, scale=2.0)
    xr.testing.assert_identical(dm.open(store), toy())


def test_no_chunk_of_an_earlier_job_counts_where_deletes_are_denied(store, log, monkeypatch):
    def deny(files, path):
        raise PermissionError(path)

    toy(store=store)
    monkeypatch.setattr(LocalFileSystem, "rm_file", deny)
    with dask.config.set({"daskmux.stall-seconds": 0.2}):
        killed_at("value/c/1/0", monkeypatch, store=store, scale=2.0, overwrite=True)
        assert dm.open(store, partial=True).value[4:8].isnull().all()
        xr.testing.assert_identical(toy(store=store, scale=2.0), toy(scale=2.0))
        toy(store=store, scale=2.0, overwrite=True, log=log)
    assert logged_runs(log) == list(range(10))


def test_an_earlier_tree_does_not_stand_where_deletes_are_denied(store, monkeypatch):
    first, second = (dm.planted_multiplex(seed=seed) for seed in (1, 2))
    dm.reduce(first, store=store)
    monkeypatch.setattr(Location, "delete", lambda location, keys: None)
    xr.testing.assert_identical(dm.reduce(second, store=store, overwrite=True), dm.reduce(second))
    xr.testing.assert_identical(dm.entropy(first, store=store, overwrite=True), dm.entropy(first))


@pytest.mark.parametrize("chunk", ["value/c/0/0", "average/c/0", "run/c/0"])
@pytest.mark.parametrize("change", [{}, {"scale": 2.0, "overwrite": True}])
def test_a_chunk_that_an_earlier_job_wrote_late_is_never_a_value(store, chunk, change):
    toy(store=store, runs=2)
    late = (store / chunk).read_bytes()
    expected = toy(store=store, **change)
    (store / chunk).write_bytes(late)
    with pytest.raises(dm.JobError, match="missing or corrupt"):
        dm.open(store).load()
    xr.testing.assert_identical(toy(store=store, scale=change.get("scale", 1.0)), expected)


def test_overwrite_deletes_only_what_daskmux_wrote(store):
    result = toy(store=store)
    result.assign(mine=2 * result.average)[["mine"]].to_zarr(store, mode="a")
    result[["average"]].to_zarr(store, group="work/saved", mode="a")
    for name in ("work/notes.txt", "input/raw.csv", "job/done/list.txt", "value/README"):
        (store / name).write_text("mine")
    before = contents(store)
    ours = ("mine", "saved", "notes.txt", "raw.csv", "list.txt", "README")
    mine = {path: held for path, held in before.items() if set(ours) & set(path.parts)}
    dm.entropy(dm.planted_multiplex(), store=store, overwrite=True)
    assert contents(store).items() >= mine.items()
    assert not (store / "average").exists()
    np.testing.assert_array_equal(xr.open_zarr(store).mine, 2 * result.average)


def test_a_job_may_not_take_the_name_of_an_added_variable(store):
    toy(store=store).average.to_dataset(name="entropy").to_zarr(store, mode="a")
    before = contents(store)
    with pytest.raises(dm.InputError, match="name entropy"):
        dm.entropy(dm.planted_multiplex(), store=store, overwrite=True)
    assert contents(store) == before


@pytest.mark.parametrize("consolidated", [True, False])
def test_an_added_variable_opens_and_outlasts_more_runs(store, log, consolidated):
    result = toy(store=store)
    added = result.assign(mine=0 * result.average, by_run=result.value.sum("label"))
    added[["mine", "by_run"]].to_zarr(store, mode="a", consolidated=consolidated)
    xr.testing.assert_identical(dm.open(store), added)
    xr.testing.assert_identical(toy(store=store, log=log), added)
    assert dm.Job(store).spec.parameters["runs"] == 10
    extended = toy(store=store, runs=12, log=log)
    xr.testing.assert_identical(extended, toy(runs=12).assign(mine=added.mine))
    assert logged_runs(log) == [10, 11]
    assert (store / "by_run/c/0").exists()


@pytest.mark.parametrize("opener", [dm.open, xr.open_zarr])
def test_a_subset_that_xarray_saved_opens_and_is_never_replaced(store, tmp_path, opener):
    result = toy(store=store)
    opener(store)[["average", "nothing"]].to_zarr(subset := tmp_path / "subset.zarr")
    xr.testing.assert_identical(dm.open(subset), result[["average", "nothing"]])
    with pytest.raises(dm.InputError, match="not a daskmux store"):
        toy(store=subset, overwrite=True)


def test_tasks_whose_arguments_have_changed_are_redone(store, log, monkeypatch):
    killed_at("average/c/0", monkeypatch, store=store)
    xr.testing.assert_identical(toy(store=store, cut=1, log=log), toy())
    assert logged_runs(log) == []


def test_an_unfinished_job_of_an_earlier_version_is_redone(store, monkeypatch):
    killed_at("average/c/0", monkeypatch, store=store)
    with pytest.raises(dm.InputError, match="version 1 of toy"):
        toy(store=store, version=2, scale=3.0)
    np.testing.assert_array_equal(toy(store=store, version=2).value, plain(10, scale=2.0))
    with pytest.raises(dm.InputError, match="version 2 of toy"):
        toy(store=store)


def test_the_history_is_kept_outside_the_jobs_identity(store):
    spec = Spec("toy", {"runs": 4, "scale": 1.0}, {"weights": toys.WEIGHTS, "labels": toys.LABELS})
    history = [{"step": "read", "source": "lines.edges"}]
    result = runner.execute(toys.plan(replace(spec, history=history)), store=store)
    assert json.loads(result.attrs["history"]) == dm.Job(store).spec.history == history
    assert result.attrs["job"] == spec.job_id


@pytest.mark.parametrize(
    "emptied", ["zarr.json", "job/log/1.json", "job/manifests/*", "*/zarr.json"]
)
def test_what_a_power_cut_leaves_empty_is_mended(store, log, emptied):
    toy(store=store)
    for path in store.glob(emptied):
        path.write_bytes(b"")
    if emptied.endswith("zarr.json"):
        xr.testing.assert_identical(dm.open(store), toy())
    xr.testing.assert_identical(toy(store=store, log=log), toy())
    assert logged_runs(log) == []
    np.testing.assert_array_equal(xr.open_zarr(store).value, plain(10))


def test_a_copy_without_the_job_folder_opens(store):
    toy(store=store)
    shutil.rmtree(store / "job")
    xr.testing.assert_identical(dm.open(store), toy())


def test_a_heartbeat_from_the_future_holds_nothing_up(store, monkeypatch, caplog):
    killed_at("average/c/0", monkeypatch, store=store)
    (store / "job/beats/0.other.process").write_text(str(time.time() + 3600))
    with dask.config.set({"daskmux.stall-seconds": 0.2}):
        assert dm.Job(store).wait(timeout=60).state == "stalled"
    assert "ahead of this clock" in caplog.text
    xr.testing.assert_identical(toy(store=store, scale=2.0, overwrite=True), toy(scale=2.0))


def test_a_local_url_gets_its_parent_folders(tmp_path):
    xr.testing.assert_identical(toy(store=f"local://{tmp_path}/new/toy.zarr"), toy())
    assert dm.open(tmp_path / "new/toy.zarr").best == 1


def test_a_bug_is_not_retried_as_an_outage(store, monkeypatch):
    real_put, tries = Location.put, []

    def put(location, objects):
        if "best/c" in objects:
            tries.append(1)
            raise TypeError("a bug")
        real_put(location, objects)

    monkeypatch.setattr(Location, "put", put)
    with pytest.raises(dm.JobError, match="TypeError: a bug"):
        toy(store=store)
    assert len(tries) == 1


def test_cancelling_cannot_put_back_the_state_of_an_earlier_job(store, monkeypatch):
    killed_at("average/c/0", monkeypatch, store=store)
    real_create = Location.create

    def create_late(location, key, content):
        monkeypatch.undo()
        toy(store=store, scale=2.0, overwrite=True)
        return real_create(location, key, content)

    monkeypatch.setattr(Location, "create", create_late)
    assert dm.Job(store).cancel().state == "finished"
    xr.testing.assert_identical(dm.open(store), toy(scale=2.0))


def test_jobs_lists_the_stores_under_a_folder(tmp_path, monkeypatch):
    toy(store=tmp_path / "a.zarr").to_zarr(tmp_path / "saved.zarr")
    killed_at("average/c/0", monkeypatch, store=tmp_path / "deep/<b>.zarr")
    listed = json.loads(CliRunner().invoke(main, ["jobs", str(tmp_path), "--json"]).stdout)["jobs"]
    found = [(job["store"], job["state"], job["tasks_done"]) for job in listed]
    assert found == [("a.zarr", "finished", 8), ("deep/<b>.zarr", "stalled", 6)]
    assert "6 of 8" in CliRunner().invoke(main, ["jobs", str(tmp_path)]).stdout
    assert CliRunner().invoke(main, ["jobs", str(tmp_path / "none")]).exit_code == 2
    assert "&lt;b&gt;.zarr" in dm.Job(tmp_path / "deep/<b>.zarr")._repr_html_()
