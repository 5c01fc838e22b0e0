"""The FILE argument, and the options that say how to read it and what to keep of it."""

import functools
import re
from collections.abc import Callable
from typing import Any

import click

from daskmux.errors import InputError
lazy from daskmux.io.reading import read_and_report
lazy from daskmux.network import Label, Multiplex
lazy from daskmux.network.labels import unknown_label

Command = Callable[..., Any]


def _option(flag: str, help: str, **settings: Any) -> tuple[str, dict[str, Any]]:
    return flag, {"help": help, **settings}


def _choice(flag: str, help: str, *choices: str) -> tuple[str, dict[str, Any]]:
    return _option(flag, help, type=click.Choice(choices))


def _named(flag: str, help: str, metavar: str = "NAME") -> tuple[str, dict[str, Any]]:
    return _option(flag, help, metavar=metavar)


# Each option's name, which is a keyword of `daskmux.read` unless `_load` takes it first.
_OPTIONS = {
    "layers": _option(
        "--layers",
        "Keep these layers: labels, ids or ranges, such as 1,4-9. May be repeated.",
        multiple=True,
        metavar="LIST",
    ),
    "nodes": _choice(
        "--nodes",
        "Keep the nodes with an edge in every layer, in some, or all.  [default: all]",
        "shared",
        "active",
        "all",
    ),
    "density": _option(
        "--density", "Keep each layer's strongest edges: this share of all node pairs.", type=float
    ),
    "min_weight": _option("--min-weight", "Keep the edges of at least this weight.", type=float),
    "couple": _option(
        "--couple",
        "Join each node's replicas by edges of this weight.",
        type=float,
        metavar="WEIGHT",
    ),
    "couple_ordered": _option("--couple-ordered", "Couple consecutive layers only.", is_flag=True),
    "directed": _option("--directed/--undirected", "Say whether the edges have a direction."),
    "format": _named("--format", "The input's format, if it is not recognised."),
    "repeats": _choice("--repeats", "Add up an edge's rows, or take its last.", "sum", "once"),
    "negative": _choice(
        "--negative", "For negative weights.  [default: error]", "error", "drop", "abs"
    ),
    "missing": _choice(
        "--missing", "For empty and NaN weights.  [default: error]", "error", "drop"
    ),
    "interlayer": _choice(
        "--interlayer", "For edges between layers.  [default: keep]", "keep", "drop", "error"
    ),
    "supra": _option(
        "--supra-layers", "The matrix is a supra-adjacency of this many layers.", type=int
    ),
    "node_data": _named("--node-data", "A table with a row for each node, such as places.", "FILE"),
    **{
        role: _named(f"--{role}-column", f"The column that holds the {role}.")
        for role in ("layer", "source", "target", "time")
    },
    "weight": _option(
        "--weight-column",
        "The column that holds the weight. If repeated, each is a layer.",
        multiple=True,
        metavar="NAME",
    ),
    "no_layer": _option("--no-layer-column", "Read all rows as one layer.", is_flag=True),
    "no_weight": _option("--no-weight-column", "Give each row weight 1.", is_flag=True),
    "columns": _named("--columns", "The columns' order, such as source,target,weight.", "LIST"),
    "window": _named("--window", "Make a layer of each such time, as in 1200 or 20min.", "LENGTH"),
    "step": _named("--step", "The time from one window to the next.  [default: window]", "LENGTH"),
    "time_unit": _choice(
        "--time-unit", "Take times as dates, counted from 1970.", "D", "h", "min", "s", "ms"
    ),
    "encoding": _named("--encoding", "The text's encoding, such as cp1250."),
    "decimal": _choice("--decimal", "The decimal mark of the weights.", ".", ","),
    "comments": _option(
        "--comments/--no-comments", "Say whether lines that start with # or % are comments."
    ),
    "labels": _option("--labels/--no-labels", "Use the label files, or keep the ids."),
    "exact_labels": _option("--exact-labels", "Take each label letter for letter.", is_flag=True),
    "member": _named("--member", "The file to read from a zip archive or folder."),
    "sheet": _named("--sheet", "The sheet to read from a workbook."),
    "variable": _named("--variable", "The array to read from a .mat or .npz file."),
    "year": _option("--year", "FAOSTAT: the year.", type=int),
    "element": _named("--element", "FAOSTAT: such as 'Export value'."),
    "unit": _named("--unit", "FAOSTAT: such as t."),
    "organism": _named("--organism", "BioGRID: a taxonomy id or a name.", "ID"),
    "layers_by": _choice(
        "--layers-by", "BioGRID: what makes a layer.  [default: type]", "type", "system"
    ),
}


