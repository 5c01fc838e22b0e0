"""Embed each layer in hyperbolic space: infer its nodes' hidden angles, degrees and radii."""

import math
from itertools import product
from typing import Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.docstrings import with_run_options
from daskmux.analyses.geometry import CHAINS, EMBED, SEED, SWEEPS
from daskmux.analyses.geometry import embed_stages as stages
from daskmux.analyses.geometry.embed_summary import summarize
from daskmux.analyses.geometry.hidden_edges import count_folds
from daskmux.analyses.geometry.tables import tables
from daskmux.analyses.geometry.verdict import EVIDENCE
from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.embedding.chain import ChainState, count_steps, sweep_seconds
from daskmux.kernels.embedding.degrees import LEAST_GAMMA, MOST_GAMMA
from daskmux.kernels.embedding.fitting import LEAST_BETA, MOST_BETA
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.network.reciprocity import RECIPROCITY
from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["embed", "plan", "summarize", "tables"]

MOST_CHAINS = 1000
MOST_SWEEPS = 10**6
CHAIN_TASK_SECONDS = 0.5
CHUNK_CELLS = 2**18
LEG_SECONDS = 1.0
"""A longer chain runs in legs of about this long, each of which stores its state for the next."""
MOST_LEGS = 64
MOST_STATE_BYTES = 2**26
"""Of all stored states together. A job that would pass it gets fewer and longer legs."""

_BY_NODE = {
    "theta": ("angle of the node as a {end}", "rad"),
    "spread": ("standard deviation of theta_{side} over the aligned chains", "rad"),
    "kappa": ("hidden {side}-degree", ""),
    "r": ("radius of the node as a {end}", ""),
}
_TRIALS = ("angle_auc", "angle_auc_error")
_BY_LAYER = {
    "beta": ("f8", "how sharply the chance of an edge falls with distance"),
    "mu": ("f8", "density parameter of the model"),
    "gamma_out": ("f8", "exponent of the hidden out-degrees"),
    "gamma_in": ("f8", "exponent of the hidden in-degrees"),
    "log_likelihood": ("f8", "log-likelihood of the coordinates, over all pairs with angles"),
    "disagreement": ("f8", EVIDENCE["disagreement"]),
    "n_without_angle_out": ("i8", "nodes that got no angle as a source"),
    "n_without_angle_in": ("i8", "nodes that got no angle as a target"),
    "n_edges": ("i8", "edges, without self loops"),
    "edge_share": ("f8", EVIDENCE["edge_share"]),
    "density": ("f8", "share of the largest component's pairs that are edges"),
    "reciprocity": ("f8", RECIPROCITY),
    "directed": ("i1", "1 for a directed layer, 0 for an undirected one"),
    "obstacle": ("i1", "why a layer has no angles: 0 none, 1 empty, 2 tiny, 3 tree, 4 complete"),
}


@with_run_options
def embed(
    net: Multiplex,
    *,
    chains: int = CHAINS.default,
    sweeps: int = SWEEPS.default,
    beta: float | None = None,
    gamma: float | None = None,
    seed: int = SEED.default,
    **run: Unpack[RunOptions],
) -> xr.Dataset:
    """Infer each layer's hidden coordinates from its edges.

    A node gets NaN where the edges cannot place it. In an undirected layer, the variables that end
    in `_out` and `_in` are equal.

    Parameters
    ----------
    net : Multiplex
        The network. Weights, self loops and edges between layers are ignored.
    chains : int, default 4
        Independent Metropolis–Hastings chains for each layer. The likeliest gives the result.
    sweeps : int, default 64
        How often a chain moves every node.
    beta : float, optional
        How sharply edges prefer near nodes, from 1.01 to 25. The default is to fit it.
    gamma : float, optional
        The exponent of the hidden degrees, from 2.01 to 10. The default is to fit it.
    seed : int, default 0
        A layer's result depends on the seed and its label, and not on the other layers.
    {run_options}

    Returns
    -------
    xarray.Dataset
        - ``theta_out``, ``theta_in`` ``(layer, node)``: angles as a source and as a target.
        - ``kappa_out``, ``kappa_in``, ``r_out``, ``r_in``: hidden degrees and radii.
        - ``spread_out``, ``spread_in``: each angle's standard deviation over the chains.
        - ``beta``, ``mu``, ``gamma_out``, ``gamma_in``, ``log_likelihood`` ``(layer)``: the fit.
        - ``angle_auc``, ``angle_auc_error`` ``(layer)``: how well angles predict hidden edges.
        - ``disagreement(layer)``, ``chain_distance(layer, chain)``: how far the chains differ.
        - ``obstacle(layer)``: why a layer has no angles, or 0.

    Examples
    --------
    >>> import daskmux as dm
    >>> net = dm.GeometricModel(n=200, layers=1).sample(seed=1)
    >>> embedding = dm.embed(net, chains=2, sweeps=16)
    >>> dm.summarize(embedding).values["angles"].tolist()
    ['good']
    """
    checked_network(net)
    parameters = {
        "chains": whole_number("chains", chains, 1, MOST_CHAINS),
        "sweeps": whole_number("sweeps", sweeps, 4, MOST_SWEEPS),
        "beta": None if beta is None else real_number("beta", beta, LEAST_BETA, MOST_BETA),
        "gamma": None if gamma is None else real_number("gamma", gamma, LEAST_GAMMA, MOST_GAMMA),
        "seed": whole_number("seed", seed),
    }
    edges = net.layers_only().without_loops().with_known_direction()
    if not len(edges.source):
        raise InputError("The network has no edge between two nodes, so there is nothing to embed.")
    return execute(plan(EMBED.spec(parameters, edges.to_arrays(), net.history)), **run)


