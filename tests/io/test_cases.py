"""The kinds of input that people have, each with its right value."""

import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import daskmux as dm
from tests.io.reference import edges, size
from tests.io.test_databases import TRADE

GRAPHS = {f"tie{k}": nx.gnm_random_graph(12, 20, seed=k) for k in (1, 2, 3)}
ROWS = [(k, a + 1, b + 1) for k, graph in enumerate(GRAPHS.values(), 1) for a, b in graph.edges]
TIES = {(f"tie{k}", a, b): 1 for k, a, b in ROWS}


def lines(pattern, rows=ROWS):
    return "".join(pattern.format(k=k, a=a, b=b) + "\n" for k, a, b in rows)


def layer_rows(k):
    return [row for row in ROWS if row[0] == k]


def frame(k):
    return pd.DataFrame([row[1:] for row in layer_rows(k)], columns=["source", "target"])


def matrix(k):
    return nx.to_pandas_adjacency(nx.relabel_nodes(GRAPHS[f"tie{k}"], lambda node: node + 1))


@pytest.mark.parametrize(
    ("pattern", "columns"),
    [
        ("{a} {b} 200{k}", "source,target,layer"),
        ("{a} {k} {b} {k}", "source,layer,target,target_layer"),
    ],
)
def test_numbers_that_leave_a_doubt(save, pattern, columns):
    path = save(lines(pattern), "n.txt")
    with pytest.raises(dm.InputError, match=rf"{columns}\): 3 layers, 12 nodes, 60 edges"):
        dm.read(path)
    assert size(dm.read(path, columns=columns)) == (3, 12, 60)


@pytest.mark.parametrize(
    ("name", "pattern", "layer", "node"),
    [
        ("n.txt", "n{a}\tn{b}\t2016-10-0{k}", "2016-10-0{}", "n{}"),
        ("n.sif", "n{a}\tp{k}\tn{b}", "p{}", "n{}"),
        ("n.txt", "{a} {b} {{'layer': 'x{k}'}}", "x{}", "{}"),
    ],
)
def test_lists_without_a_header(save, name, pattern, layer, node):
    found = {tuple(map(str, key)) for key in edges(dm.read(save(lines(pattern), name)))}
    assert found == {(layer.format(k), node.format(a), node.format(b)) for k, a, b in ROWS}


@pytest.mark.parametrize("weight", [None, 2, np.float64(2.5)])
def test_networkx_edge_lists(tmp_path, weight):
    graph = nx.Graph()
    graph.add_edges_from(GRAPHS["tie1"].edges, **({"weight": weight} if weight else {}))
    nx.write_edgelist(graph, path := tmp_path / "n.edgelist")
    assert edges(dm.read(path)) == {("n", a, b): weight or 1 for a, b in graph.edges}


def test_konect(save, caplog):
    path = save("% sym positive\n% 60 12 12\n" + lines("{a} {b} 1 160{k}000000"), "out.ties")
    net = dm.read(path)
    assert (net.layers, len(net.nodes), net.weight.sum()) == (("ties",), 12, 60)
    assert (net.directed, "is a time" in caplog.text) == ((False,), True)
    assert size(dm.read(path, window=10**6)) == (3, 12, 60)
    assert dm.read(save("% bip unweighted\n1 1\n", "out.b")).nodes == ("left 1", "right 1")


def test_sif_has_lone_nodes_and_several_targets(save):
    net = dm.read(save("a pp b c\nd\na pp b\n", "n.sif"))
    assert (net.nodes, edges(net)) == (tuple("abcd"), {("pp", "a", "b"): 1, ("pp", "a", "c"): 1})


def test_no_layer_file_is_taken_for_paperwork(save):
    for k, name in enumerate(("citation", "coauthor", "licensed_to"), 1):
        folder = save(lines("{a} {b}", layer_rows(k)), f"{name}.txt").parent
    save("Please cite our paper\nif you use these data.\n", "README.txt")
    net = dm.read(folder)
    assert (net.layers, size(net)) == (("citation", "coauthor", "licensed_to"), (3, 12, 60))


