import numpy as np
import openpyxl
import pandas as pd
import pytest

import daskmux as dm
from daskmux.io import delimited
from tests.io.reference import edges

HEADER = ["layer", "source", "target", "weight"]
ROWS = [
    ["trade", "Genève", "Côte d'Ivoire", "1250.5"],
    ["trade", "NA", "007", "2.25"],
    ["aid", "null", "Genève", "3"],
    ["aid", "7", "NA", "0.5"],
]
EXPECTED = {tuple(row[:3]): float(row[3]) for row in ROWS}
NODES = ("Genève", "Côte d'Ivoire", "NA", "007", "null", "7")


def table(delimiter=",", end="\n", header=HEADER, row=lambda cells: cells):
    return "".join(delimiter.join(cells) + end for cells in [header, *map(row, ROWS)] if cells)


SAVED = {
    "clean": table(),
    "no header": table(header=None),
    "decimal commas": table(";", row=lambda r: [*r[:3], r[3].replace(".", ",")]),
    "quoted decimal commas": table(row=lambda r: [*r[:3], '"' + r[3].replace(".", ",") + '"']),
    "thousands": table("\t").replace("1250", "1,250"),
    "thousands and commas": table(";").replace(".", ",").replace("1250", "1.250"),
    "tabs": table("\t"),
    "spaces after commas": table(", "),
    "spaces and quotes": table(" , ", row=lambda r: [f'"{cell}"' for cell in r]),
    "aligned by spaces": table(" \t ", " \n", row=lambda r: [*r[:2], f'"{r[2]}"', r[3]]),
    "byte order mark": table().encode("utf-8-sig"),
    "UTF-16": table("\t", "\r\n").encode("utf-16"),
    "Windows-1252": table(";", "\r\n").encode("cp1252"),
    "old Mac": table(end="\r"),
    "no last line end": table().rstrip(),
    "blank rows": "\n" + table(end="\n\n,,,\n  \n,\n"),
    "title": "Trade, aid and more\nSource: our survey,,,\n\n" + table(),
    "title of full width": "Trade, aid, 2010, final\n" + table(),
    "sep line": "sep=;\n" + table(";"),
    "comments": "# made by hand\n" + table(end='\n# a, "b, c, d\n'),
    "commented header": "# " + table(),
    "trailing delimiter": table(end=",\n"),
    "header again": table()[:-1].replace("\naid,null", "\n" + ",".join(HEADER) + "\naid,null"),
    "other names": table(header=["Relation", "FROM", "To", "Value (t)"]),
    "reordered": table(header=HEADER[::-1], row=lambda r: r[::-1]),
    "extra columns": table(
        header=["", "year", *HEADER, "type"], row=lambda r: ["0", "2010", *r, "x"]
    ),
    "row names from R": table(row=lambda r: [str(ROWS.index(r) + 1), *r]),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_table_as_people_save_it(save, form):
    net = dm.read(save(SAVED[form]))
    assert (net.layers, net.nodes, edges(net)) == (("trade", "aid"), NODES, EXPECTED)


def test_workbooks_parquet_and_data_frames(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this workbook"])
    sheet = book.create_sheet("data")
    for row in (
        ["A title"],
        [],
        [None, *HEADER],
        *([None, *r[:3], float(r[3])] for r in ROWS),
        ["# end"],
    ):
        sheet.append(row)
    book.save(tmp_path / "net.xlsx")
    frame = pd.DataFrame(ROWS, columns=HEADER).astype({"weight": float, "layer": "category"})
    frame.to_parquet(tmp_path / "net.parquet")
    for given in (tmp_path / "net.xlsx", tmp_path / "net.parquet", frame, frame.set_index("layer")):
        net = dm.read(given)
        assert (net.nodes, edges(net)) == (NODES, EXPECTED)
    book.copy_worksheet(sheet)
    book.save(tmp_path / "two.xlsx")
    with pytest.raises(dm.InputError, match=r"'data', 'data Copy'.*--sheet"):
        dm.read(tmp_path / "two.xlsx")
    assert edges(dm.read(tmp_path / "two.xlsx", sheet="data Copy")) == EXPECTED


def test_cells_keep_their_types():
    frame = pd.DataFrame({"layer": [2, 1], "source": ["1", "2"], "target": [2, "x"]})
    assert edges(dm.read(frame)) == {(2, "1", "2"): 1, (1, "2", "x"): 1}
    with pytest.raises(dm.InputError, match="row 1: the target is missing"):
        dm.read(frame.assign(target=[2.0, np.nan]))


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("1 5 1000000000000 2\n1 -3 5 1\n", {(1, 5, 10**12): 2, (1, -3, 5): 1}),
        ("1 7 007\n1 07 7\n", {(1, "7", "007"): 1, (1, "07", "7"): 1}),
        ("1 16 0x10\n1 0 -0\n", {(1, "16", "0x10"): 1, (1, "0", "-0"): 1}),
        (f"1 1 {2**64}\n", {(1, "1", str(2**64)): 1}),
        ("1.0e+00 1.2e+01 3.0 0.5\n1 3 12 2\n", {(1, 12, 3): 0.5, (1, 3, 12): 2}),
        ("1 2 3 0,5\n1 3 4 1,5\n", {(1, 2, 3): 0.5, (1, 3, 4): 1.5}),
        ("1 2 3 1\n1 2 3 2\n1 3 4 0\n", {(1, 2, 3): 3}),
        ("My network of 2010\n1 2 3\n#1 3 4\n1 2 4\n", {(1, 2, 3): 1, (1, 2, 4): 1}),
        ("layerID nodeID nodeID weight\n1 3 2 4\n", {(1, 3, 2): 4}),
        ("a b\nb c\n", {("multiplex", "a", "b"): 1, ("multiplex", "b", "c"): 1}),
        ("4 1 5 1 2\n5 2 6 2 3\n", {(1, 4, 5): 2, (2, 5, 6): 3}),
        (
            'layer,source,target\nx,5" disk,b\nx,b,c\n',
            {("x", '5" disk', "b"): 1, ("x", "b", "c"): 1},
        ),
    ],
)
def test_what_the_columns_and_ids_mean(save, content, expected):
    assert edges(dm.read(save(content, "multiplex.txt"))) == expected


