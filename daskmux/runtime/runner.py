"""The one runner: every analysis hands it a plan, and gets a Dataset back."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypedDict

import dask.config
import xarray as xr
from dask.utils import format_bytes

from daskmux.errors import InputError, true_or_false
from daskmux.runtime import control, executors, graph, preflight, resources, results
from daskmux.runtime import store as stores
from daskmux.runtime.layout import lay_out
from daskmux.runtime.location import Location, naming_store
from daskmux.runtime.plan import RUNS, Plan, Spec
from daskmux.runtime.progress import is_shown, progress_bar, tell
from daskmux.runtime.sinks import Ending, MemorySink, Sink
from daskmux.runtime.steps import Step, resolve

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class Target:
    """A store that is named once its job is known, and that the caller may not wait for."""

    url_for: Callable[[Spec], str | os.PathLike[str]]
    detach: bool = False


class RunOptions(TypedDict, total=False):
    """The options that every analysis takes."""

    store: str | os.PathLike[str] | Target | None
    """A path or fsspec URL. The result goes there, and the same call resumes from there."""
    client: "Client | None"
    """A Dask client. The default is the current one or, with none, this process's threads."""
    progress: bool | None
    """Whether to show progress. The default is to do so in a terminal or a notebook."""
    overwrite: bool
    """Whether to replace what a daskmux store holds. Nothing else is ever replaced."""


def execute(
    plan: Plan,
    *,
    store: str | os.PathLike[str] | Target | None = None,
    client: "Client | None" = None,
    progress: bool | None = None,
    overwrite: bool = False,
    **unknown: object,
) -> xr.Dataset:
    """Run what is left of a plan. A detached job gives an empty Dataset at once."""
    if unknown:
        raise TypeError(f"{plan.spec.analysis}() has no keyword argument {', '.join(unknown)}")
    overwrite = true_or_false("overwrite", overwrite)
    run = _Run(plan, preflight.choose_client(client), is_shown(progress))
    with executors.naming_lost_cluster() if run.client else nullcontext():
        if store is None:
            return run.into_memory()
        if isinstance(store, Target):
            return run.into_store(Location(store.url_for(plan.spec)), overwrite, store.detach)
        return run.into_store(Location(store), overwrite, detach=False)


@dataclass(frozen=True)
class _Run:
    plan: Plan
    client: "Client | None"
    shown: bool

    def into_memory(self, earlier: Location | None = None) -> xr.Dataset:
        steps = resolve(self.plan)
        self._check_means(steps)
        sink = MemorySink(self.plan)
        done = stores.copy_runs(earlier, self.plan, steps, sink) if earlier else set()
        pending = {step: step for step in steps if step not in done}
        self._wait_for(pending, sink, Ending(), tasks_write=self.client is None)
        return results.from_memory(self.plan, sink.arrays)

    def into_store(self, location: Location, overwrite: bool, detach: bool) -> xr.Dataset:
        if detach and self.client is None:
            raise InputError("A detached job needs a cluster to run on: give client= (--cluster).")
        with naming_store(location):
            held = stores.held_runs(location, self.plan.spec, overwrite=overwrite)
        if held > self.plan.spec.parameters.get(RUNS, 0):
            if detach:
                raise InputError(f"{location} holds {held:,} runs already. Ask for no fewer.")
            tell(f"{location} keeps its {held:,} runs; this result is of the first.", self.shown)
            return self.into_memory(earlier=location)

        steps, layout = resolve(self.plan), lay_out(self.plan)
        with naming_store(location):
            is_complete = not overwrite and stores.is_complete(location, self.plan, steps, layout)
        if is_complete:
            tell(f"{location} already holds this result.", self.shown)
        else:
            self._check_means(steps)
            with naming_store(location):
                tasks_write = self._can_tasks_write(location, detach)
                opened = stores.open_for(location, self.plan, steps, layout, overwrite=overwrite)
            self._fill(opened, tasks_write, detach)
        return xr.Dataset() if detach else results.open_own(location, self.plan.spec)

    def _check_means(self, steps: Sequence[Step]) -> None:
        """Refuse a cluster or machine that cannot do the job."""
        if self.client is None:
            executors.thread_count()
        else:
            preflight.check_installations(self.client, self.shown)
        needed = max((step.task.memory for step in steps), default=0)
        if needed > resources.SMALL_TASK:
            if self.client is None:
                where, limit = "this machine", resources.memory_limit()
            else:
                where, limit = "the smallest worker", preflight.smallest_memory_limit(self.client)
            if needed > limit:
                raise InputError(
                    f"One task of this job needs {format_bytes(needed)} of memory, and {where} "
                    f"has {format_bytes(limit)}. {self.plan.memory_remedy}"
                )

    def _can_tasks_write(self, location: Location, detach: bool) -> bool:
        blind = preflight.workers_blind_to(location, self.client) if self.client else []
        if blind and detach:
            raise InputError(
                f"A detached job needs a store that its workers can write, but {len(blind)} of "
                f"them cannot write {location}, such as {blind[0]}. Use a shared disk or object "
                "storage (s3://...), or stay attached, so that this process writes."
            )
        return not blind

    def _fill(self, opened: stores.Opened, tasks_write: bool, detach: bool) -> None:
        n_tasks = len(opened.ending.marks)
        if done := n_tasks - len(opened.pending):
            tell(f"Resuming: {done:,} of {n_tasks:,} tasks are done.", self.shown)
        try:
            if detach:
                self._detach(opened)
            else:
                self._wait_for(opened.pending, opened.sink, opened.ending, tasks_write=tasks_write)
        except BaseException:
            control.fall_silent(opened.sink.location, opened.sink.state)
            raise

    def _wait_for(
        self, pending: Mapping[Step, Step], sink: Sink, ending: Ending, *, tasks_write: bool
    ) -> None:
        tell(self.plan.notice, self.shown)
        built = graph.build(self.plan, pending, sink, ending, tasks_write=tasks_write)
        weights = (step.task.seconds for step in pending)
        with progress_bar(self.plan.spec.analysis, weights, self.shown) as advance:
            if self.client is None:
                executors.run_on_threads(built, advance)
            else:
                executors.run_on_cluster(built, sink, self.client, advance)
        if not tasks_write:
            sink.finish(ending)

    def _detach(self, opened: stores.Opened) -> None:
        assert self.client is not None
        tell(self.plan.notice, self.shown)
        most_starts = dask.config.get("distributed.scheduler.allowed-failures")
        sink = replace(opened.sink, most_starts=max(1, most_starts))
        built = graph.build(self.plan, opened.pending, sink, opened.ending, tasks_write=True)
        executors.detach(built, sink, self.client)
