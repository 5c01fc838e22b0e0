"""Figures of results, drawn with Matplotlib.

A figure with one panel takes `ax=` and returns its Axes. One with several takes `fig=`, a Figure
or SubFigure, and returns that. Without either, it opens a new pyplot figure of a fitting size.
Each takes a result or its store.
"""

from daskmux.plot.attacks import collapse
from daskmux.plot.cohorts import differences
from daskmux.plot.correlations import correlation, cross_correlation
from daskmux.plot.critical import losses
from daskmux.plot.custom import by_network, measure
from daskmux.plot.cuts import quality, silhouette
from daskmux.plot.gallery import figures
from daskmux.plot.geometry import angles, disc, radii
from daskmux.plot.grid import panels
from daskmux.plot.layers import contributions, participation, similarity
from daskmux.plot.networks import network
from daskmux.plot.partitions import landscape, optimum, stability
from daskmux.plot.reductions import comparison, dendrogram, distances, entropy, reduction
from daskmux.plot.thresholds import extrapolation, reshuffle, threshold
from daskmux.plot.timelines import timeline
from daskmux.plot.validation import predicted_links, validation

__all__ = [
    "angles",
    "by_network",
    "collapse",
    "comparison",
    "contributions",
    "correlation",
    "cross_correlation",
    "dendrogram",
    "differences",
    "disc",
    "distances",
    "entropy",
    "extrapolation",
    "figures",
    "landscape",
    "losses",
    "measure",
    "network",
    "optimum",
    "panels",
    "participation",
    "predicted_links",
    "quality",
    "radii",
    "reduction",
    "reshuffle",
    "silhouette",
    "similarity",
    "stability",
    "threshold",
    "timeline",
    "validation",
]
