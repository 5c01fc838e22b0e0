"""The hidden hyperbolic coordinates of layers, and what they show."""

from daskmux.analyses.record import Analysis, Parameter

CHAINS = Parameter("chains", 4, "Independent chains for each layer.")
SWEEPS = Parameter("sweeps", 64, "Moves of every node in a chain.")
PERMUTATIONS = Parameter("permutations", 199, "For each p-value.")
ACROSS_LAYERS = Parameter("across_layers", True, "Also compare each layer with every other.")
PAIRS = Parameter("pairs", 100_000, "Messages to route in each layer.")
REPLICAS = Parameter("replicas", 10, "Networks to draw from each layer's coordinates.")
TOP = Parameter("top", 100, "Links to list for each layer.")
SEED = Parameter("seed", 0, "Of the random numbers.")

EMBED = Analysis(
    name="embed",
    version=2,
    purpose="Infer each layer's hidden hyperbolic coordinates.",
    module=f"{__name__}.embed",
    parameters=(
        CHAINS,
        SWEEPS,
        Parameter("beta", None, "Fix how sharply edges prefer near nodes.", float),
        Parameter("gamma", None, "Fix the exponent of the hidden degrees.", float),
        SEED,
    ),
    figures="geometry:of_coordinates",
)
CORRELATION = Analysis(
    name="correlation",
    version=2,
    purpose="Measure how hidden coordinates depend on each other.\n\nSOURCE is a store from "
    "`daskmux embed`, a .nc file from `daskmux generate --coordinates`, or Mercator's .inf_coord "
    "files, one for each layer.",
    module=f"{__name__}.correlation",
    parameters=(PERMUTATIONS, ACROSS_LAYERS, SEED),
    takes_network=False,
    figures="correlations:of_correlations",
)
VALIDATE = Analysis(
    name="validate",
    version=1,
    purpose="Judge coordinates by routing, by hidden edges and by their fit to the network.",
    module=f"{__name__}.validate",
    parameters=(PAIRS, REPLICAS, SWEEPS, SEED),
    takes_network=False,
    figures="validation:of_validation",
)
PREDICT_LINKS = Analysis(
    name="predict_links",
    version=1,
    purpose="List the pairs that are likeliest to be edges, and are not.",
    module=f"{__name__}.predict_links",
    parameters=(
        TOP,
        Parameter("using", None, "Use this layer's coordinates for all layers.", metavar="LAYER"),
    ),
    takes_network=False,
    figures="validation:of_predicted_links",
)
