"""The `daskmux` command: thin commands over the public API."""

import logging
import pkgutil
from importlib import import_module
from typing import Any

import click

import daskmux as dm
from daskmux.cli import commands
from daskmux.cli.help import with_sectioned_help
from daskmux.errors import InputError, JobError, printable


class _BadInput(click.ClickException):
    exit_code = 2


class _Commands(click.Group):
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


for _module in pkgutil.iter_modules(commands.__path__, f"{commands.__name__}."):
    for _member in vars(import_module(_module.name)).values():
        if isinstance(_member, click.Command):
            main.add_command(with_sectioned_help(_member))
