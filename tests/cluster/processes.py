"""Starts and ends the processes of a test. Each leads a group, so that its children end too."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
DASKMUX = [sys.executable, "-m", "daskmux"]


def setting(variable):
    """An environment variable that names an outside program or service. Skips without it."""
    return os.environ.get(variable) or pytest.skip(f"{variable} is not set")


def wait_for(condition, seconds=180, pause=0.02):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(pause)
    return outcome


def kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


@contextmanager
def started(*command, **options):
    # Workers import the tests' own analysis from the checkout.
    env = {**os.environ, "PYTHONPATH": str(ROOT)}
    process = subprocess.Popen(list(map(str, command)), env=env, process_group=0, **options)
    try:
        yield process
    finally:
        kill(process)


@contextmanager
def serving(file, *options, **popen_options):
    file.unlink(missing_ok=True)
    with started(*DASKMUX, "serve", file, *options, **popen_options) as process:
        wait_for(lambda: file.exists() or process.poll() is not None)
        assert process.poll() is None
        yield process
