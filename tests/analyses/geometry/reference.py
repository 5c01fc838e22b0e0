"""Plain NumPy and SciPy answers, which share no code with the kernels."""

from itertools import permutations

import networkx as nx
import numpy as np
from scipy.spatial import KDTree
from scipy.special import digamma, expit


def arcs(first, second):
    return np.abs((first - second + np.pi) % (2 * np.pi) - np.pi)


def mean_error(found, true):
    """The mean arc between two sets of angles, after the best rotation and reflection."""
    known = ~np.isnan(found + true)
    errors = []
    for offsets in (found[known] - true[known], -found[known] - true[known]):
        turns = np.angle(np.exp(1j * offsets).sum()) + np.linspace(-0.3, 0.3, 121)
        errors += [arcs(offsets, turn).mean() for turn in turns]
    return min(errors)


def angles_of(layer):
    """Out-angles, then in-angles."""
    return np.concatenate([layer["theta_out"].values, layer["theta_in"].values])


def log_odds(layer):
    """Of every ordered pair's edge. NaN for a self loop, and where an angle is missing."""
    theta_out, theta_in, kappa_out, kappa_in = (
        layer[name].values for name in ("theta_out", "theta_in", "kappa_out", "kappa_in")
    )
    reach = 2 * np.pi * float(layer["mu"]) * np.outer(kappa_out, kappa_in) / len(theta_out)
    gaps = arcs(theta_out[:, None], theta_in)
    np.fill_diagonal(gaps, np.nan)
    return -float(layer["beta"]) * np.log(gaps / reach)


def log_likelihood(layer, adjacency, directed=True):
    odds = log_odds(layer)
    terms = (adjacency.toarray() > 0) * odds - np.logaddexp(0, np.nan_to_num(odds))
    return np.nansum(terms) / (1 if directed else 2)


def expected_degrees(layer):
    chances = expit(log_odds(layer))
    return np.nansum(chances, axis=1), np.nansum(chances, axis=0)


def kraskov(x, y, circular, k=3):
    """The first estimator, from all pairwise distances. The values must have no ties."""
    if circular:
        dx, dy = arcs(x[:, None], x), arcs(y[:, None], y)
    else:
        dx, dy = np.abs(x[:, None] - x) / x.std(), np.abs(y[:, None] - y) / y.std()
    radius = np.sort(np.maximum(dx, dy), axis=1)[:, [k]]
    counts = digamma((dx < radius).sum(axis=1)) + digamma((dy < radius).sum(axis=1))
    return digamma(k) + digamma(len(x)) - counts.mean()


def kraskov_by_tree(x, y, circular, k=3):
    """The same with a k-d tree and sorted margins, as a careful script would do it."""
    points = np.column_stack([x, y] if circular else [x / x.std(), y / y.std()])
    tree = KDTree(points, boxsize=2 * np.pi if circular else None)
    radius = tree.query(points, [k + 1], p=np.inf)[0][:, 0] * (1 - 1e-9)
    total = digamma(k) + digamma(len(x))
    for values in points.T:
        line = np.sort(values)
        if circular:
            line = np.concatenate([line - 2 * np.pi, line, line + 2 * np.pi])
        inside = line.searchsorted(values + radius, "right") - line.searchsorted(values - radius)
        total -= digamma(inside).mean()
    return total


def hyperbolic_distances(layer):
    """From each node as a source to each as a target, by the law of cosines."""
    r_out, r_in = layer["r_out"].values[:, None], layer["r_in"].values
    shift = min(0, np.nanmin([r_out[:, 0], r_in]))
    r_out, r_in = r_out - shift, r_in - shift
    turn = np.cos(layer["theta_out"].values[:, None] - layer["theta_in"].values)
    cosh = np.cosh(r_out) * np.cosh(r_in) - np.sinh(r_out) * np.sinh(r_in) * turn
    return np.arccosh(np.maximum(cosh, 1))


def greedy_routing(graphs, distances, ends):
    """The success and the mean stretch over all pairs of `ends`, with NetworkX graphs by layer."""
    shortest, stretches = dict(nx.shortest_path_length(nx.compose_all(graphs))), []
    pairs = list(permutations(ends, 2))
    for source, target in pairs:
        path = [source]
        while path[-1] != target and path[-1] not in path[:-1]:
            options = [
                (-1 if node == target else distance[node, target], node)
                for graph, distance in zip(graphs, distances, strict=True)
                for node in graph[path[-1]]
            ]
            path.append(min(options)[1])
        if path[-1] == target:
            stretches.append((len(path) - 1) / shortest[source][target])
    return len(stretches) / len(pairs), np.mean(stretches)


def auc(scores, controls):
    wins = [(score > control) + (score == control) / 2 for score in scores for control in controls]
    return np.mean(wins)
