"""Embed each layer in hyperbolic space: infer its nodes' hidden angles, degrees and radii."""

from typing import Unpack

import numpy as np
import xarray as xr

from daskmux.analyses.geometry import CHAINS, EMBED, SEED, SWEEPS
from daskmux.analyses.geometry.embed_stages import best_chains, coordinates, run_chains
from daskmux.analyses.geometry.embed_summary import summarize
from daskmux.analyses.geometry.tables import tables
from daskmux.errors import InputError, real_number, whole_number
from daskmux.kernels.embedding.chain import LEAST_BETA, MOST_BETA
from daskmux.kernels.embedding.degrees import LEAST_GAMMA, MOST_GAMMA
from daskmux.network import Multiplex, checked_network, label_array
from daskmux.network.reciprocity import RECIPROCITY
from daskmux.runtime.plan import Plan, Spec, Stage, Task, Variable, spans
from daskmux.runtime.runner import RunOptions, execute

__all__ = ["embed", "plan", "summarize", "tables"]

MOST_CHAINS = 1000
MOST_SWEEPS = 10**6
CHAIN_TASK_SECONDS = 0.5
CHUNK_CELLS = 2**18

_BY_NODE = {
    "theta": ("angle of the node as a {end}", "rad"),
    "spread": ("standard deviation of theta_{side} over the aligned chains", "rad"),
    "kappa": ("hidden {side}-degree", ""),
    "r": ("radius of the node as a {end}", ""),
}
_BY_LAYER = {
    "beta": ("f8", "how sharply the chance of an edge falls with distance"),
    "mu": ("f8", "density parameter of the model"),
    "gamma_out": ("f8", "exponent of the hidden out-degrees"),
    "gamma_in": ("f8", "exponent of the hidden in-degrees"),
    "log_likelihood": ("f8", "log-likelihood of the coordinates, over all pairs with angles"),
    "disagreement": ("f8", "median of the other chains' distances from the best, in radians"),
    "n_without_angle_out": ("i8", "nodes that got no angle as a source"),
    "n_without_angle_in": ("i8", "nodes that got no angle as a target"),
    "n_edges": ("i8", "edges, without self loops"),
    "edge_share": ("f8", "share of the edges that lie in the largest component"),
    "density": ("f8", "share of the largest component's pairs that are edges"),
    "reciprocity": ("f8", RECIPROCITY),
    "directed": ("i1", "1 for a directed layer, 0 for an undirected one"),
    "obstacle": ("i1", "why a layer has no angles: 0 none, 1 empty, 2 tiny, 3 tree, 4 complete"),
}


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
    """Infer each layer's hidden coordinates from its edges, whose weights are ignored.

    `chains` independent Metropolis–Hastings chains each move every node `sweeps` times. The
    likeliest gives the result, and the others show how far to trust it. `beta` and `gamma` are
    fitted unless given. A node gets NaN where the edges cannot place it.
    """
    checked_network(net)
    parameters = {
        "chains": whole_number("chains", chains, 1, MOST_CHAINS),
        "sweeps": whole_number("sweeps", sweeps, 4, MOST_SWEEPS),
        "beta": None if beta is None else real_number("beta", beta, LEAST_BETA, MOST_BETA),
        "gamma": None if gamma is None else real_number("gamma", gamma, LEAST_GAMMA, MOST_GAMMA),
        "seed": whole_number("seed", seed),
    }
    net = net.without_loops().with_known_direction()
    if not len(net.source):
        raise InputError("The network has no edge between two nodes, so there is nothing to embed.")
    return execute(plan(EMBED.spec(parameters, net.to_arrays())), **run)


def plan(spec: Spec) -> Plan:
    net, chains = Multiplex.from_arrays(spec.inputs), spec.parameters["chains"]
    edges = np.diff(net.offsets)
    seconds = (250 + edges) * spec.parameters["sweeps"] * 9e-7
    layers_per_task = max(
        1, min(int(CHAIN_TASK_SECONDS / seconds.max()), CHUNK_CELLS // len(net.nodes))
    )
    blocks = spans(len(net.layers), layers_per_task)
    chain_tasks = [
        Task(
            {"layer": block, "chain": range(chain, chain + 1)},
            seconds=float(seconds[block].sum()),
            memory=300 * int(edges[block].max()),
        )
        for block in blocks
        for chain in range(chains)
    ]
    block_tasks = [Task({"layer": block}, {"layer": block}) for block in blocks]
    of_chains, of_layers = _chain_variables(layers_per_task), _layer_variables(layers_per_task)
    best = Variable(("layer",), "i4", "the likeliest chain", chunks={"layer": layers_per_task})
    return Plan(
        spec,
        {
            "layer": label_array(net.layers),
            "node": label_array(net.nodes),
            "chain": np.arange(chains),
            "copy": min(2 * len(net.nodes), int(edges.max()) + 1),
        },
        {**of_layers, "best_chain": best, **of_chains},
        [
            Stage("chains", run_chains, tuple(of_chains), tasks=chain_tasks),
            Stage(
                "best", best_chains, ("best_chain",), ("chain_log_likelihood",), block_tasks, True
            ),
            Stage(
                "coordinates",
                coordinates,
                tuple(of_layers),
                ("best_chain", *of_chains),
                block_tasks,
            ),
        ],
        shared=(net, spec.parameters),
    )


def _chain_variables(layers_per_task: int) -> dict[str, Variable]:
    dims, chunks = ("layer", "chain"), {"layer": layers_per_task, "chain": 1}
    by_copy = (*dims, "copy")
    return {
        "chain_log_likelihood": Variable(
            dims, "f8", "log-likelihood, averaged over each chain's samples", "", chunks
        ),
        "chain_result": Variable(
            dims, "f8", "log-likelihood of its mean", "", chunks, internal=True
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
