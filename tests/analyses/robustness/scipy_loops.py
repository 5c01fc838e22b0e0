"""The cascades as a plain loop over SciPy's `connected_components`, fast enough for large tests."""

import numpy as np
from scipy.sparse.csgraph import connected_components


def labels_among(matrix, alive, connectivity):
    """The living nodes, and a component's number for each."""
    nodes = np.flatnonzero(alive)
    return nodes, connected_components(matrix[nodes][:, nodes], connection=connectivity)[1]


def degrees(matrix, alive):
    return (matrix @ alive + alive @ matrix) * alive


def two_largest(labels):
    return np.sort(np.bincount(labels, minlength=2))[:-3:-1]


def run_cascade(matrices, alive, cascade, connectivity, coupled):
    """Remove from `alive`, a row for each layer, until nothing changes."""
    before = None
    while cascade != "mutual" and before != (before := alive.sum()):
        for matrix, own in zip(matrices, alive, strict=True):
            if cascade == "isolation":
                own &= degrees(matrix, own) > 0
            elif own.any():
                nodes, labels = labels_among(matrix, own, connectivity)
                own[nodes] = labels == labels[np.bincount(labels)[labels].argmax()]
            alive &= own | ~coupled


def mutual_labels(matrices, alive, connectivity):
    nodes = np.flatnonzero(alive)
    parts = [matrix[nodes][:, nodes] for matrix in matrices]
    labels, classes, before = np.zeros(len(nodes), int), 1, 0
    while classes != before:
        before = classes
        for part in parts:
            part.data *= np.repeat(labels, np.diff(part.indptr)) == labels[part.indices]
            part.eliminate_zeros()
            classes, labels = connected_components(part, connection=connectivity)
    return labels


def measure(matrices, alive, cascade, connectivity):
    if cascade == "giant":
        return alive.sum() / len(alive), np.nan
    if cascade == "mutual":
        return two_largest(mutual_labels(matrices, alive[0], connectivity))
    layers = zip(matrices, alive, strict=True)
    return np.mean([two_largest(labels_among(*one, connectivity)[1]) for one in layers], axis=0)


def matrices_of(net):
    return [net.adjacency(layer) for layer in net.layers]


def attacked_at(n, p):
    return np.floor((1 - np.asarray(p)) * n + 0.5 + 1e-9).astype(int)


def curve(net, cascade, connectivity, order, coupled, p):
    """`largest` and `second` at each p, for a network of 0/1 weights and an order of positions."""
    matrices, n, order, sizes = matrices_of(net), len(net.nodes), np.asarray(order), []
    for count in attacked_at(n, p):
        alive = np.ones((len(matrices), n), bool)
        alive[:, order[:count]] = False
        run_cascade(matrices, alive, cascade, connectivity, coupled)
        sizes.append(measure(matrices, alive, cascade, connectivity))
    return np.transpose(sizes) / n


def adaptive_curve(net, cascade, connectivity, order, coupled, p):
    """The same for an adaptive attack, whose ties are broken by `order`."""
    matrices, n, order, sizes = matrices_of(net), len(net.nodes), np.asarray(order), {}
    alive, counts = np.ones((len(matrices), n), bool), attacked_at(n, p).tolist()
    for count in range(max(counts) + 1):
        if count and alive.any():
            layers = zip(matrices, alive, strict=True)
            worth = np.max([degrees(matrix, own) + own for matrix, own in layers], axis=0)
            alive[:, order[worth[order].argmax()]] = False
        if alive.any():
            run_cascade(matrices, alive, cascade, connectivity, coupled)
        if count in counts:
            sizes[count] = measure(matrices, alive, cascade, connectivity)
    return np.transpose([sizes[count] for count in counts]) / n


def dependent_curve(net, cascade, needs, order, p):
    """`largest` for undirected layers, where each row of `needs` is a node's only support."""
    matrices, order, (node, layer, needs_node, needs_layer) = matrices_of(net), list(order), needs.T
    present, sizes = np.array([np.diff(matrix.indptr) > 0 for matrix in matrices]), []
    for count in attacked_at(len(order), p):
        alive, before = present.copy(), None
        alive[:, order[:count]] = False
        while before != (before := alive.sum()):
            for position, matrix in enumerate(matrices):
                alive[layer, node] &= alive[needs_layer, needs_node]
                own = alive[position]
                if cascade == "isolation":
                    own &= matrix @ own > 0
                elif own.any():
                    nodes, labels = labels_among(matrix, own, "weak")
                    own[nodes] = labels == labels[np.bincount(labels)[labels].argmax()]
        largest = alive.sum(axis=1)
        if cascade == "isolation":
            layers = zip(matrices, alive, strict=True)
            largest = [two_largest(labels_among(*one, "weak")[1])[0] for one in layers]
        sizes.append(np.mean(largest / present.sum(axis=1)))
    return sizes
