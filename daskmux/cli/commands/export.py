"""`daskmux export`: a stored result as files for other programs."""

import click

import daskmux as dm
lazy from daskmux.io.export.files import FIGURE_FORMATS, Destination, save_figures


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
    destination = Destination(out, to)
    if destination.format in FIGURE_FORMATS:
        if variables:
            raise dm.InputError("--variable picks tables, and does not apply to figures.")
        written = save_figures(dm.plot.figures(store), destination, overwrite)
    else:
        written = dm.export(store, out, format=to, variables=variables, overwrite=overwrite)
    click.echo("\n".join(written))
