"""multinet's and Infomap's own readers take what we write."""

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


@pytest.mark.parametrize("name", NETWORKS)
def test_uunet(tmp_path, name):
    multinet, net = pytest.importorskip("uunet.multinet"), NETWORKS[name]
    dm.write(net, path := tmp_path / "n.mpx")
    theirs = multinet.read(str(path))
    found = multinet.edges(theirs)
    pairs = zip(found["from_layer"], found["to_layer"], strict=True)
    n_within = sum(one == other for one, other in pairs)
    assert (multinet.num_layers(theirs), multinet.num_actors(theirs), n_within) == size(net)
    assert len(found["dir"]) - n_within == net.interlayer_edges.n_edges


@pytest.mark.parametrize("name", NETWORKS)
def test_infomap(tmp_path, name):
    infomap, net = pytest.importorskip("infomap"), NETWORKS[name]
    net = net.binarize(keep_direction=True)  # Infomap ignores links that weigh next to nothing.
    dm.write(net, path := tmp_path / "n.net")
    directed = True in net.directed
    theirs = infomap.Infomap(silent=True, directed=directed, multilayer_relax_rate=0)
    theirs.read_file(str(path))
    theirs.run()
    assert tuple(theirs.names[k + 1] for k in range(len(net.nodes))) == net.nodes
    replicas = {
        node.state_id: (node.layer_id - 1) * len(net.nodes) + node.node_id - 1
        for node in theirs.nodes
    }
    links = {(replicas[a], replicas[b]) for a, b, weight in theirs.links if weight}
    ours = set(zip(*net.supra_adjacency().nonzero(), strict=True))
    assert (links if directed else links | {(b, a) for a, b in links}) == (
        ours if directed else ours | {(b, a) for a, b in ours}
    )
