"""Geometric correlations in plain words, with the table of original against reshuffled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.geometry.embed_summary import CITATION, MOST_DISAGREEMENT, layers_named
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.network.reciprocity import HIGH_RECIPROCITY

FEWEST_NODES = 10
SIGNIFICANT = 0.05

_ESTIMATOR = (
    "Kraskov, Stögbauer and Grassberger. Estimating mutual information. Phys. Rev. E (2004)"
)


def summarize(result: xr.Dataset) -> Summary:
    layers, parameters = result["layer"].values, parameters_of(result)
    values = {str(name): variable.values for name, variable in result.data_vars.items()}
    tables = [_within("Angles", "theta", layers, values), _within("Radii", "r", layers, values)]
    if parameters["across_layers"] and len(layers) > 1:
        tables.append(_across(layers, result["side"].values, values))
    tested = [np.count_nonzero(~np.isnan(values[f"p_{kind}"])) for kind in ("theta", "r")]
    found = [np.count_nonzero(values[f"p_{kind}"] <= SIGNIFICANT) for kind in ("theta", "r")]
    headline = (
        f"Out- and in-angles are correlated (p ≤ {SIGNIFICANT}) in {found[0]:,} of {tested[0]:,} "
        f"layers, and radii in {found[1]:,} of {tested[1]:,}."
        if any(tested)
        else "No layer has out- and in-coordinates to compare."
    )
    return Summary(
        headline,
        list(_findings(layers, values, parameters["permutations"])),
        tables,
        {"layers": layers, **values},
        "Mutual information was estimated by the first estimator of Kraskov, Stögbauer and "
        "Grassberger (k = 3, arc distance for angles, ties parted by jitter) over the nodes that "
        "have both coordinates, and divided by a variable's information about itself. The "
        f"p-values and the reshuffled values come from {parameters['permutations']:,} permutations "
        f"of those nodes (seed {parameters['seed']}).",
        [CITATION, _ESTIMATOR],
    )


def _findings(layers: Any, values: dict[str, Any], permutations: int) -> Iterator[str]:
    directed = values["directed"] == 1
    correlated = np.fmin(values["p_theta"], values["p_r"]) <= SIGNIFICANT
    remarks = {
        "is one set of coordinates per node, as the edges have no direction. It is compared "
        "across layers only.": ~directed,
        f"are fewer than {FEWEST_NODES} nodes with both angles, so those are not "
        "compared.": directed & (values["n_theta"] < FEWEST_NODES),
    }
    for remark, where in remarks.items():
        if where.any():
            yield f"In {layers_named(layers[where])} there {remark}"
    if (where := correlated & (values["reciprocity"] >= HIGH_RECIPROCITY)).any():
        yield (
            f"In {layers_named(layers[where])} at least {HIGH_RECIPROCITY:.0%} of the edges go "
            "both ways. That alone can explain a correlation, with or without any geometry."
        )
    if (where := values["disagreement"] > MOST_DISAGREEMENT).any():
        yield (
            f"In {layers_named(layers[where])} the embedding's chains disagree, so the angles "
            "are noisy and another seed may give another value."
        )
    yield (
        "NMI falls as the number of nodes grows: between networks, compare the information (MI). "
        f"The p-values are not corrected for multiple tests, and none can be below "
        f"{1 / (permutations + 1):.2g}."
    )


def _within(title: str, kind: str, layers: Any, values: dict[str, Any]) -> Table:
    names = {
        "nodes": f"n_{kind}",
        "NMI": f"nmi_{kind}",
        "reshuffled": f"nmi_{kind}_reshuffled",
        "MI": f"mi_{kind}",
        "p": f"p_{kind}",
        "circular": f"circular_{kind}",
        "Pearson": f"pearson_{kind}",
        "reciprocity": "reciprocity",
    }
    columns = {head: _rounded(name, values[name]) for head, name in names.items() if name in values}
    return Table.of_columns(f"{title}, out against in", {"layer": layers, **columns})


def _across(layers: Any, sides: Any, values: dict[str, Any]) -> Table:
    side, first, second = np.nonzero(np.triu(values["cross_n_r"] >= FEWEST_NODES, 1))
    order = np.argsort(-values["cross_mi_theta"][side, first, second], kind="stable")
    side, first, second = side[order], first[order], second[order]
    names = {
        "nodes": "n_theta",
        "NMI angles": "nmi_theta",
        "p angles": "p_theta",
        "circular": "circular_theta",
        "NMI radii": "nmi_r",
        "p radii": "p_r",
        "Pearson radii": "pearson_r",
    }
    columns = {"layer": layers[first], "other layer": layers[second], "side": sides[side]}
    for head, name in names.items():
        columns[head] = _rounded(name, values[f"cross_{name}"][side, first, second])
    return Table.of_columns("Across layers", columns)


def _rounded(name: str, values: Any) -> Any:
    return values.round(6 if name.startswith("p_") else 3) + 0  # Adding 0 turns -0.0 into 0.0.
