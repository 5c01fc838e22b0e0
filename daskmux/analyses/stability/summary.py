"""A test of stability in words: which groups hold, and whether they beat chance."""

from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.groups import group_tables, merged_only
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.stability.chance import LEVEL
from daskmux.analyses.summary import Summary
from daskmux.kernels import trees

FIRM = 0.7
"""The support from which a group is said to hold."""
TERMS = {
    "support": "The share of resampled networks whose tree has exactly this group as a branch.",
    "together": "The share of resamples whose cut joins two layers, averaged over a group's pairs.",
    "silhouette": wording.TERMS["silhouette"],
}


def summarize(result: xr.Dataset) -> Summary:
    check_tree(result)
    facts = _facts(result)
    merged = merged_only(facts["groups"])
    title = "Groups of two or more layers, the firmest first"
    return Summary(
        headline=_headline(facts, merged),
        findings=[
            *_chance_findings(facts),
            *_silhouette_findings(facts),
            *_run_findings(facts),
            *wording.left_aside(result),
        ],
        tables=group_tables(title, merged, "support", "together"),
        values=facts,
        method=_method(result),
        citations=[citations.REDUCIBILITY],
        terms=TERMS,
    )


def _facts(result: xr.Dataset) -> dict[str, Any]:
    labels, n_groups = result["layer"].values, result["n_groups"].values
    reduced, scores = n_groups >= 0, result["silhouette"].values
    step = len(labels) - int(result["observed_n_groups"])
    times_emptied = (result["run_group"].values[reduced] < 0).sum(axis=0)
    spread = np.percentile(n_groups[reduced], [0, 50, 100]) if reduced.any() else [np.nan] * 3
    facts = {
        "n_layers": len(labels),
        "n_groups": len(labels) - step,
        "runs": len(n_groups),
        "runs_skipped": int(np.sum(~reduced)),
        "resampled_n_groups": dict(zip(("least", "median", "most"), spread, strict=True)),
        "groups": _groups(result),
        "emptied_layers": labels[times_emptied > 0].tolist(),
        "empty_layers": wording.empty_layers(result),
        "silhouette": float(scores[step]),
        "beats_chance": None,
    }
    if "null_silhouette" in result:
        nulls, best = result["null_silhouette"].values, trees.best_step(scores)
        facts["beats_chance"] = bool(result["beats_chance"])
        facts["silhouette_p"] = float(result["silhouette_p"])
        facts["best_silhouette"] = {"n_groups": len(labels) - best, "score": float(scores[best])}
        facts["null_best_silhouettes"] = np.nanmax(nulls, axis=1).tolist()
        facts["null_silhouette"] = float(nulls[:, step].mean())
    if "chance_p" in result:
        facts["nearest_share"] = float(result["nearest_share"])
        facts["chance_p"] = result["chance_p"].to_series().to_dict()
        facts["null_nearest_share"] = (
            result["null_nearest_share"].mean("null_run").to_series().to_dict()
        )
    return facts


def _groups(result: xr.Dataset) -> list[dict[str, Any]]:
    labels, group, together = (result[name].values for name in ("layer", "group", "together"))
    groups = []
    for number, support in enumerate(result["support"].values[: group.max() + 1]):
        inside = np.flatnonzero(group == number)
        pairs = together[np.ix_(inside, inside)][np.triu_indices(len(inside), 1)]
        pairs = pairs[~np.isnan(pairs)]
        mean = float(pairs.mean()) if len(pairs) else np.nan
        layers = labels[inside].tolist()
        groups.append({"group": number, "layers": layers, "support": support, "together": mean})
    return sorted(groups, key=lambda g: (-np.nan_to_num(g["support"], nan=-1), -len(g["layers"])))


