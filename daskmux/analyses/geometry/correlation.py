"""How far hidden coordinates depend on each other, within each layer and across layers."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any, Unpack

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike, NDArray

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.geometry import ACROSS_LAYERS, CORRELATION, PERMUTATIONS, SEED
from daskmux.analyses.geometry.correlation_summary import FEWEST_NODES, summarize
from daskmux.analyses.geometry.inputs import (
    by_side,
    checked_coordinates,
    directions,
    labels_of,
    numbers,
)
from daskmux.analyses.geometry.layer import IN, OUT, SIDES
from daskmux.analyses.geometry.verdict import EVIDENCE
from daskmux.analyses.results import ResultOrStore
from daskmux.errors import InputError, true_or_false, whole_number
from daskmux.kernels.circular.correlation import circular_correlation
from daskmux.kernels.information import information, near_one
from daskmux.kernels.streams import stream
from daskmux.network import label_array
from daskmux.network.history import history_of
from daskmux.network.reciprocity import RECIPROCITY
from daskmux.runtime.plan import Arrays, Plan, Region, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["correlation", "plan", "summarize"]

MOST_PERMUTATIONS = 10**6
MOST_LAYERS_ACROSS = 500
COMPARISON_TASK_SECONDS = 1.0

_STATISTICS = {
    "nmi_theta": "normalised mutual information of the angles",
    "mi_theta": "mutual information of the angles",
    "p_theta": "permutation p-value of mi_theta",
    "nmi_theta_reshuffled": "mean nmi_theta over the permutations",
    "circular_theta": "circular correlation of the angles",
    "pearson_theta": "Pearson correlation of the angles",
    "n_theta": "nodes that have both angles",
    "nmi_r": "normalised mutual information of the radii",
    "mi_r": "mutual information of the radii",
    "p_r": "permutation p-value of mi_r",
    "nmi_r_reshuffled": "mean nmi_r over the permutations",
    "pearson_r": "Pearson correlation of the radii",
    "n_r": "nodes that have both radii",
}
# Layers turn freely against each other, so Pearson's r of their angles would be arbitrary.
_ACROSS = [name for name in _STATISTICS if "reshuffled" not in name and name != "pearson_theta"]
_CARRIED = {
    "reciprocity": RECIPROCITY,
    "directed": "1 for a directed layer, 0 for an undirected one",
    **EVIDENCE,
}
"""Facts by layer that the result keeps, if the coordinates have them."""
_KINDS = {"theta": "angle", "r": "radius"}


@with_run_options
def correlation(
    coordinates: ResultOrStore,
    *,
    permutations: int = PERMUTATIONS.default,
    across_layers: bool = ACROSS_LAYERS.default,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Compare each layer's out- with its in-coordinates, and each layer's with every other's.

    Parameters
    ----------
    coordinates : xarray.Dataset, str or path
        A result of `embed` or its store, a model's `coordinates()`, or any Dataset with
        `theta_out`, `theta_in`, `r_out` and `r_in` by layer and node.
    permutations : int, default 199
        For each p-value, which is at least 1 / (`permutations` + 1).
    across_layers : bool, default True
        Whether to compare every pair of layers too.
    seed : int, default 0
        For the permutations, and for parting tied values.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``mi_theta``, ``nmi_theta``, ``p_theta`` ``(layer)``: the mutual information of out- and
          in-angles in nats, the same from 0 to 1, and its p-value.
        - ``nmi_theta_reshuffled``, ``circular_theta``, ``pearson_theta``, ``n_theta``.
        - The same with ``_r``, for the radii.
        - The same with ``cross_`` in front ``(side, layer, other_layer)``, between layers.
        - The coordinates that were compared, and the embedding's evidence for them.

    Examples
    --------
    >>> import daskmux as dm
    >>> truth = dm.GeometricModel(n=300, g=[0, 0.9]).coordinates(seed=1)
    >>> (dm.correlation(truth, permutations=99).p_theta <= 0.01).values
    array([False,  True])
    """
    parameters = {
        "permutations": whole_number("permutations", permutations, 1, MOST_PERMUTATIONS),
        "across_layers": true_or_false("across_layers", across_layers),
        "seed": whole_number("seed", seed),
    }
    given = checked_coordinates(coordinates)
    inputs = {
        "layers": label_array(labels_of(given, "layer")),
        "nodes": label_array(labels_of(given, "node")),
        **{kind: by_side(given, kind) for kind in _KINDS},
        "reciprocity": np.full(given.sizes["layer"], np.nan),
        **{name: numbers(given, name) for name in _CARRIED if name in given},
        "directed": directions(given),
    }
    if across_layers and (count := len(inputs["layers"])) > MOST_LAYERS_ACROSS:
        raise InputError(
            f"{count:,} layers make too many pairs to compare; the most is {MOST_LAYERS_ACROSS}. "
            "Select fewer, or give across_layers=False (--no-across-layers)."
        )
    return execute(plan(CORRELATION.spec(parameters, inputs, history_of(given))), **run)


