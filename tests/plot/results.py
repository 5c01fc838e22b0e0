"""Small results of every analysis, in the shapes that are hard to draw. Each is made once."""

from functools import cache

import numpy as np

import daskmux as dm
from daskmux.analyses.registry import all_analyses

AWKWARD = [
    "<script>window.hacked = 1</script>",
    "$x_{$",
    "=1+1",
    "$5 to $9",
    '"><img src=x onerror=alert(1)>',
    "{{ 7 * 7 }} &amp; 100% \\$",
]
LONG = [
    f"Preparations of cereals, flour, starch or milk, kind {k}, not elsewhere stated"
    for k in range(6)
]
MODEL = dm.GeometricModel(n=150)


def renamed(net, labels):
    layer, source, target, weight = net.rows()
    return dm.Multiplex.from_edges(
        layer, source, target, weight, nodes=net.nodes, layers=labels, directed=net.directed
    )


def planted(labels=None, groups=2, copies=3):
    net = dm.planted_multiplex(40, groups=groups, copies=copies)
    return renamed(net, labels) if labels else net


def tiny_layers(count):
    """Some have one edge, and some are equal."""
    rng = np.random.default_rng(0)
    layer = np.repeat(np.arange(count), rng.integers(1, 20, count))
    source, target = rng.integers(0, 6, len(layer)), rng.integers(6, 12, len(layer))
    labels = [f"product number {k}" for k in range(count)]
    return dm.Multiplex.from_edges(layer, source, target, nodes=12, layers=labels, directed=True)


def patchy():
    """Most nodes have no edge, and the last layer is too small to embed."""
    layer, source, target, _ = MODEL.sample().rows()
    return dm.Multiplex.from_edges(
        [*layer, 2], [*source, 0], [*target, 1], nodes=400, layers=AWKWARD[:3], directed=True
    )


def embedded(net):
    return dm.embed(net, chains=2, sweeps=4)


def attacked(runs=3, **options):
    return dm.robustness(MODEL, runs=runs, **options)


def windows():
    """Hours from 8:00, in two states that come back, with no event from 12:00 to 13:00."""
    layer, source, target, _ = planted().rows()
    hours = [f"2020-01-02T{hour:02}:00" for hour in range(8, 15)]
    window = np.array([0, 1, 6, 2, 3, 5])[layer]
    net = dm.Multiplex.from_edges(window, source, target, nodes=40, layers=hours, directed=False)
    return net.with_origin("read", {"time": "t", "window": "1h"}, source="contacts.csv")


@cache
def cohort():
    subjects = dm.planted_cohort(6, n=30, families=2, bands=3, effect=1)
    return dm.batch(dm.reduce, subjects.assign_coords(layer=AWKWARD))


def count_edges(net):
    return {"edges": len(net.weight)}


