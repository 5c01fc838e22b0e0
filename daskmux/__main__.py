"""The entry point of the `daskmux` command, and of `python -m daskmux`."""

import atexit
import gc
import io
import sys

from daskmux.cli import main


def run() -> None:
    # Imports make many objects that last. Searching them for garbage, as they load and again at
    # exit, takes a third of a short job's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    # Redirected output on Windows is in a code page that lacks "→", and most labels' letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    main(prog_name="daskmux")


if __name__ == "__main__":
    run()
