import json
from itertools import combinations

import numpy as np
import pytest
import xarray as xr
from scipy.cluster import hierarchy
from sklearn.metrics import silhouette_score

import daskmux as dm
from daskmux.analyses.stability import samples, tasks
from tests.analyses.layers import battery
from tests.analyses.reduction import networks

PLANTED = np.repeat([0, 1, 2], 4)


@pytest.fixture(scope="module")
def fragile():
    """Weak groups, an empty layer, and one-edge layers that resamples often empty."""
    rng = np.random.default_rng(3)
    base = rng.random((2, 14, 14)) < 0.25
    matrices = [base[k % 2] ^ (rng.random((14, 14)) < 0.15) for k in range(5)]
    matrices = [matrix * rng.uniform(1, 3, (14, 14)) for matrix in matrices]
    edges = np.zeros((3, 14, 14))
    edges[1, 2, 3] = edges[2, 2, 4] = 1
    return networks.from_upper([edges[0], *matrices, *edges[1:]])


def resample(net, seed, run, resample, keep=1.0, noise=0.0):
    parameters = {"seed": seed, "resample": resample, "keep": keep, "noise": noise}
    return samples.resample(net, parameters, run)


def branch_sets(result):
    labels = result.layer.values
    _, nodes = hierarchy.to_tree(result.linkage.values, rd=True)
    return [set(labels[node.pre_order()]) for node in nodes[len(labels) :]]


@pytest.mark.parametrize(
    ("rule", "how", "options"),
    [
        ({"by": "q"}, {"resample": "pairs", "keep": 0.7}, {}),
        ({"n_groups": 3}, {"resample": "nodes", "keep": 0.8}, {"weighted": False}),
        ({"by": "silhouette"}, {"resample": "weights", "noise": 1.0}, {"linkage": "recompute"}),
    ],
)
def test_the_counts_follow_from_reducing_each_resample(fragile, rule, how, options):
    result = dm.stability(fragile, runs=12, null_runs=0, seed=5, **rule, **how, **options)
    observed = dm.cut(dm.reduce(fragile, **options), **rule)
    drawn = [resample(fragile, 5, run, **how) for run in range(12)]
    cuts = [dm.cut(dm.reduce(sample, **options), **rule) for sample in drawn]
    groups = [cut.group.to_series().to_dict() for cut in cuts]

    def support(layers):
        left = [(layers & set(cut.layer.values), branch_sets(cut)) for cut in cuts]
        return np.mean([rest in branches for rest, branches in left if len(rest) > 1])

    xr.testing.assert_equal(result.group, observed.group)
    assert result.n_groups.values.tolist() == [int(cut.n_groups) for cut in cuts]
    for a, b in combinations(result.layer.values, 2):
        together = np.mean([group[a] == group[b] for group in groups if {a, b} <= set(group)])
        assert result.together.sel(layer=a, other_layer=b) == together
    assert result.branch_support.values.tolist() == list(map(support, branch_sets(observed)))
    members = [set(result.layer.values[result.group == k]) for k in range(int(observed.n_groups))]
    assert result.support.values.tolist() == [support(m) if len(m) > 1 else 1 for m in members]
    assert result.branch_support.min() < 1


def test_a_resample_treats_a_pair_alike_in_all_layers_and_directions():
    flow = np.triu(np.ones((60, 60)), 1)
    both = dm.Multiplex.from_matrices([flow, flow.T], directed=True)
    pairs, nodes = resample(both, 0, 0, "pairs", 0.9), resample(both, 0, 0, "nodes", 0.5)
    noisy = resample(both, 0, 0, "weights", noise=0.3)
    for net in (pairs, nodes, noisy):
        assert (net.adjacency(0) != net.adjacency(1).T).nnz == 0
    assert pairs.adjacency(0).nnz / flow.sum() == pytest.approx(0.9, abs=0.03)
    n_kept = len(nodes.active_nodes(0))
    assert 15 < n_kept < 45 and nodes.adjacency(0).nnz == n_kept * (n_kept - 1) / 2
    assert np.log(noisy.weight).std() == pytest.approx(0.3, abs=0.03)
    assert resample(both, 0, 1, "pairs", 0.9) != pairs


