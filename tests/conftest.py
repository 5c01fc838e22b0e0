import json
import os
import signal
from pathlib import Path

import pytest
from click.testing import CliRunner

from daskmux.cli import main

# No test may make an S3 client look for real keys, or for a cloud's metadata address.
os.environ.update(
    AWS_ACCESS_KEY_ID="dummy-key-id",
    AWS_SECRET_ACCESS_KEY="dummy-secret-key",
    AWS_DEFAULT_REGION="us-east-1",
    AWS_EC2_METADATA_DISABLED="true",
)
# A shell's background job ignores Ctrl-C, and so would the processes that the tests start.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets."""
    if not os.environ.get("DASKMUX_DATA"):
        pytest.skip("DASKMUX_DATA is not set")
    return Path(os.environ["DASKMUX_DATA"]).resolve()


@pytest.fixture(scope="session")
def expected(data):
    """Reference reductions by name, from the folder beside the data."""
    return lambda name: json.loads((data.parent / "expected" / f"{name}.json").read_text())


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    return lambda *args: CliRunner().invoke(main, list(map(str, args)), catch_exceptions=False)


@pytest.fixture(scope="session")
def client():
    """Two worker processes on loopback. Analyses use it only when it is passed to them."""
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected
