"""Help that shows a command's own options first, and those that many commands share apart."""

from dataclasses import fields

import click

from daskmux.cli.options import JobOptions

_OWN, _RUN, _INPUT = "Options", "Where and how to run", "How to read FILE"


class _Sectioned(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {_OWN: [], _RUN: [], _INPUT: []}
        names = {parameter.name for parameter in self.params}
        shared = {field.name for field in fields(JobOptions)} if "cluster" in names else set()
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                name = parameter.name or ""
                title = _INPUT if name.startswith("input_") else _RUN if name in shared else _OWN
                sections[title].append(record)
        for title, records in sections.items():
            if records:
                with formatter.section(title):
                    formatter.write_dl(records)


def with_sectioned_help(command: click.Command) -> click.Command:
    return _Sectioned(
        command.name,
        callback=command.callback,
        context_settings=command.context_settings,
        params=command.params,
        help=command.help,
        short_help=command.short_help,
        epilog=command.epilog,
    )
