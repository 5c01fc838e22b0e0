import json

import networkx as nx
import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from daskmux.analyses.geometry import embed as embed_module
from daskmux.kernels.embedding.chain import Chain
from daskmux.kernels.embedding.graph import split_graph
from daskmux.kernels.embedding.start import spectral_order
from daskmux.network.history import history_of
from tests.analyses.geometry import reference
from tests.analyses.geometry.networks import (
    PEER_ERRORS,
    from_file,
    from_model,
    one_layer,
    undirected_layer,
)
from tests.analyses.geometry.reference import angles_of, mean_error

QUICK = {"chains": 2, "sweeps": 12}


def words(result):
    return " ".join(dm.summarize(result).findings)


def of_graphs(graphs, n, directed=False):
    rows = [(k, *edge) for k, graph in enumerate(graphs.values()) for edge in graph.edges()]
    return dm.Multiplex.from_edges(*np.array(rows).T, nodes=n, layers=graphs, directed=directed)


@pytest.fixture(scope="module", params=[from_model, undirected_layer])
def embedded(request):
    net, true = request.param(600, 3)
    return net, true, dm.embed(net, chains=3, sweeps=40)


def test_angles_and_parameters_are_recovered(embedded):
    _, true, result = embedded
    assert mean_error(angles_of(result.isel(layer=0)), true) < 0.1
    assert result.beta.item() == pytest.approx(3.5, rel=0.15)
    assert result.gamma_out.item() == pytest.approx(2.6, abs=0.3)
    assert dm.summarize(result).values["angles"].tolist() == ["good"]
    assert "The chains agree" in words(result)


def test_stored_values_obey_the_model(embedded):
    net, _, result = embedded
    layer, adjacency = result.isel(layer=0), net.adjacency(0)
    plain = reference.log_likelihood(layer, adjacency, net.directed[0])
    assert layer.log_likelihood.item() == pytest.approx(plain, rel=1e-3)
    observed = adjacency.sum(axis=1), adjacency.sum(axis=0)
    for side, expected, degree in zip(
        ("out", "in"), reference.expected_degrees(layer), observed, strict=True
    ):
        placed = layer[f"theta_{side}"].notnull().values
        assert np.abs(expected[placed] / degree[placed] - 1).mean() < 0.03
        assert layer[f"n_without_angle_{side}"] == (~placed).sum()
        assert np.array_equal(layer[f"r_{side}"].isnull(), degree == 0)
        assert np.array_equal(layer[f"spread_{side}"].notnull(), placed)
        # The formula for the radii leaves r + 2 ln κ the same for all nodes.
        rim = (layer[f"r_{side}"] + 2 * np.log(layer[f"kappa_{side}"])).values[degree > 0]
        assert np.ptp(rim) < 1e-9


def test_the_likeliest_chain_is_kept(embedded):
    layer = embedded[2].isel(layer=0)
    best = layer.best_chain.item()
    assert best == layer.chain_log_likelihood.values.argmax()
    assert layer.beta == layer.chain_beta[best]
    assert layer.log_likelihood > layer.chain_log_likelihood[best]
    assert layer.chain_distance[best] == 0
    assert np.count_nonzero(layer.chain_distance) == 2


def test_spread_marks_the_angles_that_are_wrong(embedded):
    _, true, result = embedded
    layer = result.isel(layer=0)
    found, spread = angles_of(layer), np.concatenate([layer.spread_out, layer.spread_in])
    loose = spread > np.nanquantile(spread, 0.95)
    assert mean_error(found[loose], true[loose]) > 1.2 * mean_error(found[~loose], true[~loose])


def test_a_large_layer_starts_unfolded():
    net, true = from_model(12_000, 0)
    graph = split_graph(net.source, net.target, directed=True)
    graph = graph.take(graph.largest_component())
    order = spectral_order(graph, np.random.default_rng(0))
    even = np.linspace(0, 2 * np.pi, len(order), endpoint=False)
    assert mean_error(even, true.reshape(2, -1)[graph.side, graph.node][order]) < 0.06


def test_given_parameters_are_kept(one_fold):
    result = dm.embed(from_model(150, 0)[0], beta=2.7, gamma=3, **QUICK)
    assert (result.beta.item(), result.gamma_out.item(), result.gamma_in.item()) == (2.7, 3, 3)


