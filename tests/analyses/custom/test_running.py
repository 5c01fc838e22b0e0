"""Ensembles in a store, on processes and on a cluster."""

import json
import os
import time

import dask
import numpy as np
import psutil
import pytest
import xarray as xr

import daskmux as dm
from daskmux.analyses.custom import ensemble_plan
from daskmux.runtime import processes

NET = dm.Multiplex.from_matrices([1 - np.eye(4)])


@pytest.fixture
def pilot_says(monkeypatch):
    """Sets the time of a call, as the pilot would have measured it."""
    run_pilot = ensemble_plan.run_pilot
    monkeypatch.setattr(processes, "WORTH_PROCESSES_SECONDS", np.inf)

    def set_seconds(seconds):
        monkeypatch.setattr(
            ensemble_plan, "run_pilot", lambda *given: run_pilot(*given) | {"seconds": seconds}
        )

    return set_seconds


def reading(file):
    """A function whose fingerprint stays the same when `file` changes, as with a helper."""

    def scaled(net, rng):
        return float(file.read_text()) * rng.random()

    file.write_text("1")
    return scaled


def chunk_of(store):
    document = json.loads((store / "value" / "zarr.json").read_text())
    return document["chunk_grid"]["configuration"]["chunk_shape"]


@pytest.mark.parametrize(("seconds", "chunk"), [(1e-3, 100), (0.05, 2), (60, 1)])
def test_the_cut_follows_the_pilot_and_the_store_keeps_it(pilot_says, tmp_path, seconds, chunk):
    function, store = reading(tmp_path / "scale"), tmp_path / "store"
    pilot_says(seconds)
    dm.ensemble(function, NET, runs=5, store=store)
    pilot_says(0.01)
    extended = dm.ensemble(function, NET, runs=9, store=store)
    assert chunk_of(store) == [chunk]
    xr.testing.assert_identical(extended, dm.ensemble(function, NET, runs=9))
    xr.testing.assert_identical(
        dm.ensemble(function, NET, runs=3, store=store), dm.ensemble(function, NET, runs=3)
    )


@pytest.mark.parametrize("runs", [3, 5, 9], ids=["fewer", "finished", "more"])
def test_a_changed_helper_is_caught_before_the_store_is_used(tmp_path, runs):
    function, store = reading(tmp_path / "scale"), tmp_path / "store"
    first = dm.ensemble(function, NET, runs=5, store=store)
    (tmp_path / "scale").write_text("2")
    with pytest.raises(dm.InputError, match="scaled no longer gives the value"):
        dm.ensemble(function, NET, runs=runs, store=store)
    xr.testing.assert_identical(dm.open(store), first)
    again = dm.ensemble(function, NET, runs=5, store=store, overwrite=True)
    xr.testing.assert_equal(again.value, 2 * first.value)


def test_a_changed_function_is_another_job(tmp_path):
    dm.ensemble(lambda net: 1, NET, store=tmp_path)
    with pytest.raises(dm.InputError, match="another job: it differs in function"):
        dm.ensemble(lambda net: 2, NET, store=tmp_path)


def test_an_error_names_its_point_and_loses_nothing(pilot_says, tmp_path, cli, monkeypatch):
    # Dask breaks ties by the graph's random name, and could run the failing point last.
    monkeypatch.setattr("dask.local.order", lambda nodes, **_: {key: key[1] for key in nodes})

    def draw(rng, size):
        return [1 - np.eye(size)]

    def nodes(net):
        if len(net.nodes) == 4 and not (tmp_path / "mended").exists():
            raise KeyError("no such luck")
        return len(net.nodes)

    def run():
        model = dm.Model(draw, size=3)
        return dm.ensemble(nodes, model, sweep={"size": [3, 4, 5]}, runs=1, store="store")

    pilot_says(1)
    expected = "At size=4, run 0: Your function nodes raised KeyError: 'no such luck'"
    with dask.config.set(num_workers=1), pytest.raises(dm.JobError) as caught:
        run()
    status = dm.Job("store").status()
    assert str(caught.value).startswith(expected)
    assert status.error.startswith(expected) and 'raise KeyError("no such luck")' in status.error
    assert dm.open("store", partial=True).value.sum() in (3, 5), "one end of the sweep is done"

    refusal = cli("resume", "store")
    call = "dm.ensemble(nodes, dm.Model(draw, size=3), sweep={'size': [3, 4, 5]}, runs=1, seed=0"
    assert refusal.exit_code == 2 and call in refusal.stderr
    (tmp_path / "mended").touch()
    assert run().value_mean.values.tolist() == [3, 4, 5]


@pytest.mark.parametrize("in_batch", [False, True])
def test_an_attack_that_is_a_function_is_checked_too(tmp_path, in_batch):
    def from_file(net, rng):
        return json.loads((tmp_path / "order").read_text())

    def run():
        star = dm.Multiplex.from_edges(
            [0] * 5, [0] * 5, range(1, 6), nodes=6, layers=1, directed=False
        )
        options = {"attack": from_file, "runs": 2, "store": tmp_path / "store"}
        return (
            dm.batch(dm.robustness, [star], **options)
            if in_batch
            else dm.robustness(star, **options)
        )

    (tmp_path / "order").write_text("[0, 1, 2, 3, 4, 5]")
    xr.testing.assert_identical(run(), run())
    with pytest.raises(dm.InputError, match="repeat the call"):
        dm.Job(tmp_path / "store").resume()
    (tmp_path / "order").write_text("[5, 4, 3, 2, 1, 0]")
    with pytest.raises(dm.InputError, match="from_file no longer gives"):
        run()


def test_a_store_holds_no_code(tmp_path):
    def measure(net):
        return len("a secret in the code")

    dm.ensemble(measure, NET, store=tmp_path)
    stored = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert b"secret" not in stored and b"cloudpickle" not in stored


@pytest.mark.slow
def test_without_a_cluster_it_runs_in_processes_that_open_no_port():
    def where(net):
        time.sleep(0.1)
        own = psutil.Process()
        ports = own.net_connections("inet") if own.ppid() == parent else []
        return {"process": os.getpid(), "ports": len(ports)}

    parent, before = os.getpid(), psutil.Process().net_connections("inet")
    with dask.config.set(num_workers=2):
        result = dm.ensemble(where, NET, runs=40)
    children = set(result.process.values.astype(int).tolist()) - {parent}
    assert len(children) == 2 and not result.ports.any()
    assert len(psutil.Process().net_connections("inet")) <= len(before)
    assert not any(map(psutil.pid_exists, children))


@pytest.mark.slow
def test_a_function_that_kills_its_process_fails_the_job(monkeypatch):
    monkeypatch.setattr(processes, "WORTH_PROCESSES_SECONDS", 0)
    parent = os.getpid()
    with dask.config.set(num_workers=2), pytest.raises(dm.JobError, match=r"process .* died"):
        dm.ensemble(lambda net: 1 if os.getpid() == parent else os._exit(1), NET, runs=4)


@pytest.mark.slow
def test_the_pilot_and_the_calls_run_on_the_cluster(client, tmp_path):
    parent = os.getpid()

    def elsewhere(net):
        assert os.getpid() != parent
        return 1

    for runs in (3, 6):
        assert dm.ensemble(elsewhere, NET, runs=runs, store=tmp_path, client=client).value_mean == 1
