"""Every rule against a plain simulation, and the thresholds that theory knows."""

import itertools

import numpy as np
import pytest

import daskmux as dm
from tests.analyses.robustness import reference
from tests.analyses.robustness.reference import attack_even_if_dead
from tests.analyses.robustness.scipy_loops import adaptive_curve, curve

RULES = [
    {"cascade": cascade, "connectivity": connectivity, "coupling": coupling}
    for cascade, connectivity, coupling in itertools.product(
        ["isolation", "mutual", "giant"], ["strong", "weak"], [0, 0.5, 1]
    )
    if cascade != "mutual" or coupling == 1
]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda r: "-".join(map(str, r.values())))


def small_network(rng):
    """Up to three layers, some undirected, some of two clusters, with loops and bare nodes."""
    n, layers = int(rng.integers(1, 22)), int(rng.integers(1, 4))
    side = rng.integers(0, rng.integers(1, 3), n)
    chance = rng.uniform(1, 7, (layers, 1, 1)) / n * np.where(side[:, None] == side, 1, 0.1)
    matrices, directed = rng.random((layers, n, n)) < chance, (rng.random(layers) < 0.75).tolist()
    layer, source, target = np.nonzero(matrices)
    nodes = [f"node {at}" for at in rng.permutation(n)]
    return dm.Multiplex.from_edges(
        layer, source, target, nodes=nodes, layers=layers, directed=directed
    )


def check_against_networkx(rule, seeds):
    for seed in seeds:
        rng = np.random.default_rng([seed, RULES.index(rule)])
        net = small_network(rng)
        n = len(net.nodes)
        p = np.linspace(1, 0, n + 1) if seed % 2 else rng.random(7)
        for attack in ("degree", "adaptive", "random", rng.permutation(net.nodes).tolist()):
            options = {**rule, "attack": attack, "seed": seed, "p": p}
            result, drawn = (
                attack_even_if_dead(net, runs=2, **options),
                dm.replay(net, 1, **options),
            )
            assert sorted(drawn.order) == sorted(net.nodes)
            assert len(drawn.coupled) == int(rule["coupling"] * n + 0.5)
            if attack == "degree":
                worth = reference.largest_degrees(reference.graphs_of(net))
                assert (np.diff([worth[node] for node in drawn.order]) <= 0).all()
            if isinstance(attack, list):
                assert list(drawn.order) == attack
            rule_and_draws = rule["cascade"], rule["connectivity"], drawn.order, drawn.coupled
            expected = reference.curves(net, *rule_and_draws, p, attack == "adaptive")
            np.testing.assert_allclose([result.largest[1], result.second[1]], expected, rtol=1e-14)
            if seed % 2:
                check_thresholds(result.sel(run=1), *expected)
                assert (drawn.pc, drawn.area) == (result.pc[1], result.area[1])


def check_thresholds(run, largest, second):
    """From curves with a point for each number of attacks."""
    n, p = len(largest) - 1, run.p.values
    is_giant = largest * n > np.sqrt(n) + 1e-9
    assert run.pc == pytest.approx(p[is_giant].min() if is_giant[0] else 1)
    assert run.area == pytest.approx(-np.trapezoid(largest, p))
    peak = p[second.round(12).argmax()] if second.max() * n > 2 + 1e-9 else np.nan
    assert run.pc_peak.item() == pytest.approx(peak, nan_ok=True)


@each_rule
def test_small_networks_agree_with_networkx(rule):
    check_against_networkx(rule, range(6))


@pytest.mark.slow
@each_rule
def test_many_small_networks_agree_with_networkx(rule):
    check_against_networkx(rule, range(6, 60))


@each_rule
@pytest.mark.parametrize(
    ("model", "attack"),
    [
        ({"g": 0, "mean_degree": 5}, "random"),
        ({"g": 0.8, "mean_degree": 8, "gamma_out": 4, "gamma_in": 4, "beta": 6}, "degree"),
        ({"g": 0.4, "mean_degree": 4, "layers": 3}, "adaptive"),
    ],
)
def test_larger_networks_agree_with_scipy(rule, model, attack):
    """Here the giant lasts long enough to be mended, and on a ring it has rivals."""
    model, p = dm.GeometricModel(n=300, **model), np.linspace(1, 0, 31)
    result = dm.robustness(model, **rule, attack=attack, p=p, runs=1)
    drawn = dm.replay(model, **rule, attack=attack)
    coupled = np.isin(np.arange(300), drawn.coupled)
    arguments = drawn.network, rule["cascade"], rule["connectivity"], drawn.order, coupled, p
    expected = (adaptive_curve if attack == "adaptive" else curve)(*arguments)
    np.testing.assert_allclose([result.largest[0], result.second[0]], expected, rtol=1e-14)


def test_ties_fall_evenly_and_anew_in_each_run():
    ring = dm.Multiplex.from_matrices([np.roll(np.eye(4), 1, axis=0)], directed=True)
    for attack in ("degree", "adaptive", "random"):
        first = [dm.replay(ring, run, attack=attack, p=1).order[0] for run in range(200)]
        assert np.bincount(first, minlength=4).min() > 30


def random_layers(n, degree, directed):
    rng = np.random.default_rng(5)
    edges = n * degree // (1 if directed else 2)
    layer, (source, target) = np.repeat([0, 1], edges), rng.integers(0, n, (2, 2 * edges))
    ends = (source, target) if directed else np.sort([source, target], axis=0)
    return dm.Multiplex.from_edges(layer, *ends, nodes=n, layers=2, directed=directed)


@pytest.mark.parametrize(
    ("directed", "degree", "constant"), [(False, 4, 2.4554), (True, 4, 3.089), (True, 6, 3.089)]
)
def test_random_layers_collapse_where_theory_says(directed, degree, constant):
    net, p = random_layers(50_000, degree, directed), np.linspace(1, 0.4, 301)
    result = dm.robustness(net, cascade="mutual", attack="random", p=p, runs=4)
    assert result.pc_mean == pytest.approx(constant / degree, abs=0.008)
    assert result.pc_peak_skipped == 4
    if directed and degree == 4:
        assert result.largest_mean[0] == pytest.approx(0.906, abs=0.005)
