"""The page of each analysis says what its result says, on a desk and on a phone."""

from xml.etree import ElementTree

import numpy as np
import pytest

import daskmux as dm
from daskmux.analyses.results import analysis_of
from daskmux.plot.chart import Bars, Cells, Chart, Dots, Line, Panels
from daskmux.plot.drawing import Drawing
from daskmux.plot.gallery import drawings
from tests.plot.charts import every_kind
from tests.plot.page.reader import PHONE, PLOT, figure, find, next_frame, saved, saved_table, settle
from tests.plot.results import ANALYSES, AWKWARD, result

pytestmark = pytest.mark.slow

PLOTTED = """plot => plot.data.flatMap(
  trace => [trace.x, trace.y, trace.z].flat(2).filter(Number.isFinite))"""
UNREACHED = """() => [...document.querySelectorAll("button, input, select, summary")]
  .filter(one => one.checkVisibility() && !one.closest(".modebar") && one.tabIndex < 0).length"""


def charts_of(content):
    if isinstance(content, Chart):
        return [content]
    return content.charts if isinstance(content, Panels) else [content.matrix, *content.below]


def numbers_of(chart):
    """Of the marks whose numbers are plotted as they are."""
    for mark in chart.marks:
        if isinstance(mark, Cells) and not mark.scale.log:
            yield mark.values.ravel()
        elif isinstance(mark, Line | Dots | Bars) and chart.shape != "polar":
            places = [np.asarray(one) for one in (mark.x, mark.y)]
            known = np.isfinite(places[0]) & np.isfinite(places[1])
            yield from (one[known] for one in places if one.dtype.kind != "M")


def check_figures(page, expected):
    assert page.locator("figure").count() == len(expected) > 0
    for drawing in expected:
        plots = figure(page, drawing.name).locator(PLOT).all()
        for plot, chart in zip(plots, charts_of(drawing.content), strict=True):
            numbers = np.concatenate([[], *numbers_of(chart)])
            if chart.y.log:
                assert (
                    plot.evaluate("plot => plot.layout.yaxis.range[1]")
                    < np.log10(np.nanmax(numbers)) + 2
                )
            assert set(numbers[np.isfinite(numbers)]) <= set(plot.evaluate(PLOTTED))


def check_on_a_phone(page):
    page.set_viewport_size(PHONE)
    next_frame(page)
    settle(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    widths = page.locator(PLOT).evaluate_all("plots => plots.map(plot => plot.layout.width)")
    assert all(300 <= width <= PHONE["width"] for width in widths)


@pytest.mark.parametrize("analysis", ANALYSES)
def test_a_page_shows_its_result(opened, analysis):
    found = result(ANALYSES[analysis])
    page, summary = opened(found), dm.summarize(found)
    assert page.text_content("h1") == summary.headline
    words = page.locator("header, li, #method").all_text_contents()
    for text in (summary.input, *summary.findings, summary.method, *summary.citations):
        assert text in " ".join(words)
    assert sorted(page.locator("dt").all_text_contents()) == sorted(summary.terms)
    assert page.text_content("pre") == dm.recipe(found).python
    check_figures(page, drawings(found))
    check_on_a_phone(page)

    tables = [*summary.tables, *analysis_of(found).tables(found)]
    sections = page.locator(".result-table").all()
    for section, table in zip(sections, tables, strict=True):
        assert section.locator("th").all_text_contents() == list(table.header)
        assert section.locator("output").text_content().startswith(f"{len(table.rows):,} of")
    if tables:
        downloaded = saved_table(sections[-1])
        for column, cells in zip(downloaded, zip(*tables[-1].rows, strict=True), strict=False):
            if all(isinstance(cell, float) for cell in cells):
                np.testing.assert_allclose(downloaded[column], cells, rtol=1e-12)
    assert len(saved_table(page.locator("figure").first))
    assert page.evaluate(UNREACHED) == 0
    assert page.evaluate("window.hacked") is None


def test_every_kind_of_mark_is_drawn_found_and_saved(opened, monkeypatch):
    expected = [Drawing("kinds", every_kind(), AWKWARD[0])]
    monkeypatch.setattr("daskmux.plot.page.document.drawings", lambda result: expected)
    page = opened(result("entropy"))
    check_figures(page, expected)
    kinds = figure(page, "kinds")
    disc = expected[0].content.charts[-1]
    nodes = {name: x for dots in disc.marks[1:] for name, x in zip(dots.names, dots.x, strict=True)}
    apart = {name: abs(np.angle(np.exp(1j * (x - nodes["node 7"])))) for name, x in nodes.items()}
    nearest = find(kinds, "node 7").locator("button").all_text_contents()
    assert [text.rpartition(" (")[0] for text in nearest] == sorted(apart, key=apart.get)[1:9]

    table = saved_table(kinds)
    assert table[["state", "from", "to"]].dropna().to_numpy().tolist() == [
        ["class", "2009-10-01T08:00", "2009-10-01T11:00"],
        ["lunch", "2009-10-01T11:00", "2009-10-01T14:00"],
    ]
    svg = ElementTree.fromstring(saved(kinds, "SVG"))
    assert {"".join(text.itertext()) for text in svg.iterfind(".//{*}text")} >= set(AWKWARD[:5])
    assert not svg.findall(".//{*}script") + svg.findall(".//{*}img")
    assert saved(kinds, "PNG").startswith(b"\x89PNG")
    check_on_a_phone(page)
