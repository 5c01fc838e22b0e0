"""Embedding against Mercator and B-Mercator, its accuracy and growth, and the correlations.

DASKMUX_MERCATOR and DASKMUX_BMERCATOR give the paths of the peers' programs.
"""

import os
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import xarray as xr

import daskmux as dm
from benchmarks.harness import Row, case, cores, in_new_process, long_case, path_from, seconds
from daskmux.kernels.embedding.graph import split_graph
from tests.analyses.geometry.networks import PEER_ERRORS, from_file, from_model, one_layer
from tests.analyses.geometry.reference import angles_of, kraskov_by_tree, mean_error


def _embedded(net: dm.Multiplex) -> tuple[xr.Dataset, float]:
    """The first layer of a default embedding, and its seconds on one core with warm kernels."""
    with cores(1):
        dm.embed(from_model(60, 0)[0], chains=1, sweeps=4)
        began = time.perf_counter()
        result = dm.embed(net)
        return result.isel(layer=0), time.perf_counter() - began


def _quality(layer: xr.Dataset, true: np.ndarray) -> str:
    return f"error {mean_error(angles_of(layer), true):.3f} rad, beta {layer.beta.item():.2f}"


def _peer_angles(program: Path, net: dm.Multiplex) -> tuple[np.ndarray, float]:
    """A peer's out- and in-angles, and its seconds. It is given the largest component."""
    directed, n = bool(net.directed[0]), len(net.nodes)
    graph = split_graph(net.source, net.target, directed)
    copies = graph.largest_component()
    inside = np.isin(net.source, graph.node[copies][graph.side[copies] == 0])
    edges = np.column_stack([net.source, net.target + n * directed])[inside]
    options = ["-d", "1", "-x", "-m"] if directed else []
    angles = np.full(n * (1 + directed), np.nan)
    with TemporaryDirectory() as folder:
        np.savetxt(Path(folder, "net.edge"), edges, "%d")
        spent = seconds(
            lambda: subprocess.run(
                [program, "-s", "1", *options, "net.edge"],
                cwd=folder,
                env=os.environ | {"OMP_NUM_THREADS": "1"},
                capture_output=True,
                check=True,
            )
        )
        for output in Path(folder).glob("net.inf_coord*"):
            copy, theta = np.loadtxt(output, usecols=(0, 2), unpack=True)
            angles[copy.astype(int)] = theta
    return np.resize(angles, 2 * n), spent


def _against(peer: str, variable: str, name: str) -> Iterator[Row]:
    program = path_from(variable)
    net, true = from_file(path_from("DASKMUX_DATA") / "geometric", name)
    layer, ours = _embedded(net)
    angles, theirs = _peer_angles(program, net)
    note = f"{_quality(layer, true)}; {peer}'s error {mean_error(angles, true):.3f} rad"
    yield Row(f"{name}, 4 chains on one core", ours, theirs, peer, note)


@long_case
def embed_bmercator() -> Iterator[Row]:
    """A directed layer of 1,000 nodes. B-Mercator is given its split graph."""
    yield from _against("B-Mercator", "DASKMUX_BMERCATOR", "directed_1000_a")


@long_case
def embed_mercator() -> Iterator[Row]:
    """An undirected layer of 1,000 nodes."""
    yield from _against("Mercator", "DASKMUX_MERCATOR", "undirected_1000_a")


@long_case
def embed_mercator_5000() -> Iterator[Row]:
    """An undirected layer of 5,000 nodes. Mercator takes minutes."""
    yield from _against("Mercator", "DASKMUX_MERCATOR", "undirected_5000")


@case
def embed_accuracy() -> Iterator[Row]:
    """Errors on the graphs of the data folder, whose coordinates are known."""
    for name in PEER_ERRORS:
        net, true = from_file(path_from("DASKMUX_DATA") / "geometric", name)
        layer, spent = _embedded(net)
        yield Row(name, spent, note=_quality(layer, true))


@long_case
def embed_fresh() -> Iterator[Row]:
    """Errors on 20 directed graphs of 1,000 nodes, drawn from the model with seeds 0 to 19."""
    found = []
    for net, true in (from_model(1000, seed) for seed in range(20)):
        layer, spent = _embedded(net)
        nmi = dm.correlation(layer, permutations=1).nmi_theta.item()
        found.append((mean_error(angles_of(layer), true), layer.beta.item(), spent, nmi))
    errors, betas, times, nmis = np.sort(found, axis=0).T
    note = (
        f"error: median {np.median(errors):.3f}, 19th {errors[-2]:.3f}, worst {errors[-1]:.3f} "
        f"rad; beta {betas[0]:.2f} to {betas[-1]:.2f}; NMI of the independent angles: "
        f"mean {nmis.mean():.4f}, most {nmis[-1]:.4f}"
    )
    yield Row("mean of 20 graphs", times.mean(), note=note)


@long_case
def embed_growth() -> Iterator[Row]:
    """One chain on directed layers of 500 to 50,000 nodes."""
    _embedded(from_model(60, 0)[0])
    earlier = None
    for n in (500, 5_000, 50_000):
        net, true = from_model(n, 0)
        with cores(1):
            began = time.perf_counter()
            layer = dm.embed(net, chains=1).isel(layer=0)
            spent = time.perf_counter() - began
        growth = f"; exponent {np.log10(spent / earlier):.2f}" if earlier else ""
        yield Row(f"{n:,} nodes, one chain", spent, note=_quality(layer, true) + growth)
        earlier = spent


