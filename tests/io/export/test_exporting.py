import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from scipy.cluster import hierarchy

import daskmux as dm
from daskmux.analyses.results import analysis_of
from daskmux.io import table_writers
from daskmux.io.export import tidy
from daskmux.io.export.newick import newick
from tests.analyses.reduction import reference
from tests.io.reference import edges

LAYERS = ["=a", "it's, b", "c_c", "007"]


@pytest.fixture(scope="module")
def reduction(tmp_path_factory):
    """A network whose first two layers are copies, and the store of its reduction."""
    rng = np.random.default_rng(0)
    first, third, fourth = rng.random((3, 20, 20)) < 0.1
    net = dm.Multiplex.from_matrices([first, first, third, fourth], layers=LAYERS, directed=True)
    dm.reduce(net, store=(store := tmp_path_factory.mktemp("export") / "r.zarr"), progress=False)
    return net, store


EXACT = {"distance": float, "height": float}
READERS = {
    "out": lambda table: pd.read_csv(
        f"out/{table}.csv", dtype={"layer": str, "other_layer": str}, converters=EXACT
    ).replace("^'", "", regex=True),
    "r.parquet": lambda table: pd.read_parquet(f"r_{table}.parquet"),
    "r.xlsx": lambda table: pd.read_excel(
        "r.xlsx", table, dtype={"layer": str, "other_layer": str}
    ),
}


@pytest.mark.parametrize("out", READERS)
def test_a_reduction_as_tables_with_its_tree_and_network(cli, reduction, out):
    net, store = reduction
    written = cli("export", store, out).stdout.split()
    assert sorted(written) == sorted(str(path) for path in Path().rglob("*") if path.is_file())
    result, table = dm.open(store), READERS[out]
    expected = result.distance.to_series().to_dict()
    assert table("distance").set_index(["layer", "other_layer"]).distance.to_dict() == expected
    assert np.array_equal(table("by_merge")[["left", "right", "height", "size"]], result.linkage)
    assert table("summary").n_groups.item() == result.n_groups
    assert "reduce" in table("about").value.tolist()
    groups = table("groups")
    assert dict(zip(groups.layer, groups.group, strict=True)) == result.group.to_series().to_dict()
    reduced = dm.read(next(name for name in written if name.endswith("reduced.edges")))
    assert edges(reduced) == edges(net.aggregate(result.group))
    assert set(groups.name) == set(reduced.layers)
    tree = Path(next(name for name in written if name.endswith(".nwk"))).read_text()
    assert "('=a':0.0,'it''s, b':0.0)" in tree
    again = cli("export", store, out)
    assert (again.exit_code, "--overwrite" in again.stderr) == (2, True)


def test_netcdf_one_variable_and_figures(cli, reduction):
    store = reduction[1]
    cli("export", store, "r.nc")
    xr.testing.assert_equal(xr.load_dataset("r.nc"), dm.open(store))
    assert cli("export", store, "q.csv", "--variable", "q").stdout == "q.csv\n"
    assert np.allclose(pd.read_csv("q.csv").q, dm.open(store).q)
    figures = cli("export", store, "figures", "--to", "svg").stdout.split()
    assert len(figures) > 1
    assert all("<svg" in Path(name).read_text() for name in figures)
    for wrong in (["x.doc"], ["x.csv", "--to", "png"], ["x.csv", "--variable", "nothing"]):
        assert cli("export", store, *wrong).exit_code == 2
    assert not list(Path().glob("x*"))


def test_newick_keeps_the_heights_of_a_deep_tree():
    points = np.random.default_rng(0).exponential(size=1500).cumsum()[:, None] ** 3
    linkage = hierarchy.linkage(points, "single")
    stack, heights = [], []
    for token, length in re.findall(r"(\d+|\))(?::([^,)]+))?", newick(linkage, range(1500))):
        height = 0
        if token == ")":
            heights.append(height := stack.pop())
            assert stack.pop() == pytest.approx(height)
        stack.append(height + float(length or 0))
    assert np.allclose(sorted(heights), linkage[:, 2])


@pytest.mark.parametrize("rows", [1, 4, 7, 20, 60])
def test_a_large_result_goes_out_in_parts(tmp_path, monkeypatch, rows):
    values = np.arange(60.0).reshape(3, 4, 5)
    values[0, 0, 1] = np.nan
    coords = {"g": [0, 0.5, 1], "p": np.linspace(1, 0, 5)}
    result = xr.Dataset(
        {"largest": (("g", "run", "p"), values)}, coords, {"left_out": [], "flag": True}
    )
    for module in (tidy, table_writers):
        monkeypatch.setattr(module, "PART_ROWS", rows)
    (table,) = tidy.tidy_tables(result, ["largest"]).values()
    assert max(map(len, table.parts)) <= rows
    dm.export(result, tmp_path / "a.csv", variables=["largest"])
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "a.csv"), result.to_dataframe().reset_index()
    )
    dm.export(result, tmp_path / "a.nc")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "a.nc"), result)


def test_too_many_rows_for_excel_are_refused_at_once(tmp_path):
    result = xr.Dataset({"x": (("a", "b"), np.broadcast_to(0.0, (10**6, 10**6)))})
    with pytest.raises(dm.InputError, match=r"'x' has 1,000,000,000,000 rows.*Parquet"):
        dm.export(result, tmp_path / "r.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize("analysis", ["reduce", "exhaustive", "cut"])
def test_the_exported_network_is_the_one_that_was_scored(analysis, weighted, tmp_path):
    rng = np.random.default_rng(0)
    patterns = np.repeat(rng.random((3, 25, 25)) < 0.15, 2, axis=0)
    net = dm.Multiplex.from_matrices(patterns * rng.uniform(1, 2, patterns.shape), directed=True)
    store = tmp_path / "result.zarr"
    if analysis == "cut":
        dm.reduce(net, weighted=weighted, store=tmp_path / "tree.zarr")
        result = dm.cut(tmp_path / "tree.zarr", n_groups=2, store=store)
    else:
        result = getattr(dm, analysis)(net, weighted=weighted, store=store)
    layers, group = reference.symmetric_layers(net, weighted), result[analysis_of(result).groups]
    groups = [np.flatnonzero(group == number) for number in np.unique(group)]
    assert len(groups) < len(layers)
    dm.export(store, tmp_path / "stored")
    dm.export(result, tmp_path / "given", net=net)
    for folder in ("stored", "given"):
        merged = reference.symmetric_layers(dm.read(tmp_path / folder / "reduced.edges"))
        q = reference.quality(merged, [[k] for k in range(len(merged))])
        assert q == pytest.approx(reference.quality(layers, groups), abs=1e-9)


def test_positions_are_written_as_labels(tmp_path):
    positions = ("rank", [1, -1, 0], {"units": "position in node"})
    result = xr.Dataset({"source_index": positions, "p": ("rank", [3, 2, 1])}, {"node": ["a", "b"]})
    dm.export(result, tmp_path)
    assert pd.read_csv(tmp_path / "by_rank.csv")["source"].fillna("").tolist() == ["b", "", "a"]
    dm.export(result, tmp_path / "links.nc")
    assert xr.load_dataset(tmp_path / "links.nc")["node"].values.tolist() == ["a", "b"]
