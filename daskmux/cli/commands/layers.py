"""The command explain."""

from typing import Any

import click

import daskmux as dm
from daskmux.analyses.layers import EXPLAIN
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.commands import reduction
from daskmux.cli.network_input import network_input
from daskmux.cli.options import JobOptions, job_options
lazy from daskmux.network import Multiplex


@click.command(help=EXPLAIN.purpose)
@network_input
@click.option(
    "--first",
    multiple=True,
    required=True,
    metavar="LAYER",
    help="A layer's label. Repeat it for a group.",
)
@click.option(
    "--second", multiple=True, metavar="LAYER", help="Likewise.  [default: all other layers]"
)
@parameter_options(EXPLAIN.parameters)
@job_options
def explain(
    net: Multiplex,
    first: tuple[str, ...],
    second: tuple[str, ...],
    job: JobOptions,
    **options: Any,
) -> None:
    one, other = (reduction.labels_meant(side, net.layers) for side in (first, second))
    job.run(dm.explain, net, one, other or None, **given(options))