def plan(spec: Spec) -> Plan:
    net, chains = Multiplex.from_arrays(spec.inputs), spec.parameters["chains"]
    edges, n_steps = np.diff(net.offsets), count_steps(spec.parameters["sweeps"])
    seconds = sweep_seconds(edges) * spec.parameters["sweeps"]
    layers_per_task = min(int(CHAIN_TASK_SECONDS / seconds.max()), CHUNK_CELLS // len(net.nodes))
    layers_per_task = max(1, layers_per_task)
    blocks = spans(len(net.layers), layers_per_task)
    n_copies = min(2 * len(net.nodes), int(edges.max()) + 1)
    state_size = ChainState.packed_size(n_copies)
    legs = _legs(n_steps, seconds.max(), 8 * state_size * chains * len(net.layers))

    def leg_tasks(steps: range) -> list[Task]:
        tasks = []
        for block, chain in product(blocks, spans(chains, 1)):
            region = {"layer": block, "chain": chain}
            share = float(seconds[block].sum()) * len(steps) / n_steps
            memory = 400 * int(edges[block].max())
            tasks.append(Task(region, region, (steps.start, steps.stop), share, memory))
        return tasks

    of_chains, of_layers = _chain_variables(layers_per_task), _layer_variables(layers_per_task)
    by_chain, by_layer = {"layer": layers_per_task, "chain": 1}, {"layer": layers_per_task}
    state = Variable(
        ("layer", "chain", "state"), "f8", "a chain's state", chunks=by_chain, internal=True
    )
    states = {stages.state_name(steps.stop): state for steps in legs[:-1]}
    chain_stages = []
    reads: tuple[str, ...] = ()
    for name, steps in zip(states, legs, strict=False):
        chain_stages.append(Stage(name, stages.advance_chains, (name,), reads, leg_tasks(steps)))
        reads = (name,)

    trials = {name: Variable(("layer",), "f8", EVIDENCE[name], "", by_layer) for name in _TRIALS}
    trial_seconds = sweep_seconds(edges) * stages.TRIAL_SWEEPS * list(map(count_folds, edges))
    trial_tasks = [Task({"layer": b}, seconds=float(trial_seconds[b].sum())) for b in blocks]
    block_tasks = [Task({"layer": block}, {"layer": block}) for block in blocks]
    best = Variable(("layer",), "i4", "the likeliest chain", chunks=by_layer)
    return Plan(
        spec,
        {
            "layer": label_array(net.layers),
            "node": label_array(net.nodes),
            "chain": np.arange(chains),
            "copy": n_copies,
            "state": state_size,
        },
        {**of_layers, **trials, "best_chain": best, **of_chains, **states},
        [
            *chain_stages,
            Stage("chains", stages.finish_chains, tuple(of_chains), reads, leg_tasks(legs[-1])),
            Stage("trials", stages.hide_edges, tuple(trials), tasks=trial_tasks),
            Stage(
                "best",
                stages.best_chains,
                writes=("best_chain",),
                reads=("chain_log_likelihood",),
                tasks=block_tasks,
                decisive=True,
            ),
            Stage(
                "coordinates",
                stages.coordinates,
                writes=tuple(of_layers),
                reads=("best_chain", *of_chains),
                tasks=block_tasks,
            ),
        ],
        shared=(net, spec.parameters),
    )


def _legs(n_steps: int, seconds: float, state_bytes: int) -> list[range]:
    """Cut a chain's steps into legs. After each but the last, all chains store their state."""
    count = min(math.ceil(seconds / LEG_SECONDS), MOST_LEGS, 1 + MOST_STATE_BYTES // state_bytes)
    return spans(n_steps, math.ceil(n_steps / count))


def _chain_variables(layers_per_task: int) -> dict[str, Variable]:
    dims, chunks = ("layer", "chain"), {"layer": layers_per_task, "chain": 1}
    by_copy = (*dims, "copy")
    return {
        "chain_log_likelihood": Variable(
            dims, "f8", "log-likelihood, averaged over each chain's samples", "", chunks
        ),
        "chain_result": Variable(
            dims, "f8", "log-likelihood of its result", "", chunks, internal=True
        ),
        "chain_beta": Variable(dims, "f8", "each chain's beta", chunks=chunks),
        "chain_mu": Variable(dims, "f8", "each chain's mu", chunks=chunks, internal=True),
        "chain_theta": Variable(by_copy, "f8", "each chain's angles", "rad", chunks, internal=True),
        "chain_kappa": Variable(by_copy, "f8", "each chain's kappa", chunks=chunks, internal=True),
    }


def _layer_variables(layers_per_task: int) -> dict[str, Variable]:
    chunks = {"layer": layers_per_task}
    variables = {
        f"{name}_{side}": Variable(
            ("layer", "node"), "f8", meaning.format(side=side, end=end), units, chunks
        )
        for name, (meaning, units) in _BY_NODE.items()
        for side, end in (("out", "source"), ("in", "target"))
    }
    for name, (dtype, meaning) in _BY_LAYER.items():
        variables[name] = Variable(("layer",), dtype, meaning, chunks=chunks)
    variables["chain_distance"] = Variable(
        ("layer", "chain"), "f8", "mean arc from the best chain's angles, aligned", "rad", chunks
    )
    return variables
