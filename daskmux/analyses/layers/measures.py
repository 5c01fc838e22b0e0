"""The measures that compare two layers, each for all pairs at once.

Each but `redundancy` is a sum over a sparse table with a row for each layer, and a column for each
edge, node or degree.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from daskmux.analyses.layers import IGNORE_DIRECTION, MEASURES
from daskmux.errors import one_of
from daskmux.kernels.arrays import Floats, Indices
from daskmux.kernels.entropy.distance import known_distances
from daskmux.kernels.entropy.layers import Layers
from daskmux.kernels.layers.overlaps import MINIMUM, MIXING, PRODUCT, pair_sums
from daskmux.kernels.layers.residuals import Residuals
from daskmux.network import Multiplex
from daskmux.network.edges import both_ways, is_undirected


def checked_measure(name: str, measure: object, net: Multiplex) -> str:
    """The measure's name, if the network says all that it needs."""
    if one_of(name, measure, MEASURES) not in IGNORE_DIRECTION:
        net.with_known_direction()
    return str(measure)


def layers_with_edges(net: Multiplex) -> Indices:
    """The positions of the layers that have an edge between two nodes."""
    return np.flatnonzero(np.diff(net.without_loops().offsets))


def measure_cost(n_edges: int, n_layers: int) -> dict[str, Any]:
    """The seconds and the memory of a task that compares all layers."""
    return {
        "seconds": 0.002 + 1e-7 * n_edges + 1e-9 * n_edges * n_layers + 2e-8 * n_layers**2,
        "memory": 80 * n_edges + 32 * n_layers**2,
    }


def similarities(measure: str, net: Multiplex, weighted: bool) -> Floats:
    """Any measure but `redundancy`, between the layers that have an edge. NaN where undefined."""
    kept = layers_with_edges(net)
    feature, _, formula = measure.rpartition("_")
    if feature == "node":
        table, n_columns = presence_table(net)[kept], len(net.nodes)
    elif feature.endswith("degree"):
        table, n_columns = degree_table(net, feature)[kept], len(net.nodes)
    else:
        table, n_columns = _edge_table(net, kept)
        if not weighted or measure in ("edge_jaccard", "edge_overlap"):
            table.data[:] = 1
    if formula == "divergence":
        return _divergences(table, presence_table(net)[kept].sum(axis=1))
    if formula in ("jaccard", "overlap"):
        return _overlaps(table, formula)
    return _correlations(_ranked(table) if formula == "spearman" else table, n_columns)


def as_distances(measure: str, matrix: Floats) -> Floats:
    """Turn similarities into distances, in place: 1 minus each, or the root of a divergence."""
    if measure == "degree_divergence":
        return np.sqrt(matrix, out=matrix)
    return np.subtract(1, matrix, out=matrix)


def residuals_of(layers: Layers) -> Residuals:
    """What `redundancy` compares. Layers that are equal up to scale share everything."""
    # Equal layers have equal checksums, and so stand side by side once those are sorted.
    terms = np.sqrt(layers.weight * (layers.low + 0.5)) * np.log(layers.high + 1.5)
    order = np.argsort(np.add.reduceat(terms, layers.edge_starts[:-1]), kind="stable")
    differs = known_distances(layers, order[:-1].copy(), order[1:].copy()) != 0
    twin = np.empty(layers.n_layers, np.int64)
    twin[order] = np.concatenate([[0], np.cumsum(differs)])
    return Residuals(layers, twin)


def redundancies(layers: Layers) -> Floats:
    """The measure `redundancy` between all layers."""
    return residuals_of(layers).shared(np.arange(layers.n_layers))


def degree_table(net: Multiplex, kind: str = "degree") -> Any:
    """The "degree", "in_degree" or "out_degree" of each node, with a sparse row for each layer."""
    net = net.without_loops()
    ends = {"degree": ("source", "target"), "out_degree": ("source",), "in_degree": ("target",)}
    rows = net.rows() if kind == "degree" else both_ways(net.rows(), is_undirected(net.directed))
    return sum(_counts(rows.layer, getattr(rows, end), net) for end in ends[kind])


