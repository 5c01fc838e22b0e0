"""The commands entropy, reduce and demo."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

import daskmux as dm
from daskmux.cli.commands.distance_table import ENDINGS, read_distances
from daskmux.cli.network_input import network_input
from daskmux.cli.options import JobOptions, job_options, quiet_option
from daskmux.cli.output import json_option, show

if TYPE_CHECKING:
    from daskmux.network import Multiplex

linkage_option = click.option(
    "--linkage",
    default="ward",
    show_default=True,
    help="ward, average, complete, single, weighted, centroid, median, or recompute to measure "
    "each merged layer afresh.",
)
weighted_option = click.option(
    "--weighted/--unweighted",
    default=True,
    show_default=True,
    help="Use the weights, or count each pair of joined nodes as 1.",
)
_ENTROPY_OPTIONS = (
    weighted_option,
    click.option(
        "--method",
        default="exact",
        show_default=True,
        help="exact, or estimate for networks past exact reach.",
    ),
    click.option("--probes", default=32, show_default=True, help="Random samples in an estimate."),
    click.option("--seed", default=0, show_default=True, help="Seed of an estimate."),
)


def _entropy_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in reversed(_ENTROPY_OPTIONS):
        command = option(command)
    return command


@click.command()
@network_input
@_entropy_options
@job_options
def entropy(net: "Multiplex", job: JobOptions, **parameters: Any) -> None:
    """Give the von Neumann entropy of each layer."""
    job.run(dm.entropy, net, **parameters)


@click.command()
@network_input
@linkage_option
@click.option(
    "--distance",
    metavar="STORE_OR_CSV",
    help="Build the tree from an earlier result, or from a matrix in a .csv, .tsv or .txt file "
    "with the layers' labels in its first row and column.",
)
@_entropy_options
@job_options
def reduce(net: "Multiplex", job: JobOptions, distance: str | None, **parameters: Any) -> None:
    """Find the layers that can be merged."""
    given = (
        read_distances(distance) if distance and distance.lower().endswith(ENDINGS) else distance
    )
    job.run(dm.reduce, net, distance=given, **parameters)


@click.command()
@click.option("--noise", default=0.1, show_default=True, help="Share of each copy's edges moved.")
@click.option("--seed", default=0, show_default=True, help="Seed of the generated network.")
@json_option
@quiet_option
def demo(noise: float, seed: int, as_json: bool, quiet: bool) -> None:
    """Reduce a generated network with planted groups of layers."""
    from daskmux.analyses.demo import run_demo

    show(run_demo(noise=noise, seed=seed, progress=not quiet), as_json)
