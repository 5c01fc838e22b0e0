"""The fast likelihood against the plain sum, and the sampler against numerical integration."""

import numpy as np
import pytest

import daskmux as dm
from daskmux.kernels.embedding.arcs import rearrange
from daskmux.kernels.embedding.arithmetic import CIRCLE, to_radians, to_ticks
from daskmux.kernels.embedding.degrees import Prior, fit_pareto
from daskmux.kernels.embedding.graph import split_graph
from daskmux.kernels.embedding.likelihood import pair_sums
from daskmux.kernels.embedding.partners import FINE, Position, sampling_resolution
from daskmux.kernels.embedding.sampler import sweep
from tests.analyses.geometry import reference


def position_of(theta, kappa, beta, scale):
    """Coordinates under which χ = Δθ / (scale · κ κ')."""
    log_scale = np.log(scale * CIRCLE / (2 * np.pi))
    return Position(to_ticks(theta), np.log(kappa).astype(np.float32), beta, log_scale)


def true_layer(n, beta):
    model = dm.GeometricModel(n=n, layers=1, beta=beta)
    net, truth = model.sample(1), model.coordinates(1).isel(layer=0)
    graph = split_graph(net.source, net.target, directed=True)
    theta = np.array([truth.theta_out, truth.theta_in])[graph.side, graph.node]
    kappa = np.array([truth.kappa_out, truth.kappa_in])[graph.side, graph.node]
    return graph, theta, kappa, 2 * np.pi * float(truth.mu) / n


def plain_terms(graph, theta, kappa, beta, scale):
    """Each pair's log-likelihood. Leading axes of `theta` and `kappa` are points of a grid."""
    size = len(graph.node)
    pairs = graph.node[:, None] != graph.node
    if graph.n_sides == 2:
        pairs &= graph.side[:, None] != graph.side
    gaps = reference.arcs(theta[..., None], theta[..., None, :]) + np.eye(size) + 1e-12
    odds = -beta * np.log(gaps / (scale * kappa[..., None] * kappa[..., None, :]))
    return pairs * (graph.adjacency().toarray() * odds - np.logaddexp(0, odds))


@pytest.mark.parametrize("beta", [1.1, 1.5, 3.5, 10.0])
@pytest.mark.parametrize("clumped", [False, True])
def test_fast_likelihood_is_within_its_stated_bounds(beta, clumped):
    graph, theta, kappa, scale = true_layer(700, beta)
    if clumped:
        theta = theta + 0.4 * np.sin(2 * theta)
    plain = plain_terms(graph, theta, kappa, beta, scale).sum(axis=1)
    for resolution, bound in ((FINE, 1e-3), (sampling_resolution(graph), 1e-2)):
        fast = pair_sums(graph, position_of(theta, kappa, beta, scale), resolution).log_likelihood
        assert fast.sum() == pytest.approx(plain.sum(), rel=bound)
        assert np.abs(fast - plain).sum() < 2 * bound * -plain.sum()


@pytest.mark.parametrize("beta", [1.1, 3.5])
def test_the_bounds_hold_on_a_large_layer(beta):
    graph, theta, kappa, scale = true_layer(20_000, beta)
    adjacency, plain = graph.adjacency(), 0
    copies = np.arange(0, len(theta), 397)
    for copy in copies:
        others = (graph.side != graph.side[copy]) & (graph.node != graph.node[copy])
        chi = reference.arcs(theta[others], theta[copy]) / (scale * kappa[others] * kappa[copy])
        edges = adjacency[[copy]].toarray()[0, others]
        plain -= (edges * beta * np.log(chi) + np.log1p(chi**-beta)).sum()
    for resolution, bound in ((FINE, 1e-3), (sampling_resolution(graph), 1e-2)):
        fast = pair_sums(graph, position_of(theta, kappa, beta, scale), resolution).log_likelihood
        assert fast[copies].sum() == pytest.approx(plain, rel=bound)


def samples(graph, position, prior, count):
    rng, resolution = np.random.default_rng(0), sampling_resolution(graph)
    for _ in range(count):
        sweep(graph, position, prior, resolution, rng)
        yield np.concatenate([to_radians(position.angle), position.log_kappa])


@pytest.mark.parametrize(
    ("source", "target", "directed"),
    [([0, 0, 1, 2], [1, 2, 2, 3], False), ([0, 0, 1], [1, 2, 2], True)],
)
def test_angles_follow_the_integrated_posterior(source, target, directed):
    graph = split_graph(np.array(source), np.array(target), directed)
    kappa, beta, scale = np.array([0.7, 1.0, 2.0, 1.2]), 2.5, 0.6
    # The first angle is free. Offsets keep two copies off one point, where a non-edge vanishes.
    axes = [[0.0], *((np.arange(48) + shift) * np.pi / 24 for shift in (0.25, 0.5, 0.75))]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 4)
    weight = np.exp(plain_terms(graph, grid, kappa, beta, scale).sum(axis=(1, 2)) / 2)
    fixed_kappa = Prior(np.full(graph.n_sides, 3.0), np.full(graph.n_sides, np.inf))
    start = position_of(np.arange(4.0), kappa, beta, scale)
    drawn = np.array(list(samples(graph, start, fixed_kappa, 15_000)))
    for first, second in zip(*np.triu_indices(4, 1), strict=True):
        exact, sampled = (
            np.histogram(reference.arcs(*theta.T[[first, second]]), 6, (0, np.pi), weights=w)[0]
            for theta, w in ((grid, weight / weight.sum()), (drawn, np.full(15_000, 1 / 15_000)))
        )
        np.testing.assert_allclose(sampled, exact, atol=0.015)


def test_hidden_degrees_follow_the_integrated_posterior():
    graph = split_graph(np.array([0]), np.array([1]), directed=True)
    prior, beta, scale = Prior(np.array([2.6, 4.0]), np.array([1.0, 0.5])), 2.5, 0.1
    above = (np.arange(100) + 0.5) / 12
    out, into, gap = np.meshgrid(above, above, (np.arange(200) + 0.5) * np.pi / 200)
    chance = 1 / (1 + (gap / (scale * 0.5 * np.exp(out + into))) ** beta)
    weight = chance * np.exp(-1.6 * out - 3 * into)
    start = position_of(np.arange(2.0), np.ones(2), beta, scale)
    drawn = np.array(list(samples(graph, start, prior, 15_000)))[:, 2:] - np.log(prior.least_kappa)
    exact = [np.average(side, weights=weight) for side in (out, into)]
    np.testing.assert_allclose(drawn.mean(axis=0), exact, rtol=0.12)


def test_arc_moves_undo_a_flip_and_a_swap():
    nodes = np.repeat(np.arange(300), 3)
    graph = split_graph(nodes, (nodes + np.tile([1, 2, 3], 300)) % 300, directed=False)
    folded = np.r_[0:50, 119:49:-1, 120:180, 220:250, 180:220, 250:300]
    true = np.arange(300) * 2 * np.pi / 300
    assert reference.mean_error(true[folded], true) > 0.3
    order = rearrange(graph, folded, 30, np.random.default_rng(0))
    assert reference.mean_error(true[order], true) < 0.02


@pytest.mark.parametrize(("gamma", "least"), [(2.2, 1.0), (2.6, 2.25), (3.5, 8.0)])
def test_the_law_of_hidden_degrees_is_recovered(gamma, least):
    rng = np.random.default_rng(0)
    degree = rng.poisson(least * rng.random(30_000) ** (-1 / (gamma - 1)))
    assert fit_pareto(degree[degree > 0]) == pytest.approx((gamma, least), rel=0.04)
