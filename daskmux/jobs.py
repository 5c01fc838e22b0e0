"""Jobs that outlive their caller. All that is known of one is in its store."""

import html
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import xarray as xr

from daskmux.analyses.registry import analysis_named
from daskmux.errors import JobError
from daskmux.runtime import control, results
from daskmux.runtime.layout import read_spec
from daskmux.runtime.location import Location, naming_store
from daskmux.runtime.plan import Spec
from daskmux.runtime.progress import is_shown, progress_bar
from daskmux.runtime.runner import Target, execute
from daskmux.runtime.status import Status, read_status

if TYPE_CHECKING:
    from distributed import Client


def open(store: str | os.PathLike[str], *, partial: bool = False, chunks: Any = None) -> xr.Dataset:
    """Open a stored result. Values are read, and their checksums tested, when they are used.

    An unfinished job is an error unless `partial`; what is not done then reads as NaN or -1.
    `chunks={}` gives Dask arrays, as in `xarray.open_zarr`.
    """
    location = Location(store)
    with naming_store(location):
        if partial:
            return results.open_lazily(location, partial=True, chunks=chunks)
        return results.open_finished(location, chunks)


def submit(
    analysis: Callable[..., xr.Dataset],
    /,
    *args: Any,
    store: str | os.PathLike[str],
    client: "Client | None" = None,
    **options: Any,
) -> "Job":
    """Start `analysis(*args, **options)` on a cluster. It goes on when this process has ended."""
    analysis(*args, store=Target(lambda spec: store, detach=True), client=client, **options)
    return Job(store)


class Job:
    """The job in a store, seen from any process that can reach the store."""

    def __init__(self, store: str | os.PathLike[str]) -> None:
        self._location = Location(store)

    @property
    def store(self) -> str:
        """The store's URL or absolute path."""
        return self._location.url

    @property
    def spec(self) -> Spec:
        """The analysis, its parameters and its input, read from the store."""
        with naming_store(self._location):
            return read_spec(self._location)

    def status(self) -> Status:
        """Whether it is running, stalled, cancelled, failed or finished, and how far it is."""
        with naming_store(self._location):
            return read_status(self._location)

    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Status:
        """Wait while the job runs, and give its last status. Past `timeout`, raise TimeoutError."""
        began = time.monotonic()
        status = self.status()
        seen = status.tasks_done
        with progress_bar(status.analysis, [status.tasks - seen], is_shown(progress)) as advance:
            while status.state == "running":
                waited = time.monotonic() - began
                if timeout is not None and waited >= timeout:
                    raise TimeoutError(f"After {timeout} seconds: {status}")
                time.sleep(min(0.05 + waited / 10, 5))
                status = self.status()
                advance(status.tasks_done - seen)
                seen = status.tasks_done
        return status

    def result(self, timeout: float | None = None, *, progress: bool | None = None) -> xr.Dataset:
        """Wait for the job and open its result. If it ends in any other way, raise JobError."""
        status = self.wait(timeout, progress=progress)
        if status.state != "finished":
            raise JobError(str(status))
        return open(self.store)

    def cancel(self) -> Status:
        """Tell its tasks to stop. What is done stays, and `resume` goes on from there."""
        if self.status().state in ("running", "stalled"):
            with naming_store(self._location):
                control.cancel(self._location)
        return self.status()

    def resume(
        self,
        *,
        client: "Client | None" = None,
        detach: bool = False,
        progress: bool | None = None,
    ) -> "Job":
        """Check every chunk, and compute what is missing or corrupt.

        It runs on `client`, the current client or else here, and returns at the end unless
        `detach`. So `job.resume().result()` is the finished result either way.
        """
        target = Target(lambda spec: self.store, detach)
        spec = self.spec
        plan = analysis_named(spec.analysis).plan(spec)
        execute(plan, store=target, client=client, progress=progress)
        return self

    def __repr__(self) -> str:
        return f"Job({str(self._location)!r})"

    def _repr_html_(self) -> str:
        status = self.status()
        return (
            f"<div><b>Job</b> <code>{html.escape(str(self._location))}</code><br>"
            f'<progress value="{status.tasks_done}" max="{status.tasks}"></progress> '
            f"{html.escape(str(status))}</div>"
        )
