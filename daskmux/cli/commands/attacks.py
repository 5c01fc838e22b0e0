"""The commands generate, robustness, critical-nodes and replay."""

import functools
import logging
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Any

import click
lazy import xarray as xr

import daskmux as dm
from daskmux.analyses.record import Parameter
from daskmux.analyses.robustness import (
    CRITICAL_NODES,
    CROSS_G,
    CROSS_V,
    LAYER_COUNT,
    LAYER_PARAMETERS,
    NODE_COUNT,
    ROBUSTNESS,
)
from daskmux.cli import sweeps
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.network_input import network_input, optional_network_input
from daskmux.cli.options import JobOptions, job_options
from daskmux.cli.output import json_option, show, show_json
from daskmux.errors import InputError, printable
lazy from daskmux.analyses.robustness.model import summarize_sample
lazy from daskmux.io.export.files import FIGURE_FORMATS, Destination, save_figures
lazy from daskmux.io.outputs import new_file
lazy from daskmux.network import Label, Multiplex
lazy from daskmux.plot.canvas import off_screen

Command = Callable[..., None]
Analysis = Callable[..., "xr.Dataset"]

_MODEL_NUMBERS = (NODE_COUNT, *LAYER_PARAMETERS, CROSS_G, CROSS_V)
_MODEL = (*(parameter.name for parameter in _MODEL_NUMBERS), "layers", "directed")
_ATTACK = tuple(parameter.name for parameter in ROBUSTNESS.parameters)
_MOST_LAYERS_SIDE_BY_SIDE = 4

_dependencies_option = click.option(
    "--dependencies",
    metavar="FILE",
    help="A table of node, layer, needs_node and needs_layer; or the word interlayer, for the "
    "network's own edges between layers.",
)


def _model_help(parameter: Parameter) -> str:
    default = "" if parameter.default is None else f"  [default: {parameter.default}]"
    return f"Model: {parameter.help}{default}"


def _model_options(command: Command) -> Command:
    def parse(context: object, option: click.Parameter, text: str | None) -> Any:
        return None if text is None else sweeps.one_or_more(str(option.name), text)

    for parameter in reversed(_MODEL_NUMBERS):
        command = click.option(
            f"--{parameter.name.replace('_', '-')}",
            metavar=parameter.metavar or "X[,X...]",
            callback=parse,
            help=_model_help(parameter),
        )(command)
    return command


def _layers_of_model(command: Command) -> Command:
    """Without FILE, --layers is the model's number of layers, and --undirected its direction."""

    @functools.wraps(command)
    def counting(**options: Any) -> None:
        layers = None
        if options["input_file"] is None and options["input_layers"]:
            layers = sweeps.one_or_more("layers", ",".join(options["input_layers"]))
            options["input_layers"] = ()
        directed = None
        if options["input_file"] is None:
            directed, options["input_directed"] = options["input_directed"], None
        command(layers=layers, directed=directed, **options)

    return counting


