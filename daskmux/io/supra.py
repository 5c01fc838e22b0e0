"""A supra-adjacency matrix, cut into its layers and the edges between them."""

from typing import Any

import numpy as np
import pyarrow as pa

from daskmux.errors import InputError, whole_number
from daskmux.io.assembly import Edges, Names
from daskmux.io.request import Request
from daskmux.network import Multiplex
from daskmux.network.labels import checked_labels


def supra_edges(whole: Multiplex, layers: Any, request: Request) -> Edges:
    """Cut the one layer `whole`, whose row `layer * N + node` is that node's replica.

    `layers` is the number of layers, or their labels.
    """
    labels = checked_labels(
        layers if np.ndim(layers) else range(whole_number("supra", layers, 1)), "layer"
    )
    size = len(whole.nodes)
    if len(whole.layers) > 1 or not labels or size % len(labels):
        raise InputError(
            f"{request.where}: a supra-adjacency matrix of {len(labels):,} layers is one matrix, "
            f"whose rows are a multiple of that. Here {len(whole.layers):,} have {size:,} rows."
        )
    if whole.nodes != tuple(range(size)):
        request.note("Ignored the labels of the matrix's rows. The nodes are numbered from 0.")
    n_nodes = size // len(labels)
    ends = (*np.divmod(whole.source, n_nodes), *np.divmod(whole.target, n_nodes))
    layer, source, target_layer, target = (pa.chunked_array([column]) for column in ends)
    return Edges(
        layer,
        source,
        target,
        whole.weight,
        lambda row: f"{request.where}, row {whole.source[row]}",
        keep_text=True,
        target_layer=target_layer,
        nodes=Names({str(node): node for node in range(n_nodes)}, "the matrix"),
        layers=Names({str(k): label for k, label in enumerate(labels)}, "the matrix"),
        directed=whole.directed[0],
    )