MAKERS = {
    "entropy": lambda: dm.entropy(planted(AWKWARD)),
    "entropy of one layer": lambda: dm.entropy(planted().select(layers=["A1"])),
    "reduce": lambda: dm.reduce(planted(AWKWARD)),
    "long labels": lambda: dm.reduce(planted(LONG)),
    "two layers": lambda: dm.reduce(planted(groups=2, copies=1)),
    "40 layers": lambda: dm.reduce(tiny_layers(40), linkage="centroid"),
    "364 layers": lambda: dm.reduce(tiny_layers(364)),
    "estimate": lambda: dm.reduce(planted(), method="estimate", probes=16),
    "cut": lambda: dm.cut(result("reduce"), n_groups=1),
    "compare": lambda: dm.compare(result("reduce"), dm.cut(result("reduce"), n_groups=4)),
    "exhaustive": lambda: dm.exhaustive(planted(AWKWARD), landscape=True),
    "exhaustive of two": lambda: dm.exhaustive(planted(groups=2, copies=1), landscape=True),
    "stability": lambda: dm.stability(planted(AWKWARD), runs=5, by="silhouette"),
    "stability of two": lambda: dm.stability(planted(groups=2, copies=1), runs=1),
    "stability of many": lambda: dm.stability(tiny_layers(100), runs=3, null_runs=0),
    "one run": lambda: attacked(runs=1),
    "one p": lambda: attacked(p=0.8),
    "no second": lambda: attacked(cascade="giant", p=[0.5, 1, 0.2, 0.8]),
    "sweep": lambda: attacked(sweep={"g": [1, 0, 0.5]}),
    "long sweep": lambda: attacked(sweep={"coupling": np.linspace(0, 1, 50)}),
    "sweep by layer": lambda: attacked(sweep={"g": [(0, 0.25), (0.125, 0.875), 1], "v": [0]}),
    "map": lambda: attacked(sweep={"g": [1, 0, 0.5], "coupling": [0, 1]}),
    "fine map": lambda: attacked(1, sweep={"g": np.linspace(0, 1, 13), "v": np.linspace(0, 1, 15)}),
    "words": lambda: attacked(sweep={"cascade": ["isolation", "mutual", "giant"], "n": [50, 99]}),
    "three dimensions": lambda: attacked(
        sweep={"connectivity": ["weak", "strong"], "g": [0, 0.5, 1], "v": [0, 1]}
    ),
    "sizes": lambda: attacked(sweep={"n": [50, 100, 200]}),
    "edges": lambda: attacked(remove="edges", attack="random"),
    "critical_nodes": lambda: dm.critical_nodes(MODEL.sample()),
    "reshuffle": lambda: dm.reshuffle_test(MODEL.sample(), runs=9),
    "reshuffle sweep": lambda: dm.reshuffle_test(
        MODEL.sample(), runs=3, sweep={"connectivity": ["weak", "strong"], "coupling": [0, 1]}
    ),
    "embed": lambda: embedded(patchy()),
    "embed undirected": lambda: embedded(dm.planted_multiplex(60, groups=1, copies=2)),
    "embed long labels": lambda: embedded(renamed(MODEL.sample(), LONG[:2])),
    "embed nothing": lambda: embedded(patchy().select(layers=AWKWARD[2:3])),
    "correlation": lambda: dm.correlation(result("embed"), permutations=3),
    "validate": lambda: dm.validate(MODEL.coordinates(), MODEL.sample(), sweeps=4),
    "predict_links": lambda: dm.predict_links(MODEL.coordinates(), MODEL.sample()),
    "redundancy": lambda: dm.redundancy(planted(AWKWARD)),
    "segments": lambda: dm.redundancy(windows(), ordered=True),
    "states": lambda: dm.cut(dm.reduce(windows()), by="silhouette"),
    "subtree": lambda: dm.subtree(result("reduce"), layers=AWKWARD[1:5]),
    "similarity": lambda: dm.similarity(planted(AWKWARD)),
    "explain": lambda: dm.explain(planted(AWKWARD), AWKWARD[0], AWKWARD[3]),
    "describe": lambda: dm.describe(planted(AWKWARD)),
    "each layer": lambda: dm.robustness(
        renamed(MODEL.sample(), AWKWARD[:2]), cascade="union", runs=1
    ),
    "ensemble": lambda: dm.ensemble(count_edges, MODEL, sweep={"g": [0, 1]}, runs=3),
    "batch": lambda: dm.batch(dm.reduce, {name: planted() for name in AWKWARD[:3]}),
    "consensus": lambda: dm.consensus(cohort(), runs=20),
    "group_test": lambda: dm.group_test(cohort(), [AWKWARD[0]] * 6 + [AWKWARD[1]] * 6, runs=99),
    "correlation undirected": lambda: dm.correlation(result("embed undirected"), permutations=3),
}
ANALYSES = {name: name for name in all_analyses() if name in MAKERS} | {
    "robustness": "sweep",
    "reshuffle_test": "reshuffle",
}
"""One of those results for each analysis."""


@cache
def result(name):
    return MAKERS[name]()
