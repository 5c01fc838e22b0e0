"""The public data sets, against their stated counts and a plain reading."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import daskmux as dm
from tests.io.reference import between, edges

# Nodes, layers and rows, as each set's description states them.
PUBLISHED = {
    "fao": (214, 364, 318_346), "fao_2015": (183, 339, 16_048), "arabidopsis": (6980, 7, 18_655),
    "celegans_genetic": (3879, 6, 8182), "rattus": (2640, 6, 4268), "sacchcere": (6570, 7, 282_755),
    "homo": (18_222, 7, 170_899), "candida": (367, 7, 398), "bos": (325, 4, 322),
    "danioRerio": (155, 5, 188), "arxiv_netscience": (14_065, 13, 59_026),
    "pierreauger": (514, 16, 7153), "celegans_connectome": (279, 3, 5863), "lazega": (71, 3, 2223),
    "london": (369, 3, 441), "noordin": (78, 4, 911),
    "formats/netzschleuder/karate": (34, 1, 77), "formats/infomap/multilayer_intra.net": (5, 2, 12),
    "formats/multinet/aucs.mpx": (61, 5, 620), "formats/multinet/florentine.mpx": (15, 2, 35),
    "formats/multinet/book.mpx": (8, 4, 30), "formats/multinet/bankwiring.mpx": (14, 6, 110),
    "formats/muxviz/data/Florentine/Florentine-Families_multiplex_config.txt": (16, 2, 35),
    "formats/muxviz/data/Florentine/Florentine-Families_aggregate_config.txt": (16, 1, 27),
}  # fmt: skip


def plain_rows(path):
    return [
        line.replace(",", " ").split() for line in path.read_text().splitlines() if line.strip()
    ]


@pytest.mark.parametrize("name", PUBLISHED)
def test_counts(data, name):
    net = dm.read(data / name)
    assert (len(net.nodes), len(net.layers), len(net.weight)) == PUBLISHED[name]


def test_edge_lists_hold_what_a_plain_reading_finds(data):
    paths = [*data.glob("*/*_multiplex.*"), *data.glob("geometric/*.edges")]
    assert len(paths) == 19
    for path in paths:
        rows = np.loadtxt(path, delimiter="," if path.suffix == ".csv" else None)
        rows = rows[np.lexsort(rows.T[2::-1])]
        net = dm.read(path, labels=False)
        layers, nodes, table = np.array(net.layers), np.array(net.nodes), net.rows()
        found = [layers[table.layer], nodes[table.source], nodes[table.target], table.weight]
        assert np.array_equal(found[: rows.shape[1]], rows.T), path


def test_labels(data):
    assert {"Beverages,_non_alcoholic", "MatÃ©"} <= set(dm.read(data / "fao").layers)
    genes = dm.read(data / "arabidopsis")
    assert (genes.nodes[0], sum(" " in gene for gene in genes.nodes)) == ("BRCA2(IV)", 34)
    assert len(genes.select(genes.layers[:2], "shared").nodes) == 1449
    lines = data / "london/london_transport_raw.edges"
    assert edges(dm.read(lines)) == Counter(map(tuple, plain_rows(lines)))


def test_star_wars(data):
    folder, expected = data / "formats/muxviz/data/StarWars", Counter()
    names = dict(plain_rows(folder / "StarWars_layout.txt"))
    for k in range(1, 7):
        for source, target, weight in plain_rows(folder / f"StarWars_episode{k}.edges"):
            expected[f"Episode{k}", names[source], names[target]] += float(weight)
    assert edges(dm.read(folder)) == expected


def plain_multilayer(data, name):
    """The path, and each edge's weight by (source, its layer, target, its layer)."""
    rows = Counter()
    if name.endswith("6"):
        path = data / "formats/muxviz/data" / name
        for source, layer, target, other, weight in plain_rows(path / f"{name}.edges"):
            rows[f"n{source}", f"L{layer}", f"n{target}", f"L{other}"] += float(weight)
        return path, +rows
    path = data / "formats/infomap" / name
    for layer, source, other, target, weight in (r for r in plain_rows(path) if len(r) == 5):
        if layer.isdigit():
            rows[" ijklm"[int(source)], int(layer), " ijklm"[int(target)], int(other)] += float(
                weight
            )
    return path, rows