def test_numbers_ascend_and_text_stands_as_first_seen(save):
    net = dm.read(save("9 30 4\n2 100 30\n"), format="edges")
    assert (net.layers, net.nodes) == ((2, 9), (4, 30, 100))


def test_gephi_gives_direction_in_its_type_column(save):
    net = dm.read(save("Source,Target,Type,Id,Layer\na,b,Undirected,0,x\nb,a,Directed,1,y\n"))
    assert (net.layers, net.directed) == (("x", "y"), (False, True))


@pytest.mark.parametrize(
    ("content", "message", "options", "expected"),
    [
        (
            "who,whom,how\na,b,x\nb,c,x\n",
            "may be a header or an edge",
            {"source": "who", "target": "WHOM", "layer": "how"},
            {("x", "a", "b"): 1, ("x", "b", "c"): 1},
        ),
        (
            "source,target,type,relation\na,b,x,y\n",
            "layer. The choices are 'type', 'relation'",
            {"layer": "type"},
            {("x", "a", "b"): 1},
        ),
        (
            "source,target,year\na,b,2010\n",
            "layer. The choices are 'year'",
            {"layer": False, "weight": False},
            {("net", "a", "b"): 1},
        ),
        (
            "layer,source,target,tonnes\nx,a,b,5\n",
            "weight. The choices are 'tonnes'",
            {"weight": "tonnes"},
            {("x", "a", "b"): 5},
        ),
        (
            "1 2 7\n2 3 9\n3 4 8\n4 5 9\n5 1 7\n",
            "source,target,weight.: 1 layer, 5 nodes, 5 edges",
            {"format": "layer"},
            {("net", k, k % 5 + 1): w for k, w in enumerate([7, 9, 8, 9, 7], 1)},
        ),
        (
            "layer;source;target;weight\nx;a;b;1.250\n",
            "line 2: the weight '1.250' may hold",
            {"decimal": ","},
            {("x", "a", "b"): 1250},
        ),
        (
            "layer\tsource\ttarget\tweight\nx\ta\tb\t1,250\n",
            "line 2: the weight '1,250' may hold",
            {"decimal": ","},
            {("x", "a", "b"): 1.25},
        ),
        (
            "source,target\na,b\n#c,a\n",
            "line 3: '#c,a' may be a comment",
            {"comments": False},
            {("net", "a", "b"): 1, ("net", "#c", "a"): 1},
        ),
        (
            "source,target\nb,\u00e9\nb,e\u0301\n",
            "line 3: the node .* looks like",
            {"exact_labels": True},
            {("net", "b", "\u00e9"): 1, ("net", "b", "e\u0301"): 1},
        ),
        (
            "layer from to w\n1 1 2 2\n1 2 3 -4\n",
            "line 3: the weight -4 is negative",
            {"negative": "drop"},
            {(1, 1, 2): 2},
        ),
        ("from to w\n2 3 -4\n", "--negative abs", {"negative": "abs"}, {("net", 2, 3): 4}),
        (
            "from,to,w\n2,3,\n3,4,1\n",
            "line 2: the weight is missing",
            {"missing": "drop"},
            {("net", 3, 4): 1},
        ),
    ],
)
def test_what_is_in_doubt_is_refused_until_an_option_settles_it(
    save, content, message, options, expected
):
    path = save(content)
    with pytest.raises(dm.InputError, match=message):
        dm.read(path)
    assert edges(dm.read(path, **options)) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 2 3 1\n\n# note\n1 3 4 1\n1 4", "line 5: '1 4' has 2 fields, where 4"),
        ("1 2\n1 2 3 1\n1 3 4 1\n", "line 1: '1 2' has 2 fields"),
        (",2,3,1\n1,2,3,1\n1,3,4,1\n", "line 1: the layer is missing"),
        ("1 2 3 1\n1 3 4 NaN\n", "line 2: the weight nan is not"),
        ("1 2 3 1e999\n", "line 1: the weight inf is not"),
        ('layer,source,target,weight\nx,"a\nb",c,1\nx,c,d,many\n', "line 4: the weight 'many'"),
        ("layer,source,target,weight\nx,a,b,\n", "line 2: the weight is missing"),
        ('layer,source,target\nx,a,b\nx,a,"c\nx,c,d\n', "line 3: a quotation mark"),
        ('layer,source,target\nx,a,"c\nx,c,"d\nx,c,e\n', "line 2: a quotation mark"),
        ("layer,source,target\n", "holds no edges"),
        ("", "holds no edges"),
        ("1 2 3 4 5 6\n", "line 1 has 6 fields"),
        ("nodeID nodeLabel\n1 a\n", "holds labels, not edges"),
        ("just\nwords\n", "is not a network"),
        ("<!DOCTYPE html>\n<html><p>Not found</p>\n", "is HTML, XML or JSON"),
        (b"\x89PNG\r\n\x1a\n\0\0", "is not text"),
    ],
)
def test_bad_rows_are_named(save, content, message):
    with pytest.raises(dm.InputError, match=rf"multiplex\.csv.*{message}"):
        dm.read(save(content, "multiplex.csv"))


