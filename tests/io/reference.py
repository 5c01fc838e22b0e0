"""Networks as plain dictionaries, to compare with what a test spells out."""

import numpy as np

import daskmux as dm

AWKWARD = [
    "NA", "null", "007", "Genève", "Côte d'Ivoire", "a b", "x,y;z", 'say "hi"', '"', " padded ",
    "tab\there", "two\nlines", "#tag", "--dash", "=1+1", "'=2", "+3", "@at", "#N/A", "<b>&amp;",
]  # fmt: skip


def edges(net):
    """Each edge's weight, by (layer, source, target). An undirected edge's ends are sorted."""
    found = {}
    for k, (layer, directed) in enumerate(zip(net.layers, net.directed, strict=True)):
        for row in range(net.offsets[k], net.offsets[k + 1]):
            ends = [net.nodes[net.source[row]], net.nodes[net.target[row]]]
            found[layer, *(sorted(ends) if directed is False else ends)] = float(net.weight[row])
    return found


def between(net):
    """The weight of each edge between layers, by (source, its layer, target, its layer)."""
    return {tuple(row[:4]): row[4] for row in net.interlayer.itertuples(index=False)}


def size(net):
    return len(net.layers), len(net.nodes), len(net.weight)


def content(net):
    return set(net.nodes), dict(zip(net.layers, net.directed, strict=True)), edges(net)


def awkward_network():
    """Hard labels, every direction, a self loop, an empty layer and an isolated node."""
    rng, n = np.random.default_rng(0), len(AWKWARD)
    source = np.tile(np.arange(n), 3)
    target = np.maximum((source + rng.integers(0, 4, 3 * n)) % n, source)
    return dm.Multiplex.from_edges(
        np.repeat(range(3), n),
        source,
        target,
        10 ** rng.uniform(-20, 20, 3 * n),
        nodes=[*AWKWARD, "alone"],
        layers=["trade, 2010", '-"aid"', "#3", "empty"],
        directed=[True, None, False, False],
    )