def _headline(facts: dict[str, Any], merged: list[dict[str, Any]]) -> str:
    cut = f"{facts['n_layers']:,} layers in {counted(facts['n_groups'], 'group')}"
    if not merged:
        outcome = "none is merged"
    elif facts["n_groups"] == 1:
        outcome = "every tree has that branch, so its support says nothing"
    else:
        n_firm = sum(group["support"] >= FIRM for group in merged)
        outcome = f"support reaches {FIRM} in {n_firm:,} of {counted(len(merged), 'merged group')}"
    chance = "; no better than chance" if facts["beats_chance"] is False else ""
    return f"{cut}: {outcome}{chance}"


def _chance_findings(facts: dict[str, Any]) -> list[str]:
    if facts["beats_chance"] is None:
        why = "that takes three layers" if facts["n_layers"] < 3 else "null_runs is 0"
        return [f"Not tested against chance ({why}). Unrelated layers can have high support too."]
    verdict = "The groups are no better than chance, whatever their support."
    if facts["beats_chance"]:
        verdict = "The layers form groups that beat chance."
    if "chance_p" not in facts:
        return [
            f"{verdict} That is the verdict of an earlier daskmux, against permuted nodes alone, "
            "which layers without groups can beat. Run the test again."
        ]
    nulls, p = facts["null_nearest_share"], facts["chance_p"]
    return [
        f"{verdict} A layer shares {facts['nearest_share']:.3f} with its nearest one on average, "
        f"against {nulls['nodes']:.3f} with each layer's nodes permuted (p = {p['nodes']:.3g}), "
        f"and {nulls['layers']:.3f} with the edges dealt to other layers (p = {p['layers']:.3g}). "
        f"The rule is that both p are at most {LEVEL}."
    ]


def _silhouette_findings(facts: dict[str, Any]) -> list[str]:
    if "best_silhouette" not in facts:
        return []
    best, nulls = facts["best_silhouette"], facts["null_best_silhouettes"]
    finding = (
        f"The best silhouette is {best['score']:.3f}, with {best['n_groups']:,} groups, against "
        f"{min(nulls):.3f} to {max(nulls):.3f} with each layer's nodes permuted."
    )
    if best["n_groups"] != facts["n_groups"]:
        finding += ' For the support of that cut, use by="silhouette" (--by silhouette).'
    return [finding]


def _run_findings(facts: dict[str, Any]) -> list[str]:
    findings, (least, median, most) = [], facts["resampled_n_groups"].values()
    resamples = counted(facts["runs"] - facts["runs_skipped"], "resample")
    if least == most:
        findings.append(f"In {resamples}, the number of groups is always {least:g}.")
    elif least < most:
        findings.append(
            f"In {resamples}, the number of groups runs from {least:g} to {most:g}, "
            f"with the median {median:g}."
        )
    if facts["runs_skipped"]:
        findings.append(
            f"Left out, for keeping too little to reduce: {facts['runs_skipped']:,} of the "
            f"{counted(facts['runs'], 'resample')}."
        )
    if emptied := facts["emptied_layers"]:
        findings.append(
            f"Emptied by some resamples, and left out of those alone: {fitting(emptied, 400)}."
        )
    return findings


def _method(result: xr.Dataset) -> str:
    parameters = parameters_of(result)
    if parameters["resample"] == "weights":
        drawn = f"multiplied each node pair's weights by exp(N(0, {parameters['noise']:g}²))"
    else:
        unit = "node pair" if parameters["resample"] == "pairs" else "node"
        drawn = f"kept each {unit} with probability {parameters['keep']:g}"
    test = ""
    if "chance_p" in result:
        test = (
            " The mean of what each layer shares with its nearest one was ranked among "
            f"{parameters['null_runs']:,} networks with each layer's nodes permuted, and as many "
            "with the edges dealt to other layers. Those were scored with the layers first scaled "
            "to equal total weight and to equal mean weight, and the higher score counted. "
            f"{wording.REDUNDANCY_METHOD}"
        )
    return (
        f"{wording.entropy_method(result)} {wording.tree_method(result)} The same was done for "
        f"{counted(parameters['runs'], 'resample')} (seed {parameters['seed']}). A resample "
        f"{drawn}, alike in all layers. A group's support is the share of resampled trees that "
        f"have it as a branch.{test}"
    )
