"""A test of stability in words: which groups hold, and whether they beat chance."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.summary import CUT_BY
from daskmux.analyses.reduction.tree_check import check_tree
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels import trees

FIRM = 0.7
"""The support from which a group is said to hold."""
WEAK = 0.25
"""A lower silhouette is customarily read as no substantial structure."""


def summarize(result: xr.Dataset) -> Summary:
    check_tree(result)
    facts, parameters = _facts(result), parameters_of(result)
    merged = [group for group in facts["groups"] if len(group["layers"]) > 1]
    rows = [
        [
            g["group"],
            len(g["layers"]),
            *_short(g["support"], g["together"]),
            fitting(g["layers"], 70),
        ]
        for g in merged
    ]
    header = ["group", "size", "support", "together", "layers"]
    table = Table("Groups of two or more layers, the firmest first", header, rows)
    return Summary(
        headline=_headline(facts, merged),
        findings=[
            *_chance_findings(facts),
            *_run_findings(facts),
            *wording.input_findings(result),
        ],
        tables=[table] if rows else [],
        values=facts,
        method=_method(result, parameters),
        citations=[wording.CITATION],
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


def _short(*shares: float) -> list[float]:
    return [round(float(share), 2) for share in shares]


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
    best, nulls = facts["best_silhouette"], facts["null_best_silhouettes"]
    verdict = "The groups are no better than chance, whatever their support."
    if facts["beats_chance"]:
        verdict = "The tree has groups that beat chance."
    findings = [
        f"{verdict} The best silhouette is {best['score']:.3f}, with {best['n_groups']:,} groups, "
        f"against {min(nulls):.3f} to {max(nulls):.3f} in {len(nulls):,} networks with each "
        f"layer's nodes shuffled (p = {facts['silhouette_p']:.2g})."
    ]
    if facts["beats_chance"] and best["score"] < WEAK:
        findings.append(
            "That score is weak. It shows that the layers are related, but layers that are all "
            "alike, in no groups, can reach it too."
        )
    if best["n_groups"] != facts["n_groups"]:
        own = "has no silhouette"
        if not np.isnan(facts["silhouette"]):
            own = (
                f"scores {facts['silhouette']:.3f}, against {facts['null_silhouette']:.3f} shuffled"
            )
        findings.append(
            f"The cut shown here is another, and {own}. For the support of that best one, use "
            'by="silhouette" (--by silhouette).'
        )
    return findings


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


def _method(result: xr.Dataset, parameters: Mapping[str, Any]) -> str:
    if parameters["resample"] == "weights":
        drawn = f"multiplied each node pair's weights by exp(N(0, {parameters['noise']:g}²))"
    else:
        unit = "node pair" if parameters["resample"] == "pairs" else "node"
        drawn = f"kept each {unit} with probability {parameters['keep']:g}"
    test = ""
    if "null_silhouette" in result:
        test = (
            f" The best mean silhouette was compared with that of {parameters['null_runs']:,} "
            "networks in which each layer's nodes were permuted independently."
        )
    return (
        f"{wording.entropy_method(result)} The network and its resamples ({parameters['runs']:,}) "
        f"were reduced (linkage: {parameters['linkage']}), and each tree was cut "
        f"{CUT_BY[parameters['by']]}. A resample {drawn}, alike in all layers. A group's support "
        f"is the share of resampled trees that have it as a branch.{test}"
    )
