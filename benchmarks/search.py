"""Exhaustive searches, stability, cuts and comparisons, against plain Python and NumPy."""

import tempfile
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.metrics import adjusted_rand_score

import daskmux as dm
from benchmarks.entropy import data_file, numpy_loop
from benchmarks.harness import Row, case, cores, in_new_process, long_case, seconds
from daskmux.analyses.stability import samples
from daskmux.kernels.partitions import counting, landscape, members, optimum, tally
from tests.analyses.exhaustive import reference
from tests.analyses.reduction import graphs, networks
from tests.analyses.reduction import reference as plain

GENERATOR_SAMPLE = 1_000_000
TEXTBOOK_LAYERS = 12


def tiny_layers(count: int) -> dm.Multiplex:
    return networks.independent(np.linspace(0.05, 0.7, count), 10)


def fao_layers(count: int) -> dm.Multiplex:
    fao = dm.read(data_file("fao"))
    return fao.select(layers=fao.layers[:count])


def warm_up() -> None:
    dm.exhaustive(dm.planted_multiplex(1700, groups=1, copies=3), landscape=True)


def generator_seconds(table: np.ndarray) -> float:
    """A plain generator's time for all partitions, from its first million. It bins nothing."""
    n_partitions, values = counting.bell(len(table).bit_length() - 1), table.tolist()
    sample = min(n_partitions, GENERATOR_SAMPLE)
    took = seconds(lambda: deque(islice(reference.running_qualities(values), sample), 0))
    return took * n_partitions / sample


def textbook_seconds(table: np.ndarray) -> float:
    """The plain dynamic programme's time, scaled up by 3 for each layer past the twelfth."""
    values = table[: 1 << TEXTBOOK_LAYERS].tolist()
    return seconds(lambda: reference.best_totals(values)) * 3 ** np.log2(len(table) / len(values))


def subset_seconds(net: dm.Multiplex, budget: float = 0.5) -> float:
    """A NumPy loop's time for the entropies of all subsets, from a random sample."""
    layers, times = plain.symmetric_layers(net), []
    layers = [layer.toarray() for layer in layers] if len(net.nodes) <= 400 else layers

    def entropy(included: np.ndarray) -> float:
        return plain.entropy(plain.density(sum(layers[k] for k in np.flatnonzero(included))))

    n_subsets = 2 ** len(layers) - 1
    for included in members(
        1 + np.random.default_rng(0).permutation(n_subsets)[:5000], len(layers)
    ):
        times.append(seconds(partial(entropy, included)))
        if sum(times) > budget:
            break
    return float(np.mean(times)) * n_subsets


def plain_search_seconds(net: dm.Multiplex, table: np.ndarray, with_landscape: bool) -> float:
    with cores(1):
        search = generator_seconds(table) if with_landscape else textbook_seconds(table)
        return subset_seconds(net) + search


def search_row(what: str, net: dm.Multiplex, with_landscape: bool = False) -> Row:
    results = []
    with cores(1):
        ours = seconds(lambda: results.append(dm.exhaustive(net, landscape=with_landscape)))
        if ours < 0.1:
            ours = seconds(lambda: dm.exhaustive(net, landscape=with_landscape), 5)
    theirs = plain_search_seconds(net, results[0]["subset_entropy"].values, with_landscape)
    return Row(what, ours, theirs, "NumPy and plain Python", "baseline scaled up from samples")


