"""`daskmux export`: a stored result as files for other programs."""

import logging
from typing import TYPE_CHECKING

import click

import daskmux as dm

if TYPE_CHECKING:
    from daskmux.network import Multiplex


@click.command()
@click.argument("store")
@click.argument("out")
@click.option(
    "--to",
    type=click.Choice(["csv", "parquet", "excel", "netcdf", "newick", "png", "svg", "pdf"]),
    help="The format, if the name of OUT does not tell it.  [default: csv]",
)
@click.option(
    "--variable",
    "variables",
    multiple=True,
    metavar="NAME",
    help="Write only this variable. May be repeated.",
)
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
def export(
    store: str, out: str, to: str | None, variables: tuple[str, ...], overwrite: bool
) -> None:
    """Write a result as tidy tables, NetCDF or figures.

    OUT is a folder, or a name that ends in .csv, .parquet, .xlsx, .nc, .nwk, .png, .svg or .pdf.
    A reduction also gives its groups by name, its tree as Newick, and the reduced network.
    """
    from daskmux.io.exporting import FIGURE_FORMATS, Destination, save_figures

    destination, result = Destination(out, to), dm.open(store)
    if destination.format in FIGURE_FORMATS:
        if variables:
            raise dm.InputError("--variable picks tables, and does not apply to figures.")
        written = save_figures(dm.plot.figures(result), destination, overwrite)
    else:
        reduces = "group" in result and not variables and destination.format != "newick"
        net = _stored_network(store) if reduces else None
        written = dm.export(
            result, out, format=to, variables=variables, net=net, overwrite=overwrite
        )
    click.echo("\n".join(written))


def _stored_network(store: str) -> "Multiplex | None":
    inputs = dm.Job(store).spec.inputs
    if "nodes" in inputs:
        return dm.Multiplex.from_arrays(inputs)
    logging.getLogger("daskmux").warning(
        "This store does not hold its network, so the reduced network is not written. "
        "In Python, dm.export(result, path, net=net) writes it."
    )
    return None
