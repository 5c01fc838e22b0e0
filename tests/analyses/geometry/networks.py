"""Layers with known coordinates, for tests and benchmarks."""

import numpy as np
import pandas as pd

import daskmux as dm
from tests.analyses.geometry.reference import angles_of, arcs

PEER_ERRORS = {
    "directed_1000_a": 0.069,
    "directed_1000_b": 0.109,
    "undirected_1000_a": 0.087,
    "undirected_1000_b": 0.485,
    "undirected_5000": 0.085,
}
"""The mean angular errors of B-Mercator and Mercator on the graphs in `geometric`."""


def one_layer(source, target, n, directed=True):
    layer = np.zeros(len(source), int)
    return dm.Multiplex.from_edges(layer, source, target, nodes=n, layers=1, directed=directed)


def from_model(n, seed, **parameters):
    """A directed layer, and its true out- and in-angles."""
    model = dm.GeometricModel(n=n, layers=1, **parameters)
    return model.sample(seed), angles_of(model.coordinates(seed).isel(layer=0))


def undirected_layer(n, seed, beta=3.5):
    rng = np.random.default_rng(seed)
    theta, kappa = rng.uniform(0, 2 * np.pi, n), 3 * rng.random(n) ** (-1 / 1.6)
    chi = n * arcs(theta[:, None], theta) / (2 * np.pi * 0.06 * np.outer(kappa, kappa))
    source, target = np.nonzero(np.triu(rng.random((n, n)) < 1 / (1 + chi**beta), 1))
    return one_layer(source, target, n, directed=False), np.tile(theta, 2)


def from_file(folder, name):
    """One of the graphs in the `geometric` folder of the data, and its true angles."""
    _, source, target = np.loadtxt(folder / f"{name}.edges", dtype=int, unpack=True)
    truth = pd.read_csv(folder / f"{name}_truth.csv", index_col="node")
    truth = truth.reindex(range(truth.index.max() + 1))
    directed = "theta_out" in truth
    angles = truth[["theta_out", "theta_in"] if directed else ["theta", "theta"]]
    return one_layer(source, target, len(truth), directed), angles.to_numpy().T.ravel()


def with_truth(n, seed, directed, layers=1, **parameters):
    """A draw of the model, and its true coordinates."""
    truth = dm.GeometricModel(n=n, layers=layers, **parameters).coordinates(seed)
    if not directed:
        truth = truth.assign(
            {f"{name}_in": truth[f"{name}_out"] for name in ("theta", "kappa", "r")}
        )
        truth = truth.assign(directed=("layer", [0] * layers))
    return dm.Embedded(truth).sample(seed), truth


def reshuffled(net, seed):
    """A network with the same degrees, and no geometry."""
    return dm.Reshuffled(net, by="edges").sample(seed)