@click.command()
@click.argument("output")
@_model_options
@click.option("--layers", type=int, help=_model_help(LAYER_COUNT))
@click.option("--directed/--undirected", default=None, help="Model: directed by default.")
@click.option("--seed", default=0, show_default=True, help="Seed of the draw.")
@click.option("--run", default=0, show_default=True, help="Draw this run of a robustness job.")
@click.option(
    "--coordinates",
    metavar="FILE",
    help="Also write the true coordinates to this .nc or .csv file.",
)
@click.option("--overwrite", is_flag=True, help="Replace files that exist.")
@json_option
def generate(
    output: str,
    seed: int,
    run: int,
    coordinates: str | None,
    overwrite: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Draw a network from the geometric model, and write it to OUTPUT.

    The ending of OUTPUT picks the format. A list such as --g 0,1 gives each layer its own value.
    """
    model = dm.GeometricModel(**given(options))
    if coordinates is not None and not coordinates.lower().endswith((".nc", ".csv")):
        raise InputError("The file for --coordinates must end in .nc or .csv.")
    if coordinates is not None and Path(coordinates).resolve() == Path(output).resolve():
        raise InputError("The network and its coordinates need a file each.")
    with new_file(coordinates, overwrite) if coordinates else nullcontext() as draft:
        dm.write(net := model.sample(seed, run), output, overwrite=overwrite)
        truth = model.coordinates(seed, run)
        if draft and draft.suffix.lower() == ".nc":
            truth.to_netcdf(draft, engine="netcdf4")
        elif draft:
            truth.to_dataframe().to_csv(draft)
    show(summarize_sample(net, truth), as_json)


@click.command(help=ROBUSTNESS.purpose)
@_layers_of_model
@optional_network_input
@parameter_options(ROBUSTNESS.parameters)
@click.option("--order", metavar="FILE", help="Attack the nodes in this file, one label a line.")
@click.option("--protected", metavar="FILE", help="Never attack the nodes in this file.")
@click.option(
    "--attacked-layers",
    multiple=True,
    metavar="LIST",
    help="Attack only in these layers, by label. May be repeated.",
)
@_dependencies_option
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=VALUES",
    help="Sweep a parameter of the attack or model: g=0,0.5,1 or coupling=0:1:11. May be repeated.",
)
@click.option("--config", metavar="FILE", help="A TOML file of parameters, with a table [sweep].")
@click.option("--reshuffle", is_flag=True, help="Compare FILE with its reshuffles.")
@click.option("--by", help="What --reshuffle moves: targets, nodes, edges or layers.")
@click.option(
    "--figures",
    metavar="NAME.png",
    help="Also draw the curve, and a map of the first run's failures, as NAME_curve.png and "
    "NAME_map.png. Or .svg, or .pdf.",
)
@_model_options
@job_options
def robustness(
    net: Multiplex | None,
    job: JobOptions,
    order: str | None,
    protected: str | None,
    attacked_layers: tuple[str, ...],
    sweep: tuple[str, ...],
    config: str | None,
    reshuffle: bool,
    figures: str | None,
    **options: Any,
) -> None:
    if options["p"] is not None:
        options["p"] = sweeps.one_or_more("p", options["p"])
    if order is not None and options["attack"] is not None:
        raise InputError("Give either --attack or --order.")
    if reshuffle and net is None:
        raise InputError("--reshuffle needs an input FILE.")
    if options["by"] is not None and not reshuffle:
        raise InputError("--by needs --reshuffle.")
    settings = _settings(config, given({**options, "attack": order or options["attack"]}), sweep)
    of_model = {name: settings.pop(name) for name in _MODEL if name in settings}
    if net is not None and of_model:
        raise InputError(f"{next(iter(of_model))} belongs to the model. Drop it, or drop FILE.")
    if net is None:
        model = dm.GeometricModel(**of_model)
        subject: Any = model
        nodes: Sequence[Label] = range(model.n)
        layers: Sequence[Label] = range(model.layers)
    else:
        subject, nodes, layers = net, net.nodes, net.layers
    for name, file in (("attack", order), ("protected", protected)):
        if file is not None:
            settings[name] = sweeps.read_nodes(file, nodes)
    if attacked_layers:
        settings["attacked_layers"] = sweeps.layers_named(attacked_layers, layers)

    analysis: Analysis = dm.reshuffle_test if reshuffle else dm.robustness
    if figures is not None:
        if settings["sweep"] or reshuffle or job.detach or settings.get("remove") == "edges":
            raise InputError(
                "--figures draws one attack on nodes, without --sweep, --reshuffle or --detach. "
                "For others, use `daskmux export` or `daskmux report` on the store."
            )
        analysis = _with_figures(figures, settings)
    job.run(analysis, subject, **settings)


def _with_figures(name: str, settings: dict[str, Any]) -> Analysis:
    """`robustness`, which then draws its curve and the failures of its first run."""
    if name.rpartition(".")[2].lower() not in FIGURE_FORMATS:
        raise InputError("The name for --figures must end in .png, .svg or .pdf.")

    def run_and_draw(subject: Any, **options: Any) -> xr.Dataset:
        result, first = dm.robustness(subject, **options), dm.replay(subject, **settings)
        few_layers = len(first.network.layers) <= _MOST_LAYERS_SIDE_BY_SIDE
        curve = "layers" if few_layers and "layer_largest" in result else "largest"
        with off_screen():
            drawn = {
                "curve": dm.plot.collapse(result, curve=curve).figure,
                "map": dm.plot.network(first, layout="side" if few_layers else "overlaid").figure,
            }
        for file in save_figures(drawn, Destination(name, None), options["overwrite"]):
            logging.getLogger("daskmux").info("Drew %s", file)
        return result

    return run_and_draw


def _settings(config: str | None, chosen: dict[str, Any], sweep: tuple[str, ...]) -> dict[str, Any]:
    """The file's parameters, overruled by the options."""
    settings = sweeps.read_settings(config, _ATTACK + _MODEL) if config else {"sweep": {}}
    texts = sweeps.assignments("--sweep", sweep)
    if both := sorted(texts.keys() & chosen.keys()):
        raise InputError(f"{both[0]} is both set and swept. Keep one of the two options.")
    swept = {name: values for name, values in settings["sweep"].items() if name not in chosen}
    swept |= {name: sweeps.values_in(name, text) for name, text in texts.items()}
    return {**settings, **chosen, "sweep": swept}


@click.command("critical-nodes", help=CRITICAL_NODES.purpose)
@network_input
@parameter_options(CRITICAL_NODES.parameters)
@_dependencies_option
@job_options
def critical_nodes(net: Multiplex, job: JobOptions, **options: Any) -> None:
    job.run(dm.critical_nodes, net, **given(options))


@click.command()
@click.argument("store")
@click.option("--run", default=0, show_default=True, help="The run's index.")
@click.option("--at", multiple=True, metavar="NAME=VALUE", help="A swept parameter's value.")
@click.option("--failures", is_flag=True, help="List when, in which step and why each node failed.")
@click.option("--p", type=float, help="List each node's state at this kept fraction.")
@json_option
def replay(
    store: str, run: int, at: tuple[str, ...], failures: bool, p: float | None, as_json: bool
) -> None:
    """List one run's nodes or edges in the order of attack, or what became of the nodes."""
    texts = sweeps.assignments("--at", at)
    if clash := sorted(texts.keys() & {"source", "run"}):
        raise InputError(f"--at takes swept parameters, and {clash[0]} is none.")
    if failures and p is not None:
        raise InputError("Give either --failures or --p.")
    labels = {name: sweeps.one_or_more(name, text) for name, text in texts.items()}
    drawn = dm.replay(store, run, **labels)
    if failures or p is not None:
        table = drawn.failures if p is None else drawn.at(p)
        columns = table.astype(object).where(table.notna(), None).to_dict("list")
        values = columns
    elif drawn.order and isinstance(drawn.order[0], tuple):
        columns = dict(
            zip(("source", "target", "layer"), zip(*drawn.order, strict=True), strict=True)
        )
        values = {"order": drawn.order, "coupled": drawn.coupled}
    else:
        coupled = set(drawn.coupled)
        marks = ["yes" if node in coupled else "no" for node in drawn.order]
        columns = {"node": drawn.order, "coupled": marks}
        values = {"order": drawn.order, "coupled": drawn.coupled}
    if as_json:
        show_json(values)
        return
    for row in [columns, *zip(*columns.values(), strict=True)]:
        click.echo("\t".join("" if cell is None else printable(str(cell)) for cell in row))
