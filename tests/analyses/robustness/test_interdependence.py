"""Dependencies, absent nodes and paths through any layer, against NetworkX and against theory."""

import itertools
import tarfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import daskmux as dm
from tests.analyses.robustness.reference import attack_even_if_dead, components
from tests.analyses.robustness.test_cascades import random_layers

COLUMNS = ["node", "layer", "needs_node", "needs_layer"]
RULES = [
    *({"cascade": cascade, "absent": "exempt"} for cascade in ("isolation", "giant")),
    *({"cascade": cascade, "needs": needs}
      for cascade, needs in itertools.product(("isolation", "giant"), ("any", "all"))),
    {"cascade": "giant", "needs": "any", "cumulative": True},
    {"cascade": "giant"},
    {"cascade": "union"},
]  # fmt: skip


class System:
    """The rules as the manual states them. A copy is a pair of node and layer."""

    def __init__(self, net, options, coupled):
        self.options, self.coupled, self.needs = options, set(coupled), {}
        exempt = options["cascade"] == "union" or options.keys() & {"absent", "needs"}
        self.graphs = []
        for layer in net.layers:
            graph = nx.from_scipy_sparse_array(net.adjacency(layer), create_using=nx.DiGraph)
            if exempt:
                graph.remove_nodes_from(list(nx.isolates(graph)))
            graph.remove_edges_from(list(nx.selfloop_edges(graph)))
            self.graphs.append(graph)
        if "dependencies" in options:
            for node, layer, *support in options["dependencies"].values.tolist():
                if [node, layer] != support:
                    self.needs.setdefault((node, layer), set()).add(tuple(support))
        self.existing, self.causes = self.alive(), {}

    def alive(self):
        return {(node, layer) for layer, graph in enumerate(self.graphs) for node in graph}

    def fail(self, copies, cause):
        for node, layer in (copies := copies & self.alive()):
            self.graphs[layer].remove_node(node)
            self.causes[node, layer] = cause
        return bool(copies)

    def unsupported(self):
        alive, holds = self.alive(), {"any": any, "all": all}[self.options.get("needs", "any")]
        lost = {node for node, _ in self.existing - alive} & self.coupled
        return {copy for copy in alive if copy[0] in lost} | {
            copy for copy, needs in self.needs.items() if not holds(at in alive for at in needs)
        }

    def largest(self, graph):
        parts = components(graph, self.options["connectivity"])
        return min(parts, key=lambda part: (-len(part), min(part)), default=set())

    def attack(self, nodes):
        layers = self.options.get("attacked_layers", range(len(self.graphs)))
        self.fail(set(itertools.product(nodes, layers)), "attacked")
        changed = self.options["cascade"] != "union"
        while changed:
            changed = False
            for layer, graph in enumerate(self.graphs):
                while self.fail(self.unsupported(), "dependency"):
                    changed = True
                if self.options["cascade"] == "isolation":
                    changed |= self.fail({(at, layer) for at in nx.isolates(graph)}, "isolated")
                else:
                    outside = set(graph) - self.largest(graph)
                    changed |= self.fail({(at, layer) for at in outside}, "disconnected")


