"""The last step of every reader: from columns of ids, or from matrices, to a Multiplex."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.io.codes import Codes, encode
from daskmux.io.raw_tables import Column, compact, text_column
from daskmux.io.repeats import with_repeat_rule
from daskmux.io.request import Request
from daskmux.io.spellings import check_spellings, first_row, without_decimals
from daskmux.network import Multiplex
from daskmux.network.edges import Direction, Place, Rows, checked_weights, is_undirected
from daskmux.network.fields import checked_directions
from daskmux.network.labels import counted, listed
from daskmux.network.merging import common_direction
from daskmux.network.threads import in_threads

_ISO_DATE = re.compile(r"\d{4}-\d\d(-\d\d([T ]\d\d:\d\d[\d:.]*)?)?")


@dataclass(frozen=True)
class Names:
    """The nodes or layers that a file declares, in its order."""

    labels: Mapping[str, Any]
    """By id."""
    origin: str
    directed: Mapping[str | None, Direction] = field(default_factory=dict)
    """Of layers, by id. The key None stands for the edges between layers."""
    data: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Of nodes: each column's values, by id."""
    complete: bool = True
    """Whether it is an error if an edge has an id that is not declared."""


class Edges(NamedTuple):
    """What a reader found: a row for each edge, and all that the file says about them."""

    layer: Column
    source: Column
    target: Column
    weight: NDArray[np.float64] | None
    place: Place
    keep_text: bool = False
    """The cells have types, so text that looks like a number stays text."""
    target_layer: Column | None = None
    nodes: Names | None = None
    layers: Names | None = None
    directed: Direction = None
    """Of the layers for which `layers` gives none."""
    repeats: str | None = None
    """The format's own rule for repeated rows, "sum" or "once"."""


class Matrices(NamedTuple):
    """What a reader found: whatever `Multiplex.from_matrices` takes."""

    matrices: Any
    nodes: Any = None
    layers: Any = None


Found = Edges | Matrices


def assemble(edges: Edges, request: Request) -> Multiplex:
    if not len(edges.layer) and not (edges.nodes and edges.layers and edges.layers.labels):
        raise InputError(f"{request.where} holds no edges.")
    sides = [edges.layer] if edges.target_layer is None else [edges.layer, edges.target_layer]
    (layers, layer_codes), (nodes, ends) = in_threads(
        lambda arguments: labelled(*arguments, edges, request),
        [(sides, edges.layers, "layer"), ([edges.source, edges.target], edges.nodes, "node")],
    )
    if list(layers.ids) != list(map(str, layers.labels)):
        request.layer_ids = list(layers.ids)
    stated = edges.layers.directed if edges.layers else {}
    each = [stated.get(id_, edges.directed) for id_ in layers.ids] if stated else edges.directed
    directed = checked_directions(request.option("directed", each), len(layers.labels))
    rows = Rows(layer_codes[0], ends[0], ends[1], _weights(edges, request))
    rule, place, between = request.option("repeats", edges.repeats), edges.place, None
    if (crossing := np.flatnonzero(layer_codes[0] != layer_codes[-1])).size:
        between = rows.take(crossing), layer_codes[1][crossing]
        within = np.flatnonzero(layer_codes[0] == layer_codes[1])
        rows, place = rows.take(within), of_rows(edges.place, within)
    ruled = with_repeat_rule(rows, len(nodes.labels), is_undirected(directed), rule, place)
    net = Multiplex.from_edges(
        *ruled, nodes=nodes.labels, layers=layers.labels, directed=directed, place=place
    )
    if merged := np.count_nonzero(rows.weight) - len(net.weight):
        how = "the last one counts" if rule == "once" else "repeats add up"
        if rule is None and False in directed:
            how += ", and an undirected edge listed both ways counts once"
        request.remarks.append(
            f"Merged {counted(merged, 'row')} with others of the same edge: {how}."
        )
    if between:
        direction = request.option("directed", stated.get(None))
        place = of_rows(edges.place, crossing)
        net = _with_interlayer(net, *between, direction, rule, place, request)
    if edges.nodes and edges.nodes.data:
        data = edges.nodes.data.items()
        net = net.with_node_data({name: list(map(by_id.get, nodes.ids)) for name, by_id in data})
    return net


def of_rows(place: Place, rows: NDArray[Any]) -> Place:
    """Where each row stands, after these rows were taken from a table."""
    return lambda row: place(int(rows[row]))


