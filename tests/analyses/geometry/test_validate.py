import json

import networkx as nx
import numpy as np
import pytest
import xarray as xr
from scipy.special import expit

import daskmux as dm
from daskmux.analyses.geometry import hidden_edges
from daskmux.analyses.geometry.inputs import layer_coordinates, model_arrays
from daskmux.analyses.geometry.layer import LayerEdges
from daskmux.analyses.models import model_of
from daskmux.analyses.results import stored_spec
from tests.analyses.geometry import reference
from tests.analyses.geometry.networks import reshuffled, with_truth

QUICK = {"sweeps": 4, "replicas": 2}


def graph_of(net, layer):
    return nx.from_scipy_sparse_array(net.adjacency(layer), create_using=nx.DiGraph)


def verdict(result):
    return dm.summarize(result).values["angles"].tolist()


@pytest.fixture(scope="module", params=[True, False], ids=["directed", "undirected"])
def judged(request):
    net, truth = with_truth(300, 1, request.param, g=0.8)
    return net, truth, dm.validate(truth, net, sweeps=8, replicas=3)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("inward", [0, 4])
def test_routing_equals_the_plain_one(one_fold, directed, inward):
    net, truth = with_truth(32, 2, directed, layers=2, g=0.7, mean_degree=4, beta=2)
    truth = truth.assign(r_out=truth.r_out - inward, r_in=truth.r_in - inward)
    assert (truth.r_out.min() < 0) == bool(inward)
    result = dm.validate(truth, net, **QUICK)
    graphs = [graph_of(net, layer) for layer in net.layers]
    distances = [reference.hyperbolic_distances(truth.sel(layer=k)) for k in net.layers]
    ends = [max(nx.strongly_connected_components(graph), key=len) for graph in graphs]
    for k in net.layers:
        plain = reference.greedy_routing([graphs[k]], [distances[k]], ends[k])
        assert 0 < plain[0] < 1
        assert (result.routing_success[k], result.routing_stretch[k]) == pytest.approx(plain)
    mutual = reference.greedy_routing(graphs, distances, ends[0] & ends[1])
    assert (result.mutual_routing_success, result.mutual_routing_stretch) == pytest.approx(mutual)


@pytest.mark.parametrize("directed", [True, False])
def test_the_aucs_equal_the_plain_ones(directed, monkeypatch):
    net, truth = with_truth(60, 3, directed, g=0.8)
    layer, folds, drawn = truth.isel(layer=0), [], []
    found = layer_coordinates(model_arrays(truth), 0)
    draw = hidden_edges._draw_non_edges
    monkeypatch.setattr(hidden_edges, "_embedded", lambda seen, *_: folds.append(seen) or found)
    monkeypatch.setattr(
        hidden_edges, "_draw_non_edges", lambda *given: drawn.append(draw(*given)) or drawn[-1]
    )
    edges = LayerEdges.of(net, 0)
    scores = hidden_edges.score_hidden_edges(edges, 4, np.random.default_rng(0))

    odds, whole = reference.log_odds(layer), graph_of(net, 0)
    plain, all_hidden = [], []
    for seen, controls in zip(folds, drawn, strict=True):
        hidden = {*zip(edges.source, edges.target, strict=True)} - {
            *zip(seen.source, seen.target, strict=True)
        }
        assert not any(whole.has_edge(*pair) for pair in np.transpose(controls))
        matrix, pairs = seen.adjacency.toarray(), tuple(np.transpose(list(hidden)))
        shared = (matrix / np.maximum(matrix.sum(axis=1), 1)) @ matrix
        aucs = [
            reference.auc(score[pairs].round(12).tolist(), score[controls].round(12).tolist())
            for score in (odds, shared)
        ]
        plain += [aucs] * len(hidden)
        all_hidden += hidden
    assert len(set(all_hidden)) == len(all_hidden) == len(edges) == scores.n_hidden
    assert scores[:2] == pytest.approx(np.mean(plain, axis=0))


def test_the_angle_auc_is_the_share_of_all_swaps_that_lower_the_odds(one_fold, judged):
    net, truth, _ = judged
    noisy = truth.theta_out + np.random.default_rng(0).normal(0, 0.5, 300)
    truth = truth.assign(theta_out=noisy, theta_in=truth.theta_in if net.directed[0] else noisy)
    odds, joined = reference.log_odds(truth.isel(layer=0)), net.adjacency(0).toarray() > 0
    (a, b), (c, d) = (net.source[:, None], net.target[:, None]), joined.nonzero()
    gain = (odds[a, b] + odds[c, d] - odds[a, d] - odds[c, b])[~joined[a, d] & ~joined[c, b]]
    plain = np.mean(gain[~np.isnan(gain)] > 0)
    assert 0.7 < plain < 0.95
    assert dm.validate(truth, net, **QUICK).seen_angle_auc.item() == pytest.approx(plain, abs=0.006)


