"""Runs a graph on this process's threads, or on a Dask cluster."""

import gc
import threading
import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any

import dask.config
import dask.system
import dask.threaded
from dask.utils import key_split

from daskmux.errors import InputError, JobError, describe, whole_number
from daskmux.runtime.graph import Graph
from daskmux.runtime.progress import Advance
from daskmux.runtime.sinks import Sink, StoreSink, dead_workers_error

if TYPE_CHECKING:
    from distributed import Client, Future


def thread_count() -> int:
    asked = dask.config.get("num_workers", None) or dask.system.CPU_COUNT
    return whole_number("Dask's num_workers", asked, 1)


def run_on_threads(graph: Graph, advance: Advance) -> None:
    def after_task(key: Any, *_: Any) -> None:
        if key in graph.steps:
            advance(graph.steps[key].task.seconds)

    keys: Any = [graph.last]
    with ThreadPoolExecutor(thread_count()) as pool:
        callbacks = [(None, None, None, after_task, None)]
        dask.threaded.get(graph.nodes, keys, pool=pool, callbacks=callbacks)


def run_on_cluster(graph: Graph, sink: Sink, client: "Client", advance: Advance) -> None:
    """Wait for the graph. Where its tasks do not write, do that here as each one ends."""
    from distributed import as_completed

    is_writer = graph.last is None
    keys = [*graph.steps] if is_writer else [*graph.steps, graph.last]
    unfinished = {future.key: future for future in _submit(graph, keys, client)}
    with ExitStack() as stack:
        stack.callback(lambda: [future.release() for future in unfinished.values()])
        stack.enter_context(_keeping_failure(sink))
        if isinstance(sink, StoreSink):
            stack.enter_context(sink.queued(lambda: bool(client.nthreads())))
        for future in as_completed(unfinished.values(), loop=client.loop):
            if is_writer:
                sink.write(graph.outputs[future.key], future.result()[1])
            elif future.status != "finished":
                future.result()
            if future.key in graph.steps:
                advance(graph.steps[future.key].task.seconds)
            # Once it is written, a worker may drop it.
            unfinished.pop(future.key).release()


def detach(graph: Graph, sink: StoreSink, client: "Client") -> None:
    """Hand the graph to the scheduler for good, and return once it has arrived there."""
    from distributed import fire_and_forget

    [future] = _submit(graph, [graph.last], client)
    fire_and_forget(future)
    while future.status == "pending" and not client.run_on_scheduler(_is_kept, graph.last):
        time.sleep(0.05)
    client.run_on_scheduler(_beat_while_kept, sink, graph.last)


@contextmanager
def naming_lost_cluster() -> Iterator[None]:
    try:
        yield
    except (CancelledError, OSError) as error:
        raise JobError(
            f"Lost the cluster ({describe(error).splitlines()[0]}). With a store, what is done "
            "stays. Connect anew, or close the client to run here, and resume the job."
        ) from error


@contextmanager
def _keeping_failure(sink: Sink) -> Iterator[None]:
    """Record in the sink the errors that no task could."""
    from distributed import KilledWorker

    try:
        yield
    except KilledWorker as error:
        with sink.working():
            raise dead_workers_error(key_split(error.task)) from error
    except (JobError, InputError):
        with sink.working():
            raise


def _submit(graph: Graph, keys: list[Any], client: "Client") -> "list[Future[Any]]":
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


def _is_kept(key: Any, dask_scheduler: Any) -> bool:
    task = dask_scheduler.tasks.get(key)
    return bool(task) and any(by.client_key == "fire-and-forget" for by in task.who_wants or ())


def _beat_while_kept(sink: StoreSink, key: Any, dask_scheduler: Any) -> None:
    def watch() -> None:
        with sink.queued(lambda: bool(dask_scheduler.workers)):
            while key in dask_scheduler.tasks:
                time.sleep(sink.beat_seconds)

    threading.Thread(target=watch, daemon=True).start()