@long_case
def embed_large() -> Iterator[Row]:
    """The command with its defaults on 50,000 nodes, on all cores: its error and peak memory."""
    net, true = from_model(50_000, 1)
    with TemporaryDirectory() as folder:
        dm.write(net, Path(folder, "net.csv"))
        command = ["-m", "daskmux", "embed", "net.csv", "--directed", "-q", "--out", "net.zarr"]
        spent, megabytes = in_new_process(command, Path(folder))
        layer = dm.open(Path(folder, "net.zarr")).isel(layer=0).load()
    layer = layer.assign_coords(node=layer.node.astype(int)).reindex(node=range(50_000))
    yield Row("50,000 nodes", spent, note=f"{_quality(layer, true)}; {megabytes:.0f} MB")


def _from_graph(graph: nx.Graph) -> dm.Multiplex:
    return one_layer(*np.array(graph.edges()).T, len(graph), graph.is_directed())


def _hub_and_leaves(n: int) -> dm.Multiplex:
    """A hub joined to all nodes, of which a tenth also form a ring."""
    graph = nx.star_graph(n - 1)
    graph.add_edges_from(nx.circulant_graph(n // 10, [1, 2]).edges())
    return _from_graph(graph)


def _unequal_layers(n: int) -> dm.Multiplex:
    models = dm.GeometricModel(n=n, layers=1), dm.GeometricModel(n=30, layers=n // 100)
    large, small = (model.sample(0).rows() for model in models)
    columns = map(np.concatenate, zip(large, small._replace(layer=small.layer + 1), strict=True))
    return dm.Multiplex.from_edges(*columns, nodes=n, layers=1 + n // 100, directed=True)


SHAPES: dict[str, tuple[int, Callable[[int], dm.Multiplex]]] = {
    "layers of 20 nodes": (20, lambda m: dm.GeometricModel(n=20, layers=m).sample(0)),
    "nodes, a fifth of all pairs joined": (
        40,
        lambda n: dm.GeometricModel(n=n, layers=1, mean_degree=n / 5).sample(0),
    ),
    "nodes, all joined to one hub": (2_000, _hub_and_leaves),
    "nodes in a random graph": (1_000, lambda n: _from_graph(nx.gnm_random_graph(n, 3 * n, 0))),
    "components": (1_000, lambda m: _from_graph(nx.caveman_graph(m, 4))),
    "nodes in one layer, and a tiny layer for each 100": (500, _unequal_layers),
}


@long_case
def embed_shapes() -> Iterator[Row]:
    """One chain on shapes that are unlike the model, at one size and at ten times that."""
    _embedded(from_model(60, 0)[0])
    for what, (size, make) in SHAPES.items():
        with cores(1):
            small, large = (
                seconds(lambda net=net: dm.embed(net, chains=1))
                for net in (make(size), make(10 * size))
            )
        yield Row(f"{size:,} {what}", small)
        yield Row(f"{10 * size:,} {what}", large, note=f"exponent {np.log10(large / small):.2f}")


@case
def embed_command() -> Iterator[Row]:
    """The commands on a tiny network, where start-up rules."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        dm.write(dm.GeometricModel(n=70).sample(0), folder / "net.csv")
        imports, _ = in_new_process(["-c", "import xarray, zarr, dask, numba, scipy.sparse"])
        for command in ("embed net.csv --directed -o e.zarr", "correlation e.zarr -o c.zarr"):
            arguments = ["-m", "daskmux", *command.split(), "-q", "--overwrite"]
            spent, megabytes = min(in_new_process(arguments, folder) for _ in range(2))
            what = f"daskmux {command.split()[0]}, 2 layers of 70 nodes"
            yield Row(what, spent, imports, "importing the libraries", f"{megabytes:.0f} MB")


@case
def correlation_sizes() -> Iterator[Row]:
    """All comparisons with 199 permutations. The baseline is timed on a few and scaled up."""
    dm.correlation(dm.GeometricModel(n=20).coordinates(), permutations=1)
    rng = np.random.default_rng(0)
    for layers, n in ((2, 100), (2, 1_000), (2, 10_000), (20, 100)):
        truth = dm.GeometricModel(n=n, layers=layers, g=0.5, v=0.5).coordinates()
        layer, estimates = truth.isel(layer=0), 200 * layers**2

        def plain(layer: xr.Dataset = layer) -> None:
            for kind in ("theta", "r"):
                x, y = layer[f"{kind}_out"].values, layer[f"{kind}_in"].values
                for _ in range(10):
                    kraskov_by_tree(x, rng.permutation(y), kind == "theta")

        with cores(1):
            ours = seconds(lambda truth=truth: dm.correlation(truth))
            theirs = seconds(plain, 2) * estimates / 10
        what = f"{layers} layers of {n:,} nodes"
        yield Row(what, ours, theirs, "SciPy's k-d tree", "baseline scaled from 20 estimates")
