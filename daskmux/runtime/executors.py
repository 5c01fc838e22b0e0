"""Runs a graph on this process's threads, or on a Dask cluster."""

import asyncio
import pkgutil
import sys
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING, Any

import dask.config
import dask.system
import dask.threaded
from dask.utils import key_split

import daskmux
from daskmux.errors import InputError, JobError, describe
from daskmux.runtime import control
from daskmux.runtime.graph import Graph
from daskmux.runtime.location import Location
from daskmux.runtime.progress import Advance, tell
from daskmux.runtime.sinks import Sink, StoreSink, dead_workers_error

if TYPE_CHECKING:
    from distributed import Client, Future


def current_client() -> "Client | None":
    """The Dask client in use, if any. There can be none unless distributed is imported."""
    if "distributed" not in sys.modules:
        return None
    try:
        client: Client = sys.modules["distributed"].Client.current()
    except ValueError:
        return None
    return client


def run_on_threads(graph: Graph, advance: Advance) -> None:
    def after_task(key: Any, *_: Any) -> None:
        if key in graph.steps:
            advance(graph.steps[key].task.seconds)

    threads = dask.config.get("num_workers", None) or dask.system.CPU_COUNT
    with ThreadPoolExecutor(threads) as pool:
        callbacks = [(None, None, None, after_task, None)]
        dask.threaded.get(graph.nodes, [graph.last], pool=pool, callbacks=callbacks)  # type: ignore[list-item]


def run_on_cluster(graph: Graph, sink: Sink, client: "Client", advance: Advance) -> None:
    """Wait for the graph. Where its tasks do not write, do that here as each one ends."""
    from distributed import KilledWorker, as_completed

    is_writer = graph.last is None
    living = nullcontext()
    if is_writer and isinstance(sink, StoreSink):
        has_workers = lambda: bool(client.nthreads())  # noqa: E731
        living = control.beating(sink.location, sink.beat_seconds, has_workers)  # type: ignore[assignment]
    keys = [*graph.steps] if is_writer else [*graph.steps, graph.last]
    unfinished = {future.key: future for future in _submit(graph, keys, client)}
    try:
        with living, _naming_lost_cluster():
            for future in as_completed(unfinished.values(), loop=client.loop):
                if is_writer or future.status != "finished":
                    result = future.result()
                if is_writer:
                    sink.write(graph.outputs[future.key], result[1])
                if future.key in graph.steps:
                    advance(graph.steps[future.key].task.seconds)
                # Once it is written, a worker may drop it.
                unfinished.pop(future.key).release()
    except KilledWorker as error:
        with sink.working():
            raise dead_workers_error(key_split(error.task)) from error
    except _ClusterLost:
        raise
    except (JobError, InputError):
        with sink.working():
            raise
    finally:
        for future in unfinished.values():
            future.release()


def detach(graph: Graph, client: "Client") -> None:
    """Hand the graph to the scheduler for good, and return once it has arrived there."""
    from distributed import fire_and_forget

    futures = _submit(graph, [graph.last], client)
    fire_and_forget(futures)
    while futures[0].status == "pending" and not client.run_on_scheduler(_is_kept, graph.last):
        time.sleep(0.05)


def check_installations(client: "Client", shown: bool) -> None:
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
        if version != daskmux.__version__
    ]
    if faults:
        more = f", and {len(faults) - 3} more" if len(faults) > 3 else ""
        raise InputError(
            f"This is daskmux {daskmux.__version__}, but {', '.join(faults[:3])}{more}. "
            "Install the same version everywhere."
        )


def workers_blind_to(sink: StoreSink, client: "Client") -> list[str]:
    """The workers that cannot both read and write the store, each with its reason."""
    key = f"{control.ATTEMPTS}/{sink.state.attempt}.json"
    outcomes = client.run(_touch, sink.location, key, on_error="return")
    return [f"{at} ({describe(error)})" for at, error in outcomes.items() if error is not None]


def smallest_memory_limit(client: "Client") -> int:
    workers = client.scheduler_info(n_workers=-1)["workers"].values()
    return min((worker["memory_limit"] or sys.maxsize for worker in workers), default=sys.maxsize)


class _ClusterLost(JobError):
    """Not the job's own failure, so it is not recorded as one."""


@contextmanager
def _naming_lost_cluster() -> Iterator[None]:
    try:
        yield
    except (CancelledError, OSError) as error:
        raise _ClusterLost(
            f"Lost the cluster ({describe(error).splitlines()[0]}). "
            "With a store, what is done stays, and the job can be resumed."
        ) from error


def _submit(graph: Graph, keys: list[Any], client: "Client") -> "list[Future[Any]]":
    # The input is in the graph once, on purpose: scattered data would die with its worker.
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        futures: list[Future[Any]] = client.get(graph.nodes, keys, sync=False)
    return futures


async def _touch(location: Location, key: str) -> None:
    def touch() -> None:
        # Only this attempt's own object proves that it is the same store, and not a like path.
        if location.get(key) is None:
            raise FileNotFoundError("it does not see the store")
        control.beat(location)

    await asyncio.to_thread(touch)


def _is_kept(key: Any, dask_scheduler: Any) -> bool:
    task = dask_scheduler.tasks.get(key)
    return bool(task) and any(by.client_key == "fire-and-forget" for by in task.who_wants or ())