def test_the_fit_equals_the_plain_one(judged):
    net, truth, result = judged
    layer, found, adjacency = truth.isel(layer=0), result.isel(layer=0), net.adjacency(0)
    active = layer.assign(
        theta_out=layer.theta_out.where(adjacency.sum(axis=1) > 0),
        theta_in=layer.theta_in.where(adjacency.sum(axis=0) > 0),
    )
    plain = reference.log_likelihood(active, adjacency, net.directed[0])
    assert found.log_likelihood.item() == pytest.approx(plain, rel=1e-3)
    assert found.n_pairs.sum() == 300 * 299 / (1 if net.directed[0] else 2)
    assert (found.n_pairs * found.observed_probability).sum() == pytest.approx(len(net.source))
    chi = np.exp(-reference.log_odds(layer) / layer.beta.item())
    near_one = np.abs(np.log10(chi)) < 1 / 8
    assert found.observed_probability.sel(chi=1) == pytest.approx(adjacency[near_one].mean())
    assert found.model_probability.sel(chi=1) == pytest.approx(0.5, abs=0.03)


def test_degrees_and_clustering_equal_those_of_networkx(judged):
    net, truth, result = judged
    found, replica = result.isel(layer=0, replica=2), dm.Embedded(truth).sample(seed=0, run=2)
    for prefix, network in (("", net), ("replica_", replica)):
        graph = graph_of(network, 0).to_undirected()
        degree = np.array([graph.degree[node] for node in graph])
        local = np.array(list(nx.clustering(graph).values()))
        assert found[f"{prefix}clustering"] == pytest.approx(local[degree > 1].mean())
        assert found[f"{prefix}mean_degree"] == pytest.approx(degree.mean())
        assert found[f"{prefix}degree_share"].sel(degree=6) == pytest.approx(np.mean(degree >= 6))
        in_bin = local[(degree >= 4) & (degree < 6)].mean()
        assert found[f"{prefix}clustering_by_degree"].sel(degree=4) == pytest.approx(in_bin)


def test_true_coordinates_are_good_and_shuffled_ones_are_not(one_fold, judged):
    net, truth, result = judged
    assert verdict(result) == ["good"]
    shuffled = truth.assign_coords(node=np.random.default_rng(0).permutation(300))
    wrong = dm.validate(shuffled, net, sweeps=8, replicas=1)
    assert verdict(wrong) == ["doubtful"]
    assert "made for other edges" in dm.summarize(wrong).findings[0]
    assert wrong.routing_success < result.routing_success / 2


def test_a_reshuffle_is_doubtful_although_its_hubs_predict_links(one_fold, judged):
    net = reshuffled(judged[0], 0)
    embedding = dm.embed(net, chains=1, sweeps=8)
    result = dm.validate(embedding, net, **QUICK)
    assert verdict(embedding) == verdict(result) == ["doubtful"]
    assert result.link_auc > 0.6 > result.angle_auc


@pytest.mark.parametrize("directed", [True, False])
def test_replicas_join_each_pair_with_its_probability(directed):
    truth = with_truth(25, 4, directed, mean_degree=4, beta=2)[1]
    truth["theta_out"][0, :3] = np.nan
    truth["theta_in"][0, slice(2, 4) if directed else slice(3)] = np.nan
    model, chance = (
        dm.Embedded(truth),
        np.nan_to_num(expit(reference.log_odds(truth.isel(layer=0)))),
    )
    share = np.mean([model.sample(1, run).adjacency(0).toarray() for run in range(400)], axis=0)
    assert not share[chance == 0].any()
    assert np.all(np.abs(share - chance) <= 4.5 * np.sqrt(chance * (1 - chance) / 400) + 0.005)


def test_replicas_are_a_model_that_a_store_keeps(tmp_path):
    model = dm.Embedded(with_truth(80, 5, False, layers=2)[1])
    result = dm.robustness(model, runs=2, cascade="mutual", store=tmp_path / "r.zarr")
    rebuilt = model_of(stored_spec(tmp_path / "r.zarr"))
    assert rebuilt.sample(3, 1) == model.sample(3, 1) != model.sample(3, 2)
    assert "Replicas" in dm.summarize(result).headline


@pytest.mark.parametrize("top", [7, 5000])
@pytest.mark.parametrize(
    ("directed", "using"), [(True, None), (False, None), (True, 1), (False, 0)]
)
def test_predicted_links_are_the_likeliest_non_edges(top, directed, using):
    net, truth = with_truth(60, 6, directed, layers=2)
    result = dm.predict_links(truth.isel(node=slice(None, None, -1)), net, top=top, using=using)
    for k in net.layers:
        chance = expit(reference.log_odds(truth.sel(layer=k if using is None else using)))
        chance[net.adjacency(k).toarray() > 0] = np.nan
        candidates = chance.ravel() if directed else chance[np.triu_indices(60)]
        best = np.sort(candidates[~np.isnan(candidates)])[::-1][:top]
        found = result.sel(layer=k).dropna("rank")
        np.testing.assert_allclose(found.probability, best)
        np.testing.assert_allclose(chance[found.source_index, found.target_index], best)


