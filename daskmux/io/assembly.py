"""The last step of every reader: from columns of ids to a Multiplex."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.io.codes import Codes, encode
from daskmux.io.request import Request
from daskmux.io.spellings import check_spellings, first_row, without_decimals
from daskmux.io.table import Column, compact, text_column
from daskmux.network import Multiplex
from daskmux.network.edges import Place
from daskmux.network.labels import counted, listed
from daskmux.network.threads import in_threads


class Edges(NamedTuple):
    layer: Column
    source: Column
    target: Column
    weight: NDArray[np.float64] | None
    place: Place
    keep_text: bool = False
    """The cells have types, so text that looks like a number stays text."""


@dataclass(frozen=True)
class Names:
    """The nodes or layers that a file declares, in its order."""

    labels: Mapping[str, Any]
    """By id."""
    origin: str
    directed: Mapping[str, bool | None] = field(default_factory=dict)
    """Of layers, by id."""


def assemble(
    edges: Edges, request: Request, nodes: Names | None = None, layers: Names | None = None
) -> Multiplex:
    if not len(edges.layer) and not (nodes and layers and layers.labels):
        raise InputError(f"{request.where} holds no edges.")
    (layer_ids, (layer,)), (node_ids, ends) = in_threads(
        lambda columns: encode(columns, edges.keep_text),
        ([edges.layer], [edges.source, edges.target]),
    )
    layer_labels, (layer,) = _named(layer_ids, [layer], layers, "layer", edges, request)
    node_labels, (source, target) = _named(node_ids, ends, nodes, "node", edges, request)
    stated = [layers.directed.get(id_) for id_ in layers.labels] if layers else None
    if layers and list(layers.labels) != list(map(str, layer_labels)):
        request.layer_ids = list(layers.labels)
    net = Multiplex.from_edges(
        layer,
        source,
        target,
        edges.weight,
        nodes=node_labels,
        layers=layer_labels,
        directed=request.option("directed", stated),
        negative=request.option("negative", "error"),
        place=edges.place,
    )
    _note_lost_rows(edges, net, request)
    return net


def _named(
    ids: list[Any],
    codes: list[Codes],
    names: Names | None,
    kind: str,
    edges: Edges,
    request: Request,
) -> tuple[Sequence[Any], list[Codes]]:
    if not request.option("exact_labels") and not edges.keep_text:
        ids, codes = without_decimals(ids, codes, kind, request, names.labels if names else ())
    if names is None:
        if not request.option("exact_labels"):
            check_spellings(ids, codes, kind, edges.place, request)
        return ids, codes
    index = dict(zip(names.labels, range(len(names.labels)), strict=True))
    texts = list(map(str, ids))
    if index.keys().isdisjoint(texts):
        # muxViz also lets edges name their nodes by label.
        index = {
            str(label): position for position, label in enumerate(_distinct(names, kind, request))
        }
    position = np.fromiter(map(index.get, texts, repeat(-1)), np.int32, len(ids))
    if (position < 0).any():
        row, code = first_row(position < 0, codes)
        remedy = " To read the ids alone, use labels=False (--no-labels)." * bool(
            request.label_files
        )
        raise InputError(
            f"{edges.place(row)}: the {kind} {ids[code]!r} is not in {names.origin}.{remedy}"
        )
    labels = _distinct(names, kind, request)
    if not edges.keep_text and labels and labels[0].lstrip("-").isdigit():
        labels = compact(text_column(labels)).to_pylist()
    if np.array_equal(position, np.arange(len(ids))):
        return labels, codes
    return labels, [position.take(column) for column in codes]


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


def _note_lost_rows(edges: Edges, net: Multiplex, request: Request) -> None:
    weight = np.ones(0) if edges.weight is None else edges.weight
    weight = weight[weight <= 0] if weight.min(initial=1) <= 0 else np.ones(0)
    zero, negative = np.count_nonzero(weight == 0), np.count_nonzero(weight < 0)
    dropped = request.option("negative") == "drop"
    if zero:
        request.note(f"Took {counted(zero, 'row')} of weight 0 as no edge.")
    if negative:
        verb = "Dropped" if dropped else "Took the absolute value of"
        request.note(f"{verb} {counted(negative, 'negative weight')}.")
    if merged := len(edges.layer) - zero - negative * dropped - len(net.weight):
        request.remarks.append(
            f"Merged {counted(merged, 'row')} with another row of the same edge: repeats add up"
            + ", and an undirected edge listed both ways counts once" * (False in net.directed)
            + "."
        )


def within_layers(crossing: NDArray[np.bool_], place: Place, request: Request) -> NDArray[np.bool_]:
    """Refuse edges between layers, or mark the rows to keep if the user asked to drop them."""
    count = int(crossing.sum())
    if count and request.option("interlayer") != "drop":
        raise InputError(
            f"{place(int(crossing.argmax()))}: this edge joins two different layers, which no edge "
            f"of a multiplex does. Leave out all such edges ({count:,}) with interlayer='drop' "
            "(--interlayer drop)."
        )
    if count:
        request.note(f"Dropped {counted(count, 'edge')} between layers.")
    return ~crossing
