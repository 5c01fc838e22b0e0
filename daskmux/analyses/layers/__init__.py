"""Which layers repeat each other, how they compare, what sets them apart, and their null models."""

from daskmux.analyses.record import Analysis, Parameter
from daskmux.analyses.reduction import ORDERED, WEIGHTED

MEASURES = {
    "redundancy": "what two layers share beyond their degrees",
    "edge_jaccard": "the edges in both layers over those in either",
    "edge_overlap": "the edges in both layers over the mean number of edges",
    "node_jaccard": "the nodes in both layers over those in either",
    "node_overlap": "the nodes in both layers over the mean number of nodes",
    "weighted_overlap": "the sum of each edge's lesser weight over the mean total weight",
    "edge_correlation": "Pearson's correlation of the weights over all pairs of nodes",
    "degree_pearson": "Pearson's correlation of the degrees over all nodes",
    "in_degree_pearson": "Pearson's correlation of the in-degrees over all nodes",
    "out_degree_pearson": "Pearson's correlation of the out-degrees over all nodes",
    "degree_spearman": "Spearman's correlation of the degrees over all nodes",
    "in_degree_spearman": "Spearman's correlation of the in-degrees over all nodes",
    "out_degree_spearman": "Spearman's correlation of the out-degrees over all nodes",
    "degree_divergence": "the Jensen-Shannon divergence of the distributions of degree, in bits",
}
IGNORE_DIRECTION = ("redundancy", "node_jaccard", "node_overlap")
MEASURE = Parameter("measure", "edge_jaccard", f"One of {', '.join(MEASURES)}.")
THRESHOLD = Parameter("threshold", 0.5, "Merge groups whose layers share this much, on average.")

REDUNDANCY = Analysis(
    name="redundancy",
    version=1,
    purpose="Find the groups of layers that repeat each other.",
    module=f"{__name__}.redundancy",
    parameters=(THRESHOLD, ORDERED, WEIGHTED),
    figures="layers:of_tree",
    tree="linkage",
    groups="group",
)
SIMILARITY = Analysis(
    name="similarity",
    version=1,
    purpose="Compare all pairs of layers by their edges, nodes or degrees.",
    module=f"{__name__}.similarity",
    parameters=(MEASURE, WEIGHTED),
    figures="layers:of_similarity",
)
EXPLAIN = Analysis(
    name="explain",
    version=1,
    purpose="Show which nodes and edges set two layers or groups apart.",
    module=f"{__name__}.explain",
    parameters=(WEIGHTED,),
    takes_network=False,
    figures="layers:of_explanation",
)
DESCRIBE = Analysis(
    name="describe",
    version=1,
    purpose="Describe each layer and each node.",
    module=f"{__name__}.describe",
    figures="layers:of_description",
)
