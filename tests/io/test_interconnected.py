"""Edges between layers, node data and the history, through readers and writers."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import daskmux as dm
from daskmux.io.plain_tables import read_table
from tests.io.reference import between, content

HOLD_BOTH = ["n.edges", "n_config.txt", "n.mpx", "n.graphml", "n.xlsx"]
HOLD_NO_NODE_DATA = ["n.csv", "n.parquet", "n.net"]


def city(directed=False, directed_between=None):
    nodes, layers = ["Gare du Nord", "a,b", "Genève", "alone"], ["night bus", "tram", "none"]
    net = dm.Multiplex.from_edges(
        [0, 0, 1], [0, 1, 2], [1, 2, 0], [1, 2.5, 3], nodes=nodes, layers=layers, directed=directed
    )
    net = net.with_interlayer_positions(
        [[2, 1], [0, 1], [0, 1], [1, 0], [4, 0.5]], directed=directed_between
    )
    data = {"x": [0.5, np.nan, -2, 3], "zone": [1, 2, 2, 3], "the kind": ["a b", None, "NA", "=1"]}
    return net.with_node_data(data)


@pytest.mark.parametrize("name", HOLD_BOTH + HOLD_NO_NODE_DATA)
@pytest.mark.parametrize("directions", [(False, None), (None, None), (True, False), (False, True)])
def test_they_survive_each_format_that_can_hold_them(tmp_path, caplog, name, directions):
    net = city(*directions)
    dm.write(net, tmp_path / name)
    assert ("cannot hold the node data 'x'" in caplog.text) == (name in HOLD_NO_NODE_DATA)
    back = dm.read(tmp_path / name)
    assert (content(back), between(back)) == (content(net), between(net))
    assert back.interlayer_edges.directed == net.interlayer_edges.directed
    if name in HOLD_BOTH:
        pd.testing.assert_frame_equal(
            back.node_data.loc[list(net.nodes)], net.node_data, check_like=True
        )


def test_what_cannot_hold_edges_between_layers_says_so(tmp_path, caplog):
    with pytest.raises(dm.InputError, match=r"2 edges between layers.*layers_only"):
        dm.write(city(), tmp_path / "file_list")
    assert not list(tmp_path.iterdir())
    assert dm.to_networkx(city())["tram"].nodes["a,b"] == {"zone": 2}
    assert "leave out 2 edges between layers" in caplog.text


@pytest.mark.parametrize("directed", [True, False])
def test_a_supra_adjacency_matrix(tmp_path, directed):
    matrix = city(directed).supra_adjacency()
    sparse.save_npz(tmp_path / "supra.npz", matrix)
    np.savetxt(tmp_path / "supra.txt", matrix.toarray())
    for given in (matrix, tmp_path / "supra.npz", tmp_path / "supra.txt"):
        net = dm.read(given, supra=["a", "b", "c"])
        assert (net.layers, net.nodes, net.interlayer_edges.n_edges) == (
            tuple("abc"),
            (0, 1, 2, 3),
            2,
        )
        assert np.array_equal(net.supra_adjacency().toarray(), matrix.toarray())
    with pytest.raises(dm.InputError, match="multiple"):
        dm.read(matrix, supra=5)


def test_node_data_from_a_table(save, caplog):
    path = save("source,target\na,b\nb,c\n")
    places = save("Places\nid;name;x;zip\n1;b;1,5;007\n2;a;NA;100\n3;z;2;5\n", "places.csv")
    net = dm.read(path, node_data=places)
    assert np.array_equal(net.node_data.x, [np.nan, 1.5, np.nan], equal_nan=True)
    assert list(net.node_data.zip[:2]) == ["100", "007"]
    assert "1 row of other nodes" in caplog.text and "no row for 'c'" in caplog.text
    assert dm.read(path, node_data=net.node_data) == net
    with pytest.raises(dm.InputError, match="names none of the nodes"):
        dm.read(path, node_data=save("node,x\nq,1\n", "other.csv"))


def test_positions_in_graphs_and_pajek_files(save):
    graph = nx.path_graph(2)
    nx.set_node_attributes(graph, {0: (0.5, 1), 1: (2, 3)}, "pos")
    pajek = save('*Vertices 2\n1 "a" 0.5 1 box\n2 "b" 2 3 ic "Red"\n*Edges\n1 2\n', "n.net")
    for given in (graph, pajek):
        assert dm.read(given).node_data.to_dict("list") == {"x": [0.5, 2], "y": [1, 3]}


def test_a_plain_table_is_text_by_line(save):
    table = read_table(save("# needs\nwho; needs\n\n7; 007\nNA;\n"))
    assert table.to_dict("index") == {
        4: {"who": "7", "needs": "007"},
        5: {"who": "NA", "needs": ""},
    }


def test_the_history_names_source_options_and_what_was_dropped(cli, save):
    path = save(
        "from,layer1,to,layer2,weight\na,x,b,x,9\na,x,c,x,1\na,x,a,y,1\nb,y,c,y,-1\nc,y,a,y,8\n"
    )
    options = {"interlayer": "drop", "negative": "drop"}
    dropped = {"edges between layers": 1, "rows of negative weight": 1}
    origin = {"step": "read", "options": options, "source": str(path), "dropped": dropped}
    (step,) = dm.read("net.csv", **options).history
    assert step == step | origin
    flags = ["--interlayer=drop", "--negative=drop", "--min-weight=5", "--couple=2"]
    cli("entropy", "net.csv", *flags, "--out", "h.zarr")
    steps = json.loads(dm.open("h.zarr").attrs["history"])
    assert (steps[0], [later["step"] for later in steps[1:3]]) == (step, ["threshold", "couple"])


@pytest.mark.parametrize("name", ["v.edges", "v_config.txt"])
def test_label_files_are_not_put_beside_a_list_that_would_adopt_them(save, tmp_path, name):
    theirs = save("2 1 2\n1 2 3\n", "v_multiplex.edges")
    with pytest.raises(dm.InputError, match=r"v_multiplex\.edges would take the label files"):
        dm.write(city(), tmp_path / name, overwrite=True)
    assert list(tmp_path.iterdir()) == [theirs]
    theirs.unlink()
    save("source,target\na,b\n", "v.csv")
    dm.write(city(), tmp_path / name)
    assert dm.read(tmp_path / "v.csv").nodes == ("a", "b")


def test_an_exported_reduction_keeps_both(save, tmp_path):
    net = dm.planted_multiplex(30, groups=2, copies=2).couple().with_node_data({"x": range(30)})
    result = dm.reduce(net)
    dm.export(result, tmp_path / "out", net=net)
    reduced = dm.read(tmp_path / "out/reduced.edges")
    assert reduced == net.aggregate(result.group)
    assert reduced.interlayer_edges.n_edges and reduced.node_data.x.tolist() == list(range(30))
    save("1 1 2\n", "other/reduced_multiplex.edges")
    with pytest.raises(dm.InputError, match="would take the label files"):
        dm.export(result, tmp_path / "other", net=net)
