"""Random variants of a network: resamples that keep its layers' likeness, and nulls that end it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from daskmux.analyses.stability import DEFAULT_KEEP, DEFAULT_NOISE
from daskmux.errors import InputError, one_of, real_number
from daskmux.kernels.entropy.layers import Layers, prepare_layers
from daskmux.kernels.streams import stream
from daskmux.network import Multiplex
from daskmux.network.edges import Rows

RESAMPLINGS = ("pairs", "nodes", "weights")


def resampling_parameters(
    resample: object, keep: object, noise: object, weighted: bool
) -> dict[str, Any]:
    """The way to resample and its one setting, checked. None stands for the default."""
    if one_of("resample", resample, RESAMPLINGS) != "weights":
        if noise is not None:
            raise InputError('noise needs resample="weights" (--resample weights).')
        share = real_number("keep", DEFAULT_KEEP if keep is None else keep, 0, 1)
        if share == 0:
            raise InputError("keep must be above 0, or every resample is empty.")
        return {"resample": resample, "keep": share}
    if keep is not None:
        raise InputError("keep is for resampling pairs or nodes; weights take noise (--noise).")
    if not weighted:
        raise InputError("Noise on weights changes nothing with weighted=False (--unweighted).")
    spread = real_number("noise", DEFAULT_NOISE if noise is None else noise, 0, 10)
    return {"resample": resample, "noise": spread}


@dataclass(frozen=True)
class Sampler:
    """Draws variants of a network's edge table. Each depends on the seed and its index alone."""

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
        return cls(net, pd.factorize(pairs, sort=True)[0].astype(np.int32), seed)

    def resample(self, run: int, resample: str, keep: float = 1.0, noise: float = 0.0) -> Rows:
        """A pair or a node fares alike in all layers; else equal layers would drift apart."""
        net, random = self.net, stream(self.seed, "resample", resample, keep, noise, run)
        n_pairs = int(self.pair_of_edge.max()) + 1
        if resample == "nodes":
            kept = random.random(len(net.nodes)) < keep
            factor = kept[net.source] & kept[net.target]
        elif resample == "pairs":
            factor = (random.random(n_pairs) < keep)[self.pair_of_edge]
        else:
            factor = random.lognormal(0, noise, n_pairs)[self.pair_of_edge]
        return net.rows()._replace(weight=net.weight * factor)

    def null(self, run: int) -> Rows:
        """Each layer keeps its shape, on nodes drawn anew from all that have an edge."""
        net, random = self.net, stream(self.seed, "null", run)
        ends = np.stack([net.source, net.target])
        pool, moved = np.flatnonzero(np.bincount(ends.ravel())), np.empty(len(net.nodes), np.int32)
        for position in range(len(net.layers)):
            active, span = net.active_nodes(position), net.span(position)
            moved[active] = random.choice(pool, len(active), replace=False)
            ends[:, span] = moved[ends[:, span]]
        return net.rows()._replace(source=ends[0], target=ends[1])

    def layers(self, rows: Rows, weighted: bool) -> Layers:
        """A variant, ready for the kernels. Its rows are still in their layers' places."""
        net, undirected = self.net, [directed is False for directed in self.net.directed]
        return prepare_layers(
            len(net.nodes), net.offsets, *rows[1:], undirected=undirected, weighted=weighted
        )
