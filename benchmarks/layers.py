"""Redundancy, similarity and the test against chance: how right they are, and how fast."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.spatial.distance import squareform

import daskmux as dm
from benchmarks.harness import Row, case, cores, in_new_process, long_case, path_from, seconds
from daskmux.analyses.reduction.inputs import usable_layers
from daskmux.analyses.stability.chance import nearest_share, null_shares
from daskmux.kernels import trees
from tests.analyses.layers import battery

UUNET_METHODS = {
    "edge_jaccard": ("jaccard.edges", "all"),
    "node_jaccard": ("jaccard.actors", "all"),
    "degree_pearson": ("pearson.degree", "all"),
    "in_degree_pearson": ("pearson.degree", "in"),
    "out_degree_spearman": ("rho.degree", "out"),
}


def trade(name: str) -> dm.Multiplex:
    return dm.read(path_from("DASKMUX_DATA") / name / "fao_trade_multiplex.edges", directed=True)


def random_layers(n: int, layers: int, edges: int, states: int = 0) -> dm.Multiplex:
    """Random edges. With `states`, each of so many runs of layers has 90% of them in common."""
    random = np.random.default_rng(0)
    ends = random.integers(n, size=(2, layers, edges), dtype=np.int32)
    if states:
        common = random.integers(n, size=(2, states, edges))[
            :, np.arange(layers) * states // layers
        ]
        ends = np.where(random.random((layers, edges)) < 0.9, common, ends)
    layer = np.repeat(np.arange(layers, dtype=np.int32), edges)
    return dm.Multiplex.from_edges(
        layer, *ends.reshape(2, -1), nodes=n, layers=layers, directed=True
    )


def share_right(
    kinds: list, sizes: tuple[int, ...], noise: float, seeds: int, **options: float
) -> tuple[int, int]:
    right = []
    for kind in kinds:
        for n in sizes:
            for seed in range(seeds):
                net, truth = battery.draw(kind, n, noise, seed)
                right.append(np.array_equal(dm.redundancy(net, **options).group, truth))
    return sum(right), len(right)


def counted_row(what: str, count) -> Row:
    counts = []
    time = seconds(lambda: counts.extend(count()))
    return Row(what, time, note="{} of {}".format(*counts))


@long_case
def redundancy_battery() -> Iterator[Row]:
    """How often the default finds exactly the planted groups, by the share of edges moved."""
    grouped, sizes = [*battery.SEVERAL_GROUPS, battery.one_group], (60, 120, 240)
    for noise in (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4):
        yield counted_row(
            f"groups, {noise:.0%} moved", lambda x=noise: share_right(grouped, sizes, x, 5)
        )
    yield counted_row("no group", lambda: share_right(battery.NO_GROUP, sizes, 0, 20))
    for what, kinds, seeds in (("25% moved", grouped, 5), ("no group", battery.NO_GROUP, 20)):
        yield counted_row(
            f"{what}, threshold 0.4",
            lambda k=kinds, s=seeds: share_right(k, sizes, 0.25, s, threshold=0.4),
        )
    for n in (12, 20, 30):
        kinds = [battery.unrelated, battery.shared_hubs, battery.stars]
        for kind in kinds:
            yield counted_row(
                f"{kind.__name__}, {n} nodes", lambda k=kind, n=n: share_right([k], (n,), 0, 20)
            )


def beats_chance(net: dm.Multiplex, seed: int) -> bool:
    """The verdict of `stability` with 19 runs, stopping at the first null that scores as high."""
    layers = usable_layers(net, True).layers
    observed = nearest_share(layers)
    return all(max(null_shares(layers, seed, run)) < observed - trees.TIE for run in range(19))


def verdicts(make, count: int) -> tuple[int, int]:
    return sum(beats_chance(make(seed), seed) for seed in range(count)), count


@long_case
def chance_battery() -> Iterator[Row]:
    """How often the test against chance passes, without groups and with them."""
    groupless = [*battery.NO_GROUP, battery.one_group, battery.samples_of_one_graph]
    for kinds, count in ((groupless, 100), (battery.SEVERAL_GROUPS, 10)):
        for kind in kinds:
            yield counted_row(
                kind.__name__,
                lambda k=kind, c=count: verdicts(
                    lambda seed: battery.draw(k, 50, 0.25, seed)[0], c
                ),
            )


@long_case
def chance_trade() -> Iterator[Row]:
    """The test against chance on real trade, and on scrambled trade."""
    net = trade("fao_2015")
    for what, make, count in [
        ("fao_2015, flows dealt as they are", lambda seed: battery.dealt_at_random(net, seed), 60),
        ("fao_2015, by the layers null", dm.Reshuffled(net, "layers").sample, 60),
        ("fao_2015", lambda seed: net, 1),
        ("fao", lambda seed: trade("fao"), 1),
    ]:
        yield counted_row(what, lambda m=make, c=count: verdicts(m, c))


@case
def redundancy_fao() -> Iterator[Row]:
    """All pairs of FAO's layers, against the reduction."""
    net = trade("fao")
    with cores(1):
        dm.reduce(dm.planted_multiplex(200))
        ours, reduction = seconds(lambda: dm.redundancy(net), 3), seconds(lambda: dm.reduce(net))
    yield Row("fao", ours, reduction, "dm.reduce")


