"""Matrices of distances as people save them."""

import numpy as np
import pandas as pd
import pytest

import daskmux as dm

MATRIX = np.array([[0, 0.25, 0.5], [0.25, 0, 1], [0.5, 1, 0]])
SAVED = {
    "plain.csv": lambda table, path: table.iloc[::-1].to_csv(path),
    "euro.csv": lambda table, path: table.to_csv(path, sep=";", decimal=",", encoding="cp1252"),
    "tabs.tsv": lambda table, path: table.to_csv(path, sep="\t", encoding="utf-16"),
    "from_r.txt": lambda table, path: table.to_csv(path, sep=" ", index_label=False),
    "header.csv": lambda table, path: table.to_csv(path, index=False),
    "bare.csv": lambda table, path: np.savetxt(path, table, delimiter=","),
    "bare.txt": lambda table, path: np.savetxt(path, table),
}


@pytest.fixture(params=[["a, b; c", "NA", "Genève"], [0, 1, 2], ["=x", "007", "-y"]])
def net(request, cli, tmp_path):
    layers = np.random.default_rng(0).random((3, 12, 12)) < 0.3
    net = dm.Multiplex.from_matrices(layers, layers=request.param, directed=True)
    dm.write(net, tmp_path / "net.parquet")
    return net


def distances_from(cli, name):
    done = cli("reduce", "net.parquet", "--distance", name, "--out", "tree.zarr")
    assert done.exit_code == 0, done.stderr
    return dm.open("tree.zarr")["distance"].values


@pytest.mark.parametrize("name", SAVED)
def test_a_saved_matrix_gives_its_distances(cli, net, name):
    SAVED[name](pd.DataFrame(MATRIX, net.layers, net.layers), name)
    np.testing.assert_array_equal(distances_from(cli, name), MATRIX)


def test_exported_distances_come_back(cli, net):
    dm.export(dm.reduce(net, distance=MATRIX), "pairs.csv", variables=["distance"])
    np.testing.assert_array_equal(distances_from(cli, "pairs.csv"), MATRIX)


@pytest.mark.parametrize("text", ["", "a,b\n", ",a,b\na,0\nb,1,0\n", "a,b\na,0,1,2\n"])
def test_a_broken_table_is_refused(cli, tmp_path, text):
    (tmp_path / "net.edges").write_text("a 1 2 1\nb 2 3 1\n")
    (tmp_path / "bad.csv").write_text(text)
    refused = cli("reduce", "net.edges", "--distance", "bad.csv")
    assert refused.exit_code == 2
    assert "bad.csv" in refused.stderr
