"""A report as a file. `page/` has the tests that open it in a browser."""

import html
import shutil
import tarfile
import tracemalloc
from pathlib import Path

import fsspec
import pytest

import daskmux as dm
from daskmux.analyses.registry import all_analyses
from daskmux.plot.page.document import Glossary
from tests.cluster.processes import ROOT
from tests.plot.results import ANALYSES, MODEL, planted, result


def test_every_analysis_has_a_result_to_test_with():
    assert ANALYSES.keys() == all_analyses().keys()


def test_a_term_is_explained_once_where_it_first_stands():
    glossary = Glossary({"q": "quality", "pc": "threshold", "pc_peak": "peak", "cut": "groups"})
    assert glossary.new_in("A quick pc_peak") == {"pc_peak": "peak"}
    assert glossary.new_in("Cuts by q, and pc_peak") == {"q": "quality", "cut": "groups"}
    assert glossary.unexplained == {"pc": "threshold"}


def test_the_command_writes_beside_the_store_and_never_over_a_file(cli):
    dm.entropy(planted(), weighted=False, store="runs/a.b.zarr")
    page = Path("runs/a.b.html")
    assert cli("report", "runs/a.b.zarr/").stdout == f"{page.absolute()}\n"
    written = page.read_text(encoding="utf-8")
    assert ">weighted</th><td>False</td>" in written
    assert f"made with daskmux {dm.__version__}." in written
    page.write_text("mine")
    refused = cli("report", "runs/a.b.zarr")
    assert (refused.exit_code, page.read_text()) == (2, "mine")
    assert "--overwrite" in refused.stderr
    assert cli("report", "runs/a.b.zarr/", "--overwrite").exit_code == 0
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


def test_a_report_reads_no_single_curve(tmp_path):
    dm.reshuffle_test(MODEL.sample(), runs=4, store=tmp_path / "runs.zarr")
    found = dm.open(tmp_path / "runs.zarr")
    for name in ("largest", "second"):
        shutil.rmtree(tmp_path / "runs.zarr" / name / "c")
    dm.report(found, tmp_path / "runs.html")
    assert 'data-name="collapse"' in (tmp_path / "runs.html").read_text(encoding="utf-8")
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
def test_every_store_of_format_1_is_drawn_and_reported(tmp_path):
    with tarfile.open(ROOT / "tests/store/format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    stores = sorted(tmp_path.iterdir())
    assert stores
    for store in stores:
        dm.report(store, path := store.with_suffix(".html"))
        assert path.read_text(encoding="utf-8").count("<figure ") == len(dm.plot.figures(store)) > 0
