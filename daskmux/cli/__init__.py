"""The `daskmux` command: thin commands over the public API."""

import logging
import pkgutil
from importlib import import_module
from typing import Any

import click

import daskmux as dm
from daskmux.analyses.record import Analysis
from daskmux.analyses.registry import all_analyses
from daskmux.cli import commands
from daskmux.cli.analysis_commands import command_of
from daskmux.cli.help import with_sectioned_help
from daskmux.errors import InputError, JobError, printable


class _BadInput(click.ClickException):
    exit_code = 2


def _written_commands() -> dict[str | None, click.Command]:
    modules = pkgutil.iter_modules(commands.__path__, f"{commands.__name__}.")
    members = [member for found in modules for member in vars(import_module(found.name)).values()]
    return {member.name: member for member in members if isinstance(member, click.Command)}


def _recorded_commands() -> dict[str, Analysis]:
    analyses = all_analyses().items()
    return {name.replace("_", "-"): one for name, one in analyses if one.takes_network}


class _Commands(click.Group):
    """The commands in `cli/commands`, and one for each other analysis of a network."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(map(str, {*_written_commands(), *_recorded_commands()}))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if command := _written_commands().get(cmd_name):
            return with_sectioned_help(command)
        if analysis := _recorded_commands().get(cmd_name):
            return with_sectioned_help(command_of(analysis))
        return None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, JobError) as error:
            message = "\n".join(map(printable, str(error).split("\n")))
            kind = _BadInput if isinstance(error, InputError) else click.ClickException
            raise kind(message) from error


class _Notices(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        click.echo(printable(record.getMessage()), err=True)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(dm.__version__, prog_name="daskmux")
@click.pass_context
def main(context: click.Context) -> None:
    """Find redundant layers, collapse thresholds and hidden geometry in multiplex networks.

    Start with `daskmux demo`, or with `daskmux info FILE` on a network of your own.
    """
    logger, notices = logging.getLogger("daskmux"), _Notices()
    logger.setLevel(logging.INFO)
    logger.addHandler(notices)
    context.call_on_close(lambda: logger.removeHandler(notices))
