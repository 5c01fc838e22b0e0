import json

import numpy as np
import pytest

import daskmux as dm
from tests.analyses.reduction import graphs, reference


@pytest.fixture(scope="module")
def net():
    rng = np.random.default_rng(0)
    shapes = [graphs.random_graph(25, degree, rng) for degree in (1, 2, 6)]
    shapes += [graphs.shuffled(graphs.star(6), 25, rng), graphs.path(25) * 0]
    return graphs.multiplex(*(graphs.reweighted(shape, 8, rng) for shape in shapes))


def entropy_diagonal(density):
    values, vectors = np.linalg.eigh(density)
    values = np.maximum(values, 1e-300)
    return np.diag(vectors @ np.diag(-values * np.log2(values)) @ vectors.T)


@pytest.mark.parametrize("weighted", [True, False])
@pytest.mark.parametrize(("first", "second"), [([0], [3]), ([0, 1], [1, 2, 3]), ([2], None)])
def test_the_parts_follow_the_definition_and_add_up(net, first, second, weighted):
    result = dm.explain(net, first, second, weighted=weighted)
    layers = reference.symmetric_layers(net, weighted)
    sides = [sum(layers[k] for k in side).toarray() for side in (first, second or [0, 1, 3])]
    a, b = map(reference.density, sides)
    wanted = entropy_diagonal((a + b) / 2) - (entropy_diagonal(a) + entropy_diagonal(b)) / 2
    np.testing.assert_allclose(result.contribution, wanted, atol=1e-12)
    totals = result.contribution.sum(), result.edge_contribution.sum(), result.distance**2
    np.testing.assert_allclose(totals, reference.divergence(*sides), rtol=0, atol=1e-9)
    ends = tuple(result.edge_ends.values.T)
    np.testing.assert_allclose(result.edge_share, [2 * w[ends] / w.sum() for w in sides])
    shares = [layers[k].sum() / sides[0].sum() * (k in first) for k in result.layer.values]
    np.testing.assert_allclose(result.member_share.sel(side="first"), shares)


def test_the_edges_that_differ_carry_the_distance():
    ring = graphs.path(12).toarray()
    one, other = ring.copy(), ring.copy()
    one[0, 5] = other[3, 9] = 1
    result = dm.explain(graphs.multiplex(one, other, 3 * one), 0, 1)
    assert set(result.edge_contribution.to_series().nlargest(2).index) == {"0 – 5", "3 – 9"}
    assert set(result.contribution.to_series().nlargest(4).index) == {0, 5, 3, 9}
    assert dm.explain(graphs.multiplex(one, other, 3 * one), 0, 2).distance == 0


def test_the_command_shows_a_group_that_is_one_flow(cli, tmp_path):
    rows = "1,A,G,94\n1,A,F,1\n2,A,I,2\n2,F,I,3\n3,F,G,1\n3,I,G,1\n"
    (tmp_path / "net.csv").write_text(f"layer,source,target,weight\n{rows}")
    facts = json.loads(cli("explain", "net.csv", "--first", 1, "--first", 2, "--json").stdout)
    assert facts["first"]["largest_edge"] == "A – G" and facts["second"]["layers"] == [3]
    assert facts["first"]["edge_share"] == pytest.approx(0.94)
    assert facts["first"]["member_share"] == pytest.approx(0.95)
    assert "no layer '4'" in cli("explain", "net.csv", "--first", 4).stderr


@pytest.mark.parametrize(
    ("sides", "cause"),
    [((0, 9), "no layer 9"), ((0, []), "at least one layer"), ((4, 0), "no edge in 4")],
)
def test_refusals(net, sides, cause):
    with pytest.raises(dm.InputError, match=cause):
        dm.explain(net, *sides)


@pytest.mark.parametrize("part", [{"side": 0}, {"layer": 0}, {"node": [0, 1]}, {"edge": [0]}])
def test_a_sliced_explanation_is_not_summarized(part):
    result = dm.explain(dm.planted_multiplex(30), "A1", "B1")
    with pytest.raises(dm.InputError, match="was sliced"):
        dm.summarize(result.isel(part))
