"""Files as R, Excel, MATLAB, Gephi, igraph and PowerShell save them."""

import numpy as np
import pandas as pd
import pytest
from scipy import io, sparse

import daskmux as dm

MATRIX = np.array([[0, 2, 0], [0, 0, 3], [1, 0, 0.0]])
PAIRS = pd.DataFrame({"source": [1, 2], "target": [2, 3]})


def dense(net, layer=0):
    return net.adjacency(net.layers[layer]).toarray().tolist()


@pytest.mark.parametrize("name", ["a.mpx", "a.csv"])
def test_an_edge_between_layers_does_not_replace_one_within(tmp_path, name):
    net = dm.Multiplex.from_matrices([MATRIX + np.eye(3)] * 2, directed=True).couple(0.5)
    dm.write(net, tmp_path / name)
    assert dm.read(tmp_path / name, repeats="once") == net


def test_a_bad_row_below_edges_between_layers_keeps_its_line(save):
    path = save("source,source_layer,target,target_layer,w\na,x,a,y,1\na,x,b,x,1\nb,x,a,x,2\n")
    with pytest.raises(dm.InputError, match="line 3"):
        dm.read(path, directed=False)


@pytest.mark.parametrize("namespace", ["http://gexf.net/1.3", "http://www.gexf.net/1.3"])
def test_gephis_kinds_of_edge_are_not_merged(tmp_path, namespace):
    (path := tmp_path / "a.gexf").write_text(
        f'<gexf xmlns="{namespace}" version="1.3"><graph defaultedgetype="undirected"><nodes>'
        '<node id="0" label="a"/><node id="1" label="b"/></nodes><edges>'
        '<edge id="0" source="0" target="1" kind="bus" weight="2"/>'
        '<edge id="1" source="0" target="1" kind="tram"/></edges></graph></gexf>'
    )
    with pytest.raises(dm.InputError, match="'kind'"):
        dm.read(path)
    net = dm.read(path, layer="kind")
    assert (net.layers, net.weight.tolist()) == (("bus", "tram"), [2, 1])


@pytest.mark.parametrize("matrix", [MATRIX, sparse.coo_array(MATRIX + MATRIX.T)])
def test_matrix_market(tmp_path, matrix):
    io.mmwrite(tmp_path / "a.mtx", matrix)
    expected = sparse.coo_array(matrix).toarray().tolist()
    assert dense(dm.read((tmp_path / "a.mtx").rename(tmp_path / "a.txt"))) == expected


def test_igraphs_lgl_is_not_taken_for_pairs(tmp_path):
    (tmp_path / "a.lgl").write_text("# a\nb 2\nc 1\n# b\nc 3\n")
    with pytest.raises(dm.InputError, match="GraphML"):
        dm.read(tmp_path / "a.lgl")


@pytest.mark.parametrize(
    ("content", "nodes"),
    [
        ('"","V1","V2","V3"\n"1",0,2,0\n"2",0,0,3\n"3",1,0,0\n', (1, 2, 3)),
        ('"V1" "V2" "V3"\n"1" 0 2 0\n"2" 0 0 3\n"3" 1 0 0\n', (1, 2, 3)),
        ('"","a.b","X7","c"\n"a b",0,2,0\n"7",0,0,3\n"c",1,0,0\n', ("a b", "7", "c")),
    ],
)
def test_matrices_whose_columns_r_has_named(save, content, nodes):
    net = dm.read(save(content))
    assert (net.nodes, dense(net)) == (nodes, MATRIX.tolist())


def test_rs_escaped_quotes_do_not_change_a_label(save):
    with pytest.raises(dm.InputError, match=r"line 2.*qmethod"):
        dm.read(save('"layer","source","target"\n"a","say \\"hi\\"","b"\n'))


def test_row_names_are_not_taken_for_nodes(save):
    path = save('"","vertex","age"\n"1",3,30\n"2",1,10\n"3",2,20\n')
    with pytest.raises(dm.InputError, match="Call the right one node"):
        dm.read(PAIRS, node_data=path)
    path = save('"","node","age"\n"1",3,30\n"2",1,10\n"3",2,20\n')
    assert dm.read(PAIRS, node_data=path).node_data["age"].tolist() == [10, 20, 30]


def test_an_index_without_a_name_holds_the_nodes():
    degrees = pd.DataFrame({"degree": [3, 2, 7]}, index=[2, 3, 1])
    assert dm.read(PAIRS, node_data=degrees).node_data["degree"].tolist() == [7, 3, 2]


def test_a_failed_formula_is_pointed_out(save, caplog):
    path = save("layer,source,target\nx,a,b\nx,b,#N/A\n")
    assert dm.read(path).nodes == ("a", "b", "#N/A")
    assert "line 3: #N/A is read as a node" in caplog.text


def test_powershells_csv(save):
    content = '#TYPE System.Object\r\n"layer","source","target"\r\n"x","a","b"\r\n'
    assert dm.read(save(content, encoding="utf-16")).nodes == ("a", "b")


@pytest.mark.parametrize(
    "variables",
    [
        {"layers": np.dstack([MATRIX, MATRIX.T])},
        {"A": np.dstack([MATRIX, MATRIX.T]), "layers": 2, "nodes": 3},
        {"net": {"bus": MATRIX, "tram": MATRIX.T}},
    ],
)
def test_matlabs_variables(tmp_path, variables):
    io.savemat(tmp_path / "a.mat", variables)
    net = dm.read(tmp_path / "a.mat")
    assert [dense(net, 0), dense(net, 1)] == [MATRIX.tolist(), MATRIX.T.tolist()]


@pytest.mark.parametrize(
    ("times", "options", "layers"),
    [
        (pd.to_timedelta([0, 61], "s").as_unit("ms"), {"window": 60}, (0, 60)),
        (["2024-01", "2024-02"], {"window": "1 month"}, ("2024-01", "2024-02")),
        (["2024-01-01", "2024-01-09"], {"window": "1 week"}, ("2024-01-01", "2024-01-08")),
        (["2024-01-01 08:00:00 UTC"] * 2, {"window": "D"}, ("2024-01-01",)),
    ],
)
def test_times_and_windows(times, options, layers):
    assert dm.read(PAIRS.assign(time=times), **options).layers == layers


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array, pd.DataFrame])
def test_the_history_counts_entries_dropped_from_matrices(kind):
    matrix = kind([[0, -1, np.nan], [-2, 0, 1], [1, 1, 0]])
    net = dm.read({"a": matrix, "b": matrix}, negative="drop", missing="drop")
    assert net.history[0]["dropped"] == {"negative entries": 4, "entries without a weight": 2}


@pytest.mark.parametrize("keys", [("bus", "tram"), (2019, 2020)])
def test_the_keys_of_concatenated_frames_are_not_dropped(tmp_path, keys):
    frame = pd.concat(dict.fromkeys(keys, PAIRS))
    frame.to_csv(path := tmp_path / "a.csv")
    inputs = [(frame, "level_0"), (path, "column 1"), (pd.read_csv(path), "column 1")]
    if isinstance(keys[0], str):
        inputs.append((frame.droplevel(1), "level_0"))
    for data, name in inputs:
        with pytest.raises(dm.InputError, match=name):
            dm.read(data)
        assert dm.read(data, layer=name).layers == keys
    assert dm.read(pd.concat([PAIRS, PAIRS])).weight.tolist() == [2, 2]