def _weights(edges: Edges, request: Request) -> NDArray[np.float64]:
    if edges.weight is None:
        return np.broadcast_to(1.0, len(edges.layer))
    weight, rule = edges.weight, request.option("negative", "error")
    if request.option("missing") == "drop" and (missing := np.isnan(weight)).any():
        request.note(f"Took {counted(missing.sum(), 'row')} without a weight as no edge.")
        request.drop(missing.sum(), "rows without a weight")
        weight = np.where(missing, 0, weight)
    if zero := np.count_nonzero(edges.weight == 0):
        request.note(f"Took {counted(zero, 'row')} of weight 0 as no edge.")
    if negative := np.count_nonzero(weight < 0):
        verb = "Dropped" if rule == "drop" else "Took the absolute value of"
        request.note(f"{verb} {counted(negative, 'negative weight')}.")
        request.drop(negative if rule == "drop" else 0, "rows of negative weight")
    return checked_weights(weight, rule, edges.place)


def _with_interlayer(
    net: Multiplex,
    rows: Rows,
    target_layer: Codes,
    directed: Direction,
    rule: str | None,
    place: Place,
    request: Request,
) -> Multiplex:
    count = len(target_layer)
    if request.option("interlayer") == "error":
        raise InputError(
            f"{place(0)}: this edge joins two different layers, as {count:,} do in all."
        )
    if request.option("interlayer") == "drop":
        request.note(f"Dropped {counted(count, 'edge')} between layers.")
        request.drop(count, "edges between layers")
        return net
    directed = common_direction(net.directed) if directed is None else directed
    # The rule for repeats takes the replicas as the nodes of one layer.
    numbers = np.concatenate([rows.layer, target_layer], dtype=np.int64) * len(net.nodes)
    numbers += np.concatenate([rows.source, rows.target])
    replicas, ends = np.unique(numbers, return_inverse=True)
    pairs = Rows(np.zeros(count, np.int32), ends[:count], ends[count:], rows.weight)
    pairs = with_repeat_rule(pairs, len(replicas), is_undirected([directed]), rule, place)
    layer, node = np.divmod(replicas, len(net.nodes))
    columns = node[pairs.source], layer[pairs.source], node[pairs.target], layer[pairs.target]
    return net.with_interlayer_positions([*columns, pairs.weight], directed=directed, place=place)


class Labelled(NamedTuple):
    labels: Sequence[Any]
    ids: Sequence[str]
    """Empty for nodes that no file declares."""


def labelled(
    columns: Sequence[Column], names: Names | None, kind: str, edges: Edges, request: Request
) -> tuple[Labelled, list[Codes]]:
    """The nodes or the layers in their order, and each cell's position among them."""
    ids, codes = encode(columns, edges.keep_text)
    if not request.option("exact_labels") and not edges.keep_text:
        ids, codes = without_decimals(ids, codes, kind, request, names.labels if names else ())
    if names is None:
        if not request.option("exact_labels"):
            check_spellings(ids, codes, kind, edges.place, request)
        if kind == "node":
            return Labelled(ids, ()), codes
        dated = all(isinstance(id_, str) and _ISO_DATE.fullmatch(id_) for id_ in ids)
        names = Names({str(id_): id_ for id_ in (sorted(ids) if dated else ids)}, "the layers")
    texts = list(map(str, ids))
    if not names.complete:
        more = {text: id_ for text, id_ in zip(texts, ids, strict=True) if text not in names.labels}
        names = replace(names, labels={**names.labels, **more})
    labels = _distinct(names, kind, request)
    index = {id_: position for position, id_ in enumerate(names.labels)}
    if index.keys().isdisjoint(texts):  # muxViz also lets edges name their nodes by label.
        index = {str(label): position for position, label in enumerate(labels)}
    position = np.fromiter(map(index.get, texts, repeat(-1)), np.int32, len(ids))
    if (position < 0).any():
        row, code = first_row(position < 0, codes)
        remedy = " To read the ids alone, use labels=False (--no-labels)."
        raise InputError(
            f"{edges.place(row)}: the {kind} {ids[code]!r} is not in {names.origin}."
            + (remedy if request.label_files else "")
        )
    if not edges.keep_text and labels and str(labels[0]).lstrip("-").isdigit():
        labels = compact(text_column(list(map(str, labels)))).to_pylist()
    if not np.array_equal(position, np.arange(len(ids))):
        codes = [position.take(column) for column in codes]
    return Labelled(labels, list(names.labels)), codes


def _distinct(names: Names, kind: str, request: Request) -> list[Any]:
    """Different ids stay different, even where they share a label."""
    labels = list(names.labels.values())
    if len(set(labels)) == len(labels):
        return labels
    shared = {label: None for label, count in Counter(labels).items() if count > 1}
    request.note(
        f"In {names.origin}, different {kind}s share the label{'s' * (len(shared) > 1)} "
        f"{listed(shared, 4)}. Each got its id added, in brackets."
    )
    return [f"{label} ({id_})" if label in shared else label for id_, label in names.labels.items()]