def test_the_null_moves_each_layer_on_its_own_and_keeps_its_shape():
    net = dm.planted_multiplex(40, groups=1, copies=5, noise=0)
    result, null = dm.stability(net, runs=1), dm.Reshuffled(net, "nodes").sample(0, 4)
    reduced = dm.reduce(null)
    np.testing.assert_allclose(reduced.entropy, result.entropy, atol=1e-9)
    assert reduced.distance.values[np.triu_indices(5, 1)].min() > 0.3
    two = hierarchy.fcluster(reduced.linkage, 2, "maxclust")
    score = silhouette_score(reduced.distance.values, two, metric="precomputed")
    assert result.null_silhouette[4, 3] == pytest.approx(score)


@pytest.mark.parametrize("noise", [0, 0.1, 0.3])
def test_planted_groups_are_recovered_and_hold(noise):
    result = dm.stability(dm.planted_multiplex(80, noise=noise), runs=20, by="silhouette")
    np.testing.assert_array_equal(result.group, PLANTED)
    np.testing.assert_array_equal(result.support, [1, 1, 1])
    np.testing.assert_allclose(result.together, PLANTED[:, None] == PLANTED, atol=0.1)
    assert result.beats_chance and result.silhouette_p == 0.05
    assert "no better than chance" not in str(dm.summarize(result))


def test_two_cohorts_of_correlation_matrices_are_recovered():
    result = dm.stability(networks.cohorts(8, 40), runs=10, by="silhouette")
    np.testing.assert_array_equal(result.group, np.repeat([0, 1], 8))
    np.testing.assert_array_equal(result.support, [1, 1])
    assert result.beats_chance


def test_the_verdict_follows_the_rule_that_it_states():
    result = dm.stability(battery.draw(battery.shared_hubs, 60, 0, 0)[0], runs=1, null_runs=39)
    above = (result.null_nearest_share >= result.nearest_share).sum("null_run")
    np.testing.assert_allclose(result.chance_p, (1 + above) / 40)
    assert "The rule is that both p are at most 0.05" in str(dm.summarize(result))
    assert result.beats_chance == (result.chance_p <= 0.05).all()


@pytest.mark.parametrize("kind", [battery.one_group, battery.samples_of_one_graph])
@pytest.mark.parametrize("seed", [0, 1])
def test_related_layers_without_groups_beat_only_permuted_nodes(kind, seed):
    result = dm.stability(battery.draw(kind, 40, 0.2, seed)[0], runs=1, by="redundancy")
    assert result.chance_p.sel(null="nodes") == 0.05
    assert not result.beats_chance


@pytest.mark.slow
def test_real_trade_beats_chance_and_scrambled_trade_does_not(data):
    net = dm.read(data / "fao_2015" / "fao_trade_multiplex.edges", directed=True)
    scrambled = [battery.dealt_at_random(net, 0), dm.Reshuffled(net, "layers").sample()]
    verdicts = [
        dm.stability(one, runs=1, by="redundancy").beats_chance for one in (net, *scrambled)
    ]
    assert verdicts == [1, 0, 0]


def test_the_redundancy_tree_and_other_measures_are_resampled(fragile):
    for options, analysis in [
        ({"by": "redundancy", "threshold": 0.2}, lambda net: dm.redundancy(net, threshold=0.2)),
        ({"distance": "edge_jaccard"}, lambda net: dm.reduce(net, distance="edge_jaccard")),
    ]:
        result = dm.stability(fragile, runs=4, null_runs=0, **options)
        xr.testing.assert_equal(result.group, analysis(fragile).group)
        for run in range(4):
            wanted = analysis(resample(fragile, 0, run, "pairs", 0.9)).group
            np.testing.assert_array_equal(result.run_group[run].sel(layer=wanted.layer), wanted)


@pytest.mark.parametrize("unit", [1e308, 1e-307])
def test_noise_on_extreme_weights_gives_the_same_groups(unit):
    net = dm.planted_multiplex(30, noise=0.5)
    layers = [net.adjacency(label) for label in net.layers]
    plain, extreme = (
        dm.stability(
            dm.Multiplex.from_matrices([layer * scale for layer in layers]),
            runs=4,
            resample="weights",
            noise=10,
            n_groups=3,
            null_runs=0,
        )
        for scale in (1, unit)
    )
    xr.testing.assert_equal(extreme.run_group, plain.run_group)


DENSITIES = {"equal": [0.15] * 10, "unequal": np.geomspace(0.03, 0.8, 10)}


@pytest.mark.parametrize("kind", DENSITIES)
def test_independent_layers_are_no_better_than_chance(kind):
    result = dm.stability(networks.independent(DENSITIES[kind], 50), runs=10, by="silhouette")
    assert not result.beats_chance
    assert "no better than chance" in dm.summarize(result).headline


