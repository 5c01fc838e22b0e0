"""What `daskmux info` says of a network and of how it was read."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from daskmux.io.request import Request
from daskmux.network import DIRECTION_NAMES, Label, Multiplex
from daskmux.network.edges import Rows, count_reciprocated
from daskmux.network.labels import counted


def facts(net: Multiplex, request: Request, layer_ids: Mapping[Label, str]) -> dict[str, Any]:
    """Counts for the whole network and for each layer, as plain values."""
    layers = [_layer_facts(net, position, layer_ids) for position in range(len(net.layers))]
    active = np.zeros(len(net.nodes), bool)
    between = net.interlayer_edges
    for ends in (net.source, net.target, between.source, between.target):
        active[ends] = True
    return {
        "format": request.format,
        "columns": request.columns,
        "label_files": request.label_files,
        "n_layers": len(net.layers),
        "n_nodes": len(net.nodes),
        "n_edges": len(net.weight),
        "n_interlayer_edges": between.n_edges,
        "node_data": list(net.node_columns),
        "n_self_loops": sum(layer["self_loops"] for layer in layers),
        "n_isolated_nodes": int((~active).sum()),
        "weighted": bool((net.weight != 1).any()),
        "layers": layers,
        "notes": request.notes + request.remarks,
    }


def _layer_facts(net: Multiplex, position: int, ids: Mapping[Label, str]) -> dict[str, Any]:
    label, directed = net.layers[position], net.directed[position]
    span = net.span(position)
    source, target = net.source[span], net.target[span]
    rows = Rows(np.zeros_like(source), source, target, net.weight[span])
    return {
        "id": ids[label],
        "layer": label,
        "direction": DIRECTION_NAMES[directed],
        "nodes": len(net.active_nodes(position)),
        "edges": len(source),
        "self_loops": int((source == target).sum()),
        "both_ways": None if directed is False else count_reciprocated(rows, len(net.nodes)),
        "weight": float(rows.weight.sum()),
    }


def sentences(net: Multiplex, found: Mapping[str, Any]) -> list[str]:
    lines = [f"Format: {found['format']}"]
    if found["columns"]:
        lines.append(
            "Columns: " + ", ".join(f"{r} = {name}" for r, name in found["columns"].items())
        )
    if found["label_files"]:
        lines.append("Labels: " + ", ".join(found["label_files"]))
    lines.append(f"Direction: {_direction(found['layers'])}")
    span = (
        f"from {net.weight.min():.6g} to {net.weight.max():.6g}" if found["weighted"] else "all 1"
    )
    lines.append(f"Weights: {span}")
    if crossing := found["n_interlayer_edges"]:
        direction = DIRECTION_NAMES[net.interlayer_edges.directed]
        lines.append(f"Between layers: {counted(crossing, 'further edge')} ({direction})")
    if found["node_data"]:
        lines.append("Node data: " + ", ".join(found["node_data"]))
    if loops := found["n_self_loops"]:
        lines.append(f"Every analysis ignores self loops, of which there are {loops:,}.")
    if isolated := found["n_isolated_nodes"]:
        lines.append(
            f"No edge touches {counted(isolated, 'node')}; --nodes active leaves such out."
        )
    return [*lines, *found["notes"]]


def _direction(layers: list[dict[str, Any]]) -> str:
    kinds = {layer["direction"] for layer in layers}
    if kinds != {"unstated"}:
        return kinds.pop() if len(kinds) == 1 else "differs by layer"
    edges = sum(layer["edges"] - layer["self_loops"] for layer in layers)
    share = sum(layer["both_ways"] for layer in layers) / max(edges, 1)
    return f"not stated; {share:.1%} of the edges are listed both ways (--directed, --undirected)"
