"""Multiplexes whose redundant layers are known, for the tests and the benchmarks.

Each kind takes a generator, the number of nodes and the share of edges that a copy has moved. It
gives a list of groups, each a list of matrices whose upper triangles are the layers.
"""

import numpy as np

import daskmux as dm
from daskmux.analyses.layers.nulls import dealt_edges, with_rows


def random_layer(random, n, degree=6.0, hubs=None, among=None):
    """With `hubs`, a node's expected degree is in proportion to its entry."""
    share = np.ones(n) if hubs is None else hubs / hubs.mean()
    layer = random.random((n, n)) < degree * np.outer(share, share) / (
        n if among is None else among
    )
    layer[among or n :] = layer[:, among or n :] = False
    return np.triu(layer, 1) * 1.0


def hubs_of(random, n):
    return 1 + random.pareto(2, n)


def noisy(random, layer, noise):
    """A copy in which a share of the edges has moved, with its weights, to pairs that had none."""
    copy, edges = layer.copy(), np.flatnonzero(layer)
    free = np.flatnonzero(np.triu(layer == 0, 1))
    moved = random.choice(edges, min(round(noise * len(edges)), len(free)), replace=False)
    copy.flat[random.choice(free, len(moved), replace=False)] = layer.flat[moved]
    copy.flat[moved] = 0
    return copy


def copies(random, layer, noise, count=4):
    return [noisy(random, layer, noise) for _ in range(count)]


def weighted(random, layer, spread=1.0):
    return layer * random.lognormal(0, spread, layer.shape)


def alone(layers):
    return [[layer] for layer in layers]


def noisy_copies(random, n, noise):
    return [copies(random, random_layer(random, n), noise) for _ in range(3)]


def exact_copies(random, n, noise):
    return [[random_layer(random, n, hubs=hubs_of(random, n))] * 3 for _ in range(3)]


def partial_copies(random, n, noise):
    originals = [random_layer(random, n, 10) for _ in range(3)]
    return [[one * (random.random((n, n)) > noise) for _ in range(4)] for one in originals]


def rescaled_copies(random, n, noise):
    groups = [copies(random, weighted(random, random_layer(random, n)), noise) for _ in range(3)]
    return [[weighted(random, x, 0.2) * 10.0 ** random.integers(-6, 7) for x in g] for g in groups]


def unequal_sizes(random, n, noise):
    return [copies(random, random_layer(random, n), noise, count) for count in (8, 3, 2, 1, 1)]


def unequal_densities(random, n, noise):
    return [copies(random, random_layer(random, n, k), noise, 3) for k in (2, 6, n / 6)]


def poor_layers(random, n, noise):
    # Two poor layers that came out equal would be a group, so each has its own number of edges.
    poor = np.zeros((6, n, n))
    for count, layer in enumerate(poor, 1):
        layer.flat[random.choice(np.flatnonzero(1 - np.tri(n)), count, replace=False)] = 1
    return noisy_copies(random, n, noise) + alone(poor)


def shared_backbone(random, n, noise):
    backbone = random_layer(random, n, 2)
    originals = [np.maximum(backbone, random_layer(random, n)) for _ in range(3)]
    return [copies(random, original, noise) for original in originals]


def one_group(random, n, noise):
    return [copies(random, random_layer(random, n, hubs=hubs_of(random, n)), noise, 8)]


def dense_cohorts(random, n, noise):
    """Absolute correlations of noisy series, in cohorts whose nodes form different modules."""

    def subject(modules):
        series = random.normal(size=(4, 200))[modules] + (0.5 + 3 * noise) * random.normal(
            size=(n, 200)
        )
        return np.triu(np.abs(np.corrcoef(series)), 1)

    return [[subject(modules) for _ in range(5)] for modules in random.integers(4, size=(2, n))]


def copies_with_one_huge_flow(random, n, noise):
    groups = noisy_copies(random, n, noise)
    for group in groups:
        for layer in group:
            layer[0, 1] = 1e6
    return groups


