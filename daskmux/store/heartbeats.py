"""Signs of life. Each process that works for a job rewrites an object of its own."""

import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import dask.config

from daskmux.store.location import Location
from daskmux.store.log import Entry, check_wanted

BEATS = "job/beats"
FORMAT_1_HEARTBEAT = "job/heartbeat"

_STALL_SECONDS = 30
_PROCESS = uuid.uuid4().hex
_last_beats: dict[tuple[str, str], float] = {}


def stall_seconds() -> float:
    """How long a job may go without a heartbeat before it counts as stalled."""
    return float(dask.config.get("daskmux.stall-seconds", _STALL_SECONDS))


def beat_seconds() -> float:
    """Often enough for a reader with the default patience too."""
    return min(stall_seconds(), _STALL_SECONDS) / 6


def beat(location: Location, mine: Entry, interval: float = 0, activity: str = "") -> None:
    """Show that this process lives, unless it has within `interval`. Raises if it is unwanted."""
    activity = activity or mine.manifest
    if time.monotonic() - _last_beats.get((mine.attempt, activity), -interval) >= interval:
        _last_beats[mine.attempt, activity] = time.monotonic()
        if not check_wanted(location, mine)[0].stopped:
            key = f"{BEATS}/{mine.number}.{activity}.{_PROCESS}{os.getpid()}"
            location.put({key: str(time.time()).encode()})


@contextmanager
def beating(
    location: Location,
    mine: Entry,
    interval: float,
    activity: str = "",
    is_alive: Callable[[], bool] | None = None,
) -> Iterator[None]:
    """Beat about once per `interval` for the whole process, while this lasts."""
    ended = threading.Event()

    def keep_beating() -> None:
        while not ended.is_set():
            with suppress(Exception):  # a task's own writes report an outage
                if is_alive is None or is_alive():
                    beat(location, mine, interval, activity)
            ended.wait(interval)

    thread = threading.Thread(target=keep_beating, daemon=True)
    thread.start()
    try:
        yield
    finally:
        ended.set()
        thread.join()


def fall_silent(location: Location, mine: Entry, activity: str = "") -> None:
    """Show at once that an attempt, or one activity of it, has ended."""
    with suppress(Exception):
        prefix = f"{BEATS}/{mine.number}.{activity}"
        location.delete([key for key in location.keys_under(BEATS) if key.startswith(prefix)])


def is_beating(location: Location) -> bool:
    keys = [FORMAT_1_HEARTBEAT, *(f"{BEATS}/{name}" for name in location.names_in(BEATS))]
    times = _times(location, keys)
    if _is_recent(times, stall_seconds()):
        return True
    if max(times) < time.time():
        return False
    # The time of a wrong clock says nothing, but a change in it does.
    logging.getLogger("daskmux").warning("A heartbeat in %s is ahead of this clock.", location)
    time.sleep(3 * beat_seconds())
    return _times(location, keys) != times


def wait_for_earlier(location: Location, mine: Entry) -> None:
    """Wait until no earlier attempt can still be about to delete, or to write for other tasks."""

    def is_busy() -> bool:
        keys = [
            f"{BEATS}/{name}"
            for name in location.names_in(BEATS)
            if (number := name.partition(".")[0]).isdecimal()
            and int(number) < mine.number
            and mine.manifest not in name
        ]
        return _is_recent(_times(location, keys), 3 * beat_seconds())

    if is_busy():
        logging.getLogger("daskmux").info("Waiting for the tasks in %s to stop.", location)
        while is_busy():
            time.sleep(0.1)


def _times(location: Location, keys: list[str]) -> list[float]:
    return [float(found or 0) for found in location.map(location.get_json, keys)]


def _is_recent(times: list[float], seconds: float) -> bool:
    return any(abs(time.time() - beat_time) < seconds for beat_time in times)
