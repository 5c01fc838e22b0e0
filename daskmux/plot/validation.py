"""Figures that judge an embedding, and of the links that it predicts."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import xarray as xr

from daskmux.analyses.geometry.predict_links import links_table
from daskmux.analyses.geometry.verdict import LEAST_ANGLE_AUC
from daskmux.network import Label
from daskmux.plot.chart import Axis, Bars, Chart, Dots, Line, Panels
from daskmux.plot.colours import BLUE, RED
from daskmux.plot.drawing import Drawing, on_axes, on_figure
from daskmux.plot.geometry import by_layer, layer_title, one_layer

MOST_PAGES = 4
"""A report shows so many layers in full."""

_SCORES = {
    "routing_success": "routing",
    "mutual_routing_success": "mutual routing",
    "link_auc": "link AUC",
    "baseline_auc": "baseline AUC",
    "angle_auc": "angle AUC",
}


@on_figure
def validation(result: xr.Dataset, layer: Label | None = None) -> Panels:
    """Draw one page on a layer: its scores, its connection probability, degrees and clustering.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `validate`, or its store.
    layer : label, optional
        The default is the first.

    Examples
    --------
    >>> import daskmux as dm
    >>> model = dm.GeometricModel(n=60, layers=1)
    >>> figure = dm.plot.validation(dm.validate(model.coordinates(), model.sample(), sweeps=4))
    """
    found = one_layer(result, layer, "routing_success", "validate")
    at_least = Axis("share of nodes with at least that", log=True)
    charts = [
        _scores(found),
        _connection(found),
        _against_replicas(found, "degree_share", at_least, "Degrees"),
        _against_replicas(found, "clustering_by_degree", Axis("clustering"), "Clustering"),
    ]
    return Panels(charts, layer_title(found), columns=2)


@on_axes
def predicted_links(result: xr.Dataset, layer: Label | None = None) -> Chart:
    """Draw the probability of a layer's likeliest missing links, by rank.

    Parameters
    ----------
    result : xarray.Dataset, str or path
        A result of `predict_links`, or its store.
    layer : label, optional
        The default is the first.

    Examples
    --------
    >>> import daskmux as dm
    >>> model = dm.GeometricModel(n=60, layers=1)
    >>> ax = dm.plot.predicted_links(dm.predict_links(model.coordinates(), model.sample()))
    """
    found = one_layer(result, layer, "source_index", "predict_links")
    links = links_table(found.expand_dims("layer"))
    names = [
        f"{one} – {other}" for one, other in zip(links["source"], links["target"], strict=True)
    ]
    return Chart(
        [Dots(links["rank"], links["probability"], names=names, colour=BLUE)],
        Axis("rank", whole=True),
        Axis("probability under the model"),
        layer_title(found),
        message="" if names else "No pair is left to predict",
    )


def of_validation(result: xr.Dataset) -> Iterator[Drawing]:
    layers = result["layer"].values
    if len(layers) > 1:
        yield Drawing(
            "scores",
            _scores_by_layer(result),
            "Each layer's share of messages delivered, and how well its hidden edges are found. "
            f"The angles are good where their AUC clearly passes {LEAST_ANGLE_AUC}.",
        )
    shown = np.flatnonzero(result["edge_share"].values > 0)[:MOST_PAGES]
    for page, position in enumerate(shown if len(shown) else [0], 1):
        yield Drawing(
            "validation" if page == 1 else f"validation_{page}",
            validation.chart(result, layers[position]),
            "Scores near 1 are good, and an AUC of 0.5 is chance. The share of pairs that are "
            "edges should follow the model's curve, and the network's degrees and clustering "
            "should lie within the range of its replicas.",
        )


def of_predicted_links(result: xr.Dataset) -> Iterator[Drawing]:
    yield Drawing(
        "predicted_links",
        by_layer(predicted_links.chart, result, np.ones(result.sizes["layer"], bool)),
        "Pairs without an edge, from the likeliest down.",
    )


def _scores(layer: xr.Dataset) -> Chart:
    scores = {noun: layer[name].item() for name, noun in _SCORES.items() if name in layer}
    bars = Bars(list(scores.values()), np.arange(len(scores)), colour=BLUE)
    stretch = layer["routing_stretch"].item()
    title = f"Scores; stretch {stretch:.2f}" if np.isfinite(stretch) else "Scores"
    return Chart([bars], Axis("share or AUC", limits=(0, 1)), Axis(names=list(scores)), title)


def _scores_by_layer(result: xr.Dataset) -> Chart:
    layers = result["layer"].values
    marks = [
        Dots(result[name].values, np.arange(len(layers)), noun, names=layers)
        for name, noun in _SCORES.items()
        if "layer" in result[name].dims
    ]
    return Chart(marks, Axis("share or AUC", limits=(0, 1.03)), Axis(names=layers))


def _connection(layer: xr.Dataset) -> Chart:
    seen = layer.isel(chi=layer["observed_probability"].values > 0)
    chi, names = seen["chi"].values, [f"χ ≈ {chi:.2g}" for chi in seen["chi"].values]
    observed, details = seen["observed_probability"].values, {"pairs": seen["n_pairs"].values}
    return Chart(
        [
            Line(chi, seen["model_probability"].values, "model", colour=RED, marker=""),
            Dots(chi, observed, "network", names=names, details=details, colour=BLUE),
        ],
        Axis("distance χ", log=True),
        Axis("share of pairs that are edges", log=True),
        "Connection probability",
        message="" if names else "No edge has angles",
    )


def _against_replicas(layer: xr.Dataset, name: str, y: Axis, title: str) -> Chart:
    def drawn(values: Any) -> Any:
        """A logarithmic axis has no place for 0."""
        return values.where(values > 0).values if y.log else values.values

    degree, replicas = layer["degree"].values, layer[f"replica_{name}"].to_pandas()
    mean, low, high = drawn(replicas.mean()), drawn(replicas.min()), drawn(replicas.max())
    names = [f"degree {least}" for least in degree]
    return Chart(
        [
            Line(degree, mean, "replicas", low=low, high=high, colour=RED, marker=""),
            Dots(degree, drawn(layer[name]), "network", names=names, colour=BLUE),
        ],
        Axis("degree", log=True),
        y,
        title,
    )
