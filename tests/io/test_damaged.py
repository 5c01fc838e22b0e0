"""Whatever happens to a file, reading it gives a sound network or an InputError."""

import random

import numpy as np
import pytest

import daskmux as dm
from tests.io import test_databases, test_formats, test_tables
from tests.io.reference import awkward_network

PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\t \"',;#*-.\\\xe9\xff0e"),
    *"\r\n|\n\n|\"\"|nan|-1|1e999|9999999999999999999999|é|²|\ufeff|#EDGES\n|*Vertices\n|../".encode().split(b"|"),
]  # fmt: skip


def tab_file(rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


TRADE = {"year": 2011, "element": "Export quantity", "unit": "t"}
LINKS = "*Multilayer\n1 1 1 2 0.5\n*Intra\n2 2 1\n*Inter\n1 1 2 9\n"
# The first file of each is the one to read; any of them may be damaged.
SAMPLES = {
    "edge list": (
        {
            "n.edges": "1 1 2 1\n1 2 3 2.5\n2 3 1 1\n",
            "n_nodes.txt": 'nodeID nodeLabel x\n1 a 0\n2 "b c" 0\n3 d 0\n',
            "n_layers.txt": "layerID layerLabel directed\n1 x true\n2 y false\n",
        },
        {},
    ),
    "bare list": ({"n.txt": "x a b\nx b c\ny c a\n"}, {"directed": False}),
    "matrix": ({"n.csv": ",a,b,c\na,0,1,2\nb,1,0,0\nc,2,0,0\n"}, {}),
    "events": ({"n.csv": "from,to,date\na,b,2020-01-01\nb,c,2020-01-09\n"}, {"window": "7D"}),
    "pajek": (
        {"n.net": '*Vertices 3\n1 "a" 0.1 0.2\n*Arcs :1 "x"\n1 2 1\n*Edgeslist\n1 2 3\n'},
        {},
    ),
    "konect": ({"out.n": "% sym positive\n1 2 1 5\n2 3 1 7\n"}, {"window": 2}),
    "sif": ({"n.sif": "a pp b c\nd\nb pd c\n"}, {}),
    "edgelist": ({"n.txt": "0 1 {'weight': 2}\n1 2 {}\n"}, {}),
    "gml": (
        {"n.gml": "graph [\nnode [ id 0 ]\nnode [ id 1 ]\nedge [ source 0 target 1 ]\n]\n"},
        {},
    ),
    "table": ({"n.csv": test_tables.SAVED["title"]}, {}),
    "semicolons": ({"n.csv": test_tables.SAVED["thousands and commas"]}, {}),
    "directions": ({"n.csv": "source,target,layer1,layer2,directed\na,b,x,x,true\nb,c,y,y,\n"}, {}),
    "muxviz": (
        {
            "config.txt": "d/a.txt;A;d/l.txt\nd/b.txt;B;d/l.txt\n",
            "a.txt": "1 2 3\n",
            "b.txt": "2 1\n",
            "l.txt": "nodeID nodeLabel\n1 a\n2 b\n",
        },
        {},
    ),
    "extended": (
        {
            "config.txt": "e.edges;l.txt;\n",
            "e.edges": "1 1 2 1 3\n1 1 1 2 3\n",
            "l.txt": "1 x\n2 y\n",
        },
        {},
    ),
    "multired": ({"file_list": "a.txt\nb.txt\n", "a.txt": "0 1 \n", "b.txt": "1 2 \n"}, {}),
    "multinet": ({"n.mpx": test_formats.MPX}, {}),
    "infomap": ({"n.net": '*Vertices 2\n1 "a"\n2 "b"\n' + LINKS}, {}),
    "faostat": ({"n.csv": test_databases.LONG.to_csv(index=False)}, TRADE),
    "faostat wide": ({"n.csv": test_databases.TRADE.to_csv(index=False)}, TRADE),
    "biogrid": ({"n.txt": tab_file(test_databases.tab("Organism ID"))}, {"organism": 9606}),
    "mitab": ({"n.txt": tab_file(test_databases.mitab())}, {}),
    "netzschleuder": (
        {
            "edges.csv": "# source, target, layer\n0,1,1\n",
            "nodes.csv": "# index, name\n0,a\n1,b\n",
            "gprops.csv": "name,n\nlayer_key,\"{1: 'x'}\"\n",
        },
        {},
    ),
}


def damaged(content, rng):
    for _ in range(rng.randint(1, 3)):
        at, lines = rng.randint(0, len(content)), content.splitlines(keepends=True)
        content = rng.choice(
            [
                content[:at],
                content[at:],
                content[:at] + content[at + rng.randint(1, 8) :],
                content[:at] + rng.choice(PIECES) + content[at:],
                content[:at] + rng.choice(PIECES) + content[at + 1 :],
                b"".join(rng.choices(lines, k=len(lines))),
            ]
        )
    return content


def read_damaged(paths, options, rounds):
    dm.read(paths[0], **options)
    refused = 0
    for seed in range(rounds):
        rng = random.Random(seed)
        sound = (path := rng.choice(paths)).read_bytes()
        path.write_bytes(damaged(sound, rng))
        try:
            net = dm.read(paths[0], **options)
        except dm.InputError:
            refused += 1
        else:
            assert np.isfinite(net.weight).all() and (net.weight > 0).all()
            assert net.layers and net.offsets[-1] == len(net.weight)
        path.write_bytes(sound)
    assert refused


ROUNDS = [25, pytest.param(150, marks=pytest.mark.slow)]


@pytest.mark.parametrize("rounds", ROUNDS)
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_text(save, name, rounds):
    files, options = SAMPLES[name]
    read_damaged([save(content, name) for name, content in files.items()], options, rounds)


@pytest.mark.parametrize("rounds", ROUNDS)
@pytest.mark.parametrize("name", ["n.graphml", "n.parquet", "n.xlsx", "n.csv.gz", "n.npy", "n.npz"])
def test_damaged_containers(tmp_path, name, rounds):
    if name.startswith("n.np"):
        (np.save if name == "n.npy" else np.savez)(tmp_path / name, test_formats.STACK)
    else:
        dm.write(awkward_network().select(nodes=["NA", "null", "007"]), tmp_path / name)
    read_damaged([tmp_path / name], {}, rounds // 2)
