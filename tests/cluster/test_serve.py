import json
import signal
import socket
import ssl
import stat
from contextlib import suppress
from types import SimpleNamespace

import psutil
import pytest
import xarray as xr
from distributed import Client

import daskmux as dm
from daskmux.cluster.connect import Connection
from daskmux.runtime.preflight import current_client
from tests.cluster.processes import DASKMUX, serving, started, wait_for
from tests.runtime.toy import toy


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A served cluster of one local worker, and one that joined it."""
    folder = tmp_path_factory.mktemp("cluster")
    file, log = folder / "cluster.json", folder / "log"
    with (
        log.open("w") as output,
        serving(file, "--workers", 1, stderr=output) as scheduler,
        started(*DASKMUX, "worker", file, "--workers", 1, stderr=output) as worker,
    ):
        with dm.connect(file) as client:
            client.wait_for_workers(2, timeout=180)
        yield SimpleNamespace(file=file, log=log, processes=[scheduler, worker])


def listening(*processes):
    parents = [psutil.Process(process.pid) for process in processes]
    family = parents + [child for parent in parents for child in parent.children(recursive=True)]
    return [c.laddr for each in family for c in each.net_connections() if c.status == "LISTEN"]


def test_only_the_owner_can_read_the_file(cluster):
    assert stat.S_IMODE(cluster.file.stat().st_mode) == 0o600


def test_every_listening_socket_is_on_loopback_and_asks_for_the_credentials(cluster):
    addresses = listening(*cluster.processes)
    assert len(addresses) == 5, "a scheduler, two nannies and two workers"
    ours = Connection.read(cluster.file)
    trusted = ours.security.get_connection_args("client")["ssl_context"]
    anonymous = ssl.create_default_context(cadata=ours.certificate)
    anonymous.check_hostname = False
    anonymous.verify_flags &= ~ssl.VERIFY_X509_STRICT

    def greeting(context, address):
        with socket.create_connection(address, 60) as plain, context.wrap_socket(plain) as secure:
            return secure.recv(1)

    for address in addresses:
        assert address.ip == "127.0.0.1"
        assert greeting(trusted, address)
        with suppress(ssl.SSLError, ConnectionResetError):
            assert greeting(anonymous, address) == b""


def test_a_client_without_the_credentials_is_turned_away(cluster, tmp_path):
    address = Connection.read(cluster.file).address
    Connection.create(address).write(tmp_path / "other.json")
    for attempt in (tmp_path / "other.json", address, address.replace("tls", "tcp")):
        with pytest.raises(dm.InputError, match="Cannot connect"):
            dm.connect(attempt, timeout=0.5)
    assert current_client() is None


def test_a_job_outlives_its_client_and_no_key_is_left_anywhere(cluster, tmp_path):
    with dm.connect(cluster.file) as client:
        job = dm.submit(toy, store=tmp_path / "toy.zarr", client=client, pause=0.3)
    xr.testing.assert_identical(job.result(timeout=120), toy())
    secret = json.loads(cluster.file.read_text())["key"].splitlines()[3]
    assert secret not in repr(Connection.read(cluster.file))
    for path in [cluster.log, *tmp_path.rglob("*")]:
        assert path.is_dir() or secret.encode() not in path.read_bytes()


def test_the_address_of_an_ordinary_cluster_works(client):
    with dm.connect(client.scheduler.address) as connected:
        assert isinstance(connected, Client)
        assert toy(client=connected).best == 1


def test_serve_writes_over_no_file_in_use(cluster, cli, tmp_path):
    (tmp_path / "notes.json").write_text("{}")
    for file, said in [(cluster.file, "still runs"), ("notes.json", "not a connection file")]:
        before = (tmp_path / file).read_bytes()
        outcome = cli("serve", file)
        assert (outcome.exit_code, said in outcome.stderr) == (2, True)
        assert (tmp_path / file).read_bytes() == before


def test_a_file_that_others_can_read_is_refused(tmp_path):
    Connection.create("tls://127.0.0.1:1").write(tmp_path / "cluster.json")
    (tmp_path / "cluster.json").chmod(0o644)
    with pytest.raises(dm.InputError, match="chmod 600"):
        dm.connect(tmp_path / "cluster.json")


def test_a_signal_ends_the_cluster_and_removes_its_file(tmp_path):
    with serving(tmp_path / "cluster.json", "--workers", 0, "--dashboard", 0) as process:
        assert [address.ip for address in listening(process)] == ["127.0.0.1"] * 2
        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 0
    assert not (tmp_path / "cluster.json").exists()


def test_prepared_credentials_are_reused(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    file = tmp_path / "cluster.json"
    assert cli("serve", file, "--prepare", "--port", port, "--advertise", "head").exit_code == 0
    assert Connection.read(file).address == f"tls://head:{port}"
    with started(*DASKMUX, "serve", file, "--reuse", "--port", port, "--workers", 0) as process:
        wait_for(lambda: listening(process))
        with dm.connect(file, address=f"127.0.0.1:{port}") as client:
            assert client.nthreads() == {}


@pytest.mark.slow
def test_a_detached_task_that_kills_its_workers_fails_the_job(cluster, tmp_path):
    with dm.connect(cluster.file) as client:
        job = dm.submit(toy, store=tmp_path / "toy.zarr", client=client, fault="die")
    assert "stage draw died" in job.wait(timeout=240).error
    with dm.connect(cluster.file) as client, pytest.raises(dm.JobError, match="stage draw died"):
        toy(client=client, fault="die")
