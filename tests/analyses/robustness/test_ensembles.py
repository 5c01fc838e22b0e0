"""Thresholds, means, sweeps, stores and the reshuffle test."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats

import daskmux as dm
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.analyses.robustness import collapse as analysis
from daskmux.analyses.robustness.runs import AttackJob
from daskmux.analyses.robustness.settings import attack_spec
from tests.analyses.robustness import reference

MODEL = dm.GeometricModel(n=100)
NET = MODEL.sample(seed=7)


def assert_same(first, second):
    xr.testing.assert_equal(first.load(), second.load())


@pytest.mark.parametrize("cascade", ["isolation", "mutual", "giant", "union"])
@pytest.mark.parametrize("connectivity", ["strong", "weak"])
def test_thresholds_do_not_depend_on_the_grid(cascade, connectivity):
    model, rule = dm.GeometricModel(n=400), {"cascade": cascade, "connectivity": connectivity}
    fine, *others = (
        dm.robustness(model, **rule, attack="random", runs=4, p=p)
        for p in (np.linspace(1, 0, 401), None, np.linspace(0.24, 0.1, 15), 1)
    )
    for other in others:
        assert_same(other[["pc", "pc_peak", "area"]], fine[["pc", "pc_peak", "area"]])
    np.testing.assert_allclose(fine.pc, fine.p.where(fine.largest * 400 > 20 + 1e-9).min("p"))
    np.testing.assert_allclose(fine.area, -fine.largest.integrate("p"), atol=0.002)


def test_runs_without_a_giant_stay_in_the_mean():
    result = dm.robustness(dm.GeometricModel(n=64, mean_degree=1.7), runs=60)
    dead = result.largest.sel(p=1) * 64 <= 8
    assert 0 < dead.sum() == result.n_no_giant < 60
    assert (result.pc[dead] == 1).all() and result.pc_skipped == 0
    assert 0 < result.pc_peak.isnull().sum() == result.pc_peak_skipped < 60


def test_an_order_that_ends_before_the_collapse_has_no_pc():
    full = dm.Multiplex.from_matrices([np.ones((20, 20))])
    for options in ({"attack": range(10)}, {"protected": set(range(10))}):
        result = dm.robustness(full, p=[1, 0.5, 0.4], runs=2, **options)
        np.testing.assert_array_equal(result.largest_mean, [1, 0.5, np.nan])
        assert result.pc_mean.isnull() and result.pc_skipped == 2 and result.area_mean == 0.375
        assert "ends before the collapse" in str(dm.summarize(result))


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
    computed, draw = [], AttackJob.scenario

    def counting(job, net, run):
        if None in computed[:-20]:
            raise OSError("interrupted")
        computed.append(run)
        return draw(job, net, run)

    monkeypatch.setattr(AttackJob, "scenario", counting)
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
        spec = attack_spec(ROBUSTNESS, dm.GeometricModel(n=n), {"runs": runs})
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


@pytest.mark.parametrize("analysis", [dm.robustness, dm.reshuffle_test])
def test_a_network_that_is_dead_before_the_attack_is_refused(analysis, tmp_path):
    matrices = [np.pad(np.ones((5, 5)), pad) for pad in ((0, 5), (5, 0))]
    net = dm.Multiplex.from_matrices(matrices, directed=True)
    with pytest.raises(dm.InputError, match=r"union.*exempt.*dependencies.*--nodes shared"):
        analysis(net, store=tmp_path / "a.zarr")
    assert not list(tmp_path.iterdir())
    result = dm.robustness(net, sweep={"absent": ["fails", "exempt"]}, runs=2)
    assert result.n_no_giant.values.tolist() == [2, 0]


def test_a_replayed_order_gives_its_runs_result():
    cliques = np.zeros((95, 95))
    cliques[:50, :50] = cliques[50:, 50:] = 1
    net = dm.Multiplex.from_matrices([cliques])
    result = dm.robustness(net, cascade="giant", attack="adaptive", runs=1)
    drawn = dm.replay(net, cascade="giant", attack="adaptive")
    assert drawn.pc == result.pc[0] == pytest.approx(55 / 95)
    assert_same(dm.robustness(net, cascade="giant", attack=drawn.order, runs=1), result)
    plain = {"cascade": "giant", "attack": list(drawn.order), "runs": 1}
    assert_same(dm.robustness(net, **plain, cumulative=True), result)
    assert dm.robustness(net, **plain).pc[0] == pytest.approx(10 / 95)


def backwards(net, rng):
    return net.nodes[::-1]


def shuffled(net, rng):
    return rng.permutation(net.nodes)


def test_functions_and_lists_are_attacks_and_values_of_a_sweep(tmp_path):
    attacks = {"mine": backwards, "list": NET.nodes[::-1], "hubs": "degree", "lots": shuffled}
    result = dm.robustness(NET, sweep={"attack": attacks}, runs=3, store=tmp_path / "a.zarr")
    assert_same(*(result.sel(attack=name, drop=True) for name in ("mine", "list")))
    assert_same(result.sel(attack="hubs", drop=True), dm.robustness(NET, runs=3))
    lots = result.area.sel(attack="lots").values
    assert len(set(lots)) == 3 and dm.replay(NET, 2, attack=shuffled).area == lots[2]
    assert dm.replay(tmp_path / "a.zarr", attack="list").order == NET.nodes[::-1]
    with pytest.raises(dm.InputError, match="keeps no code"):
        dm.replay(tmp_path / "a.zarr", attack="mine")
    with pytest.raises((dm.InputError, dm.JobError), match=r"run 0: There is no node 'x'"):
        dm.robustness(NET, attack=lambda net, rng: ["x"], runs=1)


def test_a_users_model_can_be_attacked_and_swept():
    def clique(rng, n, p):
        return dm.Multiplex.from_matrices([np.full((n, n), p)])

    result = dm.robustness(dm.Model(clique, n=9, p=0.5), sweep={"n": [9, 16]}, runs=2)
    np.testing.assert_allclose(result.pc_mean, [4 / 9, 5 / 16])
    with pytest.raises(dm.InputError, match="another name"):
        dm.robustness(dm.Model(clique, n=9, p=0.5), sweep={"p": [1, 2]})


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
        (NET, {"attack": range(10**10)}, "more than 101 values"),
        (NET, {"sweep": {"attack": [[1], [2]]}}, "Name them"),
        (NET, {"needs": "all"}, "none are given"),
        (NET, {"cascade": "mutual", "absent": "exempt"}, "use cascade='giant'"),
        (NET, {"attacked_layers": [2]}, "no layer 2"),
        (MODEL, {"sweep": {"n": range(10**10)}}, "more than 100,000 values"),
        (MODEL, {"p": range(10**10)}, "more than 1,000,001 values"),
        (NET, {"attack": "hubs"}, "degree, adaptive, random"),
        (NET, {"sweep": {"g": [0, 1]}}, "swept parameter must be one of"),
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
