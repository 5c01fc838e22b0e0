"""One measure between all pairs of layers."""

from collections.abc import Mapping
from typing import Unpack

import numpy as np
import xarray as xr
from scipy.spatial.distance import squareform

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.layers import MEASURE, MEASURES, SIMILARITY, measures
from daskmux.analyses.reduction import WEIGHTED, wording
from daskmux.analyses.reduction.inputs import (
    check_comparable,
    input_attrs,
    network_arrays,
    usable_layers,
)
from daskmux.analyses.reduction.variables import PAIR
from daskmux.analyses.reduction.wording import counted, fitting
from daskmux.analyses.results import parameters_of
from daskmux.analyses.summary import Summary, Table
from daskmux.errors import InputError, true_or_false
from daskmux.kernels.arrays import Floats
from daskmux.kernels.entropy.distance import pairs_at
from daskmux.network import Multiplex, label_array
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable
from daskmux.runtime.runner import RunOptions, execute

N_LISTED = 15


@with_run_options
def similarity(
    net: Multiplex,
    *,
    measure: str = MEASURE.default,
    weighted: bool = WEIGHTED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Compare every two layers that have an edge. Any measure can be `distance=` in `reduce`.

    Parameters
    ----------
    net : Multiplex
        The network. Edges and degrees follow its direction. A self loop only makes its node
        present in a layer.
    measure : str, default "edge_jaccard"
        - "edge_jaccard", "node_jaccard": those in both layers over those in either.
        - "edge_overlap", "node_overlap": those in both layers over the layers' mean number.
        - "weighted_overlap": the sum of each edge's lesser weight over the mean total weight.
        - "edge_correlation": Pearson's correlation of the weights, over all pairs of nodes.
        - "degree_pearson", "degree_spearman": the correlation of the degrees, over all nodes.
          With ``in_`` or ``out_`` before the name, of the in-degrees or the out-degrees.
        - "degree_divergence": the Jensen-Shannon divergence of the distributions of degree, in
          bits. Unlike the others it is 0 for equal layers.
        - "redundancy": what the layers share beyond their degrees, as in `redundancy`.
    weighted : bool, default True
        If False, every edge counts as 1.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``similarity(layer, other_layer)``: NaN for a correlation of values that are all equal.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.rewired_multiplex(100, layers=2)
    >>> dm.similarity(net, measure="edge_overlap").similarity.values.round(2)
    array([[1. , 0.5],
           [0.5, 1. ]])
    """
    inputs = network_arrays(net)
    parameters = {
        "measure": measures.checked_measure("measure", measure, net),
        "weighted": true_or_false("weighted", weighted),
    }
    return execute(plan(SIMILARITY.spec(parameters, inputs, net.history)), **run)


def plan(spec: Spec) -> Plan:
    net, measure = Multiplex.from_arrays(spec.inputs), spec.parameters["measure"]
    kept = measures.layers_with_edges(net)
    check_comparable(len(kept), net)
    labels, cost = label_array(net.layers)[kept], measures.measure_cost(len(net.weight), len(kept))
    task = Task(args=(measure, spec.parameters["weighted"]), **cost)
    return Plan(
        spec,
        dims=dict.fromkeys(PAIR, labels),
        variables={"similarity": Variable(PAIR, "f8", MEASURES[measure])},
        stages=[Stage("similarity", _compare, ("similarity",), tasks=[task])],
        shared=net.layers_only(),
        attrs=input_attrs(net, kept),
    )


def _compare(
    net: Multiplex, region: Region, inputs: Arrays, measure: str, weighted: bool
) -> Mapping[str, Floats]:
    if measure == "redundancy":
        return {"similarity": measures.redundancies(usable_layers(net, weighted).layers)}
    return {"similarity": measures.similarities(measure, net, weighted)}


def square_matrix(result: xr.Dataset) -> Floats:
    """The similarities of the layers along `layer`, which a user may have selected or sorted."""
    labels = np.atleast_1d(result["layer"].values)
    if len(labels) < 2 or not np.isin(labels, result["other_layer"].values).all():
        raise InputError("Select at least two layers, and `other_layer` as `layer` or not at all.")
    return np.asarray(result["similarity"].sel(other_layer=labels).values)


def summarize(result: xr.Dataset) -> Summary:
    parameters, matrix = parameters_of(result), square_matrix(result)
    measure, labels = parameters["measure"], result["layer"].values
    values = squareform(matrix, checks=False)
    unlikeness = values if measure == "degree_divergence" else -values
    closest = np.argpartition(unlikeness, min(N_LISTED, len(values)) - 1)[:N_LISTED]
    closest = closest[np.lexsort((closest, unlikeness[closest]))]
    closest = closest[~np.isnan(values[closest])]
    first, second = pairs_at(len(labels), closest)
    columns = {"layer": labels[first], "other layer": labels[second], measure: values[closest]}
    table = Table.of_columns("The most alike pairs", columns)
    facts = {"measure": measure, "n_layers": len(labels), "most_alike": table.rows}
    spread, findings = "undefined", []
    if len(closest):
        least, median, most = np.nanpercentile(values, [0, 50, 100])
        facts |= {"least": least, "median": median, "most": most}
        spread = f"{least:.3f} to {most:.3f}, with the median {median:.3f}"
        findings.append("The most alike are {} and {}, at {:.3f}.".format(*table.rows[0]))
    if len(undefined := labels[np.isnan(matrix.diagonal())]):
        findings.append(f"Undefined where all values are equal: {fitting(undefined, 400)}.")
    weights = "" if parameters["weighted"] else ", with every weight set to 1"
    return Summary(
        headline=f"{measure} of {counted(len(values), 'pair')} of layers: {spread}",
        findings=[*findings, *wording.left_aside(result)],
        tables=[table] if table.rows else [],
        values=facts | {"empty_layers": wording.empty_layers(result)},
        method=f"Every two layers were compared by {MEASURES[measure]}{weights}."
        + (f" {wording.REDUNDANCY_METHOD}" if measure == "redundancy" else ""),
        terms={measure: f"It is {MEASURES[measure]}."},
    )
