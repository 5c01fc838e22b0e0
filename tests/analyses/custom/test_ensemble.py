import networkx as nx
import numpy as np
import pytest
import scipy.stats
import xarray as xr

import daskmux as dm

NET = dm.Multiplex.from_matrices([1 - np.eye(4)], nodes=list("abcd"))


def random_layers(rng, n, p):
    return dm.Multiplex.from_matrices(rng.random((2, n, n)) < p, directed=True)


def counts(net):
    return {"edges": len(net.weight), "by layer": np.diff(net.offsets)}


MODEL = dm.Model(random_layers, n=8, p=0.5)


def test_values_means_and_intervals_are_those_of_a_plain_loop():
    result = dm.ensemble(counts, MODEL, sweep={"n": [6, 9], "p": [0.2, 0.5, 0.7]}, runs=12, seed=3)
    assert result["by layer"].dims == ("n", "p", "run", "by layer_axis_0")
    for n, p in [(6, 0.2), (9, 0.5), (6, 0.7)]:
        model, at = dm.Model(random_layers, n=n, p=p), result.sel(n=n, p=p)
        edges = [len(model.sample(3, run).weight) for run in range(12)]
        interval = scipy.stats.t.interval(0.95, 11, np.mean(edges), scipy.stats.sem(edges))
        assert (
            at.edges.values.tolist()
            == at["by layer"].sum("by layer_axis_0").values.tolist()
            == edges
        )
        np.testing.assert_allclose([at.edges_low, at.edges_high], interval)
        assert abs(at.edges_mean - 2 * n * n * p) < 6
    assert "edges runs from" in repr(dm.summarize(result))


def test_a_run_depends_on_neither_the_sweep_nor_the_number_of_runs():
    def noisy(net, rng):
        return len(net.weight) + rng.random()

    swept = dm.ensemble(noisy, MODEL, sweep={"p": [0.1, 0.5]}, runs=7).value
    alone = dm.ensemble(noisy, MODEL, runs=3).value
    assert swept.sel(p=0.5).values[:3].tolist() == alone.values.tolist()
    assert len(set(swept.values[0] % 1)) == 7


def test_labels_of_datasets_series_and_networkx_are_kept():
    def centrality(net):
        return {"degree": dict(nx.Graph(list(zip("aab", "bcd", strict=True))).degree)}

    degree = dm.ensemble(centrality, NET).degree
    assert degree.sizes["run"] == 1
    assert degree.isel(run=0).to_series().to_dict() == {"a": 2, "b": 2, "c": 1, "d": 1}
    entropy = dm.ensemble(lambda net: dm.entropy(net), MODEL, runs=2).entropy
    assert entropy.attrs["units"] == "bit"
    xr.testing.assert_equal(entropy.isel(run=1, drop=True), dm.entropy(MODEL.sample(0, 1)).entropy)


def test_a_mapping_of_networks_and_models_with_a_keyword_of_the_function():
    def scaled(net, by=1):
        return by * len(net.nodes)

    networks = {"real": NET, "mine": MODEL, "geometric": dm.GeometricModel(n=50)}
    result = dm.ensemble(scaled, networks, sweep={"by": {"once": 1, "twice": 2}}, runs=2)
    assert result.value_mean.sel(by="twice").to_series().to_dict() == {
        "real": 8,
        "mine": 16,
        "geometric": 100,
    }


def test_nan_is_left_out_of_the_mean_and_counted():
    result = dm.ensemble(lambda net, rng: 2.0 if rng.random() < 0.5 else np.nan, NET, runs=20)
    assert result.value_mean == 2
    assert 0 < result.value_skipped == np.isnan(result.value).sum() < 20


def test_a_model_keeps_an_array_as_it_is():
    model = dm.Model(lambda rng, weights, scale: [weights * scale], weights=1 - np.eye(3), scale=2)
    assert model.sample().weight.tolist() == [2, 2, 2]


def varying(net):
    return np.ones(len(net.weight))


@pytest.mark.parametrize(
    ("function", "options", "message"),
    [
        (3, {}, "must be a function"),
        (lambda: 1, {}, "cannot be called"),
        (lambda net: None, {}, "must return numbers"),
        (lambda net: {}, {}, "nothing to keep"),
        (lambda net: {"x": "text"}, {}, "Its x is 'text'"),
        (lambda net: {"../x": 1}, {}, "cannot name a variable"),
        (lambda net: {"run": 1}, {}, "'run' has another use"),
        (lambda net: {"x": 1, "x_mean": 2}, {}, "'x_mean' has another use"),
        (lambda net: {f"e{len(net.weight)}": 1}, {}, r"At run \d+: .* the same names"),
        (varying, {}, r"At run \d+: .* the same shape"),
        (counts, {"sweep": {"k": [1]}}, "one of n, p"),
        (counts, {"sweep": {"n": range(10**10)}}, "more than 100,000"),
        (counts, {"runs": 0}, "runs must be"),
    ],
)
def test_bad_input(function, options, message):
    with pytest.raises(dm.InputError, match=message):
        dm.ensemble(function, MODEL, **options)


def test_a_bad_model():
    with pytest.raises(dm.InputError, match="unexpected keyword argument 'k'"):
        dm.Model(random_layers, k=3)
    with pytest.raises(dm.InputError, match="must return a Multiplex"):
        dm.Model(lambda rng: None).sample()
