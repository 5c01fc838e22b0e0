import csv
import json

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import daskmux as dm
from daskmux.io import table_writers
from daskmux.io.outputs import new_file
from tests.io.reference import awkward_network, content, edges

ORDERED = ["n.edges", "n_multiplex.edges.gz", "n_config.txt", "n.mpx", "n.graphml", "file_list"]
TABLES = ["n.csv", "n.tsv.xz", "n.parquet", "n.xlsx"]
NUMBERED = dm.Multiplex.from_edges(
    [0, 1], [0, 1], [1, 2], nodes=[-5, 0, 2**53 + 1, 2**62], layers=[3, 7]
)


@pytest.mark.parametrize("name", ORDERED + TABLES)
@pytest.mark.parametrize("net", [awkward_network(), NUMBERED], ids=["awkward", "numbered"])
def test_every_format_reads_back(tmp_path, name, net):
    written = dm.write(net, tmp_path / name)
    assert sorted(written) == sorted(map(str, tmp_path.iterdir()))
    back = dm.read(tmp_path / name)
    assert (content(back), back.layers) == (content(net), net.layers)
    assert name in TABLES or back == net


LABELS = st.lists(
    st.text("ab1 ,;\"'#=-\t\n\\*é", min_size=1, max_size=5), min_size=3, max_size=3, unique=True
)


@pytest.mark.parametrize("name", ["n.edges", "n.mpx", "n.csv", "n.tsv", "n_config.txt"])
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(nodes=LABELS, layers=LABELS)
def test_any_label_comes_back_exactly(tmp_path_factory, name, nodes, layers):
    labels = {"nodes": [*nodes, "last"], "layers": [*layers, "last"]}
    net = dm.Multiplex.from_edges([0, 1, 2, 3], [0, 1, 2, 3], [1, 2, 3, 0], [1, 2, 3, 4], **labels)
    dm.write(net, path := tmp_path_factory.mktemp("labels") / name, overwrite=True)
    assert content(dm.read(path, exact_labels=True)) == content(net)


def test_other_libraries_read_the_same_edges(tmp_path):
    net = dm.Multiplex.from_arrays(awkward_network().to_arrays() | {"directed": np.ones(4)})
    for name in ("n.csv", "n.parquet", "n.xlsx", "n.graphml"):
        dm.write(net, tmp_path / name)
    as_text = {"keep_default_na": False, "dtype": dict.fromkeys(["layer", "source", "target"], str)}
    text = pd.read_csv(tmp_path / "n.csv", converters={"weight": float}, **as_text)
    frames = [
        text.replace("^'", "", regex=True),
        pd.read_parquet(tmp_path / "n.parquet"),
        pd.read_excel(tmp_path / "n.xlsx", **as_text),
        nx.to_pandas_edgelist(nx.read_graphml(tmp_path / "n.graphml")),
    ]
    for frame in frames:
        assert {
            (r.layer, r.source, r.target): r.weight for r in frame.itertuples() if r.weight
        } == edges(net)


def test_to_networkx():
    net = awkward_network()
    graphs = dm.to_networkx(net)
    assert [graph.is_directed() for graph in graphs.values()] == [True, True, False, False]
    for layer, graph in graphs.items():
        assert np.array_equal(nx.to_numpy_array(graph, net.nodes), net.adjacency(layer).toarray())


def test_no_cell_is_a_formula(tmp_path):
    for name in ("n.csv", "n.xlsx"):
        dm.write(awkward_network(), tmp_path / name)
    with (tmp_path / "n.csv").open(newline="", encoding="utf-8") as file:
        cells = {cell for row in csv.reader(file) for cell in row[:3]}
    assert {"'=1+1", "''=2", "'+3", "'@at", "'--dash"} <= cells
    assert not [cell for cell in cells if cell[0] in "=+-@\t"]
    sheet = openpyxl.load_workbook(tmp_path / "n.xlsx").active
    assert {cell.data_type for row in sheet.iter_rows(max_col=3) for cell in row} == {"s"}


