"""The FILE argument, and the options that say how to read it and what to keep of it."""

import functools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from daskmux.errors import InputError

if TYPE_CHECKING:
    from daskmux.network import Label, Multiplex

Command = Callable[..., Any]

# Each option's name, which is a keyword of `daskmux.read` unless `_load` takes it first.
_OPTIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "layers": (
        "--layers",
        {
            "multiple": True,
            "metavar": "LIST",
            "help": "Keep these layers: labels, ids or ranges, such as 1,4-9. May be repeated.",
        },
    ),
    "nodes": (
        "--nodes",
        {
            "type": click.Choice(["shared", "active", "all"]),
            "help": "Keep the nodes with an edge in every layer, in some, or all.  [default: all]",
        },
    ),
    "density": (
        "--density",
        {"type": float, "help": "Keep each layer's strongest edges: this share of all node pairs."},
    ),
    "min_weight": (
        "--min-weight",
        {"type": float, "help": "Keep the edges of at least this weight."},
    ),
    "directed": ("--directed/--undirected", {"help": "Say whether the edges have a direction."}),
    "format": (
        "--format",
        {"metavar": "NAME", "help": "The input's format, if it is not recognised."},
    ),
    "negative": (
        "--negative",
        {
            "type": click.Choice(["error", "drop", "abs"]),
            "help": "What to do with negative weights.  [default: error]",
        },
    ),
    "interlayer": (
        "--interlayer",
        {
            "type": click.Choice(["error", "drop"]),
            "help": "What to do with edges between layers.  [default: error]",
        },
    ),
    **{
        role: (
            f"--{role}-column",
            {"metavar": "NAME", "help": f"The column that holds the {role}."},
        )
        for role in ("layer", "source", "target", "weight")
    },
    "no_layer": ("--no-layer-column", {"is_flag": True, "help": "Read all rows as one layer."}),
    "no_weight": ("--no-weight-column", {"is_flag": True, "help": "Give each row weight 1."}),
    "columns": (
        "--columns",
        {"metavar": "LIST", "help": "The columns' order, such as source,target,weight."},
    ),
    "decimal": (
        "--decimal",
        {"type": click.Choice([".", ","]), "help": "The decimal mark of the weights."},
    ),
    "comments": (
        "--comments/--no-comments",
        {"help": "Say whether lines that start with # are comments."},
    ),
    "labels": ("--labels/--no-labels", {"help": "Use the label files, or keep the ids."}),
    "exact_labels": (
        "--exact-labels",
        {"is_flag": True, "help": "Take each label letter for letter."},
    ),
    "member": ("--member", {"metavar": "NAME", "help": "The file to read from a zip archive."}),
    "sheet": ("--sheet", {"metavar": "NAME", "help": "The sheet to read from a workbook."}),
    "variable": (
        "--variable",
        {"metavar": "NAME", "help": "The array to read from a .mat or .npz file."},
    ),
    "year": ("--year", {"type": int, "help": "FAOSTAT: the year."}),
    "element": ("--element", {"metavar": "NAME", "help": "FAOSTAT: such as 'Export value'."}),
    "unit": ("--unit", {"metavar": "NAME", "help": "FAOSTAT: such as t."}),
    "organism": ("--organism", {"metavar": "ID", "help": "BioGRID: a taxonomy id or a name."}),
    "layers_by": (
        "--layers-by",
        {
            "type": click.Choice(["type", "system"]),
            "help": "BioGRID: what makes a layer.  [default: type]",
        },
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


def _load(file: str, options: dict[str, Any]) -> "Multiplex":
    from daskmux.io.reading import read_and_report

    layers, nodes = options.pop("layers", ()), options.pop("nodes", "all")
    density, min_weight = options.pop("density", None), options.pop("min_weight", None)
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
    return net if density is None else net.threshold(density=density)


def _layers_meant(text: str, ids: "dict[str, Label]") -> "list[Label]":
    """Cut a list at its commas, except where a label holds them: the longest label wins."""
    labels = {str(label): label for label in ids.values()}
    pieces, meant = text.split(","), []
    while pieces:
        runs = (",".join(pieces[:count]) for count in range(len(pieces), 1, -1))
        word = next((run for run in runs if run in labels or run.strip() in labels), pieces[0])
        del pieces[: word.count(",") + 1]
        meant += _word_meant(word if word in labels else word.strip(), labels, ids)
    return meant


def _word_meant(word: str, labels: "dict[str, Label]", ids: "dict[str, Label]") -> "list[Label]":
    from daskmux.network.labels import unknown_label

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
