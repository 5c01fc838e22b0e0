"""How a multiplex collapses under attack, over many runs and any sweep of parameters."""

from collections.abc import Iterable
from typing import Unpack

import xarray as xr
from numpy.typing import ArrayLike

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.robustness import (
    ABSENT,
    ATTACK,
    BY_LAYER,
    CASCADE,
    CONNECTIVITY,
    COUPLING,
    CUMULATIVE,
    NEEDS,
    REMOVE,
    ROBUSTNESS,
    RUN_COUNT,
    SEED,
)
from daskmux.analyses.robustness.methods import recipe_call
from daskmux.analyses.robustness.orders import AttackOrder
from daskmux.analyses.robustness.plan import plan
from daskmux.analyses.robustness.runs import AttackJob
from daskmux.analyses.robustness.settings import (
    DependencyTable,
    Subject,
    require_giant,
    spec_and_model,
)
from daskmux.analyses.robustness.summary import summarize
from daskmux.analyses.sweeps import Sweep, SweptValues
from daskmux.network import Label
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["plan", "recipe_call", "robustness", "summarize"]


@with_run_options
def robustness(
    net: Subject,
    *,
    cascade: str = CASCADE.default,
    connectivity: str = CONNECTIVITY.default,
    attack: AttackOrder = ATTACK.default,
    remove: str = REMOVE.default,
    coupling: float = COUPLING.default,
    absent: str = ABSENT.default,
    dependencies: DependencyTable | None = None,
    needs: str = NEEDS.default,
    attacked_layers: Iterable[Label] | None = None,
    protected: Iterable[Label] | None = None,
    cumulative: bool = CUMULATIVE.default,
    by_layer: bool = BY_LAYER.default,
    p: ArrayLike | None = None,
    runs: int = RUN_COUNT.default,
    seed: int = SEED.default,
    sweep: SweptValues | None = None,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Attack a network, let the failures cascade, and measure what is left.

    Parameters
    ----------
    net : Multiplex or model
        A network, or a `GeometricModel`, `Reshuffled`, `Embedded` or `Model`, which draws one for
        each run. A network that has no giant component before the attack is refused.
    cascade : {"isolation", "mutual", "giant", "union"}, default "isolation"
        Under "isolation" a node fails where it has no edge left, and under "giant" where it is
        outside the layer's largest component. Under "mutual" a component must be connected in
        every layer, and under "union" its paths may use any layer.
    connectivity : {"strong", "weak"}, default "strong"
        Whether paths follow the edges' direction.
    attack : str, list of nodes or function, default "degree"
        "degree", "adaptive", "random", "betweenness", "core", "pagerank" or "influence"; "local" or
        "spatial", which spread from a random node by hops or by coordinates; "worst", for which
        each run searches the order with the least area; the nodes in order; or
        ``my_order(net, rng)``, which returns them.
    remove : {"nodes", "edges"}, default "nodes"
        What `p` counts. Edges are attacked at "random", by "weight" or by "low_weight".
    coupling : float, default 1
        The fraction of nodes whose failure in one layer is a failure in all.
    absent : {"fails", "exempt"}, default "fails"
        With "exempt", a node exists only in the layers where it has an edge, and a layer's sizes
        are fractions of its own nodes. Dependencies and "union" imply that.
    dependencies : DataFrame, path or "interlayer", optional
        Rows of node, layer, needs_node and needs_layer, in place of `coupling`. With "interlayer",
        the target of each edge between layers needs its source.
    needs : {"any", "all"}, default "any"
        Which of its supports a node needs.
    attacked_layers : list of layers, optional
        Attack only in these. `p` then counts their nodes.
    protected : list of nodes, optional
        These are never attacked, but can fail in a cascade.
    cumulative : bool, default False
        Under "giant", attack one node at a time and let failures accumulate, as "adaptive" always
        does. Otherwise each `p` starts from the intact network.
    by_layer : bool, default False
        Store ``layer_largest`` also where no node is exempt and all layers are attacked.
    p : list of float, optional
        The kept fractions at which the curves are stored. The default is 101 from 1 to 0.
    runs : int, default 100
        The runs at each point of the sweep. More extend a store.
    seed : int, default 0
        The seed of all draws.
    sweep : mapping, optional
        For any of cascade, connectivity, attack, remove, coupling, absent, needs and the
        model's parameters, a list of values or a mapping that names them. Each is a dimension.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``largest`` and ``second(..., run, p)``: the two largest components, as fractions.
        - ``layer_largest(..., run, layer, p)``: each layer's own largest component.
        - ``pc(..., run)``: the smallest kept fraction with a component of over √N nodes.
        - ``pc_peak(..., run)``: the kept fraction at which ``second`` peaks.
        - ``jump`` and ``pc_jump(..., run)``: the most that one removal costs, and where.
        - ``delta_n(..., run)``: the removals from above 0.4·M to below √M of the intact M nodes.
        - ``area(..., run)``: the integral of ``largest`` over p.
        - each of those with ``_mean``, ``_low`` and ``_high``: its mean and 95% interval.
        - ``susceptibility(..., p)``: N·var(largest)/mean(largest) over runs.
        - ``pc_infinite`` and ``pc_jump_infinite``, with ``_low`` and ``_high``: the thresholds at
          infinite size, if `n` is swept over three sizes or more. ``pc_amplitude`` and
          ``pc_exponent`` complete the fit.
        - ``pc_skipped`` and the like: the runs without that value.
        - ``n_no_giant``: the runs without a giant component before the attack.

    Examples
    --------
    Of 16 nodes that are all linked, five are the fewest that exceed √16.

    >>> import numpy as np
    >>> import daskmux as dm
    >>> net = dm.Multiplex.from_matrices([1 - np.eye(16)])
    >>> float(dm.robustness(net, runs=2).pc_mean * 16)
    5.0
    """
    options = {name: value for name, value in locals().items() if name not in ("net", "run")}
    spec, model = spec_and_model(ROBUSTNESS, net, options)
    job = AttackJob.of(spec, model)
    planned = plan(spec, job)
    require_giant(job, Sweep.of(spec.parameters))
    return execute(planned, **run)
