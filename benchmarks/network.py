"""What a network without edges between layers costs, against an earlier checkout of daskmux."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import Row, case, path_from

_SCRIPT = """
import json, pickle, resource, timeit
import numpy as np
import daskmux as dm

rng, n_edges, n_nodes = np.random.default_rng(0), 2_000_000, 100_000
columns = [rng.integers(size, size=n_edges) for size in (4, n_nodes, n_nodes)]
weight = rng.random(n_edges)
build = lambda: dm.Multiplex.from_edges(*columns, weight, nodes=n_nodes, layers=4, directed=True)
net = build()
actions = {
    "from_edges": build,
    "select": lambda: net.select([0, 2], "shared"),
    "threshold": lambda: net.threshold(density=2e-5),
    "aggregate": lambda: net.aggregate([0, 0, 1, 1]),
    "pickle and back": lambda: pickle.loads(pickle.dumps(net)),
    "to arrays and back": lambda: dm.Multiplex.from_arrays(net.to_arrays()),
    "estimated entropy": lambda: dm.entropy(net, method="estimate", probes=16),
}
times = {name: min(timeit.repeat(action, number=1, repeat=3)) for name, action in actions.items()}
print(json.dumps([times, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]))
"""


def measure(checkout: Path) -> tuple[dict[str, float], float]:
    """The best of three times for each action, and the peak memory in MB, in a new process."""
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"PYTHONPATH": str(checkout)}
        printed = subprocess.check_output(
            [sys.executable, "-c", _SCRIPT], cwd=folder, env=environment
        )
    times, peak = json.loads(printed)
    return times, peak


@case
def plain_network() -> Iterator[Row]:
    """Run it twice: the first run of a checkout compiles kernels, which raises its peak."""
    theirs, their_peak = measure(path_from("DASKMUX_EARLIER"))
    ours, our_peak = measure(Path(__file__).parents[1])
    note = f"peak of all actions {our_peak:,.0f} MB, earlier {their_peak:,.0f} MB"
    for name, seconds in ours.items():
        yield Row(f"{name}, 2 million edges", seconds, theirs[name], "earlier", note)
