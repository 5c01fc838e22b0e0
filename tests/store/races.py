"""Races, kills, overwrites and resumes different jobs on one store."""

import contextvars
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

import dask
import xarray as xr

import daskmux as dm
from daskmux.store.holding import read_holding
from daskmux.store.location import Location
from tests.runtime.toy import toy
from tests.store.folders import Killed

ROUNDS, RIVALS = 4, 3
_clean = cache(toy)
_fate = contextvars.ContextVar("fate")


def race(store, seed, monkeypatch):
    """The seed fixes the jobs and their faults. The order of their threads is left to chance."""
    rng, real_write = random.Random(seed), Location._write
    monkeypatch.setattr(Location, "__init__", _with_fate(Location.__init__))

    def write(location, key, content, mode):
        location.fate(key)
        real_write(location, key, content, mode)

    monkeypatch.setattr(Location, "_write", write)
    if seed % 2:  # deletes are denied
        monkeypatch.setattr(Location, "delete", lambda location, keys: None)

    # With so little patience, slow writers outlast the wait for them.
    with dask.config.set({"daskmux.stall-seconds": 0.2}), ThreadPoolExecutor(RIVALS) as pool:
        for _ in range(ROUNDS):
            rivals = [
                (store, _job(rng), rng.random() < 0.4, _draw_fate(rng)) for _ in range(RIVALS)
            ]
            for running in [pool.submit(contextvars.Context().run, _try, *one) for one in rivals]:
                running.result()
            with suppress(dm.InputError, dm.JobError):
                _check_clean(dm.open(store).load())
            if rng.random() < 0.5:
                _resume(store)
        _resume(store)
        job = _job(rng)
        xr.testing.assert_identical(toy(store=store, overwrite=True, **job), _clean(**job))
        xr.testing.assert_equal(xr.open_zarr(store).value.load(), _clean(**job).value)


def _job(rng):
    return {
        "scale": rng.choice([1.0, 2.0]),
        "runs": rng.choice([3, 6, 9]),
        "version": rng.choice([1, 1, 1, 2]),
        "cut": rng.choice([0, 0, 1]),
    }


def _draw_fate(rng):
    """What happens before each write of one process: a long delay at one, and death at another."""
    slow_at, killed_at, writes = rng.randrange(50), rng.randrange(90), 0

    def before_write(key):
        nonlocal writes
        if key.startswith("job/beats"):  # their number depends on the clock
            return
        writes += 1
        if writes == slow_at:
            time.sleep(0.3)
        if writes > killed_at:
            raise Killed

    return before_write


def _with_fate(init):
    def init_with_fate(location, url):
        init(location, url)
        location.fate = _fate.get(lambda key: None)

    return init_with_fate


def _try(store, job, overwrite, fate):
    _fate.set(fate)
    with suppress(dm.InputError, dm.JobError, Killed):
        result = toy(store=store, overwrite=overwrite, **job).load()
        xr.testing.assert_identical(result, _clean(**job))


def _job_in(attrs):
    return {**json.loads(attrs["parameters"]), "version": attrs["analysis_version"]}


def _check_clean(result):
    xr.testing.assert_identical(result, _clean(**_job_in(result.attrs)))


def _resume(store):
    """Whatever has happened, the job that holds the store can be finished."""
    if held := read_holding(Location(store)):
        _check_clean(toy(store=store, **_job_in(held.manifest.attrs)))
        _check_clean(dm.open(store))