@pytest.mark.parametrize("name", ["multiplex6", "interdependent6", "multilayer.net"])
def test_examples_with_edges_between_layers(data, name, tmp_path):
    path, rows = plain_multilayer(data, name)
    net = dm.read(path)
    within = {
        (layer, a, b): weight for (a, layer, b, other), weight in rows.items() if layer == other
    }
    assert edges(net) == within == edges(dm.read(path, interlayer="drop"))
    assert between(net) == {key: weight for key, weight in rows.items() if key[1] != key[3]} != {}
    for copy in ("a.edges", "b_config.txt", "c.net", "d.mpx", "e.graphml"):
        dm.write(net, tmp_path / copy)
        assert dm.read(tmp_path / copy) == net


def test_coordinates(data):
    london = data / "london"
    stations = {
        r[1]: [float(r[2]), float(r[3])]
        for r in plain_rows(london / "london_transport_nodes.txt")[1:]
    }
    raw = dm.read(
        london / "london_transport_raw.edges", node_data=london / "london_transport_nodes.txt"
    )
    for net in (dm.read(london), raw):
        assert list(net.node_data) == ["nodeLat", "nodeLong"]
        assert net.node_data.values.tolist() == [stations[node] for node in net.nodes]
    italy = dm.read(data / "italy/edges.csv", node_data=data / "italy/places.csv")
    places = pd.read_csv(data / "italy/places.csv", index_col="node")
    assert np.allclose(italy.node_data, places.loc[list(italy.nodes)], rtol=1e-15)
    assert dm.read(data / "formats/multinet/florentine.mpx").node_data.WEALTH["Medici"] == 103


def test_the_school_in_windows_of_twenty_minutes(data):
    path = data / "school/contacts.tsv.gz"
    net, rows = dm.read(path, window=1200, directed=False), pd.read_csv(path, sep="\t")
    pairs = np.sort(rows[["id1", "id2"]], axis=1).T.tolist()
    assert edges(net) == Counter(zip(rows.Time // 1200 * 1200, *pairs, strict=True))
    assert net.layers == tuple(range(31_200, rows.Time.max() + 1, 1200))


def test_names_without_edges_are_refused(data):
    with pytest.raises(dm.InputError, match=r"no edges\.csv"):
        dm.read(data / "formats/netzschleuder/fao_trade")


def test_faostat(data):
    path = data / "formats/faostat/trade_matrix_india_2010_2011.csv"
    rows = pd.read_csv(path).query("Year == 2011 and Element == 'Import value' and Value > 0")
    expected = rows.groupby(["Item", "Partner Countries", "Reporter Countries"]).Value.sum()
    assert edges(dm.read(path, year=2011, element="Import value")) == expected.to_dict()


def test_biogrid(data):
    path = data / "formats/biogrid/biogrid.tab3.txt"
    rows = pd.read_csv(path, sep="\t")
    yeast = rows[(rows.filter(like="Organism ID") == 559292).all(axis=1)]
    for table, options in ((rows, {}), (yeast, {"organism": "Saccharomyces"})):
        keys = table[["Experimental System", "BioGRID ID Interactor A", "BioGRID ID Interactor B"]]
        expected = dict.fromkeys(keys.itertuples(index=False, name=None), 1)
        assert edges(dm.read(path, layers_by="system", **options)) == expected


def test_noordin_through_its_file_list(data, expected):
    result, reference = dm.reduce(dm.read(data / "noordin/file_list")), expected("noordin")
    assert np.allclose(result.entropy, reference["entropy"], rtol=0, atol=1e-11)
    assert np.allclose(result.q, reference["q"], rtol=0, atol=1e-9)
    assert result.n_groups == reference["n_groups"]
