import dataclasses
import itertools
import json
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import daskmux as dm
from tests.network.systems import random_system

SYSTEMS = [
    random_system(seed, 8, *directions)
    for seed in range(3)
    for directions in itertools.product([True, False], repeat=2)
]


def blocks(net):
    """The supra-adjacency by source layer, source, target layer and target."""
    return net.supra_adjacency().toarray().reshape(2 * (len(net.layers), len(net.nodes)))


@pytest.mark.parametrize("net", SYSTEMS[:4])
def test_the_supra_adjacency_holds_every_edge(net):
    expected = np.zeros((3, 8, 3, 8))
    for k, layer in enumerate(net.layers):
        expected[k, :, k] = net.adjacency(layer).toarray()
    for source, first, target, second, weight in net.interlayer.itertuples(index=False):
        one = net.layers.index(first), net.nodes.index(source)
        other = net.layers.index(second), net.nodes.index(target)
        expected[*one, *other] += weight
        if not net.interlayer_edges.directed:
            expected[*other, *one] += weight
    assert np.array_equal(blocks(net), expected)


@pytest.mark.parametrize("net", SYSTEMS)
def test_select_takes_a_submatrix_and_the_nodes_data(net):
    layers, nodes = [2, 0], [5, 1, 0, 7, 3]
    part = net.select([net.layers[k] for k in layers], [net.nodes[k] for k in nodes])
    assert np.array_equal(blocks(part), blocks(net)[np.ix_(layers, nodes, layers, nodes)])
    pd.testing.assert_frame_equal(part.node_data, net.node_data.iloc[nodes])


@pytest.mark.parametrize("interlayer", ["drop", "inside"])
@pytest.mark.parametrize("net", SYSTEMS)
def test_aggregate_adds_blocks(net, interlayer):
    merged, whole = net.aggregate(["p", "q", "p"], interlayer=interlayer), blocks(net)
    if interlayer == "drop":
        whole[0, :, 2] = whole[2, :, 0] = 0
        within = (net.interlayer[["source_layer", "target_layer"]] != "y").all(axis=1).sum()
        assert merged.history[-1]["dropped"] == {"edges between layers": within}
    member = np.array([[1, 0, 1], [0, 1, 0]])
    expected = np.einsum("ga,aibj,hb->gihj", member, whole, member).reshape(16, 16)
    assert np.array_equal(
        *(m - np.diag(m.diagonal()) for m in (merged.supra_adjacency().toarray(), expected))
    )
    assert merged.node_data.equals(net.node_data)


@pytest.mark.parametrize("ordered", [True, False])
@pytest.mark.parametrize("net", [*SYSTEMS[:4], SYSTEMS[0].layers_only()])
def test_couple_joins_the_replicas_that_are_present(net, ordered):
    expected = blocks(net)
    present = expected.any(axis=(2, 3)) | expected.any(axis=(0, 1))
    for first, second in itertools.permutations(range(3), 2):
        if abs(first - second) == 1 or not ordered:
            expected[first, :, second] += np.diag(0.5 * (present[first] & present[second]))
    assert np.array_equal(blocks(net.couple(0.5, ordered)), expected)


@pytest.mark.parametrize("net", SYSTEMS[:4])
def test_binarize(net):
    matrix = net.supra_adjacency().toarray()
    assert np.array_equal(net.binarize().supra_adjacency().toarray(), matrix + matrix.T > 0)
    assert np.array_equal(net.binarize(keep_direction=True).supra_adjacency().toarray(), matrix > 0)


def test_they_survive_a_threshold_a_pickle_and_arrays():
    net = SYSTEMS[0]
    assert net.threshold(weight=99).interlayer.equals(net.interlayer)
    assert net.threshold(density=0.1).node_data.equals(net.node_data)
    pickled = pickle.loads(pickle.dumps(net))
    assert pickled.history == net.history
    for copy in (pickled, dm.Multiplex.from_arrays(net.to_arrays())):
        assert copy == net != net.layers_only()
        assert copy != net.with_node_data({"y": np.zeros(8)})
        assert not copy.interlayer_edges.weight.flags.writeable
        assert not copy.node_columns["x"].flags.writeable
    plain = ["nodes", "layers", "directed", "offsets", "source", "target", "weight"]
    assert list(net.layers_only().to_arrays()) == plain


