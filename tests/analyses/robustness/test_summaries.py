"""What an ensemble's summary says, and parameters in the forms that NumPy and xarray give."""

import numpy as np
import pytest
import xarray as xr

import daskmux as dm

MODEL = dm.GeometricModel(n=100)
FULL = np.ones((20, 20))


def findings(result):
    return " ".join(dm.summarize(result).findings)


def test_a_sweep_says_what_moves_pc():
    result = dm.robustness(MODEL, sweep={"mean_degree": [3, 6, 12], "v": [0, 0.01]}, runs=10)
    said, means = findings(result), result.pc_mean.mean("v").values
    assert "most fragile at mean_degree = 3, " in said
    assert f"pc falls with mean_degree, from {means[0]:.3f} to {means[-1]:.3f}." in said
    assert {"pc", "pc_peak", "area"} <= dm.summarize(result).terms.keys()


def test_empty_layers_are_named():
    net = dm.Multiplex.from_matrices({"full": FULL, "none": 0 * FULL, "loops": np.eye(20)})
    assert "two nodes: 'none', 'loops'." in findings(dm.robustness(net, runs=1, coupling=0))


def test_the_method_states_the_model():
    result = dm.robustness(dm.GeometricModel(n=50, g=[0, 1]), sweep={"v": [0, 1]}, runs=1)
    stated = "n 50; layers 2; mean_degree 6; gamma_out 2.6; gamma_in 2.6; beta 3.5; g 0,1; v 0 or 1"
    assert stated in dm.summarize(result).method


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
