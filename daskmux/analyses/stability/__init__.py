"""A reduction under resampling, and against chance."""

from daskmux.analyses.record import Analysis, Parameter
from daskmux.analyses.reduction import LINKAGE, N_GROUPS, WEIGHTED

RESAMPLES = Parameter("runs", 100, "Resamples; more extend a store.")
RESAMPLE = Parameter("resample", "pairs", "pairs, nodes or weights.")
NULL_RUNS = Parameter(
    "null_runs", 19, "Shuffled networks that test the tree against chance; 0 skips the test."
)
SEED = Parameter("seed", 0, "Seed of the resamples and shuffles.")
DEFAULT_KEEP = 0.9
DEFAULT_NOISE = 0.1

STABILITY = Analysis(
    name="stability",
    version=1,
    purpose="Test which groups of layers survive resampling.",
    module=f"{__name__}.resampling",
    parameters=(
        RESAMPLES,
        N_GROUPS,
        Parameter("by", None, "Cut at the best q (the default) or silhouette."),
        RESAMPLE,
        Parameter("keep", None, f"Share of pairs or nodes kept.  [default: {DEFAULT_KEEP}]", float),
        Parameter(
            "noise", None, f"Log-normal spread of weights.  [default: {DEFAULT_NOISE}]", float
        ),
        NULL_RUNS,
        SEED,
        LINKAGE,
        WEIGHTED,
    ),
    figures="gallery:of_stability",
    tree="linkage",
    groups="group",
)