def test_node_data_is_matched_by_label():
    net = dm.Multiplex.from_edges([0], [0], [1], nodes="abc", layers=1)
    table = pd.DataFrame({"node": ["c", "a"], "age": [3, 1], "job": ["cook", None]})
    for given in (table, table.set_index("node"), dict(table.set_index("node").items())):
        data = net.with_node_data(given).node_data
        assert data["age"].fillna(-1).to_dict() == {"a": 1, "b": -1, "c": 3}
        assert data["job"].dropna().to_dict() == {"c": "cook"}
    ids = {"some": {"a": 2**60 + 1}, "large": np.full(3, 2**63 + 1, np.uint64)}
    assert net.with_node_data(ids).node_data.loc["a"].tolist() == [str(2**60 + 1), str(2**63 + 1)]
    with pytest.raises(dm.InputError, match="no node 'd'"):
        net.with_node_data(table.replace("c", "d"))
    with pytest.raises(dm.InputError, match="one value for each of 3 nodes"):
        net.with_node_data({"age": [1, 2]})


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"source": "nobody"}, "no node 'nobody'"),
        ({"target": None}, "has no target"),
        ({"source_layer": "x", "target_layer": "x"}, "does not join two layers"),
        ({"weight": -1}, "is negative"),
        ({"weight": "heavy"}, "must be numbers"),
    ],
)
def test_bad_edges_between_layers(change, message):
    with pytest.raises(dm.InputError, match=message):
        SYSTEMS[0].with_interlayer(SYSTEMS[0].interlayer.assign(**change))


@pytest.mark.parametrize(
    "change",
    [
        {"target": [1, 10**9]},
        {"target": [1, 2**32 + 1]},
        {"source": [-1, 1]},
        {"source": [0.0, 1.0]},
        {"source": [1, 0]},
        {"source": [0, 0], "target": [1, 1]},
        {"source": [0, 2], "target": [1, 1], "directed": (False,)},
        {"source": [0]},
        {"offsets": [0, 3]},
        {"offsets": [0, 1, 2]},
        {"offsets": [0, 5, 2], "layers": "xy", "directed": True},
        {"weight": [1, np.nan]},
        {"weight": [1, np.inf]},
        {"weight": [1, 0]},
        {"nodes": "aab"},
        {"directed": ()},
        {"node_columns": {"x": [1]}},
        {"interlayer_edges": SYSTEMS[0].interlayer_edges},
    ],
)
def test_the_constructor_refuses_what_a_kernel_could_not_take(change):
    net = dm.Multiplex("abc", ("x",), (True,), [0, 2], [0, 1], [1, 2], [1.0, 1.0])
    with pytest.raises(dm.InputError):
        dataclasses.replace(net, **change)


def test_the_constructor_does_not_share_the_callers_arrays():
    target = np.array([1], np.int32)
    net = dm.Multiplex("ab", "x", (True,), [0, 1], [0], target, [1.0])
    target[0] = 10**9
    assert net.target.tolist() == [1]


def test_a_density_asks_for_an_unstated_direction():
    upper = np.triu(np.random.default_rng(0).random((21, 21)), 1)
    with pytest.raises(dm.InputError, match="--directed or --undirected"):
        dm.Multiplex.from_matrices([upper]).threshold(density=0.1)
    net = dm.Multiplex.from_matrices([upper], directed=False)
    assert len(net.threshold(density=0.1).weight) == 21


def test_the_history_is_plain_and_has_no_secret():
    url = "https://me:secret@example.org/a.csv?key=secret#secret"
    net = SYSTEMS[0].with_origin("read", {"year": np.int64(3), "more": url}, source=url)
    part = net.select(layers=["x", "y"]).threshold(weight=5)
    assert list(part.history) == json.loads(json.dumps(part.history))
    assert "secret" not in json.dumps(part.history)
    assert [step["step"] for step in part.history] == ["read", "select", "threshold"]
    dropped = sum(step["dropped"]["edges"] for step in part.history[1:])
    assert dropped == len(net.weight) - len(part.weight)
    assert net == SYSTEMS[0]


def test_matrices_as_people_keep_them():
    masked = np.ma.masked_greater([[0, 1, 9], [1, 0, 2], [9, 2, 0]], 5)
    gaps = masked.astype(float).filled(np.nan)
    clean = dm.Multiplex.from_matrices([masked.filled(0)])
    assert dm.Multiplex.from_matrices([masked]) == clean
    assert dm.Multiplex.from_matrices(masked[None]) == clean
    for matrix in (gaps, sparse.csr_array(gaps)):
        assert dm.Multiplex.from_matrices([matrix], missing="drop") == clean
        with pytest.raises(dm.InputError, match=r"from 0 to 2 .* \(--missing drop\)"):
            dm.Multiplex.from_matrices([matrix])
    assert dm.Multiplex.from_matrices([[[0, 0.106086619], [0.106086627, 0]]]).directed == (False,)
    days = pd.date_range("2020-01-01", periods=2)
    for layers in (days, days.values.astype("M8[ns]"), list(days), days.date):
        net = dm.Multiplex.from_matrices([masked] * 2, layers=layers)
        assert net.layers == net.select(layers=layers).layers == ("2020-01-01", "2020-01-02")