def test_a_stray_file_in_a_folder(save, tmp_path, caplog):
    save("source,target\na,b\n", "air.csv")
    nx.write_graphml(GRAPHS["tie1"], tmp_path / "reduced.graphml")
    with pytest.raises(dm.InputError, match=r"'air.csv', 'reduced.graphml'.*--member"):
        dm.read(tmp_path)
    assert size(dm.read(tmp_path, member="air.csv")) == (1, 2, 1)
    save("1 1 2\n", "n_multiplex.edges")
    save("", "old/x.txt")
    dm.read(tmp_path)
    assert "Ignored 'air.csv', 'reduced.graphml', 'old'" in caplog.text


def test_row_names_from_r_and_any_ending_in_a_configuration(save):
    save('"nodeID" "nodeLabel"\n"3" 1 "ash"\n"1" 2 "birch"\n"2" 3 "cedar"\n', "layout.txt")
    save("1 2\n", "a.el")
    save("2 3\n", "b.links")
    for name in ("config.txt", "trees.txt"):
        net = dm.read(save("b.links;B;layout.txt\na.el;A;layout.txt\n", name))
        assert edges(net) == {("A", "ash", "birch"): 1, ("B", "birch", "cedar"): 1}


@pytest.mark.parametrize(
    ("rows", "total", "last"),
    [("a,b,1 b,a,1 a,b,1 b,a,1", 4, 1), ("a,b,1 b,a,1 a,b,1", 3, 1), ("a,b,2 b,a,5", 7, 5)],
)
def test_undirected_rows_that_may_be_events(save, rows, total, last):
    path = save("\n".join(["source,target,weight", *rows.split()]))
    with pytest.raises(dm.InputError, match=r"line 2: .*repeats='sum'.*repeats='once'"):
        dm.read(path, directed=False)
    for rule, weight in (("sum", total), ("once", last)):
        assert edges(dm.read(path, directed=False, repeats=rule)) == {("net", "a", "b"): weight}


def test_a_guessed_code_page_is_named_and_can_be_overruled(save, caplog):
    path = save("layer,source,target\nkolej,Łódź,Gdańsk\n", encoding="cp1250")
    assert dm.read(path, encoding="cp1250").nodes == ("Łódź", "Gdańsk")
    assert not caplog.text
    dm.read(path)
    assert "Windows-1252" in caplog.text
    with pytest.raises(dm.InputError, match="--encoding"):
        dm.read(path, encoding="utf-8")


@pytest.mark.parametrize("label", ["MatÃ©", "é", "Ж€ÿ", "日本", "Â°Â°Â°"])
def test_valid_utf8_is_never_taken_for_a_code_page(save, label):
    assert dm.read(save(f"{label} 2"), format="layer").nodes == (label, "2")


def test_a_weight_column_for_each_layer(save, cli):
    wide = pd.Series(TIES).unstack(0).rename_axis(["source", "target"])
    path = save(wide.to_csv())
    with pytest.raises(dm.InputError, match=r"weight=\['tie1', 'tie2', 'tie3'\]"):
        dm.read(path)
    for given in (path, wide.fillna(0)):
        assert edges(dm.read(given, weight=["tie1", "tie2", "tie3"])) == TIES
    assert "2 layers" in cli("info", path, "--weight-column=tie1", "--weight-column=tie3").stdout


