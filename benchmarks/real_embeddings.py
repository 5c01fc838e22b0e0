"""Embeddings of real networks: against Mercator's coordinates, and how steady the verdict is.

DASKMUX_MERCATOR_RESULTS names a folder that keeps Mercator's coordinates for the held-out graphs.
Those that it lacks are made with the program DASKMUX_MERCATOR.
"""

import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import numpy as np
import xarray as xr
from scipy.sparse import triu
from scipy.sparse.csgraph import connected_components

import daskmux as dm
from benchmarks.harness import Row, cores, long_case, path_from, seconds
from daskmux.analyses.geometry.inputs import by_side
from daskmux.analyses.geometry.layer import LayerEdges
from daskmux.analyses.geometry.routing import routable_nodes, route
from tests.analyses.geometry.networks import one_layer, reshuffled, with_truth

TUNED = ("metabolic", "airports", "internet")
HELD_OUT = {
    "celegans_connectome": ("PolySyn", None),
    "arxiv_netscience": ("math.OC", None),
    "homo": ("association", None),
    "rattus": ("direct_interaction", 1.5),
    "celegans_genetic": ("additive_genetic_interaction_defined_by_inequality", 1.5),
}
"""A layer of each data set, and the β that Mercator is given where it cannot fit one."""
DIRECTED = {"celegans_connectome": (1, 2), "fao": (2, 23), "arabidopsis": (0, 1), "lazega": (0, 1)}


def _single(name: str) -> dm.Multiplex:
    return dm.read(path_from("DASKMUX_DATA") / f"single/{name}.edge", directed=False)


def _multiplex(name: str) -> dm.Multiplex:
    (path,) = (path_from("DASKMUX_DATA") / name).glob("*_multiplex.edges")
    return dm.read(path, directed=True).without_loops()


def _held_out(name: str) -> dm.Multiplex:
    """The largest component of the layer, undirected."""
    weights = _multiplex(name).adjacency(HELD_OUT[name][0])
    joined = (weights + weights.T) > 0
    _, component = connected_components(joined)
    kept = component == np.bincount(component).argmax()
    return one_layer(*triu(joined[kept][:, kept]).nonzero(), kept.sum(), directed=False)


def _mercator_file(name: str, net: dm.Multiplex) -> Path:
    folder, beta = path_from("DASKMUX_MERCATOR_RESULTS"), HELD_OUT[name][1]
    if not (folder / f"{name}.inf_coord").exists():
        np.savetxt(folder / f"{name}.edge", np.column_stack([net.source, net.target]), "%d")
        options = ["-b", str(beta)] if beta else []
        command = [path_from("DASKMUX_MERCATOR"), "-s", "1", *options, f"{name}.edge"]
        subprocess.run(command, cwd=folder, capture_output=True, check=True)
    return folder / f"{name}.inf_coord"


def _timed_embedding(net: dm.Multiplex, **options: float) -> tuple[xr.Dataset, float]:
    with cores(1):
        dm.embed(with_truth(60, 0, directed=False)[0], chains=1, sweeps=4)
        began = time.perf_counter()
        return dm.embed(net, **options), time.perf_counter() - began


def _against_mercator(name: str, net: dm.Multiplex, path: Path) -> Row:
    embedding, spent = _timed_embedding(net)
    ours, theirs = (
        dm.validate(embedding, net),
        dm.validate(dm.read_coordinates(path), net, sweeps=4),
    )
    note = (
        f"routing {ours.routing_success.item():.3f} against {theirs.routing_success.item():.3f}; "
        f"log-likelihood {ours.log_likelihood.item():.0f} against "
        f"{theirs.log_likelihood.item():.0f}, best chain's mean "
        f"{embedding.chain_log_likelihood.max().item():.0f}; link AUC {ours.link_auc.item():.3f}, "
        f"baseline {ours.baseline_auc.item():.3f}; angle AUC {ours.angle_auc.item():.3f}"
    )
    return Row(f"{name}, {len(net.nodes):,} nodes", spent, note=note)


