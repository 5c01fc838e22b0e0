import numpy as np
import pytest
import xarray as xr
from scipy import stats

import daskmux as dm
from daskmux.analyses.geometry import correlation as correlation_module
from daskmux.kernels.circular.correlation import circular_correlation
from daskmux.kernels.information import information
from tests.analyses.geometry import reference


def estimate(x, y, circular=False, permutations=1, seed=0):
    return information(x, y, circular, permutations, np.random.default_rng(seed))


@pytest.mark.parametrize("circular", [False, True])
@pytest.mark.parametrize("n", [4, 5, 10, 37, 400])
@pytest.mark.parametrize("noise", [1e-3, 0.3, 30])
def test_estimator_equals_the_plain_one(circular, n, noise):
    rng = np.random.default_rng(n)
    x = rng.normal(0, 2, n)
    y = x + noise * rng.standard_t(3, n)
    if circular:
        x, y = x % (2 * np.pi), y % (2 * np.pi)
    plain = reference.kraskov(x, y, circular)
    assert estimate(x, y, circular).mi == pytest.approx(plain, abs=1e-9)
    assert reference.kraskov_by_tree(x, y, circular) == pytest.approx(plain, abs=1e-9)


@pytest.mark.parametrize("rho", [0, 0.5, -0.9, 0.99])
def test_gaussians_match_the_closed_form(rho):
    x, y = np.random.default_rng(1).multivariate_normal([0, 0], [[1, rho], [rho, 1]], 20_000).T
    assert estimate(x, 50 * y).mi == pytest.approx(-np.log(1 - rho**2) / 2, abs=0.02)


def test_turning_or_mirroring_angles_changes_nothing():
    rng = np.random.default_rng(2)
    x = rng.uniform(0, 2 * np.pi, 500)
    y = x + rng.vonmises(0, 3, 500)
    turned = [estimate(a, b, True).mi for a, b in ((x + 1, y), (x, y - 2.5), (-x, y))]
    assert turned == pytest.approx([estimate(x, y, True).mi] * 3, abs=1e-12)
    assert estimate(x, x + 1, True).nmi == pytest.approx(1)
    assert estimate(x, 3 * x).nmi == pytest.approx(1)


@pytest.mark.parametrize("kind", ["angles", "tied degrees"])
def test_p_values_are_uniform_under_independence(kind):
    rng = np.random.default_rng(3)
    if kind == "angles":
        pairs = rng.uniform(0, 2 * np.pi, (400, 2, 80))
    else:
        pairs = rng.poisson(2 * rng.pareto(1.6, (400, 2, 80)) + 2).astype(float)
    found = [estimate(*pair, kind == "angles", 19, seed) for seed, pair in enumerate(pairs)]
    counts = np.bincount([round(one.p * 20) - 1 for one in found], minlength=20)
    assert stats.chisquare(counts).pvalue > 0.01
    assert abs(np.mean([one.mi for one in found])) < 0.02


def with_in_coordinates(theta, r, theta_in, r_in):
    rows = {"theta_out": theta, "r_out": r, "theta_in": theta_in, "r_in": r_in}
    return xr.Dataset({name: (("layer", "node"), [row]) for name, row in rows.items()})


@pytest.mark.parametrize("span", [1e-3, 1, 2 * np.pi])
def test_equal_coordinates_score_one_whatever_their_span_and_ties(span):
    rng = np.random.default_rng(4)
    theta, r = rng.uniform(0, span, 300), rng.poisson(2, 300).astype(float)
    turned = dm.correlation(with_in_coordinates(theta, r, theta + 2, r), permutations=9)
    assert [turned.circular_theta.item(), turned.nmi_r.item()] == pytest.approx([1, 1])
    assert turned.nmi_r_reshuffled < 0.05
    mirrored = dm.correlation(with_in_coordinates(theta, r, -theta, r), permutations=1)
    assert mirrored.circular_theta.item() == pytest.approx(-1)


def test_circular_correlation_equals_its_sum_over_pairs():
    x, noise = np.random.default_rng(5).vonmises(1, 2, (2, 80))
    a, b = np.sin(x[:, None] - x), np.sin((x + noise)[:, None] - (x + noise))
    plain = (a * b).sum() / np.sqrt((a * a).sum() * (b * b).sum())
    assert circular_correlation(x, x + noise) == pytest.approx(plain)


@pytest.mark.parametrize("unit", [1e-300, 1e-170, 1e170, 1e306])
def test_the_unit_of_the_radii_changes_nothing(unit):
    truth = dm.GeometricModel(n=200, layers=1, v=0.6).coordinates(0)
    scaled = truth.assign(r_out=truth.r_out * unit, r_in=truth.r_in * unit)
    plain, found = (dm.correlation(one, permutations=9) for one in (truth, scaled))
    xr.testing.assert_allclose(
        found[["mi_r", "nmi_r", "pearson_r"]], plain[["mi_r", "nmi_r", "pearson_r"]]
    )


