"""Results that come back as input: from stores, and after a user has handled them."""

import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from daskmux.analyses.reduction.inputs import LINKAGES

NET = dm.planted_multiplex(40, groups=2, copies=3, noise=0.2)


STEPS = [
    dm.summarize,
    dm.plot.figures,
    lambda result: dm.cut(result, n_groups=2),
    lambda result: dm.export(result, "memory://moved/tree.nwk"),
    lambda result: dm.export(result, "memory://moved/tables"),
]


def test_a_results_scalars_serve_as_labels_and_parameters():
    result = dm.reduce(NET)
    assert (NET.adjacency(result.layer[1]) != NET.adjacency("A2")).nnz == 0
    assert NET.select(layers=result.layer[1], nodes=np.int64(3)).nodes == (3,)
    assert dm.stability(NET, runs=result.n_groups, null_runs=0).sizes["run"] == result.n_groups


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: NET.aggregate([["A1"], ["A2", "A3"]]),
        lambda: NET.aggregate({"first": ["A1", "A2"]}),
        lambda: NET.aggregate([None] * 6),
        lambda: dm.Multiplex.from_matrices([np.eye(2)], directed={0: True}),
        lambda: dm.to_networkx(dm.reduce(NET)),
        lambda: dm.export(dm.reduce(NET), "memory://mistake", net="net.edges"),
    ],
)
def test_a_result_or_list_in_the_wrong_place_is_named(mistake):
    with pytest.raises(dm.InputError):
        mistake()


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.parametrize("analysis", [dm.reduce, lambda net: dm.stability(net, runs=1)])
def test_layers_that_moved_are_refused(analysis, step):
    result, order = analysis(NET), [0, 3, 1, 4, 2, 5]
    for moved in (
        result.isel(layer=order, other_layer=order),
        result.isel(other_layer=order),
        result.isel(layer=[0, 1], other_layer=[0, 1]),
        result.isel(layer=0),
    ):
        with pytest.raises(dm.InputError, match="sliced or reordered"):
            step(moved)


def test_moved_layers_of_equal_entropy_are_refused():
    stars = np.zeros((4, 12, 12))
    for layer, (hub, first) in enumerate([(0, 1), (0, 2), (6, 7), (6, 8)]):
        stars[layer, hub, first : first + 3] = 1
    result, order = dm.reduce(dm.Multiplex.from_matrices(stars, directed=True)), [0, 2, 1, 3]
    with pytest.raises(dm.InputError, match="sliced or reordered"):
        dm.cut(result.isel(layer=order, other_layer=order), n_groups=2)


@pytest.mark.parametrize("linkage", LINKAGES)
def test_renamed_layers_keep_their_groups(linkage):
    renamed = dm.reduce(NET, linkage=linkage).assign_coords(layer=list("uvwxyz"))
    groups = dm.summarize(dm.cut(renamed, n_groups=2)).values["groups"]
    assert [group["layers"] for group in groups] == [list("uvw"), list("xyz")]


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_given_distances_of_any_size_can_be_cut(unit):
    places = np.array([0, 1e-6, 3e-6, 1, 1.00001, 1.2]) * unit
    result = dm.reduce(NET, distance=abs(places - places[:, None]))
    assert dm.cut(result, n_groups=2).group.values.tolist() == [0, 0, 0, 1, 1, 1]


def test_a_store_stands_for_its_result(tmp_path):
    result = dm.reduce(NET, store=(store := tmp_path / "tree.zarr"))
    two = dm.cut(result, n_groups=2)
    xr.testing.assert_equal(dm.compare(store, two), dm.compare(result, two))
    xr.testing.assert_allclose(dm.reduce(NET, distance=str(store)), result)
