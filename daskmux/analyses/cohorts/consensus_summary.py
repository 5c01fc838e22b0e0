"""A consensus in words: the summary of a reduction, with what the subjects add to it."""

from dataclasses import replace
from typing import Any

import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.reduction import summary as reduction
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels import trees
from daskmux.network.labels import counted

FIRM_SUPPORT = 0.95
SUPPORT = (
    "The share of resampled cohorts whose tree has exactly these layers as a branch. It says how "
    "firmly the subjects fix the branch, and not how alike its layers are."
)


def summarize(result: xr.Dataset) -> Summary:
    # The summary of a reduction would take the resamples' seed for that of an estimate.
    attrs = {name: value for name, value in result.attrs.items() if name != "seed"}
    plain = reduction.summarize(result.drop_attrs(deep=False).assign_attrs(attrs))
    parameters = parameters_of(result)
    n_subjects, n_layers = int(result.attrs["n_subjects"]), result.sizes["layer"]
    n_groups = int(result["n_groups"])
    step, branches = n_layers - n_groups, _branches(result)
    facts: dict[str, Any] = {
        "n_subjects": n_subjects,
        "subject_agreement": float(result["subject_agreement"][step]),
        "branches": branches,
    }
    findings = []
    if 1 < n_groups < n_layers:
        findings += [
            _support_finding([branch["support"] for branch in branches if branch["is_group"]]),
            f"Cut into as many groups, the own trees of {facts['subject_agreement']:.0%} of the "
            "subjects give exactly these.",
        ]
    method = (
        f"The support of a branch is its share among the trees of {parameters['runs']:,} cohorts, "
        f"whose subjects were drawn with replacement (seed {parameters['seed']})."
    )
    if "q" in result:
        q, low, high = (float(result[name][step]) for name in ("q", "q_low", "q_high"))
        facts["q_interval"] = [low, high]
        findings.append(f"The mean q is {q:.4f}, with a 95% interval of {low:.4f} to {high:.4f}.")
        method += (
            " q is the mean of each subject's own q at the same number of groups, with the 95% "
            "interval of Student's t."
        )
    columns = ["support", "height", "layers"]
    rows = [[branch[column] for column in columns] for branch in branches]
    return replace(
        plain,
        headline=f"Consensus of {n_subjects:,} subjects: {n_layers:,} layers in "
        f"{counted(n_groups, 'group')}",
        findings=[*findings, *plain.findings],
        tables=[*plain.tables, Table("Branches", columns, rows)] if rows else plain.tables,
        values={**plain.values, **facts},
        method=f"{plain.method} {method}",
        citations=[citations.BRAIN_BANDS, *plain.citations],
        terms={**plain.terms, "support": SUPPORT},
        input=f"A cohort of {n_subjects:,} subjects, each with {n_layers:,} layers.",
    )


def _branches(result: xr.Dataset) -> list[dict[str, Any]]:
    """From the top of the tree down. The root is left out, since every tree has it."""
    tree, labels, group = (result[name].values for name in ("linkage", "layer", "group"))
    support = result["branch_support"].values
    branches = []
    for merge, members in enumerate(trees.branches(tree)[:-1]):
        layers = sorted(members.tolist())
        branches.append(
            {
                "layers": labels[layers].tolist(),
                "height": float(tree[merge, 2]),
                "support": float(support[merge]),
                "is_group": layers == (group == group[layers[0]]).nonzero()[0].tolist(),
            }
        )
    return branches[::-1]


def _support_finding(supports: list[float]) -> str:
    if n_weak := sum(support < FIRM_SUPPORT for support in supports):
        return (
            f"Other subjects could give other groups: the support is below {FIRM_SUPPORT:.0%} for "
            f"{counted(n_weak, 'group')}, and as low as {min(supports):.1%}."
        )
    return (
        f"When the subjects are resampled, every group has a support of at least "
        f"{min(supports):.1%}."
    )
