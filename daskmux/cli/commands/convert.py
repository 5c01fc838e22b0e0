"""`daskmux convert`: a network in another format."""

import click

import daskmux as dm
from daskmux.cli.network_input import network_input
lazy from daskmux.network import Multiplex


@click.command()
@network_input
@click.argument("out")
@click.option("--to", metavar="NAME", help="The format to write, if OUT does not tell it.")
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
def convert(net: Multiplex, out: str, to: str | None, overwrite: bool) -> None:
    """Write a network, or a part of it, in another format.

    OUT ends in .edges, .csv, .tsv, .parquet, .xlsx, .mpx or .graphml, for Infomap in .net, for
    muxViz in config.txt, and for multired in file_list.
    """
    click.echo("\n".join(dm.write(net, out, format=to, overwrite=overwrite)))
