import zipfile

import pandas as pd
import pytest

import daskmux as dm
from tests.io.reference import edges

COLUMNS = ["Reporter Countries", "Partner Countries", "Item Code", "Item", "Element", "Unit"]
TRADE = pd.DataFrame(
    [
        ["Peru", "Côte d'Ivoire", 15, "Wheat", "Export quantity", "t", 1, 2],
        ["Côte d'Ivoire", "Peru", 15, "Wheat", "Import quantity", "t", 3, 4],
        ["Peru", "China, mainland", 27, "Rice, paddy", "Export quantity", "t", None, 5],
        ["Peru", "Chile", 866, "Cattle", "Export quantity", "An", 6, 7],
        ["Peru", "China", 27, "Rice, paddy", "Export quantity", "t", None, 5],
        ["Peru", "World", 15, "Wheat", "Export quantity", "t", 1, 2],
        ["Peru", "Chile", 1944, "Cereals", "Export quantity", "t", 8, 9],
    ],
    columns=[*COLUMNS, "Y2010", "Y2011"],
)
LONG = TRADE.melt(COLUMNS, var_name="Year", value_name="Value").dropna()
LONG["Year"] = LONG["Year"].str[1:].astype(int)


@pytest.fixture(params=["wide", "long", "frame", "bulk zip"])
def trade(request, save):
    if request.param == "frame":
        return LONG
    frame = LONG if request.param == "long" else TRADE.assign(Y2010F="A")
    path = save(frame.to_csv(index=False), encoding="cp1252")
    if request.param != "bulk zip":
        return path
    with zipfile.ZipFile(path.with_suffix(".zip"), "w") as archive:
        archive.write(path, "Trade_DetailedTradeMatrix_E_All_Data.csv")
        archive.writestr("Trade_DetailedTradeMatrix_E_Flags.csv", "Flag,Description\n")
    return archive.filename


def test_faostat_lists_every_open_choice_at_once(trade):
    choices = r"'2010', '2011'.*'Export quantity', 'Import quantity'.*'An', 't'"
    with pytest.raises(dm.InputError, match=choices):
        dm.read(trade)
    with pytest.raises(dm.InputError, match=r"each\. unit= \(--unit\): 'An', 't'\.$"):
        dm.read(trade, year=2010, element="Export quantity")
    with pytest.raises(dm.InputError, match="'2010', '2011'; there is no 1999"):
        dm.read(trade, year=1999, element="Import quantity")


def test_faostat_leaves_out_totals_and_points_from_exporter_to_importer(trade, caplog):
    net = dm.read(trade, year=2011, element="export quantity", unit="t")
    assert edges(net) == {
        ("Wheat", "Peru", "Côte d'Ivoire"): 2,
        ("Rice, paddy", "Peru", "China, mainland"): 5,
    }
    assert net.directed == (True, True)
    assert "3 rows of totals and aggregates: 'World', 'China', 'Cereals'" in caplog.text
    imports = dm.read(trade, year=2010, element="Import quantity")
    assert edges(imports) == {("Wheat", "Peru", "Côte d'Ivoire"): 3}


@pytest.mark.parametrize(
    ("column", "codes"),
    [("Item Code", [31, 30, 20, 1717, 2076]),
     ("Item Code (CPC)", ["'23161.02", "'F0030", "'F0020", "'F1717", "'F2076"])],
)  # fmt: skip
def test_faostat_counts_no_item_twice(column, codes):
    rice = "Rice, paddy (rice milled equivalent)"
    items = ["Rice, milled", rice, "Bread", "Cereals, primary", "Other Meat"]
    rows = LONG.iloc[[0] * 5].drop(columns="Item Code").assign(Item=items, **{column: codes})
    assert dm.read(rows).layers == ("Rice, milled", "Bread")
    assert dm.read(rows[1:]).layers == (rice, "Bread")


# Ids, organisms, system, and MITAB's method and type. Every gene has the same symbol.
INTERACTIONS = [
    (1, 2, 9606, 9606, "Two-hybrid", "two hybrid", "direct interaction"),
    (1, 2, 9606, 9606, "Two-hybrid", "two hybrid", "direct interaction"),
    (2, 1, 9606, 9606, "FRET", "fret", "direct interaction"),
    (1, 3, 9606, 10090, "Affinity Capture-MS", "affinity chromatography", "physical association"),
    (4, 5, 9606, 9606, "Negative Genetic", "genetic interference",
     '"negative genetic interaction (sensu biogrid)"'),
]  # fmt: skip


def tab(organism):
    names = ["BioGRID ID Interactor", "Official Symbol Interactor", f"{organism} Interactor"]
    header = ["#BioGRID Interaction ID", *(f"{n} {side}" for n in names for side in "AB")]
    rows = [
        [9, a, b, "P53", "P53", x, y, system, '"5 end'] for a, b, x, y, system, *_ in INTERACTIONS
    ]
    return [[*header, "Experimental System", "Qualifications"], *rows]


def mitab():
    header = [f"{n} Interactor {side}" for n in ("#ID", "Alt IDs", "Taxid") for side in "AB"]
    rows = [
        ["entrez gene/locuslink:7"] * 2
        + [f"biogrid:{gene}|entrez gene/locuslink:P53" for gene in (a, b)]
        + [f"taxid:{x}", f"taxid:{y}", f'psi-mi:"MI:0018"({method})', f'psi-mi:"MI:0407"({kind})']
        for a, b, x, y, _, method, kind in INTERACTIONS
    ]
    return [[*header, "Interaction Detection Method", "Interaction Types"], *rows]


@pytest.mark.parametrize("rows", [tab("Organism"), tab("Organism ID"), mitab()])
def test_biogrid(save, rows):
    path = save("".join("\t".join(map(str, row)) + "\n" for row in rows), "BIOGRID.txt")
    human = [
        ("direct interaction", 1, 2),
        ("direct interaction", 2, 1),
        ("additive genetic interaction", 4, 5),
    ]
    assert edges(dm.read(path)) == dict.fromkeys([*human, ("physical association", 1, 3)], 1)
    assert edges(dm.read(path, organism=9606)) == dict.fromkeys(human, 1)
    assert edges(dm.read(path, organism=9606, directed=False)) == dict.fromkeys(human[::2], 1)
    assert len(dm.read(path, layers_by="system").layers) == 4
    with pytest.raises(dm.InputError, match="It has '9606', '10090'"):
        dm.read(path, organism=4932)
