"""A test of two groups of subjects in words."""

import math
from collections import Counter
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.reduction import wording
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError
from daskmux.network.labels import counted

LEVEL = 0.05
N_CLOSEST = 3
TERMS = {
    "distance": wording.TERMS["distance"],
    "difference": "The mean distance in the second group of subjects minus that in the first.",
    "t": "The difference over its standard error.",
    "p-value": "The chance that any pair of layers differs this clearly if the groups are alike.",
}


def summarize(result: xr.Dataset) -> Summary:
    pairs, names = pair_table(result), result["subject_group"].values.tolist()
    sizes = result["group_size"].values.tolist()
    differing = [row for row in pairs.rows if row[-1] <= LEVEL]
    counts = Counter(layer for row in differing for layer in row[:2])
    findings = _findings(pairs, len(differing), counts, names)
    if (least := _least_p_value(result)) > LEVEL:
        findings.append(
            f"There are too few subjects: even the clearest difference would have a p-value of "
            f"about {least:.2g}."
        )
    if n_left_out := result.attrs.get("n_subjects_left_out"):
        findings.append(f"Left out, for being in other groups: {counted(n_left_out, 'subject')}.")
    shown = Table("Pairs that differ", pairs.header, differing)
    if not differing:
        shown = Table("Pairs that come closest", pairs.header, pairs.rows[:N_CLOSEST])
    return Summary(
        headline=f"{len(differing):,} of {counted(len(pairs.rows), 'pair')} of layers "
        f"{'differs' if len(differing) == 1 else 'differ'} between {names[0]} and {names[1]} "
        f"(corrected p-value ≤ {LEVEL})",
        findings=[*findings, *wording.input_findings(result)],
        tables=[shown],
        values={
            "between": names,
            "group_sizes": sizes,
            "paired": parameters_of(result)["paired"],
            "n_pairs": len(pairs.rows),
            "differing_pairs": [row[:2] for row in differing],
            "differing_pairs_by_layer": dict(counts.most_common()),
            "least_p_value": pairs.rows[0][-1],
        },
        method=_method(result),
        citations=[citations.BRAIN_BANDS, citations.PERMUTATION_TEST],
        terms=TERMS,
        input=f"{sizes[0]:,} subjects in {names[0]} and {sizes[1]:,} in {names[1]}, each with "
        f"{result.sizes['layer']:,} layers.",
    )


def tables(result: xr.Dataset) -> list[Table]:
    return [pair_table(result)]


def check_matrices(result: xr.Dataset) -> None:
    """Refuse a result that is unfinished, or whose rows and columns are not the same layers."""
    if result["p_value"].isnull().any():
        raise InputError("This test is not finished. Resume it first.")
    is_square = np.array_equal(result["layer"], result["other_layer"])
    if not is_square or result["layer"].size < 2 or result["subject_group"].size != 2:
        raise InputError("This result has been sliced. Use the whole result of group_test.")


def pair_table(result: xr.Dataset) -> Table:
    """Every pair of layers, the clearest difference first."""
    check_matrices(result)
    labels = result["layer"].values
    first, second = np.triu_indices(len(labels), 1)
    order = np.argsort(-np.abs(result["t"].values[first, second]), kind="stable")
    first, second = first[order], second[order]
    columns = {"layer": labels[first], "other layer": labels[second]}
    for name, mean in zip(result["subject_group"].values, result["mean_distance"], strict=True):
        columns[f"distance in {name}"] = mean.values[first, second]
    for name in ("difference", "t", "p_value"):
        columns[name.replace("_", "-")] = result[name].values[first, second]
    return Table.of_columns("All pairs of layers", columns)


def _findings(pairs: Table, n_differing: int, counts: Counter[Any], names: list[str]) -> list[str]:
    layer, other, in_first, in_second, _, _, p_value = pairs.rows[0]
    clearest = (
        f"The clearest difference is between {layer} and {other}. Their mean distance is "
        f"{in_first:.4g} in {names[0]} and {in_second:.4g} in {names[1]} (p-value {p_value:.2g})."
    )
    if not n_differing:
        return [clearest, "That no difference was found does not show that the groups are alike."]
    common, count = counts.most_common(1)[0]
    if count == 1:
        return [clearest]
    share = "all" if count == n_differing else f"{count:,}"
    return [f"The layer {common} is in {share} of these pairs.", clearest]


def _least_p_value(result: xr.Dataset) -> float:
    """The share of all arrangements that are the observed one or its mirror image."""
    first, second = result["group_size"].values.tolist()
    if parameters_of(result)["paired"]:
        return math.ldexp(2, -first)
    return (2 if first == second else 1) / math.comb(first + second, first)


def _method(result: xr.Dataset) -> str:
    parameters = parameters_of(result)
    statistic, permutation = "Welch's t", "the subjects were dealt to the groups at random"
    if parameters["paired"]:
        statistic, permutation = "the paired t", "partners swapped groups at random"
    weights = "" if parameters["weighted"] else " Every pair of joined nodes had the weight 1."
    return (
        f"In each subject, every two layers were compared by {wording.distance_method(result)}."
        f"{weights} The two groups were compared by {statistic} of each pair of layers. In each of "
        f"{parameters['runs']:,} permutations (seed {parameters['seed']}), {permutation}, and the "
        "largest absolute t over all pairs was kept. A pair's p-value is the share of these, with "
        "the observed arrangement, that reach its own absolute t. This controls the family-wise "
        "error rate."
    )
