"""`status`, `jobs`, `resume` and `cancel`: commands that need only stores."""

from dataclasses import asdict

import click
lazy from tabulate import tabulate

import daskmux as dm
from daskmux.cli.options import JobOptions, cluster_option, detach_option, quiet_option
from daskmux.cli.output import json_option, show_json
from daskmux.errors import InputError, printable
lazy from daskmux.jobs import statuses_under


@click.command()
@click.argument("store")
@click.option("--wait", is_flag=True, help="Wait while it runs; exit 1 unless it finishes.")
@json_option
def status(store: str, wait: bool, as_json: bool) -> None:
    """Show a job's progress, time left or error."""
    job = dm.Job(store)
    found = job.wait(progress=True) if wait else job.status()
    if as_json:
        show_json(asdict(found))
    else:
        click.echo(found)
    if wait and found.state != "finished":
        raise SystemExit(1)


@click.command()
@click.argument("folder", default=".")
@json_option
def jobs(folder: str, as_json: bool) -> None:
    """List the stores under a folder or URL, with state and progress."""
    found, rows = [], []
    for store, one in statuses_under(folder):
        if isinstance(one, InputError):
            found.append({"store": store, "state": "unreadable", "error": str(one)})
            rows.append([store, "", "unreadable", "", str(one)])
        else:
            found.append({"store": store, **asdict(one)})
            tasks = f"{one.tasks_done:,} of {one.tasks:,}"
            rows.append([store, one.analysis, one.state, tasks, one.remark])
    if as_json:
        show_json({"jobs": found})
    elif rows:
        cells = [[printable(cell) for cell in row] for row in rows]
        headers = ["store", "analysis", "state", "tasks done", ""]
        click.echo(tabulate(cells, headers, tablefmt="plain", disable_numparse=True))
    else:
        click.echo("There is no store here.")


@click.command()
@click.argument("store")
@cluster_option
@detach_option
@json_option
@quiet_option
def resume(store: str, cluster: str | None, detach: bool, as_json: bool, quiet: bool) -> None:
    """Finish the job in a store, and redo any damaged chunk."""
    options = JobOptions(cluster=cluster, as_json=as_json, quiet=quiet)
    with options.connected() as client:
        job = dm.Job(store).resume(client=client, detach=detach, progress=not quiet)
    options.show_outcome(store, None if detach else job.result())


@click.command()
@click.argument("store")
def cancel(store: str) -> None:
    """Stop a job. What is done stays, and can be resumed."""
    click.echo(dm.Job(store).cancel())
