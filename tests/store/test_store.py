import errno
import json
import re
import shutil
import threading
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import dask
import numpy as np
import psutil
import pytest
import xarray as xr

import daskmux as dm
from daskmux.runtime import resources
from daskmux.store import log as job_log
from daskmux.store.location import Location
from tests.runtime.toy import logged_runs, plain, toy
from tests.store.folders import Killed, contents


def test_memory_and_store_give_the_plain_answer(store):
    result = toy()
    np.testing.assert_array_equal(result.value, plain(10))
    np.testing.assert_allclose(result.average, plain(10).mean(axis=0))
    assert result.best == 1
    assert "part" not in result
    xr.testing.assert_identical(toy(store=store), result)
    xr.testing.assert_identical(dm.open(store), result)
    xr.testing.assert_identical(toy(store="memory://toy.zarr", overwrite=True), result)


def test_threads_open_no_port(store):
    def ports():
        return {c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"}

    before = ports()
    with ThreadPoolExecutor() as pool:
        running = pool.submit(toy, store=store, pause=0.1)
        while not running.done():
            assert ports() <= before
    assert running.result().best == 1


def test_xarray_opens_a_store_without_a_warning(store):
    toy(store=store)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        opened = xr.open_zarr(store).load()
    np.testing.assert_array_equal(opened.value.sel(label="Genève"), plain(10)[:, 0])
    assert opened.value.units == "m"


def test_a_finished_store_is_neither_computed_nor_written_again(store, log):
    toy(store=store)
    before = contents(store)
    assert toy(store=store, log=log).best == 1
    assert logged_runs(log) == []
    assert contents(store) == before


def test_more_runs_compute_only_the_new_ones(store, log):
    for runs in (2, 3, 10, 12, 13):
        xr.testing.assert_identical(toy(store=store, runs=runs, log=log), toy(runs=runs))
    assert logged_runs(log) == list(range(13))


def test_an_earlier_result_never_shows_a_later_jobs_values(store):
    returned, opened = toy(store=store), dm.open(store)
    toy(store=store, runs=12)
    xr.testing.assert_identical(returned, toy())
    with pytest.raises(dm.JobError, match="Open it again"):
        opened.average.load()


def test_an_error_of_an_earlier_attempt_does_not_stop_a_resumed_job(store):
    with pytest.raises(dm.JobError):
        toy(store=store, fault="bug")
    location = Location(store)
    first = replace(job_log.last_entry(location), number=0, stopped=None, error=None)
    resumed = job_log.append(location, replace(first, number=1, attempt="second"))
    job_log.record_failure(location, first, dm.JobError("cancelled"))
    assert job_log.last_entry(location) == resumed


def test_progress_gives_the_time_left(capsys):
    with dask.config.set(num_workers=1):
        toy(pause=0.4, progress=True)
    assert re.search(r"^toy \d+%, [\d:]+ gone, [\d:]+ left$", capsys.readouterr().err, re.M)


def test_fewer_runs_come_from_the_store_and_leave_it_alone(store, log):
    toy(store=store, runs=13)
    before = contents(store)
    xr.testing.assert_identical(toy(store=store, runs=6, log=log), toy(runs=6))
    assert logged_runs(log) == []
    assert contents(store) == before


def test_an_unfinished_extension_hides_the_old_mean(store):
    toy(store=store, runs=6)
    with pytest.raises(dm.JobError):
        toy(store=store, runs=12, fault="bug")
    partial = dm.open(store, partial=True)
    np.testing.assert_array_equal(partial.value[:6], plain(6))
    assert partial.average.isnull().all()


def test_another_job_is_refused_and_left_as_it_was(store):
    toy(store=store)
    before = contents(store)
    with pytest.raises(dm.InputError, match="another job: it differs in scale"):
        toy(store=store, scale=2.0)
    assert contents(store) == before


def test_overwrite_replaces_the_job_and_keeps_the_users_files(store):
    toy(store=store, runs=20)
    (store / "notes.txt").write_text("mine")
    toy(store=store / "inner.zarr")
    xr.testing.assert_identical(toy(store=store, scale=2.0, overwrite=True), toy(scale=2.0))
    assert (store / "notes.txt").read_text() == "mine"
    xr.testing.assert_identical(dm.open(store / "inner.zarr"), toy())


@pytest.mark.parametrize("change", [{"runs": 4}, {"runs": 2, "scale": 2.0, "overwrite": True}])
def test_a_late_write_cannot_land_in_the_job_that_follows(store, monkeypatch, change):
    real_put, is_writing = Location.put, threading.Event()

    def put(location, objects, **options):
        if "value/c/0/0" in objects and not is_writing.is_set():
            is_writing.set()
            time.sleep(1.5)
        real_put(location, objects, **options)

    monkeypatch.setattr(Location, "put", put)
    with ThreadPoolExecutor() as pool:
        earlier = pool.submit(toy, store=store, runs=2)
        is_writing.wait()
        toy(store=store, **change)
        assert isinstance(earlier.exception(), dm.JobError)
    xr.testing.assert_identical(dm.open(store), toy(**change))


@pytest.mark.parametrize(
    "options", [{"overwrite": "no"}, {"store": {}}, {"store": ""}, {"store": "~nosuchuser/x"}]
)
def test_mistaken_options_are_refused(options):
    with pytest.raises(dm.InputError):
        toy(**options)


def test_a_file_url_names_the_same_place_as_its_path(tmp_path):
    toy(store=(tmp_path / "my store").as_uri())
    assert dm.open(tmp_path / "my store").best == 1


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize("name", ["thesis.tex", "zarr.json", "inner/data.partial"])
def test_a_folder_that_is_no_store_is_never_written(store, name, overwrite):
    (store / name).parent.mkdir(parents=True)
    (store / name).write_text('{"zarr_format": 3, "node_type": "group"}')
    before = contents(store)
    with pytest.raises(dm.InputError, match="not a daskmux store"):
        toy(store=store, overwrite=overwrite)
    assert contents(store) == before


def test_a_file_is_not_taken_for_a_store(store):
    store.write_text("mine")
    with pytest.raises(dm.InputError, match="not a daskmux store"):
        toy(store=store, overwrite=True)
    assert store.read_text() == "mine"


def test_a_later_format_is_refused(store):
    toy(store=store)
    root = json.loads((store / "zarr.json").read_text())
    root["attributes"]["daskmux_format"] += 1
    (store / "zarr.json").write_text(json.dumps(root))
    with pytest.raises(dm.InputError, match="Upgrade daskmux"):
        dm.open(store)


@pytest.mark.parametrize("keep", [None, 0, 10, -1])
@pytest.mark.parametrize("chunk", ["value/c/1/0", "nothing/c/1"])
def test_a_damaged_chunk_is_never_a_value_and_is_redone(store, log, chunk, keep):
    toy(store=store)
    opened_earlier = dm.open(store)
    if keep is None:
        (store / chunk).unlink()
    else:
        (store / chunk).write_bytes((store / chunk).read_bytes()[:keep])
    for read in (lambda: dm.open(store).load(), opened_earlier.load):
        with pytest.raises(dm.JobError, match=f"{chunk} is missing or corrupt"):
            read()
    xr.testing.assert_identical(toy(store=store, log=log), toy())
    assert logged_runs(log) == [4, 5, 6, 7]


def test_a_damaged_input_is_named_and_mended(store):
    toy(store=store)
    (store / "input/weights/c/0").write_bytes(b"x")
    with pytest.raises(dm.JobError, match="again from its input"):
        _ = dm.Job(store).spec
    toy(store=store)
    assert dm.Job(store).spec.inputs["weights"].tolist() == [1.5, 2.0, 0.25]


@pytest.mark.parametrize(("fault", "kind"), [("bug", dm.JobError), ("input", dm.InputError)])
def test_a_failed_job_keeps_its_error_and_its_finished_part(store, log, fault, kind):
    with pytest.raises(kind, match="run 9 is cursed"), dask.config.set(num_workers=3):
        toy(store=store, fault=fault)
    status = dm.Job(store).status()
    assert status.state == "failed"
    assert "run 9 is cursed" in status.error
    with pytest.raises(dm.JobError, match="not finished"):
        dm.open(store)
    partial = dm.open(store, partial=True)
    np.testing.assert_array_equal(partial.value[:8], plain(8))
    assert partial.value[8:].isnull().all()
    xr.testing.assert_identical(toy(store=store, log=log), toy())
    assert logged_runs(log) == [8, 9]


@pytest.mark.parametrize("runs_before", [0, 6])
def test_a_job_that_dies_at_any_write_resumes(tmp_path, monkeypatch, runs_before):
    """Each object is one atomic write, so these are all the states that a kill can leave."""
    real_write, whole = Location._write, toy()

    def write(location, key, content, mode):
        nonlocal writes_left
        if not key.startswith("job/beats"):
            writes_left -= 1
            if writes_left < 0:
                raise Killed
        real_write(location, key, content, mode)

    for allowed in range(1000):
        store, log = tmp_path / f"{allowed}.zarr", tmp_path / f"{allowed}.log"
        if runs_before:
            toy(store=store, runs=runs_before, log=log)
        writes_left = allowed
        with monkeypatch.context() as patch, dask.config.set(num_workers=1):
            patch.setattr(Location, "_write", write)
            try:
                toy(store=store, log=log)
                break
            except Killed:
                pass
        xr.testing.assert_identical(toy(store=store, log=log), whole)
        assert len(logged_runs(log)) <= 10 + 4, "only the task in flight may be redone"
    assert allowed > 15


def test_a_full_disk_is_named_and_the_job_resumes(store, monkeypatch):
    real_put = Location.put

    def put(location, objects, **options):
        if "value/c/2/0" in objects:
            raise OSError(errno.ENOSPC, "No space left on device")
        real_put(location, objects, **options)

    with monkeypatch.context() as patch:
        patch.setattr(Location, "put", put)
        with pytest.raises(dm.JobError, match="No space left on device"):
            toy(store=store)
    xr.testing.assert_identical(toy(store=store), toy())


def test_a_store_that_vanishes_for_good_is_not_made_again(store, log):
    with dask.config.set({"daskmux.outage-seconds": 0.2}), ThreadPoolExecutor() as pool:
        running = pool.submit(toy, store=store, pause=1, log=log)
        while not logged_runs(log):
            time.sleep(0.01)
        shutil.rmtree(store)
        with pytest.raises(dm.JobError, match="gone"):
            running.result()
    assert not store.exists()


def test_status_follows_a_job_and_cancel_stops_it(store, log):
    job = dm.Job(store)
    with dask.config.set(num_workers=1), ThreadPoolExecutor() as pool:
        running = pool.submit(toy, store=store, runs=400, pause=0.05, log=log)
        while len(logged_runs(log)) < 12:
            time.sleep(0.01)
        status = job.status()
        assert (status.state, status.tasks) == ("running", 202)
        assert status.seconds_left > 1
        with pytest.raises(TimeoutError):
            job.wait(timeout=0)
        assert job.cancel().state == "cancelled"
        with pytest.raises(dm.JobError, match="cancelled"):
            running.result()
    assert len(logged_runs(log)) < 400
    with pytest.raises(dm.JobError, match="cancelled"):
        job.result()


def test_a_task_that_cannot_fit_is_refused_before_anything_is_written(store):
    with pytest.raises(dm.InputError, match=r"needs 1\.00 PiB of memory"):
        toy(store=store, memory=2**50)
    assert not store.exists()


def test_large_tasks_take_turns(monkeypatch):
    monkeypatch.setattr(resources, "memory_limit", lambda: 3 * 2**30)
    inside, most = [], []

    def task(_):
        with resources.reserved(2**30):
            inside.append(1)
            most.append(len(inside))
            time.sleep(0.05)
            inside.pop()

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(task, range(6)))
    assert max(most) == 2


def test_secrets_in_a_url_stay_out_of_messages():
    with pytest.raises(dm.InputError) as raised:
        toy(store="nosuch://user:hun/ter2@host/toy.zarr?token=abc123")
    assert "nosuch://host/toy.zarr" in str(raised.value)
    assert "ter2" not in str(raised.value)
    assert "abc123" not in str(raised.value)


@pytest.mark.parametrize(
    ("url", "shown"),
    [
        ("https://host/toy.zarr#token=abc", "https://host/toy.zarr"),
        ("s3://key:12/34@bucket/toy.zarr", "s3://bucket/toy.zarr"),
        ("https://host:8080/a@b.zarr", "https://host:8080/a@b.zarr"),
    ],
)
def test_a_url_is_shown_without_its_secrets(url, shown):
    assert str(Location(url)) == shown
