"""Replicas: networks drawn from fitted coordinates."""

from typing import Self

import numpy as np

from daskmux.analyses.geometry.inputs import (
    checked_coordinates,
    labels_of,
    layer_coordinates,
    model_arrays,
)
from daskmux.analyses.geometry.layer import IN, OUT, LayerCoordinates, LayerEdges
from daskmux.analyses.models import NetworkModel, SpecEntry, checked_draw
from daskmux.analyses.results import ResultOrStore
from daskmux.errors import InputError
from daskmux.kernels.draws import key_of
from daskmux.kernels.geometric.coordinates import Coordinates
from daskmux.kernels.geometric.edges import draw_edges, ends_of
from daskmux.network import Label, Multiplex, label_array
from daskmux.network.labels import counted
from daskmux.runtime.plan import Spec


class Embedded(NetworkModel):
    """The model that draws new edges at an embedding's coordinates.

    Its networks have the embedded one's nodes, layers and expected degrees. A node gets no edge
    where it has no angle. Give it to `robustness` or `ensemble` to see what the geometry explains.

    Parameters
    ----------
    embedding : xarray.Dataset, str or path
        A result of `embed` or its store, or coordinates from `read_coordinates`.

    Examples
    --------
    >>> import daskmux as dm
    >>> truth = dm.GeometricModel(n=100).coordinates(seed=1)
    >>> dm.robustness(dm.Embedded(truth), runs=3).sizes["run"]
    3
    """

    kind = "embedded"
    title = "Replicas of an embedding"

    def __init__(self, embedding: ResultOrStore) -> None:
        given = checked_coordinates(embedding)
        labels = {f"{dim}s": label_array(labels_of(given, dim)) for dim in ("layer", "node")}
        self._arrays = model_arrays(given) | labels
        if np.isnan(self._arrays["theta"]).all():
            raise InputError("No node of this embedding has an angle, so no edge can be drawn.")

    def __repr__(self) -> str:
        _, n_layers, n_nodes = self._arrays["theta"].shape
        return f"<Embedded: {counted(n_layers, 'layer')}, {counted(n_nodes, 'node')}>"

    def sample(self, seed: int = 0, run: int = 0) -> Multiplex:
        """Draw a replica.

        Parameters
        ----------
        seed, run : int, default 0
            Which one. It is the network that `robustness` attacks in that run, with that seed.

        Returns
        -------
        Multiplex
            An unweighted network with the embedding's labels.

        Examples
        --------
        >>> import daskmux as dm
        >>> truth = dm.GeometricModel(n=100).coordinates(seed=1)
        >>> dm.Embedded(truth).sample(seed=1).layers
        (0, 1)
        """
        seed, run = checked_draw(seed, run)
        nodes, layers = self._arrays["nodes"].tolist(), self._arrays["layers"].tolist()
        drawn = [
            draw_replica(layer_coordinates(self._arrays, position), seed, label, run)
            for position, label in enumerate(layers)
        ]
        return Multiplex.from_edges(
            np.repeat(np.arange(len(drawn)), [len(edges) for edges in drawn]),
            np.concatenate([edges.source for edges in drawn]),
            np.concatenate([edges.target for edges in drawn]),
            nodes=nodes,
            layers=layers,
            directed=[edges.directed for edges in drawn],
        )

    def _spec_entry(self) -> SpecEntry:
        return SpecEntry(inputs=self._arrays)

    @classmethod
    def _from_spec(cls, spec: Spec) -> Self:
        model = cls.__new__(cls)
        model._arrays = dict(spec.inputs)
        return model


def draw_replica(found: LayerCoordinates, seed: int, layer: Label, run: int) -> LayerEdges:
    """Join each pair of placed nodes with its probability."""
    placed, n = np.isfinite(found.theta), found.theta.shape[1]
    if not placed.any():
        return LayerEdges(np.empty(0, np.int32), np.empty(0, np.int32), n, found.directed)
    # The kernel needs a place for every node. The edges of the stand-ins are dropped.
    turn = np.where(placed, found.theta / (2 * np.pi) % 1, np.arange(n) / n)
    kappa = np.where(placed, found.kappa, found.kappa[placed].min())
    drawn = Coordinates(turn, kappa, found.scale * n / (2 * np.pi))
    source, target = ends_of(draw_edges(key_of(seed, "replica", layer), run, drawn, found.beta, 10))
    kept = placed[OUT, source] & placed[IN, target]
    if not found.directed:  # Each pair was drawn in both directions, and one of them counts.
        kept &= source < target
    return LayerEdges(source[kept], target[kept], n, found.directed)