def test_undirected_layers_get_one_table_with_each_pair_once():
    truth = dm.GeometricModel(n=100, layers=3).coordinates(0)
    truth = truth.assign(theta_in=truth.theta_out, r_in=truth.r_out, directed=("layer", [0] * 3))
    result = dm.correlation(truth, permutations=9)
    (table,) = dm.summarize(result).tables
    assert sorted(row[:2] for row in table.rows) == [(0, 1), (0, 2), (1, 2)]
    assert "of 3 comparisons" in dm.summarize(result).headline
    np.testing.assert_array_equal(*result.cross_p_theta.values)


def test_true_coordinates_show_the_models_correlations():
    truth = dm.GeometricModel(n=800, layers=3, g=[0, 0.7, 0], v=[0, 0, 0.7]).coordinates(0)
    result = dm.correlation(truth, permutations=99)
    assert (result.p_theta <= 0.01).values.tolist() == [False, True, False]
    assert (result.p_r <= 0.01).values.tolist() == [False, False, True]
    assert (result.nmi_theta_reshuffled < 0.01).all()
    np.testing.assert_allclose(result.circular_theta, truth.circular_correlation)
    np.testing.assert_allclose(result.pearson_r, xr.corr(truth.r_out, truth.r_in, "node"))
    np.testing.assert_array_equal(result.reciprocity, truth.reciprocity)
    assert f"in {(result.p_theta <= 0.05).sum().item()} of 3" in dm.summarize(result).headline


def test_correlation_of_embeddings_is_measured_not_made(one_fold):
    net = dm.GeometricModel(n=500, layers=4, g=[0, 0.5, 0.75, 0.95]).sample(0)
    result = dm.correlation(dm.embed(net, chains=2, sweeps=24), permutations=49)
    assert result.nmi_theta[0] < 0.015
    assert (np.diff(result.nmi_theta) > 0.05).all()
    assert result.cross_nmi_theta.max() < 0.025


def test_layers_are_compared_side_by_side_in_any_blocks(monkeypatch, client):
    truth = dm.GeometricModel(n=150, layers=5).coordinates(0)
    truth["theta_in"][3] = (2 - truth.theta_in[1]) % (2 * np.pi)
    truth["theta_in"][3, :30] = np.nan
    result = dm.correlation(truth, permutations=19)
    related = np.argwhere(result.cross_nmi_theta.values > 0.2)
    assert related.tolist() == [[1, 1, 3], [1, 3, 1]]
    pair = result.sel(side="in", layer=1, other_layer=3)
    assert (pair.cross_n_theta, pair.cross_n_r) == (120, 150)
    assert pair.cross_circular_theta < -0.9
    plain = reference.kraskov(truth.r_out[0].values, truth.r_out[4].values, circular=False)
    assert result.cross_mi_r[0, 4, 0].item() == pytest.approx(plain)
    assert dm.summarize(result).tables[-1].rows[0][:3] == (1, 3, "in")
    monkeypatch.setattr(correlation_module, "COMPARISON_TASK_SECONDS", 0.005)
    xr.testing.assert_equal(dm.correlation(truth, permutations=19, client=client), result)


def test_an_undirected_layer_is_not_set_against_itself():
    truth = dm.GeometricModel(n=100).coordinates(0).assign(directed=("layer", [0, 1]))
    result = dm.correlation(truth, permutations=9)
    assert result.nmi_theta.isnull().values.tolist() == [True, False]
    assert "no direction" in dm.summarize(result).findings[0]


def test_one_layer_and_constant_radii_are_fine():
    truth = dm.GeometricModel(n=100).coordinates(0).sel(layer=1)
    result = dm.correlation(truth.assign(r_in=truth.r_in * 0), across_layers=False)
    assert result.layer.values.tolist() == [1]
    assert result.p_r > 0.05
    assert result.pearson_r.isnull().all()
    assert "cross_nmi_r" not in result


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda truth: truth.drop_vars("r_in"), "lack r_in"),
        (lambda truth: truth.assign(theta_in=np.degrees(truth.theta_in)), "radians"),
        (lambda truth: truth.assign(r_out=truth.r_out * np.inf), "infinite"),
        (lambda truth: truth.isel(node=0), "by layer and node"),
        (lambda truth: truth.isel(layer=[]), "no layer"),
        (lambda truth: truth.isel(layer=[0] * 501).assign(layer=range(501)), "no-across-layers"),
        (lambda truth: dm.GeometricModel(n=20).sample(), "dm.embed"),
    ],
)
def test_unusable_coordinates_are_refused(spoil, message):
    with pytest.raises(dm.InputError, match=message):
        dm.correlation(spoil(dm.GeometricModel(n=20).coordinates(0)))
