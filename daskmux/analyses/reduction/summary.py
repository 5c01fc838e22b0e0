"""A reduction in words: its groups, and how far its cut can be trusted."""

from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.layers import THRESHOLD
from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.groups import (
    change_findings,
    change_points,
    group_facts,
    group_tables,
    merged_only,
    summarize_tree,
)
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels import trees

NEAR = 0.01
"""A cut whose q is this close to the best is a rival to it."""
N_RIVALS = 5
INFORMATION = (
    "What tells the layers apart (Holevo's quantity). Merging never raises it, and merging exact "
    "copies leaves it whole."
)


def summarize(result: xr.Dataset) -> Summary:
    check_tree(result)
    if "q" not in result:
        return summarize_tree(result)
    facts = _facts(result)
    mark = ", estimated" if facts["estimate"] else ""
    rivals = [list(cut.values()) for cut in facts["rival_cuts"]]
    is_reduced = facts["n_groups"] < facts["n_layers"]
    return Summary(
        headline=f"{facts['n_layers']:,} → {counted(facts['n_groups'], 'layer')} "
        f"(q = {facts['q']:.6f}, reducibility {facts['reducibility']:.3f}{mark})"
        f"{_redundancy_headline(facts)}",
        findings=[
            *_answer_findings(result, facts),
            *change_findings(facts),
            *_quality_findings(result, facts),
            *_estimate_findings(facts),
            *_group_findings(facts),
            *wording.left_aside(result),
        ],
        tables=[
            *group_tables("Redundant layers", facts.get("redundant_groups", [])),
            *group_tables(
                "Groups of the cut", facts["groups"] if is_reduced else [], "largest_distance"
            ),
            Table(f"Rival cuts{mark}", ["groups", "q", "silhouette"], rivals),
        ],
        values=facts,
        method=_method(result),
        citations=[citations.REDUCIBILITY],
        terms=wording.TERMS | {"information": INFORMATION},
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
        "groups": group_facts(result, result["group"].values),
        "best_silhouette": None,
        "layers_at_distance_0": _identical(labels, distance),
        "empty_layers": wording.empty_layers(result),
        "estimate": wording.is_estimate(result),
        **change_points(result),
    }
    if "redundant_group" in result:
        redundant = group_facts(result, result["redundant_group"].values)
        facts["n_groups_without_redundancy"] = len(redundant)
        facts["redundant_groups"] = merged_only(redundant)
        facts["information_kept"] = float(result["information_kept"][step])
    if n_layers > 2:
        chosen = trees.best_step(scores)
        facts["best_silhouette"] = {
            "n_groups": n_layers - chosen,
            "score": float(scores[chosen]),
            "q": float(q[chosen]),
            "groups": group_facts(result, trees.groups_at(result["linkage"].values, chosen)),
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


def _identical(labels: Any, distance: Any) -> list[list[Any]]:
    first_twin = (distance == 0).argmax(axis=1)
    return [labels[first_twin == k].tolist() for k in np.flatnonzero(np.bincount(first_twin) > 1)]


def _redundancy_headline(facts: dict[str, Any]) -> str:
    if "redundant_groups" not in facts:
        return ""
    if not facts["redundant_groups"]:
        return "; no layer is redundant"
    return f"; {facts['n_layers']:,} → {facts['n_groups_without_redundancy']:,} by redundancy"


def _answer_findings(result: xr.Dataset, facts: dict[str, Any]) -> list[str]:
    findings = []
    if groups := facts.get("redundant_groups"):
        findings.append(
            f"{sum(len(group['layers']) for group in groups):,} layers repeat each other, in "
            f"{counted(len(groups), 'group')}. To merge them: "
            f"{wording.reduced_network(result, 'redundant_group')}"
        )
    if facts["n_groups"] < facts["n_layers"]:
        aim = "is the cut asked for"
        if facts["cut_by"] == "q":
            aim = "leaves the layers most distinct from their sum"
        if "information_kept" in facts:
            aim += f", and keeps {facts['information_kept']:.1%} of the information"
        findings.append(
            f"Merging into {counted(facts['n_groups'], 'group')} {aim}. To do so: "
            f"{wording.reduced_network(result)}"
        )
    return findings


def _quality_findings(result: xr.Dataset, facts: dict[str, Any]) -> list[str]:
    findings = []
    if facts["cut_by"] != "q":
        findings.append(
            f"The tree is cut {wording.cut_rule(result)}. The largest q is {facts['q_max']:.6f}, "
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


def _method(result: xr.Dataset) -> str:
    method = (
        f"{wording.entropy_method(result)} Layers were merged by adding their adjacencies, and a "
        "cut was scored by q, one minus the mean entropy of its layers over that of the "
        f"aggregate. {wording.tree_method(result)}"
    )
    if "redundant_group" not in result:
        return method
    return (
        f"{method} Redundant layers were found by average linkage, as those that share at least "
        f"{THRESHOLD.default}. {wording.REDUNDANCY_METHOD}"
    )
