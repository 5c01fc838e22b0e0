"""The shell command that does what a Python call does, built from the command's own options."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import click

from daskmux.analyses.calls import NETWORK, Made
from daskmux.cli import main
from daskmux.network.history import Step

_STEP_OPTIONS = {
    ("select", "layers"): "layers",
    ("select", "nodes"): "nodes",
    ("threshold", "weight"): "min_weight",
    ("threshold", "density"): "density",
    ("couple", "weight"): "couple",
    ("couple", "ordered"): "couple_ordered",
}
"""The option for each keyword of a step, in the order in which a command applies them."""


class _NoOption(Exception):
    """The command line cannot say this."""


def shell_line(made: Made, history: Sequence[Step]) -> str | None:
    """None if no command does the same."""
    name = made.function.replace("_", "-")
    command = main.get_command(click.Context(main), name)
    if command is None or len(made.call.arguments) != 1:
        return None
    options = {str(option.name): option for option in command.params}
    (subject,), keywords = made.call.arguments, made.call.keywords
    try:
        if subject == NETWORK:
            words = _input_words(history, options)
        elif isinstance(subject, Made) and subject.function == "GeometricModel":
            words, keywords = [], subject.call.keywords | keywords
        else:
            return None
        for keyword, value in keywords.items():
            words += _words(options.get(keyword) or options.get(f"input_{keyword}"), value)
    except _NoOption:
        return None
    line = shlex.join(["daskmux", name, *words])
    # Quotes would keep a control character as it is, and a terminal would obey it.
    return line if line.isprintable() else None


def _input_words(history: Sequence[Step], options: Mapping[str, click.Parameter]) -> list[str]:
    if not history or history[0]["step"] != "read" or not history[0].get("source"):
        raise _NoOption
    if any("omitted" in step for step in history):
        raise _NoOption
    source = history[0]["source"]
    words = [f"./{source}" if source.startswith("-") else source]
    for keyword, value in history[0]["options"].items():
        if value is False and f"input_no_{keyword}" in options:
            keyword, value = f"no_{keyword}", True
        words += _words(options.get(f"input_{keyword}"), value)
    for name, value in _later_options(history[1:]):
        if name == "layers":
            # A number could also be read as another layer's id.
            value = [f"label:{label}" if str(label).isdecimal() else label for label in value]
        elif isinstance(value, list):
            raise _NoOption
        words += _words(options.get(f"input_{name}"), value)
    return words


def _later_options(steps: Sequence[Step]) -> Iterator[tuple[str, Any]]:
    remaining = iter(_STEP_OPTIONS)
    for step in steps:
        if not step["options"]:
            raise _NoOption
        for keyword, value in step["options"].items():
            # Searching the iterator uses it up, so a step that is out of order is not found.
            if (step["step"], keyword) not in remaining:
                raise _NoOption
            yield _STEP_OPTIONS[step["step"], keyword], value


def _words(option: click.Parameter | None, value: Any) -> list[str]:
    if value is None:
        return []
    if not isinstance(option, click.Option):
        raise _NoOption
    if option.is_flag:
        return option.opts[:1] if value else option.secondary_opts[:1]
    if option.multiple and isinstance(value, Mapping):
        values = [f"{name}={_text(each)}" for name, each in value.items()]
    elif option.multiple and isinstance(value, list):
        values = [_text(each) for each in value]
    else:
        values = [_text(value)]
    return [f"{option.opts[0]}={text}" for text in values]


def _text(value: Any) -> str:
    if isinstance(value, str | int | float):
        return str(value)
    if isinstance(value, list | tuple) and not any("," in _text(item) for item in value):
        return ",".join(map(_text, value))
    raise _NoOption
