"""Each measure against plain NumPy and SciPy on dense matrices."""

import json

import numpy as np
import pytest
import xarray as xr
from scipy.spatial.distance import jensenshannon
from scipy.stats import pearsonr, spearmanr

import daskmux as dm
from daskmux.analyses.layers import MEASURES
from tests.analyses.reduction import graphs

N = 16


def network(directed):
    """Layers of unequal density, with an empty one, self loops and absent nodes."""
    rng = np.random.default_rng(0)
    matrices = []
    for density, is_directed in zip([0.05, 0, 0.2, 0.4, 0.9], directed, strict=True):
        matrix = (rng.random((N, N)) < density) * rng.uniform(1, 5, (N, N))
        matrices.append(matrix if is_directed else np.triu(matrix) + np.triu(matrix, 1).T)
    matrices[0][3], matrices[0][:, 3], matrices[0][3, 3] = 0, 0, 2
    return dm.Multiplex.from_matrices(matrices, directed=directed)


def plain(measure, net, first, second):
    def features(layer):
        matrix = net.adjacency(layer).toarray()
        present = (matrix + matrix.T).sum(0) > 0
        np.fill_diagonal(matrix, 0)
        ins, outs = (matrix > 0).sum(0), (matrix > 0).sum(1)
        degree = ins + outs if net.directed[layer] else ins
        if measure == "degree_divergence":
            return np.bincount(degree[present], minlength=2 * N)
        weights = matrix[~np.eye(N, dtype=bool)]
        edges = weights if measure == "edge_correlation" else weights > 0
        by_name = {"node": present, "edge": edges, "weighted": weights}
        return (by_name | {"in": ins, "out": outs, "degree": degree})[measure.split("_")[0]] * 1.0

    a, b = features(first), features(second)
    return {
        "jaccard": lambda: np.minimum(a, b).sum() / np.maximum(a, b).sum(),
        "overlap": lambda: 2 * np.minimum(a, b).sum() / (a + b).sum(),
        "correlation": lambda: np.corrcoef(a, b)[0, 1],
        "pearson": lambda: pearsonr(a, b).statistic,
        "spearman": lambda: spearmanr(a, b).statistic,
        "divergence": lambda: jensenshannon(a, b, base=2) ** 2,
    }[measure.split("_")[-1]]()


@pytest.mark.parametrize("measure", [name for name in MEASURES if name != "redundancy"])
@pytest.mark.parametrize("directed", [[True] * 5, [False] * 5, [True, True, False, True, False]])
def test_against_dense_matrices(measure, directed):
    net, kept = network(directed), [0, 2, 3, 4]
    values = dm.similarity(net, measure=measure).similarity
    assert values.layer.values.tolist() == kept
    wanted = [[plain(measure, net, first, second) for second in kept] for first in kept]
    np.testing.assert_allclose(values, wanted, atol=1e-12)
    np.testing.assert_array_equal(values, values.T)


@pytest.mark.parametrize("measure", MEASURES)
def test_each_measure_can_be_the_distance(measure):
    net = network([True] * 5)
    values = dm.similarity(net, measure=measure, weighted=False).similarity
    ones = dm.similarity(net.binarize(keep_direction=measure != "redundancy"), measure=measure)
    xr.testing.assert_allclose(values, ones.similarity)
    distance = np.sqrt(values) if measure == "degree_divergence" else 1 - values
    result = dm.reduce(net, distance=measure, weighted=False)
    np.testing.assert_array_equal(result.distance, distance)
    np.testing.assert_allclose(result.q, dm.reduce(net, distance=distance, weighted=False).q)
    assert MEASURES[measure] in dm.summarize(result).method


@pytest.mark.parametrize("measure", ["weighted_overlap", "edge_correlation", "redundancy"])
def test_huge_weights_change_nothing(measure):
    net = network([True] * 5)
    huge = dm.Multiplex.from_matrices([net.adjacency(k) * 3e307 for k in range(5)], directed=True)
    xr.testing.assert_allclose(*(dm.similarity(one, measure=measure) for one in (net, huge)))


def test_tiny_layers_overlap_beside_a_huge_one():
    net = graphs.multiplex(*(graphs.path(4) * scale for scale in (1e308, 1e-200, 3e-200)))
    values = dm.similarity(net, measure="weighted_overlap").similarity
    np.testing.assert_allclose(values, [[1, 0, 0], [0, 1, 0.5], [0, 0.5, 1]], atol=1e-12)


def test_a_correlation_of_equal_values_is_undefined():
    net = graphs.multiplex(graphs.clique(5), graphs.star(5), graphs.path(5))
    result = dm.similarity(net, measure="degree_pearson")
    assert result.similarity[0].isnull().all() and result.similarity[1:, 1:].notnull().all()
    assert "Undefined where all values are equal: 0" in str(dm.summarize(result))
    with pytest.raises(dm.InputError, match="undefined for a layer whose values are all equal: 0"):
        dm.reduce(net, distance="degree_pearson")


def test_the_command_asks_for_a_direction_only_where_it_matters(cli, tmp_path):
    (tmp_path / "net.csv").write_text("layer,source,target\na,x,y\na,y,z\nb,y,x\n")
    assert "depends on direction" in cli("similarity", "net.csv").stderr
    for options, wanted in [
        (["--directed"], 0),
        (["--undirected"], 1 / 2),
        (["--measure", "node_jaccard"], 2 / 3),
    ]:
        facts = json.loads(cli("similarity", "net.csv", *options, "--json").stdout)
        assert facts["most_alike"] == [["a", "b", wanted]]
