"""Attacks on edges, against NetworkX and against theory."""

import numpy as np
import pandas as pd
import pytest

import daskmux as dm
from tests.analyses.robustness.reference import (
    attack_even_if_dead,
    graphs_of,
    random_multiplex,
    settled_sizes,
)
from tests.analyses.robustness.test_critical_point import random_layers

EDGES = {"remove": "edges", "attack": "random"}


def without(net, edges):
    graphs = graphs_of(net)
    for source, target, layer in edges:
        graphs[layer].remove_edge(source, target)
        if not net.directed[layer]:
            graphs[layer].remove_edge(target, source)
    return graphs


@pytest.mark.parametrize("cascade", ["isolation", "mutual", "giant", "union"])
@pytest.mark.parametrize("seed", range(6))
def test_curves_equal_networkx(cascade, seed):
    net, connectivity = random_multiplex(seed, n=16, degree=4), ["strong", "weak"][seed % 4 == 3]
    rule = {**EDGES, "cascade": cascade, "connectivity": connectivity}
    if seed == 2 and cascade in ("isolation", "giant"):
        rule["coupling"] = 0.5
    if seed == 4:
        rule["attacked_layers"] = [1]
    run = dm.replay(net, **rule)
    counts = np.arange(0, len(run.order) + 1, 3)
    result = attack_even_if_dead(net, **rule, p=1 - counts / len(run.order), runs=1)
    expected = [
        settled_sizes(without(net, run.order[:count]), cascade, connectivity, run.coupled)
        for count in counts
    ]
    np.testing.assert_allclose(np.c_[result.largest[0], result.second[0]] * 16, expected)


@pytest.mark.parametrize("cascade", ["isolation", "giant"])
def test_a_node_that_loses_its_edges_takes_its_dependents(cascade):
    rows = [0, 0, 0, 1, 1, 1], [0, 1, 2, 4, 5, 6], [1, 2, 3, 5, 6, 7], [9, 1, 1, 1, 1, 1]
    net = dm.Multiplex.from_edges(*rows, nodes=8, layers=2, directed=False)
    table = pd.DataFrame({"node": [4], "layer": [1], "needs_node": [0], "needs_layer": [0]})
    rule = {"cascade": cascade, "dependencies": table, "remove": "edges", "attack": "weight"}
    result = dm.robustness(net, **rule, p=[1, 5 / 6], runs=1)
    assert result.layer_largest[0].values.tolist() == [[1, 0.75], [1, 0.75]]


@pytest.mark.parametrize(("attack", "sign"), [("weight", -1), ("low_weight", 1)])
def test_edges_fall_by_weight(attack, sign):
    net = random_multiplex(1)
    order = dm.replay(net, remove="edges", attack=attack).order
    weights = [sign * net.adjacency(layer)[source, target] for source, target, layer in order]
    assert weights == sorted(weights)
    assert len(set(order)) == np.count_nonzero(net.source != net.target)


def test_a_random_layer_percolates_as_theory_says():
    net = random_layers(np.random.default_rng(0), 50_000, 4, layers=1)
    result = dm.robustness(net, **EDGES, runs=3)
    assert result.largest_mean.sel(p=0.5) == pytest.approx(0.797, abs=0.005)
    assert result.pc_jump_mean == pytest.approx(1 / 4, abs=0.02)
    assert "of the edges are removed" in repr(dm.summarize(result))


def test_the_giant_cascade_finds_the_mutual_threshold():
    net = random_layers(np.random.default_rng(0), 2000, 4)
    result = dm.robustness(net, **EDGES, sweep={"cascade": ["giant", "mutual"]}, runs=1, p=1)
    for name in ("pc", "pc_jump", "delta_n"):
        assert result[name][0] == result[name][1]
    assert result.pc[0] == pytest.approx(2.4554 / 4, abs=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"remove": "edges"}, "ranks nodes"),
        ({"remove": "edges", "attack": [0]}, "ranks nodes"),
        ({"attack": "weight"}, "needs remove='edges'"),
        ({**EDGES, "protected": [0]}, "protected names nodes"),
        ({**EDGES, "cascade": "giant", "cumulative": True}, "cumulative"),
    ],
)
def test_choices_that_do_not_go_together_are_refused(options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.robustness(random_multiplex(0), **options)
