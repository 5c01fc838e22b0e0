"""A reduction in words: its groups, and how far its cut can be trusted."""

from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels import trees

NEAR = 0.01
"""A cut whose q is this close to the best is a rival to it."""
N_RIVALS = 5
CUT_BY = {
    "q": "where q is largest",
    "n_groups": "at the number of groups asked for",
    "distance": "at the distance asked for",
    "silhouette": "where the mean silhouette is largest",
}


def summarize(result: xr.Dataset) -> Summary:
    check_tree(result)
    facts = _facts(result)
    mark = ", estimated" if facts["estimate"] else ""
    return Summary(
        headline=f"{facts['n_layers']:,} → {counted(facts['n_groups'], 'layer')} "
        f"(q = {facts['q']:.6f}, reducibility {facts['reducibility']:.3f}{mark})",
        findings=[
            *_quality_findings(facts),
            *_estimate_findings(facts),
            *_group_findings(facts),
            *wording.input_findings(result),
        ],
        tables=_tables(facts),
        values=facts,
        method=_method(result, facts),
        citations=[wording.CITATION],
    )


def _facts(result: xr.Dataset) -> dict[str, Any]:
    q, scores = result["q"].values, result["silhouette"].values
    labels, distance = result["layer"].values, result["distance"].values
    n_layers, n_groups = len(labels), int(result["n_groups"])
    step, best = n_layers - n_groups, trees.best_step(q)
    near = n_layers - np.flatnonzero(q >= q[best] - NEAR)
    rivals = [int(s) for s in np.argsort(-q, kind="stable")[: N_RIVALS + 1] if s != step]
    facts = {
        "n_layers": n_layers,
        "n_groups": n_groups,
        "q_max": float(result["q_max"]),
        "reducibility": float(result["reducibility"]),
        "cut_by": parameters_of(result).get("by", "q"),
        "q": float(q[step]),
        "q_unreduced": float(q[0]),
        "gain": float(q[step] - q[0]),
        "silhouette": float(scores[step]),
        "n_groups_at_q_max": n_layers - best,
        "n_groups_near_q_max": near.tolist(),
        "q_is_flat": bool(len(near) > max(1, n_layers / 2)),
        "rival_cuts": [
            {"n_groups": n_layers - s, "q": float(q[s]), "silhouette": float(scores[s])}
            for s in rivals[:N_RIVALS]
        ],
        "groups": _groups(result["group"].values, labels, distance),
        "best_silhouette": None,
        "layers_at_distance_0": _identical(labels, distance),
        "empty_layers": wording.empty_layers(result),
        "estimate": wording.is_estimate(result),
    }
    if n_layers > 2:
        chosen = trees.best_step(scores)
        facts["best_silhouette"] = {
            "n_groups": n_layers - chosen,
            "score": float(scores[chosen]),
            "q": float(q[chosen]),
            "groups": _groups(trees.groups_at(result["linkage"].values, chosen), labels, distance),
        }
    if facts["estimate"]:
        gap_error = result["q_gap_error"].values
        unsettled = np.flatnonzero((q[best] - q <= 2 * gap_error) & (gap_error > 0))
        agreement = result["tree_agreement"].values[step] if "tree_agreement" in result else 1.0
        facts["q_error"] = float(result["q_error"][step])
        facts["n_groups_within_error"] = (n_layers - unsettled).tolist()
        facts["tree_agreement"] = float(agreement)
        facts["undecided"] = bool(len(unsettled) or agreement < 0.95)
    return facts


def _groups(group: Any, labels: Any, distance: Any) -> list[dict[str, Any]]:
    """The groups, largest first."""
    members = [np.flatnonzero(group == number) for number in range(group.max() + 1)]
    return [
        {
            "group": number,
            "layers": labels[inside].tolist(),
            "largest_distance": float(distance[np.ix_(inside, inside)].max()),
        }
        for number, inside in sorted(enumerate(members), key=lambda item: -len(item[1]))
    ]


def _identical(labels: Any, distance: Any) -> list[list[Any]]:
    first_twin = (distance == 0).argmax(axis=1)
    return [labels[first_twin == k].tolist() for k in np.flatnonzero(np.bincount(first_twin) > 1)]


