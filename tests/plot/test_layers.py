"""The figures of similarities, explanations, descriptions and trees without q show their data."""

import numpy as np
import pytest

import daskmux as dm
from daskmux.plot import layers

NET = dm.planted_multiplex(40, groups=2, copies=3)


def test_a_similarity_has_like_layers_side_by_side():
    result = dm.similarity(NET.select(layers=["A1", "B1", "A2", "B2"]))
    chart = layers.similarity.chart(result)
    names = list(chart.y.names)
    assert names[0][0] == names[1][0]
    wanted = result.similarity.sel(layer=names, other_layer=names).values
    np.testing.assert_array_equal(chart.marks[0].values, np.where(np.eye(4), np.nan, wanted))


@pytest.mark.parametrize("kind", ["node", "edge"])
def test_contributions_are_shares_that_add_up(kind):
    (bars,) = layers.contributions.chart(dm.explain(NET, "A1", "B1"), of=kind, top=999).marks
    assert bars.x.sum() == pytest.approx(100) and (np.diff(bars.x) <= 0).all()


def test_participation_names_the_most_versatile_nodes():
    result = dm.describe(NET)
    (dots,) = layers.participation.chart(result).marks
    assert dots.names[dots.written[-1]] == result.versatility.idxmax()
    np.testing.assert_array_equal(dots.y, result.overlap.sel(node=dots.names))


@pytest.mark.parametrize(
    ("make", "names"),
    [
        (lambda: dm.redundancy(NET), {"reduction", "silhouette"}),
        (lambda: dm.cut(dm.redundancy(NET, ordered=True), n_groups=3), {"timeline", "neighbours"}),
        (lambda: dm.subtree(dm.reduce(NET), layers=["A1", "B1"]), {"reduction", "entropy"}),
        (lambda: dm.explain(NET, "A1", "A1"), {"nodes", "edges"}),
        (lambda: dm.describe(NET.select(layers="A1")), {"layers"}),
    ],
)
def test_each_result_has_its_figures(make, names):
    assert dm.plot.figures(make()).keys() == names
