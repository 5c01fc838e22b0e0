"""Run a scheduler here, and keep as many SLURM jobs of workers as its tasks need."""

import getpass
import math
import os
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import click
import psutil
from dask.utils import parse_bytes
from distributed import Client

import daskmux as dm
from daskmux.cluster.service import refuse_file_in_use

DASKMUX = [sys.executable, "-m", "daskmux"]
POLL_SECONDS = 3
PAUSE_AFTER_FAILURE_SECONDS = 60


class WorkerJobs:
    """The SLURM jobs of one cluster. SLURM's own queue says which of them still exist."""

    def __init__(self, client: Client, sbatch: list[str], cores: int) -> None:
        self.client, self.sbatch, self.cores = client, sbatch, cores
        self.last_needed: dict[str, float] = {}
        """For each job that is queued or running, when there last was work for it."""
        self.job_of_worker: dict[str, str] = {}

    def adjust(self, most_jobs: int, idle_seconds: float) -> None:
        """Replace the jobs that have ended, and give back those that have long been idle."""
        busy, workers = self._survey()
        states = self._forget_ended()
        target = self.client.run_on_scheduler(
            lambda dask_scheduler: dask_scheduler.adaptive_target()
        )
        wanted = min(most_jobs, math.ceil(target / self.cores))
        while len(self.last_needed) < wanted:
            self.last_needed[_output(self.sbatch).strip().partition(";")[0]] = time.monotonic()
        by_use = sorted(states, key=lambda job: (job not in busy, job not in workers))
        for rank, job in enumerate(by_use):
            if job in busy or rank < wanted:
                self.last_needed[job] = time.monotonic()
            elif time.monotonic() - self.last_needed[job] < idle_seconds:
                continue
            elif job in workers:
                # The workers hand over what they hold and stop, and so their job ends by itself.
                self.client.retire_workers(workers[job], close_workers=True)
            else:
                _output(["scancel", "--state=PENDING", job])

    def cancel_all(self) -> None:
        if self.last_needed:
            subprocess.run(["scancel", "--quiet", *self.last_needed], check=False)

    def _survey(self) -> tuple[set[str], dict[str, list[str]]]:
        """The jobs that run a task, and each job's workers."""
        processing = self.client.processing()
        if new := [worker for worker in processing if worker not in self.job_of_worker]:
            self.job_of_worker |= self.client.run(
                os.getenv, "SLURM_JOB_ID", workers=new, on_error="ignore"
            )
        workers = defaultdict(list)
        for worker in processing.keys() & self.job_of_worker.keys():
            workers[self.job_of_worker[worker]].append(worker)
        return {job for job, own in workers.items() if any(map(processing.get, own))}, workers

    def _forget_ended(self) -> list[str]:
        """Give the jobs that are left. One that ended before any worker joined is a failure."""
        if not self.last_needed:
            return []
        listing = ["squeue", "--noheader", "--user", getpass.getuser(), "--format=%i"]
        ended = self.last_needed.keys() - _output(listing).split()
        for job in ended:
            del self.last_needed[job]
        if failed := ended - set(self.job_of_worker.values()):
            raise RuntimeError(f"Job {min(failed)} ended without a worker. See its slurm-*.out.")
        return list(self.last_needed)


def _output(command: list[str]) -> str:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr.strip())
    return done.stdout


def _address_of(interface: str) -> str:
    for address in psutil.net_if_addrs().get(interface, []):
        if address.family == socket.AF_INET:
            return str(address.address)
    raise click.UsageError(f"{interface} has no IPv4 address. `ip address` lists the interfaces.")


@click.command()
@click.argument("file", type=click.Path(path_type=Path, resolve_path=True), default="cluster.json")
@click.option("--interface", required=True, help="The network that the nodes share, such as ib0.")
@click.option("--jobs", default=4, show_default=True, help="The most SLURM jobs at a time.")
@click.option(
    "--cores", type=click.IntRange(1), default=16, show_default=True, help="For each job."
)
@click.option("--memory", type=parse_bytes, default="32GB", show_default=True, help="For each job.")
@click.option("--walltime", default="02:00:00", show_default=True)
@click.option("--partition")
@click.option("--account")
@click.option("--idle-seconds", default=60, show_default=True, help="Give a job back after this.")
def main(
    file: Path,
    interface: str,
    jobs: int,
    cores: int,
    memory: int,
    walltime: str,
    idle_seconds: float,
    **placement: str | None,
) -> None:
    """Write the connection FILE, and serve until interrupted. Jobs are held only for work."""
    worker = [
        *DASKMUX,
        "worker",
        str(file),
        f"--workers={cores}",
        f"--memory-limit={memory // cores}",
    ]
    sbatch = ["sbatch", "--parsable", "--job-name=daskmux", "--ntasks=1", "--no-requeue"]
    sbatch += [f"--cpus-per-task={cores}", f"--mem={memory // 2**20}M", f"--time={walltime}"]
    sbatch += [f"--{name}={value}" for name, value in placement.items() if value]
    sbatch += ["--wrap", f"exec {shlex.join(worker)}"]
    try:
        refuse_file_in_use(file)
        _output([*sbatch, "--test-only"])
    except (dm.InputError, RuntimeError, FileNotFoundError) as error:
        raise click.UsageError(str(error)) from None
    file.unlink(missing_ok=True)

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve = [*DASKMUX, "serve", str(file), "--workers=0", f"--host={_address_of(interface)}"]
    with subprocess.Popen(serve) as scheduler:
        try:
            while not file.exists() and scheduler.poll() is None:
                time.sleep(0.2)
            with dm.connect(file) as client:
                _keep_adjusting(WorkerJobs(client, sbatch, cores), scheduler, jobs, idle_seconds)
        except KeyboardInterrupt:
            pass
        finally:
            scheduler.terminate()


def _keep_adjusting(
    jobs: WorkerJobs, scheduler: subprocess.Popen[bytes], most_jobs: int, idle_seconds: float
) -> None:
    try:
        while scheduler.poll() is None:
            try:
                jobs.adjust(most_jobs, idle_seconds)
                time.sleep(POLL_SECONDS)
            except (RuntimeError, OSError) as error:  # SLURM may be busy, or a node broken.
                click.echo(f"{error} Trying again in a minute.", err=True)
                time.sleep(PAUSE_AFTER_FAILURE_SECONDS)
    finally:
        jobs.cancel_all()


if __name__ == "__main__":
    main()
