"""A connection whose peer has died leaves the others alone."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from daskmux.cluster.connect import Connection
from tests.cluster.processes import wait_for


def connected(security):
    listening = security.get_listen_args("scheduler")["ssl_context"]
    connecting = security.get_connection_args("worker")["ssl_context"]
    with socket.create_server(("127.0.0.1", 0)) as server, ThreadPoolExecutor(1) as thread:
        worker = thread.submit(
            connecting.wrap_socket, socket.create_connection(server.getsockname())
        )
        return listening.wrap_socket(server.accept()[0], server_side=True), worker.result()


def cannot_write(end):
    with suppress(OSError):
        return not end.send(b"x")
    return True


@pytest.mark.parametrize("side", [0, 1], ids=["listening", "connecting"])
def test_a_write_to_a_dead_peer_breaks_no_other_connection(side):
    security = Connection.create().security
    lost, healthy = connected(security), connected(security)
    with lost[side], healthy[0], healthy[1]:
        healthy[1 - side].send(b"x")
        assert healthy[side].recv(1) == b"x"  # That ends the handshake, which clears errors too.
        lost[1 - side].close()
        wait_for(lambda: cannot_write(lost[side]))
        healthy[side].setblocking(False)
        with pytest.raises(ssl.SSLWantReadError):
            healthy[side].recv(1)
