"""What the commands and summaries say, and the generated networks that they show."""

import json
import re

import numpy as np
import pytest

import daskmux as dm
from tests.analyses.reduction import graphs, reference


@pytest.fixture
def edges(cli, tmp_path):
    net = dm.planted_multiplex(50, groups=2, copies=2, noise=0)
    rows = [f"{net.layers[k]} {i} {j} {1 + i % 3}" for k, i, j, _ in zip(*net.rows(), strict=True)]
    (tmp_path / "net.edges").write_text("\n".join([*rows, "loops 1 1 1\n"]))
    return "net.edges"


def test_reduce_names_groups_twins_and_empty_layers(cli, edges):
    facts = json.loads(cli("reduce", edges, "--json").stdout)
    # Merging the twins of lower entropy too would raise the mean entropy, so q keeps them apart.
    assert (facts["n_groups"], facts["reducibility"]) == (3, 1 / 3)
    assert [group["layers"] for group in facts["groups"]] == [["A1", "A2"], ["B1"], ["B2"]]
    assert facts["best_silhouette"]["n_groups"] == 2
    assert facts["layers_at_distance_0"] == [["A1", "A2"], ["B1", "B2"]]
    layers = reference.symmetric_layers(dm.read(edges))[:4]
    assert facts["q_max"] == pytest.approx(reference.quality(layers, [[0, 1], [2], [3]]))
    text = cli("reduce", edges).stdout
    assert text.startswith("4 → 3 layers")
    for words in ("A1; A2", "having no edge: loops", "Direction is ignored", "Rival cuts"):
        assert words in text
    assert "Direction" not in cli("reduce", edges, "--undirected").stdout


def test_entropy_passes_its_options_on(cli, edges):
    facts = json.loads(cli("entropy", edges, "--unweighted", "--json").stdout)
    layers = reference.symmetric_layers(dm.read(edges), weighted=False)[:4]
    wanted = [reference.entropy(reference.density(layer)) for layer in layers]
    assert [layer["entropy"] for layer in facts["layers"]] == pytest.approx(wanted)
    assert "Estimated entropy" in cli("entropy", edges, "--method", "estimate").stdout


def test_distances_come_from_a_store_or_a_csv_file(cli, edges, tmp_path):
    first = json.loads(cli("reduce", edges, "--out", "first.zarr", "--json").stdout)
    dm.open("first.zarr")["distance"].to_pandas().iloc[::-1].to_csv("distance.csv")
    for source in ("first.zarr", "distance.csv"):
        again = json.loads(cli("reduce", edges, "--distance", source, "--json").stdout)
        assert again["groups"] == first["groups"]
    (tmp_path / "bad.csv").write_text(",A1\nA1,0\n")
    refused = cli("reduce", edges, "--distance", "bad.csv")
    assert refused.exit_code == 2
    assert "lacks A2; B1; B2" in refused.stderr


def test_the_demo_finds_the_planted_groups(cli):
    facts = json.loads(cli("demo", "--json").stdout)
    assert [group["layers"] for group in facts["redundant_groups"]] == facts["planted"]
    assert facts["headline"].endswith("; 12 → 3 by redundancy")
    assert "Found 0 of the 3" in cli("demo", "--noise", 0.9).stdout


def test_the_summary_gives_the_line_that_makes_the_scored_network():
    rng = np.random.default_rng(0)
    rich = [graphs.reweighted(graphs.random_graph(40, 10, rng), 3, rng) for _ in range(6)]
    net = graphs.multiplex(*rich, *(graphs.shuffled(graphs.path(3), 40, rng) for _ in range(2)))
    for weighted in (True, False):
        result = dm.cut(dm.reduce(net, weighted=weighted), n_groups=3)
        line = re.search(r"To do so: (.*)", str(dm.summarize(result)))[1]
        reduced = eval(line, {"net": net, "result": result})
        assert abs(dm.reduce(reduced).q[0] - result.q[5]) < 1e-9


def test_edges_between_layers_are_left_aside_and_counted():
    net = dm.planted_multiplex(30, groups=2, copies=2)
    result = dm.reduce(net.couple(ordered=True))
    np.testing.assert_array_equal(result.q, dm.reduce(net).q)
    for later in (result, dm.cut(result, n_groups=2), dm.redundancy(net.couple(ordered=True))):
        assert "Left aside: 90 edges between layers" in str(dm.summarize(later))


def test_the_history_is_passed_on():
    net = dm.planted_multiplex(30, seed=7).threshold(weight=1)
    result = dm.reduce(net)
    later = [dm.cut(result, n_groups=2), dm.subtree(result, layers=["A1", "B1"])]
    for one in (result, *later, dm.stability(net, runs=1, null_runs=0), dm.redundancy(net)):
        assert json.loads(one.attrs["history"]) == list(net.history)
    assert net.history[0]["options"]["seed"] == 7


@pytest.mark.parametrize(
    "generate",
    [
        lambda: dm.planted_multiplex(10**10),
        lambda: dm.planted_multiplex(copies=10**10),
        lambda: dm.rewired_multiplex(10**400),
    ],
)
def test_networks_too_large_to_generate_are_refused(generate):
    with pytest.raises(dm.InputError, match="GiB of memory"):
        generate()


def test_a_flat_q_is_called_flat():
    rng = np.random.default_rng(0)
    dense = graphs.multiplex(*(graphs.reweighted(graphs.clique(40), 0.5, rng) for _ in range(8)))
    assert "too flat" in repr(dm.summarize(dm.reduce(dense)))
    stars = graphs.multiplex(*(graphs.shuffled(graphs.star(9), 40, rng) for _ in range(8)))
    assert "too flat" not in repr(dm.summarize(dm.reduce(stars)))


def test_a_group_that_swallows_most_layers_is_pointed_out():
    rng = np.random.default_rng(0)
    rich = [graphs.random_graph(40, 10, rng) for _ in range(6)]
    poor = [graphs.shuffled(graphs.path(2), 40, rng) for _ in range(2)]
    summary = dm.summarize(dm.reduce(graphs.multiplex(*rich, *poor)))
    assert "One group holds 6 of the 8 layers" in repr(summary)


def test_rewired_copies_move_the_share_of_edges_that_names_them():
    net = dm.rewired_multiplex(200, layers=4)
    assert net.layers == ("0%", "25%", "50%", "75%")
    original = net.adjacency("0%")
    for share, label in zip((0, 0.25, 0.5, 0.75), net.layers, strict=True):
        copy = net.adjacency(label)
        assert copy.nnz == original.nnz == 2 * 3 * 197
        assert (copy * original).nnz / copy.nnz == pytest.approx(1 - share, abs=0.002)
