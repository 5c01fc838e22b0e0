"""The geometric model, single curves, and large sweeps."""

import math
import tempfile
from functools import partial
from pathlib import Path

import dask.system
import numpy as np

import daskmux as dm
from benchmarks.harness import Row, Skip, case, cores, in_new_process, long_case, seconds
from tests.analyses.robustness import scipy_loops
from tests.analyses.robustness.test_interdependence import partly_dependent

LOOP = "loop over SciPy's connected_components"
RULES = [
    ("isolation", "weak"),
    ("isolation", "strong"),
    ("mutual", "weak"),
    ("mutual", "strong"),
    ("giant", "weak"),
    ("giant", "strong"),
]


def race(what, net, cascade, connectivity, attack="degree", points=101, sampled=None, runs=1):
    """Time whole calls against the plain loop, which gets its order free, and compare the curves.

    The loop treats each p alike, so `sampled` evenly spread points of one run stand for all.
    """
    p, rule = np.linspace(1, 0, points), {"cascade": cascade, "connectivity": connectivity}
    call = partial(dm.robustness, net, **rule, attack=attack, p=p, runs=runs, progress=False)
    at = ((np.arange(sampled) + 0.5) * points / sampled).astype(int) if sampled else slice(None)
    loop = scipy_loops.adaptive_curve if attack == "adaptive" else scipy_loops.curve
    with cores(1):
        drawn, found = dm.replay(net, **rule, attack=attack), []
        ours = seconds(lambda: found.append(call()), 2)
        arguments = cascade, connectivity, drawn.order, np.ones(len(net.nodes), bool), p[at]
        theirs = seconds(lambda: found.append(loop(net, *arguments)))
    np.testing.assert_allclose(found[-1][0], found[0].largest[0, at])
    scaled = [f"{sampled} of {points} points"] if sampled else []
    if runs > 1:
        scaled.append(f"1 of {runs} runs")
    note = f"loop timed on {' in '.join(scaled)}" if scaled else ""
    what = f"{what}, {cascade}, {connectivity}, {attack}"
    return Row(what, ours, theirs * runs * points / len(p[at]), LOOP, note)


@case
def generate():
    """One layer of 10^6 nodes on one core, against NetworKit's hyperbolic generator at T = 0."""
    try:
        import networkit
    except ImportError:
        raise Skip("networkit is not installed") from None
    networkit.setNumberOfThreads(1)
    networkit.setSeed(1, False)
    dm.GeometricModel(n=100).sample()
    model, made = dm.GeometricModel(n=10**6, layers=1), []
    # Its edges are undirected, so degree 12 gives as many as out-degree 6 does here.
    peer = networkit.generators.HyperbolicGenerator(10**6, k=12, gamma=2.6, T=0)
    theirs = seconds(lambda: made.append(peer.generate().numberOfEdges()), 2)
    ours = seconds(model.sample, 2)
    rates = f"{model.n_edges / ours / 1e6:.1f} against {made[0] / theirs / 1e6:.1f} million edges/s"
    yield Row("N = 10^6", ours, theirs * model.n_edges / made[0], "NetworKit", rates)


@case
def curves():
    """501 points on two layers of 10^5 nodes, on one core."""
    net = dm.GeometricModel(n=100_000).sample()
    for rule in RULES:
        yield race("N = 10^5", net, *rule, points=501, sampled=20)


@case
def curves_dependent():
    """101 points on two random layers of 10^5 nodes that partly need each other, on one core."""
    net, table = partly_dependent(100_000, 4, 0.8, 0.9)
    p, at = np.linspace(1, 0, 101), slice(2, None, 5)
    for cascade in ("isolation", "giant"):
        options = {"cascade": cascade, "attack": "random", "dependencies": table}
        call, found = partial(dm.robustness, net, **options, runs=1, progress=False), []
        with cores(1):
            order = dm.replay(net, **options).order
            ours = seconds(call, 2)
            loop = partial(scipy_loops.dependent_curve, net, cascade, table.values, order, p[at])
            theirs = seconds(lambda: found.append(loop()))  # noqa: B023
        np.testing.assert_allclose(found[0], call().largest[0, at])
        note = "loop timed on 20 of 101 points"
        yield Row(f"N = 10^5, {cascade}", ours, theirs * 101 / 20, LOOP, note)


@case
def curves_adaptive():
    """The adaptive attack, whose plain loop is too slow for a large network."""
    net = dm.GeometricModel(n=2000).sample()
    for rule in RULES:
        yield race("N = 2,000", net, *rule, attack="adaptive")


@case
def curves_small():
    """The default job of 100 runs on networks as small as most real ones."""
    for n in (70, 1000):
        for rule in RULES[1::2]:
            yield race(f"N = {n:,}", dm.GeometricModel(n=n).sample(), *rule, runs=100)