def network_input(command: Command) -> Command:
    """Add FILE and the reading options. The command gets the network as `net`."""
    return _with_input(command, required=True)


def optional_network_input(command: Command) -> Command:
    """Like `network_input`, but without FILE the command gets `net=None`."""
    return _with_input(command, required=False)


def reading_options(command: Command) -> Command:
    """Add the reading options but no FILE. The command gets `load`, which reads a file by them."""

    @functools.wraps(command)
    def with_loader(**arguments: Any) -> Any:
        given = _given_options(arguments)
        return command(load=lambda file: _load(file, dict(given)), **arguments)

    return _with_options(with_loader)


def _with_input(command: Command, required: bool) -> Command:
    @functools.wraps(command)
    def loading(input_file: str | None, **arguments: Any) -> Any:
        given = _given_options(arguments)
        if input_file is None and given:
            raise InputError(f"{_OPTIONS[next(iter(given))][0]} needs an input FILE.")
        return command(net=None if input_file is None else _load(input_file, given), **arguments)

    metavar = "FILE" if required else "[FILE]"
    return click.argument("input_file", metavar=metavar, required=required)(_with_options(loading))


def _with_options(command: Command) -> Command:
    for name, (flag, settings) in reversed(_OPTIONS.items()):
        click.option(flag, f"input_{name}", default=None, **settings)(command)
    return command


def _given_options(arguments: dict[str, Any]) -> dict[str, Any]:
    """Take the reading options out of a command's arguments."""
    values = {name: arguments.pop(f"input_{name}") for name in _OPTIONS}
    return {name: value for name, value in values.items() if value not in (None, ())}


def _load(file: str, options: dict[str, Any]) -> Multiplex:
    layers, nodes = options.pop("layers", ()), options.pop("nodes", "all")
    density, min_weight = options.pop("density", None), options.pop("min_weight", None)
    couple, ordered = options.pop("couple", None), options.pop("couple_ordered", False)
    if ordered and couple is None:
        raise InputError("--couple-ordered needs --couple.")
    if names := options.get("weight"):
        options["weight"] = names[0] if len(names) == 1 else list(names)
    for role in ("layer", "weight"):
        if options.pop(f"no_{role}", False):
            options[role] = False
    net, request = read_and_report(file, options)
    context = click.get_current_context()
    context.meta.update(input_name=request.name, input_request=request)
    if context.command.name != "info":
        request.log_notes()
    ids = dict(zip(request.layer_ids or map(str, net.layers), net.layers, strict=True))
    context.meta["input_layer_ids"] = {label: id_ for id_, label in ids.items()}
    if layers:
        net = net.select(layers=[label for text in layers for label in _layers_meant(text, ids)])
    # The density is a share of the pairs of the nodes that stay.
    net = net.select(nodes=nodes)
    if min_weight is not None:
        net = net.threshold(weight=min_weight)
    if density is not None:
        net = net.threshold(density=density)
    return net if couple is None else net.couple(couple, ordered=ordered)


def _layers_meant(text: str, ids: dict[str, Label]) -> list[Label]:
    """Cut a list at its commas, except where a label holds them: the longest label wins."""
    labels = {str(label): label for label in ids.values()}
    pieces, meant = text.split(","), []
    while pieces:
        runs = (",".join(pieces[:count]) for count in range(len(pieces), 1, -1))
        word = next((run for run in runs if run in labels or run.strip() in labels), pieces[0])
        del pieces[: word.count(",") + 1]
        meant += _word_meant(word if word in labels else word.strip(), labels, ids)
    return meant


def _word_meant(word: str, labels: dict[str, Label], ids: dict[str, Label]) -> list[Label]:
    if word in labels and ids.get(word, labels[word]) != labels[word]:
        raise InputError(
            f"--layers {word} is one layer's label and the id of {ids[word]!r}. "
            f"Write label:{word} or id:{word}."
        )
    for prefix, known in (("", labels), ("", ids), ("label:", labels), ("id:", ids)):
        if word.startswith(prefix) and word.removeprefix(prefix) in known:
            return [known[word.removeprefix(prefix)]]
    span = re.fullmatch(r"(\d+)-(\d+)", word)
    if span and span[1] in ids and span[2] in ids and int(span[1]) <= int(span[2]):
        whole = {int(id_): label for id_, label in ids.items() if id_.isdecimal()}
        return [label for id_, label in whole.items() if int(span[1]) <= id_ <= int(span[2])]
    raise unknown_label(word, list(labels.values()), "layer")
