"""Writes tasks' arrays into a store, from any number of processes."""

import errno
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from typing import Any

import dask.config
import tenacity
from numpy.typing import NDArray

from daskmux.errors import InputError, JobError, describe
from daskmux.store import heartbeats, log
from daskmux.store.arrays import METADATA, Block, Blocks
from daskmux.store.holding import Holding, read_root
from daskmux.store.location import Location
from daskmux.store.manifest import DONE, Cells, Manifest
from daskmux.store.spec import Arrays


@dataclass(frozen=True)
class Output:
    """The cells that one task fills."""

    blocks: Blocks
    name: str = ""
    """Covers all that the values depend on."""
    runs: range = range(0)
    """The runs in `blocks`, if every cell belongs to one run, so that more can be added later."""
    decisive: bool = False
    """The first value to be stored stands."""
    kept: Blocks = field(default_factory=dict)
    """The task's earlier runs, which are in the store and must stay."""
    is_redone: bool = False
    """Its chunks are damaged, so its done mark means nothing."""

    @property
    def mark(self) -> str:
        """With the store's generation, the name of its done mark and the stamp of its chunks."""
        return f"{self.name}@{self.runs.stop}" if self.runs else self.name


@dataclass(frozen=True)
class StoreSink:
    """A store that a job has claimed. Writing twice does no harm."""

    location: Location
    entry: log.Entry
    manifest: Manifest
    # The client's settings hold on every worker.
    beat_seconds: float = field(default_factory=heartbeats.beat_seconds)
    outage_seconds: float = field(
        default_factory=lambda: float(dask.config.get("daskmux.outage-seconds", 120))
    )

    def is_wanted(self, output: Output) -> bool:
        """False if the output is there already. Raises if the job has stopped."""
        key = f"{DONE}/{self._stamp(output)}"
        _, [mark] = self._retried(lambda: log.check_wanted(self.location, self.entry, key))
        return mark is None or output.is_redone

    def job_error(self) -> Exception | None:
        """Why the job has stopped, if it has. An outage of the store is no reason."""
        with suppress(Exception):
            try:
                log.check_wanted(self.location, self.entry)
            except (JobError, InputError) as error:
                return error
        return None

    @contextmanager
    def working(self, is_alive: Callable[[], bool] | None = None) -> Iterator[None]:
        """Surrounds a task's work, to show that the job lives and to keep its error."""
        try:
            with heartbeats.beating(
                self.location, self.entry, self.beat_seconds, is_alive=is_alive
            ):
                yield
        except Exception as error:
            log.record_failure(self.location, self.entry, error)
            raise

    def read(self, wanted: Sequence[tuple[str, Block]]) -> list[NDArray[Any]]:
        cells = [(self.manifest.variable(name), block) for name, block in wanted]
        return self._while_wanted(lambda _: self.manifest.read(self.location, cells))

    def write(self, output: Output, arrays: Arrays) -> None:
        self._while_wanted(lambda _: self._write(output, arrays))

    def finish(self) -> None:
        """Call this once every task has written."""
        while not self._while_wanted(self._finish):
            pass  # another process has just added to the log
        self.location.delete(self.location.keys_under(heartbeats.BEATS))

    def holding(self) -> Holding:
        return Holding(self.location, self.entry, self.manifest, read_root(self.location))

    def _stamp(self, output: Output) -> str:
        return f"{self.entry.generation}.{output.mark}"

    def _write(self, output: Output, arrays: Arrays) -> None:
        location, manifest = self.location, self.manifest
        chunks: dict[str, bytes] = {}
        for name, block in output.blocks.items():
            array = manifest.variable(name)
            last_kept: list[Cells] = []
            if output.kept:  # a chunk may hold both earlier runs and new ones
                first = output.runs.start
                last_kept.append((array, array.over_runs(block, range(first - 1, first))))
            earlier = manifest.fetch(location, last_kept)
            encoded = array.encode(block, arrays[name], self._stamp(output), earlier)
            chunks |= self._undecided(encoded, (array, block)) if output.decisive else encoded
        location.put(chunks)
        location.put({f"{DONE}/{self._stamp(output)}": b"done"})

    def _undecided(self, chunks: Mapping[str, bytes], cells: Cells) -> dict[str, bytes]:
        """Create the chunks, and give those whose place is taken by one that does not count."""
        return {
            key: chunk
            for key, chunk in chunks.items()
            if not self.location.create(key, chunk)
            and not self.manifest.accepts(key, self.location.get(key), cells)
        }

    def _finish(self, last: log.Entry) -> bool:
        held = self.holding()
        self.location.put({METADATA: self.manifest.root(held.added_attrs(), held.added_nodes())})
        return bool(last.stopped or log.append(self.location, replace(last, stopped="finished")))

    def _while_wanted[Result](self, action: Callable[[log.Entry], Result]) -> Result:
        return self._retried(lambda: action(log.check_wanted(self.location, self.entry)[0]))

    def _retried[Result](self, action: Callable[[], Result]) -> Result:
        """Wait out an outage of the store."""
        try:
            return _retrying(self.outage_seconds)(action)
        except JobError, InputError:
            raise
        except Exception as error:
            raise JobError(
                f"Cannot use the store {self.location} ({describe(error)}). "
                "What is done stays; resume the job when that is mended."
            ) from error


@dataclass(frozen=True)
class StoredSpool:
    """Stands for a `Spool` on a worker, which reads its own slice from the store."""

    sink: StoreSink
    name: str

    def __getitem__(self, span: slice) -> NDArray[Any]:
        return self.sink.read([(f"input/{self.name}", (range(span.start, span.stop),))])[0]


def _retrying(seconds: float) -> tenacity.Retrying:
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_may_be_outage),
        wait=tenacity.wait_random_exponential(multiplier=0.2, max=10),
        stop=tenacity.stop_after_delay(seconds),
        reraise=True,
    )


def _may_be_outage(error: BaseException) -> bool:
    if isinstance(error, OSError):
        lasting = (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG)
        return not isinstance(error, PermissionError) and error.errno not in lasting
    # Each backend has its own kinds of error. Python's, such as TypeError, are bugs.
    package = type(error).__module__.partition(".")[0]
    return isinstance(error, Exception) and package not in ("builtins", "daskmux", "numpy", "zarr")
