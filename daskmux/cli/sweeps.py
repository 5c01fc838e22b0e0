"""Lists, grids, files of nodes and settings files, as the robustness commands take them."""

import tomllib
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any

from daskmux.errors import InputError, whole_number
lazy from daskmux.io.text import read_text
lazy from daskmux.network import Label
lazy from daskmux.network.labels import unknown_label


def values_in(name: str, text: str) -> list[Any]:
    """Read `a,b,c`, or `FIRST:LAST:COUNT` for that many even steps."""
    if ":" not in text:
        return [_number_or_word(word) for word in text.split(",")]
    parts = [_number_or_word(word) for word in text.split(":")]
    if len(parts) != 3 or any(isinstance(part, str) for part in parts):
        raise InputError(f"Give {name} as a,b,c or FIRST:LAST:COUNT, such as 0:1:11; got {text!r}.")
    first, last = parts[:2]
    count = whole_number(f"The COUNT in {name}'s FIRST:LAST:COUNT", parts[2], 2, 10**6 + 1)
    # Rounded, so that the label 0.3 can be typed again.
    return [round(first + (last - first) * step / (count - 1), 12) for step in range(count)]


def one_or_more(name: str, text: str) -> Any:
    """Like `values_in`, but a single value stands alone."""
    values = values_in(name, text)
    return values if len(values) > 1 else values[0]


def assignments(option: str, texts: Iterable[str]) -> dict[str, str]:
    """Read repeated `NAME=TEXT`. A name may be spelled as in Python or as an option."""
    found = {}
    for text in texts:
        name, equals, value = text.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise InputError(f"{option} takes NAME=VALUE, such as coupling=0.5; got {text!r}.")
        if name in found:
            raise InputError(f"{option} names {name} twice.")
        found[name] = value.strip()
    return found


def read_settings(path: str, names: Collection[str]) -> dict[str, Any]:
    """A TOML file of parameters, with the swept ones in its table `sweep`."""
    try:
        settings = _python_names(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    if unknown := sorted(settings.keys() - {*names, "sweep"}):
        raise InputError(f"{path} sets {unknown[0]}, which is none of {', '.join(names)}, sweep.")
    if not isinstance(sweep := settings.get("sweep", {}), dict):
        raise InputError(f"In {path}, sweep must be a table: put the lists under a line [sweep].")
    settings["sweep"] = {
        name: values_in(name, values) if isinstance(values, str) else values
        for name, values in _python_names(sweep).items()
    }
    if isinstance(settings.get("p"), str):
        settings["p"] = values_in("p", settings["p"])
    return settings


def read_nodes(path: str, nodes: Iterable[Label]) -> list[Label]:
    """One node's label on each line, bare or quoted as a spreadsheet saves it."""
    known, found = {str(node): node for node in nodes}, []
    for number, line in enumerate(map(str.strip, read_text(path).split("\n")), 1):
        word = line
        if line not in known and line.startswith('"') and line.endswith('"'):
            word = line[1:-1].replace('""', '"')
        if word in known:
            found.append(known[word])
        elif word:
            unknown = unknown_label(word, list(known.values()), "node")
            raise InputError(f"{path}, line {number}: {unknown}")
    return found


def layers_named(texts: Iterable[str], layers: Iterable[Label]) -> list[Label]:
    """Each text is one layer's label, or several with commas between them."""
    known = {str(layer): layer for layer in layers}
    words = [word for text in texts for word in ([text] if text in known else text.split(","))]
    return [known.get(word, known.get(word.strip(), word)) for word in words]


def _python_names(table: dict[str, Any]) -> dict[str, Any]:
    return {name.replace("-", "_"): value for name, value in table.items()}


def _number_or_word(word: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return word.strip()
