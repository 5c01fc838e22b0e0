"""The measures of the critical point, against their definitions and against theory."""

import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.robustness.scaling import fit_sizes


def random_layers(rng, n, k, layers=2):
    """Undirected Erdős–Rényi layers of mean degree k."""
    n_edges = round(n * k / 2)
    ends = np.sort(rng.integers(0, n, (2, layers * n_edges)), axis=0)
    layer = np.repeat(np.arange(layers), n_edges)
    rows = np.unique(((layer * n + ends[0]) * n + ends[1])[ends[0] != ends[1]])
    columns = np.unravel_index(rows, (layers, n, n))
    return dm.Multiplex.from_edges(*columns, nodes=n, layers=layers, directed=False)


def test_measures_follow_from_the_curve():
    n = 200
    net, p = random_layers(np.random.default_rng(0), n, 4), np.linspace(1, 0, n + 1)
    result = dm.robustness(net, cascade="mutual", attack="random", p=p, runs=12)
    for run, sizes in enumerate(np.round(result.largest.values * n)):
        drops = -np.diff(sizes)
        assert result.jump[run] == pytest.approx(drops.max() / n)
        assert result.pc_jump[run] == pytest.approx(p[drops.argmax()])
        start = np.flatnonzero(sizes > 0.4 * sizes[0])[-1]
        assert result.delta_n[run] == np.flatnonzero(sizes < sizes[0] ** 0.5)[0] - start
    expected = (n * result.largest.var("run") / result.largest.mean("run")).fillna(0)
    np.testing.assert_allclose(result.susceptibility, expected, atol=1e-12)
    assert result.pc_jump_skipped == 0 < result.pc_peak_skipped


def test_an_attack_that_ends_early_has_no_critical_point():
    result = dm.robustness(random_layers(np.random.default_rng(0), 100, 8), attack=[0, 1], runs=2)
    assert result.pc_jump_skipped == result.delta_n_skipped == 2
    assert result.jump_mean == pytest.approx(0.01)


def test_the_interval_of_the_limit_covers_the_truth():
    rng, sizes = np.random.default_rng(1), 500.0 * 2 ** np.arange(5)
    law = (0.6 + 0.8 * sizes**-0.45)[:, None]
    noises = rng.normal(size=(200, 5, 50)) / np.sqrt(sizes)[:, None] / 2
    fits = [fit_sizes(sizes, law + noise) for noise in noises]
    assert 0.9 <= np.mean([fit.infinite_low <= 0.6 <= fit.infinite_high for fit in fits]) < 1
    assert np.isnan(fit_sizes(sizes, law).infinite)


def test_each_point_of_a_sweep_has_its_own_limit():
    model, sizes = dm.Model(random_layers, n=100, k=4), [100, 200, 400]
    result = dm.robustness(model, attack="random", sweep={"n": sizes, "k": [3, 6]}, runs=8)
    one = result.sel(k=6)
    assert one.pc_infinite == fit_sizes(np.array(sizes, float), one.pc.values).infinite
    assert f"{float(one.pc_infinite):.4f}" in repr(dm.summarize(result))
    assert dm.plot.extrapolation.chart(one).marks[-1].y == [one.pc_infinite]
    with pytest.raises(dm.InputError, match="one value of each other"):
        dm.plot.extrapolation.chart(result)


@pytest.mark.slow
def test_two_random_layers_extrapolate_to_theory():
    sweep = {"k": [4, 6], "n": [500, 2000, 8000, 32_000]}
    model = dm.Model(random_layers, n=500, k=4)
    result = dm.robustness(model, cascade="mutual", attack="random", sweep=sweep, runs=30)
    np.testing.assert_allclose(result.pc_infinite, 2.4554 / result.k, atol=0.005)
    np.testing.assert_allclose(result.pc_jump_infinite, 2.4554 / result.k, atol=0.005)
