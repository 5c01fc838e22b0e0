"""Commands for the hidden geometry of layers."""

from pathlib import Path
from typing import Any

import click
lazy import xarray as xr

import daskmux as dm
from daskmux.analyses.geometry import CORRELATION, PREDICT_LINKS, VALIDATE
from daskmux.analyses.record import Analysis
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.network_input import network_input
from daskmux.cli.options import JobOptions, job_options
from daskmux.errors import InputError
lazy from daskmux.network import Multiplex


@click.command(help=CORRELATION.purpose)
@click.argument("sources", metavar="SOURCE...", nargs=-1, required=True)
@parameter_options(CORRELATION.parameters)
@job_options
def correlation(sources: tuple[str, ...], job: JobOptions, **options: Any) -> None:
    click.get_current_context().meta["input_name"] = Path(sources[0].split("?")[0]).stem
    job.run(dm.correlation, _open_coordinates(sources), **given(options))


def _command_with_embedding(analysis: Analysis) -> click.Command:
    """The command of an analysis that takes an embedding and its network."""

    @click.command(analysis.name.replace("_", "-"), help=analysis.purpose)
    @network_input
    @click.option(
        "--embedding",
        metavar="SOURCE",
        multiple=True,
        required=True,
        help="A store from `daskmux embed`, a .nc file of coordinates, or Mercator's .inf_coord "
        "file. Repeat it for one such file for each layer, named after the layer.",
    )
    @parameter_options(analysis.parameters)
    @job_options
    def command(
        net: Multiplex, embedding: tuple[str, ...], job: JobOptions, **options: Any
    ) -> None:
        job.run(analysis.function, _open_coordinates(embedding), net, **given(options))

    return command


validate = _command_with_embedding(VALIDATE)
predict_links = _command_with_embedding(PREDICT_LINKS)


@click.command("write-coordinates")
@click.argument("source")
@click.argument("file")
@click.option("--layer", metavar="LAYER", help="The layer to write, if there are several.")
@click.option("--overwrite", is_flag=True, help="Replace FILE if it exists.")
def write_coordinates(source: str, file: str, layer: str | None, overwrite: bool) -> None:
    """Write an undirected layer of an embedding as Mercator's .inf_coord FILE."""
    dm.write_coordinates(_open_coordinates((source,)), file, layer=layer, overwrite=overwrite)


def _open_coordinates(sources: tuple[str, ...]) -> xr.Dataset:
    if all(source.split("?")[0].endswith(".inf_coord") for source in sources):
        return dm.read_coordinates(sources)
    if len(sources) > 1:
        raise InputError("Give one store or .nc file, or several .inf_coord files.")
    (source,) = sources
    if not Path(source).is_file():
        return dm.open(source)
    try:
        return xr.load_dataset(source, engine="netcdf4")
    except (OSError, ValueError) as error:
        raise InputError(
            f"{source} is neither a NetCDF file of coordinates nor an .inf_coord file. If it is a "
            "network, run `daskmux embed` on it first, and give the store."
        ) from error
