"""The one runner: every analysis hands it a plan, and gets a Dataset back."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import TypedDict

import xarray as xr
from dask.utils import format_bytes
lazy from distributed import Client

from daskmux.errors import InputError, JobError, true_or_false
from daskmux.runtime import executors, graph, preflight, recheck, resources, results, stored
from daskmux.runtime.plan import RUNS, Plan, Spec
from daskmux.runtime.progress import is_shown, progress_bar, tell
from daskmux.runtime.sinks import MemorySink, Sink
from daskmux.runtime.steps import Step, resolve
from daskmux.store import heartbeats
from daskmux.store.claim import check_access, claim
from daskmux.store.holding import Holding
from daskmux.store.location import Location, naming_store
from daskmux.store.reading import open_holding
from daskmux.store.setup import record_attempt, set_up
from daskmux.store.sink import Output, StoreSink

_SMALL_BYTES = 2**21

# An alias is evaluated late. A class evaluates its fields at once, which would import distributed.
type _ClientOrNone = Client | None


@dataclass(frozen=True)
class Target:
    """A store that is named once its job is known, and that the caller may not wait for."""

    url_for: Callable[[Spec], str | os.PathLike[str]]
    detach: bool = False


_ONLY_PLAN = Target(lambda spec: "")


class _Planned(Exception):
    """Ends the call of an analysis once it has its plan."""


class RunOptions(TypedDict, total=False):
    """The options that every analysis takes."""

    store: str | os.PathLike[str] | Target | None
    """A path or fsspec URL. The result goes there, and the same call resumes from there."""
    client: _ClientOrNone
    """A Dask client. The default is the current one or, with none, this process's threads."""
    progress: bool | None
    """Whether to show progress. The default is to do so in a terminal or a notebook."""
    overwrite: bool
    """Whether to replace what a daskmux store holds. Nothing else is ever replaced."""


def execute(
    plan: Plan,
    *,
    store: str | os.PathLike[str] | Target | None = None,
    client: Client | None = None,
    progress: bool | None = None,
    overwrite: bool = False,
    **unknown: object,
) -> xr.Dataset:
    """Run what is left of a plan. A detached job gives an empty Dataset at once."""
    if unknown:
        raise TypeError(f"{plan.spec.analysis}() has no keyword argument {', '.join(unknown)}")
    if store is _ONLY_PLAN:
        raise _Planned(plan)
    overwrite = true_or_false("overwrite", overwrite)
    run = _Run(plan, preflight.choose_client(client), is_shown(progress))
    with executors.naming_lost_cluster() if run.client else nullcontext():
        if store is None:
            return run.into_memory()
        if isinstance(store, Target):
            return run.into_store(Location(store.url_for(plan.spec)), overwrite, store.detach)
        return run.into_store(Location(store), overwrite, detach=False)


def plan_of(analysis: Callable[..., object], *arguments: object, **options: object) -> Plan | None:
    """The plan that this call would run, checked by the analysis itself. None if it runs none."""
    try:
        analysis(*arguments, store=_ONLY_PLAN, **options)
    except _Planned as planned:
        plan: Plan = planned.args[0]
        return plan
    return None


@dataclass(frozen=True)
class _Run:
    plan: Plan
    client: _ClientOrNone
    shown: bool

    def into_memory(self, earlier: Holding | None = None) -> xr.Dataset:
        resources.check_result_fits(self.plan)
        steps = resolve(self.plan)
        self._check_resources(steps)
        sink = MemorySink(self.plan)
        pending = {step: Output(step.blocks) for step in steps}
        if earlier:
            for step in self._copy(earlier, steps, sink):
                del pending[step]
        self._compute(pending, sink, tasks_write=self.client is None)
        return results.from_memory(self.plan, sink.arrays)

    def into_store(self, location: Location, overwrite: bool, detach: bool) -> xr.Dataset:
        if detach and self.client is None:
            raise InputError("A detached job needs a cluster to run on: give client= (--cluster).")
        spec = self.plan.spec
        with naming_store(location):
            held = check_access(location, spec, overwrite=overwrite)
            if overwrite or (held and held.entry.job != spec.job_id):
                held = None
            surplus = (held.entry.runs or 0) - spec.parameters.get(RUNS, 0) if held else 0
            is_whole = held and not surplus and held.is_whole()
        if held and spec.functions:
            recheck.refuse_changed_functions(self.plan, held, self.client)
        if held and surplus > 0 and not detach:
            runs = f"{held.entry.runs:,} runs"
            tell(f"{location} keeps its {runs}; this result is of the first.", self.shown)
            return self.into_memory(earlier=held)
        if held and is_whole:
            tell(f"{location} already holds this result.", self.shown)
        else:
            held = self._fill(location, overwrite, detach).holding()
        if detach:
            return xr.Dataset()
        with naming_store(location):
            result = open_holding(held)
            # Small variables are read now, to outlast the store's changes.
            for variable in result.variables.values():
                if variable.nbytes <= _SMALL_BYTES:
                    variable.load()
        return result

    def _fill(self, location: Location, overwrite: bool, detach: bool) -> StoreSink:
        plan, steps = self.plan, resolve(self.plan)
        self._check_resources(steps)
        outputs, manifest = stored.outputs_of(plan, steps), stored.manifest_of(plan)
        with naming_store(location):
            tasks_write = self._can_tasks_write(location, detach)
            sink, held = claim(location, plan.spec, manifest, [*outputs.values()], overwrite)
        try:
            with naming_store(location):
                left = set_up(sink, held, stored.given_arrays(plan), [*outputs.values()])
                pending = {step: left[o.name] for step, o in outputs.items() if o.name in left}
                seconds = {output.mark: step.task.seconds for step, output in pending.items()}
                record_attempt(sink, len(steps), seconds)
            if done := len(steps) - len(pending):
                tell(f"Resuming: {done:,} of {len(steps):,} tasks are done.", self.shown)
            if detach and self.client:
                tell(plan.notice, self.shown)
                built = graph.build(executors.cluster_context(plan, sink), pending, sink)
                executors.detach(built, sink, self.client)
            else:
                self._compute(pending, sink, tasks_write=tasks_write)
        except BaseException:
            heartbeats.fall_silent(location, sink.entry)
            raise
        return sink

    def _copy(self, held: Holding, steps: Sequence[Step], sink: MemorySink) -> Iterator[Step]:
        """Copy from a store with more runs the work that this job shares, and give those steps."""
        manifest, writers = held.manifest, set(held.manifest.writers or ())
        for step, output in stored.outputs_of(self.plan, steps).items():
            if output.name in writers:
                cells = [(manifest.variable(name), block) for name, block in step.blocks.items()]
                with suppress(JobError), naming_store(held.location):  # it may not be done
                    arrays = manifest.read(held.location, cells)
                    sink.write(output, dict(zip(step.blocks, arrays, strict=True)))
                    yield step

    def _check_resources(self, steps: Sequence[Step]) -> None:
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

    def _compute(self, pending: Mapping[Step, Output], sink: Sink, *, tasks_write: bool) -> None:
        tell(self.plan.notice, self.shown)
        weights = (step.task.seconds for step in pending)
        with progress_bar(self.plan.spec.analysis, weights, self.shown) as advance:
            if self.client is None:
                executors.run_on_threads(self.plan, pending, sink, advance)
            else:
                reached = sink if tasks_write and isinstance(sink, StoreSink) else None
                built = graph.build(executors.cluster_context(self.plan, reached), pending, sink)
                executors.run_on_cluster(built, sink, self.client, advance)
        if not tasks_write:
            sink.finish()