def plan(spec: Spec) -> Plan:
    layers, n = spec.inputs["layers"], spec.inputs["theta"].shape[-1]
    seconds = 2 * (spec.parameters["permutations"] + 1) * (20 + n) * 3e-7
    per_task = max(1, int(COMPARISON_TASK_SECONDS / seconds))
    dims: dict[str, Any] = {"layer": layers, "node": spec.inputs.get("nodes", n)}
    variables = {name: _variable(name, ("layer",), {"layer": per_task}) for name in _STATISTICS}
    blocks = spans(len(layers), per_task)
    tasks = [Task({"layer": block}, seconds=seconds * len(block)) for block in blocks]
    stages = [Stage("within", _within, tuple(variables), tasks=tasks)]

    carried = {
        name: Variable(("layer",), spec.inputs[name].dtype, meaning)
        for name, meaning in _CARRIED.items()
        if name in spec.inputs
    }
    for (kind, noun), side in product(_KINDS.items(), SIDES):
        carried[f"{kind}_{side}"] = Variable(("layer", "node"), "f8", f"{side}-{noun} of the node")
    variables |= carried
    stages.append(Stage("carry", _carry, tuple(carried)))

    if spec.parameters["across_layers"]:
        dims |= {"side": np.array(SIDES, object), "other_layer": layers, "statistic": len(_ACROSS)}
        cross_dims, edge = ("side", "layer", "other_layer"), math.isqrt(per_task)
        chunks = {"side": 1, "layer": edge, "other_layer": edge}
        variables["pairs"] = Variable(
            (*cross_dims, "statistic"), "f8", "each pair once", chunks=chunks, internal=True
        )
        cross = {f"cross_{name}": _variable(name, cross_dims, {}) for name in _ACROSS}
        variables |= cross
        tasks = _pair_tasks(spans(len(layers), edge), seconds)
        stages.append(Stage("across", _across, ("pairs",), tasks=tasks))
        stages.append(Stage("mirror", _mirror, tuple(cross), ("pairs",)))
    return Plan(spec, dims, variables, stages, shared=spec)


def _variable(name: str, dims: tuple[str, ...], chunks: Mapping[str, int]) -> Variable:
    dtype = "i8" if name.startswith("n_") else "f8"
    units = "nat" if name.startswith("mi") else ""
    return Variable(dims, dtype, _STATISTICS[name], units, chunks)


def _pair_tasks(blocks: list[range], seconds: float) -> list[Task]:
    return [
        Task(
            {"side": range(side, side + 1), "layer": rows, "other_layer": columns},
            seconds=0.01 + seconds * sum(row < column for row, column in product(rows, columns)),
        )
        for side, rows, columns in product(range(len(SIDES)), blocks, blocks)
    ]


def _within(spec: Spec, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    # An undirected layer has one set of coordinates, which says nothing when set against itself.
    layers = [
        _compare(spec, (OUT, layer), (IN, layer)) if spec.inputs["directed"][layer] else _nothing()
        for layer in region["layer"]
    ]
    return {name: [layer[name] for layer in layers] for name in _STATISTICS}


def _carry(spec: Spec, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    facts: dict[str, ArrayLike] = {
        name: spec.inputs[name] for name in _CARRIED if name in spec.inputs
    }
    for kind, (row, side) in product(_KINDS, enumerate(SIDES)):
        facts[f"{kind}_{side}"] = spec.inputs[kind][row]
    return facts


def _across(spec: Spec, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    (side,), rows, columns = region["side"], region["layer"], region["other_layer"]
    pairs = np.full((1, len(rows), len(columns), len(_ACROSS)), np.nan)
    for layer, other in product(rows, columns):
        if layer < other and (side == OUT or spec.inputs["directed"][[layer, other]].any()):
            found = _compare(spec, (side, layer), (side, other))
            pairs[0, layer - rows.start, other - columns.start] = [found[name] for name in _ACROSS]
    return {"pairs": pairs}


def _mirror(spec: Spec, region: Region, inputs: Arrays) -> dict[str, ArrayLike]:
    both = np.fmax(inputs["pairs"], inputs["pairs"].swapaxes(1, 2))
    undirected = spec.inputs["directed"] == 0
    one_sided = np.outer(undirected, undirected)
    both[IN, one_sided] = both[OUT, one_sided]
    return {
        f"cross_{name}": np.nan_to_num(values).astype(np.int64) if name.startswith("n_") else values
        for name, values in zip(_ACROSS, np.moveaxis(both, -1, 0), strict=True)
    }


def _nothing() -> dict[str, float]:
    return {name: 0 if name.startswith("n_") else np.nan for name in _STATISTICS}


def _compare(spec: Spec, first: tuple[int, int], second: tuple[int, int]) -> dict[str, float]:
    """Every statistic between two sets of coordinates, each given by its side and its layer."""
    labels = sorted((side, str(spec.inputs["layers"][layer])) for side, layer in (first, second))
    found = _nothing()
    for kind in _KINDS:
        x, y = spec.inputs[kind][first], spec.inputs[kind][second]
        known = ~np.isnan(x) & ~np.isnan(y)
        x, y = x[known], y[known]
        found[f"n_{kind}"] = len(x)
        if len(x) < FEWEST_NODES:
            continue
        rng = stream(spec.parameters["seed"], "correlation", kind, labels)
        estimate = information(x, y, kind == "theta", spec.parameters["permutations"], rng)
        names = f"mi_{kind}", f"nmi_{kind}", f"p_{kind}", f"nmi_{kind}_reshuffled"
        found |= zip(names, estimate, strict=True)
        found |= _coefficients(kind, x, y)
    return found


def _coefficients(kind: str, x: NDArray[np.float64], y: NDArray[np.float64]) -> dict[str, float]:
    if (x == x[0]).all() or (y == y[0]).all():
        return {}
    found = {f"pearson_{kind}": np.corrcoef(near_one(x), near_one(y))[0, 1]}
    if kind == "theta":
        found["circular_theta"] = circular_correlation(x, y)
    return found
