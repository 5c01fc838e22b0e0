"""A user's own function over many runs, and any analysis over many networks."""

from daskmux.analyses.record import Analysis

ENSEMBLE = Analysis(
    name="ensemble",
    version=1,
    purpose="Measure many networks with a function of your own.",
    module=f"{__name__}.ensemble",
    takes_network=False,
    figures="custom:of_ensemble",
)
BATCH = Analysis(
    name="batch",
    version=1,
    purpose="Run one analysis on many networks, as one job with one store.",
    module=f"{__name__}.batch",
    takes_network=False,
    figures="custom:of_batch",
)