def presence_table(net: Multiplex) -> Any:
    """1 where a node has an edge or a self loop, with a sparse row for each layer."""
    rows = net.rows()
    return (_counts(rows.layer, rows.source, net) + _counts(rows.layer, rows.target, net)).sign()


def _counts(layer: NDArray[Any], node: NDArray[Any], net: Multiplex) -> Any:
    shape = (len(net.layers), len(net.nodes))
    return sparse.csr_array((np.ones(len(layer)), (layer, node)), shape=shape)


def _edge_table(net: Multiplex, kept: Indices) -> tuple[Any, int]:
    """The weights on each pair that has an edge, and the number of all pairs of nodes."""
    rows, undirected = net.without_loops().rows(), is_undirected(net.directed)
    n_pairs = len(net.nodes) * (len(net.nodes) - 1)
    if undirected[kept].all():
        n_pairs //= 2
    elif undirected.any():
        rows = both_ways(rows, undirected)
    pair, pairs = pd.factorize(rows.source.astype(np.int64) * len(net.nodes) + rows.target)
    row = np.searchsorted(kept, np.arange(len(net.layers))).astype(np.int32)[rows.layer]
    entries = (rows.weight, (row, pair.astype(np.int32)))
    return sparse.csr_array(entries, shape=(len(kept), len(pairs))), n_pairs


def _overlaps(table: Any, formula: str) -> Floats:
    # Huge weights are scaled down only as far as their sums need, so that tiny layers stay above 0.
    limits = np.finfo(np.float64)
    if table.data.max() > limits.max / (4 * table.nnz):
        table.data = np.maximum(table.data / (4 * table.nnz), limits.smallest_subnormal)
    shared = pair_sums(table, MINIMUM)
    both = shared.diagonal()[:, None] + shared.diagonal()
    if formula == "jaccard":
        return np.asarray(shared / (both - shared))
    return np.asarray(2 * shared / both)


def _correlations(table: Any, n_columns: int) -> Floats:
    """Pearson's, over all columns, those that hold only zeros included."""
    table.data /= np.repeat(table.max(axis=1).toarray(), np.diff(table.indptr))
    covariance, totals = pair_sums(table, PRODUCT), table.sum(axis=1)
    squares = covariance.diagonal().copy()
    covariance -= np.outer(totals, totals) / n_columns
    variance = covariance.diagonal().copy()
    variance[variance <= 1e-12 * squares] = np.nan
    covariance /= np.sqrt(np.outer(variance, variance))
    return np.clip(covariance, -1, 1, out=covariance)


def _ranked(table: Any) -> Any:
    """Ranks within each row, less the rank that its zeros share, so that those stay zeros."""
    counts = np.diff(table.indptr)
    row = np.repeat(np.arange(len(counts)), counts)
    n_zeros = table.shape[1] - counts[row]
    table.data = pd.Series(table.data).groupby(row).rank().to_numpy() + (n_zeros - 1) / 2
    return table


def _divergences(degrees: Any, n_present: Floats) -> Floats:
    """The Jensen-Shannon divergence of the distributions of degree, in bits."""
    rows, counts = np.arange(len(n_present)), np.diff(degrees.indptr)
    # A node that has only a self loop is present, with degree 0.
    row = np.concatenate([np.repeat(rows, counts), rows])
    degree = np.concatenate([degrees.data.astype(np.int64), np.zeros_like(rows)])
    n_nodes = np.concatenate([np.ones(degrees.nnz), n_present - counts])
    table = sparse.csr_array((n_nodes, (row, degree)))
    table.eliminate_zeros()
    table.data /= np.repeat(n_present, np.diff(table.indptr))
    divergence = 1 - pair_sums(table, MIXING) / 2
    divergence[divergence < 1e-12] = 0  # Equal distributions differ by rounding errors.
    return divergence
