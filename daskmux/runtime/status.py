"""A job's progress, read from its store alone."""

import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from daskmux.errors import printable
from daskmux.runtime import control
from daskmux.runtime.layout import is_finished, require_root
from daskmux.runtime.location import Location

Phase = Literal["running", "stalled", "cancelled", "failed", "finished"]


@dataclass(frozen=True)
class Status:
    """Where a job stands."""

    analysis: str
    state: Phase
    tasks_done: int
    tasks: int
    seconds_left: float | None = None
    """From the pace since the job was last started or resumed. None until there is a pace."""
    error: str | None = None

    def __str__(self) -> str:
        text = f"{self.analysis}: {self.state}, {self.tasks_done:,} of {self.tasks:,} tasks done"
        if self.state == "running" and self.seconds_left is not None:
            return f"{text}, about {timedelta(seconds=round(self.seconds_left))} left."
        if self.state == "stalled":
            return (
                f"{text}. No task is running: its process or cluster has ended, or the cluster "
                "has no worker. Resuming it is safe."
            )
        return f"{text}. {printable(self.error or '')}".rstrip()


def read_status(location: Location) -> Status:
    root = require_root(location)
    analysis = root["attributes"]["analysis"]
    state = control.State.read(location)
    attempt = state and location.get_json(f"{control.ATTEMPTS}/{state.attempt}.json")
    attempt = attempt or {"started": 0, "tasks": 0, "pending": {}}
    if is_finished(root):
        return Status(analysis, "finished", attempt["tasks"], attempt["tasks"], 0)

    marks = set(location.names_in(control.DONE))
    left = [seconds for mark, seconds in attempt["pending"].items() if mark not in marks]
    counts = (attempt["tasks"] - len(left), attempt["tasks"])
    if state and state.stopped:
        return Status(analysis, state.stopped, *counts, error=state.error)
    if control.silent_seconds(location) > control.stall_seconds():
        return Status(analysis, "stalled", *counts)
    if len(left) == len(attempt["pending"]):
        return Status(analysis, "running", *counts)
    elapsed = time.time() - attempt["started"]
    gained = max(sum(attempt["pending"].values()) - sum(left), 1e-9)
    return Status(analysis, "running", *counts, elapsed * sum(left) / gained)
