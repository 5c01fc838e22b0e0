"""What a reader finds in a page equals the store."""

import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.summary import Summary, Table
from tests.plot.page.reader import (
    PLOT,
    figure,
    find,
    pixel,
    rows,
    saved,
    saved_table,
    settle,
    tooltip,
    type_into,
)
from tests.plot.results import AWKWARD, result


def test_labels_stay_text_and_each_distance_can_be_read(opened):
    found = result("reduce")
    page = opened(found)
    tree = figure(page, "reduction")
    plot = tree.locator(PLOT).first
    names = plot.locator(".ytick text").all_text_contents()
    assert names[1:] == AWKWARD[1:]
    read = tooltip(plot, 2, 0)
    assert (read["layer"], read["other layer"]) == (AWKWARD[0], AWKWARD[2])
    distance = found.distance.sel(layer=AWKWARD[0], other_layer=AWKWARD[2])
    assert float(read["Jensen–Shannon distance"]) == pytest.approx(float(distance), rel=1e-5)
    page.mouse.click(*pixel(plot, 2, 0))
    assert tree.locator(".found b").text_content() == AWKWARD[0]

    table = saved_table(tree).dropna(subset="other layer")
    stored = found.distance.to_series()
    pairs = list(zip(table["layer"], table["other layer"], strict=True))
    assert len(set(pairs)) == 30
    np.testing.assert_allclose(table["Jensen–Shannon distance"], stored[pairs], rtol=1e-12)
    assert page.evaluate("window.hacked") is None
    assert page.locator("img").count() == 0


@pytest.mark.slow
def test_the_tree_is_cut_anywhere_and_the_groups_follow(opened):
    found = result("40 layers")
    page = opened(found)
    tree = figure(page, "reduction")
    tree.get_by_text("The groups at this cut").press("Enter")
    slider = tree.get_by_role("slider")
    for n_groups in (40, 7, 8, 1):
        if n_groups == 8:
            slider.press("ArrowUp")
        else:
            type_into(tree.get_by_role("spinbutton"), str(n_groups))
        settle(page)
        cut = dm.cut(found, n_groups=n_groups)
        expected = {str(k): set(one.layer.values) for k, one in cut.group.groupby(cut.group)}
        shown = rows(tree.locator("details").first)
        assert {group: set(layers.split("; ")) for group, _, layers in shown} == expected
        assert f"{float(found.q[40 - n_groups]):.4f}" in tree.locator(".title").text_content()
        frames = tree.locator(PLOT).first.evaluate("plot => plot.data[2].x")
        sizes = np.subtract(frames[1::6], frames[::6])
        assert sorted(sizes) == sorted(len(one) for one in expected.values() if len(one) > 1)
    tree.get_by_role("button", name="Back").press("Enter")
    assert tree.locator(".title").text_content().startswith("Cut where q is largest")

    name = "product number 17"
    others = found.distance.sel(layer=name).drop_sel(other_layer=name)
    nearest = find(tree, "17 PRODUCT").locator("button").all_text_contents()
    listed = [text[:-1].split(" (") for text in nearest]
    np.testing.assert_allclose([float(value) for _, value in listed], np.sort(others)[:8], 1e-5)
    np.testing.assert_allclose(
        others.sel(other_layer=[one for one, _ in listed]), np.sort(others)[:8]
    )
    assert name in tree.locator(".ytick text").all_text_contents()
    type_into(tree.get_by_role("spinbutton"), "1")
    assert "group: 0, layers in it: 40" in tree.locator(".found").text_content()
    assert "no name" in find(tree, "absent").text_content()


@pytest.mark.slow
def test_a_curve_reads_as_the_stored_means(opened):
    found = result("sweep")
    curves = figure(opened(found), "collapse")
    table = saved_table(curves).set_index(["g", "fraction of nodes kept, p"])
    for column, name in (("largest component / N", "mean"), ("low", "low"), ("high", "high")):
        stored = found[f"largest_{name}"].to_series()
        np.testing.assert_allclose(table[column], stored[table.index], rtol=1e-12)
    assert len(table) == found.largest_mean.size
    point = found.largest_mean.sel(g=1).sel(p=0.8, method="nearest")
    read = tooltip(curves.locator(PLOT), 0.8, float(point))
    assert (read["g"], float(read["largest component / N"])) == (
        "1",
        pytest.approx(float(point), 1e-5),
    )


@pytest.mark.slow
def test_a_table_is_whole_and_sorts_and_filters(opened, monkeypatch):
    cells = [[f"row {k}", k / 4, ["Maté", "b"] if k == 249 else []] for k in range(250)]
    cells += [["=1+1", float("nan"), [2**70]], ['a "b",\nc', -1.5, ["row 249"]]]
    summary = Summary("", tables=[Table("All", ["name", "value", "list"], cells)])
    monkeypatch.setattr("daskmux.analyses.reduction.compare.summarize", lambda result: summary)
    page = opened(result("compare"))
    table = page.locator(".result-table").first
    table.get_by_role("button", name="Show more").press("Enter")
    assert rows(table)[250] == ["=1+1", "–", str(2**70)]
    assert b'\r\n"\'=1+1",,"1180591620717411303424"\r\n"a ""b"",\nc",-1.5,' in saved(table, "CSV")

    table.get_by_role("searchbox").focus()
    for key in ["Tab"] * 5 + ["Enter"]:  # Past the column, CSV, the rows and the first heading.
        page.keyboard.press(key)
    assert [row[1] for row in rows(table)[:3]] == ["-1.5", "0", "0.25"]
    page.keyboard.press("Enter")
    assert rows(table)[0] == ["row 249", "62.25", "Maté; b"]

    def kept(query):
        type_into(table.get_by_role("searchbox"), query)
        return [row[1] for row in rows(table)]

    assert kept("MATE") == ["62.25"]
    assert kept("row 249") == ["62.25", "-1.5"]
    assert kept(">= 62") == ["62.25", "62"]
    table.get_by_role("combobox").press("ArrowDown")
    assert kept("row 249") == ["62.25"]
    assert table.locator("output").text_content() == "1 of 252 rows"
    assert saved(page.locator("main"), "Save as .py").decode().startswith("import daskmux")


@pytest.mark.slow
def test_a_notebook_shows_the_same_page_in_a_frame(page, tmp_path):
    found = result("reduce")
    output = dm.explore(found)._repr_html_()
    (tmp_path / "report.html").write_text(f"<meta charset=utf-8>{output}", encoding="utf-8")
    page.goto((tmp_path / "report.html").as_uri())
    frame = page.frame_locator("iframe")
    settle(frame)
    assert frame.locator("h1").text_content() == dm.summarize(found).headline
    table = saved_table(figure(frame, "entropy")).set_index("layer")
    np.testing.assert_allclose(table.iloc[:, 0][found.layer.values], found.entropy, rtol=1e-12)
    assert page.evaluate("window.Plotly") is None
