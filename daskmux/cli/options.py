"""The options that every analysis takes, and the run that they describe."""

import functools
import logging
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

import click
lazy import xarray as xr
lazy from distributed import Client

import daskmux as dm
from daskmux.cli.output import json_option, show, show_json
from daskmux.errors import printable, without_secrets
lazy from daskmux.runtime.plan import Spec
lazy from daskmux.runtime.runner import Target

cluster_option = click.option(
    "--cluster",
    metavar="ADDRESS_OR_FILE",
    help="Run on a Dask cluster: its address, or the file that `daskmux serve` wrote.",
)
detach_option = click.option(
    "--detach", is_flag=True, help="Leave the job to the cluster, and return at once."
)
quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
_OPTIONS = (
    click.option(
        "--out",
        "-o",
        metavar="STORE",
        help="The store to fill or resume: a path or URL. By default it is in this folder, named "
        "after the input and the job.",
    ),
    click.option("--overwrite", is_flag=True, help="Replace what a daskmux store holds."),
    cluster_option,
    detach_option,
    json_option,
    quiet_option,
)


@dataclass(frozen=True)
class JobOptions:
    """Where and how the user asked to run an analysis."""

    out: str | None = None
    overwrite: bool = False
    cluster: str | None = None
    detach: bool = False
    as_json: bool = False
    quiet: bool = False

    def run(self, analysis: Callable[..., xr.Dataset], /, *args: Any, **parameters: Any) -> None:
        """Run the analysis into its store, and print its summary or, if detached, its store."""
        store = self.out or ""

        def name_store(spec: Spec) -> str:
            nonlocal store
            store = store or _default_store(spec)
            return store

        with self.connected() as client:
            result = analysis(
                *args,
                store=Target(name_store, self.detach),
                client=client,
                progress=not self.quiet,
                overwrite=self.overwrite,
                **parameters,
            )
        self.show_outcome(store, None if self.detach else result)

    @contextmanager
    def connected(self) -> Iterator[Client | None]:
        if self.quiet:
            logging.getLogger("daskmux").setLevel(logging.WARNING)
        if self.cluster is None:
            yield None
        else:
            with dm.connect(self.cluster) as client:
                yield client

    def show_outcome(self, store: str, result: xr.Dataset | None) -> None:
        store = without_secrets(store)
        if result is not None:
            show(dm.summarize(result), self.as_json, store=store)
            logging.getLogger("daskmux").info("The result is in %s", store)
        elif self.as_json:
            show_json({"store": store})
        else:
            click.echo(printable(f"Detached. Follow it with: daskmux status {shlex.quote(store)}"))


def job_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options of a run to a command, which gets them together as `job`."""

    @functools.wraps(command)
    def with_job(**options: Any) -> None:
        job = JobOptions(**{field.name: options.pop(field.name) for field in fields(JobOptions)})
        command(job=job, **options)

    decorated: Callable[..., None] = with_job
    for option in reversed(_OPTIONS):
        decorated = option(decorated)
    return decorated


def _default_store(spec: Spec) -> str:
    source = click.get_current_context().meta.get("input_name") or "model"
    name = re.sub(r"[^\w.-]+", "_", source).lstrip("-.")[:100]
    return f"{name}-{spec.analysis}-{spec.job_id[:8]}.zarr"
