"""Thresholds, means, sweeps, stores and the reshuffle test."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import daskmux as dm
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness import collapse as analysis
from daskmux.analyses.robustness.settings import ensemble_spec
from daskmux.kernels.cascades import runs as kernels
from tests.analyses.robustness import reference

MODEL = dm.GeometricModel(n=100)
NET = MODEL.sample(seed=7)


def assert_same(first, second):
    xr.testing.assert_equal(first.load(), second.load())


def test_thresholds_follow_from_the_curves():
    p = np.random.default_rng(0).permutation(np.arange(51) / 50)
    result = dm.robustness(dm.GeometricModel(n=64, mean_degree=1.7), p=p, runs=60).sortby("p")
    never = 0
    for run in range(60):
        one = result.sel(run=run)
        giant = one.p.values[(one.largest.values * 128).round() > 16]
        never += not len(giant)
        assert one.pc == min(giant, default=1)
        peak = one.p.values[one.second.values == one.second.values.max()].max()
        np.testing.assert_equal(one.pc_peak.item(), peak if one.second.max() > 2 / 64 else np.nan)
        assert one.area == pytest.approx(float(one.largest.integrate("p")))
    assert 0 < never == result.n_no_giant < 60
    assert 0 < result.pc_peak.isnull().sum() == result.pc_peak_skipped < 60


def test_means_over_several_blocks_are_those_of_all_runs():
    p = np.linspace(1, 0, 5001)  # so fine that a block holds 104 runs
    result = dm.robustness(dm.GeometricModel(n=40, mean_degree=2), p=p, runs=250)
    assert result.pc_peak_skipped > 0
    for name in ("largest", "second", "pc", "pc_peak", "area"):
        values = result[name]
        count, mean = values.count("run"), values.mean("run")
        margin = stats.t.ppf(0.975, count - 1) * values.std("run", ddof=1) / np.sqrt(count)
        for kind, expected in {"mean": mean, "low": mean - margin, "high": mean + margin}.items():
            np.testing.assert_allclose(result[f"{name}_{kind}"], expected.clip(0, 1), atol=1e-12)


def test_one_run_has_a_mean_but_no_interval():
    result = dm.robustness(NET, runs=1, cascade="giant", p=0.9)
    assert result.largest_mean == result.largest[0] > 0
    assert result.pc_low.isnull() and result.second_mean.isnull() and result.pc_peak_skipped == 1


def test_each_point_of_a_sweep_is_the_plain_call():
    sweep = {"g": [0, 1], "n": [50, 80], "coupling": [0.5, 1], "attack": ["adaptive", "random"]}
    result = dm.robustness(MODEL, sweep=sweep, runs=5, seed=2)
    assert result.largest.dims == (*sweep, "run", "p")
    for g, n, coupling, attack in [(1.0, 50, 1, "random"), (0, 80, 0.5, "adaptive")]:
        model = dm.GeometricModel(n=n, g=g)
        plain = dm.robustness(model, coupling=coupling, attack=attack, runs=5, seed=2)
        assert_same(result.sel(g=g, n=n, coupling=coupling, attack=attack, drop=True), plain)


def test_layers_and_values_by_layer_can_be_swept():
    by_count = dm.robustness(MODEL, sweep={"layers": [1, 3]}, runs=2)
    plain = dm.robustness(dm.GeometricModel(n=100, layers=3), runs=2)
    assert_same(by_count.sel(layers=3, drop=True), plain)
    mixed = dm.robustness(MODEL, sweep={"g": [0, (0.5, 1)]}, runs=2)
    plain = dm.robustness(dm.GeometricModel(n=100, g=[0.5, 1]), runs=2)
    assert_same(mixed.sel(g="0.5,1", drop=True), plain)


def test_a_run_on_the_model_attacks_its_sample():
    result, drawn = dm.robustness(MODEL, runs=3, seed=4), dm.replay(MODEL, 2, seed=4)
    assert drawn.network == MODEL.sample(seed=4, run=2)
    again = dm.robustness(drawn.network, attack=drawn.order, runs=1)
    np.testing.assert_array_equal(again.largest[0], result.largest[2])


@pytest.fixture
def attacks(monkeypatch):
    """The runs that get computed. Appending None makes the 20th from then on fail."""
    computed, draw = [], kernels._draw

    def counting(graph, rule, seed, run, given):
        if None in computed[:-20]:
            raise OSError("interrupted")
        computed.append(run)
        return draw(graph, rule, seed, run, given)

    monkeypatch.setattr(kernels, "_draw", counting)
    return computed


@pytest.mark.parametrize("function", [dm.robustness, dm.reshuffle_test])
def test_more_runs_extend_a_store_and_keep_the_finished_ones(function, tmp_path, attacks):
    options = {"sweep": {"coupling": [0, 0.5]}, "p": np.linspace(1, 0, 5001)}
    function(NET, runs=30, store=tmp_path / "a.zarr", **options)
    attacks.clear()
    extended = function(NET, runs=120, store=tmp_path / "a.zarr", **options)
    assert set(attacks) == set(range(30, 120))
    assert_same(extended, function(NET, runs=120, **options))


def test_an_interrupted_sweep_resumes_to_the_same_values(tmp_path, attacks):
    options = {"sweep": {"g": [0, 0.3, 0.6, 0.7, 0.8, 1]}, "runs": 5}
    attacks.append(None)
    with pytest.raises(dm.JobError, match="interrupted"):
        dm.robustness(MODEL, store=tmp_path / "a.zarr", **options)
    attacks.clear()
    dm.Job(tmp_path / "a.zarr").resume()
    assert 0 < len(attacks) < 30
    assert_same(dm.open(tmp_path / "a.zarr"), dm.robustness(MODEL, **options))


def test_a_cluster_gives_the_same_values(client, tmp_path):
    for subject in (MODEL, dm.Reshuffled(NET)):
        options = {"sweep": {"coupling": [0.5, 1]}, "runs": 4}
        there = dm.robustness(
            subject, client=client, store=tmp_path / "a.zarr", overwrite=True, **options
        )
        assert_same(there, dm.robustness(subject, **options))


def test_tasks_suit_small_jobs_and_large_ones():
    def attack_seconds(n, runs):
        spec = ensemble_spec(ROBUSTNESS, dm.GeometricModel(n=n), runs=runs)
        return [task.seconds for task in analysis.plan(spec).stages[0].tasks]

    assert len(attack_seconds(1000, 100)) >= 2
    large = attack_seconds(10_000, 10**6)
    assert 1 <= np.median(large) <= max(large) <= 3


def test_a_store_replays_any_run_by_label(tmp_path):
    sweep = {"g": [0, (0.5, 1)], "coupling": [0.25, 1], "attack": ["random"]}
    dm.robustness(MODEL, sweep=sweep, runs=3, store=tmp_path / "a.zarr")
    expected = dm.replay(dm.GeometricModel(n=100, g=[0.5, 1]), 2, coupling=0.25, attack="random")
    for g in ("0.5,1", [0.5, 1]):
        assert dm.replay(tmp_path / "a.zarr", 2, g=g, coupling=0.25) == expected
    with pytest.raises(dm.InputError, match=r"sweeps coupling.*0\.25, 1\.0"):
        dm.replay(tmp_path / "a.zarr", 2, g=0)
    with pytest.raises(dm.InputError, match="run must be from 0 to 2"):
        dm.replay(tmp_path / "a.zarr", 3, g=0, coupling=1)


def test_a_reshuffle_moves_the_targets_alike_in_all_layers():
    first = np.eye(30, k=1) + np.eye(30, k=-29)  # a ring, in which each target shows π
    second = np.random.default_rng(1).random((30, 30)) < 0.2
    net = dm.Multiplex.from_matrices([first, second], directed=True)
    result = dm.robustness(dm.Reshuffled(net), runs=4)
    for run in range(4):
        drawn = dm.replay(dm.Reshuffled(net), run)
        ring = drawn.network.adjacency(0).toarray()
        moved = np.roll(np.where(ring.any(axis=1), ring.argmax(axis=1), np.arange(30)), 1)
        assert sorted(moved) == list(range(30)) != list(moved)
        expected = (second & ~np.eye(30, dtype=bool))[:, np.argsort(moved)] * (1 - np.eye(30))
        np.testing.assert_array_equal(drawn.network.adjacency(1).toarray(), expected)
        worth = reference.largest_degrees(reference.graphs_of(drawn.network))
        assert (np.diff([worth[node] for node in drawn.order]) <= 0).all()
        rule = "isolation", "strong", drawn.order, drawn.coupled
        largest, _ = reference.curves(drawn.network, *rule, result.p.values[::10])
        np.testing.assert_allclose(result.largest[run, ::10], largest)
    off_diagonal = second & ~np.eye(30, dtype=bool)
    both_ways = (off_diagonal & off_diagonal.T).sum() / off_diagonal.sum()
    np.testing.assert_allclose(result.reciprocity, [0, both_ways])


def test_the_reshuffle_test_finds_angular_correlation_and_nothing_else():
    tied = dm.GeometricModel(n=400, g=1, v=1).sample()
    result = dm.reshuffle_test(tied, runs=49)
    assert result.p_value == 2 / 50
    assert "more fragile than" in (summary := dm.summarize(result)).headline
    assert any("go both ways" in finding for finding in summary.findings)
    for name, subject in {"original": tied, "reshuffled": dm.Reshuffled(tied)}.items():
        assert_same(
            result.largest.sel(network=name, drop=True), dm.robustness(subject, runs=49).largest
        )

    free = [dm.reshuffle_test(MODEL.sample(seed), runs=39).p_value for seed in range(20)]
    assert np.median(free) > 0.3


def test_a_cascade_that_leaves_nothing_points_to_layer_selection():
    matrices = [np.pad(np.ones((5, 5)), pad) for pad in ((0, 5), (5, 0))]
    result = dm.robustness(dm.Multiplex.from_matrices(matrices), runs=2)
    assert result.pc_mean == 1 and result.n_no_giant == 2
    assert "--nodes shared" in str(dm.summarize(result))


def test_direction_is_asked_for_only_where_it_matters():
    path = dm.Multiplex.from_edges([0] * 8, range(8), range(1, 9), nodes=9, layers=1)
    assert dm.robustness(path, connectivity="weak", attack="random").largest_mean[0] == 1
    with pytest.raises(dm.InputError, match="--undirected"):
        dm.robustness(path, attack="random")


@pytest.mark.parametrize(
    ("subject", "options", "message"),
    [
        (NET, {"p": [0.5, 1.2]}, "p must be from 0 to 1"),
        (NET, {"p": [0.5, 0.5]}, "more than once"),
        (NET, {"p": []}, "at least one value"),
        (NET, {"coupling": -0.1}, "coupling must be from 0 to 1"),
        (NET, {"runs": 0}, "runs must be"),
        (NET, {"cascade": "mutual", "sweep": {"coupling": [1, 0.5]}}, "coupling 1 only"),
        (NET, {"attack": [3, 100]}, "no node 100"),
        (NET, {"attack": [3, 3], "p": 1}, "more than once"),
        (NET, {"attack": [3, 4]}, "keep p .* at 0.98 or above"),
        (NET, {"attack": "hubs"}, "degree, adaptive, random"),
        (NET, {"sweep": {"g": [0, 1]}}, "belongs to the model"),
        (MODEL, {"attack": [100]}, "no node 100"),
        (MODEL, {"attack": [1], "sweep": {"n": [50, 60]}}, "n cannot be swept"),
        (MODEL, {"sweep": {"gamma_in": [2.5, 2]}}, "above 2"),
        (MODEL, {"sweep": {"beta": [2, 1]}}, "above 1"),
        (MODEL, {"sweep": {"g": [1, 1.0]}}, "more than once"),
        (MODEL, {"sweep": {"g": 0.5}}, "must be a list"),
        (MODEL, {"sweep": {"seed": [1, 2]}}, "swept parameter must be one of"),
        (MODEL, {"sweep": dict.fromkeys("gv", np.linspace(0, 1, 400))}, "160,000 points"),
        (dm.GeometricModel(), {"runs": 10**8}, "fewer runs"),
        ("net.edges", {}, "daskmux.read"),
    ],
)
def test_impossible_jobs_are_refused_before_a_store_is_made(subject, options, message, tmp_path):
    with pytest.raises(dm.InputError, match=message):
        dm.robustness(subject, store=tmp_path / "a.zarr", **options)
    assert not list(tmp_path.iterdir())


def test_an_undirected_network_has_no_reshuffle():
    with pytest.raises(dm.InputError, match="These are undirected: 'a'"):
        dm.reshuffle_test(dm.Multiplex.from_matrices({"a": np.ones((3, 3))}))
