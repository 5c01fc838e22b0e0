"""Geometric correlations in plain words, with the table of original against reshuffled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.geometry.layer import IN
from daskmux.analyses.geometry.verdict import doubts, layers_named, values_by_layer
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.network.reciprocity import HIGH_RECIPROCITY

FEWEST_NODES = 10
SIGNIFICANT = 0.05

_TERMS = {
    "MI": "Mutual information in nats: how much one coordinate of a node tells about the other.",
    "NMI": "The mutual information as a share of the most that it could be, from 0 to 1.",
    "reshuffled": "The mean NMI once the coordinates are dealt out to other nodes.",
    "circular": "A correlation of angles: 1 if they differ by a rotation, −1 if by a reflection.",
    "reciprocity": "The share of the edges whose reverse is an edge too.",
}


def summarize(result: xr.Dataset) -> Summary:
    layers, parameters = result["layer"].values, parameters_of(result)
    values = values_by_layer(result)
    tables: list[Table] = []
    sentences: list[str] = []
    if values["directed"].any():
        tables += [
            _within("Angles", "theta", layers, values),
            _within("Radii", "r", layers, values),
        ]
        sentences += _counts("Out- and in-angles", "layers", values["p_theta"], values["p_r"])
    if parameters["across_layers"] and len(pairs := _compared_pairs(values)):
        tables.append(_across(layers, result["side"].values, values, pairs))
        p_values = (values[f"cross_p_{kind}"][tuple(pairs.T)] for kind in ("theta", "r"))
        sentences += _counts("Across layers, angles", "comparisons", *p_values)
    return Summary(
        " ".join(sentences) or "No layer has out- and in-coordinates to compare.",
        list(_findings(layers, values, _embedded(result), parameters["permutations"])),
        tables,
        {"layers": layers, **values},
        "Mutual information was estimated by the first estimator of Kraskov, Stögbauer and "
        "Grassberger (k = 3, arc distance for angles, ties parted by jitter) over the nodes that "
        "have both coordinates, and divided by a variable's information about itself. The "
        f"p-values and the reshuffled values come from {parameters['permutations']:,} permutations "
        f"of those nodes (seed {parameters['seed']}).",
        [citations.DIRECTED_MODEL, citations.INFORMATION],
        terms=_TERMS,
    )


def _embedded(result: xr.Dataset) -> Any:
    """Which layers have angles. Results of version 1 keep no coordinates, and do not say."""
    if "theta_out" not in result:
        return np.ones(result.sizes["layer"], bool)
    return result["theta_out"].notnull().any("node").values


def _counts(subject: str, tests: str, p_theta: Any, p_r: Any) -> Iterator[str]:
    """A sentence on how many of the tests were significant, if any was made."""
    tested = [np.count_nonzero(~np.isnan(p)) for p in (p_theta, p_r)]
    found = [np.count_nonzero(p <= SIGNIFICANT) for p in (p_theta, p_r)]
    if any(tested):
        yield (
            f"{subject} are correlated (p ≤ {SIGNIFICANT}) in {found[0]:,} of {tested[0]:,} "
            f"{tests}, and radii in {found[1]:,} of {tested[1]:,}."
        )


def _compared_pairs(values: dict[str, Any]) -> Any:
    """Rows of side, layer and other layer. Two undirected layers have one side to compare."""
    compared = np.triu(values["cross_n_r"] >= FEWEST_NODES, 1)
    compared[IN] &= np.add.outer(values["directed"], values["directed"]) > 0
    return np.argwhere(compared)


def _findings(
    layers: Any, values: dict[str, Any], embedded: Any, permutations: int
) -> Iterator[str]:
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
    yield from doubts(layers, values, embedded)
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


def _across(layers: Any, sides: Any, values: dict[str, Any], pairs: Any) -> Table:
    order = np.argsort(-values["cross_mi_theta"][tuple(pairs.T)], kind="stable")
    side, first, second = pairs[order].T
    names = {
        "nodes": "n_theta",
        "NMI angles": "nmi_theta",
        "p angles": "p_theta",
        "circular": "circular_theta",
        "NMI radii": "nmi_r",
        "p radii": "p_r",
        "Pearson radii": "pearson_r",
    }
    columns = {"layer": layers[first], "other layer": layers[second]}
    if values["directed"].any():
        columns["side"] = sides[side]
    for head, name in names.items():
        columns[head] = _rounded(name, values[f"cross_{name}"][side, first, second])
    return Table.of_columns("Across layers", columns)


def _rounded(name: str, values: Any) -> Any:
    return values.round(6 if name.startswith("p_") else 3) + 0  # Adding 0 turns -0.0 into 0.0.
