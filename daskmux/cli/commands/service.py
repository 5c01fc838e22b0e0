"""`serve` and `worker`: a Dask cluster that only its owner can use."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from daskmux.errors import InputError
lazy from daskmux.cluster import connect as cluster
lazy from daskmux.cluster import service


def _worker_options(least: int) -> Callable[[Callable[..., None]], Callable[..., None]]:
    count = click.option(
        "--workers", "count", type=click.IntRange(least), help="Worker processes [one per core]."
    )
    threads = click.option(
        "--threads", type=click.IntRange(1), default=1, show_default=True, help="In each worker."
    )
    memory = click.option("--memory-limit", help="For each worker, such as 4GB [an equal share].")
    return lambda command: count(threads(memory(command)))


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path), default="cluster.json")
@_worker_options(least=0)
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), default=0, help="[any that is free]")
@click.option("--advertise", metavar="HOST", help="The name by which others reach this host.")
@click.option(
    "--dashboard",
    metavar="[HOST:]PORT",
    help="Open Dask's dashboard. It has no password: all who reach it can watch the cluster.",
)
@click.option("--prepare", is_flag=True, help="Only write FILE, for a later --reuse.")
@click.option(
    "--reuse", is_flag=True, help="Take the credentials from FILE, and leave it as it is."
)
def serve(
    file: Path,
    host: str,
    port: int,
    advertise: str | None,
    dashboard: str | None,
    prepare: bool,
    reuse: bool,
    **workers: Any,
) -> None:
    """Start a secure cluster, and write its connection FILE [cluster.json].

    All connections use mutual TLS. FILE holds the key, so keep it as you would an SSH key.
    """
    listening = service.Listening(host, port, advertise, dashboard)
    if (prepare or reuse) and not port:
        raise InputError("--prepare and --reuse need a --port, since the file names it.")
    if not prepare:
        service.serve(file, listening, service.Workers(**workers), reuse=reuse)
    elif file.exists():
        raise InputError(f"{file} exists already, and is left as it is.")
    else:
        cluster.Connection.create(listening.address(port)).write(file)


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@_worker_options(least=1)
@click.option("--address", metavar="HOST:PORT", help="The scheduler's, if not the one in FILE.")
def worker(file: Path, address: str | None, **workers: Any) -> None:
    """Add this host's cores to the cluster of a connection FILE."""
    service.join(cluster.Connection.read(file).at(address), service.Workers(**workers))
