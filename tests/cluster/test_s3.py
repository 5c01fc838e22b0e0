"""Stores on a real S3 server on loopback, named by DASKMUX_S3_ENDPOINT."""

import os
import socket
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from urllib.parse import urlsplit

import fsspec
import pytest
import xarray as xr

import daskmux as dm
from daskmux.jobs import statuses_under
from daskmux.store.location import Location
from tests.cluster.processes import serving, setting, wait_for
from tests.runtime.toy import logged_runs, toy
from tests.store.races import race


class Relay:
    """Passes connections on to the server, until it is told to be down."""

    def __init__(self, server):
        self.server, self.is_down, self.dropped = server, False, 0
        self.listener = socket.create_server(("127.0.0.1", 0))
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        while True:
            near, far = self.listener.accept()[0], socket.create_connection(self.server)
            for ends in ((near, far), (far, near)):
                ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=self._pass_on, args=ends, daemon=True).start()

    def _pass_on(self, source, target):
        with source, suppress(OSError):
            while (received := source.recv(2**16)) and not self.is_down:
                target.sendall(received)
            self.dropped += bool(received)
            source.shutdown(socket.SHUT_RDWR)
            target.shutdown(socket.SHUT_RDWR)


@pytest.fixture(scope="module")
def relay():
    endpoint = urlsplit(setting("DASKMUX_S3_ENDPOINT"))
    relay = Relay((endpoint.hostname, endpoint.port))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{relay.listener.getsockname()[1]}")
        yield relay


@pytest.fixture
def bucket(relay):
    files, name = fsspec.filesystem("s3", use_listings_cache=False), f"test-{uuid.uuid4().hex}"
    files.mkdir(name)
    yield f"s3://{name}"
    for key in files.find(name):
        files.rm_file(key)
    files.rmdir(name)


def test_a_store_is_filled_extended_mended_and_replaced(bucket, tmp_path):
    files = fsspec.filesystem("s3", use_listings_cache=False)
    store, log = f"{bucket}/toy.zarr", tmp_path / "log"
    toy(store=store, runs=6, log=log)
    toy(store=store, log=log)
    assert logged_runs(log) == list(range(10))
    xr.testing.assert_equal(xr.open_zarr(store).value.load(), toy().value)
    for key in files.find(store):
        assert os.environ["AWS_SECRET_ACCESS_KEY"].encode() not in files.cat(key)

    files.rm(f"{store}/value/c/1/0")
    with pytest.raises(dm.JobError, match="missing or corrupt"):
        dm.open(store)
    xr.testing.assert_identical(toy(store=store), toy())
    xr.testing.assert_identical(toy(store=store, scale=2.0, overwrite=True), toy(scale=2.0))
    with pytest.raises(dm.InputError, match="not a daskmux store"):
        toy(store=bucket, overwrite=True)


def test_of_many_that_create_an_object_one_succeeds(bucket):
    with ThreadPoolExecutor(8) as pool:
        for key in "abcde":
            creators = [pool.submit(Location(bucket).create, key, bytes([i])) for i in range(8)]
            assert sum(creator.result() for creator in creators) == 1


@pytest.mark.parametrize("name", ["g=[0, 0.5].zarr", "run[1].zarr", "run*.zarr"])
def test_overwrite_takes_no_name_for_a_pattern(bucket, name):
    toy(store=f"{bucket}/run1.zarr")
    toy(store=f"{bucket}/{name}")
    result = toy(store=f"{bucket}/{name}", runs=4, scale=2.0, overwrite=True)
    xr.testing.assert_identical(result, toy(runs=4, scale=2.0))
    assert Location(f"{bucket}/{name}").get("value/c/1/0") is None
    xr.testing.assert_identical(dm.open(f"{bucket}/run1.zarr"), toy())
    assert sorted(store for store, _ in statuses_under(bucket)) == sorted([name, "run1.zarr"])


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_racing_jobs_give_a_refusal_or_the_clean_result(bucket, monkeypatch, seed):
    race(f"{bucket}/toy.zarr", seed, monkeypatch)


def test_a_job_waits_out_an_outage(relay, bucket, tmp_path):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(toy, store=f"{bucket}/toy.zarr", pause=0.5, log=tmp_path / "log")
        wait_for(lambda: logged_runs(tmp_path / "log"))
        relay.is_down = True
        time.sleep(3)
        relay.is_down = False
        assert relay.dropped > 0
        xr.testing.assert_identical(running.result(), toy())


@pytest.mark.slow
def test_fao_and_a_sweep_run_detached(bucket, run_detached_jobs, tmp_path):
    with serving(tmp_path / "cluster.json", "--workers", 2):
        run_detached_jobs(tmp_path / "cluster.json", bucket)
