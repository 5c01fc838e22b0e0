"""A job that waits for its first worker, as in a SLURM queue."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from distributed import Client, LocalCluster

import daskmux as dm


@pytest.mark.slow
def test_a_job_that_waited_for_a_worker_does_not_take_anothers_store(store):
    first = dm.planted_multiplex(groups=2, copies=2)
    late = first.select(layers=first.layers[:3])
    options = {"processes": False, "dashboard_address": "127.0.0.1:0"}
    with (
        ThreadPoolExecutor(1) as pool,
        LocalCluster(n_workers=0, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        waiting = pool.submit(dm.reduce, late, store=store, client=client)
        time.sleep(1)
        assert not waiting.done()
        result = dm.reduce(first, store=store)
        cluster.scale(1)
        with pytest.raises(dm.InputError, match="another job"):
            waiting.result(60)
    assert dm.Job(store).resume().result().identical(result)
