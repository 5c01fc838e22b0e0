import numpy as np
import pytest
from scipy import stats

import daskmux as dm
from daskmux.kernels.geometric.coordinates import LayerLaw, coordinates_at, draw_places
from daskmux.kernels.geometric.edges import draw_edges, ends_of


def draw_coordinates(key, run, n, law):
    return coordinates_at(draw_places(key, run, n, law), law)


def chances(theta_out, theta_in, kappa_out, kappa_in, mu, beta):
    arc = np.pi - abs(np.pi - abs(theta_out[:, None] - theta_in))
    chi = len(theta_out) * arc / (2 * np.pi * mu * np.outer(kappa_out, kappa_in))
    with np.errstate(over="ignore"):
        return (1 - np.eye(len(theta_out))) / (1 + chi**beta)


@pytest.mark.parametrize(
    ("n", "law"),
    [
        (60, LayerLaw(4.0, 2.6, 2.6, 3.5, 0.0, 0.0)),
        (80, LayerLaw(2.0, 2.1, 3.5, 1.1, 0.99, 0.5)),
        (30, LayerLaw(20.0, 3.0, 2.2, 2.0, 0.5, 0.99)),
        (40, LayerLaw(3.0, 2.6, 2.6, 500.0, 0.0, 0.0)),
        (2, LayerLaw(0.5, 2.6, 2.6, 2.0, 0.0, 0.0)),
    ],
)
def test_every_pair_is_linked_as_often_as_the_model_says(n, law):
    drawn, draws = draw_coordinates(1, 0, n, law), 10_000
    expected = chances(*2 * np.pi * drawn.turn, *drawn.kappa, drawn.mu, law.beta)
    seen = np.zeros((n, n), int)
    for run in range(draws):
        np.add.at(seen, ends_of(draw_edges(2, run, drawn, law.beta, law.mean_degree)), 1)
    below, above = stats.binom.cdf(seen, draws, expected), stats.binom.sf(seen - 1, draws, expected)
    assert np.minimum(below, above).min() > 1e-3 / n**2
    # A small bias in the skipped pairs shows only in their sum.
    for low, high in [(0, 1e-3), (1e-3, 0.03), (0.03, 0.2), (0.2, 1)]:
        pairs = (low < expected) & (expected <= high)
        variance = draws * (expected * (1 - expected))[pairs].sum()
        assert abs(seen[pairs].sum() - draws * expected[pairs].sum()) <= 4 * variance**0.5 + 1


def test_edges_do_not_depend_on_the_room_first_made_for_them():
    drawn = draw_coordinates(1, 0, 500, LayerLaw(9.0, 2.6, 2.6, 2.0, 0.0, 0.0))
    roomy, cramped = (draw_edges(2, 0, drawn, 2.0, k) for k in (9, 0))
    np.testing.assert_array_equal(roomy, cramped)


def test_the_coordinates_are_those_behind_the_sample():
    model = dm.GeometricModel(n=300, beta=[1e6, 3], gamma_in=3, g=0.5, v=0.5)
    truth, net = model.coordinates(seed=3).sel(layer=0), model.sample(seed=3)
    names = "theta_out", "theta_in", "kappa_out", "kappa_in", "mu", "beta"
    expected = chances(*(truth[name].values for name in names))
    np.testing.assert_array_equal(net.adjacency(0).toarray(), expected.round())
    least_out, least_in = 6 * 0.6 / 1.6, 6 * 1 / 2
    rim = 2 * np.log(300 / (np.pi * truth.mu * least_out * least_in))
    np.testing.assert_allclose(truth.r_out, rim - 2 * np.log(truth.kappa_out / least_out))
    np.testing.assert_allclose(truth.r_in, rim - 2 * np.log(truth.kappa_in / least_in))


@pytest.mark.parametrize(
    "options",
    [
        {"n": 1000},
        {"n": 1000, "beta": 1.001},
        {"n": 1000, "gamma_out": 2.001, "gamma_in": 2.1, "v": 1, "g": 1},
        {"n": 1000, "gamma_out": 50, "beta": 1000, "mean_degree": 2},
        {"n": 40, "mean_degree": 30, "v": 1},
        {"n": 10, "mean_degree": 8.99},
        pytest.param({"n": 10**6, "layers": 1}, marks=pytest.mark.slow),
    ],
)
def test_the_mean_degree_is_the_one_asked_for(options):
    model = dm.GeometricModel(**{"layers": 60} | options)
    assert len(model.sample(seed=1).source) == pytest.approx(model.n_edges, rel=0.01)


