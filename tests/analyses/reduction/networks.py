"""Small multiplexes for the tests and benchmarks of searches."""

import numpy as np

import daskmux as dm


def from_upper(matrices, **options):
    upper = [np.triu(matrix, 1) for matrix in matrices]
    return dm.Multiplex.from_matrices([half + half.T for half in upper], **options)


def independent(densities, n, seed=0, weighted=False):
    """Erdős–Rényi layers, each with the edge 0-1 so that none is empty."""
    rng = np.random.default_rng(seed)
    matrices = [1.0 * (rng.random((n, n)) < density) for density in densities]
    for matrix in matrices:
        matrix[0, 1] = 1
        matrix *= rng.lognormal(0, 2, (n, n)) if weighted else 1
    return from_upper(matrices)


def from_edge_lists(*layers):
    rows = [(layer, *edge) for layer, edges in enumerate(layers) for edge in edges]
    layer, source, target = np.array(rows).T
    n = max(source.max(), target.max()) + 1
    return dm.Multiplex.from_edges(
        layer, source, target, nodes=int(n), layers=len(layers), directed=False
    )


def cohorts(subjects, n, seed=0):
    """Absolute correlations of noisy series, in two cohorts whose nodes form different modules."""
    rng = np.random.default_rng(seed)
    matrices = []
    for modules in rng.integers(4, size=(2, n)):
        for _ in range(subjects):
            series = rng.normal(size=(4, 150))[modules] + 1.5 * rng.normal(size=(n, 150))
            matrices.append(np.abs(np.corrcoef(series)))
    return from_upper(matrices)
