"""One network from several files, frames or sheets that hold one layer each."""

import bisect
from collections.abc import Mapping, Sequence
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa
lazy import pandas as pd

from daskmux.errors import InputError
from daskmux.io.assembly import Edges, Found, Matrices, Names, labelled
from daskmux.io.raw_tables import join
from daskmux.io.request import Request
from daskmux.network.labels import checked_labels


def stacked(parts: Sequence[Found], labels: Sequence[Any], request: Request, way_out: str) -> Found:
    """Each part is the layer of its label. `way_out` says what to do if one holds several."""
    lists = [part for part in parts if isinstance(part, Edges)]
    if len(lists) == len(parts):
        return joined_layers(lists, labels, request, way_out)
    _refuse_several(parts, labels, request, way_out)
    if lists:
        raise InputError(f"{request.where} holds both matrices and lists of edges. {way_out}")
    return Matrices([_one_matrix(p) for p in parts if isinstance(p, Matrices)], layers=labels)


def _refuse_several(
    parts: Sequence[Found], labels: Sequence[Any], request: Request, way_out: str
) -> None:
    for part, label in zip(parts, labels, strict=True):
        if _n_layers(part) > 1:
            raise InputError(
                f"{request.where}: {label!r} holds several layers, where one is expected. {way_out}"
            )


def _n_layers(part: Found) -> int:
    if isinstance(part, Matrices):
        is_one = len(getattr(part.matrices, "shape", ())) == 2
        return 1 if is_one else len(part.matrices)
    sides = [side for side in (part.layer, part.target_layer) if side is not None]
    return len(join(sides).unique())


def _one_matrix(part: Matrices) -> Any:
    matrix = part.matrices
    if len(getattr(matrix, "shape", ())) != 2:
        (matrix,) = matrix.values() if isinstance(matrix, Mapping) else matrix
    if part.nodes is None:
        return matrix
    return pd.DataFrame(matrix.toarray() if hasattr(matrix, "tocsr") else matrix, *[part.nodes] * 2)


def joined_layers(
    parts: Sequence[Edges], labels: Sequence[Any], request: Request, way_out: str = "Read it alone."
) -> Edges:
    """Like `stacked`, for lists of edges."""
    _refuse_several(parts, labels, request, way_out)
    request.columns.pop("layer", None)
    sizes = [len(part.layer) for part in parts]
    starts = [0, *accumulate(sizes)]

    def place(row: int) -> str:
        position = bisect.bisect_right(starts, row) - 1
        return parts[position].place(row - starts[position])

    nodes: dict[str, Any] = {}
    data: dict[str, dict[str, Any]] = {}
    ends = [_by_label(part, nodes, data, request) for part in parts]
    ids = [str(number) for number in range(1, len(parts) + 1)]
    stated: dict[str | None, Any] = dict(zip(ids, map(_direction, parts), strict=True))
    weights = [np.ones(len(part.layer)) if part.weight is None else part.weight for part in parts]
    rules = {part.repeats for part in parts}
    return Edges(
        pa.chunked_array([np.repeat(np.arange(1, len(parts) + 1, dtype=np.int32), sizes)]),
        join([source for source, _ in ends]),
        join([target for _, target in ends]),
        np.concatenate(weights),
        place,
        keep_text=all(part.keep_text for part in parts),
        nodes=Names(nodes, "the nodes", data=data, complete=False) if nodes else None,
        layers=Names(dict(zip(ids, labels, strict=True)), request.where, stated),
        repeats=rules.pop() if len(rules) == 1 else None,
    )


def _direction(part: Edges) -> bool | None:
    stated = part.layers.directed.values() if part.layers else ()
    return next(iter(stated), part.directed)


def _by_label(
    part: Edges, nodes: dict[str, Any], data: dict[str, dict[str, Any]], request: Request
) -> list[Any]:
    """A part's sources and targets as labels, since each file has ids of its own.

    The nodes that it declares are added to `nodes`, and their values to `data`.
    """
    if part.nodes is None:
        return [part.source, part.target]
    found, codes = labelled([part.source, part.target], part.nodes, "node", part, request)
    labels = checked_labels(found.labels, "node")
    nodes.update((str(label), label) for label in labels)
    for name, by_id in part.nodes.data.items():
        pairs = zip(labels, found.ids, strict=True)
        data.setdefault(name, {}).update((str(x), by_id[id_]) for x, id_ in pairs if id_ in by_id)
    return [pa.chunked_array([labels]).take(column) for column in codes]
