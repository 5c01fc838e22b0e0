"""Callers whose current client cannot be waited on, and requests that cannot fit."""

import subprocess
import sys

import pytest

import daskmux as dm
from daskmux.runtime.plan import Plan, Spec, Variable
from daskmux.runtime.runner import execute

PRELUDE = """
import asyncio, multiprocessing, pytest, daskmux as dm
from distributed import Client
LOCAL = dict(processes=False, protocol="tcp", host="127.0.0.1", dashboard_address="127.0.0.1:0")
def layers(**options):
    return dm.entropy(dm.planted_multiplex(30), **options).sizes["layer"]
"""
ASYNCHRONOUS = """
async def main():
    async with Client(asynchronous=True, **LOCAL) as client:
        with pytest.raises(dm.InputError, match="asyncio.to_thread"):
            layers()
        assert await asyncio.to_thread(layers, client=client) == 12
asyncio.run(main())
"""
FORKED = """
def child():
    with pytest.raises(dm.InputError, match="forked"):
        layers(client=client)
    return layers(store="child.zarr")
with Client(**LOCAL) as client:
    assert layers(store="parent.zarr") == 12
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(child).get(60) == 12
"""


@pytest.mark.slow
@pytest.mark.parametrize("script", [ASYNCHRONOUS, FORKED], ids=["asynchronous", "forked"])
def test_a_client_that_cannot_be_waited_on(script, tmp_path):
    subprocess.run([sys.executable, "-c", PRELUDE + script], cwd=tmp_path, check=True, timeout=180)


def test_a_result_too_large_for_memory_is_refused():
    plan = Plan(Spec("huge", {}), {"x": 10**13}, {"y": Variable(("x",), "f8", "y")}, [])
    with pytest.raises(dm.InputError, match=r"needs 72\.76 TiB of memory.*Give it a store"):
        execute(plan)
