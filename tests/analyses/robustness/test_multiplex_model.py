"""Undirected layers, and correlation across layers."""

import numpy as np
import pytest
from scipy import stats

import daskmux as dm


def tau(first, second):
    return stats.kendalltau(first, second).statistic


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("cross_v", [0, 0.2, 0.5, 0.8, 1])
def test_cross_v_is_kendalls_tau_and_leaves_the_degrees_pareto(directed, cross_v):
    model = dm.GeometricModel(n=20_000, layers=3, directed=directed, cross_v=cross_v, cross_g=0.3)
    first, *further = model.coordinates(seed=2).kappa_in.values
    for kappa in further:
        assert tau(first, kappa) == pytest.approx(min(cross_v, 0.99), abs=0.02)
        assert stats.kstest(kappa, stats.pareto(1.6, scale=6 * 0.6 / 1.6).cdf).pvalue > 0.001


def test_tied_degrees_follow_the_gumbel_copula():
    kappa = dm.GeometricModel(n=100_000, cross_v=0.5).coordinates().kappa_in.values
    u, w = 1 - (kappa / (6 * 0.6 / 1.6)) ** -1.6
    for a, b in [(0.1, 0.1), (0.3, 0.7), (0.5, 0.5), (0.95, 0.95)]:
        copula = np.exp(-np.hypot(np.log(a), np.log(b)))
        assert np.mean((u <= a) & (w <= b)) == pytest.approx(copula, abs=0.005)


def test_angles_differ_by_a_truncated_normal_across_layers_and_within_them():
    n = 5000
    truth = dm.GeometricModel(n=n, cross_g=0.1, g=0.5, v=0.4, cross_v=0.7).coordinates()
    theta_in, theta_out = truth.theta_in.values, truth.theta_out.values
    for apart, g in [(theta_in[1] - theta_in[0], 0.1), (theta_out[1] - theta_in[1], 0.5)]:
        spacings = np.angle(np.exp(1j * apart)) * n / (2 * np.pi)
        sigma = 100 * (1 / g - 1)
        law = stats.truncnorm(-n / 2 / sigma, n / 2 / sigma, scale=sigma)
        assert stats.kstest(spacings, law.cdf).pvalue > 0.001
    assert tau(truth.kappa_out[1], truth.kappa_in[1]) == pytest.approx(0.4, abs=0.03)


def test_an_undirected_layer_joins_each_pair_with_its_probability():
    model = dm.GeometricModel(n=1500, directed=False, gamma=2.3, beta=2, cross_g=0.8, cross_v=0.5)
    net, truth = model.sample(seed=3), model.coordinates(seed=3)
    assert net.directed == (False, False)
    np.testing.assert_array_equal(truth.theta_out, truth.theta_in)
    pairs = np.triu_indices(1500, 1)
    for layer in (0, 1):
        theta, kappa = truth.theta_in[layer].values, truth.kappa_in[layer].values
        arc = np.abs(np.angle(np.exp(1j * (theta[:, None] - theta))))
        chi = 1500 * arc / (2 * np.pi * float(truth.mu[layer]) * np.outer(kappa, kappa))
        chance, joined = (1 / (1 + chi**2))[pairs], net.adjacency(layer).toarray()[pairs]
        assert 2 * chance.sum() / 1500 == pytest.approx(6, rel=0.03)
        for low, high in [(0, 0.01), (0.01, 0.3), (0.3, 0.9), (0.9, 1)]:
            band = (low < chance) & (chance <= high)
            deviation = np.sqrt((chance * (1 - chance))[band].sum())
            assert abs((joined - chance)[band].sum()) < 4 * deviation


def test_the_first_layer_does_not_depend_on_the_ties():
    alone, tied = (dm.GeometricModel(n=200, cross_g=g).sample(seed=4) for g in (0, 1))
    assert alone.select(layers=[0]) == tied.select(layers=[0])
    assert alone != tied


def test_the_coordinates_of_an_undirected_model_show_their_correlation():
    model = dm.GeometricModel(n=400, directed=False, cross_g=0.9)
    found = dm.correlation(model.coordinates(), permutations=19)
    assert not found.directed.any()
    assert (found.cross_nmi_theta.sel(layer=0, other_layer=1) > 0.4).all()


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"directed": False, "g": 0.5}, "cross_g"),
        ({"directed": False, "gamma_out": 3}, "one exponent"),
        ({"gamma": 3, "gamma_in": 2.2}, "either gamma"),
        ({"gamma": 2}, "above 2"),
        ({"cross_v": 1.5}, "cross_v"),
        ({"cross_g": [0, 1]}, "cross_g"),
        ({"directed": "no"}, "directed"),
    ],
)
def test_contradictions_are_refused(settings, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.GeometricModel(n=100, **settings)


def test_the_commands_take_the_same_model(cli):
    model = dm.GeometricModel(n=150, directed=False, gamma=2.4, cross_v=0.5)
    options = ["--n", 150, "--undirected", "--gamma", 2.4, "--cross-v", 0.5]
    assert "undirected edges" in cli("generate", "net.csv", *options).stdout
    assert len(dm.read("net.csv", directed=False).weight) == len(model.sample().weight)

    cli("robustness", *options, "--sweep", "cross_g=0,1", "--runs", 3, "--out", "s.zarr")
    expected = dm.robustness(model, sweep={"cross_g": [0, 1]}, runs=3)
    np.testing.assert_array_equal(dm.open("s.zarr").largest, expected.largest)
    assert "undirected geometric model" in dm.summarize("s.zarr").method
    assert "--undirected" in dm.recipe("s.zarr").shell
    assert dm.replay("s.zarr", 1, cross_g=0).network == model.sample(run=1)
