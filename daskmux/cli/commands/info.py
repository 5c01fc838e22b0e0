"""`daskmux info`: what a file holds, and how it was read."""

import click

from daskmux.cli.network_input import network_input
from daskmux.cli.output import json_option, show
lazy from daskmux.analyses.summary import Summary, Table
lazy from daskmux.io.description import facts, sentences
lazy from daskmux.network import Multiplex
lazy from daskmux.network.labels import counted


@click.command()
@network_input
@json_option
def info(net: Multiplex, as_json: bool) -> None:
    """Show what a network file holds, how it was read, and all that was ignored."""
    meta = click.get_current_context().meta
    found = facts(net, meta["input_request"], meta["input_layer_ids"])
    counts = ", ".join(counted(found[f"n_{noun}s"], noun) for noun in ("layer", "node", "edge"))
    header = [name.replace("_", " ") for name in found["layers"][0]]
    table = Table("Layers", header, [list(layer.values()) for layer in found["layers"]])
    tables = [] if as_json else [table]
    show(Summary(f"{meta['input_name']}: {counts}", sentences(net, found), tables, found), as_json)
