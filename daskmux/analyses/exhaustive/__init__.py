"""The search over all partitions of the layers."""

from daskmux.analyses.record import Analysis, Parameter
from daskmux.analyses.reduction import LINKAGE, WEIGHTED

LANDSCAPE = Parameter("landscape", False, "Also score every partition (up to 22 layers).")
BINS = Parameter("bins", 200, "Bins in the landscape's histogram.")
TOP = Parameter("top", 10, "Best partitions of the landscape kept.")

EXHAUSTIVE = Analysis(
    name="exhaustive",
    version=1,
    purpose="Find the exact best partition of up to 26 layers.",
    module=f"{__name__}.search",
    parameters=(LANDSCAPE, BINS, TOP, LINKAGE, WEIGHTED),
    figures="partitions:of_search",
    tree="linkage",
    groups="group",
)
