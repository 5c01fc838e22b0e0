"""Attacks on a multiplex, and the models and null models that are attacked."""

from daskmux.analyses.record import Analysis, Parameter

CASCADE = Parameter("cascade", "isolation", "isolation, mutual, giant or union.")
CONNECTIVITY = Parameter("connectivity", "strong", "strong or weak.")
ATTACK = Parameter(
    "attack",
    "degree",
    "degree, adaptive, random, betweenness, core, pagerank, influence, local, spatial or worst; "
    "for edges, random, weight or low_weight.",
)
REMOVE = Parameter("remove", "nodes", "nodes or edges.")
COUPLING = Parameter("coupling", 1, "Share of nodes whose failure crosses layers.", float)
P = Parameter(
    "p", None, "Fractions kept: a,b,c or FIRST:LAST:COUNT.  [default: 1:0:101]", metavar="VALUES"
)
ABSENT = Parameter(
    "absent", "fails", "A node with no edge in a layer fails there, or is exempt from it."
)
NEEDS = Parameter("needs", "any", "A node needs any of its supports, or all.")
CUMULATIVE = Parameter("cumulative", False, "Under giant, let failures accumulate.")
BY_LAYER = Parameter("by_layer", False, "Store each layer's own curve under any rule.")
RUN_COUNT = Parameter("runs", 100, "Runs at each point; more extend a store.")
SEED = Parameter("seed", 0, "Seed of all draws.")

NODE_COUNT = Parameter("n", 10_000, "number of nodes.", metavar="INTEGER")
LAYER_COUNT = Parameter("layers", 2, "number of layers.")
MEAN_DEGREE = Parameter("mean_degree", 6, "mean out-degree, or degree if undirected.")
GAMMA_OUT = Parameter("gamma_out", 2.6, "exponent of the out-degrees, above 2.")
GAMMA_IN = Parameter("gamma_in", 2.6, "exponent of the in-degrees, above 2.")
BETA = Parameter("beta", 3.5, "how sharply links prefer near nodes, above 1.")
G = Parameter("g", 0, "correlation of a node's two angles, 0 to 1.")
V = Parameter("v", 0, "correlation of a node's two degrees, 0 to 1.")
GAMMA = Parameter("gamma", None, "one exponent for both, as an undirected layer has.")
CROSS_G = Parameter("cross_g", 0, "correlation of angles across layers, 0 to 1.", metavar="X")
CROSS_V = Parameter("cross_v", 0, "correlation of degrees across layers, 0 to 1.", metavar="X")
LAYER_PARAMETERS = (MEAN_DEGREE, GAMMA_OUT, GAMMA_IN, GAMMA, BETA, G, V)
"""The parameters of the geometric model that each layer can have its own value of."""

ROBUSTNESS = Analysis(
    name="robustness",
    version=2,
    purpose="Attack a network, and find where it collapses.\n\nWithout FILE, each run draws a "
    "network from the geometric model, and --layers is their number.",
    module=f"{__name__}.collapse",
    parameters=(
        CASCADE,
        CONNECTIVITY,
        ATTACK,
        REMOVE,
        COUPLING,
        ABSENT,
        NEEDS,
        CUMULATIVE,
        BY_LAYER,
        P,
        RUN_COUNT,
        SEED,
    ),
    takes_network=False,
    figures="attacks:of_attacks",
)
CRITICAL_NODES = Analysis(
    name="critical_nodes",
    version=1,
    purpose="Find what the loss of each single node costs, cascade included.",
    module=f"{__name__}.critical",
    parameters=(CASCADE, CONNECTIVITY, ABSENT, NEEDS),
    takes_network=False,
    figures="critical:of_critical_nodes",
)
RESHUFFLE_TEST = Analysis(
    name="reshuffle_test",
    version=2,
    purpose="Test whether a network is more fragile than its reshuffles.",
    module=f"{__name__}.reshuffle",
    parameters=ROBUSTNESS.parameters,
    takes_network=False,
    figures="attacks:of_attacks",
)
