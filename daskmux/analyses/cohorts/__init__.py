"""One multiplex for each subject: what a cohort shares, and where its groups differ."""

from daskmux.analyses.record import Analysis, Parameter
from daskmux.analyses.reduction import N_GROUPS

RESAMPLES = Parameter("runs", 1000, "Resamples of the subjects; more extend a store.")
PERMUTATIONS = Parameter("runs", 9999, "Permutations of the subjects; more extend a store.")
SEED = Parameter("seed", 0, "Seed of the random draws.")

CONSENSUS = Analysis(
    name="consensus",
    version=1,
    purpose="Give the tree of layers that the subjects of a batch share.",
    module=f"{__name__}.consensus",
    parameters=(
        N_GROUPS,
        Parameter("by", None, "Cut at the best silhouette (the default) or q."),
        RESAMPLES,
        SEED,
    ),
    takes_network=False,
    figures="layers:of_tree",
    tree="linkage",
    groups="group",
)
GROUP_TEST = Analysis(
    name="group_test",
    version=1,
    purpose="Find the pairs of layers whose distance differs between two groups of subjects.",
    module=f"{__name__}.group_test",
    parameters=(
        Parameter("column", None, "The table's column of groups.", metavar="NAME"),
        Parameter(
            "paired_by",
            None,
            "For a paired test, the table's column that is the same for two partners.",
            metavar="NAME",
        ),
        PERMUTATIONS,
        SEED,
    ),
    takes_network=False,
    figures="cohorts:of_group_test",
)
