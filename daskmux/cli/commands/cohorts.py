"""The commands consensus and group-test, which take the store of a batch."""

from typing import Any

import click

import daskmux as dm
from daskmux.analyses.cohorts import CONSENSUS, GROUP_TEST
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.options import JobOptions, job_options

_COHORT = "COHORT is the store of `daskmux batch reduce`."


@click.command(help=f"{CONSENSUS.purpose}\n\n{_COHORT}")
@click.argument("cohort")
@parameter_options(CONSENSUS.parameters)
@job_options
def consensus(cohort: str, job: JobOptions, **options: Any) -> None:
    click.get_current_context().meta["input_name"] = "cohort"
    job.run(dm.consensus, cohort, **given(options))


@click.command(
    "group-test",
    help=f"{GROUP_TEST.purpose}\n\n{_COHORT} GROUPS is a table with a header, the subjects in its "
    "first column, and their groups in another.",
)
@click.argument("cohort")
@click.argument("groups")
@click.option(
    "--between", nargs=2, metavar="FIRST SECOND", help="The two groups, if there are more."
)
@parameter_options(GROUP_TEST.parameters)
@job_options
def group_test(cohort: str, groups: str, job: JobOptions, **options: Any) -> None:
    click.get_current_context().meta["input_name"] = "cohort"
    job.run(dm.group_test, cohort, groups, **given(options))
