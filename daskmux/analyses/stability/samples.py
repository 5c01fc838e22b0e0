"""Random variants of a network: resamples that keep its layers' likeness, and nulls that end it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from daskmux.analyses.layers.nulls import Reshuffled, with_rows
from daskmux.analyses.reduction.inputs import usable_layers
from daskmux.analyses.reduction.pipeline import Reduction, ReductionInput
from daskmux.analyses.stability import DEFAULT_KEEP, DEFAULT_NOISE
from daskmux.errors import InputError, one_of, real_number
from daskmux.kernels.arrays import Floats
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


def resample(net: Multiplex, parameters: Mapping[str, Any], run: int) -> Multiplex:
    """A pair or a node is treated alike in all layers, or else equal layers would drift apart."""
    how = parameters["resample"]
    keep, noise = parameters.get("keep", 1.0), parameters.get("noise", 0.0)
    random = stream(parameters["seed"], "resample", how, keep, noise, run)
    net = net.without_loops()
    low, high = np.minimum(net.source, net.target), np.maximum(net.source, net.target)
    pair_of_edge, pairs = pd.factorize(low.astype(np.int64) * len(net.nodes) + high, sort=True)
    if how == "nodes":
        kept = random.random(len(net.nodes)) < keep
        weight = net.weight * (kept[net.source] & kept[net.target])
    elif how == "pairs":
        weight = net.weight * (random.random(len(pairs)) < keep)[pair_of_edge]
    else:
        weight = _multiplied(net.weight, random.lognormal(0, noise, len(pairs))[pair_of_edge])
    return with_rows(net, net.rows()._replace(weight=weight))


def _multiplied(weight: Floats, factor: Floats) -> Floats:
    """The products, in a unit that keeps them finite and above 0. No result depends on the unit."""
    mantissa, exponent = np.frexp(weight)
    mantissa, gain = np.frexp(mantissa * factor)
    exponent += gain
    limits = np.finfo(np.float64)
    exponent -= max(exponent.max() - limits.maxexp, min(exponent.min() - limits.minexp, 0))
    return np.maximum(np.ldexp(mantissa, exponent), limits.smallest_subnormal)


def resample_of(source: ReductionInput, run: int) -> Reduction:
    return _reduction(resample(source.network, source.parameters, run), source.parameters)


def null_of(source: ReductionInput, run: int) -> Reduction:
    """The reduction of the network with each layer's nodes permuted."""
    null = Reshuffled(source.network.without_loops(), by="nodes")
    return _reduction(null.sample(source.parameters["seed"], run), source.parameters)


def _reduction(net: Multiplex, parameters: Mapping[str, Any]) -> Reduction:
    return Reduction(parameters, net=net, layers=usable_layers(net, parameters["weighted"]).layers)