_UUNET = """
import json, sys, time
from uunet import multinet

path, names, methods = sys.argv[1], *map(json.loads, sys.argv[2:])
# uunet correlates over the nodes that are in both layers, unless the network is aligned.
nets = {aligned: multinet.read(path, aligned=aligned) for aligned in (False, True)}
for method, mode in methods:
    began = time.perf_counter()
    found = multinet.layer_comparison(nets["degree" in method], names, method=method, mode=mode)
    print(json.dumps([time.perf_counter() - began, found]))
"""


@long_case
def similarity_uunet() -> Iterator[Row]:
    """All pairs of FAO's layers, against uunet, with the largest difference of the values."""
    python, net = path_from("DASKMUX_UUNET"), trade("fao")
    plain = dm.Multiplex.from_edges(
        *net.without_loops().rows(), nodes=len(net.nodes), layers=len(net.layers), directed=True
    )
    names, methods = list(map(str, plain.layers)), list(UUNET_METHODS.values())
    with tempfile.TemporaryDirectory() as folder:
        dm.write(plain, path := Path(folder) / "fao.mpx")
        command = [python, "-c", _UUNET, path, json.dumps(names), json.dumps(methods)]
        lines = subprocess.check_output(command).splitlines()
    for measure, (baseline, theirs) in zip(UUNET_METHODS, map(json.loads, lines), strict=True):
        with cores(1):
            ours = seconds(lambda m=measure: dm.similarity(plain, measure=m), 3)
        difference = dm.similarity(plain, measure=measure).similarity.values - np.array(theirs)
        note = f"differs by {np.abs(squareform(difference, checks=False)).max():.1g}"
        yield Row(f"fao, {measure}", ours, baseline, "uunet", note)


@long_case
def layers_at_scale() -> Iterator[Row]:
    """Peak memory of a whole process, for few huge layers and for many small ones."""
    shapes = {
        "10⁶ nodes, 4 × 3·10⁶ edges": (10**6, 4, 3 * 10**6),
        "5,000 × 200 edges": (500, 5000, 200),
    }
    calls = ["redundancy(net)"]
    calls += [f"similarity(net, measure='{m}')" for m in ("edge_jaccard", "degree_spearman")]
    root = Path(__file__).parents[1]
    for what, shape in shapes.items():
        for call in calls:
            code = (
                "import daskmux as dm; from benchmarks.layers import random_layers;"
                f"net = random_layers{shape}; dm.summarize(dm.{call})"
            )
            wall, megabytes = in_new_process(["-c", code], cwd=root)
            yield Row(f"{what}, {call}", wall, note=f"{megabytes:,.0f} MB, start-up included")


@case
def redundancy_ordered() -> Iterator[Row]:
    """Windows of 200 edges among 500 nodes, in ten states or in none."""
    dm.redundancy(random_layers(500, 20, 200), ordered=True)
    for states in (10, 0):
        for windows in (1000, 10_000):
            net, found = random_layers(500, windows, 200, states), []
            with cores(1):
                time = seconds(lambda n=net, f=found: f.append(dm.redundancy(n, ordered=True)))
            note = f"{int(found[0].n_groups):,} segments"
            yield Row(f"{windows:,} windows, {states} states", time, note=note)
