"""`daskmux draw`: the picture of a network."""

import click

from daskmux.cli.network_input import network_input
from daskmux.errors import InputError
lazy from daskmux.io.export.files import FIGURE_FORMATS, Destination, save_figures
lazy from daskmux.network import Multiplex
lazy from daskmux.plot.canvas import off_screen
lazy from daskmux.plot.networks import network


@click.command()
@network_input
@click.argument("out")
@click.option(
    "--layout",
    type=click.Choice(["side", "stacked", "overlaid"]),
    default="side",
    show_default=True,
    help="The layers side by side, one above the other, or all on one map.",
)
@click.option("--color", metavar="COLUMN", help="Colour the nodes by this column of node data.")
@click.option("--overwrite", is_flag=True, help="Replace the file if it exists.")
def draw(net: Multiplex, out: str, layout: str, color: str | None, overwrite: bool) -> None:
    """Draw a network's layers, and the edges between them.

    OUT is a name that ends in .png, .svg or .pdf.
    """
    if out.rpartition(".")[2].lower() not in FIGURE_FORMATS:
        raise InputError("The name of a picture must end in .png, .svg or .pdf.")
    with off_screen():
        figure = network(net, color=color, layout=layout).figure
    click.echo("\n".join(save_figures({"network": figure}, Destination(out, None), overwrite)))
