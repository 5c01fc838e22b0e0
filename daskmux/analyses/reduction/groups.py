"""Groups of layers in words, and the summary of a tree that has no q."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels.arrays import Indices


def members_of(group: NDArray[Any]) -> list[Indices]:
    """The positions of each group's layers."""
    return np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])


def group_facts(result: xr.Dataset, group: NDArray[Any]) -> list[dict[str, Any]]:
    """The groups, largest first."""
    labels, members = result["layer"].values, members_of(group)
    groups = [{"group": k, "layers": labels[inside].tolist()} for k, inside in enumerate(members)]
    if "distance" in result:
        distance = result["distance"].values
        for facts, inside in zip(groups, members, strict=True):
            facts["largest_distance"] = float(distance[np.ix_(inside, inside)].max())
    return sorted(groups, key=lambda facts: -len(facts["layers"]))


def merged_only(groups: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [group for group in groups if len(group["layers"]) > 1]


def group_tables(title: str, groups: list[dict[str, Any]], *columns: str) -> list[Table]:
    """One table with those of the columns that the groups have, or none if there is no group."""
    if not groups:
        return []
    shown = [column for column in columns if column in groups[0]]
    header = ["group", "size", *(column.replace("_", " ") for column in shown), "layers"]
    rows = [[g["group"], len(g["layers"]), *(g[c] for c in shown), g["layers"]] for g in groups]
    return [Table(title, header, rows)]


def change_points(result: xr.Dataset) -> dict[str, list[Any]]:
    """For ordered layers, the layers with which a new group begins."""
    if "change_point" not in result:
        return {}
    return {"change_points": result["layer"].values[result["change_point"].values == 1].tolist()}


def change_findings(facts: dict[str, Any]) -> list[str]:
    if "change_points" not in facts:
        return []
    if not (points := facts["change_points"]):
        return ["There is no change point: all layers form one segment."]
    return [
        f"{counted(len(points), 'change point')}, where a segment begins: {fitting(points, 400)}."
    ]


def summarize_tree(result: xr.Dataset) -> Summary:
    groups, n_layers = group_facts(result, result["group"].values), result.sizes["layer"]
    facts = {
        "n_layers": n_layers,
        "n_groups": len(groups),
        "cut_by": parameters_of(result).get("by", "q"),
        "groups": groups,
        "empty_layers": wording.empty_layers(result),
        **change_points(result),
    }
    heights = result["linkage"].values[:, 2]
    method = wording.REDUNDANCY_METHOD if result.attrs.get("distances") == "redundancy" else ""
    return Summary(
        headline=f"{n_layers:,} layers in {counted(len(groups), 'group')}",
        findings=[
            f"The tree is cut {wording.cut_rule(result)}. Its merges lie at heights from "
            f"{heights.min():.3f} to {heights.max():.3f}.",
            *change_findings(facts),
            *wording.left_aside(result),
        ],
        tables=group_tables("Groups", groups, "largest_distance"),
        values=facts,
        method=f"{method} {wording.tree_method(result)}".strip(),
        terms={"distance": wording.TERMS["distance"]},
    )
