"""The commands generate, robustness and replay."""

import functools
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import daskmux as dm
from daskmux.analyses.robustness import ROBUSTNESS
from daskmux.cli import sweeps
from daskmux.cli.analysis_commands import given, parameter_options
from daskmux.cli.network_input import optional_network_input
from daskmux.cli.options import JobOptions, job_options
from daskmux.cli.output import json_option, show, show_json
from daskmux.errors import InputError, printable

if TYPE_CHECKING:
    from daskmux.network import Multiplex

Command = Callable[..., None]

_PER_LAYER = {
    "mean_degree": "mean out-degree.  [default: 6]",
    "gamma_out": "exponent of the out-degrees, above 2.  [default: 2.6]",
    "gamma_in": "exponent of the in-degrees, above 2.  [default: 2.6]",
    "beta": "how sharply links prefer near nodes, above 1.  [default: 3.5]",
    "g": "correlation of a node's two angles, 0 to 1.  [default: 0]",
    "v": "correlation of a node's two degrees, 0 to 1.  [default: 0]",
}
_MODEL = ("n", "layers", *_PER_LAYER)
_ATTACK = tuple(parameter.name for parameter in ROBUSTNESS.parameters)


def _list_option(name: str, metavar: str, text: str) -> Callable[[Command], Command]:
    def parse(context: object, option: object, chosen: str | None) -> Any:
        return None if chosen is None else sweeps.one_or_more(name, chosen)

    return click.option(f"--{name.replace('_', '-')}", metavar=metavar, callback=parse, help=text)


def _model_options(command: Command) -> Command:
    for name, text in reversed(_PER_LAYER.items()):
        command = _list_option(name, "X[,X...]", f"Model: {text}")(command)
    return _list_option("n", "INTEGER", "Model: number of nodes.  [default: 10000]")(command)


def _layers_of_model(command: Command) -> Command:
    """Without FILE there are no layers to choose from, and --layers is the model's number."""

    @functools.wraps(command)
    def counting(**options: Any) -> None:
        layers = None
        if options["input_file"] is None and options["input_layers"]:
            layers = sweeps.one_or_more("layers", ",".join(options["input_layers"]))
            options["input_layers"] = ()
        command(layers=layers, **options)

    return counting


@click.command()
@click.argument("output")
@_model_options
@click.option("--layers", type=int, help="Model: number of layers.  [default: 2]")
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
    """Draw a network from the directed geometric model, and write it to OUTPUT.

    The ending of OUTPUT picks the format. A list such as --g 0,1 gives each layer its own value.
    """
    from daskmux.analyses.robustness.model import summarize_sample
    from daskmux.io.outputs import new_file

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
@click.option(
    "--sweep",
    multiple=True,
    metavar="NAME=VALUES",
    help="Sweep a parameter of the attack or model: g=0,0.5,1 or coupling=0:1:11. May be repeated.",
)
@click.option("--config", metavar="FILE", help="A TOML file of parameters, with a table [sweep].")
@click.option("--reshuffle", is_flag=True, help="Compare FILE with its reshuffles.")
@_model_options
@job_options
def robustness(
    net: "Multiplex | None",
    job: JobOptions,
    order: str | None,
    sweep: tuple[str, ...],
    config: str | None,
    reshuffle: bool,
    **options: Any,
) -> None:
    if options["p"] is not None:
        options["p"] = sweeps.one_or_more("p", options["p"])
    if order is not None and options["attack"] is not None:
        raise InputError("Give either --attack or --order.")
    if reshuffle and net is None:
        raise InputError("--reshuffle needs an input FILE.")
    settings = _settings(config, given({**options, "attack": order or options["attack"]}), sweep)
    of_model = {name: settings.pop(name) for name in _MODEL if name in settings}
    if net is not None and of_model:
        raise InputError(f"{next(iter(of_model))} belongs to the model. Drop it, or drop FILE.")
    subject = dm.GeometricModel(**of_model) if net is None else net
    if order is not None:
        nodes = subject.nodes if isinstance(subject, dm.Multiplex) else range(subject.n)
        settings["attack"] = sweeps.read_order(order, nodes)
    job.run(dm.reshuffle_test if reshuffle else dm.robustness, subject, **settings)


def _settings(config: str | None, chosen: dict[str, Any], sweep: tuple[str, ...]) -> dict[str, Any]:
    """The file's parameters, overruled by the options."""
    settings = sweeps.read_settings(config, _ATTACK + _MODEL) if config else {"sweep": {}}
    texts = sweeps.assignments("--sweep", sweep)
    if both := sorted(texts.keys() & chosen.keys()):
        raise InputError(f"{both[0]} is both set and swept. Keep one of the two options.")
    swept = {name: values for name, values in settings["sweep"].items() if name not in chosen}
    swept |= {name: sweeps.values_in(name, text) for name, text in texts.items()}
    return {**settings, **chosen, "sweep": swept}


@click.command()
@click.argument("store")
@click.option("--run", default=0, show_default=True, help="The run's index.")
@click.option("--at", multiple=True, metavar="NAME=VALUE", help="A swept parameter's value.")
@json_option
def replay(store: str, run: int, at: tuple[str, ...], as_json: bool) -> None:
    """List one run's nodes in the order of attack, and say which were coupled."""
    texts = sweeps.assignments("--at", at)
    if clash := sorted(texts.keys() & {"source", "run"}):
        raise InputError(f"--at takes swept parameters, and {clash[0]} is none.")
    labels = {name: sweeps.one_or_more(name, text) for name, text in texts.items()}
    drawn = dm.replay(store, run, **labels)
    if as_json:
        show_json({"order": drawn.order, "coupled": drawn.coupled})
        return
    coupled = set(drawn.coupled)
    rows = (f"{printable(str(node))}\t{'yes' if node in coupled else 'no'}" for node in drawn.order)
    click.echo("\n".join(["node\tcoupled", *rows]))