def test_layers_without_angles_are_named_and_skipped(one_fold):
    net, _ = with_truth(60, 7, False)
    star = [1] * 20, [0] * 20, range(1, 21)
    rows = map(np.concatenate, zip(net.rows(), star, strict=False))
    net = dm.Multiplex.from_edges(*rows, nodes=60, layers=["ring", "star", "none"], directed=False)
    embedding = dm.embed(net, chains=1, sweeps=4)
    with np.errstate(all="raise", under="ignore"):
        result = dm.validate(embedding, net, **QUICK)
    assert verdict(result)[1:] == ["none", "none"]
    assert result.routing_success.notnull().values.tolist() == [True, False, False]
    assert set(dm.summarize(dm.predict_links(embedding, net)).values["layer"]) == {"ring"}
    assert np.diff(dm.Embedded(embedding).sample().offsets)[1:].tolist() == [0, 0]


def test_validation_depends_on_neither_workers_nor_order(judged, client, tmp_path):
    net, truth, result = judged
    backwards = truth.isel(node=slice(None, None, -1))
    there = dm.validate(backwards, net, sweeps=8, replicas=3, client=client, store=tmp_path / "v")
    xr.testing.assert_equal(there.load(), result)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda truth: truth.drop_vars("mu"), "lack mu"),
        (lambda truth: truth.assign(kappa_in=-truth.kappa_in), "kappa must be"),
        (lambda truth: truth.assign(r_in=truth.r_in * 1e3), "radius within"),
        (lambda truth: truth.assign_coords(node=truth.node + 1), "lacks nodes .*: 20"),
        (lambda truth: truth.assign_coords(layer=["a", "b"]), "no layer 'a'"),
        (lambda truth: truth.assign(directed=("layer", [0, 0])), "is directed, but"),
        (lambda truth: truth.assign(n_without_angle_out=truth.mu * 0 + 1), "whole embedding"),
    ],
)
def test_coordinates_that_do_not_suit_the_network_are_refused(spoil, message):
    net, truth = with_truth(20, 0, True, layers=2)
    with pytest.raises(dm.InputError, match=message):
        dm.validate(spoil(truth), net)


def test_commands_judge_and_use_an_embedding(one_fold, cli, tmp_path):
    net = with_truth(150, 8, False)[0]
    dm.write(net, tmp_path / "net.csv")
    assert cli("embed", "net.csv", "--undirected", "--sweeps", 8, "-o", "e.zarr").exit_code == 0
    assert cli("write-coordinates", "e.zarr", "e.inf_coord").exit_code == 0
    ours, theirs = (
        json.loads(
            cli("validate", "net.csv", "--embedding", source, "--sweeps", 4, "--json").stdout
        )
        for source in ("e.zarr", "e.inf_coord")
    )
    assert ours["angles"] == ["good"]
    for name in ("routing_success", "log_likelihood"):
        assert theirs[name] == pytest.approx(ours[name])
    links = json.loads(cli("predict-links", "net.csv", "--embedding", "e.zarr", "--json").stdout)
    assert len(links["source"]) == 100
    pairs = np.array([links["source"], links["target"]], int)
    assert not net.adjacency(0)[tuple(pairs)].any()


MERCATOR = {"metabolic": (0.83, -6019), "airports": (0.67, -48447), "internet": (0.62, -38688)}
"""The routing success and the log-likelihood of Mercator's coordinates, from plain sums."""


@pytest.mark.parametrize(
    "name",
    ["metabolic", *(pytest.param(name, marks=pytest.mark.slow) for name in list(MERCATOR)[1:])],
)
def test_real_graphs_against_mercator(one_fold, data, name):
    net, (success, log_likelihood) = (
        dm.read(data / f"single/{name}.edge", directed=False),
        MERCATOR[name],
    )
    theirs = dm.validate(dm.read_coordinates(data / f"single/{name}.inf_coord"), net, **QUICK)
    assert theirs.routing_success.item() == pytest.approx(success, abs=0.01)
    assert theirs.log_likelihood.item() == pytest.approx(log_likelihood, rel=1e-3)
    embedding = dm.embed(net, chains=1)
    ours = dm.validate(embedding, net, **QUICK)
    assert 1 - ours.routing_success < 0.6 * (1 - success)
    assert ours.log_likelihood > max(log_likelihood, embedding.chain_log_likelihood.max())
    assert verdict(embedding) == verdict(ours) == ["good"]
