"""Networks whose edges are merged: those of several layers, or the two directions of a pair."""

import logging
from collections.abc import Collection
from typing import Any

import numpy as np

from daskmux.errors import one_of, true_or_false
from daskmux.network.edges import Direction, Rows, both_ways, is_undirected
from daskmux.network.fields import changed
from daskmux.network.groups import group_of_each, layer_groups
from daskmux.network.interlayer import NO_INTERLAYER, InterlayerEdges
from daskmux.network.labels import counted
from daskmux.network.selection import with_sorted, without_loops
lazy from daskmux.network.multiplex import Multiplex


def aggregate(net: Multiplex, groups: Any, interlayer: str) -> Multiplex:
    options: dict[str, Any] = {}
    if groups is not None:
        options["groups"] = group_of_each(groups, net.layers)
    if one_of("interlayer", interlayer, ("drop", "inside")) == "inside":
        options["interlayer"] = interlayer
    groups = options.get("groups", ["aggregate"] * len(net.layers))
    members = layer_groups(groups, net.layers, np.diff(without_loops(net).offsets) > 0)
    group_of = np.full(len(net.layers), -1)
    for group, positions in enumerate(members.values()):
        group_of[positions] = group

    between = net.interlayer_edges.renumbered(np.arange(len(net.nodes)), group_of)
    in_one_group = between.source_layer == between.target_layer
    inside = between.take(in_one_group) if interlayer == "inside" else NO_INTERLAYER
    between = between.take(~in_one_group)

    stated = [{net.directed[position] for position in positions} for positions in members.values()]
    for group in np.unique(inside.source_layer):
        stated[group].add(inside.directed)
    directed = [common_direction(directions) for directions in stated]
    rows = net.rows()
    becomes_directed = is_undirected(net.directed) & ~is_undirected(directed)[group_of]
    rows = both_ways(rows.take(group_of[rows.layer] >= 0), becomes_directed)
    rows = rows._replace(layer=group_of[rows.layer])
    if inside.n_edges:
        rows = Rows.joined([rows, _as_layer_rows(inside, directed)])

    merged = net.from_edges(*rows, nodes=net.nodes, layers=members, directed=directed)
    merged = changed(merged, node_columns=net.node_columns, history=net.history)
    if dropped := net.interlayer_edges.n_edges - between.n_edges - inside.n_edges:
        logging.getLogger("daskmux").warning(
            "Left out %s between layers that were merged. To keep such edges within the merged "
            "layer, use aggregate(interlayer='inside').",
            counted(dropped, "edge"),
        )
    return with_sorted(merged, between).with_step(
        "aggregate", options, dropped={"edges between layers": dropped}
    )


def common_direction(directions: Collection[Direction]) -> Direction:
    """The direction of a sum of layers: unstated if one is, and else directed if one is."""
    return None if None in directions else True in directions


def _as_layer_rows(inside: InterlayerEdges, directed: list[Direction]) -> Rows:
    rows = Rows(inside.source_layer, inside.source, inside.target, inside.weight)
    if inside.directed is not False:
        return rows
    return both_ways(_from_lower_node(rows), ~is_undirected(directed))


def _from_lower_node(rows: Rows) -> Rows:
    """Turn the rows so that an edge and its reverse become repeats, which add."""
    low, high = np.minimum(rows.source, rows.target), np.maximum(rows.source, rows.target)
    return rows._replace(source=low, target=high)


def binarize(net: Multiplex, keep_direction: bool) -> Multiplex:
    options = {"keep_direction": True} if true_or_false("keep_direction", keep_direction) else {}
    pairs = _with_unit_weights(net)
    if not keep_direction:
        rows = _from_lower_node(pairs.rows())
        between = pairs.interlayer_edges.from_lower_layer()._replace(directed=False)
        pairs = net.from_edges(*rows, nodes=net.nodes, layers=net.layers, directed=False)
        pairs = changed(pairs, node_columns=net.node_columns, history=net.history)
        pairs = _with_unit_weights(with_sorted(pairs, between))
    return pairs.with_step("binarize", options)


def _with_unit_weights(net: Multiplex) -> Multiplex:
    between = net.interlayer_edges._replace(weight=np.ones(net.interlayer_edges.n_edges))
    return changed(net, weight=np.ones(len(net.weight)), interlayer_edges=between)
