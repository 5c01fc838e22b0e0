"""What every benchmark shares: the list of cases, the clock, and the cores in use."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dask
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Row:
    """One measurement. Times are in seconds; the ratio is the baseline's over ours."""

    what: str
    seconds: float
    baseline_seconds: float | None = None
    baseline: str = ""
    note: str = ""


class Skip(Exception):
    """Raised by a case that lacks its data or a peer's program."""


Case = Callable[[], Iterator[Row]]
CASES: dict[str, Case] = {}
LONG_CASES: set[str] = set()


def case(function: Case) -> Case:
    """Register a case under its function's name."""
    CASES[function.__name__] = function
    return function


def long_case(function: Case) -> Case:
    """Register a case that takes minutes, and so runs only when it is named."""
    LONG_CASES.add(function.__name__)
    return case(function)


def path_from(variable: str) -> Path:
    """The path in an environment variable, such as DASKMUX_DATA or a peer's program."""
    if not os.environ.get(variable):
        raise Skip(f"{variable} is not set")
    return Path(os.environ[variable]).absolute()  # Resolved, a Python would leave its environment.


def seconds(action: Callable[[], object], repeats: int = 1) -> float:
    """The least wall time of `repeats` calls. Warm the kernels first."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return min(times)


@contextmanager
def cores(count: int) -> Iterator[None]:
    """Give daskmux `count` threads, and BLAS one."""
    with dask.config.set(num_workers=count), threadpool_limits(1):
        yield


def in_new_process(arguments: Sequence[object], cwd: Path | None = None) -> tuple[float, float]:
    """Run Python with `arguments`, and give its wall seconds and its peak memory in MB."""
    # A child's peak starts at its parent's, so a small go-between does the measuring.
    measure = (
        "import resource, subprocess, sys, time; began = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - began, resource.getrusage(-1).ru_maxrss / 1024)"
    )
    command = [sys.executable, "-c", measure, sys.executable, *map(str, arguments)]
    wall, megabytes = subprocess.check_output(command, cwd=cwd, text=True).split()
    return float(wall), float(megabytes)


def here_and_earlier(script: str, *arguments: str) -> list[Any]:
    """The JSON that a script prints with this checkout, and with the one at DASKMUX_EARLIER."""

    def run(checkout: Path) -> Any:
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, "-c", script, *arguments]
            environment = os.environ | {"PYTHONPATH": str(checkout)}
            return json.loads(subprocess.check_output(command, cwd=folder, env=environment))

    return [run(checkout) for checkout in (Path(__file__).parents[1], path_from("DASKMUX_EARLIER"))]
