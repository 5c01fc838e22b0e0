"""Figures of results, on Matplotlib.

A figure with one panel takes `ax=` and returns its Axes. One with several takes `fig=`, a Figure
or SubFigure, and returns that. Without either, it opens a new pyplot figure of a fitting size.
"""

from daskmux.plots.attacks import collapse, reshuffle, threshold
from daskmux.plots.correlation import correlation, cross_correlation
from daskmux.plots.gallery import figures
from daskmux.plots.geometry import angles, disc, radii
from daskmux.plots.panels import panels
from daskmux.plots.partitions import landscape, optimum, silhouette, stability
from daskmux.plots.reduction import comparison, dendrogram, distances, entropy, quality, reduction

__all__ = [
    "angles",
    "collapse",
    "comparison",
    "correlation",
    "cross_correlation",
    "dendrogram",
    "disc",
    "distances",
    "entropy",
    "figures",
    "landscape",
    "optimum",
    "panels",
    "quality",
    "radii",
    "reduction",
    "reshuffle",
    "silhouette",
    "stability",
    "threshold",
]
