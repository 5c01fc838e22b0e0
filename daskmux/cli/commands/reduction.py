"""The commands cut, subtree, compare and demo."""

from collections.abc import Sequence
from typing import Any

import click

import daskmux as dm
from daskmux.analyses.reduction import COMPARE, CUT, SUBTREE
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.options import JobOptions, quiet_option
from daskmux.cli.output import json_option, show
lazy from daskmux.analyses.reduction.demo import run_demo
lazy from daskmux.network.labels import unknown_label

out_option = click.option("--out", "-o", metavar="STORE", help="Keep the result in a new store.")
overwrite_option = click.option(
    "--overwrite", is_flag=True, help="Replace what a daskmux store holds."
)


def labels_meant(texts: Sequence[str], labels: Sequence[Any]) -> list[Any]:
    """The labels that are written so, which may be numbers."""
    by_text = {str(label): label for label in labels}
    if unknown := [text for text in texts if text not in by_text]:
        raise unknown_label(unknown[0], labels, "layer")
    return [by_text[text] for text in texts]


def _show(result: Any, out: str | None, as_json: bool) -> None:
    if out is None:
        show(dm.summarize(result), as_json)
    else:
        JobOptions(as_json=as_json).show_outcome(out, result)


@click.command(help=CUT.purpose)
@click.argument("store")
@parameter_options(CUT.parameters)
@out_option
@overwrite_option
@json_option
def cut(store: str, out: str | None, as_json: bool, **options: Any) -> None:
    _show(dm.cut(store, store=out, progress=False, **given(options)), out, as_json)


@click.command(help=SUBTREE.purpose)
@click.argument("store")
@click.option("--group", type=int, help="The number of a group.")
@click.option("--layer", "texts", multiple=True, help="A layer's label. Repeat it for each.")
@out_option
@overwrite_option
@json_option
def subtree(
    store: str, texts: tuple[str, ...], out: str | None, as_json: bool, **options: Any
) -> None:
    if texts and "layer" in (whole := dm.open(store)).indexes:
        options["layers"] = labels_meant(texts, whole["layer"].values.tolist())
    _show(dm.subtree(store, store=out, progress=False, **options), out, as_json)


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
    """Find the planted groups of layers in a generated network."""
    show(run_demo(noise=noise, seed=seed, progress=not quiet), as_json)
