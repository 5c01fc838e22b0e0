"""Small random networks that have edges between layers, and node data."""

import numpy as np
import pandas as pd

import daskmux as dm


def random_system(seed, n_nodes=8, directed=True, interlayer_directed=None):
    rng = np.random.default_rng(seed)
    shape = 3, n_nodes, n_nodes
    stack = rng.integers(1, 9, shape) * (rng.random(shape) < 1.5 / n_nodes)
    stack = stack if directed else stack + stack.transpose(0, 2, 1)
    nodes, layers = np.array([f"n{k}" for k in range(n_nodes)]), np.array(["x", "y", "z"])
    net = dm.Multiplex.from_matrices(list(stack), nodes=nodes, layers=layers, directed=directed)
    ends = np.array([rng.choice(3, 2, replace=False) for _ in range(2 * n_nodes)])
    if not (directed if interlayer_directed is None else interlayer_directed):
        ends.sort(axis=1)
    table = pd.DataFrame(
        {
            "source": rng.choice(nodes, len(ends)),
            "source_layer": layers[ends[:, 0]],
            "target": rng.choice(nodes, len(ends)),
            "target_layer": layers[ends[:, 1]],
            "weight": rng.integers(1, 9, len(ends)),
        }
    )
    data = {
        "x": np.where(np.arange(n_nodes) == 1, np.nan, rng.random(n_nodes)),
        "y": rng.random(n_nodes),
        "kind/of": [None, *rng.choice(["hub", "=leaf"], n_nodes - 1)],
    }
    return net.with_interlayer(table, directed=interlayer_directed).with_node_data(data)
