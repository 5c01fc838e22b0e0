"""Failures that spread from one random node (Shao et al., New J. Phys. 17, 023049, 2015)."""

import numpy as np
from scipy.sparse.csgraph import connected_components, dijkstra

from daskmux.analyses.robustness.centralities import Steps, matrix_of, merged
from daskmux.errors import InputError
from daskmux.kernels.arrays import Floats
from daskmux.kernels.cascades.graph import Ids
from daskmux.network import Multiplex
from daskmux.network.labels import label_array, listed
from daskmux.network.places import given_places


def by_hops(layers: list[Steps], ties: Ids) -> Ids:
    """Outward from the first of `ties`, along any edge. When none leads on, from the next."""
    matrix = matrix_of(merged(layers))
    component = connected_components(matrix, directed=False)[1][ties]
    _, first, which = np.unique(component, return_index=True, return_inverse=True)
    hops = dijkstra(matrix, directed=False, indices=ties[first], unweighted=True, min_only=True)
    return ties[np.lexsort((hops[ties], first[which]))]


def by_distance(net: Multiplex, ties: Ids) -> Ids:
    """Outward from the first of `ties`, by the nodes' coordinates."""
    points = _points(net)[ties]
    if (unknown := np.isnan(points).any(axis=1)).any():
        labels = label_array(net.nodes)[np.sort(ties[unknown])].tolist()
        raise InputError(f"attack='spatial' needs coordinates, which these lack: {listed(labels)}.")
    return ties[np.argsort(((points - points[:1]) ** 2).sum(axis=1), kind="stable")]


def _points(net: Multiplex) -> Floats:
    """In the plane, or on a sphere, where chords rank as the distances along the surface do."""
    given = given_places(net)
    if given is None:
        raise InputError(
            "attack='spatial' needs node data named longitude and latitude, or x and y. Read them "
            "with node_data= (--node-data), or spread along the edges with attack='local'."
        )
    if not given.is_geographic:
        return given.points
    longitude, latitude = np.radians(given.points).T
    from_axis = np.cos(latitude)
    return np.column_stack(
        [from_axis * np.cos(longitude), from_axis * np.sin(longitude), np.sin(latitude)]
    )
