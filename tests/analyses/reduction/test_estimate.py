"""The estimate, against the exact result."""

import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from tests.analyses.reduction import graphs


def coverage(net, seeds):
    """For entropy, distance and q, the share of 95% intervals that hold the exact value."""
    exact = dm.reduce(net)
    hits = {"entropy": [], "distance": [], "q": []}
    for seed in seeds:
        result = dm.reduce(net, method="estimate", seed=seed)
        for name, found in hits.items():
            # q belongs to a tree, so its exact value is that of the estimate's tree.
            truth = dm.reduce(net, distance=result)[name] if name == "q" else exact[name]
            error = result[f"{name}_error"].values
            found.extend((abs(result[name] - truth).values <= 2 * error)[error > 0])
    return {name: np.mean(found) for name, found in hits.items()}


def uneven_network():
    rng = np.random.default_rng(0)
    layers = [graphs.random_graph(300, mean_degree, rng) for mean_degree in (1.5, 3, 10)]
    return graphs.multiplex(graphs.reweighted(layers[1], 2, rng), *layers)


@pytest.mark.slow
@pytest.mark.parametrize("net", [dm.rewired_multiplex(300, layers=4), uneven_network()])
def test_intervals_cover_the_exact_values(net):
    for name, share in coverage(net, range(100)).items():
        assert 0.90 <= share <= 0.99, name


def test_errors_are_of_the_right_size_and_cancel_between_similar_layers():
    net = dm.planted_multiplex(1000, groups=1, copies=3, noise=0.02)
    exact, result = dm.reduce(net), dm.reduce(net, method="estimate")
    for name in ("entropy", "distance"):
        assert (abs(result[name] - exact[name]) <= 4 * result[f"{name}_error"]).all()
    assert 0 < result["entropy_error"].max() < 3e-3
    of_square = 2 * result["distance"] * result["distance_error"]
    assert of_square.max() < 0.3 * result["entropy_error"].min()


@pytest.mark.parametrize(
    "graph",
    [
        graphs.star(2000),
        graphs.clique(40),
        graphs.beside(*[graphs.path(2)] * 30, graphs.star(5)),
        graphs.reweighted(graphs.path(600), 10, np.random.default_rng(0)),
    ],
)
def test_spectra_that_exhaust_or_stall_lanczos(graph):
    net = graphs.multiplex(graph)
    result = dm.entropy(net, method="estimate", probes=256)
    assert abs(result["entropy"] - dm.entropy(net)["entropy"]) < 4 * result["entropy_error"] < 0.1


def test_a_protein_network_whose_ritz_values_cluster(data):
    net = dm.read(data / "celegans_genetic" / "celegans_genetic_multiplex.edges")
    exact, result = dm.reduce(net), dm.reduce(net, method="estimate", seed=33)
    assert (abs(result["distance"] - exact["distance"]) <= 4 * result["distance_error"]).all()


def test_the_seed_alone_decides_the_probes():
    net = dm.planted_multiplex(100, groups=1, copies=2)
    first = dm.entropy(net, method="estimate", seed=1)
    xr.testing.assert_equal(dm.reduce(net, method="estimate", seed=1)["entropy"], first["entropy"])
    assert not first.equals(dm.entropy(net, method="estimate", seed=2))


def test_the_summary_marks_an_estimate_and_an_undecided_cut():
    close = dm.summarize(dm.reduce(dm.planted_multiplex(60, noise=0.12), method="estimate"))
    assert "estimated" in close.headline
    assert close.values["undecided"]
    assert "leave the cut undecided" in repr(close)
    clear = dm.summarize(dm.reduce(dm.rewired_multiplex(200, layers=2), method="estimate"))
    assert not clear.values["undecided"]
