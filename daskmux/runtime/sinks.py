"""Where tasks' arrays go: into this process's memory, or into a store."""

import errno
import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec, Protocol, TypeVar

import dask.config
import numpy as np
import tenacity

from daskmux.errors import InputError, JobError, describe
from daskmux.runtime import control
from daskmux.runtime.chunks import StoredArray, fetch, read_blocks
from daskmux.runtime.layout import ROOT
from daskmux.runtime.location import Location
from daskmux.runtime.plan import Arrays, Plan
from daskmux.runtime.steps import Blocks, slices

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Output:
    """The cells that one task fills."""

    mark: str
    blocks: Blocks
    decisive: bool
    extends: bool
    """Its chunks hold earlier runs, which must stay."""


@dataclass(frozen=True)
class Ending:
    """What finishes a store: once all these marks are there, this root."""

    marks: Sequence[str] = ()
    root: bytes = b""


class Sink(Protocol):
    def is_wanted(self, output: Output) -> bool:
        """False if the output is there already. Raises if the job has stopped."""

    def working(self) -> AbstractContextManager[None]:
        """Surrounds a task's work, to show that the job lives and to keep its error."""

    def read(self, blocks: Blocks, *, strict: bool = True) -> Arrays: ...

    def write(self, output: Output, arrays: Arrays) -> None: ...

    def finish(self, ending: Ending) -> None: ...


class MemorySink:
    """Arrays that the threads of one process fill."""

    def __init__(self, plan: Plan) -> None:
        self.arrays = {
            name: np.full(plan.shapes[name], variable.fill, variable.dtype)
            for name, variable in plan.variables.items()
        }

    def is_wanted(self, output: Output) -> bool:
        return True

    def working(self) -> AbstractContextManager[None]:
        return nullcontext()

    def read(self, blocks: Blocks, *, strict: bool = True) -> Arrays:
        return {
            name: np.asarray(self.arrays[name][slices(block)], order="C")
            for name, block in blocks.items()
        }

    def write(self, output: Output, arrays: Arrays) -> None:
        for name, block in output.blocks.items():
            self.arrays[name][slices(block)] = arrays[name]

    def finish(self, ending: Ending) -> None:
        pass


def _may_pass(error: BaseException) -> bool:
    """Whether an error of the store may be an outage. Each backend has its own kinds."""
    lasting = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)
    if isinstance(error, JobError | InputError | PermissionError):
        return False
    if isinstance(error, OSError):
        return error.errno not in lasting
    return isinstance(error, Exception)


def _patient(
    method: Callable[Concatenate["StoreSink", Arguments], Result],
) -> Callable[Concatenate["StoreSink", Arguments], Result]:
    """Make a method of the sink wait out an outage of the store."""

    @functools.wraps(method)
    def retried(sink: "StoreSink", /, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(_may_pass),
            wait=tenacity.wait_random_exponential(multiplier=0.2, max=10),
            stop=tenacity.stop_after_delay(sink.outage_seconds),
            reraise=True,
        )
        try:
            return retrying(method, sink, *args, **kwargs)
        except (JobError, InputError):
            raise
        except Exception as error:
            raise JobError(
                f"Cannot use the store {sink.location} ({describe(error)}). "
                "What is done stays; resume the job when that is mended."
            ) from error

    return retried


@dataclass(frozen=True)
class StoreSink:
    """A store, filled by any number of processes. Writing twice does no harm."""

    location: Location
    state: control.State
    variables: Mapping[str, StoredArray]
    most_starts: int | None = None
    """Set when no client watches: the sink must then notice a task that kills its workers."""
    # The client's settings hold on every worker.
    beat_seconds: float = field(default_factory=control.beat_seconds)
    outage_seconds: float = field(
        default_factory=lambda: float(dask.config.get("daskmux.outage-seconds", 120))
    )

    @_patient
    def is_wanted(self, output: Output) -> bool:
        keys = [f"{control.DONE}/{output.mark}"]
        if self.most_starts is not None:
            keys.append(f"{control.STARTS}/{self.state.attempt}.{output.mark}")
        mark, *counts = control.check_wanted(self.location, self.state, *keys)
        if mark is None and self.most_starts is not None:
            starts = int(counts[0] or 0)
            if starts >= self.most_starts:
                raise dead_workers_error(output.mark.partition(".")[0])
            self.location.put_json(keys[1], starts + 1)
        return mark is None

    @contextmanager
    def working(self) -> Iterator[None]:
        try:
            with control.beating(self.location, self.beat_seconds):
                yield
        except Exception as error:
            control.record_failure(self.location, self.state, error)
            raise

    def queued(self, has_workers: Callable[[], bool]) -> AbstractContextManager[None]:
        """Keeps the heartbeat up while the job waits its turn on a cluster that lives."""

        def is_alive() -> bool:
            return has_workers() and control.State.read(self.location) == self.state

        return control.beating(self.location, self.beat_seconds, is_alive)

    @_patient
    def read(self, blocks: Blocks, *, strict: bool = True) -> Arrays:
        control.check_wanted(self.location, self.state)
        return read_blocks(self.location, self.variables, blocks, strict=strict)

    @_patient
    def write(self, output: Output, arrays: Arrays) -> None:
        control.check_wanted(self.location, self.state)
        chunks: dict[str, bytes] = {}
        for name, block in output.blocks.items():
            stored = self.variables[name]
            # Only the first chunk along `run` can hold earlier runs, so others may be absent.
            keys = stored.keys(block) if output.extends else []
            earlier = fetch(self.location, keys, strict=False)
            chunks |= stored.encode(block, arrays[name], earlier)
        self.location.put(chunks, only_if_absent=output.decisive)
        self.location.put({f"{control.DONE}/{output.mark}": b"done"})

    @_patient
    def finish(self, ending: Ending) -> None:
        control.check_wanted(self.location, self.state)
        if missing := set(ending.marks).difference(self.location.names_in(control.DONE)):
            raise JobError(
                f"The work of {len(missing)} tasks did not reach {self.location}. Resume the job."
            )
        self.location.put({ROOT: ending.root})
        self.location.delete_folder(control.STARTS)


def dead_workers_error(stage: str) -> JobError:
    return JobError(
        f"Every worker that ran one task of the stage {stage} died. Most often that is for lack of "
        "memory, or a batch queue's time limit. See the workers' logs, then resume the job."
    )
