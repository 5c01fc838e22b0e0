"""An explanation in words: who carries a distance, and what each side is made of."""

from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError

N_LISTED = 10


def summarize(result: xr.Dataset) -> Summary:
    _check_whole(result)
    parameters, distance = parameters_of(result), float(result["distance"])
    names = {side: fitting(parameters[side], 45) for side in result["side"].values.tolist()}
    facts: dict[str, Any] = {"distance": distance}
    findings, listings = [], []
    if distance > 0:
        listings = _carriers(result, N_LISTED)
        parts = np.sort(result["contribution"].values)[::-1]
        facts["n_nodes_for_half"] = int(np.searchsorted(parts.cumsum(), parts.sum() / 2)) + 1
        node, share = listings[0].rows[0]
        findings.append(
            f"Half of the squared distance lies on {counted(facts['n_nodes_for_half'], 'node')}. "
            f"The node {node} carries most: {share:.1%}."
        )
    for side, name in names.items():
        edge, edge_share = _largest(result["edge_share"].sel(side=side))
        member, member_share = _largest(result["member_share"].sel(side=side))
        facts[side] = {
            "layers": parameters[side],
            "largest_edge": edge,
            "edge_share": edge_share,
            "largest_member": member,
            "member_share": member_share,
        }
        finding = f"The heaviest edge of [{name}] is {edge}, with {edge_share:.1%} of its weight."
        if len(parameters[side]) > 1:
            finding += f" Its heaviest layer is {member}, with {member_share:.1%}."
        findings.append(finding)
    weights = "weighted" if parameters["weighted"] else "unweighted"
    return Summary(
        headline=f"[{names['first']}] and [{names['second']}] are at distance {distance:.4f}",
        findings=[*findings, *wording.left_aside(result)],
        tables=listings,
        values=facts,
        method=f"The layers of each side were made symmetric and added, and their {weights} "
        "Laplacian was scaled to trace 1. The Jensen-Shannon divergence of the two is the trace "
        "of a matrix, whose diagonal gave each node's part. Writing each Laplacian as a sum over "
        "its edges gave each edge's part.",
        citations=[citations.REDUCIBILITY],
        terms={"distance": wording.TERMS["distance"]},
    )


def tables(result: xr.Dataset) -> list[Table]:
    """Every layer's share of each side."""
    _check_whole(result)
    first, second = result["member_share"].values
    columns = {"layer": result["layer"].values, "share of first": first, "share of second": second}
    return [Table.of_columns("Layers", columns)]


def _check_whole(result: xr.Dataset) -> None:
    """Shares and rankings would be wrong for a part of the result."""
    if not (
        {"side", "node", "edge", "layer"} <= set(result.dims)
        and result.sizes["side"] == 2
        and np.allclose(result["contribution"].sum(), result["distance"] ** 2)
        and np.allclose(result["edge_share"].sum("edge"), 1)
        and np.allclose(result["member_share"].sum("layer"), 1)
    ):
        raise InputError("This explanation was sliced. Give the whole result.")


def _largest(shares: xr.DataArray) -> tuple[Any, float]:
    return shares.idxmax(str(shares.dims[0])).item(), float(shares.max())


def _carriers(result: xr.Dataset, count: int) -> list[Table]:
    square, part = float(result["distance"]) ** 2, "share of the squared distance"
    by_node, by_edge = result["contribution"].values, result["edge_contribution"].values
    nodes, edges = (np.argsort(-values, kind="stable")[:count] for values in (by_node, by_edge))
    first, second = result["edge_share"].values[:, edges]
    node_columns = {"node": result["node"].values[nodes], part: by_node[nodes] / square}
    edge_columns = {
        "edge": result["edge"].values[edges],
        part: by_edge[edges] / square,
        "share of first": first,
        "share of second": second,
    }
    return [
        Table.of_columns("The nodes that carry most", node_columns),
        Table.of_columns("The edges that carry most", edge_columns),
    ]
