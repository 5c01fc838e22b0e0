import json
import logging
import subprocess
import sys
import time

import numpy as np
import pytest
import xarray as xr
from scipy.special import stirling2

import daskmux as dm
from daskmux.analyses.exhaustive import landscape as exhaustive_landscape
from daskmux.analyses.exhaustive import optimum as exhaustive_optimum
from daskmux.analyses.exhaustive import subsets as exhaustive_subsets
from daskmux.analyses.exhaustive.search import MOST_LANDSCAPE_LAYERS, MOST_LAYERS, plan
from daskmux.runtime.plan import Spec
from daskmux.runtime.steps import resolve
from tests.analyses.exhaustive import reference
from tests.analyses.reduction import networks
from tests.analyses.reduction import reference as plain

TRIANGLE, PATH = [(0, 1), (1, 2), (0, 2)], [(2, 3), (3, 4), (4, 5)]
NETWORKS = {
    "two": lambda: networks.independent([0.3, 0.5], 8),
    "weighted": lambda: networks.independent([0.1, 0.2, 0.3, 0.5, 0.9], 12, weighted=True),
    "nine": lambda: networks.independent(np.linspace(0.02, 0.6, 9), 12),
    "all the same": lambda: networks.from_edge_lists(*[PATH] * 6),
    "single edges": lambda: networks.from_edge_lists(*([(k, k + 1)] for k in range(0, 14, 2))),
    "duplicates": lambda: networks.from_edge_lists(
        TRIANGLE, PATH, [(0, 5)], TRIANGLE, [(6, 7)], PATH, [(0, 5)], TRIANGLE
    ),
}


def plain_table(net, weighted):
    layers = [layer.toarray() for layer in plain.symmetric_layers(net, weighted)]
    table = [0.0]
    for subset in range(1, 2 ** len(layers)):
        digits = format(subset, f"0{len(layers)}b")
        added = sum(layer for layer, digit in zip(layers, digits, strict=True) if digit == "1")
        table.append(plain.entropy(plain.density(added)))
    return table


def assert_equals_brute_force(net, weighted=True, linkage="ward"):
    result = dm.exhaustive(net, landscape=True, weighted=weighted, linkage=linkage, top=12)
    table = plain_table(net, weighted)
    ranked = reference.ranking(table)
    best = [next(row for row in ranked if row[1] == k) for k in result.k.values]
    greedy = dm.reduce(net, weighted=weighted, linkage=linkage)
    greedy_q, q_max = float(greedy.q_max), ranked[0][0]

    np.testing.assert_allclose(result.subset_entropy, table, atol=1e-9)
    np.testing.assert_allclose(result.best_q, [row[0] for row in best], atol=1e-9)
    np.testing.assert_array_equal(result.best_group, [row[2] for row in best])
    np.testing.assert_array_equal(result.group, ranked[0][2])
    np.testing.assert_allclose(result.top_q, [row[0] for row in ranked[:12]], atol=1e-9)
    np.testing.assert_array_equal(result.top_group, [row[2] for row in ranked[:12]])
    np.testing.assert_array_equal(
        result.histogram, reference.histogram(ranked, [*result.q_edges.values])
    )
    np.testing.assert_array_equal(result.greedy_q, greedy.q[::-1])
    np.testing.assert_array_equal(result.greedy_group, greedy.group)
    assert result.n_groups == ranked[0][1]
    assert result.q_max == pytest.approx(q_max, abs=1e-9)
    assert result.n_partitions == len(ranked)
    assert result.greedy_rank == 1 + sum(row[0] > greedy_q + 1e-8 for row in ranked)
    ratio = 1 if q_max - greedy_q <= 1e-8 else greedy_q / q_max
    assert result.greedy_ratio == pytest.approx(ratio, abs=1e-8)


@pytest.mark.parametrize("name", NETWORKS)
def test_every_value_equals_brute_force(name):
    assert_equals_brute_force(NETWORKS[name]())


def test_the_options_reach_the_search():
    assert_equals_brute_force(NETWORKS["weighted"](), weighted=False, linkage="single")


def test_real_layers_equal_brute_force(data):
    assert_equals_brute_force(dm.read(data / "noordin/file_list"))
    london = dm.read(data / "london/london_transport_raw.edges")
    assert_equals_brute_force(london.select(layers=london.layers[:7], nodes="active"))


@pytest.mark.slow
def test_nine_real_layers_equal_brute_force(data):
    fao = dm.read(data / "fao_2015/fao_trade_multiplex.edges")
    assert_equals_brute_force(fao.select(layers=fao.layers[::38]))


def test_fourteen_layers_are_all_counted():
    net = networks.independent(np.linspace(0.05, 0.7, 14), 8)
    result = dm.exhaustive(net, landscape=True)
    assert result.n_partitions == 190_899_322
    per_k = stirling2(14, np.arange(1, 15), exact=True)
    assert result.histogram.sum("q_bin").values.tolist() == per_k.tolist()
    np.testing.assert_array_equal(result.top_group[0], result.group)
    # Each number of groups reaches the bin of its optimum, and no higher one.
    highest = [np.flatnonzero(row)[-1] for row in result.histogram.values]
    assert highest == (np.digitize(result.best_q.round(9), result.q_edges) - 1).tolist()


