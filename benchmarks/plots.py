"""Figures and reports, against what a user would write with Matplotlib and SciPy."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import daskmux as dm
from benchmarks.harness import Row, Skip, case, in_new_process, long_case, path_from, seconds
from daskmux.plot.canvas import off_screen

IMPORTS = "import matplotlib.figure, scipy.cluster.hierarchy, xarray, zarr"


def _tiny_layers(count: int) -> dm.Multiplex:
    rng = np.random.default_rng(0)
    layer = np.repeat(np.arange(count), 12)
    source, target = rng.integers(0, 6, len(layer)), rng.integers(6, 12, len(layer))
    labels = [f"product number {k}" for k in range(count)]
    return dm.Multiplex.from_edges(layer, source, target, nodes=12, layers=labels, directed=True)


def _saved(draw, result: xr.Dataset) -> None:
    with off_screen():
        draw(result).figure.savefig(io.BytesIO(), format="png", dpi=150)


def _plain_reduction(result: xr.Dataset) -> Figure:
    """SciPy's dendrogram, which names every leaf, with a heat map and q."""
    figure = Figure((8, 8), layout="constrained")
    axes = figure.subplot_mosaic("tm;qq")
    labels, linkage = result["layer"].values, result["linkage"].values
    order = hierarchy.dendrogram(linkage, labels=labels, orientation="left", ax=axes["t"])["leaves"]
    figure.colorbar(axes["m"].imshow(result["distance"].values[np.ix_(order, order)]))
    axes["q"].plot(result["q"].values)
    return figure


def _plain_collapse(result: xr.Dataset):
    """Means and intervals from the single curves."""
    ax, curves = Figure(layout="constrained").add_subplot(), result["largest"].values
    for coupling, runs in zip(result["coupling"].values, curves, strict=True):
        mean, margin = runs.mean(axis=0), 1.96 * runs.std(axis=0) / np.sqrt(len(runs))
        ax.plot(result["p"], mean, label=coupling)
        ax.fill_between(result["p"], mean - margin, mean + margin, alpha=0.2)
    ax.legend()
    return ax


def _sweep(runs: int, store: Path) -> Path:
    sweep = {"coupling": [0, 0.25, 0.5, 1]}
    net = dm.GeometricModel(n=20).sample()
    dm.robustness(net, attack="random", runs=runs // 4, sweep=sweep, store=store, progress=False)
    return store


def _report_row(what: str, store: Path, imports: float) -> Row:
    wall, peak = in_new_process(["-m", "daskmux", "report", store])
    note = f"{store.with_suffix('.html').stat().st_size / 1e6:.2f} MB page, {peak:.0f} MB peak"
    return Row(f"daskmux report, {what}", wall, imports, "importing its libraries", note)


@case
def figure_of_reduction() -> Iterator[Row]:
    for count in (4, 36, 364, 3000):
        result = dm.reduce(_tiny_layers(count), progress=False)
        repeats = 2 if count < 100 else 1
        ours = seconds(partial(_saved, dm.plot.reduction, result), repeats)
        if count < 3000:
            plain = seconds(partial(_saved, _plain_reduction, result), repeats)
            yield Row(f"PNG of {count} layers", ours, plain, "SciPy's dendrogram and imshow")
        else:
            yield Row(f"PNG of {count:,} layers", ours)


@case
def figure_of_collapse() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        for runs in (10_000, 100_000):
            store = _sweep(runs, Path(folder, f"{runs}.zarr"))
            ours, plain = (
                seconds(lambda draw=draw, store=store: _saved(draw, dm.open(store)), 2)
                for draw in (dm.plot.collapse, _plain_collapse)
            )
            yield Row(f"PNG of {runs:,} stored runs", ours, plain, "averaging the stored curves")


@case
def report_of_sweep() -> Iterator[Row]:
    imports, _ = in_new_process(["-c", IMPORTS])
    with tempfile.TemporaryDirectory() as folder:
        for runs in (10_000, 100_000):
            yield _report_row(f"{runs:,} runs", _sweep(runs, Path(folder, f"{runs}.zarr")), imports)


@case
def report_of_reduction() -> Iterator[Row]:
    data, (imports, _) = path_from("DASKMUX_DATA"), in_new_process(["-c", IMPORTS])
    with tempfile.TemporaryDirectory() as folder:
        for name, path in (("Noordin", "noordin/file_list"), ("FAO", "fao")):
            store = Path(folder, f"{name}.zarr")
            dm.reduce(dm.read(data / path), store=store, progress=False)
            yield _report_row(name, store, imports)


# Runs in the page, whose own clock leaves out the delays of Playwright's polling.
SEARCH_ONCE_DRAWN = """
window.times = [];
new MutationObserver(([{ target }]) => {
  if (target !== document.querySelector("figure") || target.ariaBusy === "true") return;
  times.push(performance.now() / 1000);
  const field = target.querySelector("input[type=search]");
  if (times.length > 1) return;
  if (!field) return times.push(times[0]);
  field.value = QUERY;
  field.dispatchEvent(new Event("change"));
}).observe(document, { subtree: true, attributeFilter: ["aria-busy"] });
"""


def _opening_row(what: str, result: xr.Dataset, name: str) -> Row:
    """From opening the page in a running Chromium until a search in its first figure is drawn."""
    if not (chromium := shutil.which("chromium")):
        raise Skip("chromium is not on the PATH")
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        dm.report(result, path := Path(folder, "page.html"))
        browser, times = playwright.chromium.launch(executable_path=chromium), []
        for _ in range(3):
            page = browser.new_page()
            page.add_init_script(SEARCH_ONCE_DRAWN.replace("QUERY", repr(name)))
            page.goto(path.as_uri())
            while len(page.evaluate("times")) < 2:
                page.wait_for_timeout(500)
            times.append(page.evaluate("times"))
            page.close()
        drawn, answered = np.median(times, axis=0)
        note = f"{path.stat().st_size / 1e6:.2f} MB; first figure after {drawn:.2f} s; median of 3"
    return Row(f"opening the page of {what}", answered, note=note)


@case
def page_of_fao() -> Iterator[Row]:
    result = dm.reduce(dm.read(path_from("DASKMUX_DATA") / "fao"), progress=False)
    yield _opening_row("FAO, and finding a product", result, "coffee roasted")


@long_case
def pages_of_large_results() -> Iterator[Row]:
    yield _opening_row("3,000 layers", dm.reduce(_tiny_layers(3000), progress=False), "number 2999")
    net = dm.GeometricModel(n=50_000, layers=1).sample()
    yield _opening_row("50,000 nodes", dm.embed(net, chains=1, sweeps=4, progress=False), "7")
    with tempfile.TemporaryDirectory() as folder:
        yield _opening_row("100,000 runs", dm.open(_sweep(100_000, Path(folder, "a.zarr"))), "")
