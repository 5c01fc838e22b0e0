"""`batch`: one analysis of many files."""

import inspect
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import Any

import click

import daskmux as dm
from daskmux.analyses.custom import BATCH
from daskmux.analyses.record import Analysis
from daskmux.analyses.registry import all_analyses
from daskmux.cli import sweeps
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.help import with_sectioned_help
from daskmux.cli.network_input import reading_options
from daskmux.cli.options import JobOptions, job_options
from daskmux.errors import InputError, one_of
lazy from daskmux.analyses.custom.sources import label_of, labelled
lazy from daskmux.analyses.functions import naming_point
lazy from daskmux.network import Multiplex

Load = Callable[[Any], "Multiplex"]
_HELP = f"""{BATCH.purpose}

NETWORKS are files, each named in the result without its ending. A lone folder stands for the files
and folders in it, and a lone .npy file for an array of networks x layers x nodes x nodes."""


@click.command(
    help=f"{_HELP}\n\nFor the options, see for example `daskmux batch reduce --help`.",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("analysis")
@click.argument("arguments", metavar="NETWORKS...", nargs=-1, type=click.UNPROCESSED)
@click.pass_context
def batch(context: click.Context, analysis: str, arguments: tuple[str, ...]) -> None:
    records = {name.replace("_", "-"): record for name, record in all_analyses().items()}
    record = records[one_of("ANALYSIS", analysis, records)]
    if next(iter(inspect.signature(record.function).parameters)) != "net":
        raise InputError(
            f"{analysis} takes no network file. In Python, dm.batch takes results too."
        )
    command = with_sectioned_help(_command_of(record))
    with command.make_context(analysis, list(arguments), parent=context) as inner:
        command.invoke(inner)


def _command_of(record: Analysis) -> click.Command:
    @click.command(help=_HELP)
    @click.argument("networks", nargs=-1, required=True)
    @click.option("--dim", default="network", show_default=True, help="The new dimension's name.")
    @reading_options
    @parameter_options(record.parameters)
    @job_options
    def command(networks: tuple[str, ...], load: Load, job: JobOptions, **options: Any) -> None:
        if isinstance(options.get("p"), str):
            options["p"] = sweeps.one_or_more("p", options["p"])
        job.run(dm.batch, record.function, _loaded(networks, load, record), **given(options))

    return command


def _loaded(paths: tuple[str, ...], load: Load, record: Analysis) -> Iterator[tuple[Any, Any]]:
    for label, source in labelled(paths[0] if len(paths) == 1 else paths):
        with naming_point(f"network {label!r}"):
            net = load(source)
        yield label, net
    name = label_of(paths[0]) if len(paths) == 1 else PurePath(paths[0]).parent.name
    click.get_current_context().meta["input_name"] = f"{name or 'networks'}-{record.name}"