@pytest.mark.parametrize("name", ["nine", "duplicates"])
def test_many_small_tasks_give_the_same_result(name, monkeypatch, tmp_path):
    whole = dm.exhaustive(NETWORKS[name](), landscape=True)
    monkeypatch.setattr(exhaustive_optimum, "MOST_STEPS_AT_ONCE", 100)
    monkeypatch.setattr(exhaustive_optimum, "SETS_PER_TASK", 8)
    monkeypatch.setattr(exhaustive_landscape, "PARTS_PER_BUNDLE", 3)
    for module in (exhaustive_landscape, exhaustive_subsets):
        monkeypatch.setattr(module, "task_count", lambda seconds: 11)
    in_pieces = dm.exhaustive(NETWORKS[name](), landscape=True, store=tmp_path / "pieces")
    xr.testing.assert_identical(in_pieces, whole)


def test_no_subset_is_computed_twice(monkeypatch):
    counts, entropies = [], exhaustive_subsets.entropies

    def counting(layers, mixtures):
        counts.append(mixtures.n_mixtures)
        return entropies(layers, mixtures)

    monkeypatch.setattr(exhaustive_subsets, "entropies", counting)
    dm.exhaustive(NETWORKS["nine"](), landscape=True)
    # The tree has measured the 9 layers and its 8 branches.
    assert sum(counts) == 2**9 - 1 - 9 - 8


@pytest.mark.parametrize(
    ("n_layers", "landscape", "longest"),
    [(MOST_LAYERS, False, 10), (MOST_LANDSCAPE_LAYERS, True, 300)],
)
def test_the_largest_searches_have_bounded_tasks(n_layers, landscape, longest):
    net = networks.independent([0.3] * n_layers, 10)
    parameters = {"weighted": True, "linkage": "ward", "bins": 200, "top": 10}
    steps = resolve(
        plan(Spec("exhaustive", {**parameters, "landscape": landscape}, net.to_arrays()))
    )
    assert len(steps) < 20_000
    assert max(step.task.seconds for step in steps) < longest
    assert max(step.task.memory for step in steps) < 1.25e9


@pytest.mark.parametrize(
    ("n_layers", "options", "message"),
    [
        (27, {}, "at most 26 layers.*--layers"),
        (23, {"landscape": True}, "at most 22 layers.*--layers"),
        (1, {}, "at least two layers"),
        (3, {"landscape": "yes"}, "True or False"),
        (3, {"landscape": True, "bins": 0}, "bins must be"),
        (3, {"top": 1.5}, "top must be"),
        (3, {"linkage": "wart"}, "linkage must be"),
    ],
)
def test_refusals(n_layers, options, message, tmp_path):
    with pytest.raises(dm.InputError, match=message):
        dm.exhaustive(networks.independent([0.3] * n_layers, 6), store=tmp_path / "s", **options)
    assert not (tmp_path / "s").exists()


def test_empty_layers_are_named_and_do_not_count_toward_the_limit():
    result = dm.exhaustive(networks.from_edge_lists(TRIANGLE, *[[(1, 1)]] * 30, PATH))
    assert result.layer.values.tolist() == [0, 31]
    assert "Left out, for having no edge: 1; 2" in str(dm.summarize(result))


def test_the_summary_tells_partitions_apart_however_long_the_labels():
    matrices = np.random.default_rng(0).random((6, 8, 8))
    net = networks.from_upper(matrices, layers=[f"{'very ' * 9}long {k}" for k in range(6)])
    layers, _, top = dm.summarize(dm.exhaustive(net, landscape=True, top=203)).tables
    assert [row[:2] for row in layers.rows] == list(zip("ABCDEF", net.layers, strict=True))
    assert len({row[-1] for row in top.rows}) == 203


def test_the_command_announces_the_work_and_explains_the_lump(cli, caplog):
    dm.write(NETWORKS["nine"](), "net.mpx")
    with caplog.at_level(logging.INFO, "daskmux"):
        ran = cli("exhaustive", "net.mpx", "--landscape", "--out", "search.zarr")
    assert "511 subsets and 21,147 partitions" in ran.stderr + caplog.text
    assert "rich layers" in ran.stdout
    facts = json.loads(cli("exhaustive", "net.mpx", "--landscape", "--json").stdout)
    stored = dm.open("search.zarr")
    assert facts["greedy_rank"] == stored.greedy_rank
    assert [row["best_q"] for row in facts["by_n_groups"]] == stored.best_q.values.tolist()


@pytest.mark.slow
def test_a_cluster_gives_the_same_result(client):
    net = networks.independent(np.linspace(0.05, 0.7, 14), 8)
    on_cluster = dm.exhaustive(net, landscape=True, client=client)
    xr.testing.assert_identical(on_cluster, dm.exhaustive(net, landscape=True))


@pytest.mark.slow
def test_a_search_killed_midway_resumes_to_the_same_counts(tmp_path):
    dm.write(networks.independent(np.linspace(0.05, 0.7, 15), 8), file := tmp_path / "net.mpx")
    store = tmp_path / "search.zarr"
    command = [sys.executable, "-m", "daskmux", "exhaustive", file, "--landscape", "-qo", store]
    with subprocess.Popen(command) as process:
        while process.poll() is None and len(list(store.glob("job/done/*.partitions.*"))) < 2:
            time.sleep(0.01)
        process.kill()
    assert dm.Job(store).status().state != "finished"
    subprocess.run(command, check=True)
    xr.testing.assert_identical(dm.open(store), dm.exhaustive(dm.read(file), landscape=True))


def test_a_landscape_that_counts_a_part_twice_is_refused(monkeypatch):
    share_out = exhaustive_landscape.share_out
    monkeypatch.setattr(exhaustive_landscape, "share_out", lambda *sizes: share_out(*sizes) * 2)
    with pytest.raises(dm.JobError, match="counts 30 partitions, but 4 layers have 15"):
        dm.exhaustive(dm.planted_multiplex(30, groups=2, copies=2), landscape=True)
