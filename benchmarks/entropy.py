"""Entropies and reductions, against a NumPy loop of `eigvalsh` on each matrix's active nodes."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from scipy import sparse
from threadpoolctl import threadpool_limits

import daskmux as dm
from benchmarks.harness import Row, case, cores, in_new_process, long_case, path_from, seconds
from daskmux.analyses.reduction.inputs import usable_layers
from daskmux.kernels import trees
from daskmux.kernels.entropy.reduction import layer_entropies
from tests.analyses.reduction import graphs, reference


def data_file(name: str) -> Path:
    return next((path_from("DASKMUX_DATA") / name).glob("*_multiplex.edges"))


def warm_up() -> None:
    net = dm.planted_multiplex(1700, groups=1, copies=3)
    dm.reduce(net)
    dm.reduce(net, method="estimate")


def numpy_loop(net: dm.Multiplex, tree: np.ndarray, budget: float) -> tuple[float, str]:
    """The loop's time for all of a reduction's entropies, from a sample of `budget` seconds.

    Matrices are drawn in proportion to their expected cost, which keeps the estimate unbiased.
    Reading, the layers' own densities, the tree and the sums of merged layers are left out.
    """
    layers = reference.symmetric_layers(net)
    active = np.array([layer.sum(axis=1) > 0 for layer in layers])
    small = len(net.nodes) <= 400
    layers = [layer.toarray() for layer in layers] if small else layers
    densities = [reference.density(layer) for layer in layers]
    first, second = np.triu_indices(len(layers))
    shared = active.astype(np.float32) @ active.T.astype(np.float32)
    pair_sizes = shared[first, first] + shared[second, second] - shared[first, second]
    branches = trees.branches(tree)
    sizes = np.r_[pair_sizes, [active[branch].any(axis=0).sum() for branch in branches]]
    weights = sizes**3 + 300 * sizes**2 + 1e5

    def timed(index: int) -> float:
        if index >= len(first):
            rho = reference.density(sum(layers[k] for k in branches[index - len(first)]))
            return seconds(lambda: reference.entropy(rho))
        a, b = densities[first[index]], densities[second[index]]
        return seconds(lambda: reference.entropy((a + b) / 2))

    spent, rates = 0.0, []
    for index in np.random.default_rng(0).choice(len(sizes), 200_000, p=weights / weights.sum()):
        spent += (took := timed(index))
        rates.append(took / weights[index])
        if spent > budget:
            break
    note = f"loop scaled up from {len(rates):,} draws among {len(sizes):,} entropies"
    return float(np.mean(rates) * weights.sum()), note


def against_numpy(
    what: str,
    net: dm.Multiplex,
    budget: float = 1.5,
    describe: Callable[[xr.Dataset], str] = lambda result: "",
) -> Row:
    results = []
    with cores(1):
        ours = seconds(lambda: results.append(dm.reduce(net)))
        if ours < 1:
            ours = seconds(lambda: dm.reduce(net), repeats=2)
        theirs, note = numpy_loop(net, results[0]["linkage"].values, budget)
    return Row(what, ours, theirs, "NumPy loop", f"{note}{describe(results[0])}")


@case
def reduce_fao() -> Iterator[Row]:
    warm_up()
    net = dm.read(data_file("fao"))
    yield (one_core := against_numpy("FAO", net, budget=4))
    with cores(2):
        yield Row("FAO, two cores", seconds(lambda: dm.reduce(net)), one_core.seconds, "one core")
    with cores(1):
        ours = seconds(lambda: dm.reduce(net, linkage="recompute"))
    yield Row("FAO, linkage recompute", ours, one_core.seconds, "Ward's linkage")

    rng = np.random.default_rng(0)
    for count in (36, 120):
        chosen = [net.adjacency(net.layers[k]) for k in rng.choice(364, count, replace=False)]
        subset = graphs.multiplex(*(graphs.reweighted(layer, 6, rng) for layer in chosen))
        yield against_numpy(f"{count} random FAO layers, random weights", subset, budget=1)
    yield against_numpy("FAO 2015", dm.read(data_file("fao_2015")), budget=1)


_AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2",
    "OPENBLAS_CORETYPE": "Haswell",
    "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
}


@case
def reduce_fao_avx2() -> Iterator[Row]:
    """In a new process, with both sides held to AVX2."""
    script = (
        "import json, sys; from benchmarks.entropy import *; warm_up();"
        "print(json.dumps(vars(against_numpy('FAO', dm.read(sys.argv[1]), budget=4))))"
    )
    command = [sys.executable, "-c", script, data_file("fao")]
    printed = subprocess.check_output(
        command, cwd=Path(__file__).parents[1], env=os.environ | _AVX2
    )
    yield Row(**json.loads(printed))


@case
def reduce_proteins() -> Iterator[Row]:
    warm_up()
    for name in ("rattus", "celegans_genetic", "arabidopsis"):
        yield against_numpy(name, dm.read(data_file(name)))


@long_case
def reduce_yeast() -> Iterator[Row]:
    warm_up()
    yield against_numpy("sacchcere", dm.read(data_file("sacchcere")), budget=10)


@long_case
def reduce_rewired() -> Iterator[Row]:
    warm_up()

    def describe(result: xr.Dataset) -> str:
        q, branches = result["q"].values, trees.branches(result["linkage"].values)
        first = ", ".join("+".join(result["layer"].values[branch]) for branch in branches[:4])
        falls = f"q falls at {(np.diff(q) < 0).sum()} of {len(branches)} merges, from {q[0]:.4f}"
        return f"; {falls}; first merges {first}"

    yield against_numpy("rewiring, 20 × 5,000 nodes", dm.rewired_multiplex(), 5, describe)


@long_case
def reduce_memory() -> Iterator[Row]:
    """From the command line, on all cores, start-up and reading included."""
    warm_up()
    for name in ("fao", "arxiv_netscience", "homo"):
        with tempfile.TemporaryDirectory() as folder:
            wall, peak = in_new_process(
                ["-m", "daskmux", "reduce", data_file(name), "-q"], Path(folder)
            )
        yield Row(f"daskmux reduce, {name}", wall, note=f"peak {peak:,.0f} MB")


@case
def reduce_odd_shapes() -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(0)
    sparse_layer = partial(graphs.random_graph, rng=rng)

    def hub() -> sparse.csr_array:
        return graphs.star(2500) + sparse_layer(2500, 2)

    def islands() -> sparse.csr_array:
        return graphs.beside(*(sparse_layer(10, 3) for _ in range(200)))

    sizes = [2500, 600, *[60] * 10, *[8] * 100]
    shapes = {
        "one hub joined to all, 4 × 2,500 nodes": [hub() for _ in range(4)],
        "200 components, 6 × 2,000 nodes": [islands() for _ in range(6)],
        "112 layers of 8 to 2,500 nodes": [
            graphs.shuffled(sparse_layer(n, 5), 2500, rng) for n in sizes
        ],
        "two dense layers of 3,000 nodes": [sparse_layer(3000, 1000) for _ in range(2)],
        "two layers of 4,000 nodes": [sparse_layer(4000, 6) for _ in range(2)],
    }
    for what, layers in shapes.items():
        yield against_numpy(what, graphs.multiplex(*layers), budget=0.5)


@long_case
def reduce_many_layers() -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(0)
    for count in (300, 3000):
        layers = [graphs.shuffled(graphs.random_graph(8, 3, rng), 20, rng) for _ in range(count)]
        yield against_numpy(f"{count:,} layers of 8 nodes among 20", graphs.multiplex(*layers), 0.5)


@long_case
def reduce_dense_matrices() -> Iterator[Row]:
    warm_up()
    rng = np.random.default_rng(0)
    for count in (20, 200):
        layers = [np.triu(rng.random((400, 400)), 1) for _ in range(count)]
        yield against_numpy(f"{count} dense matrices of 400 nodes", graphs.multiplex(*layers), 1)


def single_entropies(sizes: tuple[int, ...]) -> Iterator[Row]:
    """The time per entropy as a task meets it: small ones come a hundred to a call."""
    warm_up()
    rng = np.random.default_rng(0)
    for n in sizes:
        copies, repeats = (100, 10) if n <= 100 else (1, 3 if n <= 1300 else 1)
        for mean_degree in sorted({4, min(n, 20), n}):
            graph = graphs.random_graph(n, mean_degree, rng) + graphs.path(n)
            net = graphs.multiplex(*[graph] * copies)
            layers = usable_layers(net, True).layers
            rho = reference.density(reference.symmetric_layers(net)[0]).toarray()
            with cores(1):
                ours = seconds(partial(layer_entropies, layers), repeats) / copies
                theirs = seconds(partial(reference.entropy, rho), repeats)
            yield Row(f"{n:,} nodes, {graph.nnz:,} edges", ours, theirs, "NumPy")


@case
def entropy_by_size() -> Iterator[Row]:
    yield from single_entropies((10, 30, 100, 300, 460, 1000, 2000, 2500))


@long_case
def entropy_of_5000_nodes() -> Iterator[Row]:
    yield from single_entropies((5000,))


@long_case
def reduce_estimate() -> Iterator[Row]:
    """In a new process, on all cores, start-up and generating the network included."""
    warm_up()
    script = (
        "import sys, numpy, daskmux; from tests.analyses.reduction import graphs;"
        "rng = numpy.random.default_rng(0);"
        "layers = (graphs.random_graph(int(sys.argv[1]), 6, rng) for _ in range(4));"
        "daskmux.reduce(graphs.multiplex(*layers), method='estimate')"
    )
    for n in (100_000, 1_000_000):
        wall, peak = in_new_process(["-c", script, n], Path(__file__).parents[1])
        yield Row(f"estimate, 4 × {n:,} nodes, mean degree 6", wall, note=f"peak {peak:,.0f} MB")


@long_case
def supra_entropy_arabidopsis() -> Iterator[Row]:
    """On two cores each. Ours is the whole call, and NumPy's only the eigenvalues."""
    warm_up()
    net = dm.read(data_file("arabidopsis"), directed=True).couple(1.0)
    matrix = net.without_loops().supra_adjacency()
    rho = reference.density(matrix + matrix.T)
    found = {}
    with cores(2):
        ours = seconds(lambda: found.update(ours=dm.entropy(net, supra=True).supra_entropy), 3)
    with threadpool_limits(2):
        theirs = seconds(lambda: found.update(theirs=reference.entropy(rho)))
    note = f"they differ by {abs(float(found['ours']) - found['theirs']):.1e} bits"
    what = f"supra-entropy, {np.count_nonzero(rho.diagonal()):,} active rows"
    yield Row(what, ours, theirs, "NumPy", note)
