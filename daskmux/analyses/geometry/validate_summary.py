"""A validation in plain words."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses import citations
from daskmux.analyses.geometry.verdict import (
    ANGLE_AUC_TERM,
    LEAST_ANGLE_AUC,
    VERDICT_METHOD,
    Values,
    doubts,
    layers_named,
    values_by_layer,
    verdicts,
)
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.network.labels import counted

CLUSTERING_GAP = 0.1
"""Replicas whose clustering differs by more than this share get a remark."""

_TERMS = {
    "routing": "The share of messages that arrive if each node passes them to the neighbour "
    "that is nearest to the target.",
    "stretch": "How many times longer than the shortest path a delivered message's path is.",
    "link AUC": "The chance that an edge, hidden from the embedding, ranks above a random "
    "non-edge. Hubs alone make it high.",
    "baseline": "The link AUC of the resource-allocation index, which counts shared neighbours.",
    "angle AUC": ANGLE_AUC_TERM,
    "clustering": "The share of a node's pairs of neighbours that are joined, on average.",
    "replicas": "Networks drawn afresh from the coordinates.",
}


def summarize(result: xr.Dataset) -> Summary:
    layers = result["layer"].values
    values = values_by_layer(result.drop_dims(["chi", "degree"]))
    for name in ("replica_mean_degree", "replica_clustering"):
        values[name] = values[name].mean(axis=1)
    embedded = values["edge_share"] > 0
    verdict = verdicts(values, embedded)
    evidence = {
        "routing": "routing_success",
        "stretch": "routing_stretch",
        "link AUC": "link_auc",
        "baseline": "baseline_auc",
        "angle AUC": "angle_auc",
    }
    fit = {
        "mean degree": "mean_degree",
        "replicas' degree": "replica_mean_degree",
        "clustering": "clustering",
        "replicas' clustering": "replica_clustering",
    }

    def table(title: str, first: dict[str, Any], names: dict[str, str]) -> Table:
        columns = {heading: values[name].round(3) for heading, name in names.items()}
        return Table.of_columns(title, {"layer": layers, **first, **columns})

    n_good = np.count_nonzero(verdict == "good")
    return Summary(
        f"The angles are good in {n_good:,} of {counted(len(layers), 'layer')}.",
        [*doubts(layers, values, embedded), *_findings(layers, values, embedded)],
        [
            table("Routing and hidden edges", {"angles": verdict}, evidence),
            table("Fit", {"log-likelihood": values["log_likelihood"].round()}, fit),
        ],
        {"layers": layers, "angles": verdict, **values},
        _method(parameters_of(result)),
        [citations.ROUTING, citations.MUTUAL_ROUTING, citations.RESOURCE_ALLOCATION],
        terms=_TERMS,
    )


def _findings(layers: Any, values: Values, embedded: Any) -> Iterator[str]:
    if not embedded.all():
        yield f"In {layers_named(layers[~embedded])} no edge has an angle at both ends."
    if success := _span(values["routing_success"], ".0%"):
        yield f"Greedy routing delivers {success} of the messages."
    if (where := embedded & (values["n_routed_nodes"] == 0)).any():
        yield f"In {layers_named(layers[where])} no two nodes reach each other, so none was routed."
    if np.isfinite(mutual := values.get("mutual_routing_success", np.nan)):
        yield (
            f"Over all layers at once it delivers {mutual:.0%}, between the "
            f"{values['mutual_n_routed_nodes']:,} nodes that are routable in each."
        )
    elif len(layers) > 1:
        yield "No two nodes are routable in every layer. For mutual routing, select fewer layers."
    if link := _span(values["link_auc"], ".2f"):
        yield (
            f"Embedded anew without a tenth of the edges, daskmux finds those with an AUC of "
            f"{link}, against {_span(values['baseline_auc'], '.2f')} for the baseline."
        )
    gap = values["replica_clustering"] - values["clustering"]
    for sign, amount, remedy in ((-1, "less", " A higher beta narrows the gap."), (1, "more", "")):
        if (where := sign * gap > CLUSTERING_GAP * values["clustering"]).any():
            yield (
                f"In {layers_named(layers[where])} the replicas have {amount} clustering than the "
                f"network, by over {CLUSTERING_GAP:.0%}.{remedy}"
            )
    if (where := values["n_coincident"] > 0).any():
        yield (
            f"In {layers_named(layers[where])} some pairs that are no edges have equal angles, as "
            "rounding leaves them. The log-likelihood leaves them out, or is NaN if they are many."
        )


def _span(values: Any, form: str) -> str:
    """The least and the largest known value, or nothing if there is none."""
    known = values[np.isfinite(values)]
    ends = [format(end, form) for end in (known.min(), known.max())] if len(known) else []
    return " to ".join(dict.fromkeys(ends))


def _method(parameters: dict[str, Any]) -> str:
    return (
        f"Up to {parameters['pairs']:,} messages were routed greedily in the hyperbolic plane, "
        "between random nodes of the largest strongly connected part. For link prediction a tenth "
        "of the edges was hidden, in small layers several tenths in turn, and the rest was "
        f"embedded by daskmux with one chain of {parameters['sweeps']} sweeps. The hidden edges "
        "were ranked against random non-edges by their probability and by the resource-allocation "
        f"index. {VERDICT_METHOD} The given coordinates also had to reach {LEAST_ANGLE_AUC} on "
        "the edges that they had seen. Degrees and clustering, with "
        f"direction ignored, were compared with those of {parameters['replicas']:,} networks "
        f"drawn from the coordinates. The seed was {parameters['seed']}."
    )
