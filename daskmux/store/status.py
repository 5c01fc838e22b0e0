"""A job's progress, read from its store alone."""

import time
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from daskmux.errors import printable
from daskmux.store.heartbeats import is_beating
from daskmux.store.holding import Holding, require_holding
from daskmux.store.manifest import ATTEMPTS, DONE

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

    @property
    def remark(self) -> str:
        """The time left, or the error."""
        if self.state == "running" and self.seconds_left is not None:
            return f"about {timedelta(seconds=round(self.seconds_left))} left"
        return printable(self.error or "")

    def __str__(self) -> str:
        text = f"{self.analysis}: {self.state}, {self.tasks_done:,} of {self.tasks:,} tasks done"
        if self.state == "running" and self.remark:
            return f"{text}, {self.remark}."
        if self.state == "stalled":
            return (
                f"{text}. No task is running: its process or cluster has ended, or the cluster "
                "has no worker. Resuming it is safe."
            )
        return f"{text}. {self.remark}".rstrip()


def status_of(held: Holding) -> Status:
    location, entry = held.location, held.entry
    analysis = held.manifest.attrs.get("analysis", "unknown")
    attempt = location.get_json(f"{ATTEMPTS}/{entry.attempt}.json")
    attempt = attempt or {"started": 0, "tasks": 0, "pending": {}}
    if held.is_finished:
        return Status(analysis, "finished", attempt["tasks"], attempt["tasks"], 0)

    marks = set(location.names_in(DONE))
    left = [seconds for mark, seconds in attempt["pending"].items() if mark not in marks]
    counts = (attempt["tasks"] - len(left), attempt["tasks"])
    if entry.stopped:
        return Status(analysis, entry.stopped, *counts, error=entry.error)
    if not is_beating(location):
        # A job that has finished in this very moment has no heartbeat either.
        if (now := require_holding(location)).entry != entry:
            return status_of(now)
        return Status(analysis, "stalled", *counts)
    if len(left) == len(attempt["pending"]):
        return Status(analysis, "running", *counts)
    elapsed = time.time() - attempt["started"]
    gained = max(sum(attempt["pending"].values()) - sum(left), 1e-9)
    return Status(analysis, "running", *counts, elapsed * sum(left) / gained)
