"""Commands for the hidden geometry of layers."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import daskmux as dm
from daskmux.analyses.geometry import CORRELATION
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.options import JobOptions, job_options
from daskmux.errors import InputError

if TYPE_CHECKING:
    import xarray as xr


@click.command(help=CORRELATION.purpose)
@click.argument("source")
@parameter_options(CORRELATION.parameters)
@job_options
def correlation(source: str, job: JobOptions, **options: Any) -> None:
    click.get_current_context().meta["input_name"] = Path(source.split("?")[0]).stem
    job.run(dm.correlation, _open_coordinates(source), **given(options))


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