@case
def partition_kernels() -> Iterator[Row]:
    """The enumeration and the dynamic programme alone, on the same table as their baselines."""
    warm_up()
    table = dm.exhaustive(tiny_layers(15))["subset_entropy"].values
    edges, (shares,) = tally.bin_edges(-0.1, 1, 200), counting.share_out(15, 1)
    ours = seconds(lambda: landscape.score(table, shares, edges, 0.1, 10))
    note = f"{counting.bell(15) / ours / 1e6:,.0f} million a second; generator scaled up from 10^6"
    yield Row(
        "all partitions of 15 layers", ours, generator_seconds(table), "Python generator", note
    )
    for count in (12, 18, 20):
        table = dm.exhaustive(tiny_layers(count))["subset_entropy"].values
        frontier = optimum.first_frontier(table[len(table) // 2 :])
        ours = seconds(partial(optimum.best_partitions, frontier, table, 1e-9))
        note = "baseline scaled up from 12 layers" * (count > TEXTBOOK_LAYERS)
        yield Row(f"optimum of {count} layers", ours, textbook_seconds(table), "plain Python", note)


@case
def landscape_on_two_cores() -> Iterator[Row]:
    warm_up()
    search = partial(dm.exhaustive, tiny_layers(16), landscape=True)
    with cores(1):
        one = seconds(search)
    with cores(2):
        yield Row("landscape of 16 layers of 10 nodes", seconds(search), one, "one core")


@case
def exhaustive_shapes() -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(0)
    for count in (4, 9, 14):
        yield search_row(f"landscape, {count} layers of 10 nodes", tiny_layers(count), True)
    yield search_row("landscape, 13 equal layers", graphs.multiplex(*[graphs.path(10)] * 13), True)
    for count in (9, 12):
        yield search_row(f"optimum, {count} FAO layers", fao_layers(count))
    yield search_row("optimum, rattus", dm.read(data_file("rattus")))
    hubs = [graphs.star(1500) + graphs.random_graph(1500, 2, rng) for _ in range(4)]
    yield search_row("optimum, one hub, 4 × 1,500 nodes", graphs.multiplex(*hubs))
    sizes = [1000, 300, 60, 60, 8, 8, 8]
    unequal = [graphs.shuffled(graphs.random_graph(n, 4, rng), 1000, rng) for n in sizes]
    yield search_row("optimum, 7 layers of 8 to 1,000 nodes", graphs.multiplex(*unequal))


def command_row(what: str, net: dm.Multiplex, *options: str) -> Row:
    """From the command line into a store, on all cores, start-up and reading included."""
    warm_up()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        dm.write(net, folder / "net.mpx")
        command = ["-m", "daskmux", "exhaustive", "net.mpx", "-qo", "store", *options]
        wall, peak = in_new_process(command, folder)
        stored = sum(
            file.stat().st_size for file in (folder / "store").rglob("*") if file.is_file()
        )
        table = dm.open(folder / "store")["subset_entropy"].values
    theirs = plain_search_seconds(net, table, "--landscape" in options)
    note = f"peak {peak:,.0f} MB, store {stored / 1e6:.1f} MB; baseline on one core, from samples"
    return Row(what, wall, theirs, "NumPy and plain Python", note)


@long_case
def landscape_pierreauger() -> Iterator[Row]:
    yield command_row("landscape, pierreauger", dm.read(data_file("pierreauger")), "--landscape")


@long_case
def optimum_fao() -> Iterator[Row]:
    yield command_row("optimum, the first 20 FAO layers", fao_layers(20))


@long_case
def optimum_in_pieces() -> Iterator[Row]:
    yield command_row("optimum, 23 layers of 10 nodes", tiny_layers(23))


def run_rows(what: str, net: dm.Multiplex, runs: int) -> Iterator[Row]:
    """One run's share of a job, the observed network counted as one more, and no null."""
    resample = samples.resample(net, {"resample": "pairs", "keep": 0.9, "seed": 0}, 0)
    with cores(1):
        results = []
        ours = seconds(lambda: dm.stability(net, runs=runs, null_runs=0)) / (runs + 1)
        once = seconds(lambda: results.append(dm.reduce(resample)), 3 if ours < 0.3 else 1)
        looped, note = numpy_loop(resample, results[0]["linkage"].values, 0.4)
    yield Row(f"a run, {what}", ours, once, "dm.reduce of a resample")
    yield Row(f"a run, {what}", ours, looped, "NumPy loop", note)


@case
def stability_runs() -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(0)
    yield from run_rows("4 layers of 10 nodes", tiny_layers(4), 100)
    yield from run_rows("12 planted layers of 200 nodes", dm.planted_multiplex(), 50)
    yield from run_rows("36 FAO layers", fao_layers(36), 10)
    yield from run_rows("rattus", dm.read(data_file("rattus")), 10)
    yield from run_rows("20 dense matrices of 400 nodes", networks.cohorts(10, 400), 5)
    many = [graphs.shuffled(graphs.random_graph(8, 3, rng), 20, rng) for _ in range(300)]
    yield from run_rows("300 layers of 8 nodes", graphs.multiplex(*many), 5)


@long_case
def stability_fao() -> Iterator[Row]:
    warm_up()
    yield from run_rows("FAO", dm.read(data_file("fao")), 2)


@long_case
def stability_growth() -> Iterator[Row]:
    """From the command line into a store, on all cores, start-up and the 19 nulls included."""
    warm_up()
    with tempfile.TemporaryDirectory() as folder:
        dm.write(tiny_layers(100), Path(folder, "net.mpx"))
        for runs in (100, 1000):
            command = ["-m", "daskmux", "stability", "net.mpx", "-q", "--runs", runs, "-o", runs]
            wall, peak = in_new_process(command, Path(folder))
            yield Row(f"{runs:,} runs, 100 layers of 10 nodes", wall, note=f"peak {peak:,.0f} MB")


def cut_and_compare_rows(count: int) -> Iterator[Row]:
    points = np.random.default_rng(0).random((count, 3)) / 2
    net = tiny_layers(count)
    first = dm.reduce(net, distance=np.linalg.norm(points[:, None] - points, axis=2))
    second = dm.cut(first, n_groups=3)

    def plain_cut() -> None:
        hierarchy.cut_tree(first["linkage"].values, 3)

    def plain_compare() -> None:
        adjusted_rand_score(first["group"].values, second["group"].values)
        np.corrcoef([squareform(one["distance"].values) for one in (first, second)])

    ours = seconds(lambda: dm.cut(first, n_groups=3), 3)
    yield Row(f"cut, {count:,} layers", ours, seconds(plain_cut, 3), "SciPy's cut_tree")
    ours = seconds(lambda: dm.compare(first, second), 3)
    theirs = seconds(plain_compare, 3)
    yield Row(f"compare, {count:,} layers", ours, theirs, "scikit-learn and NumPy, by position")


@case
def cut_and_compare() -> Iterator[Row]:
    for count in (4, 300, 3000):
        yield from cut_and_compare_rows(count)
