"""The rules that the fields of a Multiplex obey. The kernels rely on them and check nothing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.network.edges import Direction, checked_positions
from daskmux.network.interlayer import COLUMNS, interlayer_table
from daskmux.network.labels import checked_labels
from daskmux.network.node_data import checked_column
lazy from daskmux.network.multiplex import Multiplex

EDGE_TABLE = {"offsets": np.int64, "source": np.int32, "target": np.int32, "weight": np.float64}


def checked_fields(net: Multiplex) -> dict[str, Any]:
    """The fields that a caller gave, checked, and copied where the caller could change them."""
    nodes, layers = checked_labels(net.nodes, "node"), checked_labels(net.layers, "layer")
    directed = checked_directions(net.directed, len(layers))
    given = [np.asarray(getattr(net, name)) for name in EDGE_TABLE]
    offsets, source, target, weight = (c.copy() if c.flags.writeable else c for c in given)
    if not (source.ndim == 1 and source.shape == target.shape == weight.shape):
        raise InputError("source, target and weight must be of one length.")
    if (
        offsets.shape != (len(layers) + 1,)
        or offsets.dtype.kind not in "iu"
        or (offsets[0], offsets[-1]) != (0, len(weight))
        or (offsets[1:] < offsets[:-1]).any()
    ):
        raise InputError("offsets must rise from 0 to the number of edges, in a step per layer.")
    source, target = (checked_positions(ends, len(nodes), "node") for ends in (source, target))
    if weight.dtype.kind not in "biuf" or not (
        weight.min(initial=1) > 0 and weight.max(initial=1) <= np.finfo(np.float64).max
    ):
        raise InputError("Every weight must be a finite number above 0.")
    _check_order(offsets, source, target, directed)
    between = net.interlayer_edges
    return {
        "nodes": nodes,
        "layers": layers,
        "directed": directed,
        **dict(zip(EDGE_TABLE, (offsets, source, target, weight), strict=True)),
        "interlayer_edges": interlayer_table(between.columns, between.directed, nodes, layers),
        "node_columns": {
            str(name): checked_column(name, values, len(nodes))
            for name, values in net.node_columns.items()
        },
        "history": tuple(net.history),
    }


def _check_order(
    offsets: NDArray[Any], source: NDArray[Any], target: NDArray[Any], directed: Sequence[Direction]
) -> None:
    rises = (source[1:] > source[:-1]) | ((source[1:] == source[:-1]) & (target[1:] > target[:-1]))
    rises[offsets[(offsets > 0) & (offsets < len(source))] - 1] = True
    spans = (slice(*offsets[k : k + 2]) for k, stated in enumerate(directed) if stated is False)
    if not rises.all() or any((source[span] > target[span]).any() for span in spans):
        raise InputError(
            "Each layer's edges must be sorted and without repeats, and an undirected edge needs "
            "source <= target. Multiplex.from_edges takes them in any order."
        )


def checked_directions(directed: Any, n_layers: int) -> tuple[Direction, ...]:
    each = list(directed) if np.ndim(directed) else [directed] * n_layers
    if len(each) != n_layers or any(direction not in (True, False, None) for direction in each):
        raise InputError(f"directed must be True, False, None or one per layer; got {directed!r}.")
    return tuple(None if direction is None else bool(direction) for direction in each)


def set_fields(net: Multiplex, fields: dict[str, Any]) -> Multiplex:
    """Give a new network its fields, with every array read-only."""
    between = fields["interlayer_edges"]
    vars(net).update(
        fields,
        **{
            name: _read_only(np.ascontiguousarray(fields[name], dtype))
            for name, dtype in EDGE_TABLE.items()
        },
        node_columns=frozendict({k: _read_only(v) for k, v in fields["node_columns"].items()}),
    )
    if between.n_edges:
        columns = {name: _read_only(getattr(between, name)) for name in COLUMNS}
        vars(net)["interlayer_edges"] = between._replace(**columns)
    return net


def unchecked(cls: type[Multiplex], fields: dict[str, Any]) -> Multiplex:
    """A network of fields that obey the rules by the way in which they were made."""
    return set_fields(object.__new__(cls), fields)


def changed(net: Multiplex, **fields: Any) -> Multiplex:
    """Like `dataclasses.replace`, for new fields that need no check."""
    return unchecked(type(net), vars(net) | fields)


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    view = array.view()
    view.flags.writeable = False
    return view
