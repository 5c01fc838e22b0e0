"""The small objects under `job/` by which processes that share only a store follow one job."""

import json
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

import dask.config

from daskmux.errors import InputError, JobError, describe
from daskmux.runtime.location import Location

STATE = "job/state.json"
HEARTBEAT = "job/heartbeat"
DONE = "job/done"
ATTEMPTS = "job/attempts"
STARTS = "job/starts"

_STALL_SECONDS = 30
_last_beats: dict[str, float] = {}


def stall_seconds() -> float:
    """How long a job may go without a heartbeat before it counts as stalled."""
    return float(dask.config.get("daskmux.stall-seconds", _STALL_SECONDS))


@dataclass(frozen=True)
class State:
    """What the store is being filled with, and whether tasks should go on."""

    job: str
    runs: int | None
    attempt: str
    """Names this start or resumption of the job."""
    stopped: Literal["cancelled", "failed"] | None = None
    error: str | None = None
    bad_input: bool = False

    @staticmethod
    def read(location: Location) -> "State | None":
        return State.parse(location.get(STATE))

    @staticmethod
    def parse(stored: bytes | None) -> "State | None":
        try:
            return State(**json.loads(stored or b""))
        except ValueError:
            return None

    def write(self, location: Location) -> None:
        location.put_json(STATE, asdict(self))

    def is_same_work(self, other: "State") -> bool:
        return (self.job, self.runs) == (other.job, other.runs)

    def raise_if_stopped(self) -> None:
        if self.stopped == "cancelled":
            raise JobError("The job was cancelled. What is done stays, and it can be resumed.")
        if self.stopped == "failed":
            raise (InputError if self.bad_input else JobError)(self.error)


def check_wanted(location: Location, mine: State, *keys: str) -> list[bytes | None]:
    """Raise unless the store is in reach, and still wants the tasks of the job `mine`.

    Gives the objects at `keys`, which are fetched in the same round trip.
    """
    found, *objects = location.get_many([STATE, *keys])
    current = State.parse(found)
    if current is None:
        raise FileNotFoundError(f"{location} is gone, or cannot be seen from this machine")
    if not current.is_same_work(mine):
        raise JobError(f"Another process has extended or replaced the job in {location}.")
    current.raise_if_stopped()
    return objects


def record_failure(location: Location, mine: State, error: BaseException) -> None:
    """Stop the job with `error`, if it has not been stopped or resumed since, and if possible."""
    failed = replace(
        mine, stopped="failed", error=describe(error), bad_input=isinstance(error, InputError)
    )
    with suppress(Exception):
        if State.read(location) == mine:
            failed.write(location)


def beat_seconds() -> float:
    """Often enough for a reader with the default patience too."""
    return min(stall_seconds(), _STALL_SECONDS) / 6


def silent_seconds(location: Location) -> float:
    """The time since the last heartbeat."""
    return time.time() - float(location.get_json(HEARTBEAT) or 0)


def cancel(location: Location) -> None:
    if (state := State.read(location)) and not state.stopped:
        replace(state, stopped="cancelled").write(location)


def stop_and_wait(location: Location) -> None:
    """Cancel the job, and wait until none of its tasks can still be about to write."""
    patience = 3 * beat_seconds()
    # With no state yet, another process may be setting the job up just now.
    earliest = time.monotonic() + (0 if State.read(location) else 1)
    cancel(location)
    if silent_seconds(location) < patience:
        logging.getLogger("daskmux").info("Waiting for the tasks in %s to stop.", location)
    while silent_seconds(location) < patience or time.monotonic() < earliest:
        time.sleep(0.2)
        cancel(location)


def fall_silent(location: Location, mine: State) -> None:
    """Show at once that this attempt has ended. Tasks of it that do still run beat again."""
    with suppress(Exception):
        if (state := State.read(location)) and state.attempt == mine.attempt:
            location.delete([HEARTBEAT])


def beat(location: Location) -> None:
    _last_beats[location.url] = time.monotonic()
    location.put_json(HEARTBEAT, time.time())


@contextmanager
def beating(
    location: Location, interval: float, alive: Callable[[], bool] = lambda: True
) -> Iterator[None]:
    """Refresh the heartbeat, about once per `interval` for the whole process, while this lasts."""
    ended = threading.Event()

    def keep_beating() -> None:
        while True:
            if time.monotonic() - _last_beats.get(location.url, -interval) >= interval:
                # A task's own writes report an outage. Never recreate a store that is gone.
                with suppress(Exception):
                    if alive() and location.get(STATE):
                        beat(location)
            if ended.wait(interval):
                return

    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()
