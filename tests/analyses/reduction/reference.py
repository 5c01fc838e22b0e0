"""The reduction in plain NumPy, straight from its definition."""

from itertools import combinations

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy


def symmetric_layers(net, weighted=True):
    """Each layer's A + Aᵀ without loops, as a sparse matrix."""
    net = net.without_loops()
    layers = [net.adjacency(label) for label in net.layers]
    layers = [a + a.T for a in layers]
    return layers if weighted else [(w > 0).astype(float) for w in layers]


def density(w):
    degree = w.sum(axis=1)
    diagonal = sparse.diags_array(degree) if sparse.issparse(w) else np.diag(degree)
    return (diagonal - w) / degree.sum()


def spectrum_entropy(eigenvalues):
    shares = eigenvalues[eigenvalues > 0]
    return float(-(shares * np.log2(shares)).sum())


def entropy(rho):
    """From the eigenvalues, on the nodes that have an edge."""
    active = np.flatnonzero(rho.diagonal())
    if len(active) < rho.shape[0]:
        rho = rho[active][:, active]
    return spectrum_entropy(np.linalg.eigvalsh(rho.toarray() if sparse.issparse(rho) else rho))


def divergence(a, b):
    a, b = density(a), density(b)
    return max(entropy((a + b) / 2) - (entropy(a) + entropy(b)) / 2, 0)


def quality(layers, groups):
    merged = [entropy(density(sum(layers[i] for i in group))) for group in groups]
    return 1 - np.mean(merged) / entropy(density(sum(layers)))


def partitions(tree):
    """The groups after each number of merges."""
    groups = {index: [index] for index in range(len(tree) + 1)}
    yield list(groups.values())
    for new, (left, right) in enumerate(tree[:, :2].astype(int), start=len(tree) + 1):
        groups[new] = groups.pop(left) + groups.pop(right)
        yield list(groups.values())


def reduction(layers, linkage="ward"):
    """The squared distances, condensed, the tree and q."""
    squares = np.array([divergence(a, b) for a, b in combinations(layers, 2)])
    tree = hierarchy.linkage(np.sqrt(squares.round(9)), linkage)
    return squares, tree, np.array([quality(layers, groups) for groups in partitions(tree)])


def recomputed_tree(layers):
    """Merge the closest pair, measuring every pair anew at every step."""
    current = [(index, 1, layer) for index, layer in enumerate(layers)]
    tree = []
    while len(current) > 1:
        square, i, j = min(
            (np.round(divergence(current[i][2], current[j][2]), 9), i, j)
            for i, j in combinations(range(len(current)), 2)
        )
        (left, n_left, a), (right, n_right, b) = current[i], current.pop(j)
        current[i] = (len(layers) + len(tree), n_left + n_right, a + b)
        tree.append([*sorted((left, right)), np.sqrt(square), n_left + n_right])
    return np.array(tree)
