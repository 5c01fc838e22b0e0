"""A network in a few lines, for a terminal or a notebook."""

import html

import numpy as np

from daskmux.network.labels import counted, listed
lazy from daskmux.network.multiplex import Multiplex

DIRECTION_NAMES = {True: "directed", False: "undirected", None: "unstated"}
_MOST_LAYERS = 12


def as_text(net: Multiplex) -> str:
    lines = [f"<{_size(net)}>", f"layers: {listed(net.layers)}", f"nodes: {listed(net.nodes)}"]
    return "\n".join(lines + _extras(net))


def as_html(net: Multiplex) -> str:
    shown = zip(net.layers[:_MOST_LAYERS], net.directed, np.diff(net.offsets), strict=False)
    rows = "".join(
        f"<tr><td>{html.escape(str(layer))}</td><td>{DIRECTION_NAMES[directed]}</td>"
        f"<td>{len(net.active_nodes(position)):,}</td><td>{edges:,}</td></tr>"
        for position, (layer, directed, edges) in enumerate(shown)
    )
    if (rest := len(net.layers) - _MOST_LAYERS) > 0:
        rows += f'<tr><td colspan="4">and {rest:,} more layers</td></tr>'
    header = "<tr><th>layer</th><th>direction</th><th>nodes</th><th>edges</th></tr>"
    extras = "".join(f"<p>{html.escape(line)}</p>" for line in _extras(net))
    return f"<p><b>{_size(net)}</b></p><table>{header}{rows}</table>{extras}"


def _size(net: Multiplex) -> str:
    counts = counted(len(net.layers), "layer"), counted(len(net.nodes), "node")
    return f"Multiplex of {', '.join(counts)} and {counted(len(net.weight), 'edge')}"


def _extras(net: Multiplex) -> list[str]:
    lines, between = [], net.interlayer_edges
    if between.n_edges:
        lines.append(
            f"between layers: {counted(between.n_edges, 'edge')}, "
            f"{DIRECTION_NAMES[between.directed]}"
        )
    if net.node_columns:
        lines.append(f"node data: {listed(net.node_columns)}")
    return lines
