"""The worst attack, critical nodes, collective influence, and percolation against graph-tool."""

import subprocess
import tempfile
import time
from functools import partial

import numpy as np

import daskmux as dm
from benchmarks.harness import Row, case, cores, long_case, path_from, seconds
from tests.analyses.robustness.reference import least_area
from tests.analyses.robustness.test_critical_point import random_layers

OTHER_ATTACKS = ["adaptive", "degree", "betweenness", "core", "pagerank", "influence"]
OTHER_ATTACKS += ["local", "random"]
REAL = {
    "connectome": ("celegans_connectome", [1, 2], True),
    "law firm": ("lazega", [0, 1], True),
    "food trade": ("fao", [2, 23], True),
    "Arabidopsis": ("arabidopsis", [0, 1], True),
    "rat": ("rattus", [0, 1], True),
    "arXiv": ("arxiv_netscience", [1, 5], False),
}
"""The folder, the positions of two layers, and whether they are directed."""
RULES = [("isolation", "strong"), ("mutual", "weak")]


def networks():
    for name, (folder, layers, directed) in REAL.items():
        file = next((path_from("DASKMUX_DATA") / folder).rglob("*_multiplex.edges"))
        net = dm.read(file, directed=directed)
        yield name, net.select(layers=[net.layers[at] for at in layers], nodes="shared")
    yield "geometric model", dm.GeometricModel(n=1000).sample()
    yield "Erdős–Rényi", random_layers(np.random.default_rng(0), 1000, 6)


@long_case
def worst():
    """The mean area of two searches against that of every other attack, and a search's time."""
    ratios = {rule: [] for rule in RULES}
    for name, net in networks():
        for cascade, connectivity in RULES:
            call = partial(dm.robustness, net, cascade=cascade, connectivity=connectivity, runs=2)
            others = call(sweep={"attack": OTHER_ATTACKS}).area_mean.to_pandas()
            began = time.process_time()
            area = float(call(attack="worst").area_mean)
            ratios[cascade, connectivity].append(ratio := area / others["adaptive"])
            note = (
                f"area {area:.4f}; adaptive {others['adaptive']:.4f} ({ratio - 1:+.0%}); "
                f"next best {others.idxmin()} {others.min():.4f}"
            )
            what = f"{name}, N = {len(net.nodes):,}, {cascade}, {connectivity}"
            yield Row(what, (time.process_time() - began) / 2, note=note)
    for rule, found in ratios.items():
        yield Row(
            ", ".join(rule), 0, note=f"{np.mean(found) - 1:+.1%} against adaptive, on average"
        )


@long_case
def worst_optimum():
    """Ten searches on each of ten networks of 12 nodes, against the exact least area."""
    for cascade, connectivity in RULES:
        rule, sweep = (
            {"cascade": cascade, "connectivity": connectivity},
            {"attack": ["worst", "adaptive"]},
        )
        began, gaps = time.process_time(), []
        for seed in range(10):
            net = dm.GeometricModel(n=12, mean_degree=4).sample(seed)
            area = dm.robustness(net, **rule, sweep=sweep, runs=10, progress=False).area
            gaps.append(area.values / least_area(net, **rule) - 1)
        ours, adaptive = np.swapaxes(gaps, 0, 1)
        best = ours.min(axis=1)
        note = (
            f"one search is optimal in {(ours < 1e-9).mean():.0%}, and {ours.mean():.1%} above on "
            f"average; the best of ten in {(best < 1e-9).mean():.0%}, and at most {best.max():.1%} "
            f"above; adaptive is {adaptive.mean():.1%} above"
        )
        yield Row(f"{cascade}, {connectivity}", time.process_time() - began, note=note)


@case
def critical_nodes():
    """Two layers of 10^4 nodes on one core, against one call of `robustness` for each node."""
    net = dm.GeometricModel(n=10_000).sample()
    for cascade in ("isolation", "mutual", "giant", "union"):
        call = partial(dm.critical_nodes, net, cascade=cascade, progress=False)
        options = {"cascade": cascade, "cumulative": True, "runs": 1, "progress": False}
        nodes = [int(call().loss.idxmax()), *range(0, 10_000, 530)]
        with cores(1):
            ours = seconds(call, 2)
            calls = [partial(dm.robustness, net, attack=[node], **options) for node in nodes]
            np.testing.assert_allclose([one().jump_mean for one in calls], call().loss[nodes])
            theirs = np.mean([seconds(one) for one in calls]) * 10_000
        yield Row(cascade, ours, theirs, "one call for each node", "timed on 20 of the nodes")


@long_case
def influence():
    """The whole attack by collective influence on two layers of 10^6 nodes, on one core."""
    call = partial(dm.robustness, attack="influence", connectivity="weak", runs=1, progress=False)
    call(dm.GeometricModel(n=100))
    with cores(1):
        yield Row("N = 10^6", seconds(partial(call, dm.GeometricModel(n=10**6).sample())))


_GRAPH_TOOL = """
import sys, time
import numpy as np
import graph_tool
from graph_tool.topology import edge_percolation, vertex_percolation

edges, n, remove, runs = np.load(sys.argv[1]), int(sys.argv[2]), sys.argv[3], int(sys.argv[4])
graph, rng, times = graph_tool.Graph(n, directed=False), np.random.default_rng(0), []
graph.add_edge_list(edges)
for _ in range(3):
    began = time.perf_counter()
    for _ in range(runs):
        if remove == "edges":
            sizes = edge_percolation(graph, edges.take(rng.permutation(len(edges)), axis=0))[0]
        else:
            sizes = vertex_percolation(graph, rng.permutation(n))[0]
    times.append(time.perf_counter() - began)
print(min(times), sizes[len(sizes) // 2] / n)
"""


def against_graph_tool(remove):
    """Both sides draw a random order for each run. graph-tool's graph is built beforehand."""
    python = path_from("DASKMUX_GRAPH_TOOL")
    for n, runs in ((10**4, 100), (10**5, 10), (10**6, 1), (10**6, 5)):
        net = random_layers(np.random.default_rng(0), n, 6, layers=1)
        with tempfile.TemporaryDirectory() as folder:
            np.save(file := f"{folder}/edges.npy", np.c_[net.source, net.target].astype(np.uint64))
            command = [python, "-c", _GRAPH_TOOL, file, str(n), remove, str(runs)]
            theirs, half = map(float, subprocess.check_output(command, text=True).split())
        call = partial(
            dm.robustness, net, attack="random", remove=remove, runs=runs, progress=False
        )
        np.testing.assert_allclose(call().largest_mean.sel(p=0.5), half, atol=0.02)
        with cores(1):
            yield Row(f"N = {n:,}, runs = {runs}", seconds(call, 3), theirs, "graph-tool")


@case
def node_percolation():
    """One Erdős–Rényi layer of mean degree 6 on one core, against `vertex_percolation`."""
    yield from against_graph_tool("nodes")


@case
def edge_percolation():
    """The same with edges, against `edge_percolation`."""
    yield from against_graph_tool("edges")
