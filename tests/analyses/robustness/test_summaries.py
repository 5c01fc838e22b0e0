"""What an ensemble's summary says, and parameters in the forms that NumPy and xarray give."""

import numpy as np
import pytest
import xarray as xr

import daskmux as dm

MODEL = dm.GeometricModel(n=100)
FULL = np.ones((20, 20))


def findings(result):
    return " ".join(dm.summarize(result).findings)


def test_a_grid_that_ends_before_the_collapse_is_pointed_out():
    net = dm.Multiplex.from_matrices([FULL, FULL])
    said = findings(dm.robustness(net, p=[1, 0.5], runs=3))
    assert "3 of 3 runs still have a giant component at the smallest p, 0.5" in said
    assert "upper bound" not in findings(dm.robustness(net, p=[1, 0.5, 0.1], runs=3))


def test_empty_layers_are_named():
    net = dm.Multiplex.from_matrices({"full": FULL, "none": 0 * FULL, "loops": np.eye(20)})
    assert "fails there: none; loops." in findings(dm.robustness(net, runs=1))


def test_the_model_is_stated():
    result = dm.robustness(dm.GeometricModel(n=50, g=[0, 1]), sweep={"v": [0]}, runs=1)
    stated = "n 50, layers 2, mean_degree 6, gamma_out 2.6, gamma_in 2.6, beta 3.5, g 0,1 by layer."
    assert f"Model: {stated}" in findings(result)


@pytest.mark.parametrize("analysis", [dm.robustness, dm.reshuffle_test])
def test_a_result_from_netcdf_has_the_same_summary(analysis, tmp_path):
    result = analysis(MODEL.sample(), runs=2)
    dm.export(result, tmp_path / "attack.nc")
    assert repr(dm.summarize(xr.load_dataset(tmp_path / "attack.nc"))) == repr(dm.summarize(result))


def test_half_of_a_reshuffle_test_has_no_summary():
    with pytest.raises(dm.InputError, match="both networks"):
        dm.summarize(dm.reshuffle_test(MODEL.sample(), runs=1).sel(network="original"))


def test_a_mean_from_another_result_is_a_number():
    half = xr.DataArray([0.25, 0.75]).mean()
    assert dm.GeometricModel(g=half) == dm.GeometricModel(g=0.5)
    xr.testing.assert_equal(*(dm.robustness(MODEL, coupling=q, runs=1) for q in (half, 0.5)))


def test_a_grid_may_overshoot_by_rounding_only():
    grid = np.arange(1, -0.005, -0.01)
    assert grid[-1] < 0
    assert dm.robustness(MODEL, p=grid, runs=1).p.values.tolist() == [*grid[:-1], 0]
    with pytest.raises(dm.InputError, match="from 0 to 1"):
        dm.robustness(MODEL, p=[1, -1e-6])


@pytest.mark.parametrize(
    "options", [{"attack": dict.fromkeys(range(100), 0.5)}, {"sweep": {"g": [{0: 0.5, 1: 0.7}]}}]
)
def test_a_mapping_is_not_taken_for_its_keys(options):
    with pytest.raises(dm.InputError, match="list of values in order"):
        dm.robustness(MODEL, runs=1, **options)