def test_a_random_graph_is_called_doubtful():
    net = of_graphs({"random": nx.gnm_random_graph(300, 1800, 0, directed=True)}, 300, True)
    result = dm.embed(net, chains=3, sweeps=24)
    assert "the chains disagree" in words(result)
    assert "do not predict hidden edges" in words(result)
    assert result.angle_auc.item() == pytest.approx(0.5, abs=0.04)
    # A correlation of such angles repeats every doubt.
    doubts = [one for one in dm.summarize(result).findings if one.startswith("In layer")]
    assert len(doubts) == 2
    assert set(doubts) <= set(dm.summarize(dm.correlation(result, permutations=1)).findings)
    assert dm.summarize(result).values["angles"].tolist() == ["doubtful"]


@pytest.mark.parametrize("directed", [False, True])
def test_layers_without_a_geometry_get_no_angles(directed):
    graphs = {
        "empty": nx.empty_graph(40),
        "loops": nx.Graph([(3, 3)]),
        "pair": nx.path_graph(2),
        "star": nx.star_graph(39),
        "complete": nx.complete_graph(20),
    }
    if directed:
        graphs = {name: graph.to_directed() for name, graph in graphs.items()}
    result = dm.embed(of_graphs(graphs, 40, directed), **QUICK)
    assert result.obstacle.values.tolist() == [1, 1, 2, 3, 4]
    assert result[["theta_out", "theta_in", "r_in", "beta"]].to_dataarray().isnull().all()
    assert (result.n_without_angle_out == 40).all()
    assert "No angles in layer 'star': the largest connected part is a star" in words(result)
    assert dm.summarize(dm.correlation(result)).headline.startswith("No layer has")


def test_only_the_largest_component_gets_angles():
    parts = nx.disjoint_union(nx.circulant_graph(20, [1, 2]), nx.circulant_graph(30, [1, 2]))
    result = dm.embed(of_graphs({"parts": parts}, 55), **QUICK)
    layer = result.isel(layer=0)
    assert np.flatnonzero(layer.theta_out.notnull()).tolist() == list(range(20, 50))
    assert (layer.n_without_angle_out, layer.edge_share) == (25, 0.6)
    assert mean_error(layer.theta_in.values[20:50], np.arange(30) * 2 * np.pi / 30) < 0.1
    assert "stretched over the whole circle" in words(result)
    assert "stretched over the whole circle" in words(dm.correlation(result))


@pytest.mark.parametrize("directed", [False, True])
def test_awkward_layers_give_finite_results(one_fold, directed):
    graphs = {
        "ring": nx.cycle_graph(11),
        "wheel": nx.wheel_graph(60),
        "two hubs": nx.complete_bipartite_graph(2, 58),
        "barbell": nx.barbell_graph(15, 20),
        "dense": nx.gnp_random_graph(60, 0.97, 0),
        "lollipop": nx.lollipop_graph(3, 50),
    }
    if directed:
        graphs = {name: graph.to_directed() for name, graph in graphs.items()}
    with np.errstate(all="raise", under="ignore"):
        result = dm.embed(of_graphs(graphs, 60, directed), **QUICK)
    done = result.isel(layer=result.obstacle == 0)
    assert done.sizes["layer"] >= 5
    assert np.isfinite(done[["beta", "mu", "log_likelihood"]].to_dataarray()).all()
    assert np.isfinite(done.r_out).where(done.theta_out.notnull(), True).all()
    assert (done.log_likelihood < 0.01).all()
    assert (done.log_likelihood >= done.chain_log_likelihood.max("chain")).all()


def test_results_depend_on_neither_selection_nor_workers(client, tmp_path):
    net = dm.GeometricModel(n=60, layers=3).sample(0)
    here = dm.embed(net, **QUICK)
    there = dm.embed(net, client=client, store=tmp_path / "e.zarr", **QUICK)
    xr.testing.assert_equal(here, there.load())
    xr.testing.assert_equal(here.sel(layer=[2]), dm.embed(net.select(layers=[2]), **QUICK))
    assert not here.theta_in.equals(dm.embed(net, seed=1, **QUICK).theta_in)


def test_a_long_chain_resumes_from_where_it_was(one_fold, tmp_path, monkeypatch):
    net, store = from_model(150, 0)[0], tmp_path / "e.zarr"
    options = {"chains": 1, "sweeps": 24}
    in_one_task, advance, taken = dm.embed(net, **options), Chain.advance, []
    monkeypatch.setattr(embed_module, "LEG_SECONDS", 0.005)

    def watched(chain, state, steps, stop_at=None):
        if chain.n_steps == 12:  # The other chains are those that have edges hidden.
            if steps.start == stop_at:
                raise RuntimeError("stopped")
            taken.extend(steps)
        return advance(chain, state, steps)

    monkeypatch.setattr(Chain, "advance", lambda *given: watched(*given, stop_at=8))
    with pytest.raises((RuntimeError, dm.JobError), match="stopped"):
        dm.embed(net, store=store, **options)
    assert taken == list(range(8))
    monkeypatch.setattr(Chain, "advance", watched)
    xr.testing.assert_equal(dm.Job(store).resume().result().load(), in_one_task)
    assert taken == list(range(12))