@pytest.mark.parametrize("v", [0, 0.3, 0.5, 1])
def test_hidden_degrees_are_pareto_and_kendalls_tau_is_v(v):
    truth = dm.GeometricModel(n=150_000, layers=1, gamma_in=3, v=v).coordinates().sel(layer=0)
    tau = stats.kendalltau(truth.kappa_out, truth.kappa_in).statistic
    assert tau == pytest.approx(min(v, 0.99), abs=0.006)
    assert stats.kstest(truth.kappa_out, stats.pareto(1.6, scale=2.25).cdf).pvalue > 1e-3
    assert stats.kstest(truth.kappa_in, stats.pareto(2, scale=3).cdf).pvalue > 1e-3
    if v == 0.5:
        hubs = [kappa > kappa.quantile(0.99) for kappa in (truth.kappa_out, truth.kappa_in)]
        assert (hubs[0] & hubs[1]).sum() / hubs[0].sum() == pytest.approx(0.59, abs=0.04)


@pytest.mark.parametrize(("n", "g"), [(1000, 0.1), (1000, 0.2), (1000, 0.5), (5000, 1)])
def test_the_two_angles_differ_by_a_truncated_normal(n, g):
    truth = dm.GeometricModel(n=n, layers=10, g=g).coordinates()
    shift = ((truth.theta_out - truth.theta_in + np.pi) % (2 * np.pi) - np.pi).values.ravel()
    sigma = min(100, n / (4 * np.pi)) * (1 / min(g, 0.99) - 1) * 2 * np.pi / n
    law = stats.truncnorm(-np.pi / sigma, np.pi / sigma, scale=sigma)
    assert stats.kstest(shift, law.cdf).pvalue > 1e-3
    assert truth.circular_correlation.mean() == pytest.approx(law.expect(np.cos) ** 2, abs=0.02)


def test_equal_parameters_give_one_network_however_they_are_spelled():
    net = dm.GeometricModel(n=100, g=1, v=0, mean_degree=6).sample(seed=1)
    same = dm.GeometricModel(n=100.0, g=np.array([0.99, 1.0]), v=-0.0, mean_degree=[6.0, 6])
    assert same.sample(seed=1) == net
    assert same.sample(seed=2) != net
    assert same.sample(seed=1, run=1) != net
    assert net == dm.Multiplex.from_edges(*net.rows(), nodes=100, layers=2, directed=True)
    assert (net.adjacency(0) != net.adjacency(1)).nnz > 500


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gamma_out": 2}, "gamma_out must be above 2"),
        ({"gamma_in": [2.5, 1.9]}, "gamma_in must be above 2"),
        ({"beta": 1}, "beta must be above 1"),
        ({"g": 1.1}, "g must be from 0 to 1"),
        ({"v": float("nan")}, "v must be a finite number"),
        ({"v": "0.5"}, "v must be a finite number"),
        ({"g": [0, 0.5, 1]}, "3 values for 2 layers"),
        ({"n": 7}, "below n − 1 = 6"),
        ({"mean_degree": 0}, "mean_degree must be at least"),
        ({"layers": 0}, "layers must be from 1"),
        ({"n": 10**8, "mean_degree": 100}, "the most is"),
    ],
)
def test_impossible_models_are_refused(options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.GeometricModel(**options)


def test_an_enormous_exponent_gives_equal_hidden_degrees():
    model = dm.GeometricModel(n=500, layers=1, gamma_out=1e308, gamma_in=1e308)
    np.testing.assert_allclose(model.coordinates().kappa_in, 6)
    assert len(model.sample().source) == pytest.approx(3000, rel=0.05)


def test_a_network_that_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr("daskmux.analyses.robustness.model.memory_limit", lambda: 2**34)
    with pytest.raises(dm.InputError, match="of memory"):
        dm.GeometricModel(n=3 * 10**8, layers=1).sample()
