"""TLS connections that fail one at a time.

After a write to a dead peer, Python leaves the error in OpenSSL's queue. The thread's other
connections then fail with it too (CPython issue 148594), so one lost worker could end a cluster.
"""

import functools
import ssl
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import distributed


class Security(distributed.Security):
    """Dask's settings for TLS, with sockets that keep their errors to themselves."""

    def get_connection_args(self, role: str) -> dict[str, Any]:
        return _with_own_sockets(distributed.Security.get_connection_args(self, role))

    def get_listen_args(self, role: str) -> dict[str, Any]:
        return _with_own_sockets(distributed.Security.get_listen_args(self, role))


def _leaving_no_error(method: Callable[..., Any]) -> Any:
    @functools.wraps(method)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except OSError as error:
            if not isinstance(error, ssl.SSLError):
                _empty_error_queue()
            raise

    return call


def _empty_error_queue() -> None:
    """Python has no call for this, but does it whenever it refuses a list of ciphers."""
    with suppress(ssl.SSLError):
        ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).set_ciphers("none")


class _Socket(ssl.SSLSocket):
    do_handshake = _leaving_no_error(ssl.SSLSocket.do_handshake)
    read = _leaving_no_error(ssl.SSLSocket.read)
    send = _leaving_no_error(ssl.SSLSocket.send)


def _with_own_sockets(arguments: dict[str, Any]) -> dict[str, Any]:
    if context := arguments["ssl_context"]:
        context.sslsocket_class = _Socket
    return arguments
