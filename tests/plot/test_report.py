import html
import shutil
import tracemalloc
from pathlib import Path

import fsspec
import pytest

import daskmux as dm
from tests.plot.results import ANALYSES, AWKWARD, MODEL, planted, result

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on the PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a result's report. The test fails on any error, dialog or request."""
    page, path, events = browser.new_page(offline=True), tmp_path / "report.html", []
    for kind in ("console", "pageerror", "dialog"):
        page.on(kind, lambda event: events.append(str(event)))
    page.on("request", lambda request: events.append(request.url))

    def open_report(found):
        dm.report(found, path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert [event for event in events if not event.startswith("data:")] == [path.as_uri()]


@pytest.mark.slow
@pytest.mark.parametrize("name", ANALYSES)
def test_a_report_shows_its_summary_and_figures(opened, name):
    page, summary = opened(result(name)), dm.summarize(result(name))
    assert page.inner_text("h1") == summary.headline
    shown = page.text_content("main")
    for words in (*summary.findings, summary.method, *summary.citations):
        assert words in shown
    widths = page.eval_on_selector_all("img", "all => all.map(image => image.naturalWidth)")
    assert len(widths) == len(dm.plot.figures(result(name)))
    assert all(widths)
    assert page.locator("script").count() == 1
    assert page.evaluate("window.hacked") is None


def test_labels_stay_text_and_the_search_finds_them(opened):
    table = opened(result("reduce")).locator(".searchable").first
    names = table.locator("tbody tr:visible td:first-child")
    assert sorted(names.all_inner_texts()) == sorted(AWKWARD)
    rows = table.locator("tbody tr").all_inner_texts()
    for label in AWKWARD[:3]:
        table.locator("input").fill(label.upper())
        assert names.all_inner_texts() == [row.split("\t")[0] for row in rows if label in row]
        assert 0 < names.count() < 6
    table.locator("input").fill("absent")
    assert names.count() == 0
    assert table.locator("output").inner_text() == "0 of 6 rows"
    table.locator("input").fill("")
    assert names.count() == 6


def test_the_command_writes_beside_the_store_and_never_over_a_file(cli):
    dm.entropy(planted(), weighted=False, store="runs/a.b.zarr")
    page = Path("runs/a.b.html")
    assert cli("report", "runs/a.b.zarr/").stdout == f"{page.absolute()}\n"
    written = page.read_text(encoding="utf-8")
    assert "<td>weighted</td><td>False</td>" in written
    assert f"<td>daskmux</td><td>{dm.__version__}</td>" in written
    page.write_text("mine")
    refused = cli("report", "runs/a.b.zarr")
    assert (refused.exit_code, page.read_text()) == (2, "mine")
    assert "--overwrite" in refused.stderr
    assert cli("report", "runs/a.b.zarr", "--overwrite").exit_code == 0
    assert page.read_text(encoding="utf-8") == written


def test_a_failed_report_leaves_nothing(cli):
    assert cli("report", "absent.zarr").exit_code == 2
    with pytest.raises(dm.InputError, match="not a result"):
        dm.report(planted(), "report.html")
    assert list(Path().iterdir()) == []


def test_a_report_goes_to_a_url():
    dm.report(result("compare"), "memory://reports/compare.html")
    page = fsspec.filesystem("memory").cat("reports/compare.html").decode()
    assert dm.summarize(result("compare")).headline in html.unescape(page)


def test_long_tables_are_cut_and_say_so(tmp_path, monkeypatch):
    monkeypatch.setattr("daskmux.plot.report.MOST_ROWS", 4)
    dm.report(result("entropy"), tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "first 4 of 6 rows" in page
    assert page.partition("</table>")[0].count("<tr><td>") == 4


def test_an_embeddings_table_starts_with_the_largest_hub(tmp_path, monkeypatch):
    monkeypatch.setattr("daskmux.analyses.geometry.tables.MOST_NODES", 3)
    monkeypatch.setattr("daskmux.plot.report.LARGEST_SVG", 0)
    found = result("embed undirected")
    dm.report(found, tmp_path / "page.html")
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    hubs = found[["kappa_out", "theta_out"]].to_dataframe().dropna().kappa_out
    layer, node = hubs.idxmax()
    first = page.partition("The 3 largest hubs")[2].partition("<tbody>\n")[2]
    assert first.startswith(f"<tr><td>{node}</td><td>{layer}</td><td>{round(hubs.max(), 3):g}</td>")
    assert "data:image/png;base64,iVBOR" in page


def test_a_report_reads_no_single_curve(tmp_path):
    dm.reshuffle_test(MODEL.sample(), runs=4, store=tmp_path / "runs.zarr")
    found = dm.open(tmp_path / "runs.zarr")
    for name in ("largest", "second"):
        shutil.rmtree(tmp_path / "runs.zarr" / name / "c")
    dm.report(found, tmp_path / "runs.html")
    assert 'id="collapse"' in (tmp_path / "runs.html").read_text(encoding="utf-8")
    with pytest.raises(dm.JobError):
        found.largest.load()


@pytest.mark.slow
def test_a_report_on_100_000_runs_is_small_and_needs_little_memory(tmp_path):
    net = dm.GeometricModel(n=20).sample()
    sweep = {"coupling": [0, 0.25, 0.5, 1]}
    dm.robustness(net, attack="random", runs=25_000, sweep=sweep, store=tmp_path / "a.zarr")
    found = dm.open(tmp_path / "a.zarr")
    dm.report(result("sweep"), tmp_path / "imports.html")
    tracemalloc.start()
    dm.report(found, tmp_path / "a.html")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < found.largest.nbytes / 4
    assert (tmp_path / "a.html").stat().st_size < 10e6


@pytest.mark.slow
def test_a_report_on_fao_is_small_and_finds_a_product(data, opened, tmp_path):
    table = opened(dm.reduce(dm.read(data / "fao"))).locator(".searchable").first
    assert (tmp_path / "report.html").stat().st_size < 10e6
    assert table.locator("output").inner_text() == "364 of 364 rows"
    table.locator("input").fill("coffee roasted")
    assert "Coffee,_roasted" in table.locator("tbody tr:visible td:first-child").all_inner_texts()
