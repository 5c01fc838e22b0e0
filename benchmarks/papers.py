"""The experiments of the papers on robustness, whose results stand in docs/papers.md."""

import time
from collections.abc import Iterator

import xarray as xr

import daskmux as dm
from benchmarks.harness import Row, long_case, path_from

BOTH = {"connectivity": ["weak", "strong"]}
WITHIN_LAYERS = [
    (2000, 50, {"v": [0, 1], "g": [0, 0.25, 0.5, 0.75, 1]}),
    (2000, 50, {"coupling": [0, 0.5, 1], "g": [0, 1]}),
    (2000, 20, {"n": [500, 2000, 8000, 32000], "g": [0, 1]}),
    (2000, 50, {"layers": [1, 2, 3, 5], "g": [0, 1]}),
]
DIRECTED_PAIRS = {
    "celegans_connectome": (2, 3),
    "fao": (3, 24),
    "arabidopsis": (1, 2),
    "lazega": (1, 2),
}
UNDIRECTED_PAIRS = {
    "arxiv_netscience": (2, 6),
    "rattus": (1, 2),
    "celegans_connectome": (2, 3),
    "sacchcere": (1, 3),
}
KLEINEBERG = {"cascade": "mutual", "attack": "adaptive", "connectivity": "weak"}


@long_case
def paper_within_layers() -> Iterator[Row]:
    """Mean pc and pc_peak of the directed model, by its correlations within a layer."""
    for n, runs, sweep in WITHIN_LAYERS:
        began = time.perf_counter()
        result = dm.robustness(dm.GeometricModel(n=n), sweep=BOTH | sweep, runs=runs)
        yield from _rows(result[["pc_mean", "pc_peak_mean"]], began)


@long_case
def paper_reshuffled_targets() -> Iterator[Row]:
    """Real directed layers against reshuffles of their targets."""
    for name, layers in DIRECTED_PAIRS.items():
        net, began = _pair(name, layers), time.perf_counter()
        result = dm.reshuffle_test(net, sweep=BOTH, runs=999)
        found = result[["pc_mean", "p_value", "n_no_giant"]]
        yield from _rows(found, began, f"{name}, {len(net.nodes):,} nodes")


@long_case
def paper_across_layers() -> Iterator[Row]:
    """ΔN of the undirected model, by its angular correlation across layers."""
    sweep, began = {"n": [2000, 20_000], "cross_g": [0, 0.25, 0.5, 0.75, 1]}, time.perf_counter()
    result = dm.robustness(dm.GeometricModel(directed=False), sweep=sweep, runs=20, **KLEINEBERG)
    yield from _rows(result[["delta_n_mean", "delta_n_low", "delta_n_high"]], began)


@long_case
def paper_reshuffled_nodes() -> Iterator[Row]:
    """ΔN of real pairs of layers, against reshuffles of each layer's nodes."""
    for name, layers in UNDIRECTED_PAIRS.items():
        net, began = _pair(name, layers).binarize(), time.perf_counter()
        result = dm.reshuffle_test(net, by="nodes", runs=100, **KLEINEBERG)
        found = result[["delta_n_mean"]].assign(most=result.delta_n.max("run"))
        yield from _rows(found, began, f"{name} {net.layers}, {len(net.nodes):,} nodes")


def _pair(name: str, ids: tuple[int, int]) -> dm.Multiplex:
    """Two layers of a published multiplex, on the nodes that they share."""
    (file,) = (path_from("DASKMUX_DATA") / name).glob("*_multiplex.edges")
    net = dm.read(file, directed=True)
    return net.select(layers=[net.layers[id_ - 1] for id_ in ids], nodes="shared")


def _rows(values: xr.Dataset, began: float, subject: str = "model") -> Iterator[Row]:
    """A row for each point of a sweep. The time is that of the whole sweep."""
    took = time.perf_counter() - began
    for point, row in values.to_dataframe().iterrows():
        note = ", ".join(f"{name} {value:.3f}" for name, value in row.items())
        yield Row(f"{subject}: {point}", took, note=note)
