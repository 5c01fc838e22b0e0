"""Jobs that outlive their caller. All that is known of one is in its store."""

import html
import os
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import xarray as xr
lazy from distributed import Client

from daskmux.analyses.registry import analysis_named
from daskmux.errors import InputError, JobError
from daskmux.runtime.plan import Spec
from daskmux.runtime.progress import is_shown, progress_bar
from daskmux.runtime.runner import Target, execute
from daskmux.store import log
from daskmux.store.arrays import METADATA
from daskmux.store.holding import read_holding, require_holding
from daskmux.store.location import Location, naming_store
from daskmux.store.reading import open_store
from daskmux.store.status import Status, status_of

_ADDED_PARAMETERS = {
    "robustness": ("absent", "needs", "cumulative", "by_layer", "remove"),
}
"""What the same call puts into its job today, and an earlier version did not. With these, a job
that is resumed after an upgrade is the one that the call makes."""


def open(store: str | os.PathLike[str], *, partial: bool = False, chunks: Any = None) -> xr.Dataset:
    """Open a stored result. Values are read, and their checksums tested, when they are used.

    Parameters
    ----------
    store : str or path
        A store's path or fsspec URL. A result, or part of one, that xarray saved as Zarr opens too.
    partial : bool, default False
        Whether to open an unfinished job. What is not done then reads as NaN or -1.
    chunks : dict, optional
        `{}` gives Dask arrays, as in `xarray.open_zarr`.

    Returns
    -------
    xarray.Dataset
        The variables of the analysis, and any that you have added to the store.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.entropy(dm.planted_multiplex(), store="entropy.zarr")
    >>> dm.open("entropy.zarr").identical(result)
    True
    """
    with naming_store(location := Location(store)):
        return open_store(location, partial=partial, chunks=chunks)


def submit(
    analysis: Callable[..., xr.Dataset],
    /,
    *args: Any,
    store: str | os.PathLike[str],
    client: Client | None = None,
    **options: Any,
) -> Job:
    """Start an analysis on a cluster. It goes on when this process has ended.

    Parameters
    ----------
    analysis : function
        Any analysis, such as `dm.reduce`.
    *args
        Its input.
    store : str or path
        A path or fsspec URL that the workers can write.
    client : distributed.Client, optional
        The default is the current client.
    **options
        The other keywords of the analysis.

    Returns
    -------
    Job
        To follow, cancel or wait for.

    Examples
    --------
    >>> import daskmux as dm
    >>> from distributed import Client
    >>> with Client(processes=False, dashboard_address="127.0.0.1:0") as client:
    ...     job = dm.submit(dm.entropy, dm.planted_multiplex(), store="job.zarr", client=client)
    ...     job.wait().state
    'finished'
    """
    analysis(*args, store=Target(lambda spec: store, detach=True), client=client, **options)
    return Job(store)


class Job:
    """The job in a store, seen from any process that can reach the store.

    Parameters
    ----------
    store : str or path
        The store's path or fsspec URL.

    Examples
    --------
    >>> import daskmux as dm
    >>> _ = dm.entropy(dm.planted_multiplex(), store="entropy.zarr")
    >>> job = dm.Job("entropy.zarr")
    >>> job.status().state
    'finished'
    >>> job.resume().result().attrs["analysis"]
    'entropy'
    """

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
            return require_holding(self._location).spec()

    def status(self) -> Status:
        """Whether it is running, stalled, cancelled, failed or finished, and how far it is.

        Returns
        -------
        Status
            Print it to read it. It has `analysis`, `state`, `tasks_done`, `tasks`, `seconds_left`
            and `error`.
        """
        with naming_store(self._location):
            return status_of(require_holding(self._location))

    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Status:
        """Wait while the job runs.

        Parameters
        ----------
        timeout : float, optional
            After so many seconds, raise TimeoutError.
        progress : bool, optional
            Whether to show progress. The default is to do so in a terminal or a notebook.

        Returns
        -------
        Status
            The first that is not "running".
        """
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
        """Wait for the job and open its result. If it ends in any other way, raise JobError.

        Parameters
        ----------
        timeout, progress
            As in `wait`.

        Returns
        -------
        xarray.Dataset
            As from `dm.open`.
        """
        status = self.wait(timeout, progress=progress)
        if status.state != "finished":
            raise JobError(str(status))
        return open(self.store)

    def cancel(self) -> Status:
        """Tell its tasks to stop. What is done stays, and `resume` goes on from there.

        Returns
        -------
        Status
            The status afterwards. A job that had ended stays as it was.
        """
        if self.status().state in ("running", "stalled"):
            with naming_store(self._location):
                log.cancel(self._location)
        return self.status()

    def resume(
        self,
        *,
        client: Client | None = None,
        detach: bool = False,
        progress: bool | None = None,
    ) -> Job:
        """Check every chunk, and compute what is missing or corrupt.

        An unfinished job of an earlier version of its analysis is computed anew. A finished one is
        left as it is.

        Parameters
        ----------
        client : distributed.Client, optional
            The default is the current client or, with none, this process.
        detach : bool, default False
            Whether to leave the job to the cluster, and return at once.
        progress : bool, optional
            Whether to show progress. The default is to do so in a terminal or a notebook.

        Returns
        -------
        Job
            This job, so `job.resume().result()` is the finished result.
        """
        with naming_store(self._location):
            held = require_holding(self._location)
            spec = held.spec()
            analysis = analysis_named(spec.analysis)
            if spec.version != analysis.version and held.is_whole():
                return self
        if spec.version < analysis.version:
            added = _ADDED_PARAMETERS.get(spec.analysis, ())
            defaults = {p.name: p.default for p in analysis.parameters if p.name in added}
            parameters = {**defaults, **spec.parameters}
            spec = replace(spec, parameters=parameters, version=analysis.version)
        elif spec.version > analysis.version:
            raise InputError(f"A later daskmux began the job in {self._location}. Upgrade daskmux.")
        target = Target(lambda spec: self.store, detach)
        execute(analysis.plan(spec), store=target, client=client, progress=progress)
        return self

    def __repr__(self) -> str:
        return f"Job({str(self._location)!r})"

    def _repr_html_(self) -> str:
        try:
            status = self.status()
        except InputError as error:
            return f"<div><b>Job</b> {html.escape(str(error))}</div>"
        done, total = (1, 1) if status.state == "finished" else (status.tasks_done, status.tasks)
        return (
            f"<div><b>Job</b> <code>{html.escape(str(self._location))}</code><br>"
            f'<progress value="{int(done)}" max="{int(total)}"></progress> '
            f"{html.escape(str(status))}</div>"
        )


def statuses_under(folder: str | os.PathLike[str]) -> Iterator[tuple[str, Status | InputError]]:
    """Each store at any depth, by its path from `folder`, with its status or why it has none."""
    with naming_store(location := Location(folder)):
        if not location.files.isdir(location.path()):
            raise InputError(f"There is no folder at {location}.")
        for path, folders, files in location.files.walk(location.path(), topdown=True):
            folders.sort()
            if METADATA not in files and "job" not in folders:
                continue
            name = path.removeprefix(location.path()).strip("/")
            try:
                with naming_store(store := Location(f"{location.url}/{name}")):
                    if held := read_holding(store):
                        folders.clear()
                        yield name or ".", status_of(held)
            except InputError as error:
                yield name or ".", error
            if METADATA in files:
                folders.clear()  # the chunks of some other Zarr store
