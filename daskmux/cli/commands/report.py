"""`report`: a finished job as one HTML page."""

import click

import daskmux as dm
from daskmux.errors import printable, without_secrets


@click.command()
@click.argument("store")
@click.option("--out", "-o", metavar="FILE", help="Where to write it.  [default: beside the store]")
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def report(store: str, out: str | None, overwrite: bool) -> None:
    """Write a result's findings, figures and tables as one HTML file."""
    path = out or _beside(dm.Job(store).store)
    dm.report(store, path, overwrite=overwrite)
    click.echo(printable(without_secrets(path)))


def _beside(store: str) -> str:
    """A web server's store can only be read, so its report goes into the current folder."""
    if store.startswith(("http://", "https://")):
        store = without_secrets(store).rpartition("/")[2]
    return store.removesuffix(".zarr") + ".html"
