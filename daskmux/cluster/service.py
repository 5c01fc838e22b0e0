"""Dask's scheduler and workers, started with mutual TLS and with no HTTP port."""

import asyncio
import logging
import signal
import socket
import tempfile
from collections.abc import AsyncIterator, Awaitable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask.config
import dask.system
import distributed
from dask.utils import parse_bytes
from distributed.comm.addressing import (
    get_address_host_port,
    get_local_address_for,
    unparse_host_port,
)
from distributed.system import MEMORY_LIMIT

from daskmux.cluster.connect import Connection
from daskmux.errors import InputError, describe

_log = logging.getLogger("daskmux")
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_SETTINGS = {
    # Dask's value makes the C library return every array to the system, which slows kernels.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    # A stage with few tasks starts out on the worker that holds its input.
    "distributed.scheduler.work-stealing-interval": "200ms",
    "distributed.worker.profile.enabled": False,
    "logging.distributed": "warning",
}


class Scheduler(distributed.Scheduler):
    """Dask's opens an HTTP port, which has no password, even with the dashboard off."""

    def __init__(self, *args: Any, dashboard_address: str | None = None, **options: Any) -> None:
        self._wants_dashboard = options["dashboard"] = dashboard_address is not None
        super().__init__(*args, dashboard_address=dashboard_address, **options)

    def start_http_server(self, *args: Any, **options: Any) -> None:
        if self._wants_dashboard:
            distributed.Scheduler.start_http_server(self, *args, **options)


class Worker(distributed.Worker):
    """A worker without the HTTP port that Dask's always opens."""

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **{**options, "dashboard": False})

    def start_http_server(self, *args: Any, **options: Any) -> None:
        pass


@dataclass(frozen=True)
class Workers:
    """The worker processes to start on this host."""

    count: int | None = None
    """By default, enough to fill the cores that this process may use."""
    threads: int = 1
    memory_limit: str | None = None
    """For each process. By default an equal share of what this process may use."""


@dataclass(frozen=True)
class Listening:
    """Where a scheduler listens."""

    host: str = "127.0.0.1"
    port: int = 0
    advertise: str | None = None
    """The host name for the connection file, if others know this host by another."""
    dashboard: str | None = None

    def address(self, port: int) -> str:
        is_wildcard = self.host in ("0.0.0.0", "::")
        host = self.advertise or (socket.gethostname() if is_wildcard else self.host)
        return f"tls://{unparse_host_port(host, port)}"


def serve(file: Path, listening: Listening, workers: Workers, *, reuse: bool = False) -> None:
    """Run a scheduler and local workers until a signal ends them.

    New credentials go into `file`, which is removed at the end. With `reuse`, the file is only
    read, for the credentials that it already holds.
    """
    if not reuse:
        refuse_file_in_use(file)
    connection = Connection.read(file) if reuse else Connection.create()

    async def run() -> None:
        stop = _stop_on_signals()
        dashboard = listening.dashboard
        if dashboard is not None and not dashboard.rpartition(":")[0]:
            dashboard = f"127.0.0.1:{dashboard.lstrip(':')}"  # Dask would take every interface
        scheduler: distributed.Scheduler = Scheduler(
            protocol="tls",
            host=listening.host,
            port=listening.port,
            security=connection.security,
            dashboard_address=dashboard,
        )
        async with scheduler, _running(connection.at(scheduler.address), workers):
            published = connection.at(listening.address(scheduler.port))
            if not reuse:
                published.write(file)
            _log.info("Serving at %s. Connect with --cluster %s", published.address, file)
            try:
                await _first_of([stop.wait(), scheduler.finished()])
            finally:
                if not reuse:
                    file.unlink(missing_ok=True)

    _run(run(), f"serve at {listening.address(listening.port)}")


def join(connection: Connection, workers: Workers) -> None:
    """Run workers for a cluster until a signal or the cluster's end stops them."""

    async def run() -> None:
        stop = _stop_on_signals()
        async with _running(connection, workers) as nannies:
            _log.info("%d workers have joined %s", len(nannies), connection.address)
            await _first_of([stop.wait(), asyncio.gather(*(each.finished() for each in nannies))])

    _run(run(), f"join the cluster at {connection.address}")


def refuse_file_in_use(file: Path) -> None:
    """Only the connection file of a cluster that has ended may be written over."""
    if not file.exists():
        return
    try:
        address = Connection.read(file).address
    except InputError as error:
        raise InputError(f"{error} It is left as it is; choose another file.") from None
    try:
        socket.create_connection(get_address_host_port(address), timeout=3).close()
    except OSError, ValueError:
        return
    raise InputError(f"{file} belongs to a cluster that still runs at {address}. Choose another.")


@asynccontextmanager
async def _running(connection: Connection, workers: Workers) -> AsyncIterator[list[Any]]:
    count = workers.count
    if count is None:
        count = max(1, dask.system.CPU_COUNT // workers.threads)
    # Only the interface that leads to the scheduler. Left to itself, a nanny takes them all.
    host = get_local_address_for(connection.address).removeprefix("tls://") if count else None
    if count and workers.memory_limit and parse_bytes(workers.memory_limit) < 3e8:
        raise InputError(f"A worker needs 300MB or more; got {workers.memory_limit}.")
    async with AsyncExitStack() as stack:
        # Workers import from their scratch folder, so no other user may write there.
        scratch = stack.enter_context(tempfile.TemporaryDirectory(prefix="daskmux-"))
        nannies = [
            distributed.Nanny(
                connection.address,
                security=connection.security,
                protocol="tls",
                host=host,
                worker_class=Worker,
                nthreads=workers.threads,
                memory_limit=workers.memory_limit or MEMORY_LIMIT // count,
                local_directory=scratch,
                death_timeout=dask.config.get("daskmux.join-seconds", 60),
                silence_logs=logging.WARNING,
            )
            for _ in range(count)
        ]
        stack.push_async_callback(lambda: asyncio.gather(*(each.close() for each in nannies)))
        await asyncio.gather(*nannies)
        yield nannies


def _stop_on_signals() -> asyncio.Event:
    stop, loop = asyncio.Event(), asyncio.get_running_loop()
    for number in _SIGNALS:
        signal.signal(number, lambda *_: loop.call_soon_threadsafe(stop.set))
    return stop


async def _first_of(events: Iterable[Awaitable[Any]]) -> None:
    await asyncio.wait(map(asyncio.ensure_future, events), return_when=asyncio.FIRST_COMPLETED)


def _run(main: Any, purpose: str) -> None:
    logging.getLogger("distributed").setLevel(logging.WARNING)
    try:
        with dask.config.set(_SETTINGS):
            asyncio.run(main)
    except InputError:
        raise
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"Cannot {purpose}: {describe(error.__cause__ or error)}") from None
    finally:
        # The loop has closed, so a further signal can only end the process.
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)
