"""An exhaustive search in words: the optimum, and what the greedy tree lost against it."""

from string import ascii_uppercase
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.reduction import wording
from daskmux.analyses.reduction.wording import counted
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels import trees


def summarize(result: xr.Dataset) -> Summary:
    facts = _facts(result)
    return Summary(
        headline=f"The best partition of {facts['n_layers']} layers has "
        f"{counted(facts['n_groups'], 'group')} (q = {facts['q_max']:.6f})",
        findings=[*_tree_findings(facts), _lump_finding(facts), *wording.left_aside(result)],
        tables=_tables(result, facts),
        values=facts,
        method=_method(result),
        citations=[citations.REDUCIBILITY],
        terms={name: wording.TERMS[name] for name in ("q", "entropy")}
        | {"greedy cut": "The cut of the tree of layers with the largest q, which `reduce` takes."},
    )


def _facts(result: xr.Dataset) -> dict[str, Any]:
    labels = result["layer"].values

    def groups(group: Any) -> list[list[Any]]:
        return [labels[group == number].tolist() for number in range(group.max() + 1)]

    by_k = zip(*(result[name].values for name in ("best_q", "greedy_q", "best_group")), strict=True)
    facts = {
        "n_layers": len(labels),
        "n_groups": int(result["n_groups"]),
        **{name: float(result[name]) for name in ("q_max", "greedy_q_max", "greedy_ratio")},
        "groups": groups(result["group"].values),
        "greedy_groups": groups(result["greedy_group"].values),
        "by_n_groups": [
            {"n_groups": k, "best_q": best, "greedy_q": greedy, "groups": groups(group)}
            for k, (best, greedy, group) in enumerate(by_k, 1)
        ],
        "empty_layers": wording.empty_layers(result),
    }
    if "histogram" in result:
        top = zip(result["top_q"].values, result["top_group"].values, strict=True)
        facts["n_partitions"] = int(result["n_partitions"])
        facts["greedy_rank"] = int(result["greedy_rank"])
        facts["top"] = [{"q": q, "groups": groups(group)} for q, group in top]
    return facts


def _tree_findings(facts: dict[str, Any]) -> list[str]:
    cut = f"The greedy cut of the tree, with {counted(len(facts['greedy_groups']), 'group')},"
    verdict = f"has q = {facts['greedy_q_max']:.6f}: {facts['greedy_ratio']:.1%} of the best."
    findings = [f"{cut} {'is as good as any.' if facts['greedy_ratio'] == 1 else verdict}"]
    if "greedy_rank" in facts:
        findings.append(
            f"It ranks {facts['greedy_rank']:,} of all {facts['n_partitions']:,} partitions."
        )
    gaps = np.array([row["best_q"] - row["greedy_q"] for row in facts["by_n_groups"]])
    if n_beaten := np.count_nonzero(gaps > trees.TIE):
        findings.append(
            f"At {n_beaten} of the {facts['n_layers']} numbers of groups, another partition beats "
            f"the tree's. The gap is widest, {gaps.max():.6f}, with {gaps.argmax() + 1} groups."
        )
    return findings


def _lump_finding(facts: dict[str, Any]) -> str:
    merged = [len(group) for group in facts["groups"] if len(group) > 1]
    seen = ""
    if len(merged) == 1 and facts["n_groups"] > 1:
        seen = f"The best partition is one lump of {merged[0]} layers, and the rest alone. "
    return (
        f"{seen}A high q does not show that merged layers are alike. q counts each group once, so "
        "it tends to peak when the rich layers, of high entropy, share one group and the poor "
        "ones stand alone. Compare partitions at the number of groups that you need."
    )


def _tables(result: xr.Dataset, facts: dict[str, Any]) -> list[Table]:
    labels = result["layer"].values.tolist()
    # A partition must be told from the next in one line, so long labels give way to letters.
    lettered = len("; ".join(map(str, labels))) > 60
    names = dict(zip(labels, ascii_uppercase if lettered else map(str, labels), strict=False))

    def merged(row: dict[str, Any]) -> str:
        groups = [[names[label] for label in group] for group in row["groups"] if len(group) > 1]
        return " ".join(f"[{('' if lettered else '; ').join(group)}]" for group in groups) or "none"

    columns = {
        **({"key": list(names.values())} if lettered else {}),
        "layer": labels,
        "entropy": result["entropy"].values.tolist(),
        "group in the best partition": result["group"].values.tolist(),
        "group in the greedy cut": result["greedy_group"].values.tolist(),
    }
    optima = [
        [row["n_groups"], _fixed(row["best_q"]), _fixed(row["greedy_q"]), merged(row)]
        for row in facts["by_n_groups"]
    ]
    header = ["groups", "best q", "q of the tree's cut", "merged in the best partition"]
    tables = [
        Table("Layers", list(columns), list(zip(*columns.values(), strict=True))),
        Table("The best partition for each number of groups", header, optima),
    ]
    if "top" in facts:
        top = [
            [rank, _fixed(row["q"]), len(row["groups"]), merged(row)]
            for rank, row in enumerate(facts["top"], 1)
        ]
        tables.append(Table("The best partitions", ["rank", "q", "groups", "merged"], top))
    return tables


def _fixed(q: float) -> float:
    return round(float(q), 6) + 0.0


def _method(result: xr.Dataset) -> str:
    scored = " Every partition was then scored, to rank that tree's best cut."
    return (
        f"{wording.entropy_method(result)} From the entropy of the sum of every subset of layers, "
        "dynamic programming gave the partition with the highest quality q for each number of "
        f"groups. It is compared with the tree's cuts (linkage: {result.attrs['linkage']})."
        f"{scored if 'histogram' in result else ''}"
    )
