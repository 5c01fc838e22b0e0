"""The results that the manual reports, against values from an independent plain simulation."""

import numpy as np
import pytest

import daskmux as dm


def test_angular_correlation_makes_the_model_fragile():
    sweep = {"connectivity": ["weak", "strong"], "g": [0, 1], "v": [0, 1]}
    result = dm.robustness(dm.GeometricModel(n=2000), sweep=sweep, runs=16)
    expected = [[[0.49, 0.56], [0.92, 0.97]], [[0.64, 0.68], [0.99, 0.98]]]
    np.testing.assert_allclose(result.pc_peak_mean, expected, atol=0.035)


@pytest.mark.parametrize(
    ("file", "layers", "expected"),
    [
        ("celegans_connectome/celegans_connectome_multiplex.edges", (2, 3), (0.49, 0.25)),
        ("fao/fao_trade_multiplex.edges", (3, 24), (0.43, 0.33)),
        ("arabidopsis/arabidopsis_genetic_multiplex.edges", (1, 2), (0.92, 0.86)),
        ("lazega/Lazega-Law-Firm_multiplex.edges", (1, 2), (0.23, 0.29)),
    ],
)
def test_real_networks_against_their_reshuffles(data, file, layers, expected):
    net = dm.read(data / file, directed=True, labels=False).select(layers=layers, nodes="shared")
    result = dm.reshuffle_test(net, connectivity="weak")
    np.testing.assert_allclose(result.pc_mean, expected, atol=0.02)
