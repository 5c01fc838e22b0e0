"""The commands that question a reduction: exhaustive, stability, cut and compare."""

from typing import TYPE_CHECKING, Any

import click

import daskmux as dm
from daskmux.cli.commands.reduction import linkage_option, weighted_option
from daskmux.cli.network_input import network_input
from daskmux.cli.options import JobOptions, job_options
from daskmux.cli.output import json_option, show

if TYPE_CHECKING:
    from daskmux.network import Multiplex

_n_groups_option = click.option("--n-groups", type=int, help="Cut into this many groups.")


@click.command()
@network_input
@click.option("--landscape", is_flag=True, help="Also score every partition (up to 22 layers).")
@click.option("--bins", default=200, show_default=True, help="Bins in the landscape's histogram.")
@click.option("--top", default=10, show_default=True, help="Best partitions of the landscape kept.")
@linkage_option
@weighted_option
@job_options
def exhaustive(net: "Multiplex", job: JobOptions, **parameters: Any) -> None:
    """Find the exact best partition of up to 26 layers."""
    job.run(dm.exhaustive, net, **parameters)


@click.command()
@network_input
@click.option("--runs", default=100, show_default=True, help="Resamples; more extend a store.")
@_n_groups_option
@click.option("--by", help="Cut at the best q (the default) or silhouette.")
@click.option("--resample", default="pairs", show_default=True, help="pairs, nodes or weights.")
@click.option("--keep", type=float, help="Share of the pairs or nodes kept.  [default: 0.9]")
@click.option("--noise", type=float, help="Log-normal spread of the weights.  [default: 0.1]")
@click.option(
    "--null-runs",
    default=19,
    show_default=True,
    help="Shuffled networks that test the tree against chance; 0 skips the test.",
)
@click.option("--seed", default=0, show_default=True, help="Seed of the resamples and shuffles.")
@linkage_option
@weighted_option
@job_options
def stability(net: "Multiplex", job: JobOptions, **parameters: Any) -> None:
    """Test which groups of layers survive resampling."""
    job.run(dm.stability, net, **parameters)


@click.command()
@click.argument("store")
@_n_groups_option
@click.option("--distance", type=float, help="Make the merges up to this height of the tree.")
@click.option("--by", help="Cut at the best silhouette or q.")
@click.option("--out", "-o", metavar="STORE", help="Keep the result in a new store.")
@click.option("--overwrite", is_flag=True, help="Replace what a daskmux store holds.")
@json_option
def cut(store: str, out: str | None, as_json: bool, **parameters: Any) -> None:
    """Cut a finished reduction elsewhere."""
    result = dm.cut(store, store=out, progress=False, **parameters)
    if out is None:
        show(dm.summarize(result), as_json)
    else:
        JobOptions(out, False, None, False, as_json, False).show_outcome(out, result)


@click.command()
@click.argument("first")
@click.argument("second")
@json_option
def compare(first: str, second: str, as_json: bool) -> None:
    """Compare the groups and distances in two stores."""
    show(dm.summarize(dm.compare(first, second)), as_json)
