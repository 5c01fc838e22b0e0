"""The loss of each single node, against NetworkX and against one attack for each node."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import daskmux as dm
from daskmux.cli import main
from tests.analyses.robustness.reference import curves, random_multiplex
from tests.analyses.robustness.test_interdependence import partly_dependent


def one_attack_each(net, **rule):
    attacks = {str(node): [node] for node in net.nodes}
    options = {"cumulative": True, "runs": 1, "sweep": {"attack": attacks}}
    return dm.robustness(net, **rule, **options).jump[:, 0]


@pytest.mark.parametrize("cascade", ["isolation", "mutual", "giant"])
@pytest.mark.parametrize("seed", range(4))
def test_losses_equal_networkx(cascade, seed):
    net = random_multiplex(seed, n=20, degree=3.5)
    connectivity = ["strong", "weak"][seed == 3]
    rule, p = (cascade, connectivity), [1, 1 - 1 / 20]
    sizes = np.array([curves(net, *rule, [node], net.nodes, p)[0] for node in net.nodes])
    result = dm.critical_nodes(net, cascade=cascade, connectivity=connectivity)
    assert result.largest == pytest.approx(sizes[0, 0])
    # Under giant, the rule starts anew where the loss leaves another component the largest.
    comparable = (sizes[:, 1] > 0.25) | (cascade != "giant")
    np.testing.assert_allclose(result.loss[comparable], -np.diff(sizes)[comparable, 0])


@pytest.mark.parametrize("cascade", ["isolation", "mutual", "giant", "union"])
def test_losses_equal_single_attacks_on_a_fragile_network(cascade):
    net = dm.GeometricModel(n=100, mean_degree=5).sample()
    loss = dm.critical_nodes(net, cascade=cascade).loss
    np.testing.assert_allclose(loss, one_attack_each(net, cascade=cascade))
    assert loss.max() >= 0.01


@pytest.mark.parametrize("cascade", ["isolation", "giant"])
@pytest.mark.parametrize("needs", ["any", "all"])
def test_losses_follow_dependencies(cascade, needs):
    net, table = partly_dependent(50, 4, 0.6, 0.6)
    rule = {"cascade": cascade, "dependencies": table, "needs": needs}
    np.testing.assert_allclose(dm.critical_nodes(net, **rule).loss, one_attack_each(net, **rule))


def test_the_command_names_the_most_critical_node(tmp_path):
    file = tmp_path / "path.csv"
    file.write_text("layer,source,target\nx,a,b\nx,b,c\nx,c,d\nx,d,e\n")
    done = CliRunner().invoke(main, ["critical-nodes", str(file), "--undirected", "--json"])
    assert json.loads(done.stdout)["node"][0] == "c"
    chart = dm.plot.losses.chart(dm.critical_nodes(dm.read(file, directed=False)), top=2)
    assert list(chart.y.names) == ["c", "b"]