def unrelated(random, n, noise):
    return alone(random_layer(random, n, k) for k in np.geomspace(2, n / 2, 10))


def shared_nodes(random, n, noise):
    return alone(random_layer(random, n, n / 8, among=n // 3) for _ in range(10))


def shared_hubs(random, n, noise):
    hubs = hubs_of(random, n)
    return alone(random_layer(random, n, hubs=hubs) for _ in range(10))


def giant_hubs(random, n, noise):
    """A few nodes are joined to each other, and each to a quarter of the rest."""
    layers, size = np.zeros((10, n, n)), max(n // 20, 4)
    layers[:, :size] = random.random((10, size, n)) < 0.25
    layers[:, :size, :size] = 1
    return alone(np.triu(layers, 1))


def dense_core(random, n, noise):
    size = max(n // 6, 12)
    cores = (random_layer(random, n, 0.6 * size, among=size) for _ in range(10))
    return alone(np.maximum(core, random_layer(random, n, 2)) for core in cores)


def one_huge_flow(random, n, noise):
    layers = [weighted(random, random_layer(random, n)) for _ in range(10)]
    for layer in layers:
        layer[0, 1] = 1e6
    return alone(layers)


def stars(random, n, noise):
    layers = np.zeros((10, n, n))
    layers[:, 0, 1:] = random.random((10, n - 1)) < 0.2
    layers[range(10), 0, range(1, 11)] = 1
    return alone(layers)


def near_complete(random, n, noise):
    return alone(random_layer(random, n, 0.99 * n) for _ in range(10))


def dense_of_unequal_scale(random, n, noise):
    common = weighted(random, 1 - np.tri(n), 0.3)
    return alone(weighted(random, common, 0.5) * 10.0**power for power in range(10))


def samples_of_one_graph(random, n, noise):
    """Layers of unequal size and scale that share much but form no groups, for `stability`."""
    common = weighted(random, random_layer(random, n, 16), spread := random.choice([0, 1.5]))
    return alone(
        weighted(random, common, spread / 3) * (random.random((n, n)) < share) * 10 ** (spread * k)
        for k, share in enumerate(np.linspace(0.1, 0.9, 10))
    )


def tiny_layers(random, n, noise):
    layers = np.zeros((30, n, n))
    for layer in layers:
        pairs = np.flatnonzero(1 - np.tri(n))
        layer.flat[random.choice(pairs, random.integers(2, 6), replace=False)] = 1
    return alone(layers)


SEVERAL_GROUPS = [
    noisy_copies,
    exact_copies,
    partial_copies,
    rescaled_copies,
    unequal_sizes,
    unequal_densities,
    poor_layers,
    shared_backbone,
    dense_cohorts,
    copies_with_one_huge_flow,
]
NO_GROUP = [
    unrelated,
    shared_nodes,
    shared_hubs,
    giant_hubs,
    dense_core,
    one_huge_flow,
    stars,
    near_complete,
    dense_of_unequal_scale,
    tiny_layers,
]
KINDS = [*SEVERAL_GROUPS, one_group, *NO_GROUP]


def draw(kind, n, noise, seed):
    """A multiplex of this kind, and the true group of each layer."""
    groups = kind(np.random.default_rng([seed, n]), n, noise)
    stack = np.array([layer for group in groups for layer in group])
    layer, source, target = np.nonzero(stack)
    net = dm.Multiplex.from_edges(
        layer,
        source,
        target,
        stack[layer, source, target],
        nodes=n,
        layers=len(stack),
        directed=False,
    )
    return net, np.repeat(range(len(groups)), [len(group) for group in groups])


def dealt_at_random(net, seed):
    """The network's edges in other layers, each with its weight as it is."""
    edges, layer = dealt_edges(net, np.random.default_rng(seed))
    return with_rows(net, net.rows().take(edges)._replace(layer=layer))