LAYER_WRITERS = {
    "labelled.csv": lambda k, path: matrix(k).to_csv(path),
    "from_r.txt": lambda k, path: matrix(k).to_csv(path, sep=" ", index_label=False),
    "euro.csv": lambda k, path: matrix(k).rename_axis("id").to_csv(path, sep=";", decimal=","),
    "header.csv": lambda k, path: matrix(k).to_csv(path, index=False),
    "matrix.xlsx": lambda k, path: matrix(k).to_excel(path),
    "edges.parquet": lambda k, path: frame(k).to_parquet(path),
    "graph.graphml": lambda k, path: nx.write_graphml(nx.from_pandas_edgelist(frame(k)), path),
    "graph.gml": lambda k, path: nx.write_gml(nx.from_pandas_edgelist(frame(k)), path),
    "graph.gexf": lambda k, path: nx.write_gexf(nx.from_pandas_edgelist(frame(k)), path),
    "graph.net": lambda k, path: nx.write_pajek(nx.from_pandas_edgelist(frame(k)), path),
    "bare.txt": lambda k, path: np.savetxt(path, matrix(k)),
    "bare.npy": lambda k, path: np.save(path, matrix(k)),
}


@pytest.mark.parametrize("form", LAYER_WRITERS)
def test_a_file_for_each_layer(tmp_path, form):
    paths = [tmp_path / f"tie{k}.{form.split('.')[1]}" for k in (1, 2, 3)]
    for k, path in enumerate(paths, 1):
        LAYER_WRITERS[form](k, path)
    shift = form.startswith("bare")
    for given in (tmp_path, paths):
        net = dm.read(given)
        assert {(x, a + shift, b + shift): w for (x, a, b), w in edges(net).items()} == TIES
        assert net.directed == (None if form == "edges.parquet" else False,) * 3


def test_a_frame_or_a_sheet_for_each_layer(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "ties.xlsx") as book:
        for k in (1, 2, 3):
            frame(k).to_excel(book, sheet_name=f"tie{k}", index=False)
    assert openpyxl.load_workbook(path).sheetnames == list(GRAPHS)
    for given in (path, *({f"tie{k}": part(k) for k in (1, 2, 3)} for part in (frame, matrix))):
        assert edges(dm.read(given)) == TIES
    assert size(dm.read(nx.to_pandas_adjacency(nx.path_graph(4)))) == (1, 4, 3)


@pytest.mark.parametrize("write", [nx.write_gml, nx.write_gexf, nx.write_graphml, nx.write_pajek])
def test_one_graph_whose_edges_name_their_layer(tmp_path, write):
    write(nx.MultiGraph([(a, b, {"layer": x}) for x, a, b in TIES]), path := tmp_path / "ties")
    assert edges(dm.read(path)) == TIES


def test_a_multigraph_whose_keys_are_its_layers():
    graph = nx.MultiGraph()
    graph.add_edges_from((a, b, layer, {}) for layer, a, b in TIES)
    assert edges(dm.read(graph)) == edges(dm.read(graph, layer="key")) == TIES
    assert dm.read(nx.MultiGraph([(1, 2), (2, 1)])).weight.tolist() == [2]


VERTICES = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
INTRA = {(1, "a", "b"): 1, (1, "b", "c"): 1, (2, "a", "c"): 1}
WEIGHTED = "#LAYERS\nl,DIRECTED\n#EDGE ATTRIBUTES\nl,weight,NUMERIC\n"