def test_all_that_is_left_out_is_logged(save, caplog):
    dm.read(save("Title\nlayer,source,target,weight,note\n# c\nx,a,b,0,n\nX,a,b,1,n\n"))
    for part in (
        "1 line above",
        "1 comment line",
        "column 'note'",
        "1 row of weight 0",
        "'x' and 'X'",
    ):
        assert part in caplog.text


@pytest.mark.parametrize(
    "options", [{"year": 2010}, {"sheet": "a"}, {"weigth": "w"}, {"format": "x"}, {"source": "x"}]
)
def test_an_option_that_cannot_apply_is_refused(save, options):
    with pytest.raises(dm.InputError, match=next(iter(options))):
        dm.read(save(table()), **options)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_blocks_may_end_anywhere(save, monkeypatch, encoding):
    """Ids turn from numbers into text, accents begin late, and cells span lines and blocks."""
    rows = [("1", str(k), str(k + 1)) for k in range(60)]
    rows += [("1", f'é "{k}"\n\n# è\nb', f"00{k}") for k in range(60)]
    content = pd.DataFrame(rows, columns=HEADER[:3]).to_csv(index=False)
    for size in range(64, 80, 4):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        assert edges(dm.read(save(content, encoding=encoding))) == {(1, *r[1:]): 1 for r in rows}
    with pytest.raises(dm.InputError, match="line 302: '1,2' has 2"):
        dm.read(save(content + "1,2\n", encoding=encoding))


def test_label_files(save, caplog):
    save("layerID layerLabel\n2 Tube (all lines)\r\n1 Bus,_night\n3 unused\n", "city_layers.txt")
    nodes = 'nodeID nodeLabel nodeLat\n3 "A (x)" 1.5\n1 New York 2\n2 "lone 3\n4 twin 4\n5 twin 5\n'
    save(nodes, "city_nodes.txt")
    path = save("1 1 2\n2 3 4\n2 4 5\n", "city_multiplex.edges")
    net = dm.read(path)
    assert net.layers == ("Tube (all lines)", "Bus,_night", "unused")
    assert net.nodes == ("A (x)", "New York", '"lone', "twin (4)", "twin (5)")
    assert edges(net)["Bus,_night", "New York", '"lone'] == 1
    assert "share the label 'twin'" in caplog.text
    assert dm.read(path, labels=False).nodes == (1, 2, 3, 4, 5)
    with pytest.raises(dm.InputError, match=r"line 2: the node 0 is not in city_nodes\.txt"):
        dm.read(save("1 1 2\n1 0 1\n", path.name))
    save(nodes + "1 Paris 0\n", "city_nodes.txt")
    with pytest.raises(dm.InputError, match=r"city_nodes\.txt, line 7: this id has another label"):
        dm.read(path)