def test_results_say_what_the_network_came_from(one_fold):
    net = from_model(60, 0)[0].threshold(weight=1)
    embedding = dm.embed(net, **QUICK)
    later = dm.correlation(embedding), dm.predict_links(embedding, net)
    for result in (embedding, *later, dm.validate(embedding, net, sweeps=4)):
        assert history_of(result) == list(net.history)


@pytest.mark.parametrize(
    "options",
    [{"chains": 0}, {"sweeps": 1}, {"beta": 1}, {"gamma": 2}, {"beta": np.nan}, {"seed": -1}],
)
def test_impossible_parameters_are_refused(options):
    with pytest.raises(dm.InputError, match=next(iter(options))):
        dm.embed(from_model(50, 0)[0], **options)


def test_unusable_networks_are_refused():
    with pytest.raises(dm.InputError, match="nothing to embed"):
        dm.embed(one_layer([1], [1], 3))
    with pytest.raises(dm.InputError, match="--directed"):
        dm.embed(one_layer([0, 1], [1, 2], 3, directed=None))
    with pytest.raises(dm.InputError, match="Multiplex"):
        dm.embed(np.eye(3))


def test_commands_go_from_a_model_to_its_correlations(cli):
    made = cli("generate", "net.csv", "--n", 200, "--g", 0.9, "--coordinates", "truth.nc")
    assert made.exit_code == 0, made.stderr
    done = cli("embed", "net.csv", "--directed", "--sweeps", 12, "--out", "e.zarr", "--json")
    assert len(json.loads(done.stdout)["beta"]) == 2
    for source in ("e.zarr", "truth.nc"):
        found = json.loads(cli("correlation", source, "--permutations", 19, "--json").stdout)
        assert found["p_theta"] == [0.05, 0.05]
        assert min(found["reciprocity"]) > 0
    refused = cli("correlation", "net.csv")
    assert refused.exit_code == 2
    assert "daskmux embed" in refused.stderr


@pytest.mark.slow
@pytest.mark.parametrize("name", PEER_ERRORS)
def test_no_worse_than_the_peers(one_fold, data, name):
    net, true = from_file(data / "geometric", name)
    layer = dm.embed(net).isel(layer=0)
    assert mean_error(angles_of(layer), true) <= PEER_ERRORS[name]
    assert layer.beta.item() == pytest.approx(3.5, rel=0.15)


@pytest.mark.slow
def test_accuracy_on_twenty_fresh_graphs(one_fold):
    errors = []
    for net, true in (from_model(1000, seed) for seed in range(20)):
        layer = dm.embed(net).isel(layer=0)
        errors.append(mean_error(angles_of(layer), true))
        assert layer.beta.item() == pytest.approx(3.5, rel=0.15)
    assert sorted(errors)[18] <= 0.10
    assert np.median(errors) <= 0.045


@pytest.mark.parametrize(
    ("path", "positions"),
    [
        ("celegans_connectome/celegans_connectome_multiplex.edges", (1, 2)),
        ("fao/fao_trade_multiplex.edges", (2, 23)),
        ("arabidopsis/arabidopsis_genetic_multiplex.edges", (0, 1)),
        ("lazega/Lazega-Law-Firm_multiplex.edges", (0, 1)),
    ],
)
def test_real_networks(one_fold, data, path, positions):
    net = dm.read(data / path, directed=True)
    net = net.select(layers=[net.layers[k] for k in positions], nodes="shared").without_loops()
    result = dm.embed(net, **QUICK)
    for label in net.layers:
        layer, adjacency = result.sel(layer=label), net.adjacency(label)
        assert layer.theta_in[adjacency.sum(axis=0) == 0].isnull().all()
        plain = reference.log_likelihood(layer, adjacency)
        assert layer.log_likelihood.item() == pytest.approx(plain, rel=1e-3)
    measured = dm.correlation(result, permutations=19)
    assert (measured.nmi_theta > measured.nmi_theta_reshuffled).all()
    assert ("both ways" in words(measured)) == path.startswith(("celegans", "fao"))
