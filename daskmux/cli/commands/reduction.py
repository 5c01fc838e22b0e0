"""The commands cut, compare and demo."""

from typing import Any

import click

import daskmux as dm
from daskmux.analyses.reduction import COMPARE, CUT
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.options import JobOptions, quiet_option
from daskmux.cli.output import json_option, show


@click.command(help=CUT.purpose)
@click.argument("store")
@parameter_options(CUT.parameters)
@click.option("--out", "-o", metavar="STORE", help="Keep the result in a new store.")
@click.option("--overwrite", is_flag=True, help="Replace what a daskmux store holds.")
@json_option
def cut(store: str, out: str | None, as_json: bool, **options: Any) -> None:
    result = dm.cut(store, store=out, progress=False, **given(options))
    if out is None:
        show(dm.summarize(result), as_json)
    else:
        JobOptions(as_json=as_json).show_outcome(out, result)


@click.command(help=COMPARE.purpose)
@click.argument("first")
@click.argument("second")
@json_option
def compare(first: str, second: str, as_json: bool) -> None:
    show(dm.summarize(dm.compare(first, second)), as_json)


@click.command()
@click.option("--noise", default=0.1, show_default=True, help="Share of each copy's edges moved.")
@click.option("--seed", default=0, show_default=True, help="Seed of the generated network.")
@json_option
@quiet_option
def demo(noise: float, seed: int, as_json: bool, quiet: bool) -> None:
    """Reduce a generated network with planted groups of layers."""
    from daskmux.analyses.reduction.demo import run_demo

    show(run_demo(noise=noise, seed=seed, progress=not quiet), as_json)
