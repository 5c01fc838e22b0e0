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
    "Build the tree from an earlier result, or from a matrix in a .csv, .tsv or .txt file "
    "with the layers' labels in its first row and column.",
    metavar="STORE_OR_CSV",
)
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
    figures="gallery:of_entropy",
)
REDUCE = Analysis(
    name="reduce",
    version=1,
    purpose="Find the layers that can be merged.",
    module=f"{__name__}.reduce",
    parameters=(LINKAGE, DISTANCE, WEIGHTED, METHOD, PROBES, SEED),
    figures="gallery:of_reduction",
    tree="linkage",
    groups="group",
)
CUT = Analysis(
    name="cut",
    version=1,
    purpose="Cut a finished reduction elsewhere.",
    module=f"{__name__}.cut",
    parameters=(
        N_GROUPS,
        Parameter("distance", None, "Make the merges up to this height of the tree.", float),
        Parameter("by", None, "Cut at the best silhouette or q."),
    ),
    takes_network=False,
    figures="gallery:of_reduction",
    tree="linkage",
    groups="group",
)
COMPARE = Analysis(
    name="compare",
    version=1,
    purpose="Compare the groups and distances in two stores.",
    module=f"{__name__}.compare",
    takes_network=False,
    figures="gallery:of_comparison",
)
