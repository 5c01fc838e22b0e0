"""A reduction under resampling, and against chance."""

from daskmux.analyses.layers import THRESHOLD
from daskmux.analyses.record import Analysis, Parameter
from daskmux.analyses.reduction import LINKAGE, N_GROUPS, WEIGHTED

RESAMPLES = Parameter("runs", 100, "Resamples; more extend a store.")
RESAMPLE = Parameter("resample", "pairs", "pairs, nodes or weights.")
NULL_RUNS = Parameter(
    "null_runs", 19, "Networks from each null model, to test against chance; 0 skips the test."
)
SEED = Parameter("seed", 0, "Seed of the resamples and shuffles.")
DEFAULT_KEEP = 0.9
DEFAULT_NOISE = 0.1

STABILITY = Analysis(
    name="stability",
    version=2,
    purpose="Test which groups of layers survive resampling.",
    module=f"{__name__}.resampling",
    parameters=(
        RESAMPLES,
        N_GROUPS,
        Parameter("by", None, "Cut at the best q (the default) or silhouette, or test redundancy."),
        Parameter(
            "threshold", None, f"With --by redundancy.  [default: {THRESHOLD.default}]", float
        ),
        Parameter(
            "distance", None, "Build the trees from a measure of `similarity`.", metavar="MEASURE"
        ),
        RESAMPLE,
        Parameter("keep", None, f"Share of pairs or nodes kept.  [default: {DEFAULT_KEEP}]", float),
        Parameter(
            "noise", None, f"Log-normal spread of weights.  [default: {DEFAULT_NOISE}]", float
        ),
        NULL_RUNS,
        SEED,
        Parameter("linkage", None, f"{LINKAGE.help}  [default: {LINKAGE.default}]"),
        WEIGHTED,
    ),
    figures="partitions:of_stability",
    tree="linkage",
    groups="group",
)