@pytest.mark.slow
@pytest.mark.parametrize("kind", DENSITIES)
def test_false_alarms_are_rare(kind):
    nets = (networks.independent(DENSITIES[kind], 50, seed) for seed in range(40))
    assert sum(int(dm.stability(net, runs=1, by="redundancy").beats_chance) for net in nets) <= 4


def test_emptied_layers_and_hopeless_resamples_are_left_out_and_named():
    net = networks.from_edge_lists([(0, 1)], [(1, 2)], [(2, 3)], [(0, 1), (3, 4)])
    result = dm.stability(net, runs=30, keep=0.4, null_runs=0)
    drawn = [resample(net, 0, run, "pairs", 0.4) for run in range(30)]
    hopeless = [len(set(sample.source)) < 2 for sample in drawn]
    np.testing.assert_array_equal(result.n_groups == -1, hopeless)
    summary = dm.summarize(result)
    assert 0 < summary.values["runs_skipped"] == sum(hopeless)
    assert "Emptied by some resamples" in str(summary)


def test_two_layers_have_no_test_against_chance():
    result = dm.stability(networks.independent([0.3, 0.4], 10), runs=3, keep=1e-9)
    assert result.together.isnull().all()
    assert "Not tested against chance" in str(dm.summarize(result))


def test_more_runs_extend_a_store(fragile, tmp_path, monkeypatch):
    dm.stability(fragile, runs=7, store=tmp_path / "s")
    fresh, drawn, draw = dm.stability(fragile, runs=40), [], samples.resample

    def recording(net, parameters, run):
        drawn.append(run)
        return draw(net, parameters, run)

    monkeypatch.setattr(samples, "resample", recording)
    xr.testing.assert_identical(dm.stability(fragile, runs=40, store=tmp_path / "s"), fresh)
    assert sorted(drawn) == list(range(7, 40))


@pytest.mark.parametrize("options", [{}, {"keep": 0.02}, {"linkage": "recompute"}])
def test_runs_that_are_split_give_the_same_bits(fragile, tmp_path, monkeypatch, options):
    whole = dm.stability(fragile, runs=8, **options)
    monkeypatch.setattr(tasks, "PIECE_SECONDS", 1e-9)
    monkeypatch.setattr(tasks, "MOST_PARTS", 3)
    monkeypatch.setattr(tasks, "MOST_SPLIT_RUNS", 5)
    dm.stability(fragile, runs=3, store=tmp_path, **options)
    xr.testing.assert_identical(dm.stability(fragile, runs=8, store=tmp_path, **options), whole)
    assert len(list((tmp_path / "work/resamples_pairs/c").glob("*/*/0"))) == 5 * 3


def test_the_seed_decides_the_resamples(fragile):
    first, other = (dm.stability(fragile, runs=10, seed=seed) for seed in (0, 1))
    assert not first.run_group.equals(other.run_group)
    assert not first.null_silhouette.equals(other.null_silhouette)


@pytest.mark.slow
def test_a_cluster_gives_the_same_result(fragile, client):
    xr.testing.assert_identical(dm.stability(fragile, client=client), dm.stability(fragile))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"runs": 0}, "runs must be"),
        ({"n_groups": 8}, "n_groups must be from 1 to 7"),
        ({"n_groups": 2, "by": "q"}, "one way at a time"),
        ({"by": "luck"}, "by must be"),
        ({"resample": "edges"}, "resample must be"),
        ({"keep": 90}, "keep must be"),
        ({"keep": 0}, "keep must be"),
        ({"noise": 0.2}, "noise needs"),
        ({"resample": "weights", "keep": 0.5}, "keep is for"),
        ({"resample": "weights", "weighted": False}, "changes nothing"),
        ({"threshold": 0.4}, "threshold needs"),
        ({"by": "redundancy", "linkage": "ward"}, "its own distance"),
        ({"distance": "edge_jaccard", "linkage": "recompute"}, "another linkage"),
        ({"null_runs": 5}, "at least 19"),
    ],
)
def test_refusals(fragile, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.stability(fragile, **options)


def test_the_command(cli):
    dm.write(dm.planted_multiplex(40), "net.mpx")
    ran = cli("stability", "net.mpx", "--runs", 4, "--n-groups", 3, "--json", "--out", "s.zarr")
    facts = json.loads(ran.stdout)
    assert facts["beats_chance"] is True
    assert [group["layers"][0] for group in facts["groups"]] == ["A1", "B1", "C1"]
    assert dm.open("s.zarr").support.values.tolist() == [1, 1, 1]