def _quality_findings(facts: dict[str, Any]) -> list[str]:
    findings = []
    if facts["cut_by"] != "q":
        findings.append(
            f"The tree is cut {CUT_BY[facts['cut_by']]}. The largest q is {facts['q_max']:.6f}, "
            f"with {counted(facts['n_groups_at_q_max'], 'group')}."
        )
    if facts["n_groups"] < facts["n_layers"]:
        findings.append(
            f"With no merge q is {facts['q_unreduced']:.6f}, so this cut "
            f"{'loses' if facts['gain'] < -trees.TIE else 'gains'} {abs(facts['gain']):.6f}."
        )
    elif facts["cut_by"] == "q":
        findings.append(f"No reduction: no cut beats q = {facts['q']:.6f}, that of no merge.")
    near = facts["n_groups_near_q_max"]
    if len(near) > 1:
        rivals = (
            f"{len(near):,} of the {facts['n_layers']:,} cuts, with {min(near):,} to "
            f"{max(near):,} groups, come within {NEAR} of the largest q."
        )
        findings.append(("q is too flat to choose a cut: " if facts["q_is_flat"] else "") + rivals)
    if best := facts["best_silhouette"]:
        findings.append(
            f"The best cut by silhouette has {best['n_groups']:,} groups and scores "
            f"{best['score']:.3f}. Unrelated layers can score well too: `stability` tests that."
        )
    return findings


def _estimate_findings(facts: dict[str, Any]) -> list[str]:
    if not facts["estimate"]:
        return []
    doubts = []
    if close := facts["n_groups_within_error"]:
        doubts.append(f"q is within two standard errors of its best at {fitting(close)} groups")
    if facts["tree_agreement"] < 0.95:
        doubts.append(f"only {facts['tree_agreement']:.0%} of resampled probes give these groups")
    verdict = "The errors are too small to change the cut."
    if doubts:
        verdict = f"The errors leave the cut undecided: {', and '.join(doubts)}. Use more probes."
    return [f"The standard error of q is {facts['q_error']:.2g}. {verdict}"]


def _group_findings(facts: dict[str, Any]) -> list[str]:
    findings = []
    largest = facts["groups"][0]
    if facts["n_groups"] > 1 and len(largest["layers"]) > max(3, facts["n_layers"] / 2):
        findings.append(
            f"One group holds {len(largest['layers']):,} of the {facts['n_layers']:,} layers, up "
            f"to {largest['largest_distance']:.3f} apart. They need not be alike: q also rises "
            "when the rich layers are lumped together."
        )
    if twins := facts["layers_at_distance_0"]:
        sets = fitting((f"[{fitting(layers)}]" for layers in twins), 400)
        findings.append(f"At distance 0 from each other, whichever groups they are in: {sets}.")
    return findings


def _tables(facts: dict[str, Any]) -> list[Table]:
    tables = []
    if facts["n_groups"] < facts["n_layers"]:
        tables.append(_group_table("Groups", facts["groups"]))
    best = facts["best_silhouette"]
    if best and best["n_groups"] != facts["n_groups"]:
        merged = [group for group in best["groups"] if len(group["layers"]) > 1]
        tables.append(_group_table("Merged at the best cut by silhouette", merged))
    rivals = [list(cut.values()) for cut in facts["rival_cuts"]]
    title = "Rival cuts, estimated" if facts["estimate"] else "Rival cuts"
    return [*tables, Table(title, ["groups", "q", "silhouette"], rivals)]


def _group_table(title: str, groups: list[dict[str, Any]]) -> Table:
    rows = [
        [g["group"], len(g["layers"]), round(g["largest_distance"], 3), fitting(g["layers"], 70)]
        for g in groups
    ]
    return Table(title, ["group", "size", "largest distance", "layers"], rows)


def _method(result: xr.Dataset, facts: dict[str, Any]) -> str:
    distances = "the square root of their Jensen-Shannon divergence"
    if "distances" in result.attrs:
        distances = "a matrix of distances that was supplied"
    linkage = result.attrs["linkage"]
    rule = f"{'Ward' if linkage == 'ward' else linkage} linkage"
    if linkage == "recompute":
        rule = "the distances of each merged layer computed anew"
    return (
        f"{wording.entropy_method(result)} Layers were clustered by {distances}, with {rule}, and "
        "merged by adding their adjacencies. Each cut was scored by q, one minus the mean entropy "
        f"of its layers over that of the aggregate. The tree was cut {CUT_BY[facts['cut_by']]}."
    )
