"""What a network without edges between layers costs, against an earlier checkout of daskmux."""

from collections.abc import Iterator

from benchmarks.harness import Row, case, here_and_earlier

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


@case
def plain_network() -> Iterator[Row]:
    """Run it twice: the first run of a checkout compiles kernels, which raises its peak."""
    (ours, our_peak), (theirs, their_peak) = here_and_earlier(_SCRIPT)
    note = f"peak of all actions {our_peak:,.0f} MB, earlier {their_peak:,.0f} MB"
    for name, seconds in ours.items():
        yield Row(f"{name}, 2 million edges", seconds, theirs[name], "earlier", note)
