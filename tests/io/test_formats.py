import networkx as nx
import numpy as np
import pytest
import xarray as xr
from scipy import io, sparse

import daskmux as dm
from tests.io.reference import between, edges


def test_layer_files_by_list_configuration_or_folder(save):
    save("1 2 5\n2 3 1\n", "data/city/layer2.txt")
    save("3 1\n", "data/city/layer10.txt")
    save("", "data/city/layer11.txt")
    folder = save("nodeID nodeLabel\n1 a\n2 b\n3 c\n4 d\n", "data/city/city_layout.txt").parent
    net = dm.read(folder)
    assert (net.layers, net.nodes) == (("layer2", "layer10", "layer11"), ("a", "b", "c", "d"))
    assert edges(net) == {
        ("layer2", "a", "b"): 5,
        ("layer2", "b", "c"): 1,
        ("layer10", "c", "a"): 1,
    }
    listed = dm.read(save("layer10.txt\r\nlayer2.txt\r\n", "data/city/file_list"))
    assert (listed.layers, listed.nodes) == (("layer10", "layer2"), (1, 2, 3))
    line = "muxViz\\data\\city\\layer{}.txt;{};data/city/city_layout.txt\n"
    config = save(line.format(10, "Night bus") + line.format(2, "Tube"), "data/city/config.txt")
    assert edges(dm.read(config)) == {
        ("Night bus", "c", "a"): 1,
        ("Tube", "a", "b"): 5,
        ("Tube", "b", "c"): 1,
    }
    save("3 1\n3 2 x y\n3 3\n", "data/city/layer10.txt")
    with pytest.raises(dm.InputError, match=r"layer10\.txt, line 2"):
        dm.read(config)
    with pytest.raises(dm.InputError, match=r"line 2: there is no file 'gone\.txt'"):
        dm.read(save("layer2.txt\ngone.txt\n", "data/city/file_list"))


MPX = """-- a comment
#TYPE multiplex
#LAYERS
help,DIRECTED
talk,UNDIRECTED
none,DIRECTED
#EDGE ATTRIBUTES
help,why,STRING
help,times,NUMERIC
#ACTORS
Zoe
Ann
#EDGES
Bob, Ann, help, lunch, 3
Ann,Bob,talk
Bob,Ann,talk
Ann,Cy,work
"""


def test_multinet(save):
    net = dm.read(save(MPX, "net.mpx"))
    assert net.nodes == ("Zoe", "Ann", "Bob", "Cy")
    assert (net.layers, net.directed) == (
        ("help", "talk", "none", "work"),
        (True, False, True, False),
    )
    assert edges(net) == {
        ("help", "Bob", "Ann"): 3,
        ("talk", "Ann", "Bob"): 1,
        ("work", "Ann", "Cy"): 1,
    }
    with pytest.raises(dm.InputError, match="line 14: an edge has"):
        dm.read(save(MPX.replace(", 3", ""), "net.mpx"))
    two_numbers = save(MPX.replace("STRING", "NUMERIC").replace("lunch", "7"), "net.mpx")
    with pytest.raises(dm.InputError, match="any of 'why', 'times'"):
        dm.read(two_numbers)
    assert edges(dm.read(two_numbers, weight="why"))["help", "Bob", "Ann"] == 7


def test_multinet_with_edges_between_layers(save):
    path = save(
        "#TYPE\nmultilayer\n#LAYERS\nx,x,DIRECTED\nx,y,UNDIRECTED\n#EDGES\nb,x,a,x\na,x,a,y\n"
    )
    net = dm.read(path)
    assert (between(net), net.interlayer_edges.directed) == ({("a", "x", "a", "y"): 1}, False)
    assert edges(dm.read(path, interlayer="drop")) == {("x", "b", "a"): 1}


@pytest.mark.parametrize(
    "links",
    [
        "*Multilayer\n# layer node layer node\n1 1 1 2 0.5\n2 2 2 1\n1 1 2 1 9\n",
        "*Intra\n1 1 2 0.5\n2 2 1\n*Inter\n1 1 2 9\n",
    ],
)
def test_infomap(save, links):
    path = save('*Vertices 3\n1 "New York" 0.3\n2 b\n3 "c"\n' + links, "net.net")
    with pytest.raises(dm.InputError, match="line 9: this edge joins two different layers"):
        dm.read(path, interlayer="error")
    assert between(dm.read(path)) == {("New York", 1, "New York", 2): 9}
    net = dm.read(path, interlayer="drop")
    assert net.nodes == ("New York", "b", "c")
    assert edges(net) == {(1, "New York", "b"): 0.5, (2, "b", "New York"): 1}
    assert dm.read(save("*Vertices 4\n" + links), interlayer="drop").nodes == (1, 2, 3, 4)