@pytest.mark.parametrize(
    ("content", "directed", "expected"),
    [
        (VERTICES + '*Arcs :1 "likes"\n1 2 1\n2 3 1\n*Edges :2 "kin"\n3 1 1\n', (True, False),
         {("likes", "a", "b"): 1, ("likes", "b", "c"): 1, ("kin", "a", "c"): 1}),
        (VERTICES + "*Arcs\n1 2 1\n*Edges\n2 3 4\n", (True,),
         {("n", "a", "b"): 1, ("n", "b", "c"): 4, ("n", "c", "b"): 4}),
        (VERTICES + "*Arcslist\n1 2 3\n*Matrix :2\n0 0 0\n0 0 0\n0 2.5 0\n", (True, True),
         {("n", "a", "b"): 1, ("n", "a", "c"): 1, ("2", "c", "b"): 2.5}),
        ('*Vertices 2\n1 "a"\n2 "b"\n*Intra\n1 1 2 1\n1 2 3 1\n', (None,),
         {(1, "a", "b"): 1, (1, "b", "3"): 1}),
        (VERTICES + "*Intra\n1 1 2 1 # first\n1 2 3 1\n2 1 3 1\n", (None, None), INTRA),
        ('*Vertices 2\n1 "the "old" mill, north"\n2 "weir"\n*Intra\n1 1 2 1\n', (None,),
         {(1, 'the "old" mill, north', "weir"): 1}),
        ("#LAYERS\nRT,UNDIRECTED\n#EDGES\na,b,RT\nb,a,RT\na,b,RT\n", (False,),
         {("RT", "a", "b"): 1}),
        (WEIGHTED + "#EDGES\na,b,l,2\na,b,l,5\n", (True,), {("l", "a", "b"): 5}),
        ("#LAYERS\nl,LOOPS,DIRECTED\n#EDGES\na,b,l\nb,a,l\n", (True,),
         {("l", "a", "b"): 1, ("l", "b", "a"): 1}),
    ],
)  # fmt: skip
def test_each_format_keeps_its_own_rules(save, content, directed, expected):
    net = dm.read(save(content, "n.txt"))
    assert (net.directed, edges(net)) == (directed, expected)


def test_a_regional_zip_of_faostat(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "asia.zip", "w") as archive:
        for name in ("Asia", "Asia_NOFLAG"):
            archive.writestr(f"Trade_DetailedTradeMatrix_E_{name}.csv", TRADE.to_csv(index=False))
        archive.writestr("Trade_DetailedTradeMatrix_E_Flags.csv", "Flag,Description\n")
    net = dm.read(path, year=2010, element="Import quantity")
    assert edges(net) == {("Wheat", "Peru", "Côte d'Ivoire"): 3}


DAYS = pd.to_datetime(["2020-03-01", "2019-12-31", "2020-01-15"])


@pytest.mark.parametrize(
    ("layer", "expected"),
    [
        (DAYS.as_unit("ns"), ("2019-12-31", "2020-01-15", "2020-03-01")),
        (DAYS.astype(str), ("2019-12-31", "2020-01-15", "2020-03-01")),
        (
            DAYS + pd.Timedelta("90min"),
            ("2019-12-31T01:30", "2020-01-15T01:30", "2020-03-01T01:30"),
        ),
        (DAYS.to_period("M"), ("2019-12", "2020-01", "2020-03")),
        (pd.cut([15, 1, 7], [0, 5, 10, 20]), ("(0, 5]", "(5, 10]", "(10, 20]")),
        (
            pd.Categorical(["high", "low", "mid"], ["low", "mid", "high"], True),
            ("low", "mid", "high"),
        ),
    ],
)
def test_layers_stand_in_their_own_order(layer, expected):
    table = pd.DataFrame({"layer": layer, "source": [3, 1, 2], "target": 0})
    net = dm.read(table.assign(note=pd.cut([1, 2, 3], 2)))
    assert (net.layers, net.source.tolist()) == (expected, [1, 2, 3])


def test_matrices_with_gaps_and_rounding():
    stack = np.ones((2, 3, 3)) - np.eye(3)
    assert size(dm.read(np.ma.masked_array(stack, np.arange(18).reshape(2, 3, 3) >= 9))) == (
        2,
        3,
        3,
    )
    stack[0, 0, 1], stack[0, 1, 0] = 0.106086619, 0.106086627
    assert size(dm.read(stack, directed=False)) == (2, 3, 6)
    stack[1, 2], stack[1, :, 2] = np.nan, np.nan
    with pytest.raises(dm.InputError, match="missing='drop'"):
        dm.read(stack)
    assert size(dm.read(stack, missing="drop")) == (2, 3, 4)
