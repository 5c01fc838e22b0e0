"""Finds the cluster for a job, and checks it before anything is written."""

import asyncio
import os
import pkgutil
import sys
import uuid
from typing import Any

lazy from distributed import Client

from daskmux.errors import InputError, JobError, describe
from daskmux.runtime.progress import tell
from daskmux.store.location import Location
from daskmux.version import VERSION


def choose_client(given: Any) -> Client | None:
    """The client given, or else the current one. None means this process's threads."""
    client = current_client() if given is None else given
    if client is None:
        return None
    if not isinstance(client, Client):
        raise InputError(
            f"client must be a distributed.Client, not {type(client).__name__}. Make one with "
            "dm.connect(file_or_address), or with cluster.get_client()."
        )
    if _is_inherited(client):
        raise InputError(
            "This client belongs to the process that this one was forked from. Connect anew here."
        )
    if client.asynchronous:
        raise InputError(
            "An analysis waits for its result, so it cannot run in an asynchronous client's event "
            "loop. Run it in a thread: await asyncio.to_thread(dm.reduce, net, client=client)."
        )
    if client.status != "running":
        raise JobError(
            "The Dask client has lost its cluster. Connect anew, or close it to run here."
        )
    return client


def current_client() -> Client | None:
    """There can be none unless distributed is imported. A task must not wait on its own cluster."""
    distributed = sys.modules.get("distributed")
    if distributed is None or hasattr(distributed.worker.thread_state, "key"):
        return None
    try:
        client: Client = distributed.Client.current()
    except ValueError:
        return None
    return None if _is_inherited(client) else client


def _is_inherited(client: Client) -> bool:
    """A fork copies a client without its thread, so it would wait for ever."""
    # Its id ends in a UUID whose clock sequence is the low bits of its process's id.
    return uuid.UUID(client.id[-36:]).clock_seq != os.getpid() % 2**14


def check_installations(client: Client, shown: bool) -> None:
    """Refuse a cluster on which daskmux is missing or different. Waits for a first worker."""
    find = (pkgutil.resolve_name, "daskmux:__version__")
    try:
        found = {"the scheduler": client.run_on_scheduler(*find)}
    except ImportError as error:
        found = {"the scheduler": error}
    if not client.nthreads():
        tell("Waiting for the cluster's first worker.", shown)
        # A task, unlike plain waiting, makes an adaptive cluster grow.
        client.submit(int, pure=False).result()
    found |= {f"the worker {at}": v for at, v in client.run(*find, on_error="return").items()}
    faults = [
        f"{where} has {version if isinstance(version, str) else f'none ({describe(version)})'}"
        for where, version in found.items()
        if version != VERSION
    ]
    if faults:
        more = f", and {len(faults) - 3} more" if len(faults) > 3 else ""
        raise InputError(
            f"This is daskmux {VERSION}, but {', '.join(faults[:3])}{more}. "
            "Install the same version everywhere."
        )


def smallest_memory_limit(client: Client) -> int:
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return min((worker["memory_limit"] or sys.maxsize for worker in workers), default=sys.maxsize)


def workers_blind_to(location: Location, client: Client) -> list[str]:
    """The workers that cannot both read and write the store, each with its reason."""
    # A new object proves that it is the same place, and not a like path on another disk. Named
    # like a half-written one, it does no harm if it is left behind.
    key = f"probe.{uuid.uuid4().hex}.partial"
    location.put({key: b"client"})
    try:
        outcomes = client.run(_touch, location, key, on_error="return")
    finally:
        location.delete([key])
    return [
        f"{at} ({reason if isinstance(reason, str) else describe(reason)})"
        for at, reason in outcomes.items()
        if reason is not None
    ]


async def _touch(location: Location, key: str) -> str | None:
    """Another disk is no error, so that it leaves no traceback in the worker's log."""
    if await asyncio.to_thread(location.get, key) is None:
        return "it does not see the store"
    await asyncio.to_thread(location.put, {key: b"worker"})
    return None
