"""xarray does not align what it adds to a store, so labels could end up on the wrong values."""

import shutil

import pytest

import daskmux as dm

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
NET = dm.planted_multiplex(groups=2, copies=2)
BACKWARDS = NET.select(layers=NET.layers[::-1])


def add_variable(result, store):
    result.assign(mine=2 * result.entropy)[["mine"]].to_zarr(store, mode="a")


def test_a_variable_in_another_order_does_not_relabel_the_result(store):
    result = dm.entropy(NET, store=store)
    add_variable(result.isel(layer=slice(None, None, -1)), store)
    with pytest.raises(dm.JobError, match="labels of layer"):
        dm.open(store)
    with pytest.raises(dm.JobError, match="labels of layer"):
        dm.entropy(NET, store=store)
    for folder in ("layer", "mine"):
        shutil.rmtree(store / folder)
    assert dm.Job(store).resume().result().identical(result)


def test_overwrite_puts_no_other_labels_under_an_added_variable(store):
    result = dm.entropy(NET, store=store)
    add_variable(result, store)
    dm.entropy(NET.select(layers=NET.layers[:3]), store=store, overwrite=True)
    with pytest.raises(dm.InputError, match="variable mine"):
        dm.entropy(BACKWARDS, store=store, overwrite=True)
    assert dm.entropy(NET, store=store, overwrite=True).mine.equals(2 * result.entropy)
