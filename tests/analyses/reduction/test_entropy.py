"""Every route to an entropy, against closed forms and LAPACK's eigenvalues."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import daskmux as dm
from daskmux.analyses.reduction.inputs import usable_layers
from daskmux.kernels.entropy import cost, exact, quadrature
from daskmux.kernels.entropy.estimate import entropy_samples
from daskmux.kernels.entropy.layers import single_layers
from tests.analyses.reduction import graphs, reference

DENSE, SPARSE = 1e-11, 3e-9


def entropy_of(graph):
    return dm.entropy(graphs.multiplex(graph))["entropy"].item()


def lapack_entropy(graph):
    return reference.entropy(reference.density(graph + graph.T))


def path_spectrum(n):
    return 2 - 2 * np.cos(np.pi * np.arange(n) / n)


SPECTRA = {
    graphs.star: lambda n: np.r_[np.ones(n - 2), n],
    graphs.path: path_spectrum,
    graphs.clique: lambda n: np.ones(n - 1),
    graphs.grid: lambda side: np.add.outer(path_spectrum(side), path_spectrum(side)).ravel(),
}


@pytest.mark.parametrize(
    ("shape", "size", "tolerance"),
    [
        *((shape, n, DENSE) for shape in (graphs.star, graphs.path) for n in (2, 3, 9, 450)),
        (graphs.clique, 64, DENSE),
        (graphs.clique, 500, DENSE),
        (graphs.grid, 17, DENSE),
        (graphs.star, 451, SPARSE),
        (graphs.star, 20_001, SPARSE),
        (graphs.path, 20_000, SPARSE),
        pytest.param(graphs.clique, 2410, SPARSE, marks=pytest.mark.slow),
        (graphs.grid, 100, SPARSE),
        pytest.param(graphs.star, 1_000_000, SPARSE, marks=pytest.mark.slow),
        pytest.param(graphs.path, 1_000_000, SPARSE, marks=pytest.mark.slow),
        pytest.param(graphs.grid, 400, SPARSE, marks=pytest.mark.slow),
    ],
)
def test_closed_forms(shape, size, tolerance):
    spectrum = SPECTRA[shape](size)
    wanted = reference.spectrum_entropy(spectrum / spectrum.sum())
    assert entropy_of(shape(size)) == pytest.approx(wanted, abs=tolerance)


def test_every_size_of_the_dense_tiles():
    rng = np.random.default_rng(0)
    layers = [graphs.reweighted(graphs.clique(n), 3, rng) for n in range(2, 42)]
    result = dm.entropy(graphs.multiplex(*(graphs.shuffled(g, 50, rng) for g in layers)))
    np.testing.assert_allclose(result["entropy"], list(map(lapack_entropy, layers)), 0, DENSE)


@pytest.mark.slow
def test_the_dense_tiles_of_a_processor_without_avx512(request):
    test = f"{__file__}::test_every_size_of_the_dense_tiles"
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    command = [sys.executable, "-m", "pytest", "-q", test]
    subprocess.run(command, env=environment, cwd=request.config.rootpath, check=True)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.tuples(st.sampled_from([2, 5, 60, 200, 470]), st.floats(1, 9)), min_size=1, max_size=3
    ),
    st.sampled_from([0, 2, 10, 30]),
    st.integers(0, 10**6),
)
def test_components_of_any_size_and_weight(pieces, decades, seed):
    rng = np.random.default_rng(seed)
    graph = graphs.beside(*(graphs.random_graph(n, k, rng) + graphs.path(n) for n, k in pieces))
    graph = graphs.shuffled(graphs.reweighted(graph, decades, rng), graph.shape[0] + 3, rng)
    tolerance = DENSE if sum(n for n, _ in pieces) <= 450 else SPARSE
    assert entropy_of(graph) == pytest.approx(lapack_entropy(graph), abs=tolerance)


@pytest.mark.parametrize(("n", "mean_degree"), [(1000, 8), (641, 200), (642, 200)])
def test_the_parts_of_an_entropy_add_up(n, mean_degree, monkeypatch):
    monkeypatch.setattr("daskmux.kernels.entropy.dense.NEVER_DENSE", 500)  # Reaches the band route.
    rng = np.random.default_rng(1)
    large = graphs.random_graph(n, mean_degree, rng)
    layers = [graphs.reweighted(graphs.beside(large, graphs.star(9)), 10, rng), graphs.star(9)]
    layers[1].resize(layers[0].shape)
    prepared = usable_layers(graphs.multiplex(*layers), True).layers
    parts = [exact.entropies(prepared, single_layers([0, 1]), k, 3) for k in range(3)]
    np.testing.assert_allclose(sum(parts), list(map(lapack_entropy, layers)), 0, SPARSE)


@pytest.mark.parametrize("octaves", range(1, quadrature.MOST_OCTAVES + 1))
def test_the_rule_keeps_its_tolerance_between_its_fitted_points(octaves):
    mean = 2.0**-octaves
    rule = quadrature.log_determinant_rule(mean)
    x = np.r_[np.geomspace(1e-20, 1, 4001), np.linspace(0.01, 1, 500)]
    fitted = (
        np.log1p(x[:, None] / rule.shifts) @ rule.weights + rule.linear * x + rule.square * x**2
    )
    assert (
        np.abs((fitted + x * np.log2(x)) / (x + mean)).max()
        < 0.6 * quadrature.LOG_DETERMINANT_TOLERANCE
    )
    # Positive weights cannot amplify rounding errors by cancelling.
    assert (rule.weights > 0).all()


@pytest.mark.parametrize("scale", [1e-310, 1e-200, 1e307])
@pytest.mark.parametrize("n", [20, 500])
def test_the_unit_of_the_weights_does_not_matter(scale, n):
    assert entropy_of(graphs.path(n) * scale) == pytest.approx(
        entropy_of(graphs.path(n)), abs=1e-12
    )


@pytest.mark.parametrize("n", [20, 500])
def test_weights_too_far_apart_for_a_double(n):
    heavy = graphs.path(n) * 1e300
    light = graphs.beside(graphs.star(n) * 1e-300, graphs.star(n) * 1e-15)
    assert entropy_of(graphs.beside(heavy, light)) == pytest.approx(entropy_of(heavy), abs=SPARSE)


@pytest.mark.slow
@pytest.mark.parametrize("probes", [None, 8])
@pytest.mark.parametrize("graph", [graphs.grid(250), graphs.star(200_000), graphs.clique(2410)])
def test_the_planned_memory_is_enough(graph, probes):
    layers, one = usable_layers(graphs.multiplex(graph), True).layers, single_layers([0])
    if probes:
        planned, compute = (
            cost.estimate_cost(layers, one, probes),
            lambda: entropy_samples(layers, one, 0, 0),
        )
    else:
        planned, compute = cost.entropy_cost(layers, one), lambda: exact.entropies(layers, one)
    compute()
    tracemalloc.start()
    compute()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert planned[1] / 10 < peak < planned[1]


def test_empty_layers_are_left_out_and_named():
    net = dm.Multiplex.from_matrices({"loops": np.eye(3), "triangle": np.ones((3, 3))})
    result = dm.entropy(net)
    assert result["entropy"].to_series().to_dict() == pytest.approx({"triangle": 1})
    assert "having no edge: loops" in repr(dm.summarize(result))
    with pytest.raises(dm.InputError, match="No layer has an edge"):
        dm.entropy(net.select(layers=["loops"]))


@pytest.mark.parametrize("analysis", [dm.entropy, dm.reduce])
def test_a_job_past_exact_reach_is_refused_with_the_ways_out(analysis, monkeypatch, tmp_path):
    monkeypatch.setattr("daskmux.runtime.resources.memory_limit", lambda: 600_000_000)
    rng = np.random.default_rng(2)
    net = graphs.multiplex(*(graphs.random_graph(25_000, 12, rng) for _ in range(2)))
    with pytest.raises(dm.InputError, match=r"needs [\d.]+ GiB.*--method estimate"):
        analysis(net, store=tmp_path / "result.zarr")
    assert not list(tmp_path.iterdir())
