"""How far a layer's angles can be trusted: one verdict, and the same doubts in every summary."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from daskmux.network.labels import listed

LEAST_ANGLE_AUC = 0.6
STANDARD_ERRORS = 4
"""Good angles reach that AUC, and lie this many standard errors above the 0.5 of no geometry."""
MOST_DISAGREEMENT = 0.3
"""In radians. Chains on the model's own graphs differ by under 0.1, and unrelated ones by 1.5."""
LOW_EDGE_SHARE = 0.9

EVIDENCE = {
    "angle_auc": "chance that the angles prefer two hidden edges to their swap of targets",
    "angle_auc_error": "standard error of angle_auc",
    "disagreement": "median of the other chains' distances from the best, in radians",
    "edge_share": "share of the edges that have an angle at both ends",
}
"""The variables by layer that the verdict and the doubts rest on."""
ANGLE_AUC_TERM = (
    "The chance that the angles tell two edges, hidden from the embedding, from the same two with "
    f"their targets swapped. It is 0.5 without a geometry; good angles pass {LEAST_ANGLE_AUC}."
)
VERDICT_METHOD = (
    "The angle AUC is the chance that the angles prefer two hidden edges to their swap of targets. "
    f"They were called good if it reached {LEAST_ANGLE_AUC} and lay {STANDARD_ERRORS} standard "
    "errors above 0.5."
)

Values = Mapping[str, NDArray[Any]]


def values_by_layer(result: xr.Dataset) -> dict[str, NDArray[Any]]:
    """The variables of a result that are not by node."""
    return {str(name): v.values for name, v in result.data_vars.items() if "node" not in v.dims}


def verdicts(values: Values, embedded: NDArray[np.bool_]) -> NDArray[np.str_]:
    """Each layer's "good", "doubtful" or "none", or "untested" in a result without the evidence."""
    if "angle_auc" not in values:
        return np.where(embedded, "untested", "none")
    good = _has_geometry(values) & ~_misses_geometry(values)
    return np.where(embedded, np.where(good, "good", "doubtful"), "none")


def doubts(layers: NDArray[Any], values: Values, embedded: NDArray[np.bool_]) -> Iterator[str]:
    """A sentence for each reason for care that applies to some embedded layer."""
    for reason, applies in _reasons(values):
        if (where := applies & embedded).any():
            yield f"In {layers_named(layers[where])} {reason}"


def layers_named(layers: NDArray[Any]) -> str:
    noun = "layers" if len(layers) > 1 else "layer"
    return f"{noun} {listed(layers.tolist())}"


def _has_geometry(values: Values) -> NDArray[np.bool_]:
    least = np.maximum(LEAST_ANGLE_AUC, 0.5 + STANDARD_ERRORS * values["angle_auc_error"])
    return np.asarray(values["angle_auc"] >= least)


def _misses_geometry(values: Values) -> NDArray[np.bool_]:
    """Coordinates from elsewhere may be poor although the layer can be embedded well."""
    return np.asarray(values.get("seen_angle_auc", 1.0) < LEAST_ANGLE_AUC)


def _reasons(values: Values) -> Iterator[tuple[str, NDArray[np.bool_]]]:
    if "angle_auc" in values:
        yield (
            "the angles are doubtful: they do not predict hidden edges clearly better than the "
            "degrees alone. The layer has little geometry, or too few edges to show it.",
            ~_has_geometry(values),
        )
        yield (
            "the angles are doubtful: they hardly tell the layer's own edges from other pairs, "
            "although a new embedding does. Were they made for other edges?",
            _has_geometry(values) & _misses_geometry(values),
        )
    elif "disagreement" in values:
        yield (
            "the angles were not tested on hidden edges. dm.validate (daskmux validate) does that.",
            np.isfinite(values["disagreement"]),
        )
    if "disagreement" in values:
        yield (
            f"the chains disagree, by over {MOST_DISAGREEMENT} rad on average: another seed may "
            "put whole groups of nodes elsewhere on the circle. The embedding's spread_out and "
            "spread_in show which.",
            values["disagreement"] > MOST_DISAGREEMENT,
        )
    if "edge_share" in values:
        yield (
            f"under {LOW_EDGE_SHARE:.0%} of the edges have angles at both ends. Only the largest "
            "connected part is embedded, and it is stretched over the whole circle.",
            values["edge_share"] < LOW_EDGE_SHARE,
        )