def odd_system(rng, rule):
    """Layers over different nodes, with needs that form cycles, repeat or name absent nodes."""
    n, layers = int(rng.integers(4, 16)), int(rng.integers(1, 4))
    member = rng.random((layers, n)) < 0.8
    matrices = (rng.random((layers, n, n)) < 3 / n) & member[:, None] & member[:, :, None]
    matrices[0, 0, 1] = True
    directed = (rng.random(layers) < 0.5).tolist()
    net = dm.Multiplex.from_edges(*np.nonzero(matrices), nodes=n, layers=layers, directed=directed)
    options = {**rule, "connectivity": str(rng.choice(["strong", "weak"]))}
    if "needs" in rule:
        rows = rng.integers(0, [n, layers, n, layers], (rng.choice([0, n // 2, 2 * n]), 4))
        options["dependencies"] = pd.DataFrame(rows, columns=COLUMNS)
    elif rule["cascade"] != "union":
        options["coupling"] = rng.choice([0.5, 1])
    if rng.random() < 0.5:
        options["attacked_layers"] = [0]
    if rng.random() < 0.3:
        options["protected"] = [1, 2]
    return net, {**options, "attack": str(rng.choice(["degree", "adaptive", "random"]))}


def check_against_networkx(rule, seeds):
    for seed in seeds:
        net, options = odd_system(np.random.default_rng([seed, RULES.index(rule)]), rule)
        drawn, n = dm.replay(net, **options), len(net.nodes)
        targets = net.active_nodes(0) if "attacked_layers" in options else net.nodes
        assert set(drawn.order) == set(targets) - set(options.get("protected", ()))
        p = 1 - np.arange(len(drawn.order) + 1) / len(targets)
        result = attack_even_if_dead(net, **options, p=p, runs=1, by_layer=True).sel(run=0)
        stepwise, failed_after = System(net, options, drawn.coupled), {}
        own_nodes = np.array([len(graph) or np.nan for graph in stepwise.graphs])
        for count, kept in enumerate(p):
            stepwise.attack(drawn.order[:count])
            failed_after = dict.fromkeys(stepwise.causes, count) | failed_after
            system = stepwise
            if options["attack"] != "adaptive" and "cumulative" not in rule:
                system = System(net, options, drawn.coupled)
                system.attack(drawn.order[:count])
            sizes = [len(system.largest(graph)) for graph in system.graphs] / own_nodes
            np.testing.assert_allclose(result.layer_largest.values[:, count], sizes)
            largest = np.nanmean(sizes)
            if rule["cascade"] == "union":
                largest = len(system.largest(nx.compose_all(system.graphs))) / n
            assert result.largest.values[count] == pytest.approx(largest)
            if count % 4 == 1:
                assert set(map(tuple, drawn.survivors(kept).values)) == system.alive()
        failed = drawn.failures.dropna().set_index(["node", "layer"])
        assert failed.attacks.to_dict() == failed_after
        if rule["cascade"] != "isolation":  # there a node can lose its edges and a support at once
            assert failed.cause.to_dict() == stepwise.causes


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_odd_systems_agree_with_networkx(rule):
    check_against_networkx(rule, range(5))


@pytest.mark.slow
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_many_odd_systems_agree_with_networkx(rule):
    check_against_networkx(rule, range(5, 40))


@pytest.mark.parametrize("cascade", ["isolation", "giant"])
def test_a_table_of_replicas_is_the_coupling(cascade):
    net = dm.GeometricModel(n=300, layers=3, mean_degree=14).sample()
    pairs = itertools.permutations(net.layers, 2)
    rows = [(node, a, node, b) for a, b in pairs for node in net.nodes]
    options = {"cascade": cascade, "runs": 3, "by_layer": True}
    tied = dm.robustness(
        net, dependencies=pd.DataFrame(rows, columns=COLUMNS), needs="all", **options
    )
    xr.testing.assert_equal(tied, dm.robustness(net, **options))
    coupled = dm.robustness(net.couple(), dependencies="interlayer", needs="all", **options)
    xr.testing.assert_equal(coupled, tied)


def partly_dependent(n, degree, q_a, q_b):
    """Two random layers. Node i of one can need only node i of the other, so nothing feeds back."""
    lots = np.random.default_rng(1).random((2, n))
    a, b = np.flatnonzero(lots[0] < q_a), np.flatnonzero(lots[1] < q_b)
    node, layer = np.append(a, b), np.repeat([0, 1], [len(a), len(b)])
    table = pd.DataFrame(dict(zip(COLUMNS, (node, layer, node, 1 - layer), strict=True)))
    return random_layers(n, degree, directed=False), table


@pytest.mark.slow
@pytest.mark.parametrize(("q_a", "q_b"), [(0.3, 0.5), (0.8, 0.9)])
def test_partly_dependent_random_layers_follow_parshani_buldyrev_and_havlin(q_a, q_b):
    n, degree, p = 200_000, 4, np.linspace(1, 0, 1001)
    net, table = partly_dependent(n, degree, q_a, q_b)
    options = {"cascade": "giant", "attack": "random", "attacked_layers": [0], "runs": 2}
    result = dm.robustness(net, dependencies=table, **options)

    # The share of its working nodes that is in each layer's giant, as a fixed point.
    g_a = g_b = np.ones_like(p)
    for _ in range(3000):
        x, y = p * (1 - q_a * (1 - g_b)), 1 - q_b * (1 - p * g_a)
        g_a, g_b = -np.expm1(-degree * x * g_a), -np.expm1(-degree * y * g_b)
    theory = np.array([x * g_a, y * g_b])[:, ::10]
    own_nodes = np.array([len(net.active_nodes(layer)) for layer in (0, 1)])
    measured = result.layer_largest_mean.values * own_nodes[:, None] / n
    critical = p[x * g_a > 1e-3].min()
    away = abs(result.p.values - critical) > 0.025
    np.testing.assert_allclose(measured[:, away], theory[:, away], atol=0.01)
    if q_a > 0.5:  # both layers collapse at once
        assert result.pc_mean == pytest.approx(critical, abs=0.01)
    else:  # the attacked layer fades, and the other outlasts the attack
        assert result.p[measured[0] > 0.003].min() == pytest.approx(critical, abs=0.01)


def test_a_replay_tells_the_steps_of_a_cascade():
    power, data = [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")], [("x", "y"), ("y", "z")]
    rows = [("power", *edge) for edge in power] + [("data", *edge) for edge in data]
    net = dm.read(pd.DataFrame(rows, columns=["layer", "source", "target"]), directed=False)
    table = pd.DataFrame(
        [("x", "data", "a", "power"), ("e", "power", "x", "data")], columns=COLUMNS
    )
    drawn = dm.replay(net, cascade="giant", dependencies=table, attack=["b"])
    assert drawn.failures.dropna()[["node", "p", "step", "cause"]].values.tolist() == [
        ["b", 7 / 8, 0, "attacked"],
        ["a", 7 / 8, 1, "disconnected"],
        ["x", 7 / 8, 2, "dependency"],
        ["e", 7 / 8, 3, "dependency"],
    ]
    assert sorted(drawn.survivors(7 / 8).node) == ["c", "d", "y", "z"]
    states = dm.replay(net, cascade="union", attack=["b"]).at(7 / 8).set_index("node").state
    assert states[["a", "b", "c", "x"]].tolist() == ["cut off", "attacked", "connected", "cut off"]
    with pytest.raises(dm.InputError, match=r"ends at p = 0\.875"):
        drawn.at(0.5)


def test_edges_between_layers_are_paths_or_dependencies():
    halves = [np.pad(np.ones((5, 5)), pad) for pad in ((0, 5), (5, 0))]
    link = pd.DataFrame(
        [(0, 0, 5, 1)], columns=["source", "source_layer", "target", "target_layer"]
    )
    net = dm.Multiplex.from_matrices(halves).with_interlayer(link, directed=True)
    with pytest.raises(dm.InputError, match=r"Say what they mean.*union.*interlayer"):
        dm.robustness(net)
    paths = dm.robustness(net, cascade="union", sweep={"connectivity": ["weak", "strong"]}, runs=1)
    assert paths.largest_mean.sel(p=1).values.tolist() == [1, 0.5]
    for attacked, lost in ((0, [0, 5]), (5, [5])):
        drawn = dm.replay(net, dependencies="interlayer", attack=[attacked])
        assert drawn.failures.dropna().node.tolist() == lost


def test_a_file_of_dependencies_gives_its_table_or_names_the_bad_line(tmp_path):
    net, file = dm.GeometricModel(n=50).sample(), tmp_path / "needs.csv"
    file.write_text("Node;Layer;needs_node;needs_layer\r\n1;0;2;1\r\n1;0;2;1\r\n", "utf-8-sig")
    assert dm.replay(net, dependencies=file).dependencies.values.tolist() == [[1, 0, 2, 1]]
    for text, message in {
        "node,layer,needs_node,needs_layer\n1,0,2,1\n1,0,77,1\n": "line 3: There is no node '77'",
        "node,layer,needs_node,needs_layer\n1,0,,1\n": "line 2: A node is missing",
        "node,layer,needs\n1,0,2\n": "one column each of",
    }.items():
        file.write_text(text)
        with pytest.raises(dm.InputError, match=message):
            dm.robustness(net, dependencies=file)


@pytest.mark.parametrize("name", ["robustness", "reshuffle"])
def test_a_released_store_replays_to_its_curves(name, tmp_path):
    with tarfile.open(Path(__file__).parents[2] / "store" / "format_1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    stored = dm.open(tmp_path / name)
    at = {dim: stored[dim].values[-1] for dim in stored.pc_mean.dims}
    drawn = dm.replay(tmp_path / name, 1, **at)
    states = [drawn.at(p).state for p in stored.p.values[::10]]
    connected = [(state == "connected").mean() for state in states]
    np.testing.assert_allclose(connected, stored.largest.sel(run=1, **at)[::10])
