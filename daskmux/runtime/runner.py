"""The one runner: every analysis hands it a plan, and gets a Dataset back."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, TypedDict

import dask.config
import xarray as xr
from dask.utils import format_bytes

from daskmux.errors import InputError, JobError, describe
from daskmux.runtime import control, executors, graph, resources, results
from daskmux.runtime import store as stores
from daskmux.runtime.location import Location
from daskmux.runtime.plan import RUNS, Plan, Spec
from daskmux.runtime.progress import is_shown, progress_bar, tell
from daskmux.runtime.sinks import MemorySink, Sink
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
) -> xr.Dataset:
    """Run what is left of a plan. A detached job gives an empty Dataset at once."""
    run = _Run(plan, client or executors.current_client(), is_shown(progress))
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
        steps = self._checked_steps()
        sink = MemorySink(self.plan)
        done = stores.copy_runs(earlier, self.plan, steps, sink) if earlier else set()
        pending = {step: step for step in steps if step not in done}
        self._wait_for(pending, sink, b"", tasks_write=self.client is None)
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
        steps = self._checked_steps()
        with naming_store(location):
            opened = stores.open_for(location, self.plan, steps, overwrite=overwrite)
        if opened is None:
            tell(f"{location} already holds this result.", self.shown)
            return self._result(location, detach)

        if (done := len(steps) - len(opened.pending)) > 0:
            tell(f"Resuming: {done:,} of {len(steps):,} tasks are done.", self.shown)
        try:
            blind = executors.workers_blind_to(opened.sink, self.client) if self.client else []
            if detach:
                self._detach(opened, blind)
            else:
                root = opened.finished_root
                self._wait_for(opened.pending, opened.sink, root, tasks_write=not blind)
        except BaseException:
            # Status should not call the job running. If it does run elsewhere, it beats again.
            with suppress(Exception):
                location.delete([control.HEARTBEAT])
            raise
        return self._result(location, detach)

    @staticmethod
    def _result(location: Location, detach: bool) -> xr.Dataset:
        return xr.Dataset() if detach else results.with_small_loaded(results.open_lazily(location))

    def _checked_steps(self) -> Sequence[Step]:
        steps = resolve(self.plan)
        if self.client is not None:
            executors.check_installations(self.client, self.shown)
        needed = max((step.task.memory for step in steps), default=0)
        if needed > resources.SMALL_TASK:
            if self.client is None:
                where, limit = "this machine", resources.memory_limit()
            else:
                where, limit = "the smallest worker", executors.smallest_memory_limit(self.client)
            if needed > limit:
                raise InputError(
                    f"One task of this job needs {format_bytes(needed)} of memory, and {where} "
                    f"has {format_bytes(limit)}. {self.plan.memory_remedy}"
                )
        return steps

    def _wait_for(
        self, pending: Mapping[Step, Step], sink: Sink, root: bytes, *, tasks_write: bool
    ) -> None:
        tell(self.plan.notice, self.shown)
        built = graph.build(self.plan, pending, sink, root, tasks_write=tasks_write)
        weights = (step.task.seconds for step in pending)
        with progress_bar(self.plan.spec.analysis, weights, self.shown) as advance:
            if self.client is None:
                executors.run_on_threads(built, advance)
            else:
                executors.run_on_cluster(built, sink, self.client, advance)
        if not tasks_write:
            sink.finish([step.mark for step in pending], root)

    def _detach(self, opened: stores.Opened, blind: Sequence[str]) -> None:
        assert self.client is not None
        if blind:
            raise InputError(
                f"A detached job needs a store that its workers can write, but {len(blind)} of "
                f"them cannot write {opened.sink.location}, such as {blind[0]}. Use a shared disk "
                "or object storage (s3://...), or stay attached, so that this process writes."
            )
        tell(self.plan.notice, self.shown)
        most_starts = dask.config.get("distributed.scheduler.allowed-failures")
        sink = replace(opened.sink, most_starts=max(1, most_starts))
        built = graph.build(self.plan, opened.pending, sink, opened.finished_root, tasks_write=True)
        executors.detach(built, self.client)


@contextmanager
def naming_store(location: Location) -> Iterator[None]:
    """Turn a backend's refusal (no permission, no server, no credentials) into a plain error."""
    try:
        yield
    except (InputError, JobError):
        raise
    except Exception as error:
        raise InputError(f"Cannot use the store {location}: {describe(error)}") from error
