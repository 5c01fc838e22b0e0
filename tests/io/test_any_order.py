"""One multiplex, saved in every order and style, is read as that network or asked about."""

import itertools
import re
from collections import Counter

import numpy as np
import pytest

import daskmux as dm
from tests.io.reference import edges

ORDERS = [
    "layer source target", "source target layer", "source layer target", "source target weight",
    "layer source target weight", "source target layer weight", "source target weight layer",
    "source layer target weight", "source layer target target_layer",
    "layer source target_layer target", "source layer target target_layer weight",
    "layer source target_layer target weight", "source target layer target_layer weight",
    "layer source target time", "source target weight time", "layer source target weight time",
]  # fmt: skip
LAYERS = {
    "ids": lambda k: k + 1,
    "names": lambda k: f"tie{k}",
    "years": lambda k: 1990 + k,
    "dates": lambda k: f"{1990 + k}-10-01",
}
NODES = {"ids": lambda k: k + 1, "names": lambda k: f"n{k}"}


def random_rows(rng, layer_label, node_label, layered):
    """Hubs or none, few layers or many, small or large weights, and rows sorted or not."""
    n_nodes, n_layers = rng.choice([8, 20, 60, 300]), rng.choice([2, 3, 6, 25]) if layered else 1
    fitness = rng.pareto(rng.choice([1.5, 50]), n_nodes) + 1
    ends = rng.choice(n_nodes, (2, n_layers * rng.choice([15, 80])), p=fitness / fitness.sum())
    ends = np.sort(ends, axis=0) if rng.random() < 0.5 else ends
    keys = zip(rng.integers(0, n_layers, ends.shape[1]).tolist(), *ends.tolist(), strict=True)
    keys = sorted({key for key in keys if key[1] != key[2]})
    most, scale = rng.choice([1, 5, 40, 1000]), [1, 1, 0.25][rng.integers(3)]
    return [
        {
            **dict.fromkeys(("layer", "target_layer"), layer_label(keys[k][0])),
            "source": node_label(keys[k][1]),
            "target": node_label(keys[k][2]),
            "weight": int(rng.integers(1, most + 1)) * scale,
            "time": int(rng.integers(1.6e9, 1.7e9)),
        }
        for k in (rng.permutation(len(keys)) if rng.random() < 0.5 else range(len(keys)))
    ]


def outcomes(save, seeds):
    """How often files with and without a header were read at once, and how often we asked."""
    counts = Counter()
    forms = itertools.product(seeds, ORDERS, LAYERS, NODES, (False, True))
    for number, (seed, order, layers, nodes, header) in enumerate(forms):
        rng, roles = np.random.default_rng([seed, number]), order.split()
        rows = random_rows(rng, LAYERS[layers], NODES[nodes], "layer" in roles)
        expected = {
            (r["layer"] if "layer" in roles else "n", r["source"], r["target"]):
            r["weight"] if "weight" in roles else 1
            for r in rows
        }  # fmt: skip
        cells = [roles] * header + [[str(row[role]) for role in roles] for row in rows]
        delimiter, end = rng.choice([" ", "\t", ",", ";", "  ", ", "]), rng.choice(["\n", "\r\n"])
        path = save("".join(delimiter.join(row) + end for row in cells), "n.txt")
        try:
            net, outcome = dm.read(path), "read"
        except dm.InputError as error:
            assert re.search("not clear|may be a header", str(error)), error
            for suggested in re.findall(r"columns='(.*?)'", str(error)):
                dm.read(path, columns=suggested)
            net, outcome = dm.read(path, columns=order.replace("time", "-")), "asked"
        assert edges(net) == expected, (seed, order, layers, nodes, header)
        assert not net.interlayer_edges.n_edges
        counts["header" if header else "bare", outcome] += 1
    return counts


@pytest.mark.parametrize("seeds", [range(1), pytest.param(range(1, 3), marks=pytest.mark.slow)])
def test_a_file_gives_its_network_or_a_question(save, seeds):
    counts = outcomes(save, seeds)
    print(counts)
    # With a header, only a column of times is asked about: it could be the layer or the weight.
    assert counts["header", "asked"] == 2 * len(LAYERS) * len(NODES) * len(seeds)
    assert counts["bare", "read"] > 0.3 * counts["bare", "asked"]
