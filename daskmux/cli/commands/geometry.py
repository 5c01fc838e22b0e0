"""Commands for the hidden geometry of layers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import daskmux as dm
from daskmux.cli.network_input import network_input
from daskmux.cli.options import JobOptions, job_options
from daskmux.errors import InputError

if TYPE_CHECKING:
    import xarray as xr

seed_option = click.option("--seed", default=0, show_default=True, help="Of the random numbers.")


@click.command()
@network_input
@click.option("--chains", default=4, show_default=True, help="Independent chains for each layer.")
@click.option("--sweeps", default=64, show_default=True, help="Moves of every node in a chain.")
@click.option("--beta", type=float, help="Fix how sharply edges prefer near nodes.")
@click.option("--gamma", type=float, help="Fix the exponent of the hidden degrees.")
@seed_option
@job_options
def embed(net: "dm.Multiplex", job: JobOptions, **parameters: Any) -> None:
    """Infer each layer's hidden hyperbolic coordinates."""
    job.run(dm.embed, net, **parameters)


@click.command()
@click.argument("source")
@click.option("--permutations", default=199, show_default=True, help="For each p-value.")
@click.option(
    "--across-layers/--no-across-layers",
    default=True,
    show_default=True,
    help="Also compare each layer with every other.",
)
@seed_option
@job_options
def correlation(source: str, job: JobOptions, **parameters: Any) -> None:
    """Measure how hidden coordinates depend on each other.

    SOURCE is a store from `daskmux embed`, or a .nc file from `daskmux generate --coordinates`.
    """
    click.get_current_context().meta["input_name"] = Path(source.split("?")[0]).stem
    job.run(dm.correlation, _open_coordinates(source), **parameters)


def _open_coordinates(source: str) -> "xr.Dataset":
    import xarray as xr

    if not Path(source).is_file():
        return dm.open(source)
    try:
        return xr.load_dataset(source, engine="netcdf4")
    except (OSError, ValueError) as error:
        raise InputError(
            f"{source} is not a NetCDF file of coordinates. If it is a network, run "
            "`daskmux embed` on it first, and give the store."
        ) from error
