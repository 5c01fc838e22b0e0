"""What it means if several rows hold the same edge."""

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError
from daskmux.network.edges import AGREEMENT, Place, Rows

REPEAT_RULES = ("sum", "once")


def with_repeat_rule(
    rows: Rows, n_nodes: int, undirected: NDArray[np.bool_], rule: str | None, place: Place
) -> Rows:
    """The same rows, changed so that `Multiplex.from_edges` follows the rule.

    With "sum", all rows of an edge add up. With "once", its last row counts. With no rule, repeats
    add up and an undirected edge may be listed once each way, and any other case is refused.
    """
    if rule != "once" and not undirected.any():
        return rows
    backwards = (rows.source > rows.target) & undirected[rows.layer]
    source = np.where(backwards, rows.target, rows.source)
    target = np.where(backwards, rows.source, rows.target)
    if rule == "sum":
        return rows._replace(source=source, target=target)
    edge = (rows.layer.astype(np.int64) * n_nodes + source) * n_nodes + target
    if rule == "once":
        last = len(edge) - 1 - np.unique(edge[::-1], return_index=True)[1]
        weight = np.zeros(len(edge))
        weight[last] = rows.weight[last]
        return rows._replace(weight=weight)
    listings = np.sort((2 * edge + backwards)[rows.weight > 0])
    both_ways = listings[1:][listings[1:] ^ listings[:-1] == 1] // 2
    if len(both_ways):
        _refuse_events(edge, rows.weight, both_ways, place)
    return rows


def _refuse_events(
    edge: NDArray[np.int64], weight: NDArray[np.float64], both_ways: NDArray[np.int64], place: Place
) -> None:
    at = np.searchsorted(both_ways, edge).clip(max=len(both_ways) - 1)
    rows = np.flatnonzero((both_ways[at] == edge) & (weight > 0))
    count = np.bincount(at[rows])[at[rows]]
    largest = np.zeros(len(both_ways))
    np.maximum.at(largest, at[rows], weight[rows])
    unclear = (count > 2) | (weight[rows] < largest[at[rows]] * (1 - AGREEMENT))
    if unclear.any():
        first = int(unclear.argmax())
        how = f"in {count[first]:,} rows" if count[first] > 2 else "with two different weights"
        raise InputError(
            f"{place(int(rows[first]))}: this undirected edge is listed both ways, {how}. If each "
            "row is an event, add them up with repeats='sum' (--repeats sum). To take each edge's "
            "last row, use repeats='once' (--repeats once)."
        )
