"""Random variants of a network: resamples that keep its layers' likeness, and nulls that end it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from daskmux.errors import InputError, one_of, real_number
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex

RESAMPLINGS = ("pairs", "nodes", "weights")


def resampling_parameters(
    resample: object, keep: object, noise: object, weighted: bool
) -> dict[str, Any]:
    """The way to resample and its one setting, checked. None stands for the default."""
    if one_of("resample", resample, RESAMPLINGS) != "weights":
        if noise is not None:
            raise InputError('noise needs resample="weights" (--resample weights).')
        share = real_number("keep", 0.9 if keep is None else keep, 0, 1)
        if share == 0:
            raise InputError("keep must be above 0, or every resample is empty.")
        return {"resample": resample, "keep": share}
    if keep is not None:
        raise InputError("keep is for resampling pairs or nodes; weights take noise (--noise).")
    if not weighted:
        raise InputError("Noise on weights changes nothing with weighted=False (--unweighted).")
    spread = real_number("noise", 0.1 if noise is None else noise, 0, 10)
    return {"resample": resample, "noise": spread}


@dataclass(frozen=True)
class Sampler:
    """Draws the variants of one network. Each depends on the seed and its own index alone."""

    net: Multiplex
    """Without self loops."""
    pair_of_edge: NDArray[Any]
    """A number for each edge's two nodes, whatever its layer and direction."""
    seed: int

    @classmethod
    def of(cls, net: Multiplex, seed: int) -> "Sampler":
        net = net.without_loops()
        low, high = np.minimum(net.source, net.target), np.maximum(net.source, net.target)
        pairs = low.astype(np.int64) * len(net.nodes) + high
        return cls(net, np.unique(pairs, return_inverse=True)[1].astype(np.uint32), seed)

    def resample(
        self, run: int, resample: str, keep: float | None = None, noise: float | None = None
    ) -> Multiplex:
        """A pair or a node fares alike in all layers; else equal layers would drift apart."""
        net, random = self.net, stream(self.seed, "resample", resample, keep, noise, run)
        n_pairs = int(self.pair_of_edge.max()) + 1
        if resample == "nodes":
            kept = random.random(len(net.nodes)) < keep
            factor = kept[net.source] & kept[net.target]
        elif resample == "pairs":
            factor = (random.random(n_pairs) < keep)[self.pair_of_edge]
        else:
            factor = random.lognormal(0, noise or 0, n_pairs)[self.pair_of_edge]
        return self._with(net.source, net.target, net.weight * factor)

    def null(self, run: int) -> Multiplex:
        """Each layer keeps its shape, on nodes drawn anew from all that have an edge."""
        net, random = self.net, stream(self.seed, "null", run)
        ends = np.stack([net.source, net.target])
        pool, moved = np.flatnonzero(np.bincount(ends.ravel())), np.empty(len(net.nodes), np.int32)
        for position in range(len(net.layers)):
            active, span = net.active_nodes(position), net.span(position)
            moved[active] = random.choice(pool, len(active), replace=False)
            ends[:, span] = moved[ends[:, span]]
        return self._with(ends[0], ends[1], net.weight)

    def _with(self, source: NDArray[Any], target: NDArray[Any], weight: NDArray[Any]) -> Multiplex:
        net = self.net
        sizes: dict[str, Any] = {"nodes": len(net.nodes), "layers": len(net.layers)}
        layer = net.rows().layer
        return Multiplex.from_edges(layer, source, target, weight, directed=net.directed, **sizes)
