"""Commands and options that are made from the record of an analysis."""

from collections.abc import Callable, Sequence
from typing import Any

import click

from daskmux.analyses.record import Analysis, Parameter
from daskmux.cli.network_input import Command, network_input
from daskmux.cli.options import JobOptions, job_options
lazy from daskmux.network import Multiplex


def command_of(analysis: Analysis) -> click.Command:
    """The command of an analysis that takes one network."""

    @click.command(analysis.name.replace("_", "-"), help=analysis.purpose)
    @network_input
    @parameter_options(analysis.parameters)
    @job_options
    def command(net: Multiplex, job: JobOptions, **options: Any) -> None:
        job.run(analysis.function, net, **given(options))

    return command


def parameter_options(parameters: Sequence[Parameter]) -> Callable[[Command], Command]:
    """Add an option for each parameter. One that the user leaves out arrives as None."""

    def add_options(command: Command) -> Command:
        for parameter in reversed(parameters):
            command = _option(parameter)(command)
        return command

    return add_options


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set. The analysis has the defaults of the others."""
    return {name: value for name, value in options.items() if value is not None}


def _option(parameter: Parameter) -> Callable[[Command], Command]:
    name, default = parameter.name.replace("_", "-"), parameter.default
    if default is False:
        return click.option(f"--{name}", is_flag=True, default=None, help=parameter.help)
    if default is True:
        flags = f"--{name}/--{parameter.opposite or f'no-{name}'}"
        return click.option(flags, default=None, help=f"{parameter.help}  [default: {name}]")
    return click.option(
        f"--{name}",
        type=parameter.kind or (str if default is None else type(default)),
        metavar=parameter.metavar,
        help=parameter.help if default is None else f"{parameter.help}  [default: {default}]",
    )
