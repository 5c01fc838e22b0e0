"""A page of a large result stays small, and says what it left out."""

import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.summary import Summary, Table
from daskmux.plot.chart import Axis, Cells, Chart, Dots, Scale, Segments
from daskmux.plot.drawing import Drawing
from daskmux.plot.page.figures import figure_data
from daskmux.plot.page.tables import table_data
from tests.plot.page.reader import figure, find, rows, type_into
from tests.plot.results import result


def test_a_large_matrix_is_sampled_but_its_nearest_others_are_not():
    values, names = np.random.default_rng(0).random((900, 900)), Axis(names=np.arange(900))
    data = figure_data(Chart([Cells(values, Scale("d"), nearest="lowest")], names, names))
    assert data["left_out"] == ["160,000 of 810,000 cells, in evenly chosen rows and columns"]
    (chart,) = data["charts"]
    (cells,) = chart["marks"]
    np.testing.assert_array_equal(cells["values"], values[np.ix_(cells["y"], cells["x"])])
    assert cells["scale"]["limits"] == [values.min(), values.max()]
    assert chart["nearest"][1][0][1] == np.delete(values[1], 1).min()


def test_a_long_table_is_cut_and_keeps_its_count():
    data = table_data(Table("Nodes", ["node"], [[node] for node in range(50_001)]))
    assert (len(data["rows"]), data["total"]) == (50_000, 50_001)


@pytest.mark.slow
def test_a_page_of_50_000_nodes_keeps_the_last_and_says_so(opened, monkeypatch):
    angle, radius = np.random.default_rng(0).uniform(0, 6, (2, 50_000))
    dots = Dots(angle, radius, names=[f"n{node}" for node in range(50_000)])
    edges = Segments(angle.reshape(-1, 2), radius.reshape(-1, 2))
    disc = Drawing("disc", Chart([edges, dots], shape="polar"), "")
    summary = Summary("", tables=[Table.of_columns("Nodes", {"node": np.arange(60_000)})])
    monkeypatch.setattr("daskmux.plot.page.document.drawings", lambda result: [disc])
    monkeypatch.setattr("daskmux.analyses.reduction.compare.summarize", lambda result: summary)
    page = opened(result("compare"))
    notes = " ".join(page.locator(".left-out").all_text_contents())
    for words in ("12,000 of 50,000 dots", "20,000 of 25,000 lines", "50,000 of 60,000 rows"):
        assert words in notes
    assert f"angle: {angle[-1]:.6g}" in find(figure(page, "disc"), "n49999").text_content()


@pytest.mark.slow
def test_the_page_of_fao_is_small_and_finds_every_product(data, opened, tmp_path):
    found = dm.reduce(dm.read(data / "fao"))
    page = opened(found)
    assert (tmp_path / "report.html").stat().st_size < 6e6
    assert page.locator(".left-out").count() == 0
    tree = figure(page, "reduction")
    group = int(found.group.sel(layer="Coffee,_roasted"))
    assert f"group: {group}," in find(tree, "coffee roasted").text_content()
    table = page.locator(".result-table").last
    type_into(table.get_by_role("searchbox"), "coffee roasted")
    assert "Coffee,_roasted" in [row[0] for row in rows(table)]
