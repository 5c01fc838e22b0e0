import numpy as np
import pytest
import xarray as xr

import daskmux as dm
from tests.analyses.geometry import reference
from tests.analyses.geometry.networks import with_truth

HEADER = "# Parameters\n#   - nb. vertices:  2\n#   - beta:  2.5\n#   - mu:  0.04\n"
ROWS = "   NA   3.5   0.25   12.5 \n   007   40   6.1   7.5 \n#     SEED    1\n"


def test_a_file_gives_one_undirected_layer_and_keeps_its_labels(tmp_path):
    (tmp_path / "air.inf_coord").write_text(HEADER + ROWS)
    found = dm.read_coordinates(tmp_path / "air.inf_coord").sel(layer="air")
    assert found.node.values.tolist() == ["NA", "007"]
    assert (found.beta, found.mu, found.directed) == (2.5, 0.04, 0)
    for side in ("out", "in"):
        columns = [found[f"{name}_{side}"].values.tolist() for name in ("kappa", "theta", "r")]
        assert columns == [[3.5, 40], [0.25, 6.1], [12.5, 7.5]]


def test_layers_with_different_nodes_keep_their_probabilities(tmp_path):
    truth = with_truth(30, 0, False, layers=2)[1]
    truth["theta_out"][1, 20:] = truth["theta_in"][1, 20:] = np.nan
    paths = {k: tmp_path / f"{k}.inf_coord" for k in (0, 1)}
    for layer, path in paths.items():
        dm.write_coordinates(truth, path, layer=layer)
    back = dm.read_coordinates(paths)
    xr.testing.assert_allclose(back[["theta_in", "mu", "beta"]], truth[["theta_in", "mu", "beta"]])
    alone = reference.log_odds(dm.read_coordinates(paths[1]).isel(layer=0))
    np.testing.assert_allclose(alone, reference.log_odds(truth.isel(layer=1))[:20, :20])
    lines = paths[0].read_text().splitlines()
    assert (lines[8].split()[2], lines[9].split()[2]) == ("beta:", "mu:")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROWS, "lacks a line '#   - nb. vertices:'"),
        (HEADER.replace("0.04", "0,04") + ROWS, "lacks a line '#   - mu:'"),
        (HEADER.replace("2.5", "0.7") + ROWS, "another model"),
        (HEADER + ROWS.replace("6.1", "nan"), "line 6: expected"),
        (HEADER + ROWS.replace("3.5", "-3.5"), "line 5: expected"),
        (HEADER + ROWS.replace("12.5", "12.5 1"), "line 5: expected"),
        (HEADER + ROWS.replace("007", "NA"), "twice"),
        (HEADER + ROWS.splitlines()[0], "header says 2"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, text, message):
    (tmp_path / "x.inf_coord").write_text(text)
    with pytest.raises(dm.InputError, match=message):
        dm.read_coordinates(tmp_path / "x.inf_coord")


def test_what_the_format_cannot_hold_is_refused(tmp_path):
    truth, path = with_truth(10, 0, False, layers=2)[1], tmp_path / "x.inf_coord"
    named = truth.assign_coords(node=[f"node {k}" for k in range(10)])
    for given, layer, message in (
        (truth, None, "holds one layer"),
        (truth.drop_vars("directed"), 0, "a directed layer has two"),
        (named, 0, "cannot hold a space"),
    ):
        with pytest.raises(dm.InputError, match=message):
            dm.write_coordinates(given, path, layer=layer)
    assert not path.exists()
