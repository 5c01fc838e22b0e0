"""Figures and reports, against what a user would write with Matplotlib and SciPy."""

import io
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from matplotlib.figure import Figure
from scipy.cluster import hierarchy

import daskmux as dm
from benchmarks.harness import Row, case, in_new_process, path_from, seconds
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
