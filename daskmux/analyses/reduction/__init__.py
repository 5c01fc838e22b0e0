"""Entropies of layers, their reduction, and other cuts and comparisons of its tree."""

from daskmux.analyses.record import Analysis, Parameter

LINKAGE = Parameter(
    "linkage",
    "ward",
    "ward, average, complete, single, weighted, centroid, median, or recompute to measure "
    "each merged layer afresh.",
)
WEIGHTED = Parameter(
    "weighted",
    True,
    "Use the weights, or count each pair of joined nodes as 1.",
    opposite="unweighted",
)
DISTANCE = Parameter(
    "distance",
    None,
    "Build the tree from a measure of `similarity`, such as edge_jaccard, from an earlier result, "
    "or from a matrix in a .csv, .tsv or .txt file with the layers' labels in its first row and "
    "column.",
    metavar="MEASURE_OR_FILE",
)
ORDERED = Parameter("ordered", False, "Merge only neighbours, as for layers in time.")
METHOD = Parameter("method", "exact", "exact, or estimate for networks past exact reach.")
PROBES = Parameter("probes", 32, "Random samples in an estimate.")
SEED = Parameter("seed", 0, "Seed of an estimate.")
N_GROUPS = Parameter("n_groups", None, "Cut into this many groups.", int)

SUPRA = Parameter(
    "supra", False, "Also give the entropy of all layers and the edges between them, as one graph."
)
ENTROPY = Analysis(
    name="entropy",
    version=1,
    purpose="Give the von Neumann entropy of each layer.",
    module=f"{__name__}.entropy",
    parameters=(WEIGHTED, SUPRA, METHOD, PROBES, SEED),
    figures="reductions:of_entropy",
)
REDUCE = Analysis(
    name="reduce",
    version=2,
    purpose="Find the layers that can be merged.",
    module=f"{__name__}.reduce",
    parameters=(LINKAGE, DISTANCE, ORDERED, WEIGHTED, METHOD, PROBES, SEED),
    figures="layers:of_tree",
    tree="linkage",
    groups="group",
)
CUT = Analysis(
    name="cut",
    version=2,
    purpose="Cut a finished tree of layers elsewhere.",
    module=f"{__name__}.cut",
    parameters=(
        N_GROUPS,
        Parameter("distance", None, "Make the merges up to this height of the tree.", float),
        Parameter("by", None, "Cut at the best silhouette or q."),
    ),
    takes_network=False,
    figures="layers:of_tree",
    tree="linkage",
    groups="group",
)
SUBTREE = Analysis(
    name="subtree",
    version=1,
    purpose="Give the distances and tree of one group, or of some layers, of a finished tree.",
    module=f"{__name__}.subtree",
    takes_network=False,
    figures="layers:of_tree",
    tree="linkage",
    groups="group",
)
COMPARE = Analysis(
    name="compare",
    version=1,
    purpose="Compare the groups and distances in two stores.",
    module=f"{__name__}.compare",
    takes_network=False,
    figures="reductions:of_comparison",
)
