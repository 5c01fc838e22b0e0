"""Runs a graph on this process's threads, or on a Dask cluster."""

import asyncio
import gc
import pickle
import random
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from typing import TYPE_CHECKING, Any

import dask.config
import dask.system
import dask.threaded
from dask.utils import key_split

from daskmux.errors import InputError, JobError, describe, whole_number
from daskmux.runtime import resources
from daskmux.runtime.graph import TaskGraph
from daskmux.runtime.progress import Advance
from daskmux.runtime.sinks import Sink
from daskmux.store import heartbeats, log
from daskmux.store.location import Location
from daskmux.store.sink import StoreSink

if TYPE_CHECKING:
    from distributed import Client, Future

_INLINE_SECONDS = 0.01
"""A job that is shorter than this gains less from threads than it costs to start them."""
_DETACHED = "daskmux-detached"


def thread_count() -> int:
    asked = dask.config.get("num_workers", None) or dask.system.CPU_COUNT
    return whole_number("Dask's num_workers", asked, 1)


def run_on_threads(graph: TaskGraph, advance: Advance) -> None:
    def after_task(key: Any, *_: Any) -> None:
        if key in graph.steps:
            advance(graph.steps[key].task.seconds)

    if sum(step.task.seconds for step in graph.steps.values()) < _INLINE_SECONDS:
        results: dict[Any, Any] = {}
        with resources.reserved(0):  # BLAS is then limited once, not for each task
            for key, node in graph.nodes.items():
                results[key] = node(results)
        return
    keys: Any = [graph.last]
    with ThreadPoolExecutor(thread_count()) as pool:
        callbacks = [(None, None, None, after_task, None)]
        dask.threaded.get(graph.nodes, keys, pool=pool, callbacks=callbacks)


def run_on_cluster(graph: TaskGraph, sink: Sink, client: "Client", advance: Advance) -> None:
    """Wait for the graph. Where its tasks do not write, do that here as each one ends."""
    from distributed import KilledWorker, as_completed

    is_writer = graph.last is None
    keys = [*graph.steps] if is_writer else [*graph.steps, graph.last]
    unfinished = {future.key: future for future in _submit(graph, keys, client)}
    # This process beats too, since the job may wait its turn behind others.
    with sink.working(lambda: bool(client.nthreads())), ExitStack() as stack:
        stack.callback(lambda: [future.release() for future in unfinished.values()])
        for future in as_completed(unfinished.values(), loop=client.loop):
            try:
                if is_writer:
                    sink.write(graph.outputs[graph.steps[future.key]], future.result()[1])
                elif future.status != "finished":
                    future.result()
            except KilledWorker as error:
                raise _dead_workers_error(error.task) from error
            if future.key in graph.steps:
                advance(graph.steps[future.key].task.seconds)
            # Once it is written, a worker may drop it.
            unfinished.pop(future.key).release()


def detach(graph: TaskGraph, sink: StoreSink, client: "Client") -> None:
    """Hand the graph to the scheduler for good, and return once it has arrived there."""
    [future] = _submit(graph, [graph.last], client)
    while future.status == "pending" and not client.run_on_scheduler(_adopt, sink, graph.last):
        time.sleep(0.05)


@contextmanager
def naming_lost_cluster() -> Iterator[None]:
    try:
        yield
    except (CancelledError, OSError) as error:
        raise JobError(
            f"Lost the cluster ({describe(error).splitlines()[0]}). With a store, what is done "
            "stays. Connect anew, or close the client to run here, and resume the job."
        ) from error


def _dead_workers_error(key: Any) -> JobError:
    return JobError(
        f"Every worker that ran one task of the stage {key_split(key)} died. Most often that is "
        "for lack of memory, or a batch queue's time limit. See the workers' logs, then resume "
        "the job."
    )


def _submit(graph: TaskGraph, keys: list[Any], client: "Client") -> "list[Future[Any]]":
    # Priorities outrank the order of submission, so they must carry it.
    turn = -time.time()
    priorities = dict.fromkeys(graph.nodes, turn + 1)
    priorities |= {key: turn + step.urgency for key, step in graph.steps.items()}
    priority: Any = priorities.get
    # The input is in the graph once, on purpose: scattered data would die with its worker.
    large_graphs = {"distributed.admin.large-graph-warning-threshold": "1TB"}
    with dask.config.set(large_graphs), _no_collecting():
        futures: list[Future[Any]] = client.get(graph.nodes, keys, sync=False, priority=priority)
    return futures


@contextmanager
def _no_collecting() -> Iterator[None]:
    """Searches for garbage would take two thirds of the time of pickling a large graph."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def _adopt(sink: StoreSink, key: Any, dask_scheduler: Any) -> bool:
    """On the scheduler: keep a job's last task, once it has arrived, until the job ends."""
    if key not in dask_scheduler.tasks:
        return False
    dask_scheduler.client_desires_keys([key], _DETACHED)
    dask_scheduler.loop.add_callback(_watch, sink, key, dask_scheduler)
    return True


async def _watch(sink: StoreSink, key: Any, scheduler: Any) -> None:
    """The scheduler may have no keys to the store, so it asks a worker to report for it."""
    task = scheduler.tasks[key]
    while task.state not in ("memory", "forgotten"):
        error = None
        if failed := task.exception_blame:
            is_killer = failed.suspicious > scheduler.allowed_failures
            error = (
                _dead_workers_error(failed.key) if is_killer else JobError(failed.exception_text)
            )
        arguments = pickle.dumps((sink.location, sink.entry, error))
        message = {"op": "run", "function": pickle.dumps(_report), "args": arguments}
        with suppress(Exception):  # there is no worker, or this one cannot reach the store
            worker = random.choice(list(scheduler.workers))
            if not (await scheduler.broadcast(msg=message, workers=[worker]))[worker]["result"]:
                break
        await asyncio.sleep(sink.beat_seconds)
    scheduler.client_releases_keys([key], _DETACHED)


async def _report(location: Location, entry: log.Entry, error: JobError | None) -> bool:
    """On a worker: beat for a job, or record its error. Gives whether the job goes on."""
    if error:
        await asyncio.to_thread(log.record_failure, location, entry, error)
        return False
    with suppress(JobError, InputError):
        await asyncio.to_thread(heartbeats.beat, location, entry)
        return True
    return False
