"""Runs a graph on this process's threads, or on a Dask cluster."""

import asyncio
import logging
import pickle
import random
import threading
import time
import uuid
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import dask.config
import dask.system
import dask.threaded
from dask.utils import key_split
lazy from distributed import Client, Future, KilledWorker, as_completed
lazy from distributed.protocol.core import dumps, loads

from daskmux.errors import InputError, JobError, describe, whole_number
from daskmux.garbage import no_collecting
from daskmux.runtime import interrupts, resources, tasks
from daskmux.runtime.graph import TaskGraph, build
from daskmux.runtime.plan import Plan
from daskmux.runtime.processes import Processes
from daskmux.runtime.progress import Advance
from daskmux.runtime.sinks import Sink
from daskmux.runtime.steps import Step, urgencies
from daskmux.store import heartbeats, log
from daskmux.store.location import Location
from daskmux.store.sink import Output, StoredSpool, StoreSink

_INLINE_SECONDS = 0.02
"""A job that is shorter than this gains less from threads than it costs to start them."""
_STOPPING_SECONDS = 1.5
_DETACHED = "daskmux-detached"
# The input is in the graph once, on purpose: scattered data would die with its worker.
_LARGE_GRAPHS = {"distributed.admin.large-graph-warning-threshold": "1TB"}


def thread_count() -> int:
    asked = dask.config.get("num_workers", None) or dask.system.CPU_COUNT
    return whole_number("Dask's num_workers", asked, 1)


def run_on_threads(
    plan: Plan, pending: Mapping[Step, Output], sink: Sink, advance: Advance
) -> None:
    common, stopping = tasks.Context.of(plan), threading.Event()
    seconds = sum(step.task.seconds for step in pending)
    if interrupts.is_inside_task() or (seconds < _INLINE_SECONDS and not plan.spec.functions):
        results: dict[Any, Any] = {}
        with resources.reserved(0), interrupts.inside_task():  # once, and not for each task
            for key, node in build(replace(common, sink=sink), pending, sink).nodes.items():
                results[key] = node(results)
        return

    def after_task(key: Any, *_: Any) -> None:
        if key in graph.steps:
            advance(graph.steps[key].task.seconds)

    count = thread_count()
    processes = Processes(count, common, seconds) if plan.spec.functions and count > 1 else None
    graph = build(replace(common, sink=sink, stopping=stopping, processes=processes), pending, sink)
    keys: Any = [graph.last]
    pool = ThreadPoolExecutor(count, "daskmux-task")
    try:
        callbacks = [(None, None, None, after_task, None)]
        dask.threaded.get(graph.nodes, keys, pool=pool, callbacks=callbacks)
    except BaseException:
        stopping.set()
        _wait_briefly_for(pool)
        raise
    finally:
        pool.shutdown(wait=False)
        if processes:
            processes.close()


def _wait_briefly_for(pool: ThreadPoolExecutor) -> None:
    waiting = threading.Thread(target=pool.shutdown, kwargs={"cancel_futures": True}, daemon=True)
    waiting.start()
    waiting.join(_STOPPING_SECONDS)
    if waiting.is_alive():
        message = "A task is in compiled code. It stops when that returns, or with this process."
        logging.getLogger("daskmux").warning(message)


def cluster_context(plan: Plan, sink: StoreSink | None) -> tasks.Context:
    """With a `sink`, the workers write to it, and read from it what is too large to send."""
    common = tasks.Context.of(plan)
    if sink is None:
        return common
    spools = {name: StoredSpool(sink, name) for name in common.spools}
    return replace(common, sink=sink, spools=spools)


def run_on_cluster(graph: TaskGraph, sink: Sink, client: Client, advance: Advance) -> None:
    """Wait for the graph. Where its tasks do not write, do that here as each one ends."""
    is_writer = graph.last is None
    keys = [*graph.steps] if is_writer else [*graph.steps, graph.last]
    unfinished = {future.key: future for future in _submit(graph, keys, client)}

    def wait() -> None:
        for future in as_completed(unfinished.values(), loop=client.loop):
            if is_writer:
                sink.write(graph.outputs[graph.steps[future.key]], future.result()[1])
            elif future.status != "finished":
                future.result()
            if future.key in graph.steps:
                advance(graph.steps[future.key].task.seconds)
            # Once it is written, a worker may drop it.
            unfinished.pop(future.key).release()

    # This process beats too, since the job may wait its turn behind others.
    with sink.working(lambda: bool(client.nthreads())):
        try:
            interrupts.interruptibly(wait, job_error=sink.job_error)
        except KilledWorker as error:
            raise _dead_workers_error(error.task) from error
        finally:
            for future in unfinished.values():
                future.release()


def call_once[Result](action: Callable[[], Result], client: Client | None) -> Result:
    """Call something small where a job's tasks would run."""
    if client is None:
        with resources.reserved(0), interrupts.inside_task():
            return action()
    with dask.config.set(_LARGE_GRAPHS):
        future = client.submit(tasks.call_on_worker, action, key=f"trial-{uuid.uuid4().hex}")
    try:
        result: Result = future.result()
    except KilledWorker as error:
        raise _dead_workers_error(error.task) from error
    finally:
        future.release()
    return result


def detach(graph: TaskGraph, sink: StoreSink, client: Client) -> None:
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


def _submit(graph: TaskGraph, keys: list[Any], client: Client) -> list[Future[Any]]:
    # Priorities outrank the order of submission, so they must carry it.
    turn = -time.time()
    priorities = dict.fromkeys(graph.nodes, turn + 1)
    urgency = urgencies([*graph.steps.values()])
    priorities |= {key: turn + urgency[step] for key, step in graph.steps.items()}
    priority: Any = priorities.get
    with dask.config.set(_LARGE_GRAPHS), no_collecting():
        futures: list[Future[Any]] = client.get(graph.nodes, keys, sync=False, priority=priority)
    return futures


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
        with suppress(Exception):  # there is no worker, or this one is out of reach
            worker = random.choice(list(scheduler.workers))
            replies = await scheduler.broadcast(msg=message, workers=[worker])
            # A scheduler receives results still serialized, and this round trip unpacks them.
            if loads(dumps(replies[worker]))["result"]:
                break
        await asyncio.sleep(sink.beat_seconds)
    scheduler.client_releases_keys([key], _DETACHED)


async def _report(location: Location, entry: log.Entry, error: JobError | None) -> bool:
    """On a worker: beat for a job, or record its error. True if the job has stopped."""
    if error:
        await asyncio.to_thread(log.record_failure, location, entry, error)
        return True
    try:
        await asyncio.to_thread(heartbeats.beat, location, entry)
    except Exception as failure:
        # Any other failure means that the store is out of reach, and its tasks wait for it.
        return isinstance(failure, JobError | InputError)
    return False
