"""Parts of a network: some of its layers, nodes or edges."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, one_of, real_number, unwrapped
from daskmux.network.edges import count_reciprocated
from daskmux.network.fields import EDGE_TABLE, changed
from daskmux.network.interlayer import InterlayerEdges, interlayer_table
from daskmux.network.labels import Label, positions_of
lazy from daskmux.network.multiplex import Multiplex


def select(net: Multiplex, layers: Any, nodes: str | Iterable[Label]) -> Multiplex:
    part, options = net, dict[str, Any]()
    if layers is not None:
        part = _of_layers(part, positions_of(_as_list(layers), net.layers, "layer"))
        options["layers"] = part.layers
    if not isinstance(nodes, str):
        part = _of_nodes(part, positions_of(_as_list(nodes), net.nodes, "node"))
        options["nodes"] = part.nodes
    elif one_of("nodes", nodes, ("shared", "active", "all")) != "all":
        part = _of_nodes(part, _shared_nodes(part) if nodes == "shared" else _active_nodes(part))
        options["nodes"] = nodes
    return part.with_step("select", options, dropped=_lost(net, part)) if options else net


def threshold(net: Multiplex, density: float | None, weight: float | None) -> Multiplex:
    if (density is None) == (weight is None):
        raise InputError("threshold takes either density or weight.")
    part = without_loops(net)
    if weight is not None:
        options = {"weight": real_number("weight", weight, 0)}
        part = _of_edges(part, part.weight >= options["weight"])
    else:
        options = {"density": real_number("density", density, 0, 1)}
        part = _of_edges(part, _strongest(part.with_known_direction(), options["density"]))
    return part.with_step("threshold", options, dropped=_lost(net, part))


def without_loops(net: Multiplex) -> Multiplex:
    keep = net.source != net.target
    return net if keep.all() else _of_edges(net, keep)


def check_looks_directed(net: Multiplex) -> None:
    """Refuse to take layers of unstated direction as directed if their edges look undirected."""
    unstated = np.array([direction is None for direction in net.directed])
    rows = without_loops(net).rows()
    rows = rows.take(unstated[rows.layer])
    share = count_reciprocated(rows, len(net.nodes)) / max(len(rows.layer), 1)
    if len(rows.layer) and not 0 < share <= 0.9:
        sign = f"{share:.0%} of its edges are" if share else "none of its edges is"
        raise InputError(
            f"This result depends on direction, which the input does not state, and {sign} "
            "listed both ways. Say which it is with directed=True or directed=False "
            "(--directed or --undirected)."
        )


def _strongest(net: Multiplex, density: float) -> NDArray[np.bool_]:
    ordered_pairs = density * len(net.nodes) * (len(net.nodes) - 1)
    keep = np.ones(len(net.weight), bool)
    for position, directed in enumerate(net.directed):
        weights = net.weight[net.span(position)]
        count = int((ordered_pairs if directed else ordered_pairs / 2) + 0.5)
        if count < len(weights):
            least = np.partition(weights, -count)[-count] if count else np.inf
            keep[net.span(position)] = weights >= least
    return keep


def _shared_nodes(net: Multiplex) -> NDArray[np.int64]:
    n_layers_of_node = np.zeros(len(net.nodes), np.int64)
    for position in range(len(net.layers)):
        span = net.span(position)
        # An index that repeats is counted once.
        n_layers_of_node[np.concatenate([net.source[span], net.target[span]])] += 1
    shared = np.flatnonzero(n_layers_of_node == len(net.layers))
    if not len(shared):
        raise InputError(f"No node is in all {len(net.layers):,} layers. Select fewer layers.")
    return shared


def _active_nodes(net: Multiplex) -> NDArray[np.int64]:
    active = np.zeros(len(net.nodes), bool)
    for ends in (net.source, net.target, net.interlayer_edges.source, net.interlayer_edges.target):
        active[ends] = True
    return np.flatnonzero(active)


def _of_edges(net: Multiplex, keep: NDArray[np.bool_]) -> Multiplex:
    rows = net.rows().take(keep)
    offsets = np.searchsorted(rows.layer, np.arange(len(net.layers) + 1, dtype=np.int32))
    return changed(net, offsets=offsets, source=rows.source, target=rows.target, weight=rows.weight)


def _of_layers(net: Multiplex, positions: NDArray[np.int64]) -> Multiplex:
    if not len(positions):
        raise InputError("Select at least one layer.")
    spans = [net.span(position) for position in positions]
    part = changed(
        net,
        layers=tuple(net.layers[position] for position in positions),
        directed=tuple(net.directed[position] for position in positions),
        offsets=np.cumsum([0, *(span.stop - span.start for span in spans)]),
        source=np.concatenate([net.source[span] for span in spans]),
        target=np.concatenate([net.target[span] for span in spans]),
        weight=np.concatenate([net.weight[span] for span in spans]),
    )
    if not net.interlayer_edges.n_edges:
        return part
    moved = _new_positions(positions, len(net.layers))
    return with_sorted(part, net.interlayer_edges.renumbered(np.arange(len(net.nodes)), moved))


def _of_nodes(net: Multiplex, positions: NDArray[Any]) -> Multiplex:
    moved = _new_positions(positions, len(net.nodes))
    rows = net.rows()._replace(source=moved[net.source], target=moved[net.target])
    built = net.from_edges(
        *rows.take((rows.source >= 0) & (rows.target >= 0)),
        nodes=[net.nodes[position] for position in positions],
        layers=net.layers,
        directed=net.directed,
    )
    part = changed(
        net,
        nodes=built.nodes,
        node_columns={name: values[positions] for name, values in net.node_columns.items()},
        **{name: getattr(built, name) for name in EDGE_TABLE},
    )
    return with_sorted(part, net.interlayer_edges.renumbered(moved, np.arange(len(net.layers))))


def with_sorted(net: Multiplex, between: InterlayerEdges) -> Multiplex:
    """The network with these edges between layers, which may be in any order and repeat."""
    table = interlayer_table(between.columns, between.directed, net.nodes, net.layers)
    return changed(net, interlayer_edges=table)


def _new_positions(kept: NDArray[Any], size: int) -> NDArray[np.int32]:
    """Where each of `size` positions stands among those kept, or -1."""
    moved = np.full(size, -1, np.int32)
    moved[kept] = np.arange(len(kept))
    return moved


def _lost(net: Multiplex, part: Multiplex) -> dict[str, int]:
    return {
        "layers": len(net.layers) - len(part.layers),
        "nodes": len(net.nodes) - len(part.nodes),
        "edges": len(net.weight) - len(part.weight),
        "edges between layers": net.interlayer_edges.n_edges - part.interlayer_edges.n_edges,
    }


def _as_list(given: Any) -> Any:
    """A lone label stands for a list of one."""
    given = unwrapped(given)
    return [given] if isinstance(given, str | int) else given