def test_netzschleuder(save):
    save(
        '# index, name, _pos\n0,"Congo, Rep.","array([1,\n 2])"\n1,"\\"B\\"",x\n2,C,x\n',
        "nodes.csv",
    )
    save(
        "# prop_name, value\nname,trade\nlayer_key,\"{1: 'Tea,_green', 2: 'Rice'}\"\n", "gprops.csv"
    )
    net = dm.read(save("# source, target, weight, layer\n0,1,2.5,2\n1,0,4,1\n", "edges.csv").parent)
    assert net.nodes == ("Congo, Rep.", '"B"', "C")
    assert edges(net) == {
        ("Rice", "Congo, Rep.", '"B"'): 2.5,
        ("Tea,_green", '"B"', "Congo, Rep."): 4,
    }


def test_networkx_graphs():
    calls = nx.MultiDiGraph([("a", "b", {"weight": 2}), ("a", "b")])
    talk = nx.Graph([("c", "a")])
    talk.add_node("d")
    net = dm.read({"calls": calls, "talk": talk, "none": nx.Graph()})
    assert (net.nodes, net.directed) == (("a", "b", "c", "d"), (True, False, False))
    assert edges(net) == {("calls", "a", "b"): 3, ("talk", "a", "c"): 1}
    assert dm.read(dm.to_networkx(net)) == net
    assert dm.read([nx.path_graph(3)]).nodes == (0, 1, 2)


def test_graphml_names_layers_by_an_edge_attribute(tmp_path):
    graph = nx.MultiGraph()
    graph.add_nodes_from([("n0", {"name": "Ann"}), ("n1", {"name": "Bob"})])
    graph.add_edges_from([("n0", "n1", {"kind": "x", "weight": 2.0}), ("n1", "n0", {"kind": "y"})])
    nx.write_graphml(graph, path := tmp_path / "net.graphml")
    with pytest.raises(dm.InputError, match=r"holds the layer\. The choices are 'kind'"):
        dm.read(path)
    assert edges(dm.read(path, layer="kind")) == {("x", "Ann", "Bob"): 2, ("y", "Ann", "Bob"): 1}


STACK = np.random.default_rng(0).random((3, 3, 3))


def cells(values):
    array = np.empty(len(values), object)
    array[:] = values
    return array


@pytest.mark.parametrize(
    ("name", "write", "layers"),
    [
        ("a.npy", lambda path: np.save(path, STACK), (0, 1, 2)),
        (
            "a.npz",
            lambda path: np.savez(path, **dict(zip("xyz", STACK, strict=True))),
            tuple("xyz"),
        ),
        (
            "a.npz",
            lambda path: np.savez_compressed(path, A=STACK, layers=["p", "q", "r"]),
            tuple("pqr"),
        ),
        (
            "a.mat",
            lambda path: io.savemat(path, {"A": np.moveaxis(STACK, 0, 2), "tr": 2.0}),
            (0, 1, 2),
        ),
        (
            "a.mat",
            lambda path: io.savemat(
                path,
                {"A": cells(list(map(sparse.csc_array, STACK))), "layers": cells(["p", "qq", "r"])},
            ),
            ("p", "qq", "r"),
        ),
    ],
)
def test_array_files(tmp_path, name, write, layers):
    write(tmp_path / name)
    net = dm.read(tmp_path / name)
    assert net.layers == layers
    assert np.array_equal([net.adjacency(layer).toarray() for layer in layers], STACK)


def test_a_sparse_npz_and_a_labelled_stack(tmp_path):
    sparse.save_npz(path := tmp_path / "one.npz", sparse.csr_array(STACK[0]))
    assert np.array_equal(dm.read(path).adjacency("one").toarray(), STACK[0])
    coords = {"layer": ["p", "q", "r"], "from": list("abc"), "to": list("abc")}
    net = dm.read(xr.DataArray(STACK, coords).isel(to=[2, 0, 1]))
    assert (net.nodes, edges(net)["q", "a", "c"]) == (("a", "b", "c"), STACK[1, 0, 2])


def test_array_files_that_are_refused(tmp_path, save):
    np.savez(path := tmp_path / "two.npz", rest=STACK, task=2 * STACK)
    with pytest.raises(dm.InputError, match=r"'rest', 'task'.*--variable"):
        dm.read(path)
    assert dm.read(path, variable="task").weight.max() == 2 * STACK.max()
    np.save(path := tmp_path / "pickled.npy", cells(list(STACK)))
    with pytest.raises(dm.InputError, match="allow_pickle=False"):
        dm.read(path)
    with pytest.raises(dm.InputError, match="with the option -v7"):
        dm.read(save(b"MATLAB 7.3".ljust(124) + b"\0\2IM", "new.mat"))
