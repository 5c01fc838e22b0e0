"""How far two reductions agree, with their layers matched by label."""

from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from daskmux.analyses import citations
from daskmux.analyses.reduction.wording import counted, fitting, is_estimate
from daskmux.analyses.results import ResultOrStore, as_result, kind_of
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError
from daskmux.kernels import trees
from daskmux.kernels.partitions.agreement import adjusted_rand, changed_group
from daskmux.network import label_array

SIDES = ("first", "second")
_MEANINGS = {
    "adjusted_rand": "adjusted Rand index of the two partitions",
    "distance_correlation": "Pearson correlation of the distances between layers",
    "changed": "whether the layer changed group",
    **{f"{side}_group": f"group of the layer in the {side} result" for side in SIDES},
    **{f"only_in_{side}": f"layers that only the {side} result has" for side in SIDES},
}


def compare(first: ResultOrStore, second: ResultOrStore) -> xr.Dataset:
    """Compare the groups and the distances of two results, over the layers that both have.

    Parameters
    ----------
    first, second : xarray.Dataset, str or path
        Results with groups of layers, such as those of `reduce`, `redundancy` and `exhaustive`, or
        their stores. Layers are matched by label.

    Returns
    -------
    xarray.Dataset
        - ``adjusted_rand``: 1 for equal groups, and near 0 for unrelated ones.
        - ``distance_correlation``: Pearson's, of the distances between layers.
        - ``changed(layer)``: the fewest layers that must move to turn one partition into the other.
        - ``first_group(layer)``, ``second_group(layer)``: each layer's two groups.
        - ``only_in_first``, ``only_in_second``: the labels that were not matched.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.planted_multiplex()
    >>> float(dm.compare(dm.redundancy(net), dm.cut(dm.reduce(net), n_groups=3)).adjusted_rand)
    1.0
    """
    return _compared(as_result(first), as_result(second))


def _compared(first: xr.Dataset, second: xr.Dataset) -> xr.Dataset:
    labels, other_labels = _labels(first, "first"), _labels(second, "second")
    # One file may have given the id 7 as a number and another as text.
    position_of = {str(label): at for at, label in enumerate(other_labels)}
    here = [at for at, label in enumerate(labels) if str(label) in position_of]
    there = [position_of[str(label)] for label in labels[here]]
    if len(here) < 2:
        raise InputError(
            "A comparison needs two layers with the same label in both results, and these share "
            f"{len(here)}. The first has {fitting(labels)}. The second has {fitting(other_labels)}."
        )
    groups = first["group"].values[here], second["group"].values[there]
    correlation = np.nan
    if "distance" in first and "distance" in second:
        correlation = _correlation(_pairs(first, here), _pairs(second, there))
    values = {
        "adjusted_rand": ((), adjusted_rand(*groups)),
        "distance_correlation": ((), correlation),
        "changed": ("layer", changed_group(*groups)),
        "first_group": ("layer", groups[0]),
        "second_group": ("layer", groups[1]),
        "only_in_first": ("first_only", np.delete(labels, here)),
        "only_in_second": ("second_only", np.delete(other_labels, there)),
    }
    estimated = is_estimate(first) or is_estimate(second)
    return xr.Dataset(
        {name: (*value, {"long_name": _MEANINGS[name]}) for name, value in values.items()},
        coords={"layer": labels[here]},
        attrs={"analysis": "compare", "parameters": "{}", "estimate": int(estimated)},
    )


def _labels(result: Any, side: str) -> NDArray[Any]:
    if not isinstance(result, xr.Dataset) or "group" not in result:
        raise InputError(
            "compare takes results with groups of layers, as reduce gives, or their stores; "
            f"the {side} is {kind_of(result)}."
        )
    if not (result["group"].values >= 0).all():
        raise InputError(f"The {side} result is not finished. Resume it first.")
    return label_array(np.atleast_1d(result["layer"].values).tolist())


def _pairs(result: xr.Dataset, rows: list[int]) -> NDArray[np.float64]:
    """The distances between the layers at `rows`, as a new condensed array."""
    # By label, since a user may have selected or sorted along `layer` alone.
    columns = result.indexes["other_layer"].get_indexer(result.indexes["layer"][rows])
    if (columns < 0).any():
        raise InputError(
            "A result lacks distances: select `other_layer` as `layer`, or not at all."
        )
    square = result["distance"].values
    for axis, positions in enumerate((rows, columns)):
        if not np.array_equal(positions, np.arange(square.shape[axis])):
            square = square.take(positions, axis)
    return np.asarray(squareform(square, checks=False))


def _correlation(first: NDArray[np.float64], second: NDArray[np.float64]) -> float:
    """NaN if all distances of one side are equal, but for rounding. Centres both in place."""
    squares = 1.0
    for values in (first, second):
        values -= (mean := values.mean())
        if (square := float(values @ values)) <= len(values) * (trees.TIE * mean) ** 2:
            return np.nan
        squares *= square
    return float(np.clip(first @ second / np.sqrt(squares), -1, 1))


def summarize(result: xr.Dataset) -> Summary:
    labels, changed = result["layer"].values, result["changed"].values
    groups = [result[f"{side}_group"].values for side in SIDES]
    facts: dict[str, Any] = {
        "n_shared_layers": len(labels),
        "n_groups": [len(np.unique(group)) for group in groups],
        "adjusted_rand": float(result["adjusted_rand"]),
        "distance_correlation": float(result["distance_correlation"]),
        "changed": labels[changed].tolist(),
        **{f"only_in_{side}": result[f"only_in_{side}"].values.tolist() for side in SIDES},
        "estimate": bool(result.attrs["estimate"]),
    }
    rows = [
        [labels[at], *(_companions(labels, group, at) for group in groups)]
        for at in np.flatnonzero(changed).tolist()
    ]
    header = ["layer", "first with", "then with"]
    return Summary(
        headline=f"{len(rows):,} of {len(labels):,} shared layers changed group "
        f"(adjusted Rand index {facts['adjusted_rand']:.3f})",
        findings=_findings(facts),
        tables=[Table("Layers that changed group", header, rows)] if rows else [],
        values=facts,
        method="Layers were matched by label. The partitions were compared by the adjusted Rand "
        "index, and the distances between layers by Pearson's correlation.",
        citations=[citations.RAND_INDEX],
        terms={
            "adjusted Rand index": "How often two partitions agree on whether a pair of layers "
            "is in one group, beyond chance."
        },
    )


def _companions(labels: NDArray[Any], group: NDArray[Any], at: int) -> Any:
    others = np.flatnonzero(group == group[at])
    return labels[others[others != at]].tolist() or "none"


def _findings(facts: dict[str, Any]) -> list[str]:
    first, second = facts["n_groups"]
    findings = [
        f"They fall into {counted(first, 'group')} in the first result and {second:,} in the "
        "second. The index is 1 for equal groups, and near 0 for unrelated ones."
    ]
    if np.isnan(facts["distance_correlation"]):
        findings.append(
            "The distances have no correlation: in one result they are missing or all equal."
        )
    else:
        findings.append(f"The distances correlate with r = {facts['distance_correlation']:.3f}.")
    for side in SIDES:
        if only := facts[f"only_in_{side}"]:
            findings.append(f"Only in the {side}: {fitting(only, 400)}.")
    if facts["estimate"]:
        findings.append("At least one result is an estimate, whose errors add to the difference.")
    return findings
