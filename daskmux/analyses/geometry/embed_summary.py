"""An embedding in plain words, and how far each layer's angles can be trusted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.kernels.embedding.graph import FEWEST_COPIES, Obstacle
from daskmux.network.labels import listed

MOST_DISAGREEMENT = 0.3
"""In radians. Chains on the model's own graphs differ by under 0.1, and unrelated ones by 1.5."""
FEW_NODES = 100
HIGH_DENSITY = 0.2
LOW_BETA = 1.3
LOW_EDGE_SHARE = 0.9

CITATION = (
    "The robustness of interdependent directed networks with intra-layer angular correlations. "
    "Front. Phys. (2021). doi:10.3389/fphy.2021.755567"
)
_OBSTACLES = {
    Obstacle.EMPTY: "there is no edge",
    Obstacle.TINY: f"no connected part has {FEWEST_COPIES} sources and targets",
    Obstacle.TREE: "the largest connected part is a star or another tree, which fits many orders",
    Obstacle.COMPLETE: "every pair is joined, which fits any order",
}


def summarize(result: xr.Dataset) -> Summary:
    layers, n = result["layer"].values, result.sizes["node"]
    values = {str(name): v.values for name, v in result.data_vars.items() if "node" not in v.dims}
    placed = n - np.array([values["n_without_angle_out"], values["n_without_angle_in"]])
    embedded = values["obstacle"] == Obstacle.NONE
    doubts = {why: where & embedded for why, where in _doubts(values, placed).items()}
    doubtful = np.any(list(doubts.values()), axis=0)
    findings = [
        f"No angles in {layers_named(layers[where])}: {why}."
        for obstacle, why in _OBSTACLES.items()
        if (where := values["obstacle"] == obstacle).any()
    ]
    findings += [
        f"In {layers_named(layers[where])} {why}" for why, where in doubts.items() if where.any()
    ]
    findings += _remarks(values, embedded, result.sizes["chain"], n)
    verdict = np.where(embedded, np.where(doubtful, "doubtful", "good"), "none")
    columns = {
        "layer": layers,
        "angles": verdict,
        "out-angles": placed[0],
        "in-angles": placed[1],
        "beta": values["beta"].round(2),
        "gamma out": values["gamma_out"].round(2),
        "gamma in": values["gamma_in"].round(2),
        "log-likelihood": values["log_likelihood"].round(),
        "chains differ by": values["disagreement"].round(3),
    }
    headline = f"Embedded {embedded.sum():,} of {len(layers):,} layers on {n:,} nodes"
    return Summary(
        headline + (f"; {doubtful.sum():,} doubtful." if doubtful.any() else "."),
        findings,
        [Table.of_columns("Layers", columns)],
        {"layers": layers, "angles": verdict, **values},
        _method(parameters_of(result)),
        [CITATION],
    )


def layers_named(layers: Any) -> str:
    noun = "layers" if len(layers) > 1 else "layer"
    return f"{noun} {listed(layers.tolist())}"


def _doubts(values: dict[str, Any], placed: Any) -> dict[str, Any]:
    """Each reason to distrust angles, and the layers to which it applies."""
    return {
        f"the chains disagree, by over {MOST_DISAGREEMENT} rad on average: the order around the "
        "circle is not settled. More sweeps may help; spread_out and spread_in show which nodes "
        "are in doubt.": values["disagreement"] > MOST_DISAGREEMENT,
        f"beta is below {LOW_BETA}: edges hardly depend on distance, which is unlike the model, "
        "so the angles mean little.": values["beta"] < LOW_BETA,
        f"over {HIGH_DENSITY:.0%} of all pairs are joined: that is too dense for the angles to "
        "mean much.": values["density"] > HIGH_DENSITY,
        f"fewer than {FEW_NODES} nodes have an angle on one side: that is too small for the "
        "angles to mean much.": placed.min(axis=0) < FEW_NODES,
        f"the largest connected part has under {LOW_EDGE_SHARE:.0%} of the edges. It alone is "
        "embedded, and is stretched over the whole circle.": values["edge_share"] < LOW_EDGE_SHARE,
    }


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


def _method(parameters: dict[str, Any]) -> str:
    beta, gamma = parameters["beta"], parameters["gamma"]
    return (
        "Each layer was embedded on its own and unweighted, under the geometric model in which a "
        "node has an angle and a hidden degree as a source, and another pair as a target. "
        f"{parameters['chains']} Metropolis–Hastings chains of {parameters['sweeps']} sweeps (seed "
        f"{parameters['seed']}) started from Laplacian eigenmaps of the largest component. The "
        "angles are the mean of the likeliest chain's samples, and hidden degrees were then "
        "matched to the observed ones. "
        f"β was {f'fixed at {beta:g}' if beta else 'fitted on the samples'}, "
        f"and γ {f'fixed at {gamma:g}' if gamma else 'fitted to the degrees'}."
    )
