"""Layer reduction, robustness and hidden geometry of multiplex networks, on Dask."""

from daskmux.version import VERSION
lazy from daskmux import plot
lazy from daskmux.analyses.cohorts.consensus import consensus
lazy from daskmux.analyses.cohorts.group_test import group_test
lazy from daskmux.analyses.cohorts.synthetic import planted_cohort
lazy from daskmux.analyses.custom.batch import batch
lazy from daskmux.analyses.custom.ensemble import ensemble
lazy from daskmux.analyses.custom.model import Model
lazy from daskmux.analyses.exhaustive.search import exhaustive
lazy from daskmux.analyses.geometry.correlation import correlation
lazy from daskmux.analyses.geometry.embed import embed
lazy from daskmux.analyses.geometry.embedded import Embedded
lazy from daskmux.analyses.geometry.predict_links import predict_links
lazy from daskmux.analyses.geometry.validate import validate
lazy from daskmux.analyses.layers.describe import describe
lazy from daskmux.analyses.layers.explain import explain
lazy from daskmux.analyses.layers.nulls import Reshuffled
lazy from daskmux.analyses.layers.redundancy import redundancy
lazy from daskmux.analyses.layers.similarity import similarity
lazy from daskmux.analyses.reduction.compare import compare
lazy from daskmux.analyses.reduction.cut import cut
lazy from daskmux.analyses.reduction.entropy import entropy
lazy from daskmux.analyses.reduction.reduce import reduce
lazy from daskmux.analyses.reduction.subtree import subtree
lazy from daskmux.analyses.reduction.synthetic import planted_multiplex, rewired_multiplex
lazy from daskmux.analyses.results import summarize
lazy from daskmux.analyses.robustness.collapse import robustness
lazy from daskmux.analyses.robustness.critical import critical_nodes
lazy from daskmux.analyses.robustness.model import GeometricModel
lazy from daskmux.analyses.robustness.replay import replay
lazy from daskmux.analyses.robustness.reshuffle import reshuffle_test
lazy from daskmux.analyses.stability.resampling import stability
lazy from daskmux.cli.recipe import recipe
lazy from daskmux.cluster.connect import connect
lazy from daskmux.errors import InputError, JobError
lazy from daskmux.io.coordinates import read_coordinates
lazy from daskmux.io.export.coordinates import write_coordinates
lazy from daskmux.io.export.files import export
lazy from daskmux.io.graphs import to_networkx
lazy from daskmux.io.reading import read
lazy from daskmux.io.writing import write
lazy from daskmux.jobs import Job, open, submit
lazy from daskmux.network import Multiplex
lazy from daskmux.plot.report import explore, report

__version__: str = VERSION

__all__ = [
    "Embedded",
    "GeometricModel",
    "InputError",
    "Job",
    "JobError",
    "Model",
    "Multiplex",
    "Reshuffled",
    "batch",
    "compare",
    "connect",
    "consensus",
    "correlation",
    "critical_nodes",
    "cut",
    "describe",
    "embed",
    "ensemble",
    "entropy",
    "exhaustive",
    "explain",
    "explore",
    "export",
    "group_test",
    "open",
    "planted_cohort",
    "planted_multiplex",
    "plot",
    "predict_links",
    "read",
    "read_coordinates",
    "recipe",
    "reduce",
    "redundancy",
    "replay",
    "report",
    "reshuffle_test",
    "rewired_multiplex",
    "robustness",
    "similarity",
    "stability",
    "submit",
    "subtree",
    "summarize",
    "to_networkx",
    "validate",
    "write",
    "write_coordinates",
]
