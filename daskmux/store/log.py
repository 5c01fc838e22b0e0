"""The log that says which job holds a store, and how that job stands.

Entries are numbered, and the last one counts. Each is created only if its number is still free,
so of two processes that act on the same entry, just one succeeds.
"""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import Literal

from daskmux.errors import InputError, JobError, describe
from daskmux.store.location import Location

LOG = "job/log"
FORMAT_1_STATE = "job/state.json"


@dataclass(frozen=True)
class Entry:
    """One entry of the log. The default stands for an empty log."""

    job: str = ""
    runs: int | None = None
    attempt: str = ""
    """Names one start or resumption of the job."""
    generation: str = ""
    """Drawn anew when the store is made or replaced. Every mark and stamp begins with it."""
    manifest: str = ""
    """Names the generation and its tasks, which change with more runs. Format 1 has none."""
    stopped: Literal["cancelled", "failed", "finished"] | None = None
    error: str | None = None
    bad_input: bool = False
    number: int = -1


def last_entry(location: Location) -> Entry:
    """An entry that a power cut has left unreadable takes its number, and is passed over."""
    names = (name.removesuffix(".json") for name in location.names_in(LOG))
    last = max((int(name) for name in names if name.isdecimal()), default=-1)
    while location.get(_key(last + 1)) is not None:  # some servers cannot list
        last += 1
    for key in [*map(_key, range(last, -1, -1)), FORMAT_1_STATE]:
        if entry := _parse(location.get(key)):
            return replace(entry, number=last)
    return Entry(number=last)


def append(location: Location, entry: Entry) -> Entry | None:
    """Write a changed entry after the one that it came from. None if another process was first."""
    entry = replace(entry, number=entry.number + 1)
    is_first = location.create(_key(entry.number), json.dumps(asdict(entry)).encode())
    return entry if is_first else None


def check_wanted(location: Location, mine: Entry, *keys: str) -> tuple[Entry, list[bytes | None]]:
    """Raise unless the store is in reach, and still wants the tasks of `mine`.

    Gives the last entry, and the objects at `keys`, which are fetched in the same round trip.
    """
    own, following, *objects = location.map(
        location.get, [_key(mine.number), _key(mine.number + 1), *keys]
    )
    last = mine if following is None and _parse(own) == mine else last_entry(location)
    if not last.job:
        raise FileNotFoundError(f"{location} is gone, or cannot be seen from this machine")
    if last.manifest != mine.manifest:
        raise JobError(f"Another process has extended or replaced the job in {location}.")
    if last.stopped == "cancelled":
        raise JobError("The job was cancelled. What is done stays, and it can be resumed.")
    if last.stopped == "failed":
        raise (InputError if last.bad_input else JobError)(last.error)
    return last, objects


def record_failure(location: Location, mine: Entry, error: BaseException) -> None:
    """Stop the job with `error`, if it has not been stopped or resumed since, and if possible."""
    bad_input = isinstance(error, InputError)
    with suppress(Exception):
        check_wanted(location, mine)
        append(
            location, replace(mine, stopped="failed", error=describe(error), bad_input=bad_input)
        )


def cancel(location: Location) -> None:
    while (last := last_entry(location)).job and not last.stopped:
        append(location, replace(last, stopped="cancelled"))


def _key(number: int) -> str:
    return f"{LOG}/{number}.json"


def _parse(stored: bytes | None) -> Entry | None:
    try:
        fields = json.loads(stored or b"")
        return Entry(**{name: fields[name] for name in vars(Entry()) if name in fields})
    except ValueError, TypeError:
        return None
