"""The exact best partition of the layers, and the quality of every other one."""

from typing import Unpack

import xarray as xr

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.exhaustive import BINS, EXHAUSTIVE, LANDSCAPE, TOP
from daskmux.analyses.exhaustive.landscape import landscape_part
from daskmux.analyses.exhaustive.optimum import optimum_part
from daskmux.analyses.exhaustive.subsets import subsets_part
from daskmux.analyses.exhaustive.summary import summarize as summarize
from daskmux.analyses.layers.measures import layers_with_edges
from daskmux.analyses.reduction import LINKAGE, WEIGHTED
from daskmux.analyses.reduction.inputs import network_arrays, tree_parameters
from daskmux.analyses.reduction.stages import TreePlanner
from daskmux.analyses.reduction.tables import tables as tables
from daskmux.analyses.reduction.wording import counted
from daskmux.errors import InputError, true_or_false, whole_number
from daskmux.kernels.partitions.counting import bell
from daskmux.network import Multiplex
from daskmux.runtime.plan import Plan, Spec
from daskmux.runtime.runner import RunOptions, execute

MOST_LAYERS = 26
"""67 million entropies, and 1.2 GB for a task of the dynamic programme. Each layer doubles both."""
MOST_LANDSCAPE_LAYERS = 22
"""4.5e15 partitions, or a thousand cores for an hour. One more layer takes ten times that."""


@with_run_options
def exhaustive(
    net: Multiplex,
    *,
    landscape: bool = LANDSCAPE.default,
    linkage: str = LINKAGE.default,
    weighted: bool = WEIGHTED.default,
    bins: int = BINS.default,
    top: int = TOP.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Find the partition with the highest q for every number of groups, beside the tree's cuts.

    Parameters
    ----------
    net : Multiplex
        A network with at most 26 layers that have an edge, or 22 with the landscape.
    landscape : bool, default False
        Whether to score every partition too.
    linkage : str, default "ward"
        How the greedy tree grows, as in `reduce`.
    weighted : bool, default True
        If False, every pair of joined nodes counts as 1 in its layer.
    bins : int, default 200
        The number of bins in the landscape's histogram of q.
    top : int, default 10
        The number of best partitions that the landscape keeps.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``best_q(k)``, ``best_group(k, layer)``: the best partition into k groups.
        - ``q_max``, ``group(layer)``, ``n_groups``: the best partition of all.
        - ``greedy_q(k)``, ``greedy_q_max``, ``greedy_group(layer)``, ``greedy_ratio``: the tree's
          cuts, its best one, and that one's q over `q_max`.
        - ``subset_entropy(subset)``: the entropy of each sum of layers.
        - ``entropy``, ``distance``, ``linkage``, ``merged_entropy``, ``q``: as in `reduce`.
        - ``histogram(k, q_bin)``, ``q_edges``, ``n_partitions``, ``greedy_rank``, ``top_q(place)``,
          ``top_group(place, layer)``: the landscape.

    Examples
    --------
    >>> import daskmux as dm
    >>> result = dm.exhaustive(dm.planted_multiplex(50, groups=2, copies=2), landscape=True)
    >>> int(result.n_partitions), bool(result.q_max >= result.greedy_q_max - 1e-9)
    (15, True)
    """
    parameters = tree_parameters(linkage, weighted)
    parameters["landscape"] = true_or_false("landscape", landscape)
    detail = {"bins": whole_number("bins", bins, 1, 2000), "top": whole_number("top", top, 1, 1000)}
    parameters |= detail if landscape else {}
    spec = EXHAUSTIVE.spec(parameters, network_arrays(net), net.history)
    _check_size(net, landscape)
    return execute(plan(spec), **run)


def plan(spec: Spec) -> Plan:
    planner = TreePlanner(spec)
    n_layers = planner.layers.n_layers
    parts = [subsets_part(planner.layers), optimum_part(n_layers)]
    if spec.parameters["landscape"]:
        detail = spec.parameters["bins"], spec.parameters["top"]
        parts.append(landscape_part(n_layers, *detail))
    tasks = [task for part in parts for stage in part.stages for task in stage.tasks]
    seconds = planner.cost.seconds + sum(task.seconds for task in tasks)
    how = "each to be scored" if spec.parameters["landscape"] else "searched for the best"
    return planner.plan(
        parts=parts,
        notice=f"{n_layers} layers have {2**n_layers - 1:,} subsets and {bell(n_layers):,} "
        f"partitions, {how}. On one core, expect {_duration(seconds)}.",
    )


def _check_size(net: Multiplex, landscape: bool) -> None:
    n_layers = len(layers_with_edges(net))
    fewer = "Select fewer layers (net.select(layers=...), --layers)"
    if n_layers > MOST_LAYERS:
        raise InputError(
            f"An exhaustive search takes at most {MOST_LAYERS} layers, and {MOST_LANDSCAPE_LAYERS} "
            f"with the landscape; this network has {n_layers:,}. {fewer}."
        )
    if landscape and n_layers > MOST_LANDSCAPE_LAYERS:
        raise InputError(
            f"The landscape takes at most {MOST_LANDSCAPE_LAYERS} layers; these {n_layers} have "
            f"{bell(n_layers):.1e} partitions. {fewer}, or ask for the optimum alone."
        )


def _duration(seconds: float) -> str:
    for unit, length in (("day", 86_400), ("hour", 3600), ("minute", 60), ("second", 1)):
        if seconds >= 2 * length:
            return f"about {counted(round(seconds / length), unit)}"
    return "a second or two"