@long_case
def embed_real() -> Iterator[Row]:
    """Ours against Mercator's coordinates, on the graphs on which the method was tuned."""
    for name in TUNED:
        path = path_from("DASKMUX_DATA") / f"single/{name}.inf_coord"
        yield _against_mercator(name, _single(name), path)


@long_case
def embed_held_out() -> Iterator[Row]:
    """The same on graphs on which it was not tuned."""
    for name in HELD_OUT:
        net = _held_out(name)
        yield _against_mercator(name, net, _mercator_file(name, net))


@long_case
def embed_clustering() -> Iterator[Row]:
    """The clustering of replicas at the fitted β, and at a β that is 30% higher."""
    for name in TUNED:
        net, beta = _single(name), None
        for _ in range(2):
            embedding, spent = _timed_embedding(net, chains=1, beta=beta)
            judged = dm.validate(embedding, net, sweeps=4)
            note = (
                f"clustering {judged.clustering.item():.3f}, "
                f"replicas {judged.replica_clustering.mean().item():.3f}"
            )
            yield Row(f"{name}, beta {embedding.beta.item():.2f}", spent, note=note)
            beta = 1.3 * embedding.beta.item()


def _verdicts(what: str, nets: list[dm.Multiplex]) -> Iterator[Row]:
    """Each network is embedded with another seed. The verdict does not depend on the chains."""
    began = time.perf_counter()
    results = [dm.embed(net, seed=seed, chains=1, sweeps=4) for seed, net in enumerate(nets)]
    spent = time.perf_counter() - began
    verdicts = np.array([dm.summarize(result).values["angles"] for result in results])
    aucs = np.array([result.angle_auc for result in results])
    for layer, said, auc in zip(nets[0].layers, verdicts.T, aucs.T, strict=True):
        counts = ", ".join(f"{count} {word}" for word, count in Counter(said).items())
        name = f"{what}, {layer}" if len(nets[0].layers) > 1 else what
        yield Row(name, spent, note=f"{counts}; angle AUC {auc.min():.3f} to {auc.max():.3f}")


@long_case
def embed_verdicts() -> Iterator[Row]:
    """Ten seeds on each real graph, on ten reshuffles of it, and on random graphs."""
    real = {name: _single(name) for name in TUNED} | {name: _held_out(name) for name in HELD_OUT}
    for name, positions in DIRECTED.items():
        net = _multiplex(name)
        real[f"directed {name}"] = net.select([net.layers[k] for k in positions], nodes="shared")
    for name, net in real.items():
        yield from _verdicts(name, [net] * 10)
        yield from _verdicts(f"{name} reshuffled", [reshuffled(net, seed) for seed in range(10)])
    for n, edges in ((20, 40), (50, 500), (300, 450), (1000, 3000)):
        graphs = [nx.gnm_random_graph(n, edges, seed) for seed in range(10)]
        nets = [one_layer(*np.array(graph.edges()).T, n, directed=False) for graph in graphs]
        yield from _verdicts(f"random, {n:,} nodes and {edges:,} edges", nets)


@long_case
def routing_large() -> Iterator[Row]:
    """100,000 messages on 50,000 nodes, against just one of the embedding's four chains."""
    net, _ = with_truth(50_000, 1, directed=False)
    embedding, embedding_seconds = _timed_embedding(net, chains=1)
    edges, rng = LayerEdges.of(net, 0), np.random.default_rng(0)
    theta, r = by_side(embedding, "theta"), by_side(embedding, "r")
    route([edges], theta, r, routable_nodes(edges), 1, rng)
    spent = seconds(lambda: route([edges], theta, r, routable_nodes(edges), 100_000, rng))
    yield Row("routing and stretch", spent, embedding_seconds, "embedding with one chain")
    with cores(1):
        spent = seconds(lambda: dm.validate(embedding, net))
    yield Row("all of validate", spent, embedding_seconds, "embedding with one chain")
