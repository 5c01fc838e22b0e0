"""multinet's and Infomap's own readers take what we write."""

import os
import subprocess

import pytest

import daskmux as dm
from tests.io.reference import awkward_network, size
from tests.io.test_interconnected import city

NETWORKS = {
    "awkward": awkward_network().select(
        nodes=[n for n in awkward_network().nodes if "\n" not in n]
    ),
    "twins": dm.Multiplex.from_edges(
        [0, 1], [0, 1], [2, 2], nodes=["a b", "ab", "c"], layers=["x y", "xy"]
    ),
    "interconnected": city(),
    "mixed": city(True, False),
}


# uunet has no build for our Python, so it runs in another.
UUNET_COUNTS = """
import sys
from uunet import multinet

net = multinet.read(sys.argv[1])
edges = multinet.edges(net)
within = sum(one == other for one, other in zip(edges["from_layer"], edges["to_layer"]))
print(multinet.num_layers(net), multinet.num_actors(net), within, len(edges["dir"]) - within)
"""


@pytest.mark.skipif("DASKMUX_UUNET" not in os.environ, reason="DASKMUX_UUNET is not set")
@pytest.mark.parametrize("name", NETWORKS)
def test_uunet(tmp_path, name):
    dm.write(net := NETWORKS[name], path := tmp_path / "n.mpx")
    counts = subprocess.check_output([os.environ["DASKMUX_UUNET"], "-c", UUNET_COUNTS, path])
    assert tuple(map(int, counts.split())) == (*size(net), net.interlayer_edges.n_edges)


@pytest.mark.parametrize("name", NETWORKS)
def test_infomap(tmp_path, name):
    infomap, net = pytest.importorskip("infomap"), NETWORKS[name]
    net = net.binarize(keep_direction=True)  # Infomap ignores links that weigh next to nothing.
    dm.write(net, path := tmp_path / "n.net")
    directed = True in net.directed
    options = infomap.Options(silent=True, directed=directed, multilayer_relax_rate=0)
    theirs = infomap.run(path, options=options)
    assert tuple(theirs.names[k + 1] for k in range(len(net.nodes))) == net.nodes
    replicas = {
        node.state_id: (node.layer_id - 1) * len(net.nodes) + node.node_id - 1
        for node in theirs.nodes(states=True)
    }
    links = {(replicas[a], replicas[b]) for a, b, weight in theirs.links() if weight}
    ours = set(zip(*net.supra_adjacency().nonzero(), strict=True))
    assert (links if directed else links | {(b, a) for a, b in links}) == (
        ours if directed else ours | {(b, a) for a, b in ours}
    )
