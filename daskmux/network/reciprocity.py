"""How many of a layer's edges go both ways. That alone can look like hidden geometry."""

import numpy as np
from numpy.typing import NDArray

from daskmux.network import Multiplex
from daskmux.network.edges import Rows, count_reciprocated

RECIPROCITY = "share of the edges whose reverse is there too"
HIGH_RECIPROCITY = 0.5


def reciprocity(net: Multiplex) -> NDArray[np.float64]:
    """Each layer's share of edges whose reverse is there too: 1 if undirected, NaN if empty."""
    net = net.without_loops()
    rows, shares = net.rows(), np.full(len(net.layers), np.nan)
    for position, directed in enumerate(net.directed):
        layer = Rows(*(column[net.span(position)] for column in rows))
        if edges := len(layer.source):
            both_ways = edges if directed is False else count_reciprocated(layer, len(net.nodes))
            shares[position] = both_ways / edges
    return shares
