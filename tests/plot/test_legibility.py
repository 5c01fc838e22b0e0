"""No text of a figure overlaps another or leaves the page, and labels are drawn as they are."""

import io
import itertools
import logging
import subprocess
import sys
from unittest.mock import patch
from xml.etree import ElementTree

import pytest
from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure
from matplotlib.text import Text

import daskmux as dm
from daskmux.plot import labels
from tests.cluster.processes import ROOT
from tests.plot.results import AWKWARD, LONG, MAKERS, patchy, planted, result

# Matplotlib 3.10 calls pyparsing by its old names.
pytestmark = pytest.mark.filterwarnings("error", r"ignore:'\w+' (argument is )?deprecated")
QUICK = ("long labels", "one run", "map")


def faults(figure):
    """The texts that overlap or are cut off, as the figure is really drawn."""
    boxes, draw = {}, Text.draw

    def noting(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            # An annotation's own extent would include its leader line.
            boxes[text] = Text.get_window_extent(text, renderer).padded(-figure.dpi / 144)

    with patch.object(Text, "draw", noting):
        figure.draw_without_rendering()
    assert boxes
    page = figure.bbox
    outside = [text for text, box in boxes.items() if not within(box, page)]
    pairs = [(a, b) for a, b in itertools.combinations(boxes, 2) if boxes[a].overlaps(boxes[b])]
    return [text.get_text() for text in outside] + [(a.get_text(), b.get_text()) for a, b in pairs]


def within(box, page):
    return page.contains(*box.min) and page.contains(*box.max)


def drawn_texts(figure):
    svg = io.BytesIO()
    with rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    texts = ElementTree.fromstring(svg.getvalue()).iterfind(".//{*}text")
    return {"".join(text.itertext()) for text in texts}


def test_the_check_sees_overlap_and_loss():
    figure = Figure()
    for place, text in ((0.5, "one"), (0.51, "two"), (0.99, "three")):
        figure.text(place, 0.5, text)
    assert faults(figure) == ["three", ("one", "two")]


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=[pytest.mark.slow] * (name not in QUICK)) for name in MAKERS]
)
def test_every_figure_is_legible(name):
    found = {title: faults(figure) for title, figure in dm.plot.figures(result(name)).items()}
    assert found
    assert {title: wrong for title, wrong in found.items() if wrong} == {}


@pytest.mark.slow
def test_figures_that_no_report_has_are_legible():
    for name in ("long labels", "364 layers"):
        assert faults(dm.plot.distances(result(name)).figure) == []
        assert faults(dm.plot.dendrogram(result(name)).figure) == []
    assert faults(dm.plot.disc(result("embed"), net=patchy()).figure) == []
    poster = dm.plot.reduction(result("364 layers"), most_labels=364)
    assert faults(poster) == []
    assert drawn_texts(poster) >= set(result("364 layers").layer.values)


SOLVE_AGAIN = """
import kiwisolver
from matplotlib._constrained_layout import make_layoutgrids
import daskmux as dm
from tests.plot.results import result
poster, kept = dm.plot.reduction(result("364 layers"), most_labels=364), []
for count in range(300):
    kept.append([kiwisolver.Variable() for _ in range(count % 60)][::2])
    make_layoutgrids(poster, None)
"""


@pytest.mark.slow
def test_a_poster_never_aborts_the_layout_solver():
    """The solver's path depends on memory addresses, and its failure ends the whole process."""
    ran = subprocess.run([sys.executable, "-c", SOLVE_AGAIN], cwd=ROOT, capture_output=True)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.slow
@pytest.mark.parametrize("path", ["noordin/file_list", "pierreauger", "fao_2015"])
def test_real_reductions_are_legible(data, path):
    for figure in dm.plot.figures(dm.reduce(dm.read(data / path))).values():
        assert faults(figure) == []


def test_labels_stay_literal_in_every_format():
    figure = dm.plot.figures(result("reduce"))["reduction"]
    assert drawn_texts(figure) >= set(AWKWARD)
    for kind, start in (("png", b"\x89PNG"), ("pdf", b"%PDF")):
        figure.savefig(saved := io.BytesIO(), format=kind, dpi=50)
        assert saved.getvalue().startswith(start)


def test_labels_stay_literal_in_titles_and_on_axes():
    assert drawn_texts(dm.plot.disc(result("embed"), "$x_{$").figure) >= {"$x_{$"}
    ax = dm.plot.angles(result("embed"), "=1+1", other_layer="$x_{$")
    assert drawn_texts(ax.figure) >= {"out-angle (rad) in $x_{$", "out-angle (rad) in =1+1"}


def test_shortened_labels_stay_distinct():
    texts, _ = labels.literal([*LONG, "short", "two\nlines"])
    assert len(set(texts)) == 8
    assert max(map(len, texts)) == 40
    assert all(f"kind {k}" in texts[k] for k in range(6))
    assert texts[-2:] == ["short", "two\\nlines"]


def test_letters_that_no_font_has_draw_no_warning(monkeypatch, caplog):
    fonts = [
        f for f in font_manager.fontManager.ttflist if f.name in ("DejaVu Sans", "STIXGeneral")
    ]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", fonts)
    labels._family_with.cache_clear()
    labels._advise_font.cache_clear()
    # DejaVu Sans has the first two, STIX the third, and neither has the others.
    names = ["Пшеница", "Maté", "\N{SCRIPT SMALL G}", "小麦", "大麦", "गेहूँ"]
    with caplog.at_level(logging.WARNING):
        figures = dm.plot.figures(dm.reduce(planted(names)))
        shown = drawn_texts(figures["reduction"])
        figures["entropy"].savefig(io.BytesIO(), format="pdf")
    labels._family_with.cache_clear()
    assert shown >= {*names[:3], "<5C0F><9EA6>", "<5927><9EA6>"}
    assert ["Install a font" in message for message in caplog.messages] == [True]
