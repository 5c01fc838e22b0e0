"""An embedding in plain words, and how far each layer's angles can be trusted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.geometry.embed_stages import TRIAL_SWEEPS
from daskmux.analyses.geometry.verdict import (
    ANGLE_AUC_TERM,
    MOST_DISAGREEMENT,
    VERDICT_METHOD,
    doubts,
    layers_named,
    values_by_layer,
    verdicts,
)
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels.embedding.graph import FEWEST_COPIES, Obstacle
from daskmux.network.labels import counted

_TERMS = {
    "angle AUC": ANGLE_AUC_TERM,
    "beta": "How sharply edges prefer near nodes. Near 1 they hardly do.",
    "gamma": "The exponent of the hidden degrees. The nearer to 2, the larger the hubs.",
    "log-likelihood": "The logarithm of the chance of these edges, given the coordinates.",
    "chains": "Independent attempts at an embedding. They differ by an average arc, in radians.",
}
_OBSTACLES = {
    Obstacle.EMPTY: "there is no edge",
    Obstacle.TINY: f"no connected part has {FEWEST_COPIES} sources and targets",
    Obstacle.TREE: "the largest connected part is a star or another tree, which fits many orders",
    Obstacle.COMPLETE: "every pair is joined, which fits any order",
}


def summarize(result: xr.Dataset) -> Summary:
    layers, n, values = result["layer"].values, result.sizes["node"], values_by_layer(result)
    embedded = values["obstacle"] == Obstacle.NONE
    verdict = verdicts(values, embedded)
    findings = [
        f"No angles in {layers_named(layers[where])}: {why}."
        for obstacle, why in _OBSTACLES.items()
        if (where := values["obstacle"] == obstacle).any()
    ]
    if (good := verdict == "good").any():
        findings.append(
            f"In {layers_named(layers[good])} the angles are good: they predict hidden edges "
            "clearly better than the degrees alone."
        )
    findings += doubts(layers, values, embedded)
    findings += _remarks(values, embedded, result.sizes["chain"], n)
    columns = {
        "layer": layers,
        "angles": verdict,
        "angle AUC": values.get("angle_auc", np.full(len(layers), np.nan)).round(3),
        "out-angles": n - values["n_without_angle_out"],
        "in-angles": n - values["n_without_angle_in"],
        "beta": values["beta"].round(2),
        "gamma out": values["gamma_out"].round(2),
        "gamma in": values["gamma_in"].round(2),
        "log-likelihood": values["log_likelihood"].round(),
        "chains differ by": values["disagreement"].round(3),
    }
    headline = f"Embedded {embedded.sum():,} of {counted(len(layers), 'layer')} on {n:,} nodes"
    n_doubtful = np.count_nonzero(verdict == "doubtful")
    return Summary(
        headline + (f"; {n_doubtful:,} doubtful." if n_doubtful else "."),
        findings,
        [Table.of_columns("Layers", columns)],
        {"layers": layers, "angles": verdict, **values},
        _method(parameters_of(result), tested="angle_auc" in values),
        [citations.DIRECTED_MODEL],
        terms=_TERMS,
    )


def _remarks(values: dict[str, Any], embedded: Any, chains: int, n: int) -> Iterator[str]:
    if not embedded.any():
        return
    if chains == 1:
        yield "One chain alone cannot show whether it failed. Run more to find out."
    elif (worst := values["disagreement"][embedded].max()) <= MOST_DISAGREEMENT:
        yield f"The chains agree: a typical one is at most {worst:.2g} rad from the best."
    missing = [values[f"n_without_angle_{side}"][embedded].sum() for side in ("out", "in")]
    if any(missing):
        yield (
            f"In the embedded layers, {missing[0]:,} out-angles and {missing[1]:,} in-angles of "
            f"{n * embedded.sum():,} each are NaN: those nodes have no such edge, or lie outside "
            "the largest connected part."
        )


def _method(parameters: dict[str, Any], tested: bool) -> str:
    beta, gamma = parameters["beta"], parameters["gamma"]
    # Results of version 1 were neither refined nor tested.
    refined = (
        ", with each node then moved near a neighbour where that was likelier" if tested else ""
    )
    test = (
        f" Chains of {TRIAL_SWEEPS} sweeps also embedded each layer with a tenth of its edges "
        f"hidden. {VERDICT_METHOD}"
    )
    method = (
        "Each layer was embedded on its own and unweighted, under the geometric model in which a "
        "node has an angle and a hidden degree as a source, and another pair as a target. "
        f"{parameters['chains']} Metropolis–Hastings chains of {parameters['sweeps']} sweeps (seed "
        f"{parameters['seed']}) started from Laplacian eigenmaps of the largest component. The "
        f"angles are the mean of the likeliest chain's samples{refined}. Hidden degrees were "
        "matched to the observed ones. "
        f"β was {f'fixed at {beta:g}' if beta else 'fitted on the samples'}, "
        f"and γ {f'fixed at {gamma:g}' if gamma else 'fitted to the degrees'}."
    )
    return method + test if tested else method