def test_nothing_is_written_over_unasked(tmp_path):
    (theirs := tmp_path / "n_nodes.txt").write_text("theirs")
    with pytest.raises(dm.InputError, match=r"n_nodes\.txt exists.*--overwrite"):
        dm.write(NUMBERED, tmp_path / "n.edges")
    assert (list(tmp_path.iterdir()), theirs.read_text()) == ([theirs], "theirs")
    dm.write(NUMBERED, tmp_path / "n.edges", overwrite=True)
    assert dm.read(tmp_path / "n.edges") == NUMBERED
    with pytest.raises(dm.InputError, match="is not a file"):
        dm.write(NUMBERED, tmp_path, format="csv", overwrite=True)
    with pytest.raises(dm.InputError, match="exists"), new_file(late := tmp_path / "late") as draft:
        draft.write_text("ours")
        late.write_text("came first")
    assert late.read_text() == "came first"


def test_a_failed_write_leaves_all_as_it_was(tmp_path, monkeypatch):
    (old := tmp_path / "n.xlsx").write_text("old")
    bell = dm.Multiplex.from_edges([0], [0], [1], nodes=["a", "\a"], layers=1)
    for name in ("n.xlsx", "new/n.graphml"):
        with pytest.raises(dm.InputError, match="control character"):
            dm.write(bell, tmp_path / name, overwrite=True)
    with pytest.raises(dm.InputError, match="No space"), new_file(old, overwrite=True) as draft:
        draft.write_text("half")
        raise OSError(28, "No space left on device")
    monkeypatch.setattr(table_writers, "EXCEL_ROWS", 2)
    with pytest.raises(dm.InputError, match="3 rows, and an Excel sheet holds 2"):
        dm.write(NUMBERED, old, overwrite=True)
    assert (list(tmp_path.iterdir()), old.read_text()) == ([old], "old")


def test_convert_with_a_choice_of_layers(cli, save):
    save("layerID layerLabel\n1 Tea\n2 Tea,_green\n3 Rice\n4 1\n5 Oil\n", "t_layers.txt")
    save("".join(f"{k} 1 {k + 1}\n" for k in range(1, 6)), "t.edges")

    def kept(*options):
        assert cli("convert", "t.edges", "o.csv", "--overwrite", *options).stdout == "o.csv\n"
        return dm.read("o.csv").layers

    assert kept("--layers", "Tea,_green,Tea, 5") == ("Tea,_green", "Tea", "Oil")
    assert kept("--layers", "2-3", "--layers", "id:1,label:1") == ("Tea,_green", "Rice", "Tea", "1")
    for wrong, message in (("1", "Write label:1 or id:1"), ("Rize", "Did you mean 'Rice'")):
        assert message in cli("convert", "t.edges", "p.csv", "--layers", wrong).stderr
    assert cli("convert", "t.edges", "o.csv").exit_code == 2
    assert "does not tell a format" in cli("convert", "t.edges", "o.doc").stderr


def test_info(cli, save):
    save("Title\nfrom;to;layer;weight;note\na;b;x;1,5;n\nb;a;x;2;n\nc;c;\x1b[2Jy;1;n\nd;a;x;0;n\n")
    shown = cli("info", "net.csv").stdout
    for part in (
        "2 layers, 4 nodes, 3 edges",
        "source = from",
        "100.0% of the edges",
        "'note'",
        "'Title'",
    ):
        assert part in shown
    assert "\x1b" not in shown
    facts = json.loads(cli("info", "net.csv", "--json").stdout)
    assert (facts["format"], facts["n_self_loops"], facts["n_isolated_nodes"]) == ("table", 1, 1)
    assert facts["layers"][0] == {
        "id": "x", "layer": "x", "direction": "unstated", "nodes": 2, "edges": 2, "self_loops": 0,
        "both_ways": 2, "weight": 3.5,
    }  # fmt: skip
    strong = cli("info", "net.csv", "--json", "--min-weight", 2, "--directed")
    assert json.loads(strong.stdout)["n_edges"] == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (None, "Cannot read bad.edges: there is no such file"),
        ("1 1 2 1\n2 2 3 1\n2 3", "bad.edges, line 3: '2 3' has 2 fields"),
        ("1 1 2 1\n2 2 3 -1\n", "bad.edges, line 2: the weight -1 is negative"),
        ("1 1 2 nan\n2 2 3 1\n", "bad.edges, line 1: the weight nan"),
        ("1 1 2 1\n1 2 3 1\n2 3 3 1\n", "layer"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_writes_nothing(cli, save, tmp_path, rows, message):
    before = [save(rows, "bad.edges")] if rows else []
    result = cli("reduce", "bad.edges")
    assert (result.exit_code, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert message in result.stderr
    assert list(tmp_path.iterdir()) == before
