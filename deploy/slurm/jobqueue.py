"""Run a scheduler here and its workers as SLURM jobs, with mutual TLS and no HTTP port."""

import signal
import tempfile
from pathlib import Path

import click
from dask_jobqueue import SLURMCluster

from daskmux.cluster.connect import Connection
from daskmux.cluster.service import Scheduler, refuse_file_in_use
from daskmux.errors import InputError


@click.command()
@click.argument("file", type=click.Path(path_type=Path), default="cluster.json")
@click.option("--interface", required=True, help="The network that the nodes share, such as ib0.")
@click.option("--jobs", default=4, show_default=True, help="The most SLURM jobs at a time.")
@click.option("--cores", default=16, show_default=True, help="For each job.")
@click.option("--memory", default="32GB", show_default=True, help="For each job.")
@click.option("--walltime", default="02:00:00", show_default=True)
@click.option("--partition", "queue")
@click.option("--account")
def main(file: Path, jobs: int, **job_options: object) -> None:
    """Write the connection FILE, and serve until interrupted. Jobs are held only for work."""
    try:
        refuse_file_in_use(file)
    except InputError as error:
        raise click.UsageError(str(error)) from None
    connection = Connection.create()
    with (
        # Workers read their key from here, so it lies beside FILE, on the shared disk.
        tempfile.TemporaryDirectory(dir=file.absolute().parent, prefix=".keys-") as keys,
        SLURMCluster(
            job_name="daskmux",
            security=connection.security,
            shared_temp_directory=keys,
            scheduler_cls=Scheduler,
            scheduler_options={"dashboard_address": None},
            worker_extra_args=["--worker-class", "daskmux.cluster.service.Worker"],
            **job_options,
        ) as cluster,
    ):
        cluster.adapt(maximum_jobs=jobs, wait_count=30)
        connection.at(cluster.scheduler_address).write(file)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            click.echo(f"Serving. Connect with --cluster {file}", err=True)
            signal.pause()
        except KeyboardInterrupt:
            pass
        finally:
            file.unlink()


if __name__ == "__main__":
    main()
