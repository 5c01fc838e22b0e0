"""The sentences that the summaries of entropies and of reductions share."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.results import parameters_of
from daskmux.network.labels import counted as counted

CITATION = (
    "De Domenico, M., Nicosia, V., Arenas, A. and Latora, V. (2015). Structural reducibility of "
    "multilayer networks. Nature Communications 6, 6864."
)


def fitting(labels: Iterable[Any], width: int = 90) -> str:
    """As many labels as fit the width. They can hold commas, so semicolons separate them."""
    names = [str(label) for label in labels]
    count = max(1, int(np.searchsorted(np.cumsum([len(name) + 2 for name in names]), width)))
    rest = f" and {len(names) - count:,} more" if count < len(names) else ""
    return "; ".join(names[:count]) + rest


listed = fitting


def is_estimate(result: xr.Dataset) -> bool:
    return "entropy_error" in result


def empty_layers(result: xr.Dataset) -> list[Any]:
    # NetCDF turns a list of one label into that label.
    return list(np.atleast_1d(result.attrs.get("empty_layers", [])).tolist())


def input_findings(result: xr.Dataset) -> list[str]:
    """What was left out or ignored, and whether the numbers are estimates."""
    findings = []
    if is_estimate(result):
        findings.append(
            f"This is an estimate, from {result.attrs['probes']} random probes. Two standard "
            "errors to either side make a 95% interval."
        )
    if empty := empty_layers(result):
        findings.append(f"Left out, for having no edge: {fitting(empty, 400)}.")
    if "direction" in result.attrs:
        findings.append("Direction is ignored: a flow and its reverse count as the same layer.")
    return findings


def entropy_method(result: xr.Dataset) -> str:
    weights = "weighted" if parameters_of(result).get("weighted", True) else "unweighted"
    how = "computed to within 1e-8 bits"
    if is_estimate(result):
        how = f"estimated by stochastic Lanczos quadrature with {result.attrs['probes']} probes"
    return (
        f"Each layer was made symmetric, and its {weights} Laplacian scaled to trace 1. Von "
        f"Neumann entropies of these density matrices were {how}."
    )