def odd_shapes():
    rng, n = np.random.default_rng(0), 20_000

    def multiplex(n, *layers):
        keys = [np.unique((source * n + target)[source != target]) for source, target in layers]
        layer = np.repeat(np.arange(len(layers)), list(map(len, keys)))
        ends = np.divmod(np.concatenate(keys), n)
        return dm.Multiplex.from_edges(layer, *ends, nodes=n, layers=len(layers), directed=True)

    def random(n, edges):
        return rng.integers(0, n, (2, edges))

    def clusters():
        return np.arange(6 * n) // 600 * 100 + random(100, 6 * n)

    def ring(step):
        here, there = np.arange(n), (np.arange(n) + step) % n
        return np.array([[*here, *there], [*there, *here]])

    spokes = np.array([np.zeros(n, int), np.arange(n)])
    hub = np.hstack([spokes, spokes[::-1]])
    shapes = {
        "one hub, N = 20,000": (n, hub, np.hstack([hub, random(n, n)])),
        "200 components of 100": (n, clusters(), clusters()),
        "two rings of 20,000": (n, ring(1), np.hstack([ring(1), ring(7)])),
        "layers of 400,000 and 40,000 edges": (n, random(n, 20 * n), random(n, 2 * n)),
        "3,000 layers of 20 nodes": (20, *(random(20, 150) for _ in range(3000))),
        "20 dense layers of 400": (400, *(random(400, 100_000) for _ in range(20))),
    }
    for what, shape in shapes.items():
        yield what, multiplex(*shape)


@case
def curves_odd():
    """Shapes that nothing was tuned to, under random attack."""
    for what, net in odd_shapes():
        for rule in RULES[1::2]:
            sampled = 2 if len(net.layers) > 100 else 10
            yield race(what, net, *rule, attack="random", sampled=sampled)


@case
def curves_growth():
    """A run on the model, the draw included, at N and 10 N."""
    rules = [{"cascade": cascade} for cascade in ("isolation", "mutual", "giant")]
    for rule in [*rules, {"cascade": "giant", "attack": "adaptive"}]:
        call = partial(dm.robustness, **rule, runs=1, progress=False)
        call(dm.GeometricModel(n=100))
        with cores(1):
            small, large = (
                seconds(partial(call, dm.GeometricModel(n=n)), 2) for n in (10**4, 10**5)
            )
        note = f"{small:.3f} s at N = 10^4; exponent {math.log10(large / small):.2f}"
        yield Row(f"N = 10^5, {', '.join(rule.values())}", large, note=note)


@long_case
def curves_million():
    """Time and peak memory of a whole process that draws and attacks two layers of 10^6 nodes."""
    for cascade in ("isolation", "mutual", "giant"):
        call = f"dm.robustness(dm.GeometricModel(n={{}}), runs=1, cascade={cascade!r})"
        script = f"import daskmux as dm; {call}"
        base, tenth = (in_new_process(["-c", script.format(n)])[1] for n in (100, 10**5))
        wall, peak = in_new_process(["-c", script.format(10**6)])
        growth = math.log10((peak - base) / (tenth - base))
        yield Row(f"N = 10^6, {cascade}", wall, note=f"{peak:.0f} MB; memory exponent {growth:.2f}")


_TIMED_SWEEP = """
import pathlib, sys, time
import daskmux as dm
from daskmux.analyses.robustness import plan as attack_plan

def timed(*arguments, simulate=attack_plan.simulate):
    began = time.thread_time()
    result = simulate(*arguments)
    spent.append(time.thread_time() - began)
    return result

spent, attack_plan.simulate = [], timed
model, sweep = dm.GeometricModel(n=1000), {"g": [0, 0.25, 0.5, 0.75, 1], "v": [0, 1]}
dm.robustness(model, runs=1)
spent.clear()
began = time.perf_counter()
dm.robustness(model, sweep=sweep, runs=int(sys.argv[2]), store=sys.argv[1], progress=False)
wall = time.perf_counter() - began
pathlib.Path(sys.argv[1] + ".txt").write_text(f"{wall} {sum(spent)}")
"""


def timed_sweep(runs, store):
    _, peak = in_new_process(["-c", _TIMED_SWEEP, store, runs // 10])
    wall, attacking = map(float, Path(f"{store}.txt").read_text().split())
    threads = dask.system.CPU_COUNT
    note = f"{attacking / wall / threads:.0%} of {threads} cores in runs; peak {peak:.0f} MB"
    return Row(f"{runs:,} runs at N = 1,000, into a store", wall, note=note)


@case
def sweep():
    """10,000 runs on all cores: the share of time in drawing and attacking, and peak memory."""
    with tempfile.TemporaryDirectory() as folder:
        yield timed_sweep(10_000, f"{folder}/sweep.zarr")


@long_case
def sweep_large():
    """The same with 100,000 runs."""
    with tempfile.TemporaryDirectory() as folder:
        yield timed_sweep(100_000, f"{folder}/sweep.zarr")
